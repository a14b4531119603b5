//! Which partitions to move next, by measured load.

use std::collections::{BTreeMap, BTreeSet};

use orrery_kernel::{PARTITIONS, Placement};
use orrery_store::{Holding, ShardId};
use serde::{Deserialize, Serialize};

use crate::Seat;
use crate::team::{Stage, Team};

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
        busy.iter().for_each(|&(partition, seconds)| {
            self.busy[usize::from(partition)] += f64::from(seconds)
        });
    }

    /// Takes what was counted over `seconds`, and decides whether the team needs levelling.
    pub fn measure(&mut self, seconds: f64, team: &Team) {
        for (load, busy) in self.loads.iter_mut().zip(&mut self.busy) {
            *load += FRESHNESS * (std::mem::take(busy) / seconds - *load);
        }
        let mut workers = vec![0.0; team.seats.len()];
        (0..PARTITIONS).for_each(|partition| {
            workers[team.placement.owner(partition)] += self.loads[partition]
        });
        let (mean, most) = (
            workers.iter().sum::<f64>() / workers.len() as f64,
            workers.iter().copied().fold(0.0, f64::max),
        );
        self.levelling |= most > 1.2 * mean && most - mean > 0.02;
    }

    pub fn holding(&self, team: &Team, shard: ShardId) -> Holding {
        let held = (0..PARTITIONS).filter(|&partition| team.seat_of(partition).shard == shard);
        Holding {
            partitions: held.clone().count(),
            load: held.map(|partition| self.loads[partition]).sum(),
        }
    }

    /// Gives one partition to a shard's least loaded worker.
    pub fn place(&mut self, team: &Team, partition: usize, shard: ShardId) -> Team {
        self.placed.insert(partition);
        let mut draft = Draft::of(team, &[], &self.loads);
        draft.give(partition, draft.lightest(|seat| seat.shard == shard));
        draft.finish(team, &BTreeSet::new())
    }

    /// The next step towards an even team with `joining` in it and `draining` out of it.
    /// At least one seat must stay.
    pub fn next(
        &mut self,
        team: &Team,
        joining: &[Seat],
        draining: &BTreeSet<ShardId>,
        step: usize,
    ) -> Option<Team> {
        self.levelling |= !joining.is_empty();
        if !self.levelling && draining.is_empty() {
            return None;
        }
        let mut draft = Draft::of(team, joining, &self.loads);
        if draining.is_empty() {
            self.levelling = (0..step).all(|_| draft.level(&self.placed));
        } else {
            let leaving = (0..PARTITIONS).filter(|&it| draining.contains(&team.seat_of(it).shard));
            let mut leaving: Vec<_> = leaving.collect();
            leaving.sort_by(|&a, &b| self.loads[b].total_cmp(&self.loads[a]));
            // The shard that is nearest to done goes first, so that later drains do not hold it up.
            let left = BTreeMap::from_iter(
                draining.iter().map(|&it| (it, self.holding(team, it).partitions)),
            );
            leaving.sort_by_key(|&it| (left[&team.seat_of(it).shard], team.seat_of(it).shard));
            for partition in leaving.into_iter().take(step) {
                self.placed.remove(&partition);
                draft.give(partition, draft.lightest(|seat| !draining.contains(&seat.shard)));
            }
        }
        Some(draft.finish(team, draining))
            .filter(|new| new.seats != team.seats || new.placement != team.placement)
    }
}

struct Draft {
    seats: Vec<Seat>,
    /// By partition.
    owners: Vec<usize>,
    weights: Vec<f64>,
    /// By worker.
    totals: Vec<f64>,
}

impl Draft {
    fn of(team: &Team, joining: &[Seat], loads: &[f64]) -> Draft {
        // An idle partition counts a little, so that memory and checkpoints are shared out too.
        let idle = 0.1 * loads.iter().sum::<f64>() / PARTITIONS as f64 + 1e-12;
        let weights: Vec<_> = loads.iter().map(|load| load + idle).collect();
        let owners: Vec<_> =
            (0..PARTITIONS).map(|partition| team.placement.owner(partition)).collect();
        let seats = [&team.seats, joining].concat();
        let mut totals = vec![0.0; seats.len()];
        owners.iter().zip(&weights).for_each(|(&owner, weight)| totals[owner] += weight);
        Draft { seats, owners, weights, totals }
    }

    fn lightest(&self, may: impl Fn(Seat) -> bool) -> usize {
        let workers = (0..self.seats.len()).filter(|&worker| may(self.seats[worker]));
        workers.min_by(|&a, &b| self.totals[a].total_cmp(&self.totals[b])).expect("a seat stays")
    }

    fn give(&mut self, partition: usize, to: usize) {
        self.totals[std::mem::replace(&mut self.owners[partition], to)] -= self.weights[partition];
        self.totals[to] += self.weights[partition];
    }

    /// Gives the lightest worker the heaviest partition that narrows a gap worth narrowing.
    fn level(&mut self, placed: &BTreeSet<usize>) -> bool {
        let (to, mean) =
            (self.lightest(|_| true), self.totals.iter().sum::<f64>() / self.totals.len() as f64);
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
    fn finish(self, old: &Team, draining: &BTreeSet<ShardId>) -> Team {
        let holders: BTreeSet<_> =
            self.owners.iter().map(|&owner| self.seats[owner].shard).collect();
        let stays = |seat: &Seat| holders.contains(&seat.shard) || !draining.contains(&seat.shard);
        let renumbered =
            |&owner: &usize| self.seats[..owner].iter().filter(|seat| stays(seat)).count();
        let seats: Vec<_> = self.seats.iter().copied().filter(stays).collect();
        let placement = Placement::of(seats.len(), self.owners.iter().map(renumbered));
        Team {
            stage: Stage { moves: old.stage.moves + 1, ..old.stage },
            seats,
            placement,
            present: old.present,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn seat(shard: ShardId) -> Seat {
        Seat { shard, thread: 0 }
    }

    fn settle(balancer: &mut Balancer, mut team: Team, draining: &[ShardId]) -> Team {
        while let Some(next) = balancer.next(&team, &[], &draining.iter().copied().collect(), STEP)
        {
            let moved = (0..PARTITIONS).filter(|&it| next.seat_of(it) != team.seat_of(it));
            assert!(moved.count() <= STEP);
            team = next;
            if !draining.iter().all(|shard| team.shards().contains(shard)) {
                break;
            }
        }
        team
    }

    #[test]
    fn hot_partitions_are_spread_and_a_placed_one_stays_until_its_shard_drains() {
        let placement = Placement::of(2, (0..PARTITIONS).map(|partition| partition % 2));
        let team = Team {
            stage: Stage::default(),
            seats: vec![seat(1), seat(2)],
            placement,
            present: Default::default(),
        };
        let mut balancer = Balancer::new(&[1; PARTITIONS]);
        balancer.measure(1.0, &team);
        assert!(
            balancer.next(&team, &[], &BTreeSet::new(), STEP).is_none(),
            "an even team is left alone"
        );

        let hot = [0, 2, 4, 6];
        let team = balancer.place(&team, 6, 1);
        balancer.count(&hot.map(|partition| (partition, 0.2)));
        balancer.measure(1.0, &team);
        let team = settle(&mut balancer, team, &[]);
        let mut shards = hot.map(|partition| team.seat_of(partition.into()).shard);
        assert_eq!(shards[3], 1);
        shards.sort_unstable();
        assert_eq!(shards, [1, 1, 2, 2]);
        assert_eq!(settle(&mut balancer, team, &[1]).seats, [seat(2)]);
    }
}
