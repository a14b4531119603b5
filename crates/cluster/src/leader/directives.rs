//! Sends orders, and gathers what the workers say of them.

use std::collections::BTreeSet;
use std::time::Duration;

use orrery_kernel::{Panicked, Tick};
use orrery_store::{Block, Packed, RunEnding, ShardId, StoreRequest};

use super::membership::MoveSummary;
use super::{EpochEnd, Leader, LeaderContext, LeaderPhase};
use crate::effects::StoreOp;
use crate::message::{Directive, Done, PeerMessage, Report};
use crate::{NodeAction, ShardNotice, TimedTicks, Uptime};

/// An order that some worker has yet to obey.
pub(super) struct Outstanding {
    number: u64,
    kind: Kind,
    awaited: usize,
    /// By the slowest worker.
    took: Duration,
    issued: Uptime,
    /// The shard that was heard from last, and when.
    last: (ShardId, Uptime),
    /// When any other shard was.
    others_at: Uptime,
    payloads: Vec<Packed>,
    quarantined: Vec<(Panicked, usize)>,
}

enum Kind {
    Run { until: Tick },
    StoreEvents { from: Tick, until: Tick },
    Checkpoint,
    Move(MoveSummary),
    Summarise,
}

impl Leader {
    /// A move goes to the old topology and the new, and is the new topology's first order.
    pub(super) fn directive(&mut self, directive: Directive, context: &mut LeaderContext<'_>) {
        let mut worker_ids: BTreeSet<_> = self.topology.worker_ids.iter().copied().collect();
        let kind = match &directive {
            &Directive::Run { until, .. } => Kind::Run { until },
            Directive::StoreEvents => {
                Kind::StoreEvents { from: self.event_log.asked, until: self.granted }
            }
            Directive::Checkpoint(_) => Kind::Checkpoint,
            Directive::Summarise => Kind::Summarise,
            Directive::Move(topology) => {
                worker_ids.extend(&topology.worker_ids);
                let old = std::mem::replace(&mut self.topology, (**topology).clone());
                Kind::Move(MoveSummary::between(&old, topology))
            }
        };
        self.directives += 1;
        let epoch = self.epoch();
        let number = self.directives;
        for worker_id in worker_ids.iter().filter(|worker_id| worker_id.thread == 0) {
            context.effects.send(
                worker_id.shard,
                PeerMessage::Directive { epoch, number, directive: directive.clone() },
            );
        }
        let (took, payloads, quarantined) = Default::default();
        self.outstanding.push_back(Outstanding {
            number,
            kind,
            awaited: worker_ids.len(),
            took,
            issued: context.now,
            last: (context.me, context.now),
            others_at: context.now,
            payloads,
            quarantined,
        });
    }

    pub(super) fn runs_outstanding(&self) -> usize {
        self.outstanding
            .iter()
            .filter(|directive| matches!(directive.kind, Kind::Run { .. }))
            .count()
    }

    /// When the first of the orders that are still being carried out was given.
    pub(super) fn oldest_order_at(&self) -> Option<Uptime> {
        self.outstanding.front().map(|directive| directive.issued)
    }

    /// Whether the workers' last reports are of the present, and not of a replay.
    pub(super) fn is_up_to_date(&self) -> bool {
        self.reached >= self.journal.settled()
            && self.outstanding.front().is_none_or(|directive| directive.number > 1)
    }

    pub(super) fn is_moving(&self) -> bool {
        self.outstanding.iter().any(|directive| matches!(directive.kind, Kind::Move(_)))
    }

    /// The topology, and any shard that is still handing over to it.
    pub fn needed_shards(&self) -> BTreeSet<ShardId> {
        let mut shards = self.topology.shards();
        for directive in &self.outstanding {
            if let Kind::Move(summary) = &directive.kind {
                shards.extend(&summary.leaving);
            }
        }
        shards
    }

    pub fn hear(&mut self, from: ShardId, report: Report, context: &mut LeaderContext<'_>) {
        match report {
            Report::Done(number, done) => self.tick_off(from, number, done, context),
            Report::Saved(weights) => self.checkpoints.saved(weights, self.epoch(), context),
            Report::Unreadable(error) => {
                self.epoch_end = Some(EpochEnd::Damaged {
                    checkpoint: self.checkpoints.first,
                    cause: error.to_string(),
                });
            }
            // The next epoch will meet it again.
            Report::Panicked { .. } if matches!(self.phase, LeaderPhase::Quarantining { .. }) => {}
            Report::Panicked { case, is_vital: true } => {
                self.epoch_end = Some(EpochEnd::Fatal(case, "nothing can go on without it"));
            }
            Report::Panicked { case, .. } if case.tick < self.event_log.published => {
                self.epoch_end = Some(EpochEnd::Fatal(case, "that tick is published history"));
            }
            Report::Panicked { case, .. } if context.settings.replay_budget.is_none() => {
                self.epoch_end = Some(EpochEnd::Fatal(case, "there is no store"));
            }
            Report::Panicked { case, .. } => {
                self.phase = LeaderPhase::Quarantining { case, journalled: false }
            }
        }
    }

    fn tick_off(
        &mut self,
        from: ShardId,
        number: u64,
        done: Done,
        context: &mut LeaderContext<'_>,
    ) {
        self.balancer.count(&done.loads);
        let Some(directive) =
            self.outstanding.iter_mut().find(|directive| directive.number == number)
        else {
            return;
        };
        directive.awaited -= 1;
        let (before, at) = std::mem::replace(&mut directive.last, (from, context.now));
        directive.others_at = if before == from { directive.others_at } else { at };
        directive.took = directive.took.max(done.took);
        directive.payloads.extend(done.payload);
        directive.quarantined.extend(done.quarantined);
        while let Some(directive) =
            self.outstanding.pop_front_if(|directive| directive.awaited == 0)
        {
            self.complete(directive, context);
        }
    }

    fn complete(&mut self, mut directive: Outstanding, context: &mut LeaderContext<'_>) {
        let epoch = self.epoch();
        let was_hindered = self.hindrance(context).is_some();
        directive.quarantined.sort_by_key(|(case, _)| case.actor);
        self.quarantined = directive.quarantined;
        if let Some(hindrance) = self.hindrance(context).filter(|_| !was_hindered) {
            context.effects.warn(hindrance.reason);
        }
        match directive.kind {
            Kind::Run { until } => {
                if until > self.reached.max(self.topology.present) {
                    let is_shared =
                        self.topology.worker_ids.iter().any(|it| it.shard != directive.last.0);
                    context.effects.0.push(NodeAction::Timed(TimedTicks {
                        epoch,
                        number: directive.number,
                        ticks: self.reached..until,
                        took: context.now - directive.issued,
                        straggler: is_shared
                            .then(|| (directive.last.0, context.now - directive.others_at)),
                    }));
                }
                self.pacer.learn(until.0 - self.reached.0, directive.took);
                self.checkpoints.replay_work += directive.took;
                self.reached = until;
                context.effects.notice(ShardNotice::Reached(until));
                self.measure_loads(context.now);
            }
            Kind::StoreEvents { from, until } => {
                let block = Block { from, until, runs: directive.payloads };
                context.effects.store(
                    epoch,
                    StoreOp::StoreEvents,
                    StoreRequest::StoreEvents { epoch, block },
                );
            }
            Kind::Checkpoint => {}
            Kind::Move(summary) => self.moved(&summary, context),
            Kind::Summarise => {
                let quarantined = self.quarantined.iter().map(|(case, _)| case.clone()).collect();
                self.phase = LeaderPhase::Summarised(RunEnding {
                    tick: self.reached,
                    summaries: directive.payloads,
                    quarantined,
                });
            }
        }
    }
}
