//! Between rounds: restores, saves, moves and sums up a worker's partitions.

use std::collections::{BTreeMap, VecDeque};

use super::{Outgoing, Worker};
use crate::calendar::Calendar;
use crate::desk::{Book, Chronicle, Outbox};
use crate::pending::{Announcement, Pending, What};
use crate::{
    Common, Desk, Digest, Id, PARTITIONS, Partition, Placement, Received, Residence, Snapshot, Sum,
    Summary, Tick, World,
};

impl<W: World, R: Residence<W>> Worker<W, R> {
    /// `share` holds the partitions that `placement` gives to worker `me`. `residence` is empty.
    pub fn restore(
        world: W,
        me: usize,
        placement: Placement,
        share: Snapshot<W>,
        residence: R,
    ) -> Self {
        let Common { tick, seed, tempo, chart, announcements } = share.common;
        let books = vec![Book::default(); PARTITIONS];
        let chronicle = Chronicle { books, kept: None, ordinal: 0, buffer: Vec::new() };
        let (inbox, outbox) = (Vec::new(), Outbox::default());
        let desk = Desk { world, now: tick, seed, tempo, chart, inbox, outbox, chronicle };
        let mail = vec![Vec::new(); placement.workers()];
        let mut worker = Worker {
            me,
            placement,
            residence,
            desk: Some(Box::new(desk)),
            calendar: Calendar::starting_at(tick),
            due: Vec::new(),
            announcements: BTreeMap::new(),
            lost: Vec::new(),
            quarantines: BTreeMap::new(),
            outgoing: Outgoing { mail, announcements: Vec::new(), earliest: Tick::NEVER },
            round: 0,
            reached: tick,
            earliest: tick,
            open_rounds: VecDeque::new(),
            absorbed: 0,
        };
        announcements.into_iter().for_each(|announcement| worker.expect(announcement));
        worker.take_in(share.partitions);
        worker
    }

    /// Adds partitions that the placement gives to this worker.
    pub fn take_in(&mut self, partitions: Vec<Partition<W>>) {
        let mut cells = Vec::new();
        for partition in partitions {
            assert_eq!(
                self.placement.owner(partition.index),
                self.me,
                "the partition is another's"
            );
            self.desk_mut().chronicle.books[partition.index] = partition.book;
            cells.extend(partition.cells);
            self.lost.extend(partition.lost);
            self.quarantines
                .extend(partition.quarantines.into_iter().map(|it| (it.case.actor, it)));
            for (at, pending) in partition.pending {
                self.calendar.insert(at, pending);
            }
        }
        // Turns go by id, so this order makes each tick one sweep through memory.
        cells.sort_unstable_by_key(|cell| cell.id);
        for cell in cells {
            self.residence.admit(cell);
        }
    }

    /// Takes a new placement, in which this is worker `me`, or is none. Returns
    /// the partitions that it loses. Rounds are numbered from 0 again.
    pub fn hand_over(&mut self, me: Option<usize>, placement: Placement) -> Vec<Partition<W>> {
        let is_leaving =
            |index| self.placement.owner(index) == self.me && Some(placement.owner(index)) != me;
        let leaving: Vec<bool> = (0..PARTITIONS).map(is_leaving).collect();
        let mut partitions = Vec::new();
        if leaving.contains(&true) {
            partitions = self.copy(|index| leaving[index]);
            let stays = |id: Id| !leaving[id.partition()];
            for cell in partitions.iter().flat_map(|partition| &partition.cells) {
                self.residence.evict(cell.id);
            }
            self.calendar.retain(|pending| stays(pending.to));
            self.lost.retain(|pending| stays(pending.to));
            self.quarantines.retain(|&actor, _| stays(actor));
        }
        self.outgoing.mail = vec![Vec::new(); placement.workers()];
        (self.me, self.placement) = (me.unwrap_or(usize::MAX), placement);
        // A newcomer knows no better, and all must agree.
        (self.round, self.earliest) = (0, self.reached);
        partitions
    }

    pub fn save(&mut self) -> Snapshot<W> {
        let (placement, me) = (self.placement.clone(), self.me);
        let partitions = self.copy(|index| placement.owner(index) == me);
        Snapshot { common: self.common(), partitions }
    }

    fn copy(&mut self, wanted: impl Fn(usize) -> bool) -> Vec<Partition<W>> {
        let (is_wanted, empty) = (|id: Id| wanted(id.partition()), Partition::<W>::all_empty());
        let mut partitions = self.residence.fold(is_wanted, empty, |partitions, cell| {
            partitions[cell.id.partition()].cells.push(cell.clone());
        });
        for (at, pending) in self.calendar.iter().filter(|(_, pending)| is_wanted(pending.to)) {
            partitions[pending.to.partition()].pending.push((at, pending.clone()));
        }
        for pending in &self.lost {
            partitions[pending.to.partition()].lost.push(pending.clone());
        }
        for (actor, quarantine) in &self.quarantines {
            partitions[actor.partition()].quarantines.push(quarantine.clone());
        }
        partitions.retain(|partition| wanted(partition.index));
        for partition in &mut partitions {
            partition.cells.sort_unstable_by_key(|cell| cell.id);
            partition.book = self.desk_mut().chronicle.books[partition.index].clone();
        }
        partitions
    }

    pub fn summarise(&mut self) -> Summary<W> {
        let first = (Summary::<W>::default(), Vec::new());
        let (mut summary, mut buffer) = self.residence.fold(
            |_| true,
            first,
            |(summary, buffer), cell| {
                summary.actors += 1;
                summary.digest.add(&Digest::reusing(buffer, cell));
                W::count_actor(&cell.actor, &mut summary.census);
            },
        );
        let desk = self.desk.as_ref().expect("a spoilt worker is not read");
        let lost = self.lost.iter().map(|pending| (Tick::NEVER, pending));
        for dated in self.calendar.iter().chain(lost) {
            summary.digest.add(&Digest::reusing(&mut buffer, &dated));
            count_carried(&desk.world, dated.1, &mut summary.census);
        }
        for quarantine in self.quarantines.values() {
            summary.digest.add(&Digest::reusing(&mut buffer, quarantine));
            for received in &quarantine.held {
                if let Received::Mail { mail, .. } | Received::Returned { mail, .. } = received {
                    W::count_mail(mail, &mut summary.census);
                }
            }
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

    pub fn common(&self) -> Common<W::Protocol> {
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
        What::Start | What::Event(_) | What::Input(_) | What::Timer(_) | What::Resume => {}
    }
}
