//! One shard's part in the cluster.

mod crew;
mod departure;
mod election;
mod heartbeat;
mod leading;

use std::collections::VecDeque;
use std::time::Duration;

use orrery_store::{CheckpointId, Error, Member, Reply, Request, ShardId};

use crate::conductor::{Conductor, Podium};
use crate::effects::{Effects, Errand};
use crate::message::Said;
use crate::{Action, Command, End, Event, Failure, Message, Moment, Outcome, Purpose, Settings};
use crew::Crew;
pub use departure::DRAIN_PATIENCE;
use departure::Departure;
use election::Election;
use heartbeat::Pulse;

pub struct Node {
    settings: Settings,
    /// As the next heartbeat will tell it.
    me: Member,
    now: Moment,
    /// The latest that it knows to have begun.
    epoch: u64,
    pulse: Pulse,
    election: Election,
    /// While its workers have a part in the epoch.
    crew: Option<Crew>,
    /// While it holds the lease.
    conductor: Option<Box<Conductor>>,
    damaged: Vec<CheckpointId>,
    departure: Departure,
    effects: Effects,
}

impl Node {
    /// `me` has its id, address, threads, build and lease.
    pub fn new(me: Member, settings: Settings) -> Node {
        Node {
            settings,
            me,
            now: Moment::ZERO,
            epoch: 0,
            pulse: Pulse::default(),
            election: Election::default(),
            crew: None,
            conductor: None,
            damaged: Vec::new(),
            departure: Departure::default(),
            effects: Effects::default(),
        }
    }

    /// When it next needs [`Event::Wake`], unless another event comes first.
    pub fn wake_at(&self) -> Moment {
        let conducting = self.conductor.as_ref().and_then(|conductor| conductor.wake_at(self.now));
        let beating =
            self.pulse.next_at().filter(|_| !self.is_leaving()).unwrap_or(self.now + self.lease());
        conducting.map_or(beating, |at| at.min(beating))
    }

    pub fn is_draining(&self) -> bool {
        self.me.draining
    }

    pub fn handle(&mut self, now: Moment, event: Event) -> Vec<Action> {
        self.now = now;
        let (mut events, mut actions) = (VecDeque::from([event]), Vec::new());
        while let Some(event) = events.pop_front().filter(|_| !self.departure.has_ended) {
            self.react(event);
            self.carry_on();
            for action in self.effects.0.drain(..) {
                match action {
                    Action::Send(to, message) if to == self.me.id => {
                        events.push_back(Event::Message(to, message))
                    }
                    action => actions.push(action),
                }
            }
        }
        actions
    }

    fn lease(&self) -> Duration {
        Duration::from_millis(self.me.lease_ms)
    }

    fn react(&mut self, event: Event) {
        match event {
            Event::Stored(Purpose { errand: Errand::Leave, .. }, _) => self.left(),
            _ if self.is_leaving() => {}
            Event::Linked(peer) => {
                self.me.linked.insert(peer);
                self.pulse.hurry();
            }
            Event::Unlinked(peer) => {
                self.me.linked.remove(&peer);
                self.check_links();
                self.pulse.hurry();
            }
            Event::Message(from, Message(said)) => self.hear(from, said),
            Event::Stored(purpose, result) => self.stored(purpose, result),
            Event::Worked(output) => self.worked(output),
            Event::Command(command) => self.forward(command),
            Event::Drain => self.drain(),
            Event::Hung(actors) => self.me.hung = actors,
            Event::StoreTrouble(trouble) => self.me.store_trouble = trouble,
            Event::Wake => {}
        }
    }

    fn carry_on(&mut self) {
        if !self.is_leaving() && !self.departure.has_ended {
            self.conduct();
            self.leave_if_free();
            self.beat();
        }
        self.check_patience();
    }

    fn hear(&mut self, from: ShardId, said: Said) {
        match said {
            Said::Start { team, checkpoint } => self.start(from, team, checkpoint),
            Said::Order { epoch, number, order } => self.pass_on(from, epoch, number, order),
            Said::Dismiss { epoch } if epoch == self.epoch => self.stand_down(),
            Said::Report { epoch, report } => {
                self.with_conductor(epoch, |it, podium| it.hear(from, report, podium))
            }
            Said::Baton(conductor) => self.take_baton(conductor),
            Said::Concluded { epoch, ending } if epoch == self.epoch => self.concluded(ending),
            Said::Command(command) => match &mut self.conductor {
                Some(conductor) => conductor.submit(command, from, &mut self.effects),
                None => self.effects.send(from, Said::Answer(command.answer(Outcome::Busy))),
            },
            Said::Answer(answer) => self.effects.0.push(Action::Answer(answer)),
            Said::WouldLeave => self.excuse(from),
            Said::MayLeave => self.departure.is_excused = true,
            Said::Dismiss { .. } | Said::Concluded { .. } => {}
        }
    }

    fn stored(&mut self, Purpose { epoch, errand }: Purpose, result: Result<Reply, Error>) {
        match (errand, result) {
            (Errand::Heartbeat, Ok(Reply::View(view))) => self.see(*view),
            (Errand::BeginEpoch, result) => self.elected(result),
            (Errand::Load { thread }, result) => self.loaded(epoch, thread, result),
            (_, Err(Error::Fenced)) if epoch == self.epoch => {
                self.give_up("a later epoch has begun".into())
            }
            (_, Err(Error::Fenced)) => {}
            (_, Err(error @ Error::WentBackwards(_))) => self.halt_for_loss(&error),
            (_, Err(error)) => self.end(End::Failed(error.into())),
            (Errand::Save { weights }, Ok(_)) => self.saved(epoch, weights),
            (Errand::Halt, Ok(_)) => {
                self.election.is_standing = false;
                self.pulse.hurry();
            }
            (errand, Ok(_)) => self.with_conductor(epoch, |it, podium| it.stored(&errand, podium)),
        }
    }

    fn with_conductor(&mut self, epoch: u64, act: impl FnOnce(&mut Conductor, &mut Podium<'_>)) {
        if let Some(conductor) = self.conductor.as_mut().filter(|it| it.epoch() == epoch) {
            let (me, now, settings) = (self.me.id, self.now, &self.settings);
            act(conductor, &mut Podium { me, now, settings, effects: &mut self.effects });
        }
    }

    fn forward(&mut self, command: Command) {
        let holder = if self.conductor.is_some() { Some(self.me.id) } else { self.pulse.holder() };
        match holder.filter(|holder| *holder == self.me.id || self.me.linked.contains(holder)) {
            Some(holder) => self.effects.send(holder, Said::Command(command)),
            None => self.effects.0.push(Action::Answer(command.answer(Outcome::Busy))),
        }
    }

    /// This shard cannot go on in this epoch. Its next heartbeat tells the lease holder.
    fn give_up(&mut self, why: String) {
        if self.crew.is_none() && self.conductor.is_none() {
            return;
        }
        if self.settings.replay_budget.is_none() {
            return self.end(End::Failed(Failure::Host(format!(
                "shard {} cannot go on: {why}",
                self.me.id
            ))));
        }
        self.effects.warn(format!("shard {} stops in epoch {}: {why}", self.me.id, self.epoch));
        self.abandon_epoch();
    }

    fn abandon_epoch(&mut self) {
        self.me.broken_epoch = self.epoch;
        self.conductor = None;
        self.stand_down();
        self.pulse.hurry();
    }

    fn halt_for_loss(&mut self, loss: &Error) {
        self.effects.0.push(Action::WentBack { epoch: self.epoch });
        self.halt(loss.to_string(), Some(self.epoch));
    }

    fn halt(&mut self, reason: String, lost_epoch: Option<u64>) {
        self.abandon_epoch();
        // No epoch may be begun on the strength of a view from before the halt.
        self.election.is_standing = true;
        self.effects.store(self.epoch, Errand::Halt, Request::Halt { reason, lost_epoch });
    }
}
