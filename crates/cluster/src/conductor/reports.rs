//! Sends orders, and gathers what the workers say of them.

use std::collections::BTreeSet;
use std::time::Duration;

use orrery_kernel::{Panicked, Tick};
use orrery_store::{Block, Ending, Packed, Request, ShardId};

use super::{Conductor, Fate, Phase, Podium};
use crate::effects::Errand;
use crate::message::{Done, Order, Report, Said};
use crate::{Action, Moment, Notice, TimedTicks};

/// An order that some worker has yet to obey.
pub(super) struct Outstanding {
    number: u64,
    kind: Kind,
    awaited: usize,
    /// By the slowest worker.
    took: Duration,
    issued: Moment,
    /// The shard that was heard from last, and when.
    last: (ShardId, Moment),
    /// When any other shard was.
    others_at: Moment,
    payloads: Vec<Packed>,
    quarantined: Vec<(Panicked, usize)>,
}

enum Kind {
    Run { until: Tick },
    Chronicle { from: Tick, until: Tick },
    Checkpoint,
    Move { leaving: BTreeSet<ShardId> },
    Summarise,
}

impl Conductor {
    /// A move goes to the old team and the new, and is the new team's first order.
    pub(super) fn order(&mut self, order: Order, podium: &mut Podium<'_>) {
        let mut seats: BTreeSet<_> = self.team.seats.iter().copied().collect();
        let kind = match &order {
            &Order::Run { until, .. } => Kind::Run { until },
            Order::Chronicle => Kind::Chronicle { from: self.chronicle.asked, until: self.granted },
            Order::Checkpoint(_) => Kind::Checkpoint,
            Order::Summarise => Kind::Summarise,
            Order::Move(team) => {
                seats.extend(&team.seats);
                let old = std::mem::replace(&mut self.team, (**team).clone());
                Kind::Move { leaving: &old.shards() - &team.shards() }
            }
        };
        self.orders += 1;
        let (epoch, number) = (self.epoch(), self.orders);
        for seat in seats.iter().filter(|seat| seat.thread == 0) {
            podium.effects.send(seat.shard, Said::Order { epoch, number, order: order.clone() });
        }
        let (took, payloads, quarantined) = Default::default();
        self.outstanding.push_back(Outstanding {
            number,
            kind,
            awaited: seats.len(),
            took,
            issued: podium.now,
            last: (podium.me, podium.now),
            others_at: podium.now,
            payloads,
            quarantined,
        });
    }

    pub(super) fn runs_outstanding(&self) -> usize {
        self.outstanding.iter().filter(|order| matches!(order.kind, Kind::Run { .. })).count()
    }

    /// When the first of the orders that are still being carried out was given.
    pub(super) fn oldest_order_at(&self) -> Option<Moment> {
        self.outstanding.front().map(|order| order.issued)
    }

    /// Whether the workers' last reports are of the present, and not of a replay.
    pub(super) fn is_up_to_date(&self) -> bool {
        self.reached >= self.journal.settled()
            && self.outstanding.front().is_none_or(|order| order.number > 1)
    }

    pub(super) fn is_moving(&self) -> bool {
        self.outstanding.iter().any(|order| matches!(order.kind, Kind::Move { .. }))
    }

    /// The team, and any shard that is still handing over to it.
    pub fn needed_shards(&self) -> BTreeSet<ShardId> {
        let mut shards = self.team.shards();
        for order in &self.outstanding {
            if let Kind::Move { leaving } = &order.kind {
                shards.extend(leaving);
            }
        }
        shards
    }

    pub fn hear(&mut self, from: ShardId, report: Report, podium: &mut Podium<'_>) {
        match report {
            Report::Done(number, done) => self.tick_off(from, number, done, podium),
            Report::Saved(weights) => self.checkpoints.saved(weights, self.epoch(), podium),
            Report::Unreadable(error) => {
                self.fate = Some(Fate::Damaged {
                    checkpoint: self.checkpoints.first,
                    cause: error.to_string(),
                });
            }
            // The next epoch will meet it again.
            Report::Panicked { .. } if matches!(self.phase, Phase::Quarantining { .. }) => {}
            Report::Panicked { case, is_vital: true } => {
                self.fate = Some(Fate::Fatal(case, "nothing can go on without it"));
            }
            Report::Panicked { case, .. } if case.tick < self.chronicle.published => {
                self.fate = Some(Fate::Fatal(case, "that tick is published history"));
            }
            Report::Panicked { case, .. } if podium.settings.replay_budget.is_none() => {
                self.fate = Some(Fate::Fatal(case, "there is no store"));
            }
            Report::Panicked { case, .. } => {
                self.phase = Phase::Quarantining { case, journalled: false }
            }
        }
    }

    fn tick_off(&mut self, from: ShardId, number: u64, done: Done, podium: &mut Podium<'_>) {
        self.balancer.count(&done.loads);
        let Some(order) = self.outstanding.iter_mut().find(|order| order.number == number) else {
            return;
        };
        order.awaited -= 1;
        let (before, at) = std::mem::replace(&mut order.last, (from, podium.now));
        order.others_at = if before == from { order.others_at } else { at };
        order.took = order.took.max(done.took);
        order.payloads.extend(done.payload);
        order.quarantined.extend(done.quarantined);
        while let Some(order) = self.outstanding.pop_front_if(|order| order.awaited == 0) {
            self.complete(order, podium);
        }
    }

    fn complete(&mut self, mut order: Outstanding, podium: &mut Podium<'_>) {
        let (epoch, was_hindered) = (self.epoch(), self.hindrance(podium).is_some());
        order.quarantined.sort_by_key(|(case, _)| case.actor);
        self.quarantined = order.quarantined;
        if let Some(hindrance) = self.hindrance(podium).filter(|_| !was_hindered) {
            podium.effects.warn(hindrance.reason);
        }
        match order.kind {
            Kind::Run { until } => {
                if until > self.reached.max(self.team.present) {
                    let is_shared = self.team.seats.iter().any(|it| it.shard != order.last.0);
                    podium.effects.0.push(Action::Timed(TimedTicks {
                        epoch,
                        number: order.number,
                        ticks: self.reached..until,
                        took: podium.now - order.issued,
                        straggler: is_shared.then(|| (order.last.0, podium.now - order.others_at)),
                    }));
                }
                self.pacer.learn(until.0 - self.reached.0, order.took);
                self.checkpoints.work += order.took;
                self.reached = until;
                podium.effects.notice(Notice::Reached(until));
                self.measure_loads(podium.now);
            }
            Kind::Chronicle { from, until } => {
                let block = Block { from, until, runs: order.payloads };
                podium.effects.store(epoch, Errand::Chronicle, Request::Chronicle { epoch, block });
            }
            Kind::Checkpoint => {}
            Kind::Move { leaving } => self.moved(&leaving, podium),
            Kind::Summarise => {
                let quarantined = self.quarantined.iter().map(|(case, _)| case.clone()).collect();
                self.phase = Phase::Summarised(Ending {
                    tick: self.reached,
                    summaries: order.payloads,
                    quarantined,
                });
            }
        }
    }
}
