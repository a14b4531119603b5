//! All that an actor can see and do.

use serde::{Deserialize, Serialize};

use crate::desk::{Chronicle, Counters, Outbox};
use crate::pending::{Announcement, Pending, Spawn, What};
use crate::{Dice, Id, Protocol, Tempo, Tick};

/// One item of an inbox. They come in the order of these variants, except
/// that returned mail is ranked among the other mail.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub enum Received<P: Protocol> {
    /// The actor's first turn.
    Start,
    Input(P::Input),
    Timer(P::Timer),
    Mail {
        from: Id,
        mail: P::Mail,
    },
    /// The actor's own mail, whose addressee had ended.
    Returned {
        to: Id,
        mail: P::Mail,
    },
}

pub struct Turn<'a, P: Protocol> {
    pub(crate) id: Id,
    pub(crate) now: Tick,
    pub(crate) seed: u64,
    pub(crate) tempo: Tempo,
    pub(crate) chart: &'a P::Chart,
    pub(crate) counters: &'a mut Counters,
    pub(crate) outbox: &'a mut Outbox<P>,
    pub(crate) chronicle: &'a mut Chronicle<P>,
}

impl<'a, P: Protocol> Turn<'a, P> {
    pub fn id(&self) -> Id {
        self.id
    }

    pub fn now(&self) -> Tick {
        self.now
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn tempo(&self) -> Tempo {
        self.tempo
    }

    pub fn chart(&self) -> &'a P::Chart {
        self.chart
    }

    /// When mail, spawns and publications of this turn take effect.
    #[inline]
    pub fn delivery(&self) -> Tick {
        self.now.after(self.tempo.mail_delay_ticks)
    }

    /// The tick `seconds` from now, and at least the next one.
    pub fn in_seconds(&self, seconds: f64) -> Tick {
        self.tempo.later(self.now, seconds)
    }

    #[inline]
    pub fn send(&mut self, to: Id, mail: P::Mail) {
        self.send_at(self.delivery(), to, mail);
    }

    /// Sends mail that arrives at `at`, which is no sooner than [`Self::delivery`].
    #[inline]
    pub fn send_at(&mut self, at: Tick, to: Id, mail: P::Mail) {
        assert!(at >= self.delivery(), "mail cannot beat the mail delay");
        self.post(at, to, What::Mail(mail));
    }

    /// A timer cannot be cancelled: let it carry a version, and ignore stale ones.
    #[inline]
    pub fn set_timer(&mut self, at: Tick, timer: P::Timer) {
        assert!(at > self.now, "a timer must lie in the future");
        self.post(at, self.id, What::Timer(timer));
    }

    /// Creates an actor, and gives it `spare_ids` ids for what it creates in turn.
    pub fn spawn(&mut self, charter: P::Charter, spare_ids: u64) -> Id {
        let id = self.counters.take_ids(1 + spare_ids);
        self.spawn_with_ids(id, charter, spare_ids);
        id
    }

    /// Creates an actor under an id that the world has set aside for it, with the `spare_ids` that follow.
    pub fn spawn_with_ids(&mut self, id: Id, charter: P::Charter, spare_ids: u64) {
        self.post(self.delivery(), id, What::Spawn(Box::new(Spawn { charter, spare_ids })));
    }

    /// Creates an actor under an id that another has taken by [`Self::new_id`], and given out only this once.
    pub fn spawn_as(&mut self, id: Id, charter: P::Charter) {
        self.spawn_with_ids(id, charter, 0);
    }

    /// Returns mail that came later in the inbox than the actor's end.
    pub fn send_back(&mut self, to: Id, mail: P::Mail) {
        self.post(self.delivery(), to, What::Returned(mail));
    }

    /// How many more the actor can take.
    pub fn ids_left(&self) -> u64 {
        self.counters.spare_ids
    }

    /// An id for something that is not an actor.
    pub fn new_id(&mut self) -> Id {
        self.counters.take_ids(1)
    }

    /// Changes the chart on every worker at [`Self::delivery`].
    pub fn publish(&mut self, publication: P::Publication) {
        let (at, from, serial) = (self.delivery(), self.id, self.counters.take_serial());
        self.outbox.announcements.push(Announcement { at, from, serial, publication });
    }

    pub fn emit(&mut self, event: P::Event) {
        self.chronicle.record(self.now, self.id, event);
    }

    /// Emits an event dated `at`, without a turn then, even if the actor has ended.
    pub fn emit_at(&mut self, at: Tick, event: P::Event) {
        assert!(at > self.now, "a post-dated event must lie in the future");
        self.post(at, self.id, What::Event(Box::new(event)));
    }

    /// This turn's dice for `purpose`. Asking again continues the same stream.
    pub fn dice(&mut self, purpose: &'static str) -> &mut Dice {
        let streams = &mut self.outbox.dice;
        let index = streams.iter().position(|stream| stream.0 == purpose).unwrap_or_else(|| {
            streams.push((purpose, Dice::new(self.seed, self.id, purpose, self.now)));
            streams.len() - 1
        });
        &mut streams[index].1
    }

    #[inline]
    pub fn totals(&mut self) -> &mut P::Totals {
        &mut self.chronicle.books[self.id.partition()].totals
    }

    /// Ends the actor after this turn. It must have passed on all that it held.
    pub fn end(&mut self) {
        self.outbox.ended = true;
    }

    #[inline]
    fn post(&mut self, at: Tick, to: Id, what: What<P>) {
        let serial = self.counters.take_serial();
        self.outbox.posted.push((at, Pending { to, from: self.id, serial, what }));
    }
}
