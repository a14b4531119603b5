//! Renews this shard's lease, and acts on what the store then shows.

use std::time::Duration;

use orrery_kernel::Tick;
use orrery_store::{Error, Request, ShardId, Verb, View};

use super::Node;
use crate::conductor::Podium;
use crate::effects::Errand;
use crate::{Action, End, Failure, Moment};

const SLOWEST_BEAT: Duration = Duration::from_millis(200);
/// While an epoch is about to begin.
const EAGER_BEAT: Duration = Duration::from_millis(10);

/// How far the store has come. No part of it ever falls.
#[derive(Clone, Copy, Default)]
struct Progress {
    epoch: u64,
    appends: u64,
    chronicled: Tick,
}

#[derive(Default)]
pub(super) struct Pulse {
    due: Moment,
    /// What was known to be durable when the heartbeat under way was sent.
    under_way: Option<Progress>,
    is_hurried: bool,
    known: Progress,
    holder: Option<ShardId>,
    heard_at: Option<Moment>,
    /// After the store was away, every lease looks lapsed. Until then none is taken to be.
    doubts_until: Moment,
    has_told_of_halt: bool,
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

    pub fn count_append(&mut self, number: u64) {
        self.known.appends = self.known.appends.max(number);
    }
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
        self.pulse.under_way = Some(Progress { epoch: self.epoch, ..self.pulse.known });
        self.effects.store(
            self.epoch,
            Errand::Heartbeat,
            Request::Heartbeat(Box::new(self.me.clone())),
        );
    }

    /// Whether the store's word that a shard is gone can be trusted.
    pub(super) fn is_gone(&self, view: &View, shard: ShardId) -> bool {
        let has_left = !view.members.iter().any(|member| member.id == shard);
        has_left || (view.live_member(shard).is_none() && self.now >= self.pulse.doubts_until)
    }

    pub(super) fn see(&mut self, view: View) {
        let (now, lease, pulse) = (self.now, self.lease(), &mut self.pulse);
        if pulse.heard_at.replace(now).is_some_and(|before| now - before > lease * 3 / 4) {
            pulse.doubts_until = now + lease;
        }
        let pause = if std::mem::take(&mut pulse.is_hurried) {
            Duration::ZERO
        } else {
            SLOWEST_BEAT.min(lease / 10)
        };
        (pulse.due, pulse.holder) = (now + pause, view.lease.holder);
        let before = pulse.under_way.take().expect("a heartbeat was under way");
        let seen = Progress {
            epoch: view.lease.epoch,
            appends: view.head.appends,
            chronicled: view.chronicled.until,
        };

        if let Some(reason) = &view.lease.halted {
            return self.see_halt(reason, seen);
        }
        self.pulse.has_told_of_halt = false;
        if seen.epoch < before.epoch
            || seen.appends < before.appends
            || seen.chronicled < before.chronicled
        {
            let [was, is] = [before, seen].map(|it| {
                format!("epoch {}, append {}, tick {}", it.epoch, it.appends, it.chronicled)
            });
            return self
                .halt(Error::WentBackwards(format!("it had {was}, and now has {is}")).to_string());
        }
        self.pulse.count_append(seen.appends);
        self.pulse.known.chronicled = seen.chronicled;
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
                self.oversee(&view);
            } else if self.consider_standing(&view) {
                self.pulse.due = self.pulse.due.min(now + EAGER_BEAT);
            }
        }
    }

    fn see_halt(&mut self, reason: &str, seen: Progress) {
        self.conductor = None;
        self.stand_down();
        // An operator who resumes has accepted the store as it is.
        (self.epoch, self.me.broken_epoch, self.pulse.known) = (seen.epoch, 0, seen);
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
