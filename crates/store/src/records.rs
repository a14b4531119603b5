//! What is stored. These names are the stored format: a new field needs a
//! default, and any other change a migration.

use std::collections::{BTreeMap, BTreeSet};

use orrery_kernel::{Id, Outage, PARTITIONS, Panicked, Tick};
use serde::{Deserialize, Serialize};

use crate::Packed;

/// Given out by the store, and never reused. A restarted shard gets a new one.
pub type ShardId = u64;

/// The epoch in the high half, so that later checkpoints have higher ids.
pub type CheckpointId = u64;

/// A checkpoint's parts are its partitions, and this one for what they share.
pub const SHARED_PART: usize = PARTITIONS;

/// Shards share an epoch only if their builds are equal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Build {
    pub release: String,
    /// Rises whenever the same inputs would give another history.
    pub rules: u32,
    /// The code that a user's program adds.
    pub registry: Vec<String>,
    /// The edition of the content that it runs.
    #[serde(default)]
    pub content: u64,
    /// Tells apart the secrets by which shards know each other. 0 for the store's own.
    #[serde(default)]
    pub peers: u64,
}

impl Build {
    pub(crate) fn plays_like(&self, other: &Build) -> bool {
        self.rules == other.rules && other.registry.iter().all(|it| self.registry.contains(it))
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lease {
    pub epoch: u64,
    /// It holds the lease for as long as it is a live member.
    pub holder: Option<ShardId>,
    /// What last ran the world.
    pub build: Build,
    /// The journal before this tick was written under other rules, or other content.
    pub rules_since: Tick,
    /// Why no epoch may begin until an operator says so.
    pub halted: Option<String>,
    /// Set when the epoch has come to an orderly end.
    pub ending: Option<RunEnding>,
    pub enrolled: ShardId,
    #[serde(default)]
    pub timeline: Timeline,
}

/// Which history this is. A world takes a new one whenever it goes back, or is copied.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Timeline {
    pub id: u64,
    /// The latest timelines that this one grew out of, oldest first.
    ancestors: Vec<Ancestor>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Ancestor {
    id: u64,
    shared_until: Tick,
}

impl Timeline {
    /// Every transaction reads them, so only a few are kept.
    const MAX_ANCESTORS: usize = 8;

    /// Begins a timeline that is the same as this one before `tick`. The time of day makes its id
    /// differ from those of other copies, of which this store knows nothing.
    pub(crate) fn fork(&mut self, tick: Tick, now_ms: u64) {
        self.ancestors.push(Ancestor { id: self.id, shared_until: tick });
        for ancestor in &mut self.ancestors {
            ancestor.shared_until = ancestor.shared_until.min(tick);
        }
        self.ancestors.drain(..self.ancestors.len().saturating_sub(Timeline::MAX_ANCESTORS));
        self.id = now_ms.max(self.id + 1);
    }

    /// The ticks before this are known to be the same in the timeline `other`.
    pub fn shared_until(&self, other: u64) -> Tick {
        if other == self.id {
            return Tick::NEVER;
        }
        let ancestor = self.ancestors.iter().find(|ancestor| ancestor.id == other);
        ancestor.map_or(Tick(0), |ancestor| ancestor.shared_until)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunEnding {
    pub tick: Tick,
    /// Each worker's share of the world's figures.
    pub summaries: Vec<Packed>,
    pub quarantined: Vec<Panicked>,
}

/// The end of the journal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Head {
    /// Numbers the appends.
    pub appends: u64,
    /// The next entry's position.
    pub entries: u64,
    /// No served tick has run, and no entry lies, at or after this.
    pub horizon: Tick,
    /// By the store's clock, when the world was last known to be served.
    pub served_at_ms: Option<u64>,
    pub pace: Pace,
    /// The same moment, by the clock of the machine that served it.
    #[serde(default)]
    pub served_at_host_ms: Option<u64>,
    /// The real time for which the world has been served. No wall clock counts towards it.
    #[serde(default)]
    pub uptime_ms: u64,
    /// The ticks before this are an outage: they take no input, and are shown to nobody.
    #[serde(default)]
    pub outage_until: Tick,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pace {
    pub paused: bool,
    /// Simulated seconds in a real one, when serving.
    pub speed: f64,
}

impl Default for Pace {
    fn default() -> Pace {
        Pace { paused: false, speed: 1.0 }
    }
}

/// Something that the simulation cannot derive. It applies before its tick runs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JournalEntry {
    pub tick: Tick,
    /// Orders the entries of one tick.
    pub position: u64,
    #[serde(rename = "deed")]
    pub op: JournalOp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum JournalOp {
    Input { target: Id, input: Packed },
    Outage(Outage),
    Quarantine(Panicked),
    Release { actor: Id, drop_message: bool },
}

/// A client's last command.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClientCursor {
    pub client: u64,
    pub sequence: u64,
    pub tick: Tick,
    /// `None` after a restore, which knows only that the command was taken.
    pub fingerprint: Option<u64>,
    /// The head's `uptime_ms` when the command was taken.
    #[serde(default)]
    pub uptime_ms: u64,
}

/// Written last, so a checkpoint that has one is whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub id: CheckpointId,
    pub tick: Tick,
    /// The expected cost of each partition.
    pub weights: Vec<u64>,
}

/// The events of some ticks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub from: Tick,
    pub until: Tick,
    /// One for each worker that had any, each in event log order. Events of other ticks are
    /// ignored, so a block is cut by changing `from` or `until`.
    pub runs: Vec<Packed>,
}

impl Block {
    /// Without its ticks before `tick`.
    pub(crate) fn starting_at(self, tick: Tick) -> Block {
        Block { from: self.from.max(tick), ..self }
    }
}

/// The ticks that the event log holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EventRange {
    pub from: Tick,
    pub until: Tick,
    /// The blocks before this tick are as tightly packed as they will be.
    #[serde(default)]
    pub compacted_until: Tick,
    /// About how much room the blocks take that were added since the last compaction.
    #[serde(default)]
    pub loose_bytes: u64,
}

/// In ticks before the newest checkpoint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Retention {
    /// Of checkpoints and journal, beyond the two checkpoints that are always kept.
    pub history: u64,
    /// `None` keeps all.
    pub events: Option<u64>,
}

/// What a shard says of itself at each heartbeat.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub id: ShardId,
    /// Where its peers reach it.
    pub address: String,
    pub pid: u32,
    pub threads: usize,
    pub build: Build,
    pub lease_ms: u64,
    /// Set by the store, from its clock. It changes at every heartbeat.
    pub seen_at_ms: u64,
    pub draining: bool,
    pub linked: BTreeSet<ShardId>,
    /// The last epoch in which it could not go on.
    pub broken_epoch: u64,
    /// Its actors that are stuck in a turn.
    pub hung: Vec<String>,
    /// From the leader alone.
    pub overview: Option<Overview>,
    /// Why its requests to the store fail, if they do.
    #[serde(default)]
    pub store_trouble: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub tick: Tick,
    /// Why no ticks are run, if none are.
    pub waiting: Option<String>,
    pub holdings: BTreeMap<ShardId, ShardLoad>,
    /// With the number of messages held for each.
    pub quarantined: Vec<(Panicked, usize)>,
    /// The kind of reason that `waiting` gives.
    #[serde(default)]
    pub stall: Option<StallKind>,
    /// What the store has confirmed. A reader may see more, which a failover can still take back.
    #[serde(default)]
    pub durable: StoreProgress,
}

/// How far the store has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StoreProgress {
    pub epoch: u64,
    pub appends: u64,
    #[serde(rename = "chronicled")]
    pub event_range: Tick,
}

/// Why the galaxy stands still.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum StallKind {
    Store,
    Halted,
    Paused,
    Recovering,
    CatchingUp,
    HeldMail,
    SlowShard,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ShardLoad {
    pub partitions: usize,
    /// Cores' worth of turns.
    pub load: f64,
}

/// What was done, or why not.
pub type AdminResult = Result<String, String>;

/// An operator's request, left in the store for the shards to find.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AdminRequest {
    pub id: u64,
    pub asked_at_ms: u64,
    #[serde(rename = "verb")]
    pub admin_op: AdminOp,
    pub verdict: Option<AdminResult>,
    /// What it came to, written with the append that carries it out. A later leader
    /// then gives this verdict, and does not carry it out again.
    #[serde(default)]
    pub journalled: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AdminOp {
    Drain(ShardId),
    Move {
        actor: Id,
        to: ShardId,
    },
    Release {
        actor: Id,
        drop_message: bool,
    },
    Input {
        target: Id,
        input: Packed,
    },
    Pause,
    Resume,
    Speed(f64),
    Checkpoint,
    /// Runs so many ticks of a paused world.
    Step(u64),
}

/// Tokens that are no longer taken.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Revocation {
    /// One token, by a hash of its header and claims.
    Token(u64),
    /// Those of a role and a subject that were issued up to a time, in ms since 1970.
    Subject { role: String, subject: String, until_ms: u64 },
    /// All that were issued up to a time.
    All { until_ms: u64 },
}
