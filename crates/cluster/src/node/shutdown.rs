//! How a shard drains and ends, without leaving anyone waiting for it.

use std::time::Duration;

use orrery_store::{ClusterState, RunEnding, ShardId, StoreRequest};

use super::Node;
use crate::effects::StoreOp;
use crate::message::PeerMessage;
use crate::{NodeAction, RunError, ShardEnd, Uptime};

/// A shard that has not handed over its work after this long gives up, which the others take for a
/// crash.
pub const DRAIN_PATIENCE: Duration = Duration::from_secs(25);

#[derive(Default)]
pub(super) struct Shutdown {
    /// When the shard began to drain or to leave.
    since: Option<Uptime>,
    /// When the shard asked the leader whether it may leave. An invitation to join may be on its
    /// way.
    asked_at: Option<Uptime>,
    /// Whether the leader has answered that the shard may leave.
    pub may_leave: bool,
    /// The shards that the store shows as staying, any of which could recover a broken epoch.
    successors: Vec<ShardId>,
    /// How the shard will end, once the store knows that it has left.
    end: Option<ShardEnd>,
    pub has_ended: bool,
}

impl Node {
    pub(super) fn drain(&mut self) {
        if !std::mem::replace(&mut self.me.draining, true) {
            self.effects.info(format!("shard {} is draining", self.me.id));
            self.shutdown.since = Some(self.now);
            self.heartbeat_state.hurry();
        }
    }

    pub(super) fn is_leaving(&self) -> bool {
        self.shutdown.end.is_some()
    }

    pub(super) fn look_for_successor(&mut self, view: &ClusterState) {
        // Of two shards that drain at once, at least one must see that the other is draining.
        let is_known = view.live_member(self.me.id).is_some_and(|me| me.draining);
        let staying = Vec::from_iter(self.eligible_members(view).map(|member| member.id));
        self.shutdown.successors = if is_known { staying } else { Vec::new() };
    }

    /// Whether this shard's epoch broke with no other shard staying to recover and seal the world.
    pub(super) fn owes_a_seal(&self) -> bool {
        // A heartbeat that lands late can bring back the row of a shard that has left.
        let has_successor =
            self.shutdown.successors.iter().any(|shard| self.me.linked.contains(shard));
        self.epoch > 0 && self.me.broken_epoch == self.epoch && !has_successor
    }

    pub(super) fn leave_if_free(&mut self) {
        let is_idle =
            self.local_workers.is_none() && self.leader.is_none() && !self.election.is_standing;
        if !self.me.draining || !is_idle || self.owes_a_seal() {
            return;
        }
        if let Some(holder) = self.heartbeat_state.holder().filter(|it| self.me.linked.contains(it))
        {
            let asked_at = *self.shutdown.asked_at.get_or_insert_with(|| {
                self.effects.send(holder, PeerMessage::WouldLeave);
                self.now
            });
            if !self.shutdown.may_leave && self.now < asked_at + self.lease() / 2 {
                return;
            }
        }
        self.leave(ShardEnd::Drained { sealed: None });
    }

    /// Tells a draining shard that it may leave. A link keeps its order, so any invitation that was
    /// sent arrives before this answer.
    pub(super) fn allow_to_leave(&mut self, shard: ShardId) {
        if let Some(leader) = &mut self.leader {
            leader.note_draining(shard);
        }
        self.effects.send(shard, PeerMessage::MayLeave);
    }

    pub(super) fn concluded(&mut self, ending: RunEnding) {
        self.leader = None;
        self.stand_down();
        if ending.tick >= self.settings.until {
            self.leave(ShardEnd::Finished(ending));
        } else if self.me.draining {
            self.leave(ShardEnd::Drained { sealed: Some(ending.tick) });
        }
    }

    /// Removes this shard's row from the store. The shard ends once that is done.
    pub(super) fn leave(&mut self, end: ShardEnd) {
        if !self.is_leaving() {
            self.shutdown.end = Some(end);
            self.shutdown.since.get_or_insert(self.now);
            self.effects.store(self.epoch, StoreOp::Leave, StoreRequest::Leave(self.me.id));
        }
    }

    pub(super) fn left(&mut self) {
        let end = self.shutdown.end.take().expect("it asked to leave");
        if matches!(end, ShardEnd::Drained { .. }) {
            self.effects.info(format!("shard {} has left the cluster", self.me.id));
        }
        self.end(end);
    }

    pub(super) fn end_if_drain_is_overdue(&mut self) {
        if self.shutdown.since.is_some_and(|since| self.now > since + DRAIN_PATIENCE) {
            let cause =
                format!("shard {} could not drain in {} s", self.me.id, DRAIN_PATIENCE.as_secs());
            let end = self.shutdown.end.take().unwrap_or(ShardEnd::Failed(RunError::Host(cause)));
            self.end(end);
        }
    }

    pub(super) fn end(&mut self, end: ShardEnd) {
        if !std::mem::replace(&mut self.shutdown.has_ended, true) {
            self.effects.0.push(NodeAction::End(end));
        }
    }
}
