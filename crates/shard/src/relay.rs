//! Tells every worker of the cluster what this shard's port watches, so that whoever holds an actor answers.

use std::collections::BTreeMap;

use orrery_kernel::Protocol;
use orrery_store::ShardId;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::UnboundedSender;

use crate::crew::{Delivery, Doors};
use crate::mesh::Outlets;
use crate::{Bulletin, Tidings, Watch};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Change {
    Put(Vec<Watch>),
    Remove(u64),
    RemoveAll,
}

/// Between the relays of two shards.
#[derive(Serialize, Deserialize)]
pub(crate) enum Relayed {
    Change(Change),
    Bulletin(Bulletin),
}

pub(crate) struct Relay<P: Protocol> {
    pub me: ShardId,
    pub doors: Doors<P>,
    pub outlets: Outlets,
    pub port: UnboundedSender<Tidings>,
    pub watches: BTreeMap<u64, Watch>,
}

impl<P: Protocol> Relay<P> {
    pub fn tell_port(&self, tidings: Tidings) {
        let _ = self.port.send(tidings);
    }

    /// From this shard's own port.
    pub fn change(&mut self, change: Change) {
        match &change {
            Change::Put(watches) => {
                self.watches.extend(watches.iter().map(|it| (it.key, it.clone())))
            }
            Change::Remove(key) => drop(self.watches.remove(key)),
            Change::RemoveAll => self.watches.clear(),
        }
        let relayed = Relayed::Change(change);
        self.outlets.peers().into_iter().for_each(|peer| self.outlets.relay(peer, &relayed));
        self.hear(self.me, relayed);
    }

    pub fn hear(&self, from: ShardId, relayed: Relayed) {
        match relayed {
            Relayed::Bulletin(bulletin) => self.tell_port(Tidings::Bulletin(bulletin)),
            Relayed::Change(change) => self
                .doors
                .iter()
                .for_each(|door| drop(door.send(Delivery::Watches(from, change.clone())))),
        }
    }

    pub fn linked(&self, peer: ShardId) {
        self.outlets
            .relay(peer, &Relayed::Change(Change::Put(self.watches.values().cloned().collect())));
    }

    pub fn unlinked(&self, peer: ShardId) {
        self.hear(peer, Relayed::Change(Change::RemoveAll));
    }
}
