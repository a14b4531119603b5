//! Tells every worker of the cluster what this shard's gateway watches, so that whoever holds an actor answers.

use std::collections::BTreeMap;

use orrery_kernel::Protocol;
use orrery_store::ShardId;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::UnboundedSender;

use crate::mesh::PeerQueues;
use crate::worker_pool::{Delivery, WorkerQueues};
use crate::{ShardEvent, Watch, WatchBatch};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum WatchChange {
    Put(Vec<Watch>),
    Remove(u64),
    RemoveAll,
}

/// Between the relays of two shards.
#[derive(Serialize, Deserialize)]
pub(crate) enum Relayed {
    Change(WatchChange),
    WatchBatch(WatchBatch),
}

pub(crate) struct Relay<P: Protocol> {
    pub me: ShardId,
    pub queues: WorkerQueues<P>,
    pub peer_queues: PeerQueues,
    pub gateway: UnboundedSender<ShardEvent>,
    pub watches: BTreeMap<u64, Watch>,
}

impl<P: Protocol> Relay<P> {
    pub fn tell_gateway(&self, shard_events: ShardEvent) {
        let _ = self.gateway.send(shard_events);
    }

    /// From this shard's own gateway.
    pub fn change(&mut self, change: WatchChange) {
        match &change {
            WatchChange::Put(watches) => {
                self.watches.extend(watches.iter().map(|it| (it.key, it.clone())))
            }
            WatchChange::Remove(key) => drop(self.watches.remove(key)),
            WatchChange::RemoveAll => self.watches.clear(),
        }
        let relayed = Relayed::Change(change);
        for peer in self.peer_queues.peers() {
            self.peer_queues.relay(peer, &relayed);
        }
        self.hear(self.me, relayed);
    }

    pub fn hear(&self, from: ShardId, relayed: Relayed) {
        match relayed {
            Relayed::WatchBatch(batch) => self.tell_gateway(ShardEvent::WatchBatch(batch)),
            Relayed::Change(change) => {
                for queue in self.queues.iter() {
                    drop(queue.send(Delivery::Watches(from, change.clone())));
                }
            }
        }
    }

    pub fn linked(&self, peer: ShardId) {
        self.peer_queues.relay(
            peer,
            &Relayed::Change(WatchChange::Put(self.watches.values().cloned().collect())),
        );
    }

    pub fn unlinked(&self, peer: ShardId) {
        self.hear(peer, Relayed::Change(WatchChange::RemoveAll));
    }
}
