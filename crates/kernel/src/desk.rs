//! Where a turn is taken: a worker hands its one desk to each actor that is due.

use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::{Deserialize, Serialize};

use crate::pending::{Announcement, Pending};
use crate::{Dice, Digest, Id, Protocol, Received, Sum, Tempo, Tick, Turn, World};

/// An actor's state, with the counters that the kernel keeps for it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Cell<A> {
    pub(crate) id: Id,
    pub(crate) counters: Counters,
    pub actor: A,
}

impl<A> Cell<A> {
    pub(crate) fn new(id: Id, spare_ids: u64, actor: A) -> Self {
        Cell { id, counters: Counters::new(id, spare_ids), actor }
    }

    pub fn id(&self) -> Id {
        self.id
    }
}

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

    /// Returns the first of `count` consecutive ids.
    pub fn take_ids(&mut self, count: u64) -> Id {
        self.spare_ids = self.spare_ids.checked_sub(count).expect("the actor has no ids left");
        let first = Id(self.last_id.0 + 1);
        self.last_id.0 += count;
        first
    }
}

/// An event with its id, which is also its place in the chronology.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Logged<E> {
    pub tick: Tick,
    pub actor: Id,
    pub n: u32,
    #[serde(flatten)]
    pub event: E,
}

/// One partition's running totals. Most turns touch only its first cache line.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "", default)]
#[repr(C, align(64))]
pub(crate) struct Book<P: Protocol> {
    pub turns: u64,
    pub events: u64,
    pub events_digest: Digest,
    pub totals: P::Totals,
}

impl<P: Protocol> Default for Book<P> {
    fn default() -> Self {
        Book { turns: 0, events: 0, events_digest: Digest::default(), totals: Default::default() }
    }
}

pub(crate) struct Chronicle<P: Protocol> {
    /// By partition.
    pub books: Vec<Book<P>>,
    /// `None` when nobody reads the events. They are hashed either way.
    pub kept: Option<Vec<Logged<P::Event>>>,
    /// Events so far of the current actor at the current tick.
    pub ordinal: u32,
    pub buffer: Vec<u8>,
}

impl<P: Protocol> Chronicle<P> {
    pub fn record(&mut self, tick: Tick, actor: Id, event: P::Event) {
        let n = self.ordinal;
        self.ordinal += 1;
        let book = &mut self.books[actor.partition()];
        book.events += 1;
        book.events_digest.add(&Digest::reusing(&mut self.buffer, &(tick, actor, n, &event)));
        if let Some(kept) = &mut self.kept {
            kept.push(Logged { tick, actor, n, event });
        }
    }
}

/// What one turn yielded.
pub(crate) struct Outbox<P: Protocol> {
    pub posted: Vec<(Tick, Pending<P>)>,
    pub announcements: Vec<Announcement<P>>,
    pub dice: Vec<(&'static str, Dice)>,
    pub ended: bool,
    /// Its message, and the last item of the inbox that was taken.
    pub panic: Option<(String, usize)>,
}

impl<P: Protocol> Default for Outbox<P> {
    fn default() -> Self {
        Outbox { posted: vec![], announcements: vec![], dice: vec![], ended: false, panic: None }
    }
}

/// Carries a sorted inbox to an actor, and its output back.
pub struct Desk<W: World> {
    pub(crate) world: W,
    pub(crate) now: Tick,
    pub(crate) seed: u64,
    pub(crate) tempo: Tempo,
    pub(crate) chart: <W::Protocol as Protocol>::Chart,
    pub(crate) inbox: Vec<Received<W::Protocol>>,
    pub(crate) outbox: Outbox<W::Protocol>,
    pub(crate) chronicle: Chronicle<W::Protocol>,
}

impl<W: World> Desk<W> {
    pub fn now(&self) -> Tick {
        self.now
    }

    /// Gives `cell` its turn. A panic is caught, and reported by the worker.
    #[inline]
    pub fn seat(&mut self, cell: &mut Cell<W::Actor>) {
        self.chronicle.books[cell.id.partition()].turns += 1;
        self.outbox.dice.clear();
        let mut turn = Turn {
            id: cell.id,
            now: self.now,
            seed: self.seed,
            tempo: self.tempo,
            chart: &self.chart,
            counters: &mut cell.counters,
            outbox: &mut self.outbox,
            chronicle: &mut self.chronicle,
        };
        let (count, mut inbox) = (self.inbox.len(), self.inbox.drain(..));
        let take_turn = || self.world.take_turn(&mut cell.actor, inbox.by_ref(), &mut turn);
        if let Err(payload) = catch_unwind(AssertUnwindSafe(take_turn)) {
            let item = (count - inbox.len()).saturating_sub(1);
            self.outbox.panic = Some((crate::panic_message(&*payload).to_owned(), item));
        }
    }
}
