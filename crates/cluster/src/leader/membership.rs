//! Joins, drains and rebalancing. Each is done by moving partitions, so none replays anything.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use orrery_kernel::PARTITIONS;
use orrery_store::{Member, ShardId};

use super::admin::answer;
use super::{Leader, LeaderContext};
use crate::message::{Directive, PeerMessage};
use crate::topology::{self, Topology};
use crate::{LogLevel, LogRecord, Uptime};

/// The world gets this long to catch up between two moves.
const BETWEEN_MOVES: Duration = Duration::from_millis(50);
const MEASURE_EVERY: Duration = Duration::from_secs(2);

/// An operator's request to move one partition to a shard.
pub(super) struct MoveRequest {
    pub admin_request: u64,
    pub partition: usize,
    pub shard: ShardId,
}

/// The changes to the topology that the leader has yet to make.
#[derive(Default)]
pub(super) struct Roster {
    /// The shards that could join now, each with its number of threads.
    joining: Vec<(ShardId, usize)>,
    draining: BTreeSet<ShardId>,
    /// The moves that operators have asked for, oldest first.
    pub move_requests: VecDeque<MoveRequest>,
    /// The operator's request that the move under way answers.
    current_request: Option<MoveRequest>,
    pub next_move_at: Option<Uptime>,
    /// Whether a move goes before the next checkpoint, because the last barrier was a checkpoint.
    pub move_has_its_turn: bool,
    measured_at: Option<Uptime>,
}

/// What a move changes, as seen from outside the shards.
pub(super) struct MoveSummary {
    /// The shards that hold no partition after the move, and leave the topology.
    pub leaving: BTreeSet<ShardId>,
    /// How many partitions change workers, by the shard that gives them and the shard that gets them.
    transfers: BTreeMap<(ShardId, ShardId), usize>,
}

impl MoveSummary {
    pub fn between(old: &Topology, new: &Topology) -> MoveSummary {
        let mut transfers = BTreeMap::new();
        for partition in 0..PARTITIONS {
            let from = old.worker_id_of(partition);
            let to = new.worker_id_of(partition);
            if from != to {
                *transfers.entry((from.shard, to.shard)).or_default() += 1;
            }
        }
        MoveSummary { leaving: &old.shards() - &new.shards(), transfers }
    }

    fn log(&self, context: &mut LeaderContext<'_>) {
        // A run at full speed rebalances as a matter of course, and stays silent about it.
        let level = if context.settings.paced { LogLevel::Info } else { LogLevel::Debug };
        for (&(from, to), &count) in &self.transfers {
            let noun = if count == 1 { "partition" } else { "partitions" };
            let record = if from == to {
                let message = format!("moved {count} {noun} between the workers of shard {from}");
                LogRecord::new(LogLevel::Debug, message)
            } else {
                LogRecord::new(
                    level,
                    format!("moved {count} {noun} from shard {from} to shard {to}"),
                )
            };
            context.effects.log(record);
        }
    }
}

impl Roster {
    pub fn is_all_draining(&self, topology: &Topology) -> bool {
        self.joining.is_empty() && topology.shards().is_subset(&self.draining)
    }

    /// Returns the shard that should get the lease, if the holder has no partitions left.
    pub fn successor(&self, topology: &Topology, holder: ShardId) -> Option<ShardId> {
        let shards = topology.shards();
        shards.difference(&self.draining).next().copied().filter(|_| !shards.contains(&holder))
    }

    pub fn has_a_drain(&self, topology: &Topology) -> bool {
        !self.draining.is_disjoint(&topology.shards())
    }

    pub fn stays(&self, topology: &Topology, shard: ShardId) -> bool {
        topology.shards().contains(&shard) && !self.draining.contains(&shard)
    }
}

impl Leader {
    /// Notes which shards are draining and which could join. `members` are the live shards of this
    /// build.
    pub fn update_members(&mut self, members: &[&Member], me: ShardId) {
        let mut included = self.topology.shards();
        let mut worker_ids = self.topology.worker_ids.len();
        self.roster.draining.extend(members.iter().filter(|it| it.draining).map(|it| it.id));
        self.roster.joining.clear();
        for member in members {
            let is_linked = |other: &ShardId| {
                member.linked.contains(other)
                    && members.iter().any(|it| it.id == *other && it.linked.contains(&member.id))
            };
            let is_fit =
                !self.roster.draining.contains(&member.id) && member.broken_epoch < self.epoch();
            let has_room =
                worker_ids + member.threads <= PARTITIONS && !included.contains(&member.id);
            if is_fit && has_room && included.iter().chain([&me]).all(is_linked) {
                self.roster.joining.push((member.id, member.threads));
                included.insert(member.id);
                worker_ids += member.threads;
            }
        }
    }

    pub fn note_draining(&mut self, shard: ShardId) {
        self.roster.draining.insert(shard);
        self.roster.joining.retain(|&(joiner, _)| joiner != shard);
    }

    /// Starts the next move. Returns false if there is nothing to move, or if it is too soon.
    pub(super) fn order_move(&mut self, context: &mut LeaderContext<'_>) -> bool {
        if self.roster.next_move_at.is_some_and(|at| context.now < at) {
            return false;
        }
        let Some(topology) =
            self.topology_for_operator(context).or_else(|| self.balanced_topology(context))
        else {
            return false;
        };
        // A worker that leaves must not take events with it.
        self.order_events(context);
        self.send_directive(Directive::Move(Box::new(topology)), context);
        self.roster.move_has_its_turn = false;
        true
    }

    fn topology_for_operator(&mut self, context: &mut LeaderContext<'_>) -> Option<Topology> {
        let is_free = !self.roster.has_a_drain(&self.topology);
        let request = self.roster.move_requests.pop_front_if(|_| is_free)?;
        let MoveRequest { admin_request, partition, shard } = request;
        if !self.roster.stays(&self.topology, shard) {
            answer(
                admin_request,
                Err(format!("shard {shard} is not running the galaxy, or is draining")),
                context.effects,
            );
            return None;
        }
        self.roster.current_request = Some(request);
        Some(self.balancer.place(&self.topology, partition, shard))
    }

    /// Invites the shards that can join, and returns the balancer's next topology.
    fn balanced_topology(&mut self, context: &mut LeaderContext<'_>) -> Option<Topology> {
        let mut joining = Vec::new();
        for (shard, threads) in std::mem::take(&mut self.roster.joining) {
            context.effects.send(
                shard,
                PeerMessage::Start { topology: self.topology.clone(), checkpoint: None },
            );
            context.effects.info(format!("shard {shard} joins"));
            joining.extend(topology::worker_ids(shard, threads));
        }
        // In a run at full speed nobody feels a pause, so one move may carry every partition.
        let step = if context.settings.paced {
            super::balancer::MAX_PARTITIONS_PER_MOVE
        } else {
            PARTITIONS
        };
        self.balancer.next(
            &self.topology,
            &joining,
            &(&self.roster.draining & &self.topology.shards()),
            step,
        )
    }

    /// Finishes a move that every worker has carried out.
    pub(super) fn moved(&mut self, summary: &MoveSummary, context: &mut LeaderContext<'_>) {
        self.roster.next_move_at = Some(context.now + BETWEEN_MOVES);
        summary.log(context);
        for &shard in &summary.leaving {
            context.effects.send(shard, PeerMessage::Dismiss { epoch: self.epoch() });
            context.effects.info(format!("shard {shard} has handed over its work"));
        }
        if let Some(MoveRequest { admin_request, shard, .. }) = self.roster.current_request.take() {
            answer(
                admin_request,
                Ok(format!("moved to shard {shard} at tick {}", self.reached)),
                context.effects,
            );
        }
    }

    pub(super) fn measure_loads(&mut self, now: Uptime) {
        let since = now - *self.roster.measured_at.get_or_insert(now);
        if since >= MEASURE_EVERY {
            self.balancer.measure(since.as_secs_f64(), &self.topology);
            self.roster.measured_at = Some(now);
        }
    }
}
