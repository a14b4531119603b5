use crate::desk::Counters;
use crate::pending::{Pending, What};
use crate::{Cell, Common, Dice, Id, Partition, Protocol, Snapshot, Tempo, Tick, World};

/// Builds a world's snapshot at tick 0.
pub struct Genesis<W: World> {
    seed: u64,
    tempo: Tempo,
    /// By root index.
    counters: Vec<Counters>,
    partitions: Vec<Partition<W>>,
}

impl<W: World> Genesis<W> {
    pub fn new(seed: u64, tempo: Tempo) -> Self {
        assert!(tempo.mail_delay_ticks > 0, "without a mail delay no round can advance");
        Genesis { seed, tempo, counters: Vec::new(), partitions: Partition::all_empty() }
    }

    pub fn tempo(&self) -> Tempo {
        self.tempo
    }

    pub fn dice(&self, purpose: &str) -> Dice {
        Dice::new(self.seed, Id::root(0), purpose, Tick::NEVER)
    }

    /// The next root id, counting from 0, for an actor to be added later.
    pub fn reserve(&mut self) -> Id {
        let id = Id::root(self.counters.len() as u32);
        self.counters.push(Counters::new(id, Id::IDS_PER_ROOT));
        id
    }

    /// An id for something that the root `creator` is taken to have created.
    pub fn new_id(&mut self, creator: Id) -> Id {
        self.counters[creator.root_index() as usize].take_ids(1)
    }

    /// Adds an actor under a reserved id, or a root beyond them all. It sleeps until something is due to it.
    pub fn add(&mut self, id: Id, actor: W::Actor) {
        self.partitions[id.partition()].cells.push(Cell::new(id, 0, actor));
    }

    /// Gives an actor [`Received::Start`](crate::Received::Start) at `at`.
    pub fn start(&mut self, id: Id, at: Tick) {
        let start = Pending { to: id, from: id, serial: 0, what: What::Start };
        self.partitions[id.partition()].pending.push((at, start));
    }

    /// For entering what exists from the start.
    pub fn totals(&mut self) -> &mut <W::Protocol as Protocol>::Totals {
        &mut self.partitions[0].book.totals
    }

    pub fn finish(mut self, chart: <W::Protocol as Protocol>::Chart) -> Snapshot<W> {
        for cell in self.partitions.iter_mut().flat_map(|partition| &mut partition.cells) {
            let reserved = self.counters.get(cell.id.root_index() as usize).cloned();
            cell.counters = reserved.unwrap_or(Counters::new(cell.id, Id::IDS_PER_ROOT));
        }
        let (seed, tempo) = (self.seed, self.tempo);
        let common = Common { tick: Tick(0), seed, tempo, chart, announcements: Vec::new() };
        Snapshot { common, partitions: self.partitions }
    }
}
