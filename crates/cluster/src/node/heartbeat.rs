//! Renews this shard's lease, and acts on what the store then shows.

use std::time::Duration;

use orrery_store::{Error, Monitor, Progress, Request, ShardId, Verb, View};

use super::Node;
use crate::conductor::Podium;
use crate::effects::Errand;
use crate::{Action, End, Failure, Moment};

const SLOWEST_BEAT: Duration = Duration::from_millis(200);
/// While an epoch is about to begin.
const EAGER_BEAT: Duration = Duration::from_millis(10);

#[derive(Default)]
pub(super) struct Pulse {
    due: Moment,
    under_way: Option<SentHeartbeat>,
    is_hurried: bool,
    /// What the store has confirmed to this shard or to a lease holder. No part of it ever falls.
    durable: Progress,
    holder: Option<ShardId>,
    timeline: Option<u64>,
    pub monitor: Monitor,
    has_told_of_halt: bool,
}

/// How things stood when a heartbeat was sent. Its answer can be no older.
struct SentHeartbeat {
    at: Moment,
    epoch: u64,
    durable: Progress,
}

impl Pulse {
    pub fn hurry(&mut self) {
        (self.due, self.is_hurried) = (Moment::ZERO, self.under_way.is_some());
    }

    pub fn next_at(&self) -> Option<Moment> {
        self.under_way.is_none().then_some(self.due)
    }

    pub fn holder(&self) -> Option<ShardId> {
        self.holder
    }

    pub fn note_durable(&mut self, progress: Progress) {
        self.durable = Progress {
            epoch: self.durable.epoch.max(progress.epoch),
            appends: self.durable.appends.max(progress.appends),
            chronicled: self.durable.chronicled.max(progress.chronicled),
        };
    }
}

/// Says how the store has gone backwards, if it has.
fn loss_between(was: Progress, is: Progress) -> Option<Error> {
    let has_fallen =
        is.epoch < was.epoch || is.appends < was.appends || is.chronicled < was.chronicled;
    let describe =
        |it: Progress| format!("epoch {}, append {}, tick {}", it.epoch, it.appends, it.chronicled);
    has_fallen.then(|| {
        Error::WentBackwards(format!("it had {}, and now has {}", describe(was), describe(is)))
    })
}

impl Node {
    pub(super) fn beat(&mut self) {
        if self.is_leaving() || self.pulse.next_at().is_none_or(|due| self.now < due) {
            return;
        }
        let podium = Podium {
            me: self.me.id,
            now: self.now,
            settings: &self.settings,
            effects: &mut self.effects,
        };
        self.me.overview = self.conductor.as_ref().map(|conductor| conductor.overview(&podium));
        self.pulse.under_way =
            Some(SentHeartbeat { at: self.now, epoch: self.epoch, durable: self.pulse.durable });
        self.effects.store(
            self.epoch,
            Errand::Heartbeat,
            Request::Heartbeat(Box::new(self.me.clone())),
        );
    }

    pub(super) fn see(&mut self, mut view: View) {
        let now = self.now;
        let sent = self.pulse.under_way.take().expect("a heartbeat was under way");
        let stale = self.pulse.monitor.observe(&mut view, sent.at..now);
        let pause = if std::mem::take(&mut self.pulse.is_hurried) {
            Duration::ZERO
        } else {
            SLOWEST_BEAT.min(self.lease() / 10)
        };
        self.pulse.due = now + pause;
        self.pulse.holder = view.lease.holder;

        let seen = view.progress();
        let loss = loss_between(sent.durable, seen);
        let timeline = view.lease.timeline.id;
        let has_forked = self.pulse.timeline.replace(timeline).is_some_and(|it| it != timeline);
        if let Some(reason) = &view.lease.halted {
            if has_forked || loss.is_some() {
                self.effects.0.push(Action::WentBack { epoch: seen.epoch });
            }
            return self.see_halt(reason, seen);
        }
        self.pulse.has_told_of_halt = false;
        if has_forked && seen.epoch > sent.durable.epoch {
            // It has slept through a halt, which an operator has since lifted.
            self.effects.0.push(Action::WentBack { epoch: sent.durable.epoch });
            self.pulse.durable = Progress::default();
        } else if let Some(loss) = loss {
            return self.halt_for_loss(&loss);
        }
        if let Some(overview) = view.lease_holder().and_then(|holder| holder.overview.as_ref()) {
            self.pulse.note_durable(overview.durable);
        }
        if seen.epoch < sent.epoch && self.epoch == sent.epoch && self.crew.is_none() {
            // It saw an epoch begin that had not reached the standby, and a failover has undone that.
            self.epoch = seen.epoch;
        }
        if view.petitions.iter().any(|petition| petition.verb == Verb::Drain(self.me.id)) {
            self.drain();
        }
        self.dial(&view);
        self.look_for_successor(&view);
        // Otherwise the view is older than what it has since been told.
        if seen.epoch >= self.epoch {
            if seen.epoch > self.epoch && self.crew.is_some() {
                self.give_up(format!("epoch {} has begun", seen.epoch));
            }
            self.enter_epoch(seen.epoch);
            if self.conductor.is_some() {
                self.oversee(&view, stale);
            } else if self.consider_standing(&view) {
                self.pulse.due = self.pulse.due.min(now + EAGER_BEAT);
            }
        }
    }

    fn see_halt(&mut self, reason: &str, seen: Progress) {
        self.conductor = None;
        self.stand_down();
        // An operator who resumes has accepted the store as it is.
        self.epoch = seen.epoch;
        self.me.broken_epoch = 0;
        self.pulse.durable = Progress::default();
        let failure = Failure::Halted(reason.to_owned());
        if !self.settings.paced {
            self.leave(End::Failed(failure));
        } else if !std::mem::replace(&mut self.pulse.has_told_of_halt, true) {
            self.effects.warn(failure.to_string());
        }
    }

    /// Of any two shards the older dials.
    fn dial(&mut self, view: &View) {
        let me = &self.me;
        let unlinked = view
            .live_members()
            .filter(|it| it.id > me.id && it.build == me.build && !me.linked.contains(&it.id));
        self.effects.0.extend(
            unlinked.map(|peer| Action::Dial { peer: peer.id, address: peer.address.clone() }),
        );
    }
}
