//! How a shard drains and ends, without leaving anyone waiting for it.

use std::time::Duration;

use orrery_store::{Ending, Request, ShardId, View};

use super::Node;
use crate::effects::Errand;
use crate::message::Said;
use crate::{Action, End, Failure, Moment};

/// After this a shard that could not hand over gives up, which the others take for a crash.
pub const DRAIN_PATIENCE: Duration = Duration::from_secs(25);

#[derive(Default)]
pub(super) struct Departure {
    since: Option<Moment>,
    /// When it asked the lease holder, whose invitation to join may be on its way.
    asked_at: Option<Moment>,
    pub is_excused: bool,
    /// Whether a shard that stays is there to recover a broken epoch.
    has_successor: bool,
    /// How it ends, once the store knows that it has left.
    end: Option<End>,
    pub has_ended: bool,
}

impl Node {
    pub(super) fn drain(&mut self) {
        if !std::mem::replace(&mut self.me.draining, true) {
            self.departure.since = Some(self.now);
            self.pulse.hurry();
        }
    }

    pub(super) fn is_leaving(&self) -> bool {
        self.departure.end.is_some()
    }

    pub(super) fn look_for_successor(&mut self, view: &View) {
        // Of two that drain at once, one must see that the other does.
        let is_known = view.live_member(self.me.id).is_some_and(|me| me.draining);
        self.departure.has_successor = is_known && self.fit_members(view).next().is_some();
    }

    /// Whether its epoch broke with nobody staying to recover it.
    pub(super) fn owes_a_seal(&self) -> bool {
        self.epoch > 0 && self.me.broken_epoch == self.epoch && !self.departure.has_successor
    }

    pub(super) fn leave_if_free(&mut self) {
        let is_idle = self.crew.is_none() && self.conductor.is_none() && !self.election.is_standing;
        if !self.me.draining || !is_idle || self.owes_a_seal() {
            return;
        }
        if let Some(holder) = self.pulse.holder().filter(|it| self.me.linked.contains(it)) {
            let asked_at = *self.departure.asked_at.get_or_insert_with(|| {
                self.effects.send(holder, Said::WouldLeave);
                self.now
            });
            if !self.departure.is_excused && self.now < asked_at + self.lease() / 2 {
                return;
            }
        }
        self.leave(End::Drained { sealed: None });
    }

    /// A link keeps its order, so an invitation that was sent arrives before this answer.
    pub(super) fn excuse(&mut self, shard: ShardId) {
        if let Some(conductor) = &mut self.conductor {
            conductor.note_draining(shard);
        }
        self.effects.send(shard, Said::MayLeave);
    }

    pub(super) fn concluded(&mut self, ending: Ending) {
        self.conductor = None;
        self.stand_down();
        if ending.tick >= self.settings.until {
            self.leave(End::Finished(ending));
        } else if self.me.draining {
            self.leave(End::Drained { sealed: Some(ending.tick) });
        }
    }

    pub(super) fn leave(&mut self, end: End) {
        if !self.is_leaving() {
            self.departure.end = Some(end);
            self.departure.since.get_or_insert(self.now);
            self.effects.store(self.epoch, Errand::Leave, Request::Leave(self.me.id));
        }
    }

    pub(super) fn left(&mut self) {
        let end = self.departure.end.take().expect("it asked to leave");
        self.end(end);
    }

    pub(super) fn check_patience(&mut self) {
        if self.departure.since.is_some_and(|since| self.now > since + DRAIN_PATIENCE) {
            let cause =
                format!("shard {} could not drain in {} s", self.me.id, DRAIN_PATIENCE.as_secs());
            let end = self.departure.end.take().unwrap_or(End::Failed(Failure::Host(cause)));
            self.end(end);
        }
    }

    pub(super) fn end(&mut self, end: End) {
        if !std::mem::replace(&mut self.departure.has_ended, true) {
            self.effects.0.push(Action::End(end));
        }
    }
}
