//! Keeps the registrar's record of who is connected true, for this gateway and for those that have
//! gone.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use orrery_kernel::{Id, Tick};
use orrery_model::sight::ActorQuery;
use orrery_model::{Input, REGISTRAR};
use orrery_store::ShardId;

use crate::state::Gateway;
use crate::state::shard_client::RawUpdate;
use crate::util::lock;

const PERIOD: Duration = Duration::from_millis(50);
/// A shard counts as gone once it has been missing for this long. Every shard looks gone for a
/// moment after the store was away, and the delay also gives clients time to find another shard.
const GONE_AFTER: Duration = Duration::from_secs(3);

/// The registrar's record of the players that are connected to each shard.
type Sessions = BTreeMap<ShardId, BTreeSet<Id>>;

/// How many connections each player has here.
#[derive(Clone, Default)]
pub(crate) struct OnlinePlayers(Arc<Mutex<BTreeMap<Id, usize>>>);

/// Counts one connection of a player until it is dropped.
pub(crate) struct OnlineGuard {
    online_players: OnlinePlayers,
    player: Id,
}

impl OnlinePlayers {
    pub fn add_connection(&self, player: Id) -> OnlineGuard {
        *lock(&self.0).entry(player).or_default() += 1;
        OnlineGuard { online_players: self.clone(), player }
    }

    pub fn players(&self) -> BTreeSet<Id> {
        lock(&self.0).keys().copied().collect()
    }
}

impl Drop for OnlineGuard {
    fn drop(&mut self) {
        let mut online_players = lock(&self.online_players.0);
        match online_players.get_mut(&self.player) {
            Some(count @ 2..) => *count -= 1,
            _ => drop(online_players.remove(&self.player)),
        }
    }
}

/// Compares the registrar's record with the facts and corrects it, so nothing depends on one
/// message getting through. A shard that is draining leaves its record as it is, since its clients
/// are on their way to another.
pub(crate) async fn sync_with_registrar(gateway: &Gateway) {
    let latest = Arc::new(Mutex::new(None::<Arc<(Tick, Sessions)>>));
    let recorded = latest.clone();
    let on_update = move |update: RawUpdate| {
        *lock(&recorded) = update.decode().map(|it| Arc::new((update.tick, it)))
    };
    let _watch_guard =
        gateway.shard_client.watch(REGISTRAR, &ActorQuery::Sessions, PERIOD, on_update);
    let mut last_sent = None;
    let mut missing_since = BTreeMap::<ShardId, Instant>::new();
    while !gateway.is_draining() {
        let record = lock(&latest).clone();
        let view = gateway.store.latest();
        if let Some((tick, sessions)) = record.as_deref()
            && Some(*tick) > last_sent
            && let Ok(view) = view
        {
            let is_missing =
                |shard: ShardId| shard != gateway.shard && view.live_member(shard).is_none();
            missing_since.retain(|&shard, _| sessions.contains_key(&shard) && is_missing(shard));
            for &shard in sessions.keys().filter(|&&shard| is_missing(shard)) {
                missing_since.entry(shard).or_insert_with(Instant::now);
            }
            let online = gateway.online_players.players();
            let correction = if online != *sessions.get(&gateway.shard).unwrap_or(&BTreeSet::new())
            {
                Some((gateway.shard, online))
            } else {
                let gone = missing_since.iter().find(|(_, since)| since.elapsed() > GONE_AFTER);
                gone.map(|(&shard, _)| (shard, BTreeSet::new()))
            };
            if let Some((shard, players)) = correction {
                let input = Input::Sessions(Box::new((shard, players.into_iter().collect())));
                last_sent = Some(gateway.shard_client.journal(REGISTRAR, &input).await);
            }
        }
        tokio::time::sleep(PERIOD).await;
    }
}
