//! What all of a gateway's connections share: the links to the shard and the store, and what was
//! last read through them.

pub(crate) mod accounts;
pub(crate) mod belongings;
pub(crate) mod controls;
pub(crate) mod dilation;
mod health;
pub(crate) mod map;
pub(crate) mod presence;
pub(crate) mod revoked;
pub(crate) mod shard_client;
pub(crate) mod store_link;

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use accounts::AccountCopy;
use controls::ControlsQueue;
use map::{GalaxyMap, LazyMap};
use orrery_galaxy::Galaxy;
use orrery_kernel::Id;
use orrery_model::sight::{ActorQuery, Registration};
use orrery_model::{COORDINATOR, REGISTRAR, ZoneId};
use orrery_protocol::wire::{Code, PlainPong, Pong, Problem};
use orrery_shard::{ShardHandle, StoreClient};
use orrery_store::ShardId;
use orrery_telemetry::Telemetry;
use presence::OnlinePlayers;
use shard_client::{ANSWER_TIMEOUT, RawUpdate, ShardClient, WatchGuard, unanswered};
use store_link::StoreLink;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::problem::{Result, not_found, problem};
use crate::settings::GatewaySettings;
use crate::util::seldom;
use crate::util::weak_cache::WeakCache;

/// A gateway's access to the galaxy. It knows nothing of clients' tokens, subscriptions or sockets.
pub(crate) struct Gateway {
    pub settings: GatewaySettings,
    pub galaxy: Galaxy,
    pub shard: ShardId,
    pub shard_client: Arc<ShardClient>,
    pub store: StoreLink,
    pub online_players: OnlinePlayers,
    pub controls: ControlsQueue,
    pub telemetry: Arc<Telemetry>,
    /// The time when enough shards of this one's build stood by to take over from all the others.
    standby_complete_at: OnceLock<Instant>,
    accounts: WeakCache<Id, AccountCopy>,
    map: watch::Receiver<Option<Arc<LazyMap>>>,
    _map_watch: WatchGuard,
    is_draining: watch::Sender<bool>,
    /// This channel changes whenever the store is found to have gone back.
    went_back: watch::Sender<()>,
}

impl Gateway {
    pub fn new(
        settings: GatewaySettings,
        galaxy: Galaxy,
        shard: ShardId,
        shard_handle: ShardHandle,
        store: StoreClient,
        telemetry: Arc<Telemetry>,
    ) -> Gateway {
        let shard_client = ShardClient::new(shard_handle);
        let (map_sender, map) = watch::channel(None);
        let on_chart = move |update: RawUpdate| {
            if let Some(map) = LazyMap::of(update) {
                map_sender.send_replace(Some(Arc::new(map)));
            }
        };
        Gateway {
            map,
            _map_watch: shard_client.watch(
                COORDINATOR,
                &ActorQuery::Chart,
                Duration::ZERO,
                on_chart,
            ),
            store: StoreLink::start(store),
            settings,
            galaxy,
            shard,
            shard_client,
            telemetry,
            online_players: Default::default(),
            controls: Default::default(),
            standby_complete_at: Default::default(),
            accounts: Default::default(),
            is_draining: Default::default(),
            went_back: Default::default(),
        }
    }

    /// Forgets what was read in this epoch and earlier ones, which the store has lost.
    pub fn forget_epochs_until(&self, last_epoch: u64) {
        self.shard_client.disown_until(last_epoch);
        self.accounts.clear();
    }

    /// Ends all the work that runs under [`Self::unless_gone_back`]: every connection and request.
    pub fn announce_gone_back(&self) {
        self.went_back.send_replace(());
    }

    /// Gives up `work` if the store goes back, since what the work has read may be void.
    pub async fn unless_gone_back<T>(
        &self,
        work: impl Future<Output = T>,
    ) -> std::result::Result<T, Problem> {
        let mut went_back = self.went_back.subscribe();
        tokio::select! {
            biased;
            _ = seldom(went_back.changed()) => {
                Err(problem(Code::Unavailable, "the galaxy has gone back; connect again"))
            }
            result = work => Ok(result),
        }
    }

    pub fn start_draining(&self) {
        self.is_draining.send_replace(true);
    }

    pub fn is_draining(&self) -> bool {
        *self.is_draining.borrow()
    }

    pub async fn until_draining(&self) {
        let _ = self.is_draining.subscribe().wait_for(|it| *it).await;
    }

    /// Returns the first tick whose events are not yet stored, if the store has ever answered.
    pub fn stored_tick(&self) -> Option<u64> {
        self.store.latest().ok().map(|view| view.event_range.until.0)
    }

    pub async fn pong(&self, id: u64) -> Result<Pong> {
        let pace = self.store.latest()?.head.pace;
        let speed = if pace.paused { 0.0 } else { pace.speed };
        Ok(PlainPong { id, tick: self.shard_client.tick().await?.0, speed }.build())
    }

    pub fn max_rewind_steps(&self) -> u32 {
        let settings = self.galaxy.settings();
        settings.players.max_rewind_steps(1.0 / f64::from(settings.tick_rate)).into()
    }

    pub fn has_map(&self) -> bool {
        self.map.borrow().is_some()
    }

    /// Waits for a map, and for a view of the store, that are not of a lost timeline.
    pub async fn await_map(&self) -> Result<()> {
        self.check_not_standing_by()?;
        let epoch = self.shard_client.first_valid_epoch();
        let both = async {
            let is_valid = |map: &Arc<LazyMap>| map.update.epoch >= epoch;
            let _ = self.map.clone().wait_for(|map| map.as_ref().is_some_and(is_valid)).await;
            self.store.wait_for(|view| view.lease.epoch >= epoch).await;
        };
        timeout(ANSWER_TIMEOUT, both).await.map_err(|_| unanswered())
    }

    /// Returns the latest map. [`Self::await_map`] must have succeeded first.
    pub fn map(&self) -> Arc<GalaxyMap> {
        let latest = self.map.borrow().clone();
        latest.expect("every reader has waited for it").get()
    }

    /// Returns the first map that passes a test, or the latest if none soon does. News of a new
    /// system can reach a gateway a moment before the map that has it.
    pub async fn map_that(&self, test: impl Fn(&GalaxyMap) -> bool) -> Arc<GalaxyMap> {
        const PATIENCE: Duration = Duration::from_secs(1);
        let passes = |map: &Option<Arc<LazyMap>>| map.as_ref().is_some_and(|it| test(&it.get()));
        let _ = timeout(PATIENCE, async { self.map.clone().wait_for(passes).await.is_ok() }).await;
        self.map()
    }

    /// Waits until a system has been removed.
    pub async fn until_removed(&self, zone: ZoneId) {
        // Decoding every chart would take long in a large galaxy, whose chart changes often.
        const INTERVAL: Duration = Duration::from_secs(2);
        loop {
            tokio::time::sleep(INTERVAL).await;
            if !self.map().chart.atlas.has(zone) {
                return;
            }
        }
    }

    pub fn zone(&self, name: &str) -> Result<ZoneId> {
        self.map().zone(name).ok_or_else(|| not_found("system", name))
    }

    pub fn account(&self, id: Id) -> Arc<AccountCopy> {
        self.accounts.get_or(id, || AccountCopy::watch(id, &self.shard_client))
    }

    pub async fn registration(&self, name: &str) -> Result<Option<Registration>> {
        let query = ActorQuery::Registration(name.into());
        let (_, registration) = self.shard_client.ask_expecting_answer(REGISTRAR, query).await?;
        Ok(registration)
    }

    /// Returns a player's account, once it has the player's state.
    pub async fn player(&self, id: Id) -> Result<Arc<AccountCopy>> {
        let account = self.account(id);
        timeout(ANSWER_TIMEOUT, account.player_state.clone().wait_for(Option::is_some))
            .await
            .map(drop)
            .map_err(|_| unanswered())?;
        Ok(account)
    }
}
