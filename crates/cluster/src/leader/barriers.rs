//! When to store events and checkpoints, and when the store has fallen too far behind.

use std::collections::VecDeque;
use std::time::Duration;

use orrery_kernel::{PARTITIONS, Tick};
use orrery_store::{CheckpointId, Manifest, StoreRequest};
use serde::{Deserialize, Serialize};

use super::admin::answer;
use super::{Leader, LeaderContext};
use crate::effects::{Effects, StoreOp};
use crate::message::Directive;
use crate::{ClusterSettings, Uptime};

const BLOCK_EVERY: Duration = Duration::from_millis(250);
const MAX_UNWRITTEN: usize = 2;
/// How long events may pile up behind unwritten ones.
const PILE_UP: Duration = Duration::from_secs(1);
/// The least work that may be done while one checkpoint is written.
const MIN_OVERRUN: Duration = Duration::from_secs(5);

#[derive(Serialize, Deserialize)]
pub(super) struct EventLogWriter {
    /// The events before this tick were stored when the epoch began.
    pub published: Tick,
    /// The events before this tick are stored, or have been asked for.
    pub asked: Tick,
    /// The events before this tick are durable.
    pub stored: Tick,
    /// Where each block ends that has been asked for, and is not yet durable. Oldest first.
    pub unwritten: VecDeque<Tick>,
    #[serde(skip)]
    asked_at: Uptime,
}

impl From<Tick> for EventLogWriter {
    fn from(asked: Tick) -> EventLogWriter {
        let unwritten = VecDeque::new();
        EventLogWriter { published: asked, asked, stored: asked, unwritten, asked_at: Uptime::ZERO }
    }
}

impl EventLogWriter {
    pub fn written(&mut self) {
        self.stored = self.unwritten.pop_front().expect("a block was asked for");
    }
}

#[derive(Serialize, Deserialize)]
pub(super) struct Checkpoints {
    /// The one that the epoch started from.
    pub first: CheckpointId,
    /// Of the last one ordered.
    tick: Tick,
    count: u64,
    /// To redo the ticks since the last one ordered.
    pub work: Duration,
    damaged: Vec<CheckpointId>,
    /// Admin requests for the next one.
    pub asked_by: Vec<u64>,
    #[serde(skip)]
    under_way: Option<UnderWay>,
}

struct UnderWay {
    manifest: Manifest,
    unsaved_workers: usize,
    asked_by: Vec<u64>,
}

impl Checkpoints {
    pub fn after(first: &Manifest, damaged: Vec<CheckpointId>) -> Checkpoints {
        let (count, work, asked_by, under_way) = Default::default();
        Checkpoints { first: first.id, tick: first.tick, count, work, damaged, asked_by, under_way }
    }

    pub fn is_under_way(&self) -> bool {
        self.under_way.is_some()
    }

    /// Whether a seal at `tick` needs one more.
    pub fn is_owed(&self, tick: Tick, settings: &ClusterSettings) -> bool {
        settings.replay_budget.is_some()
            && (self.tick < tick || !self.asked_by.is_empty() || !self.damaged.is_empty())
    }

    pub fn saved(
        &mut self,
        weights: Vec<(usize, u64)>,
        epoch: u64,
        context: &mut LeaderContext<'_>,
    ) {
        let Some(under_way) = &mut self.under_way else { return };
        for (partition, weight) in weights {
            under_way.manifest.weights[partition] = weight;
        }
        under_way.unsaved_workers -= 1;
        if under_way.unsaved_workers == 0 {
            // Each worker reported its events first, so they are ahead of this in the lane.
            let manifest = under_way.manifest.clone();
            let damaged = std::mem::take(&mut self.damaged);
            context.effects.store(
                epoch,
                StoreOp::Commit,
                StoreRequest::Commit { epoch, manifest, damaged },
            );
        }
    }

    pub fn committed(&mut self, effects: &mut Effects) {
        let UnderWay { manifest, asked_by, .. } = self.under_way.take().expect("one was under way");
        for admin_request in asked_by {
            answer(
                admin_request,
                Ok(format!("a checkpoint at tick {} is durable", manifest.tick)),
                effects,
            );
        }
    }
}

impl Leader {
    /// Checkpoints and moves come one at a time.
    pub(super) fn raise_barriers(&mut self, context: &mut LeaderContext<'_>) {
        self.order_events_if_due(context);
        if self.checkpoints.is_under_way() || self.is_moving() {
            return;
        }
        // A drain has a deadline, and only a few moves.
        if self.roster.has_a_drain(&self.topology) {
            self.order_move(context);
            return;
        }
        let Checkpoints { work, damaged, asked_by, .. } = &self.checkpoints;
        let is_over_budget = self.granted > self.checkpoints.tick
            && context.settings.replay_budget.is_some_and(|budget| *work >= budget);
        let replaces_one = !damaged.is_empty() && self.granted >= self.journal.settled();
        let is_asked_for = replaces_one || !asked_by.is_empty();
        // A move goes first if the last barrier was a checkpoint, so that neither starves.
        let may_move = self.roster.move_has_its_turn || !(is_over_budget || is_asked_for);
        if !(may_move && self.order_move(context)) && (is_over_budget || is_asked_for) {
            self.order_checkpoint(context);
            self.roster.move_has_its_turn = true;
        }
    }

    pub(super) fn order_checkpoint(&mut self, context: &mut LeaderContext<'_>) {
        self.order_events(context);
        let id = self.epoch() << 32 | self.checkpoints.count;
        let checkpoints = &mut self.checkpoints;
        let manifest = Manifest { id, tick: self.granted, weights: vec![0; PARTITIONS] };
        let asked_by = std::mem::take(&mut checkpoints.asked_by);
        checkpoints.under_way =
            Some(UnderWay { manifest, unsaved_workers: self.topology.worker_ids.len(), asked_by });
        checkpoints.tick = self.granted;
        checkpoints.work = Duration::ZERO;
        checkpoints.count += 1;
        self.directive(Directive::Checkpoint(id), context);
    }

    pub(super) fn order_events_if_due(&mut self, context: &mut LeaderContext<'_>) {
        if context.now >= self.event_log.asked_at + BLOCK_EVERY
            && self.event_log.unwritten.len() < MAX_UNWRITTEN
        {
            self.order_events(context);
        }
    }

    pub(super) fn order_events(&mut self, context: &mut LeaderContext<'_>) {
        if context.settings.stores_events && self.event_log.asked < self.granted {
            self.directive(Directive::StoreEvents, context);
            self.event_log.asked = self.granted;
            self.event_log.asked_at = context.now;
            self.event_log.unwritten.push_back(self.granted);
        }
    }

    pub(super) fn is_store_behind(&self, context: &LeaderContext<'_>) -> bool {
        let event_log = &self.event_log;
        let checkpoints = &self.checkpoints;
        let overrun =
            context.settings.replay_budget.map_or(Duration::MAX, |budget| budget.max(MIN_OVERRUN));
        (event_log.unwritten.len() >= MAX_UNWRITTEN && context.now > event_log.asked_at + PILE_UP)
            || (checkpoints.is_under_way() && checkpoints.work > overrun)
    }
}
