//! The names that go into a zone's views. Players' names are asked for as their ships appear.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use orrery_kernel::Id;
use orrery_model::sight::ActorQuery;
use orrery_model::{FactionId, Name, ZoneId};
use orrery_replication::Names;

use crate::state::Gateway;
use crate::util::lock;

/// With more names than this, all are forgotten. A frame keeps those of the ships that it has.
const MAX_NAMES: usize = 50_000;

pub(super) struct ZoneNames {
    gateway: Arc<Gateway>,
    /// A name is `None` while it is being asked for, and if the player has been deleted.
    players: Arc<Mutex<HashMap<Id, Option<Name>>>>,
    /// This is set when a player's name has come.
    learnt: Arc<AtomicBool>,
}

impl ZoneNames {
    pub fn new(gateway: Arc<Gateway>) -> ZoneNames {
        ZoneNames { gateway, players: Default::default(), learnt: Default::default() }
    }

    /// Whether a name has come since the last call.
    pub fn has_learnt_more(&self) -> bool {
        self.learnt.swap(false, Relaxed)
    }

    fn ask(&self, player: Id) {
        let shard_client = self.gateway.shard_client.clone();
        let players = self.players.clone();
        let learnt = self.learnt.clone();
        tokio::spawn(async move {
            match shard_client.ask(player, ActorQuery::PlayerName).await {
                Ok(answer) => lock(&players).insert(player, answer.map(|(_, name)| name)),
                // The next update of the frame asks again.
                Err(_) => lock(&players).remove(&player),
            };
            learnt.store(true, Relaxed);
        });
    }
}

impl Names for ZoneNames {
    fn zone(&self, zone: ZoneId) -> String {
        self.gateway.map().zone_name(zone)
    }

    fn faction(&self, faction: FactionId) -> String {
        self.gateway.map().faction_name(faction)
    }

    fn player(&self, player: Id) -> Option<String> {
        let mut players = lock(&self.players);
        if players.len() > MAX_NAMES {
            players.clear();
        }
        let name = players.entry(player).or_insert_with(|| {
            self.ask(player);
            None
        });
        name.as_ref().map(Name::to_string)
    }
}
