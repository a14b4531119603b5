//! The settings that a node and a leader work by.

use std::time::Duration;

use orrery_kernel::{Tick, TickRate};
use serde::{Deserialize, Serialize};

/// How a shard behaves. Where shards differ, the leader's settings count.
#[derive(Clone, Serialize, Deserialize)]
pub struct ClusterSettings {
    pub tick_rate: TickRate,
    /// The first tick not to run.
    pub until: Tick,
    /// Whether ticks follow the clock, or run as fast as they can.
    pub paced: bool,
    /// How much work a recovery may have to redo. `None` takes no checkpoints,
    /// and so makes every failure final.
    pub replay_budget: Option<Duration>,
    /// Whether events are stored. This must be set if checkpoints are taken.
    pub stores_events: bool,
    /// How many shards to wait a little for, before starting without them.
    pub expected_shards: usize,
    /// Whether an epoch may replay a journal that was written under other rules or content.
    pub open_unsealed: bool,
    /// This is `None` if downtime is never made up for.
    pub outage: Option<OutageRule>,
    /// The world pauses when more messages than this are held for one actor in quarantine.
    pub max_held: usize,
}

/// When a served world's downtime counts as an outage, and what the outage covers.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct OutageRule {
    /// A served world that was down for longer than this has had an outage.
    pub after: Duration,
    pub whole_world: bool,
}
