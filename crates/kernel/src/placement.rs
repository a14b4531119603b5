//! Which worker runs which partition.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use serde::{Deserialize, Serialize};

use crate::{Id, PARTITIONS};

/// Maps partitions to workers, which are numbered across all shards.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placement {
    workers: usize,
    owners: Vec<u16>,
}

impl Placement {
    /// Gives each partition, heaviest first, to the worker with the least so far.
    pub fn balanced(weights: &[u64], workers: usize) -> Placement {
        assert_eq!(weights.len(), PARTITIONS);
        assert!((1..=PARTITIONS).contains(&workers), "each worker needs a partition");
        let mut heaviest_first: Vec<usize> = (0..PARTITIONS).collect();
        heaviest_first.sort_by_key(|&partition| Reverse(weights[partition]));
        let mut loads: BinaryHeap<_> = (0..workers as u16).map(|w| Reverse((0, w))).collect();
        let mut owners = vec![0; PARTITIONS];
        for partition in heaviest_first {
            let Reverse((load, worker)) = &mut *loads.peek_mut().expect("there is a worker");
            owners[partition] = *worker;
            // An empty partition counts too, since spawned actors will fall into it.
            *load += weights[partition] + 1;
        }
        Placement { workers, owners }
    }

    /// Makes a placement from `owners`, which gives the worker of each partition.
    pub fn of(workers: usize, owners: impl IntoIterator<Item = usize>) -> Placement {
        let owners: Vec<_> = owners.into_iter().map(|worker| worker as u16).collect();
        assert!(owners.len() == PARTITIONS && owners.iter().all(|&it| usize::from(it) < workers));
        Placement { workers, owners }
    }

    pub fn workers(&self) -> usize {
        self.workers
    }

    #[inline]
    pub fn owner(&self, partition: usize) -> usize {
        usize::from(self.owners[partition])
    }

    #[inline]
    pub fn worker_of(&self, actor: Id) -> usize {
        self.owner(actor.partition())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn heavy_partitions_are_spread_evenly() {
        let mut weights = vec![3; PARTITIONS];
        let heavy = [0, 3, 6, 9, 12, 900];
        for &partition in &heavy {
            weights[partition] = 10_000;
        }
        let placement = Placement::balanced(&weights, 3);
        for worker in 0..3 {
            assert_eq!(heavy.iter().filter(|&&p| placement.owner(p) == worker).count(), 2);
            let all = (0..PARTITIONS).filter(|&p| placement.owner(p) == worker).count();
            assert!((341..=342).contains(&all));
        }
    }
}
