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
    /// Whether events are stored. They must be, if checkpoints are.
    pub stores_events: bool,
    /// How many shards to wait a little for, before starting without them.
    pub expected_shards: usize,
    pub open_unsealed: bool,
    pub outage: Option<OutageRule>,
    /// More than this for one actor in quarantine pauses the world.
    pub most_held: usize,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct OutageRule {
    /// A served world that was down for longer than this has had an outage.
    pub after: Duration,
    pub whole_world: bool,
}
