//! Joins, drains and rebalancing: all are moves, and none replays anything.

use std::collections::{BTreeSet, VecDeque};
use std::time::Duration;

use orrery_kernel::PARTITIONS;
use orrery_store::{Member, ShardId};

use super::petitions::answer;
use super::{Conductor, Podium};
use crate::Moment;
use crate::message::{Order, Said};
use crate::team::{self, Team};

/// Time for the world to catch up between two moves.
const BETWEEN_MOVES: Duration = Duration::from_millis(50);
const MEASURE_EVERY: Duration = Duration::from_secs(2);

#[derive(Default)]
pub(super) struct Roster {
    /// Shards that could join now, with their threads.
    joining: Vec<(ShardId, usize)>,
    draining: BTreeSet<ShardId>,
    /// Operators' petitions, each for a partition and a shard.
    pub placings: VecDeque<(u64, usize, ShardId)>,
    /// The petition that the move under way answers.
    placing: Option<(u64, ShardId)>,
    pub next_move_at: Option<Moment>,
    pub move_has_its_turn: bool,
    measured_at: Option<Moment>,
}

impl Roster {
    pub fn is_all_draining(&self, team: &Team) -> bool {
        self.joining.is_empty() && team.shards().is_subset(&self.draining)
    }

    /// Who should have the lease, once its holder has no partitions left.
    pub fn heir(&self, team: &Team, holder: ShardId) -> Option<ShardId> {
        let shards = team.shards();
        shards.difference(&self.draining).next().copied().filter(|_| !shards.contains(&holder))
    }

    pub fn has_a_drain(&self, team: &Team) -> bool {
        !self.draining.is_disjoint(&team.shards())
    }

    pub fn stays(&self, team: &Team, shard: ShardId) -> bool {
        team.shards().contains(&shard) && !self.draining.contains(&shard)
    }
}

impl Conductor {
    /// `members` are the live ones of this build.
    pub fn see_members(&mut self, members: &[&Member], me: ShardId) {
        let (mut seated, mut seats) = (self.team.shards(), self.team.seats.len());
        self.roster.draining.extend(members.iter().filter(|it| it.draining).map(|it| it.id));
        self.roster.joining.clear();
        for member in members {
            let is_linked = |other: &ShardId| {
                member.linked.contains(other)
                    && members.iter().any(|it| it.id == *other && it.linked.contains(&member.id))
            };
            let is_fit =
                !self.roster.draining.contains(&member.id) && member.broken_epoch < self.epoch();
            let has_room = seats + member.threads <= PARTITIONS && !seated.contains(&member.id);
            if is_fit && has_room && seated.iter().chain([&me]).all(is_linked) {
                self.roster.joining.push((member.id, member.threads));
                seated.insert(member.id);
                seats += member.threads;
            }
        }
    }

    pub fn note_draining(&mut self, shard: ShardId) {
        self.roster.draining.insert(shard);
        self.roster.joining.retain(|&(joiner, _)| joiner != shard);
    }

    /// False if there is nothing to move, or not yet.
    pub(super) fn order_move(&mut self, podium: &mut Podium<'_>) -> bool {
        if self.roster.next_move_at.is_some_and(|at| podium.now < at) {
            return false;
        }
        let Some(team) = self.placed_by_operator(podium).or_else(|| self.balanced(podium)) else {
            return false;
        };
        // A worker that leaves must not take events with it.
        self.order_events(podium);
        self.order(Order::Move(Box::new(team)), podium);
        self.roster.move_has_its_turn = false;
        true
    }

    fn placed_by_operator(&mut self, podium: &mut Podium<'_>) -> Option<Team> {
        let is_free = !self.roster.has_a_drain(&self.team);
        let (petition, partition, shard) = self.roster.placings.pop_front_if(|_| is_free)?;
        if !self.roster.stays(&self.team, shard) {
            answer(
                petition,
                Err(format!("shard {shard} is not running the galaxy, or is draining")),
                podium.effects,
            );
            return None;
        }
        self.roster.placing = Some((petition, shard));
        Some(self.balancer.place(&self.team, partition, shard))
    }

    fn balanced(&mut self, podium: &mut Podium<'_>) -> Option<Team> {
        let mut joining = Vec::new();
        for (shard, threads) in std::mem::take(&mut self.roster.joining) {
            podium.effects.send(shard, Said::Start { team: self.team.clone(), checkpoint: None });
            podium.effects.info(format!("shard {shard} joins"));
            joining.extend(team::seats(shard, threads));
        }
        // At full speed nobody feels a pause.
        let step = if podium.settings.paced { crate::balance::STEP } else { PARTITIONS };
        self.balancer.next(
            &self.team,
            &joining,
            &(&self.roster.draining & &self.team.shards()),
            step,
        )
    }

    pub(super) fn moved(&mut self, leaving: &BTreeSet<ShardId>, podium: &mut Podium<'_>) {
        self.roster.next_move_at = Some(podium.now + BETWEEN_MOVES);
        for &shard in leaving {
            podium.effects.send(shard, Said::Dismiss { epoch: self.epoch() });
            podium.effects.info(format!("shard {shard} has handed over its work"));
        }
        if let Some((petition, shard)) = self.roster.placing.take() {
            answer(
                petition,
                Ok(format!("moved to shard {shard} at tick {}", self.reached)),
                podium.effects,
            );
        }
    }

    pub(super) fn measure_loads(&mut self, now: Moment) {
        let since = now - *self.roster.measured_at.get_or_insert(now);
        if since >= MEASURE_EVERY {
            self.balancer.measure(since.as_secs_f64(), &self.team);
            self.roster.measured_at = Some(now);
        }
    }
}
