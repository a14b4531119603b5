//! Keeps the registrar's record of who is connected true, for this gateway and for those that have gone.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use orrery_kernel::{Id, Tick};
use orrery_model::sight::ActorQuery;
use orrery_model::{Input, REGISTRAR};
use orrery_store::ShardId;

use crate::gateway::Gateway;
use crate::lock;
use crate::shard_client::RawUpdate;

const PERIOD: Duration = Duration::from_millis(50);
/// After the store was away every shard looks gone for a moment. It also gives clients time to find another.
const GONE_AFTER: Duration = Duration::from_secs(3);

type Sessions = BTreeMap<ShardId, BTreeSet<Id>>;

/// How many connections each player has here.
#[derive(Clone, Default)]
pub(crate) struct OnlinePlayers(Arc<Mutex<BTreeMap<Id, usize>>>);

pub(crate) struct OnlineGuard(OnlinePlayers, Id);

impl OnlinePlayers {
    pub fn attend(&self, player: Id) -> OnlineGuard {
        *lock(&self.0).entry(player).or_default() += 1;
        OnlineGuard(self.clone(), player)
    }

    pub fn players(&self) -> BTreeSet<Id> {
        lock(&self.0).keys().copied().collect()
    }
}

impl Drop for OnlineGuard {
    fn drop(&mut self) {
        let mut online_players = lock(&self.0.0);
        match online_players.get_mut(&self.1) {
            Some(count @ 2..) => *count -= 1,
            _ => drop(online_players.remove(&self.1)),
        }
    }
}

/// It compares and corrects, so nothing depends on one message getting through. A shard that is
/// draining leaves its record as it is, since its clients are on their way to another.
pub(crate) async fn keep_roll(gateway: &Gateway) {
    let latest = Arc::new(Mutex::new(None::<Arc<(Tick, Sessions)>>));
    let recorded = latest.clone();
    let hear =
        move |seen: RawUpdate| *lock(&recorded) = seen.open().map(|it| Arc::new((seen.tick, it)));
    let _watching = gateway.shard_client.watch(REGISTRAR, &ActorQuery::Sessions, PERIOD, hear);
    let mut last_sent = None;
    let mut missed_since = BTreeMap::new();
    while !gateway.is_draining() {
        let record = lock(&latest).clone();
        let view = gateway.store.latest();
        if let (Some((_, sessions)), Ok(view)) =
            (record.as_deref().filter(|it| Some(it.0) > last_sent), view)
        {
            let missing = sessions
                .keys()
                .filter(|&&it| it != gateway.shard && view.live_member(it).is_none());
            missed_since = missing
                .map(|&it| (it, missed_since.get(&it).copied().unwrap_or_else(Instant::now)))
                .collect();
            let gone = missed_since
                .iter()
                .find(|it| it.1.elapsed() > GONE_AFTER)
                .map(|it| (*it.0, BTreeSet::new()));
            let own = Some(gateway.online_players.players())
                .filter(|it| it != sessions.get(&gateway.shard).unwrap_or(&BTreeSet::new()));
            if let Some((shard, players)) = own.map(|it| (gateway.shard, it)).or(gone) {
                let input = Input::Sessions(Box::new((shard, players.into_iter().collect())));
                last_sent = Some(gateway.shard_client.journal(REGISTRAR, &input).await);
            }
        }
        tokio::time::sleep(PERIOD).await;
    }
}
