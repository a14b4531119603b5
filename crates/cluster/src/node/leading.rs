//! What a node does while it holds the lease: it feeds the leader, and acts on how the leader's
//! work ends.

use orrery_store::{ClusterState, Member, StaleRows, StoreRequest};

use super::Node;
use crate::effects::StoreOp;
use crate::leader::{EpochEnd, Leader};
use crate::message::PeerMessage;
use crate::{ShardEnd, ShardNotice};

impl Node {
    /// Removes stale rows, ends the epoch if a shard that it needs has gone, and shows the leader
    /// the members and the admin requests.
    pub(super) fn check_cluster_as_leader(&mut self, view: &ClusterState, stale: StaleRows) {
        let members = stale.members.into_iter().map(StoreRequest::Leave);
        for request in members.chain(stale.admin_requests.into_iter().map(StoreRequest::Withdraw)) {
            self.effects.store(self.epoch, StoreOp::Sweep, request);
        }
        let leader = self.leader.as_ref().expect("it holds the lease");
        for shard in leader.needed_shards() {
            if view.live_member(shard).is_none() {
                return self.give_up(format!("shard {shard} is gone"));
            }
            if view
                .members
                .iter()
                .any(|member| member.id == shard && member.broken_epoch == self.epoch)
            {
                return self.give_up(format!("shard {shard} has stopped"));
            }
        }
        let me = self.me.clone();
        let others =
            view.live_members().filter(|member| member.id != me.id && member.build == me.build);
        let members: Vec<&Member> = others.chain([&me]).collect();
        self.with_leader(self.epoch, |leader, context| {
            leader.update_members(&members, me.id);
            leader.handle_admin_requests(&view.admin_requests, context);
        });
    }

    pub(super) fn accept_handoff(&mut self, leader: Box<Leader>) {
        if leader.epoch() == self.epoch && self.local_workers.is_some() {
            self.effects.info(format!("shard {} takes over the lease", self.me.id));
            self.leader = Some(leader);
            self.check_links();
            self.heartbeat_state.hurry();
        }
    }

    pub(super) fn run_leader(&mut self) {
        let epoch = self.epoch;
        self.with_leader(epoch, |leader, context| leader.advance(context));
        let Some(leader) = &mut self.leader else { return };
        self.heartbeat_state.note_durable(leader.durable());
        let Some(epoch_end) = leader.epoch_end.take() else { return };
        match epoch_end {
            EpochEnd::Quarantined => self.abandon_epoch(),
            EpochEnd::Damaged { checkpoint, cause } => {
                self.effects.warn(format!(
                    "a checkpoint cannot be used, so the one before it will be: {cause}"
                ));
                self.effects.notice(ShardNotice::FalseStart { epoch });
                self.damaged.push(checkpoint);
                self.abandon_epoch();
            }
            EpochEnd::Fatal(case, _) if self.settings.replay_budget.is_none() => {
                self.end(ShardEnd::Failed(case.into()))
            }
            EpochEnd::Fatal(case, why) => self.halt(format!("{case}, and {why}"), None),
            EpochEnd::Concluded(ending) => {
                for &peer in &self.me.linked {
                    self.effects
                        .send(peer, PeerMessage::Concluded { epoch, ending: ending.clone() });
                }
                self.concluded(ending);
            }
            EpochEnd::PassedTo(successor) => {
                leader.forget_waiting_admin_requests();
                self.effects.send(
                    successor,
                    PeerMessage::LeaderHandoff(self.leader.take().expect("it is the leader")),
                );
            }
        }
    }
}
