//! How a gateway reaches its shard, and through that shard the whole cluster.

use std::sync::Arc;
use std::time::Duration;

use orrery_cluster::{ClientCommand, JournalAnswer, NodeEvent, RunError};
use orrery_kernel::{Id, Tick};
use orrery_store::ShardId;
use orrery_telemetry::Telemetry;
use serde::{Deserialize, Serialize};
use tokio::sync::OwnedSemaphorePermit;
use tokio::sync::mpsc::UnboundedReceiver;

use crate::shard_loop::{Inbound, Inbox};
use crate::store_client::StoreClient;
use crate::watch::relay::WatchChange;

/// Starts a gateway on a shard. The value that it returns is dropped when the shard ends.
pub type GatewayFactory = Arc<dyn Fn(GatewayLink) -> Result<Box<dyn Send>, RunError> + Send + Sync>;

/// Everything that a shard gives to its gateway.
pub struct GatewayLink {
    pub shard: ShardId,
    pub shard_handle: ShardHandle,
    pub shard_events: UnboundedReceiver<ShardEvent>,
    pub store: StoreClient,
    pub telemetry: Arc<Telemetry>,
}

/// Sends commands and watches to a shard.
#[derive(Clone)]
pub struct ShardHandle(pub(crate) Inbox);

impl ShardHandle {
    /// Submits a command to the journal. The answer may be lost if a shard dies, and sending the
    /// command again is safe.
    pub fn submit(&self, command: ClientCommand) {
        let _ = self.0.send(Inbound::Event(NodeEvent::Command(command)));
    }

    /// Starts a watch, which replaces any watch with the same key, and lasts through moves and
    /// crashes.
    pub fn watch(&self, watch: Watch) {
        let _ = self.0.send(Inbound::Watches(WatchChange::Put(vec![watch])));
    }

    /// Ends the watch with this key.
    pub fn forget(&self, key: u64) {
        let _ = self.0.send(Inbound::Watches(WatchChange::Remove(key)));
    }
}

/// A standing question about an actor. It is answered at once, and again whenever the answer may have changed.
#[derive(Clone, Serialize, Deserialize)]
pub struct Watch {
    pub key: u64,
    /// This number comes back with each answer, to tell it from answers to an earlier watch with
    /// the same key.
    pub edition: u32,
    pub actor: Id,
    pub question: Arc<[u8]>,
    /// The least time between two answers.
    pub pause: Duration,
    /// Whether the answer can change without the actor taking a turn.
    pub is_polled: bool,
}

/// What a shard tells its gateway.
pub enum ShardEvent {
    Answer(JournalAnswer),
    WatchBatch(WatchBatch),
    /// The long turns of one of this shard's workers since its last such report, each with its
    /// actor.
    LongTurns(Vec<(Id, Duration)>),
    /// The shard is handing over its work, and will end.
    Draining,
    /// Why the shard's requests to the store fail, or `None` once they no longer do.
    StoreTrouble(Option<String>),
    /// The store has lost part of the history. What this epoch and earlier ones showed is void.
    WentBack {
        epoch: u64,
    },
}

/// One worker's answers to a gateway's watches. After a move, the batches of two workers can
/// overtake each other.
#[derive(Serialize, Deserialize)]
pub struct WatchBatch {
    pub shard: ShardId,
    pub epoch: u64,
    /// The first tick that has not run.
    pub tick: Tick,
    pub updates: Vec<WatchUpdate>,
    /// Dropping the batch lets its sender send another.
    #[serde(skip)]
    pub(crate) _permit: Option<OwnedSemaphorePermit>,
}

impl WatchBatch {
    /// How many batches a worker, or a link, may have waiting for one gateway. A gateway that falls
    /// further behind gets fewer answers, each of which tells all that has changed since the last.
    pub(crate) const MAX_UNREAD: usize = 16;
}

#[derive(Serialize, Deserialize)]
pub struct WatchUpdate {
    pub key: u64,
    pub edition: u32,
    /// The encoded answer, which is empty if there is no such actor.
    #[serde(with = "serde_bytes")]
    pub answer: Vec<u8>,
}
