//! Which partitions to move next, by measured load.

use std::collections::{BTreeMap, BTreeSet};

use orrery_kernel::{PARTITIONS, Placement};
use orrery_store::{ShardId, ShardLoad};
use serde::{Deserialize, Serialize};

use crate::WorkerId;
use crate::topology::{Topology, TopologyVersion};

/// The most partitions in one move of a served galaxy. It runs between moves, so this bounds the pause.
pub(crate) const STEP: usize = 48;
/// The share of a new measurement in the running average.
const FRESHNESS: f64 = 0.3;

#[derive(Serialize, Deserialize)]
pub(crate) struct Balancer {
    /// In cores, by partition.
    loads: Vec<f64>,
    /// Seconds in turns since the loads were last updated.
    busy: Vec<f64>,
    levelling: bool,
    /// Where an operator put them. Only a drain moves them again.
    placed: BTreeSet<usize>,
}

impl Balancer {
    /// The weights count only until there is a measurement.
    pub fn new(weights: &[u64]) -> Balancer {
        let total = weights.iter().sum::<u64>().max(1) as f64;
        let loads = weights.iter().map(|&weight| 1e-3 * weight as f64 / total).collect();
        Balancer { loads, busy: vec![0.0; PARTITIONS], levelling: false, placed: BTreeSet::new() }
    }

    pub fn count(&mut self, busy: &[(u16, f32)]) {
        for &(partition, seconds) in busy.iter() {
            self.busy[usize::from(partition)] += f64::from(seconds)
        }
    }

    /// Takes what was counted over `seconds`, and decides whether the topology needs levelling.
    pub fn measure(&mut self, seconds: f64, topology: &Topology) {
        for (load, busy) in self.loads.iter_mut().zip(&mut self.busy) {
            *load += FRESHNESS * (std::mem::take(busy) / seconds - *load);
        }
        let mut workers = vec![0.0; topology.worker_ids.len()];
        for partition in 0..PARTITIONS {
            workers[topology.placement.owner(partition)] += self.loads[partition]
        }
        let mean = workers.iter().sum::<f64>() / workers.len() as f64;
        let most = workers.iter().copied().fold(0.0, f64::max);
        self.levelling |= most > 1.2 * mean && most - mean > 0.02;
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
        let mut draft = Draft::of(topology, &[], &self.loads);
        draft.give(partition, draft.lightest(|worker_id| worker_id.shard == shard));
        draft.finish(topology, &BTreeSet::new())
    }

    /// The next step towards an even topology with `joining` in it and `draining` out of it.
    /// At least one worker id must stay.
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
        let mut draft = Draft::of(topology, joining, &self.loads);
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
        Some(draft.finish(topology, draining)).filter(|new| {
            new.worker_ids != topology.worker_ids || new.placement != topology.placement
        })
    }
}

struct Draft {
    worker_ids: Vec<WorkerId>,
    /// By partition.
    owners: Vec<usize>,
    weights: Vec<f64>,
    /// By worker.
    totals: Vec<f64>,
}

impl Draft {
    fn of(topology: &Topology, joining: &[WorkerId], loads: &[f64]) -> Draft {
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
        Draft { worker_ids, owners, weights, totals }
    }

    fn lightest(&self, may: impl Fn(WorkerId) -> bool) -> usize {
        let workers = (0..self.worker_ids.len()).filter(|&worker| may(self.worker_ids[worker]));
        workers.min_by(|&a, &b| self.totals[a].total_cmp(&self.totals[b])).expect("a seat stays")
    }

    fn give(&mut self, partition: usize, to: usize) {
        self.totals[std::mem::replace(&mut self.owners[partition], to)] -= self.weights[partition];
        self.totals[to] += self.weights[partition];
    }

    /// Gives the lightest worker the heaviest partition that narrows a gap worth narrowing.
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
        best.map(|partition| self.give(partition, to)).is_some()
    }

    /// Drops the draining shards that hold nothing any more.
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
        while let Some(next) =
            balancer.next(&topology, &[], &draining.iter().copied().collect(), STEP)
        {
            let moved =
                (0..PARTITIONS).filter(|&it| next.worker_id_of(it) != topology.worker_id_of(it));
            assert!(moved.count() <= STEP);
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
            balancer.next(&topology, &[], &BTreeSet::new(), STEP).is_none(),
            "an even team is left alone"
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
