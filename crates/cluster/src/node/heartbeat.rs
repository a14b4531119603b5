//! Renews this shard's lease, and acts on what the store then shows.

use std::time::Duration;

use orrery_store::{AdminOp, ClusterState, Error, Monitor, ShardId, StoreProgress, StoreRequest};

use super::Node;
use crate::effects::StoreOp;
use crate::leader::LeaderContext;
use crate::{NodeAction, RunError, ShardEnd, Uptime};

/// The longest pause between two heartbeats. A short lease makes the pause shorter.
const MAX_HEARTBEAT_PAUSE: Duration = Duration::from_millis(200);
/// The pause between two heartbeats while an epoch is about to begin.
const ELECTION_HEARTBEAT_PAUSE: Duration = Duration::from_millis(10);

#[derive(Default)]
pub(super) struct HeartbeatState {
    due: Uptime,
    under_way: Option<SentHeartbeat>,
    /// Whether the next heartbeat should follow the one under way at once.
    is_hurried: bool,
    /// What the store has confirmed to this shard or to a leader. No part of it ever falls.
    durable: StoreProgress,
    holder: Option<ShardId>,
    /// The id of the store's timeline at the last heartbeat.
    timeline: Option<u64>,
    pub monitor: Monitor,
    has_told_of_halt: bool,
}

/// What the shard knew when it sent a heartbeat. The store's answer can be no older than that.
struct SentHeartbeat {
    at: Uptime,
    epoch: u64,
    durable: StoreProgress,
}

impl HeartbeatState {
    /// Makes the next heartbeat go out as soon as it can.
    pub fn hurry(&mut self) {
        self.due = Uptime::ZERO;
        self.is_hurried = self.under_way.is_some();
    }

    pub fn next_at(&self) -> Option<Uptime> {
        self.under_way.is_none().then_some(self.due)
    }

    pub fn holder(&self) -> Option<ShardId> {
        self.holder
    }

    pub fn note_durable(&mut self, progress: StoreProgress) {
        self.durable = StoreProgress {
            epoch: self.durable.epoch.max(progress.epoch),
            appends: self.durable.appends.max(progress.appends),
            events_until: self.durable.events_until.max(progress.events_until),
        };
    }
}

/// Says how the store has gone backwards, if it has.
fn loss_between(was: StoreProgress, is: StoreProgress) -> Option<Error> {
    let has_fallen =
        is.epoch < was.epoch || is.appends < was.appends || is.events_until < was.events_until;
    let describe = |it: StoreProgress| {
        format!("epoch {}, append {}, tick {}", it.epoch, it.appends, it.events_until)
    };
    has_fallen.then(|| {
        Error::WentBackwards(format!("it had {}, and now has {}", describe(was), describe(is)))
    })
}

impl Node {
    pub(super) fn send_heartbeat_if_due(&mut self) {
        if self.is_leaving() || self.heartbeat_state.next_at().is_none_or(|due| self.now < due) {
            return;
        }
        let context = LeaderContext {
            me: self.me.id,
            now: self.now,
            settings: &self.settings,
            effects: &mut self.effects,
        };
        self.me.overview = self.leader.as_ref().map(|leader| leader.overview(&context));
        self.heartbeat_state.under_way = Some(SentHeartbeat {
            at: self.now,
            epoch: self.epoch,
            durable: self.heartbeat_state.durable,
        });
        self.effects.store(
            self.epoch,
            StoreOp::Heartbeat,
            StoreRequest::Heartbeat(Box::new(self.me.clone())),
        );
    }

    /// Acts on the state of the cluster with which the store has answered a heartbeat.
    pub(super) fn handle_cluster_state(&mut self, mut view: ClusterState) {
        let now = self.now;
        let sent = self.heartbeat_state.under_way.take().expect("a heartbeat was under way");
        let stale = self.heartbeat_state.monitor.observe(&mut view, sent.at..now);
        let pause = if std::mem::take(&mut self.heartbeat_state.is_hurried) {
            Duration::ZERO
        } else {
            MAX_HEARTBEAT_PAUSE.min(self.lease() / 10)
        };
        self.heartbeat_state.due = now + pause;
        self.heartbeat_state.holder = view.lease.holder;

        let seen = view.progress();
        let loss = loss_between(sent.durable, seen);
        let timeline = view.lease.timeline.id;
        let has_forked =
            self.heartbeat_state.timeline.replace(timeline).is_some_and(|it| it != timeline);
        if let Some(reason) = &view.lease.halted {
            if has_forked || loss.is_some() {
                self.effects.0.push(NodeAction::WentBack { epoch: seen.epoch });
            }
            return self.handle_halt(reason, seen);
        }
        self.heartbeat_state.has_told_of_halt = false;
        if has_forked && seen.epoch > sent.durable.epoch {
            // This shard has slept through a halt, which an operator has since lifted.
            self.effects.0.push(NodeAction::WentBack { epoch: sent.durable.epoch });
            self.heartbeat_state.durable = StoreProgress::default();
        } else if let Some(loss) = loss {
            return self.halt_for_loss(&loss);
        }
        if let Some(overview) = view.leader().and_then(|holder| holder.overview.as_ref()) {
            self.heartbeat_state.note_durable(overview.durable);
            if self.leader.is_none() {
                self.last_known_tick = Some(overview.tick);
            }
        }
        if seen.epoch < sent.epoch && self.epoch == sent.epoch && self.local_workers.is_none() {
            // This shard saw an epoch begin that had not reached the standby, and a failover has
            // undone that epoch.
            self.epoch = seen.epoch;
        }
        if view
            .admin_requests
            .iter()
            .any(|admin_request| admin_request.admin_op == AdminOp::Drain(self.me.id))
        {
            self.drain();
        }
        self.dial(&view);
        self.look_for_successor(&view);
        // A view of an earlier epoch is older than what a peer has since told this shard.
        if seen.epoch >= self.epoch {
            if seen.epoch > self.epoch && self.local_workers.is_some() {
                self.give_up(format!("epoch {} has begun", seen.epoch));
            }
            self.enter_epoch(seen.epoch);
            if self.leader.is_some() {
                self.check_cluster_as_leader(&view, stale);
            } else if self.consider_standing(&view) {
                self.heartbeat_state.due =
                    self.heartbeat_state.due.min(now + ELECTION_HEARTBEAT_PAUSE);
            }
        }
    }

    fn handle_halt(&mut self, reason: &str, seen: StoreProgress) {
        self.leader = None;
        self.stand_down();
        // An operator who resumes has accepted the store as it is.
        self.epoch = seen.epoch;
        self.me.broken_epoch = 0;
        self.heartbeat_state.durable = StoreProgress::default();
        let failure = RunError::Halted(reason.to_owned());
        if !self.settings.paced {
            self.leave(ShardEnd::Failed(failure));
        } else if !std::mem::replace(&mut self.heartbeat_state.has_told_of_halt, true) {
            self.effects.warn(failure.to_string());
        }
    }

    /// Dials the shards that this one has no link to. Of any two shards, the older dials.
    fn dial(&mut self, view: &ClusterState) {
        let me = &self.me;
        let unlinked = view
            .live_members()
            .filter(|it| it.id > me.id && it.build == me.build && !me.linked.contains(&it.id));
        self.effects.0.extend(
            unlinked.map(|peer| NodeAction::Dial { peer: peer.id, address: peer.address.clone() }),
        );
    }
}
