//! Elects the leader: when no epoch runs, decides which shard begins the next, and with which
//! others.

use std::time::Duration;

use orrery_kernel::PARTITIONS;
use orrery_store::{Candidacy, ClusterState, Error, Member, StoreReply, StoreRequest};

use super::Node;
use crate::effects::StoreOp;
use crate::leader::{Leader, LeaderContext};
use crate::{ShardEnd, Uptime, topology};

/// How long shards that were started together wait for each other.
const FIRST_GATHERING: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Election {
    /// Whether a request that changes the epoch is under way.
    pub is_standing: bool,
    /// The epoch whose loss this shard is asking the store to halt for.
    pub reported_loss: Option<u64>,
    /// The epoch that needs a successor, and the time at which this shard first saw that.
    vacancy: Option<(u64, Uptime)>,
    /// An ending in the store counts only from this epoch on, since earlier ones came before the
    /// shard started.
    first_epoch_that_counts: Option<u64>,
    /// Whether this shard has taken part in any epoch.
    has_had_a_part: bool,
    /// Whether live shards of another build, which last ran the world, are still there.
    has_old_build_peers: bool,
}

impl Election {
    pub fn note_running(&mut self, epoch: u64) {
        self.first_epoch_that_counts.get_or_insert(epoch);
        self.has_had_a_part = true;
    }
}

impl Node {
    /// Bids for the lease if it is vacant and this shard's turn has come. Returns true if an epoch
    /// should begin soon.
    pub(super) fn consider_standing(&mut self, view: &ClusterState) -> bool {
        let lease = &view.lease;
        let me = self.me.id;
        let counts_from = lease.epoch + u64::from(lease.ending.is_some());
        if *self.election.first_epoch_that_counts.get_or_insert(counts_from) <= lease.epoch
            && let Some(ending) = &lease.ending
        {
            self.concluded(ending.clone());
        }
        let is_vacant = lease.ending.is_some()
            || lease.holder.is_none_or(|it| it == me || view.live_member(it).is_none());
        if !is_vacant || self.election.is_standing || self.is_leaving() {
            self.election.vacancy = None;
            return false;
        }
        let vacant_since = match self.election.vacancy {
            Some((epoch, since)) if epoch == lease.epoch => since,
            _ => self.now,
        };
        self.election.vacancy = Some((lease.epoch, vacant_since));
        let waited = self.now - vacant_since;
        if lease.holder == Some(me)
            && self.me.broken_epoch < lease.epoch
            && lease.ending.is_none()
            && waited < self.lease()
        {
            // The lease was passed to this shard, and the leader's state is on its way.
            return false;
        }
        if self.local_workers.is_some() {
            self.give_up("the leader is gone".into());
        }
        self.election.has_old_build_peers =
            view.live_members().any(|it| it.build == lease.build && it.build != self.me.build);
        if (!self.me.draining || self.owes_a_seal()) && self.is_ready(view, waited) {
            self.election.is_standing = true;
            let holder = view.members.iter().find(|member| Some(member.id) == lease.holder);
            let request = StoreRequest::BeginEpoch(Candidacy {
                shard: me,
                after: lease.epoch,
                silent_since_ms: holder.map(|holder| holder.seen_at_ms),
                build: self.me.build.clone(),
                damaged: self.damaged.clone(),
                open_unsealed: self.settings.open_unsealed,
            });
            self.effects.store(lease.epoch, StoreOp::BeginEpoch, request);
        }
        true
    }

    /// Whether this shard has waited long enough, for its peers and for older candidates, to bid.
    fn is_ready(&self, view: &ClusterState, waited: Duration) -> bool {
        let is_first = !self.election.has_had_a_part && self.settings.expected_shards > 1;
        let patience =
            if is_first { FIRST_GATHERING } else { self.lease().min(FIRST_GATHERING) / 2 };
        let fit: Vec<_> = self.eligible_members(view).collect();
        // The oldest shard stands first, so that the others seldom need to.
        let goes_first = view.lease.holder == Some(self.me.id)
            || fit.first().is_some_and(|it| it.id == self.me.id);
        let is_complete =
            self.choose_members(view).len() >= fit.len().max(self.settings.expected_shards);
        if goes_first {
            is_complete || self.me.draining || waited >= patience
        } else {
            waited >= patience + self.lease() / 4
        }
    }

    /// Returns the live shards of this build that are not draining.
    pub(super) fn eligible_members<'v>(
        &'v self,
        view: &'v ClusterState,
    ) -> impl Iterator<Item = &'v Member> {
        view.live_members().filter(|member| member.build == self.me.build && !member.draining)
    }

    /// Returns this shard, and as many others as are all linked to each other.
    fn choose_members<'v>(&'v self, view: &'v ClusterState) -> Vec<&'v Member> {
        let mut chosen = vec![&self.me];
        for member in self.eligible_members(view).filter(|member| member.id != self.me.id) {
            let threads: usize = chosen.iter().map(|it| it.threads).sum();
            let has_room = threads + member.threads <= PARTITIONS;
            let is_linked_to_all = chosen
                .iter()
                .all(|it| it.linked.contains(&member.id) && member.linked.contains(&it.id));
            if has_room && is_linked_to_all {
                chosen.push(member);
            }
        }
        chosen.sort_by_key(|member| member.id);
        chosen
    }

    /// Handles the store's answer to this shard's bid. If the bid won, the shard becomes the
    /// leader.
    pub(super) fn handle_bid_result(&mut self, result: Result<StoreReply, Error>) {
        self.election.is_standing = false;
        self.election.vacancy = None;
        let mut opening = match result {
            Ok(StoreReply::Opening(opening)) if opening.view.lease.epoch >= self.epoch => *opening,
            Ok(_) | Err(Error::Fenced) => return,
            // Shards of the old build are still there to recover the world, and to seal it.
            Err(Error::Refused { .. }) if self.election.has_old_build_peers => return,
            Err(error) => return self.leave(ShardEnd::Failed(error.into())),
        };
        self.heartbeat_state.monitor.mark_lapsed(&mut opening.view);
        let downtime = self.heartbeat_state.monitor.downtime(&opening.view, self.now);
        let members = self.choose_members(&opening.view);
        let worker_ids = members
            .iter()
            .flat_map(|member| topology::worker_ids(member.id, member.threads))
            .collect();
        let shards =
            members.iter().map(|member| member.id.to_string()).collect::<Vec<_>>().join(", ");
        let epoch = opening.view.lease.epoch;
        let tick = opening.checkpoint.tick;
        self.enter_epoch(epoch);
        self.last_known_tick = Some(tick);
        if self.settings.paced || epoch > 1 {
            self.effects.info(format!("epoch {epoch} begins from tick {tick}, on shards {shards}"));
        }
        let mut context = LeaderContext {
            me: self.me.id,
            now: self.now,
            settings: &self.settings,
            effects: &mut self.effects,
        };
        let damaged = self.damaged.clone();
        let leader = Leader::open(opening, worker_ids, damaged, downtime, &mut context);
        self.leader = Some(Box::new(leader));
    }
}
