//! Builds the snapshot from which a world starts.

use crate::beat::Beat;
use crate::pending::{Payload, Pending};
use crate::turn_context::Counters;
use crate::{
    ActorSlot, Id, Partition, Protocol, Rng, SharedState, Snapshot, Tick, TickRate, World,
};

/// Builds a world's snapshot at tick 0.
pub struct Genesis<W: World> {
    seed: u64,
    tick_rate: TickRate,
    beat: Beat,
    /// The counters of the reserved root actors, by root index.
    counters: Vec<Counters>,
    partitions: Vec<Partition<W>>,
}

impl<W: World> Genesis<W> {
    pub fn new(seed: u64, tick_rate: TickRate) -> Self {
        assert!(tick_rate.mail_delay_ticks > 0, "without a mail delay no round can advance");
        let beat = Beat::default();
        Genesis { seed, tick_rate, beat, counters: Vec::new(), partitions: Partition::all_empty() }
    }

    /// Lets mail arrive only on every so many ticks, except while the world has inputs.
    pub fn set_beat(&mut self, ticks: u64) {
        self.beat = Beat::every(ticks, self.tick_rate);
    }

    /// The first tick from `wanted` on at which mail can be made to arrive, with or without inputs.
    pub fn delivery_for(&self, wanted: Tick) -> Tick {
        let sent = Tick(wanted.0.saturating_sub(self.tick_rate.mail_delay_ticks));
        self.beat.delivery(sent, self.tick_rate)
    }

    pub fn tick_rate(&self) -> TickRate {
        self.tick_rate
    }

    pub fn rng(&self, purpose: &str) -> Rng {
        Rng::new(self.seed, Id::root(0), purpose, Tick::NEVER)
    }

    /// Reserves the next root id, counting from 0, for an actor that will be added later.
    pub fn reserve(&mut self) -> Id {
        let id = Id::root(self.counters.len() as u32);
        self.counters.push(Counters::new(id, Id::IDS_PER_ROOT));
        id
    }

    /// Takes an id for something that counts as created by the root actor `creator`.
    pub fn new_id(&mut self, creator: Id) -> Id {
        self.counters[creator.root_index() as usize].take_ids(1)
    }

    /// Adds an actor under a reserved id, or under a root id beyond all the reserved ones. The
    /// actor sleeps until something is due to it.
    pub fn add(&mut self, id: Id, actor: W::Actor) {
        self.partitions[id.partition()].slots.push(ActorSlot::new(id, 0, actor));
    }

    /// Gives an actor [`Received::Start`](crate::Received::Start) at `at`.
    pub fn start(&mut self, id: Id, at: Tick) {
        let start = Pending { to: id, from: id, serial: 0, payload: Payload::Start };
        self.partitions[id.partition()].pending.push((at, start));
    }

    /// The running totals, in which the caller enters what exists from the start.
    pub fn totals(&mut self) -> &mut <W::Protocol as Protocol>::Totals {
        &mut self.partitions[0].partition_totals.totals
    }

    pub fn finish(mut self, chart: <W::Protocol as Protocol>::Chart) -> Snapshot<W> {
        for slot in self.partitions.iter_mut().flat_map(|partition| &mut partition.slots) {
            let reserved = self.counters.get(slot.id.root_index() as usize).cloned();
            slot.counters = reserved.unwrap_or(Counters::new(slot.id, Id::IDS_PER_ROOT));
        }
        let shared = SharedState {
            tick: Tick(0),
            seed: self.seed,
            tick_rate: self.tick_rate,
            chart,
            pending_updates: Vec::new(),
            beat: self.beat,
        };
        Snapshot { shared, partitions: self.partitions }
    }
}
