//! Between rounds: restores, saves and sums up a worker's partitions.

use std::collections::BTreeMap;

use super::{Outgoing, Worker};
use crate::calendar::Calendar;
use crate::desk::{Book, Chronicle, Outbox};
use crate::pending::{Announcement, Pending, What};
use crate::{
    Common, Desk, Digest, PARTITIONS, Partition, Placement, Residence, Snapshot, Sum, Summary,
    Tick, World,
};

impl<W: World, R: Residence<W>> Worker<W, R> {
    /// `share` holds the partitions that `placement` gives to worker `me`.
    pub fn restore(world: W, me: usize, placement: Placement, share: Snapshot<W>) -> Self {
        let Common { tick, seed, tempo, chart, announcements } = share.common;
        let mut books = vec![Book::default(); PARTITIONS];
        let mut calendar = Calendar::starting_at(tick);
        let (mut cells, mut lost) = (Vec::new(), Vec::new());
        for partition in share.partitions {
            assert_eq!(placement.owner(partition.index), me, "the partition is another's");
            books[partition.index] = partition.book;
            cells.extend(partition.cells);
            lost.extend(partition.lost);
            partition.pending.into_iter().for_each(|(at, pending)| calendar.insert(at, pending));
        }
        // Turns go by id, so this order makes each tick one sweep through memory.
        cells.sort_unstable_by_key(|cell| cell.id);
        let mut residence = R::default();
        for cell in cells {
            residence.admit(cell);
        }
        let chronicle = Chronicle { books, kept: None, ordinal: 0, buffer: Vec::new() };
        let (inbox, outbox) = (Vec::new(), Outbox::default());
        let desk = Desk { world, now: tick, seed, tempo, chart, inbox, outbox, chronicle };
        let mail = vec![Vec::new(); placement.workers()];
        let mut worker = Worker {
            me,
            placement,
            residence,
            desk: Some(Box::new(desk)),
            calendar,
            announcements: BTreeMap::new(),
            lost,
            outgoing: Outgoing { mail, announcements: Vec::new(), earliest: Tick::NEVER },
            round: 0,
            reached: tick,
            earliest: tick,
        };
        announcements.into_iter().for_each(|announcement| worker.expect(announcement));
        worker
    }

    pub fn save(&mut self) -> Snapshot<W> {
        let mut partitions =
            self.residence.fold(Partition::<W>::all_empty(), |partitions, cell| {
                partitions[cell.id.partition()].cells.push(cell.clone());
            });
        for (at, pending) in self.calendar.iter() {
            partitions[pending.to.partition()].pending.push((at, pending.clone()));
        }
        for pending in &self.lost {
            partitions[pending.to.partition()].lost.push(pending.clone());
        }
        partitions.retain(|partition| self.placement.owner(partition.index) == self.me);
        for partition in &mut partitions {
            partition.cells.sort_unstable_by_key(|cell| cell.id);
            partition.book = self.desk_mut().chronicle.books[partition.index].clone();
        }
        Snapshot { common: self.common(), partitions }
    }

    pub fn summarise(&mut self) -> Summary<W> {
        let first = (Summary::<W>::default(), Vec::new());
        let (mut summary, mut buffer) = self.residence.fold(first, |(summary, buffer), cell| {
            summary.actors += 1;
            summary.digest.add(&Digest::reusing(buffer, cell));
            W::count_actor(&cell.actor, &mut summary.census);
        });
        let desk = self.desk.as_ref().expect("a spoilt worker is not read");
        let lost = self.lost.iter().map(|pending| (Tick::NEVER, pending));
        for dated in self.calendar.iter().chain(lost) {
            summary.digest.add(&Digest::reusing(&mut buffer, &dated));
            count_carried(&desk.world, dated.1, &mut summary.census);
        }
        summary.lost_mail = self.lost.len() as u64;
        let books = desk.chronicle.books.iter().enumerate();
        for (index, book) in books.filter(|(index, _)| self.placement.owner(*index) == self.me) {
            summary.digest.add(&Digest::reusing(&mut buffer, &(index, book)));
            summary.turns += book.turns;
            summary.events += book.events;
            summary.totals.add(&book.totals);
        }
        if self.me == 0 {
            summary.digest.add(&Digest::reusing(&mut buffer, &self.common()));
        }
        summary
    }

    fn common(&self) -> Common<W::Protocol> {
        let desk = self.desk.as_ref().expect("a spoilt worker is not read");
        let announcements = self.announcements.iter().map(|(&(at, from, serial), publication)| {
            Announcement { at, from, serial, publication: publication.clone() }
        });
        Common {
            tick: self.reached,
            seed: desk.seed,
            tempo: desk.tempo,
            chart: desk.chart.clone(),
            announcements: announcements.collect(),
        }
    }
}

fn count_carried<W: World>(world: &W, pending: &Pending<W::Protocol>, census: &mut W::Census) {
    match &pending.what {
        What::Mail(mail) | What::Returned(mail) => W::count_mail(mail, census),
        What::Spawn(spawn) => W::count_actor(&world.hatch(spawn.charter.clone()), census),
        What::Start | What::Event(_) | What::Input(_) | What::Timer(_) => {}
    }
}
