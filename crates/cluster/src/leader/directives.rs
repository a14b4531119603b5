//! Sends directives to the workers, and gathers their reports on them.

use std::collections::BTreeSet;
use std::time::Duration;

use orrery_kernel::{Panicked, Tick};
use orrery_store::{Block, Packed, RunEnding, ShardId, StoreRequest};

use super::membership::MoveSummary;
use super::{EpochEnd, Leader, LeaderContext, LeaderPhase};
use crate::effects::StoreOp;
use crate::message::{Directive, Done, PeerMessage, Report};
use crate::{NodeAction, ShardNotice, TimedTicks, Uptime};

/// A directive that some worker has yet to carry out.
pub(super) struct OutstandingDirective {
    number: u64,
    kind: DirectiveKind,
    /// How many workers have yet to report.
    awaited: usize,
    /// The time that the slowest worker has taken so far.
    took: Duration,
    issued: Uptime,
    /// The shard that reported last.
    last_shard: ShardId,
    last_report_at: Uptime,
    /// When a shard other than `last_shard` last reported.
    others_at: Uptime,
    payloads: Vec<Packed>,
    quarantined: Vec<(Panicked, usize)>,
}

/// What the leader must remember of a directive in order to complete it.
enum DirectiveKind {
    Run { until: Tick },
    StoreEvents { from: Tick, until: Tick },
    Checkpoint,
    Move(MoveSummary),
    Summarise,
}

impl Leader {
    /// Sends a directive to every shard. A move goes to the shards of both the old and the new
    /// topology, and is the first directive of the new one.
    pub(super) fn send_directive(&mut self, directive: Directive, context: &mut LeaderContext<'_>) {
        let mut worker_ids: BTreeSet<_> = self.topology.worker_ids.iter().copied().collect();
        let kind = match &directive {
            &Directive::Run { until, .. } => DirectiveKind::Run { until },
            Directive::StoreEvents => {
                DirectiveKind::StoreEvents { from: self.event_log.asked, until: self.granted }
            }
            Directive::Checkpoint(_) => DirectiveKind::Checkpoint,
            Directive::Summarise => DirectiveKind::Summarise,
            Directive::Move(topology) => {
                worker_ids.extend(&topology.worker_ids);
                let old = std::mem::replace(&mut self.topology, (**topology).clone());
                DirectiveKind::Move(MoveSummary::between(&old, topology))
            }
        };
        self.last_directive += 1;
        let epoch = self.epoch();
        let number = self.last_directive;
        for worker_id in worker_ids.iter().filter(|worker_id| worker_id.thread == 0) {
            let shard = worker_id.shard;
            let directive = directive.for_shard(shard, &self.topology);
            context.effects.send(shard, PeerMessage::Directive { epoch, number, directive });
        }
        self.outstanding.push_back(OutstandingDirective {
            number,
            kind,
            awaited: worker_ids.len(),
            took: Duration::ZERO,
            issued: context.now,
            last_shard: context.me,
            last_report_at: context.now,
            others_at: context.now,
            payloads: Vec::new(),
            quarantined: Vec::new(),
        });
    }

    pub(super) fn runs_outstanding(&self) -> usize {
        self.outstanding
            .iter()
            .filter(|directive| matches!(directive.kind, DirectiveKind::Run { .. }))
            .count()
    }

    /// Returns when the oldest outstanding directive was sent.
    pub(super) fn oldest_directive_at(&self) -> Option<Uptime> {
        self.outstanding.front().map(|directive| directive.issued)
    }

    /// Whether the workers' last reports are of the present, and not of a replay.
    pub(super) fn is_up_to_date(&self) -> bool {
        self.reached >= self.journal.settled()
            && self.outstanding.front().is_none_or(|directive| directive.number > 1)
    }

    pub(super) fn is_moving(&self) -> bool {
        self.outstanding.iter().any(|directive| matches!(directive.kind, DirectiveKind::Move(_)))
    }

    /// Returns the shards of the topology, and any shard that is still handing its partitions over.
    pub fn needed_shards(&self) -> BTreeSet<ShardId> {
        let mut shards = self.topology.shards();
        for directive in &self.outstanding {
            if let DirectiveKind::Move(summary) = &directive.kind {
                shards.extend(&summary.leaving);
            }
        }
        shards
    }

    pub fn handle_report(
        &mut self,
        from: ShardId,
        report: Report,
        context: &mut LeaderContext<'_>,
    ) {
        match report {
            Report::Done(number, done) => self.record_done(from, number, done, context),
            Report::Saved(weights) => self.checkpoints.saved(weights, self.epoch(), context),
            Report::Unreadable(error) => {
                self.epoch_end = Some(EpochEnd::Damaged {
                    checkpoint: self.checkpoints.first,
                    cause: error.to_string(),
                });
            }
            // A second panic is ignored, because the next epoch will run into it again.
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

    fn record_done(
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
        if directive.last_shard != from {
            directive.others_at = directive.last_report_at;
        }
        directive.last_shard = from;
        directive.last_report_at = context.now;
        directive.took = directive.took.max(done.took);
        directive.payloads.extend(done.payload);
        directive.quarantined.extend(done.quarantined);
        while let Some(directive) =
            self.outstanding.pop_front_if(|directive| directive.awaited == 0)
        {
            self.complete(directive, context);
        }
    }

    /// Acts on a directive that every worker has carried out.
    fn complete(&mut self, mut directive: OutstandingDirective, context: &mut LeaderContext<'_>) {
        let epoch = self.epoch();
        let was_paused = self.pause_reason(context).is_some();
        directive.quarantined.sort_by_key(|(case, _)| case.actor);
        self.quarantined = directive.quarantined;
        if let Some(pause_reason) = self.pause_reason(context).filter(|_| !was_paused) {
            context.effects.warn(pause_reason.reason);
        }
        match directive.kind {
            DirectiveKind::Run { until } => {
                if until > self.reached.max(self.topology.present) {
                    let is_shared =
                        self.topology.worker_ids.iter().any(|it| it.shard != directive.last_shard);
                    context.effects.0.push(NodeAction::Timed(TimedTicks {
                        epoch,
                        number: directive.number,
                        ticks: self.reached..until,
                        took: context.now - directive.issued,
                        straggler: is_shared
                            .then(|| (directive.last_shard, context.now - directive.others_at)),
                    }));
                }
                self.pacer.learn(until.0 - self.reached.0, directive.took);
                self.checkpoints.replay_work += directive.took;
                self.reached = until;
                context.effects.notice(ShardNotice::Reached(until));
                self.measure_loads(context.now);
            }
            DirectiveKind::StoreEvents { from, until } => {
                let block = Block { from, until, runs: directive.payloads };
                context.effects.store(
                    epoch,
                    StoreOp::StoreEvents,
                    StoreRequest::StoreEvents { epoch, block },
                );
            }
            DirectiveKind::Checkpoint => {}
            DirectiveKind::Move(summary) => self.moved(&summary, context),
            DirectiveKind::Summarise => {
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
