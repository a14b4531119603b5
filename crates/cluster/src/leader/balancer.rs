//! Chooses which partitions to move next, from their measured loads.

use std::collections::{BTreeMap, BTreeSet};

use orrery_kernel::{PARTITIONS, Placement};
use orrery_store::{ShardId, ShardLoad};
use serde::{Deserialize, Serialize};

use crate::WorkerId;
use crate::topology::{Topology, TopologyVersion};

/// The most partitions that one move of a served world carries. The world runs between moves, so
/// this limit bounds each pause.
pub(crate) const MAX_PARTITIONS_PER_MOVE: usize = 48;
/// The share of a new measurement in the running average.
const FRESHNESS: f64 = 0.3;

/// Keeps a running average of each partition's load, and plans the moves that even out the workers.
#[derive(Serialize, Deserialize)]
pub(crate) struct Balancer {
    /// The average load of each partition, in cores.
    loads: Vec<f64>,
    /// The seconds that each partition has spent in turns since the loads were last updated.
    busy: Vec<f64>,
    /// Whether the workers are uneven enough that moves are being made to level them.
    levelling: bool,
    /// The partitions that an operator has placed. Only a drain moves them again.
    placed: BTreeSet<usize>,
}

impl Balancer {
    /// Estimates the loads from a checkpoint's weights, which count only until there is a
    /// measurement.
    pub fn new(weights: &[u64]) -> Balancer {
        let total = weights.iter().sum::<u64>().max(1) as f64;
        let loads = weights.iter().map(|&weight| 1e-3 * weight as f64 / total).collect();
        Balancer { loads, busy: vec![0.0; PARTITIONS], levelling: false, placed: BTreeSet::new() }
    }

    /// Adds one worker's report of the seconds that each partition has spent in turns.
    pub fn count(&mut self, busy: &[(u16, f32)]) {
        for &(partition, seconds) in busy {
            self.busy[usize::from(partition)] += f64::from(seconds)
        }
    }

    /// Updates the loads from the last `seconds` of reports, and decides whether the workers need
    /// levelling.
    pub fn measure(&mut self, seconds: f64, topology: &Topology) {
        for (load, busy) in self.loads.iter_mut().zip(&mut self.busy) {
            *load += FRESHNESS * (std::mem::take(busy) / seconds - *load);
        }
        let mut workers = vec![0.0; topology.worker_ids.len()];
        for partition in 0..PARTITIONS {
            workers[topology.placement.owner(partition)] += self.loads[partition]
        }
        let mean = workers.iter().sum::<f64>() / workers.len() as f64;
        let highest = workers.iter().copied().fold(0.0, f64::max);
        self.levelling |= highest > 1.2 * mean && highest - mean > 0.02;
    }

    pub fn holding(&self, topology: &Topology, shard: ShardId) -> ShardLoad {
        let held =
            (0..PARTITIONS).filter(|&partition| topology.worker_id_of(partition).shard == shard);
        ShardLoad {
            partitions: held.clone().count(),
            load: held.map(|partition| self.loads[partition]).sum(),
        }
    }

    /// Gives one partition to a shard's least loaded worker.
    pub fn place(&mut self, topology: &Topology, partition: usize, shard: ShardId) -> Topology {
        self.placed.insert(partition);
        let mut draft = DraftTopology::of(topology, &[], &self.loads);
        draft.give(partition, draft.lightest(|worker_id| worker_id.shard == shard));
        draft.finish(topology, &BTreeSet::new())
    }

    /// Returns the next step towards an even topology that has the `joining` workers and lacks the
    /// `draining` shards, or `None` if nothing needs to move. A step moves at most `step`
    /// partitions. At least one worker must stay.
    pub fn next(
        &mut self,
        topology: &Topology,
        joining: &[WorkerId],
        draining: &BTreeSet<ShardId>,
        step: usize,
    ) -> Option<Topology> {
        self.levelling |= !joining.is_empty();
        if !self.levelling && draining.is_empty() {
            return None;
        }
        let mut draft = DraftTopology::of(topology, joining, &self.loads);
        if draining.is_empty() {
            self.levelling = (0..step).all(|_| draft.level(&self.placed));
        } else {
            let leaving =
                (0..PARTITIONS).filter(|&it| draining.contains(&topology.worker_id_of(it).shard));
            let mut leaving: Vec<_> = leaving.collect();
            leaving.sort_by(|&a, &b| self.loads[b].total_cmp(&self.loads[a]));
            // The shard that is nearest to done goes first, so that later drains do not hold it up.
            let left = BTreeMap::from_iter(
                draining.iter().map(|&it| (it, self.holding(topology, it).partitions)),
            );
            leaving.sort_by_key(|&it| {
                (left[&topology.worker_id_of(it).shard], topology.worker_id_of(it).shard)
            });
            for partition in leaving.into_iter().take(step) {
                self.placed.remove(&partition);
                draft.give(
                    partition,
                    draft.lightest(|worker_id| !draining.contains(&worker_id.shard)),
                );
            }
        }
        let new = draft.finish(topology, draining);
        let has_changed =
            new.worker_ids != topology.worker_ids || new.placement != topology.placement;
        has_changed.then_some(new)
    }
}

/// A topology that is being planned, with the load that each worker would have in it.
struct DraftTopology {
    worker_ids: Vec<WorkerId>,
    /// The owner of each partition, as an index into `worker_ids`.
    owners: Vec<usize>,
    /// The load that each partition counts for.
    weights: Vec<f64>,
    /// The sum of the weights of each worker's partitions.
    totals: Vec<f64>,
}

impl DraftTopology {
    fn of(topology: &Topology, joining: &[WorkerId], loads: &[f64]) -> DraftTopology {
        // An idle partition counts a little, so that memory and checkpoints are shared out too.
        let idle = 0.1 * loads.iter().sum::<f64>() / PARTITIONS as f64 + 1e-12;
        let weights: Vec<_> = loads.iter().map(|load| load + idle).collect();
        let owners: Vec<_> =
            (0..PARTITIONS).map(|partition| topology.placement.owner(partition)).collect();
        let worker_ids = [&topology.worker_ids, joining].concat();
        let mut totals = vec![0.0; worker_ids.len()];
        for (&owner, weight) in owners.iter().zip(&weights) {
            totals[owner] += weight;
        }
        DraftTopology { worker_ids, owners, weights, totals }
    }

    /// Returns the index of the least loaded worker among those that are allowed.
    fn lightest(&self, is_allowed: impl Fn(WorkerId) -> bool) -> usize {
        let workers =
            (0..self.worker_ids.len()).filter(|&worker| is_allowed(self.worker_ids[worker]));
        workers.min_by(|&a, &b| self.totals[a].total_cmp(&self.totals[b])).expect("a worker stays")
    }

    fn give(&mut self, partition: usize, to: usize) {
        let from = std::mem::replace(&mut self.owners[partition], to);
        self.totals[from] -= self.weights[partition];
        self.totals[to] += self.weights[partition];
    }

    /// Gives the lightest worker one partition that narrows a large gap, taking the heaviest such
    /// partition of the most loaded worker. Returns false if no partition would help.
    fn level(&mut self, placed: &BTreeSet<usize>) -> bool {
        let to = self.lightest(|_| true);
        let mean = self.totals.iter().sum::<f64>() / self.totals.len() as f64;
        let helps = |&partition: &usize| {
            let gap = self.totals[self.owners[partition]] - self.totals[to];
            gap > 0.1 * mean && self.weights[partition] < 0.7 * gap && !placed.contains(&partition)
        };
        let rank =
            |partition: usize| (self.totals[self.owners[partition]], self.weights[partition]);
        let best =
            (0..PARTITIONS).filter(helps).reduce(|a, b| if rank(b) > rank(a) { b } else { a });
        let Some(partition) = best else { return false };
        self.give(partition, to);
        true
    }

    /// Makes the topology that follows `old`, without the draining shards that hold no partition
    /// any more.
    fn finish(self, old: &Topology, draining: &BTreeSet<ShardId>) -> Topology {
        let holders: BTreeSet<_> =
            self.owners.iter().map(|&owner| self.worker_ids[owner].shard).collect();
        let stays = |worker_id: &WorkerId| {
            holders.contains(&worker_id.shard) || !draining.contains(&worker_id.shard)
        };
        let renumbered = |&owner: &usize| {
            self.worker_ids[..owner].iter().filter(|worker_id| stays(worker_id)).count()
        };
        let worker_ids: Vec<_> = self.worker_ids.iter().copied().filter(stays).collect();
        let placement = Placement::of(worker_ids.len(), self.owners.iter().map(renumbered));
        Topology {
            version: TopologyVersion { moves: old.version.moves + 1, ..old.version },
            worker_ids,
            placement,
            present: old.present,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn worker_id(shard: ShardId) -> WorkerId {
        WorkerId { shard, thread: 0 }
    }

    fn settle(balancer: &mut Balancer, mut topology: Topology, draining: &[ShardId]) -> Topology {
        while let Some(next) = balancer.next(
            &topology,
            &[],
            &draining.iter().copied().collect(),
            MAX_PARTITIONS_PER_MOVE,
        ) {
            let moved =
                (0..PARTITIONS).filter(|&it| next.worker_id_of(it) != topology.worker_id_of(it));
            assert!(moved.count() <= MAX_PARTITIONS_PER_MOVE);
            topology = next;
            if !draining.iter().all(|shard| topology.shards().contains(shard)) {
                break;
            }
        }
        topology
    }

    #[test]
    fn hot_partitions_are_spread_and_a_placed_one_stays_until_its_shard_drains() {
        let placement = Placement::of(2, (0..PARTITIONS).map(|partition| partition % 2));
        let topology = Topology {
            version: TopologyVersion::default(),
            worker_ids: vec![worker_id(1), worker_id(2)],
            placement,
            present: Default::default(),
        };
        let mut balancer = Balancer::new(&[1; PARTITIONS]);
        balancer.measure(1.0, &topology);
        assert!(
            balancer.next(&topology, &[], &BTreeSet::new(), MAX_PARTITIONS_PER_MOVE).is_none(),
            "an even topology is left alone"
        );

        let hot = [0, 2, 4, 6];
        let topology = balancer.place(&topology, 6, 1);
        balancer.count(&hot.map(|partition| (partition, 0.2)));
        balancer.measure(1.0, &topology);
        let topology = settle(&mut balancer, topology, &[]);
        let mut shards = hot.map(|partition| topology.worker_id_of(partition.into()).shard);
        assert_eq!(shards[3], 1);
        shards.sort_unstable();
        assert_eq!(shards, [1, 1, 2, 2]);
        assert_eq!(settle(&mut balancer, topology, &[1]).worker_ids, [worker_id(2)]);
    }
}
