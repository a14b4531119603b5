//! Where a turn is taken: a worker hands its one context to each actor that is due.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};

use crate::beat::Beat;
use crate::pending::{Pending, PendingUpdate};
use crate::{
    Digest, Helpers, Id, Protocol, Received, Rng, Sum, Tick, TickRate, TraceMark, Turn, World,
};

/// An actor's state, with the counters that the kernel keeps for it.
#[derive(Clone, Serialize, Deserialize)]
pub struct ActorSlot<A> {
    pub(crate) id: Id,
    pub(crate) counters: Counters,
    pub actor: A,
}

impl<A> ActorSlot<A> {
    pub(crate) fn new(id: Id, spare_ids: u64, actor: A) -> Self {
        ActorSlot { id, counters: Counters::new(id, spare_ids), actor }
    }

    /// The slot of an actor that comes into being on demand. Mail from an earlier life of the same
    /// id may still be under way, so this life's serial numbers begin after all of that one's.
    pub(crate) fn on_demand(id: Id, actor: A, now: Tick) -> Self {
        const SERIALS_A_TICK: u64 = 1 << 20;
        let counters =
            Counters { sent: now.0.wrapping_mul(SERIALS_A_TICK), ..Counters::new(id, 0) };
        ActorSlot { id, counters, actor }
    }

    pub fn id(&self) -> Id {
        self.id
    }
}

/// Gives an actor the serial numbers of its mail, and the ids of what it creates.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Counters {
    sent: u64,
    last_id: Id,
    pub spare_ids: u64,
}

impl Counters {
    pub fn new(id: Id, spare_ids: u64) -> Self {
        Counters { sent: 0, last_id: id, spare_ids }
    }

    #[inline]
    pub fn take_serial(&mut self) -> u64 {
        self.sent += 1;
        self.sent
    }

    /// Takes `count` consecutive ids, and returns the first.
    pub fn take_ids(&mut self, count: u64) -> Id {
        self.spare_ids = self.spare_ids.checked_sub(count).expect("the actor has no ids left");
        let first = Id(self.last_id.0 + 1);
        self.last_id.0 += count;
        first
    }
}

/// An event with its id, which also gives the event's position in the event log.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Logged<E> {
    pub tick: Tick,
    pub actor: Id,
    pub n: u32,
    #[serde(flatten)]
    pub event: E,
}

/// One partition's running totals. Most turns touch only the first cache line of this struct.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "", default)]
#[repr(C, align(64))]
pub(crate) struct PartitionTotals<P: Protocol> {
    pub turns: u64,
    pub events: u64,
    pub events_digest: Digest,
    pub totals: P::Totals,
}

impl<P: Protocol> Default for PartitionTotals<P> {
    fn default() -> Self {
        PartitionTotals {
            turns: 0,
            events: 0,
            events_digest: Digest::default(),
            totals: Default::default(),
        }
    }
}

/// Counts and hashes a worker's events, and keeps them if somebody reads them.
pub(crate) struct EventLog<P: Protocol> {
    pub totals_by_partition: Vec<PartitionTotals<P>>,
    /// The events that have not been drained, or `None` when nobody reads events. Events are hashed
    /// either way.
    pub kept: Option<Vec<Logged<P::Event>>>,
    /// How many events the current actor has emitted at the current tick.
    pub ordinal: u32,
    pub buffer: Vec<u8>,
    /// The trace marks that have not been drained, or `None` when nobody reads traces.
    pub marks: Option<Vec<TraceMark>>,
}

impl<P: Protocol> EventLog<P> {
    pub fn record(&mut self, tick: Tick, actor: Id, event: P::Event) {
        let n = self.ordinal;
        self.ordinal += 1;
        let partition_totals = &mut self.totals_by_partition[actor.partition()];
        partition_totals.events += 1;
        partition_totals
            .events_digest
            .add(&Digest::reusing(&mut self.buffer, &(tick, actor, n, &event)));
        if let Some(kept) = &mut self.kept {
            kept.push(Logged { tick, actor, n, event });
        }
    }
}

/// All that one turn has put out.
pub(crate) struct Outbox<P: Protocol> {
    pub posted: Vec<(Tick, Pending<P>)>,
    pub pending_updates: Vec<PendingUpdate<P>>,
    pub rng_streams: Vec<(&'static str, Rng)>,
    /// The mail that the actor has put into lost property.
    pub lost: Vec<Pending<P>>,
    pub ended: bool,
    /// If the actor panicked: the panic's message, and the index of the last inbox item that it
    /// took.
    pub panic: Option<(String, usize)>,
}

impl<P: Protocol> Default for Outbox<P> {
    fn default() -> Self {
        Outbox {
            posted: vec![],
            pending_updates: vec![],
            rng_streams: vec![],
            lost: vec![],
            ended: false,
            panic: None,
        }
    }
}

/// Carries a sorted inbox to an actor, and its output back.
pub struct TurnContext<W: World> {
    pub(crate) world: W,
    pub(crate) now: Tick,
    pub(crate) seed: u64,
    pub(crate) tick_rate: TickRate,
    pub(crate) beat: Beat,
    /// When the mail that is sent now arrives.
    pub(crate) delivery: Tick,
    pub(crate) chart: <W::Protocol as Protocol>::Chart,
    pub(crate) helpers: Helpers,
    pub(crate) inbox: Vec<Received<W::Protocol>>,
    pub(crate) outbox: Outbox<W::Protocol>,
    pub(crate) event_log: EventLog<W::Protocol>,
}

impl<W: World> TurnContext<W> {
    pub fn now(&self) -> Tick {
        self.now
    }

    /// When mail that is sent at `sent` arrives.
    pub(crate) fn delivery_from(&self, sent: Tick) -> Tick {
        self.beat.delivery(sent, self.tick_rate)
    }

    /// Gives the actor in `slot` its turn. A panic is caught here, and reported by the worker.
    #[inline]
    pub fn run_turn(&mut self, slot: &mut ActorSlot<W::Actor>) {
        self.event_log.totals_by_partition[slot.id.partition()].turns += 1;
        self.outbox.rng_streams.clear();
        let mut turn = Turn {
            id: slot.id,
            now: self.now,
            seed: self.seed,
            tick_rate: self.tick_rate,
            beat: &self.beat,
            delivery: self.delivery,
            chart: &self.chart,
            helpers: &self.helpers,
            subscriptions: self.world.subscriptions(),
            counters: &mut slot.counters,
            outbox: &mut self.outbox,
            event_log: &mut self.event_log,
        };
        let count = self.inbox.len();
        let mut inbox = self.inbox.drain(..);
        let take_turn = || self.world.take_turn(&mut slot.actor, inbox.by_ref(), &mut turn);
        if let Err(payload) = catch_unwind(AssertUnwindSafe(take_turn)) {
            let item = (count - inbox.len()).saturating_sub(1);
            self.outbox.panic = Some((crate::panic_message(&*payload).to_owned(), item));
        }
    }
}
