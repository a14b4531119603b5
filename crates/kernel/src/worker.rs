//! Runs some partitions, round by round.

mod deliver;
mod peek;
mod quarantine;
mod query;
mod save;

pub use peek::Holder;

use std::collections::{BTreeMap, VecDeque};

use crate::calendar::Calendar;
use crate::pending::{Payload, Pending, PendingUpdate};
use crate::{
    ActorHost, Batch, Helpers, Id, Logged, Panicked, Placement, Protocol, Quarantine, Tick,
    TraceMark, TurnContext, World,
};

/// A round is [`run_round`](Self::run_round), then [`batches`](Self::batches)
/// out to all other workers, then [`absorb`](Self::absorb) of all theirs.
pub struct Worker<W: World, R> {
    me: usize,
    placement: Placement,
    actor_host: R,
    /// The turn context, which is `None` only while an actor has it.
    context: Option<Box<TurnContext<W>>>,
    calendar: Calendar<Pending<W::Protocol>>,
    /// An empty list that is kept for its allocation.
    due: Vec<Pending<W::Protocol>>,
    pending_updates: BTreeMap<(Tick, Id, u64), <W::Protocol as Protocol>::GlobalUpdate>,
    lost: Vec<Pending<W::Protocol>>,
    quarantines: BTreeMap<Id, Quarantine<W::Protocol>>,
    outgoing: Outgoing<W::Protocol>,
    round: u64,
    /// The first tick that has not run.
    reached: Tick,
    /// Once no round is open, nothing on any worker is due before this tick.
    earliest: Tick,
    /// The first tick of each round whose batches have not all been absorbed, oldest first.
    open_rounds: VecDeque<Tick>,
    /// How many batches of the oldest open round have been absorbed.
    absorbed: usize,
    /// Whether partitions have been taken in since the last round.
    has_new_actors: bool,
}

/// What this round has for other workers.
struct Outgoing<P: Protocol> {
    /// The mail for each worker, by that worker's number.
    mail: Vec<Vec<(Tick, Pending<P>)>>,
    pending_updates: Vec<PendingUpdate<P>>,
    earliest: Tick,
}

impl<W: World, R: ActorHost<W>> Worker<W, R> {
    /// The first tick that has not run. Between rounds it is the same on every worker.
    pub fn reached(&self) -> Tick {
        self.reached
    }

    /// Whether other workers' batches are still to be absorbed.
    pub fn has_open_round(&self) -> bool {
        !self.open_rounds.is_empty()
    }

    /// Whether a round that stops short of `limit` can run now. It can if nothing in the batches
    /// that are still awaited could be due so soon.
    pub fn may_run(&self, limit: Tick) -> bool {
        let (Some(&began), Some(context)) = (self.open_rounds.front(), &self.context) else {
            return true;
        };
        // All mail must be here before any of it is brought forward.
        context.beat.interrupted(self.reached, context.tick_rate).is_none()
            && limit <= context.delivery_from(began)
    }

    /// Skips idle time, then runs one round that stops short of `limit`. All workers must pass the
    /// same limit. After an error the worker must not be used again.
    pub fn run_round(&mut self, limit: Tick) -> Result<(), Panicked> {
        debug_assert!(self.may_run(limit), "mail for this round may still be on its way");
        let mut context = self.context.take().expect("a spoilt worker does not run");
        if self.placement.workers() > 1 {
            self.open_rounds.push_back(self.reached);
        }
        self.meet_input(&mut context);
        if limit > self.reached && std::mem::take(&mut self.has_new_actors) {
            self.wake_upgrader(&context.world);
        }
        let window_end = context.delivery_from(self.earliest).min(context.beat.next_input());
        let end = window_end.min(limit).max(self.reached);
        while self.calendar.next_due() < end {
            context.now = self.calendar.next_due();
            context.delivery = context.delivery_from(context.now);
            self.publish_before(context.now.after(1), &mut context);
            context = self.deliver_tick(context)?;
        }
        self.publish_before(end, &mut context);
        self.context = Some(context);
        self.reached = end;
        Ok(())
    }

    /// Gives the upgrader a turn at the tick reached, if it is this worker's and is out of date. No
    /// worker skips that tick, since it is the first after a restore or a move.
    #[cold]
    fn wake_upgrader(&mut self, world: &W) {
        let Some(id) = W::UPGRADER else { return };
        let Some(address) = self.actor_host.find(id) else { return };
        let (_, timer) =
            self.actor_host.read(address, (world.clone(), None), |(world, timer), slot| {
                *timer = world.upgrade_timer(&slot.actor);
            });
        if let Some(timer) = timer {
            let pending = Pending { to: id, from: id, serial: 0, payload: Payload::Timer(timer) };
            self.calendar.insert(self.reached, pending);
        }
    }

    /// Makes mail prompt if an input is due. What is waiting for the beat is brought forward, or
    /// else the prompt mail would overtake it.
    fn meet_input(&mut self, context: &mut TurnContext<W>) {
        let prompt = self.reached.after(context.tick_rate.mail_delay_ticks);
        let beat = context.beat.interrupted(self.reached, context.tick_rate);
        if let Some(beat) = beat.filter(|&beat| beat > prompt) {
            self.calendar.bring_forward(beat, prompt, Pending::goes_with_mail);
            let waiting = self.pending_updates.split_off(&(beat, Id::root(0), 0));
            for ((_, from, serial), update) in waiting {
                self.pending_updates.insert((prompt, from, serial), update);
            }
        }
        context.beat.meet_input(self.reached, context.tick_rate);
    }

    /// Calls `send` with the number of each other worker, and this round's batch for that worker.
    pub fn batches(&mut self, mut send: impl FnMut(usize, Batch<W::Protocol>)) {
        let sent = std::mem::replace(&mut self.outgoing.earliest, Tick::NEVER);
        // A worker that has run ahead cannot know what is due next, so it lets nobody skip any
        // time.
        let is_ahead = self.open_rounds.len() > 1;
        self.earliest = if is_ahead { self.reached } else { self.calendar.next_due().min(sent) };
        let round = self.round;
        let from = self.me;
        let earliest = self.earliest;
        for (to, mail) in self.outgoing.mail.iter_mut().enumerate().filter(|(to, _)| *to != from) {
            let mail = std::mem::replace(mail, Vec::with_capacity(mail.len()));
            let pending_updates = self.outgoing.pending_updates.clone();
            send(to, Batch { round, from, earliest, mail, pending_updates });
        }
        self.outgoing.pending_updates.clear();
        self.round += 1;
    }

    /// Takes in another worker's batch. All batches of one round must come before any of the next.
    pub fn absorb(&mut self, batch: Batch<W::Protocol>) {
        self.earliest = self.earliest.min(batch.earliest.max(self.reached));
        self.absorbed = (self.absorbed + 1) % (self.placement.workers() - 1);
        self.open_rounds.pop_front_if(|_| self.absorbed == 0);
        for (at, pending) in batch.mail {
            self.calendar.insert(at, pending);
        }
        for pending_update in batch.pending_updates {
            self.schedule_update(pending_update);
        }
    }

    /// Schedules an outside input, at a tick not yet reached. Every worker is
    /// told of it between the same two rounds, so that none skips past it.
    pub fn submit(
        &mut self,
        at: Tick,
        journal_position: u64,
        to: Id,
        input: <W::Protocol as Protocol>::Input,
    ) {
        self.expect_input(at);
        if self.placement.worker_of(to) == self.me {
            let payload = Payload::Input(input);
            self.calendar.insert(at, Pending { to, from: to, serial: journal_position, payload });
        }
    }

    /// Notes an input that is for another worker's actor, so that no round skips past it.
    pub fn expect_input(&mut self, at: Tick) {
        assert!(at >= self.reached, "an input cannot change the past");
        self.earliest = self.earliest.min(at);
        self.context_mut().beat.expect_input(at);
    }

    /// Enters an outage in the chart. Every worker must be told between the same two rounds.
    pub fn note_outage(&mut self, outage: crate::Outage) {
        W::Protocol::note_outage(&mut self.context_mut().chart, outage);
    }

    /// Lets this worker's turns call on these threads.
    pub fn set_helpers(&mut self, helpers: Helpers) {
        self.context_mut().helpers = helpers;
    }

    /// Sets whether to keep events from now on, for [`Self::drain_events`].
    pub fn keep_events(&mut self, keep: bool) {
        let kept = &mut self.context_mut().event_log.kept;
        *kept = keep.then(|| kept.take().unwrap_or_default());
    }

    /// This worker's events since the last call, in event log order.
    pub fn drain_events(
        &mut self,
    ) -> impl Iterator<Item = Logged<<W::Protocol as Protocol>::Event>> {
        self.context_mut().event_log.kept.iter_mut().flat_map(|kept| kept.drain(..))
    }

    /// The trace marks since the last call. Marks are kept only from the first call on.
    pub fn drain_marks(&mut self) -> impl Iterator<Item = TraceMark> {
        self.context_mut().event_log.marks.get_or_insert_default().drain(..)
    }

    fn context_mut(&mut self) -> &mut TurnContext<W> {
        self.context.as_mut().expect("a spoilt worker is not read")
    }

    fn schedule_update(&mut self, pending_update: PendingUpdate<W::Protocol>) {
        let PendingUpdate { at, from, serial, update } = pending_update;
        self.pending_updates.insert((at, from, serial), update);
    }

    fn publish_before(&mut self, end: Tick, context: &mut TurnContext<W>) {
        while let Some(due) = self.pending_updates.first_entry().filter(|due| due.key().0 < end) {
            W::Protocol::publish(&mut context.chart, due.remove());
        }
    }
}
