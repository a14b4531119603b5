//! When the leader takes a checkpoint, and how the checkpoint is written.
//!
//! The leader sends a directive, each shard writes its workers' partitions to the store as parts,
//! and the leader then commits the manifest. The checkpoint counts only from that commit on.

use std::time::Duration;

use orrery_kernel::{PARTITIONS, Tick};
use orrery_store::{CheckpointId, Manifest, StoreRequest};
use serde::{Deserialize, Serialize};

use super::admin::answer;
use super::{Leader, LeaderContext};
use crate::effects::{Effects, StoreOp};
use crate::message::Directive;
use crate::{ClusterSettings, LogLevel, LogRecord};

/// However small the replay budget is, this much work may be done while a checkpoint is written.
const MIN_OVERRUN: Duration = Duration::from_secs(5);

/// The leader's record of this epoch's checkpoints.
#[derive(Serialize, Deserialize)]
pub(super) struct Checkpoints {
    /// The checkpoint that the epoch started from.
    pub first: CheckpointId,
    /// The tick of the last checkpoint that was ordered.
    last_tick: Tick,
    /// How many checkpoints this epoch has ordered.
    count: u64,
    /// How long it would take to replay the ticks since the last checkpoint that was ordered.
    pub replay_work: Duration,
    /// The checkpoints that could not be read, which the next commit deletes.
    damaged: Vec<CheckpointId>,
    /// The admin requests that the next checkpoint will answer.
    pub asked_by: Vec<u64>,
    #[serde(skip)]
    under_way: Option<PendingCheckpoint>,
}

/// A checkpoint that has been ordered, and is not yet committed.
struct PendingCheckpoint {
    manifest: Manifest,
    unsaved_workers: usize,
    /// The admin requests that this checkpoint will answer.
    asked_by: Vec<u64>,
}

impl Checkpoints {
    pub fn after(first: &Manifest, damaged: Vec<CheckpointId>) -> Checkpoints {
        Checkpoints {
            first: first.id,
            last_tick: first.tick,
            count: 0,
            replay_work: Duration::ZERO,
            damaged,
            asked_by: Vec::new(),
            under_way: None,
        }
    }

    pub fn is_under_way(&self) -> bool {
        self.under_way.is_some()
    }

    /// Whether the checkpoint under way is taking so long that new ticks must wait for it.
    pub fn is_behind(&self, settings: &ClusterSettings) -> bool {
        let Some(budget) = settings.replay_budget else { return false };
        self.is_under_way() && self.replay_work > budget.max(MIN_OVERRUN)
    }

    /// Whether a seal at `tick` needs one more checkpoint.
    pub fn is_owed(&self, tick: Tick, settings: &ClusterSettings) -> bool {
        settings.replay_budget.is_some()
            && (self.last_tick < tick || !self.asked_by.is_empty() || !self.damaged.is_empty())
    }

    /// Records that one worker's parts are stored, and commits the checkpoint after the last worker.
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
            // Each worker reported its events first, so they are ahead of the commit in the lane.
            let manifest = under_way.manifest.clone();
            let damaged = std::mem::take(&mut self.damaged);
            let request = StoreRequest::Commit { epoch, manifest, damaged };
            context.effects.store(epoch, StoreOp::Commit, request);
        }
    }

    pub fn committed(&mut self, effects: &mut Effects) {
        let checkpoint = self.under_way.take().expect("a checkpoint was under way");
        let tick = checkpoint.manifest.tick;
        let text = format!("a checkpoint at tick {tick} is durable");
        for admin_request in checkpoint.asked_by {
            answer(admin_request, Ok(text.clone()), effects);
        }
        effects.log(LogRecord { tick: Some(tick), ..LogRecord::new(LogLevel::Debug, text) });
    }
}

impl Leader {
    pub(super) fn is_checkpoint_due(&self, settings: &ClusterSettings) -> bool {
        let checkpoints = &self.checkpoints;
        let is_over_budget = self.granted > checkpoints.last_tick
            && settings.replay_budget.is_some_and(|budget| checkpoints.replay_work >= budget);
        let replaces_damaged =
            !checkpoints.damaged.is_empty() && self.granted >= self.journal.settled();
        is_over_budget || replaces_damaged || !checkpoints.asked_by.is_empty()
    }

    /// Tells every worker to save its partitions once it has run the ticks granted so far.
    pub(super) fn order_checkpoint(&mut self, context: &mut LeaderContext<'_>) {
        self.order_events(context);
        let id = self.epoch() << 32 | self.checkpoints.count;
        let checkpoints = &mut self.checkpoints;
        checkpoints.under_way = Some(PendingCheckpoint {
            manifest: Manifest { id, tick: self.granted, weights: vec![0; PARTITIONS], base: None },
            unsaved_workers: self.topology.worker_ids.len(),
            asked_by: std::mem::take(&mut checkpoints.asked_by),
        });
        checkpoints.last_tick = self.granted;
        checkpoints.replay_work = Duration::ZERO;
        checkpoints.count += 1;
        self.send_directive(Directive::Checkpoint(id), context);
    }
}
