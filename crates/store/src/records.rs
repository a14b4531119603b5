//! The records that the store keeps. Their field names are the stored format: a new field needs a
//! default, and any other change needs a migration.

use std::collections::{BTreeMap, BTreeSet};

use orrery_kernel::{Id, Outage, PARTITIONS, Panicked, Tick};
use serde::{Deserialize, Serialize};

use crate::Packed;

/// A shard's number, which the store gives out and never reuses. A restarted shard gets a new one.
pub type ShardId = u64;

/// A checkpoint's id has its epoch in the high half, so that later checkpoints have higher ids.
pub type CheckpointId = u64;

/// The index of the part that holds what all partitions share. A checkpoint's other parts are its
/// partitions.
pub const SHARED_PART: usize = PARTITIONS;

/// The code and the content that a shard runs. Shards share an epoch only if their builds are
/// equal.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Build {
    pub release: String,
    /// The version of the rules, which rises whenever the same inputs would give another history.
    pub rules: u32,
    /// The code that a user's program adds.
    pub registry: Vec<String>,
    /// The edition of the content that the shard runs.
    #[serde(default)]
    pub content: u64,
    /// A fingerprint of the secret by which shards know each other, or 0 if they use the store's
    /// credentials.
    #[serde(default)]
    pub peers: u64,
}

impl Build {
    /// Whether this build can replay a journal that `other` wrote.
    pub(crate) fn plays_like(&self, other: &Build) -> bool {
        self.rules == other.rules && other.registry.iter().all(|it| self.registry.contains(it))
    }
}

/// The store's record of the current epoch and of who leads it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Lease {
    pub epoch: u64,
    /// The leader, which holds the lease for as long as it is a live member.
    pub holder: Option<ShardId>,
    /// The build that last ran the world.
    pub build: Build,
    /// The journal before this tick was written under other rules, or other content.
    pub rules_since: Tick,
    /// Why no epoch may begin until an operator says so.
    pub halted: Option<String>,
    /// This is set when the epoch has come to an orderly end.
    pub ending: Option<RunEnding>,
    /// The last shard number that was given out.
    pub enrolled: ShardId,
    #[serde(default)]
    pub timeline: Timeline,
}

/// Identifies one history of a world. The world takes a new timeline whenever it goes back, or is
/// copied.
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
    /// Every transaction reads the ancestors, so only a few are kept.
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

    /// Returns the tick before which this timeline and the timeline `other` are known to be the
    /// same.
    pub fn shared_until(&self, other: u64) -> Tick {
        if other == self.id {
            return Tick::NEVER;
        }
        let ancestor = self.ancestors.iter().find(|ancestor| ancestor.id == other);
        ancestor.map_or(Tick(0), |ancestor| ancestor.shared_until)
    }
}

/// The state in which an epoch came to an orderly end.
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
    /// How many appends there have been.
    pub appends: u64,
    /// The next entry's position.
    pub entries: u64,
    /// No served tick has run, and no entry lies, at or after this tick.
    pub horizon: Tick,
    /// By the store's clock, when the world was last known to be served.
    pub served_at_ms: Option<u64>,
    pub pace: Pace,
    /// The same time as `served_at_ms`, by the clock of the machine that served the world.
    #[serde(default)]
    pub served_at_host_ms: Option<u64>,
    /// The real time for which the world has been served. No wall clock counts towards it.
    #[serde(default)]
    pub uptime_ms: u64,
    /// The ticks before this are an outage: they take no input, and are shown to nobody.
    #[serde(default)]
    pub outage_until: Tick,
}

/// Whether and how fast the world runs, as operators have set it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pace {
    pub paused: bool,
    /// How many simulated seconds pass in a real one, while the world is served.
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
    /// A hash of the command. It is `None` after a restore, which knows only that the command was
    /// taken.
    pub fingerprint: Option<u64>,
    /// The head's `uptime_ms` when the command was taken.
    #[serde(default)]
    pub uptime_ms: u64,
}

/// Describes a checkpoint. The manifest is written last, so a checkpoint that has one is whole.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Manifest {
    pub id: CheckpointId,
    pub tick: Tick,
    /// The expected cost of each partition.
    pub weights: Vec<u64>,
    /// The earlier checkpoint that its parts may be deltas of. The store sets this at the commit.
    #[serde(default)]
    pub base: Option<CheckpointId>,
}

/// The events of some ticks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Block {
    pub from: Tick,
    pub until: Tick,
    /// One run for each worker that had events, each in the order of the event log. Events outside
    /// the block's ticks are ignored, so a block is cut by changing `from` or `until`.
    pub runs: Vec<Packed>,
}

impl Block {
    /// Returns the block without its ticks before `tick`.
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

/// How far back the store keeps its history, in ticks before the newest checkpoint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Retention {
    /// How far back checkpoints and the journal are kept. The newest two checkpoints are always
    /// kept.
    pub history: u64,
    /// How far back events are kept. `None` keeps all of them.
    pub events: Option<u64>,
}

/// What a shard says of itself at each heartbeat.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub id: ShardId,
    /// The address at which the shard's peers reach it.
    pub address: String,
    pub pid: u32,
    pub threads: usize,
    pub build: Build,
    pub lease_ms: u64,
    /// The time of the last heartbeat, which the store sets from its own clock. It changes at every
    /// heartbeat.
    pub seen_at_ms: u64,
    pub draining: bool,
    /// The peers to which the shard has a link.
    pub linked: BTreeSet<ShardId>,
    /// The last epoch in which the shard could not go on.
    pub broken_epoch: u64,
    /// A description of each of the shard's actors that is stuck in a turn.
    pub hung: Vec<String>,
    /// Only the leader gives an overview.
    pub overview: Option<Overview>,
    /// Why the shard's requests to the store fail, if they do.
    #[serde(default)]
    pub store_trouble: Option<String>,
}

/// The leader's account of how the world is running.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Overview {
    pub tick: Tick,
    /// Why no ticks are run, if none are.
    pub waiting: Option<String>,
    pub holdings: BTreeMap<ShardId, ShardLoad>,
    /// The actors in quarantine, each with the number of messages that are held for it.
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
    /// The event log holds the events before this tick.
    #[serde(rename = "chronicled")]
    pub events_until: Tick,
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
    /// The time that the shard's partitions spend in turns, in cores.
    pub load: f64,
}

/// The verdict on an admin request: what was done, or why it was not.
pub type AdminResult = Result<String, String>;

/// An operator's request, left in the store for the shards to find.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct AdminRequest {
    pub id: u64,
    pub asked_at_ms: u64,
    #[serde(rename = "verb")]
    pub admin_op: AdminOp,
    pub verdict: Option<AdminResult>,
    /// The request's outcome, written with the append that carries it out. A later leader then
    /// gives this verdict, and does not carry the request out again.
    #[serde(default)]
    pub journalled: Option<String>,
}

/// What an admin request asks for.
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
    /// Runs this many ticks, and then pauses the world.
    Step(u64),
}

/// Tokens that are no longer taken.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Revocation {
    /// One token, by a hash of its header and claims.
    Token(u64),
    /// The tokens of a role and a subject that were issued up to a time, in ms since 1970.
    Subject { role: String, subject: String, until_ms: u64 },
    /// All tokens that were issued up to a time, in ms since 1970.
    All { until_ms: u64 },
}
