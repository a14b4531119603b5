//! Tells every worker of the cluster what this shard's gateway watches, so that whoever holds an actor answers.

use std::collections::BTreeMap;

use orrery_kernel::Protocol;
use orrery_store::ShardId;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::UnboundedSender;

use crate::mesh::PeerQueues;
use crate::worker_pool::{Delivery, WorkerQueues};
use crate::{ShardEvent, Watch};

/// A change to the set of watches that one gateway has.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum WatchChange {
    Put(Vec<Watch>),
    Remove(u64),
    RemoveAll,
}

/// Carries the watches of this shard's gateway to all workers, and their answers back.
pub(crate) struct Relay<P: Protocol> {
    pub me: ShardId,
    pub queues: WorkerQueues<P>,
    pub peer_queues: PeerQueues,
    pub gateway: UnboundedSender<ShardEvent>,
    /// The gateway's current watches by key, which are sent to each peer that is newly linked.
    pub watches: BTreeMap<u64, Watch>,
}

impl<P: Protocol> Relay<P> {
    pub fn tell_gateway(&self, event: ShardEvent) {
        let _ = self.gateway.send(event);
    }

    /// Applies a change from this shard's own gateway, and sends it to every worker of the cluster.
    pub fn change(&mut self, change: WatchChange) {
        match &change {
            WatchChange::Put(watches) => {
                self.watches.extend(watches.iter().map(|it| (it.key, it.clone())))
            }
            WatchChange::Remove(key) => drop(self.watches.remove(key)),
            WatchChange::RemoveAll => self.watches.clear(),
        }
        for peer in self.peer_queues.peers() {
            self.peer_queues.relay(peer, &change);
        }
        self.receive(self.me, change);
    }

    /// Tells this shard's workers of a change from the gateway of the shard `from`.
    pub fn receive(&self, from: ShardId, change: WatchChange) {
        for queue in &self.queues {
            let _ = queue.send(Delivery::Watches(from, change.clone()));
        }
    }

    pub fn linked(&self, peer: ShardId) {
        self.peer_queues.relay(peer, &WatchChange::Put(self.watches.values().cloned().collect()));
    }

    pub fn unlinked(&self, peer: ShardId) {
        self.receive(peer, WatchChange::RemoveAll);
    }
}
