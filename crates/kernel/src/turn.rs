//! The turn: all that an actor can see and do while it handles its inbox.

use serde::{Deserialize, Serialize};

use crate::beat::Beat;
use crate::pending::{Payload, Pending, PendingSpawn, PendingUpdate};
use crate::turn_context::{Counters, EventLog, Outbox};
use crate::{Helpers, Id, Protocol, Rng, Subscriptions, Tick, TickRate, TraceContext, TraceMark};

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

/// One actor's access to the world during one tick.
pub struct Turn<'a, P: Protocol> {
    pub(crate) id: Id,
    pub(crate) now: Tick,
    pub(crate) seed: u64,
    pub(crate) tick_rate: TickRate,
    pub(crate) beat: &'a Beat,
    pub(crate) delivery: Tick,
    pub(crate) chart: &'a P::Chart,
    pub(crate) helpers: &'a Helpers,
    pub(crate) subscriptions: Option<&'a dyn Subscriptions<P>>,
    pub(crate) counters: &'a mut Counters,
    pub(crate) outbox: &'a mut Outbox<P>,
    pub(crate) event_log: &'a mut EventLog<P>,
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

    pub fn tick_rate(&self) -> TickRate {
        self.tick_rate
    }

    pub fn chart(&self) -> &'a P::Chart {
        self.chart
    }

    pub fn helpers(&self) -> &'a Helpers {
        self.helpers
    }

    /// The tick at which this turn's mail, spawns and updates take effect. If that is a beat, an
    /// input can bring it forward, together with the events that are dated for it.
    #[inline]
    pub fn delivery(&self) -> Tick {
        self.delivery
    }

    /// One mail delay from now, which is the soonest that this turn's mail could arrive.
    #[inline]
    pub fn prompt_delivery(&self) -> Tick {
        self.now.after(self.tick_rate.mail_delay_ticks)
    }

    /// The latest tick at which the answer to this turn's mail takes effect, if it is given at once.
    pub fn second_delivery(&self) -> Tick {
        self.beat.delivery(self.delivery, self.tick_rate)
    }

    /// The first tick by which all mail has arrived whose senders did not know of this turn's
    /// updates.
    pub fn end_of_stale_mail(&self) -> Tick {
        self.beat.delivery(Tick(self.delivery.0 - 1), self.tick_rate).after(1)
    }

    /// The tick `seconds` from now, and at least the next one.
    pub fn in_seconds(&self, seconds: f64) -> Tick {
        self.tick_rate.later(self.now, seconds)
    }

    #[inline]
    pub fn send(&mut self, to: Id, mail: P::Mail) {
        self.send_at(self.delivery(), to, mail);
    }

    /// Sends mail that arrives at `at`, which is no sooner than [`Self::delivery`].
    #[inline]
    pub fn send_at(&mut self, at: Tick, to: Id, mail: P::Mail) {
        assert!(at >= self.delivery(), "mail cannot beat the mail delay");
        self.post(at, to, Payload::Mail(mail));
    }

    /// Sets a timer. A timer cannot be cancelled, so let it carry a version, and ignore stale ones.
    #[inline]
    pub fn set_timer(&mut self, at: Tick, timer: P::Timer) {
        assert!(at > self.now, "a timer must lie in the future");
        self.post(at, self.id, Payload::Timer(timer));
    }

    /// Creates an actor, and gives it `spare_ids` ids for what it creates in turn.
    pub fn spawn(&mut self, spec: P::SpawnSpec, spare_ids: u64) -> Id {
        let id = self.counters.take_ids(1 + spare_ids);
        self.spawn_with_ids(id, spec, spare_ids);
        id
    }

    /// Creates an actor under an id that the world has set aside for it, with the `spare_ids` that follow.
    pub fn spawn_with_ids(&mut self, id: Id, spec: P::SpawnSpec, spare_ids: u64) {
        self.post(self.delivery(), id, Payload::Spawn(Box::new(PendingSpawn { spec, spare_ids })));
    }

    /// Creates an actor under an id that another actor took by [`Self::new_id`]. No id may be used
    /// for two actors.
    pub fn spawn_as(&mut self, id: Id, spec: P::SpawnSpec) {
        self.spawn_with_ids(id, spec, 0);
    }

    /// Returns mail to its sender, because the actor ended earlier in the same inbox.
    pub fn send_back(&mut self, to: Id, mail: P::Mail) {
        self.post(self.delivery(), to, Payload::Returned(mail));
    }

    /// Puts mail that this actor does not take into lost property, where the census still counts
    /// what the mail carries.
    #[cold]
    pub fn put_in_lost_property(&mut self, from: Id, mail: P::Mail) {
        let serial = self.counters.take_serial();
        self.outbox.lost.push(Pending { to: self.id, from, serial, payload: Payload::Mail(mail) });
    }

    /// How many more ids the actor can take.
    pub fn ids_left(&self) -> u64 {
        self.counters.spare_ids
    }

    /// Takes a new id, for something such as a ship.
    pub fn new_id(&mut self) -> Id {
        self.counters.take_ids(1)
    }

    /// Changes the chart on every worker at [`Self::delivery`].
    pub fn publish(&mut self, update: P::GlobalUpdate) {
        let at = self.delivery();
        let from = self.id;
        let serial = self.counters.take_serial();
        self.outbox.pending_updates.push(PendingUpdate { at, from, serial, update });
    }

    pub fn emit(&mut self, event: P::Event) {
        self.tell_subscribers(self.now, &event);
        self.event_log.record(self.now, self.id, event);
    }

    /// Emits an event that is dated `at`. The actor needs no turn at that tick, and may have ended
    /// by then.
    pub fn emit_at(&mut self, at: Tick, event: P::Event) {
        assert!(at > self.now, "a post-dated event must lie in the future");
        self.tell_subscribers(at, &event);
        self.post(at, self.id, Payload::Event(Box::new(event)));
    }

    /// Mails an event to those who hear of it. None hears of it before it happens.
    #[inline]
    fn tell_subscribers(&mut self, happens: Tick, event: &P::Event) {
        if let Some(subscriptions) = self.subscriptions {
            let at = happens.max(self.delivery);
            subscriptions.route(event, &mut |to, mail| self.send_at(at, to, mail));
        }
    }

    /// Adds a step to a trace. `attributes` is called only if somebody reads traces.
    pub fn mark(
        &mut self,
        context: TraceContext,
        name: &'static str,
        attributes: impl FnOnce() -> Vec<(&'static str, String)>,
    ) {
        if let Some(marks) = &mut self.event_log.marks {
            let attributes = attributes();
            marks.push(TraceMark { context, tick: self.now, actor: self.id, name, attributes });
        }
    }

    /// This turn's random numbers for `purpose`. Asking again continues the same stream.
    pub fn rng(&mut self, purpose: &'static str) -> &mut Rng {
        let streams = &mut self.outbox.rng_streams;
        let index = streams.iter().position(|(known, _)| *known == purpose).unwrap_or_else(|| {
            streams.push((purpose, Rng::new(self.seed, self.id, purpose, self.now)));
            streams.len() - 1
        });
        &mut streams[index].1
    }

    #[inline]
    pub fn totals(&mut self) -> &mut P::Totals {
        &mut self.event_log.totals_by_partition[self.id.partition()].totals
    }

    /// Ends the actor after this turn. The actor must have passed on all that it held.
    pub fn end(&mut self) {
        self.outbox.ended = true;
    }

    #[inline]
    fn post(&mut self, at: Tick, to: Id, payload: Payload<P>) {
        let serial = self.counters.take_serial();
        self.outbox.posted.push((at, Pending { to, from: self.id, serial, payload }));
    }
}
