//! One gateway: what its connections share, and the work that it does unasked.

use std::net::SocketAddr;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use orrery_cluster::RunError;
use orrery_galaxy::Galaxy;
use orrery_kernel::Id;
use orrery_model::sight::{ActorQuery, Registration};
use orrery_model::{COORDINATOR, Input, REGISTRAR, ZoneId};
use orrery_shard::{GatewayFactory, GatewayLink, ShardEvent};
use orrery_store::ShardId;
use orrery_telemetry::Telemetry;
use tokio::runtime::Runtime;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::accounts::AccountCopy;
use crate::dilation::{self, Governor};
use crate::event_log::EventLogReader;
use crate::feeds::{GalaxyFeed, ZoneFeed};
use crate::limits::Limits;
use crate::lobby::Lobby;
use crate::map::{GalaxyMap, LazyMap};
use crate::presence::{self, OnlinePlayers};
use crate::problem::{Result, not_found, problem};
use crate::shard_client::{PATIENCE, RawUpdate, ShardClient, Watching, unanswered};
use crate::store_link::{StoreLink, store_away};
use crate::tokens::Claims;
use crate::weak_cache::WeakCache;
use crate::wire::{Code, Problem};
use crate::{GatewaySettings, TokenKeys, listeners};

pub(crate) struct Gateway {
    pub settings: GatewaySettings,
    pub galaxy: Galaxy,
    pub shard: ShardId,
    pub shard_client: Arc<ShardClient>,
    pub store: StoreLink,
    pub event_log: EventLogReader,
    pub token_keys: TokenKeys,
    pub limits: Limits,
    pub lobby: Arc<Lobby>,
    pub online_players: OnlinePlayers,
    pub zone_feeds: WeakCache<Id, ZoneFeed>,
    pub galaxy_feed: WeakCache<(), GalaxyFeed>,
    pub telemetry: Arc<Telemetry>,
    /// Subscriptions to zones.
    pub zone_views: AtomicU64,
    /// When enough shards of this one's build stood by to take over from all the others.
    pub standby_complete_at: OnceLock<Instant>,
    accounts: WeakCache<Id, AccountCopy>,
    map: watch::Receiver<Option<Arc<LazyMap>>>,
    _map_watch: Watching,
    is_draining: watch::Sender<bool>,
    /// Changes whenever the store is found to have gone back.
    went_back: watch::Sender<()>,
}

/// Stops the gateway when dropped.
struct Running(Option<Runtime>, Arc<Gateway>);

impl Drop for Running {
    fn drop(&mut self) {
        let runtime = self.0.take().expect("it is dropped once");
        let gateway = &self.1;
        gateway.is_draining.send_replace(true);
        // A moment for each connection to be told.
        let all_gone = gateway.lobby.until_none_is_admitted();
        runtime.block_on(async { drop(timeout(Duration::from_millis(300), all_gone).await) });
        runtime.shutdown_timeout(Duration::from_millis(100));
    }
}

/// Gives a shard a gateway.
pub fn gateway_factory(galaxy: Galaxy, settings: GatewaySettings) -> GatewayFactory {
    Arc::new(move |GatewayLink { shard, shard_handle, shard_events, store, telemetry }| {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().thread_name("gateway").enable_all().build();
        let runtime = runtime
            .map_err(|error| RunError::Host(format!("cannot start the gateway: {error}")))?;
        let shard_client = ShardClient::new(shard_handle);
        let (redraw, map) = watch::channel(None);
        let hear_chart = move |seen: RawUpdate| {
            if let Some(map) = LazyMap::of(seen) {
                redraw.send_replace(Some(Arc::new(map)));
            }
        };
        let gateway = Arc::new(Gateway {
            map,
            _map_watch: shard_client.watch(
                COORDINATOR,
                &ActorQuery::Chart,
                Duration::ZERO,
                hear_chart,
            ),
            store: StoreLink::start(store),
            token_keys: TokenKeys::new(&settings.secrets.secret)
                .also_taking(settings.second_secret.as_deref()),
            limits: Limits::new(settings.rate),
            lobby: Lobby::new(settings.most_connections),
            settings: settings.clone(),
            galaxy: galaxy.clone(),
            shard,
            shard_client,
            telemetry,
            event_log: Default::default(),
            online_players: Default::default(),
            zone_feeds: Default::default(),
            galaxy_feed: Default::default(),
            zone_views: Default::default(),
            standby_complete_at: Default::default(),
            accounts: Default::default(),
            is_draining: Default::default(),
            went_back: Default::default(),
        });
        runtime.block_on(async { gateway.listen() })?;
        runtime.spawn(gateway.clone().hear(shard_events));
        runtime.spawn(gateway.clone().work());
        Ok(Box::new(Running(Some(runtime), gateway)))
    })
}

impl Gateway {
    fn listen(self: &Arc<Self>) -> std::result::Result<(), RunError> {
        let failure = |address: SocketAddr, cause: &dyn std::fmt::Display| {
            RunError::Host(format!("cannot listen on {address}: {cause}"))
        };
        if let Some(address) = self.settings.metrics_listen {
            listeners::open_metrics(self, address).map_err(|cause| failure(address, &cause))?;
        }
        listeners::open(self).map_err(|cause| failure(self.settings.listen, &cause))
    }

    async fn work(self: Arc<Self>) {
        let keep_roll = async {
            // It begins afresh whenever the store has gone back.
            while self.unless_gone_back(presence::keep_roll(&self)).await.is_err() {}
        };
        tokio::join!(self.store.follow(), keep_roll, self.note_complete_standby());
    }

    async fn hear(self: Arc<Self>, mut shard_events: UnboundedReceiver<ShardEvent>) {
        let mut governor = Governor::new(self.galaxy.settings().tick_rate);
        while let Some(shard_events) = shard_events.recv().await {
            match shard_events {
                ShardEvent::Answer(answer) => self.shard_client.answered(answer),
                ShardEvent::WatchBatch(batch) => self.shard_client.hear(batch),
                ShardEvent::LongTurns(turns) => self.dilate(turns, &mut governor),
                ShardEvent::Draining => drop(self.is_draining.send_replace(true)),
                ShardEvent::StoreTrouble(trouble) => self.store.note_shard_trouble(trouble),
                ShardEvent::WentBack { epoch } => self.forget_lost_timeline(epoch),
            }
        }
    }

    /// Ends every connection and request, and lets go of all that they shared.
    fn forget_lost_timeline(&self, last_epoch: u64) {
        self.shard_client.disown_until(last_epoch);
        self.accounts.clear();
        self.zone_feeds.clear();
        self.galaxy_feed.clear();
        self.went_back.send_replace(());
    }

    /// Gives up `work` if the store goes back, since what it has read may be void.
    pub async fn unless_gone_back<T>(
        &self,
        work: impl Future<Output = T>,
    ) -> std::result::Result<T, Problem> {
        let mut went_back = self.went_back.subscribe();
        tokio::select! {
            biased;
            _ = went_back.changed() => {
                Err(problem(Code::Unavailable, "the galaxy has gone back; connect again"))
            }
            result = work => Ok(result),
        }
    }

    fn dilate(&self, mut turns: Vec<(Id, Duration)>, governor: &mut Governor) {
        if !self.settings.dilates || !self.has_map() || turns.is_empty() {
            return;
        }
        let zones = self.map().claims.len();
        turns.retain(|(actor, _)| {
            actor.counter() == 0 && (1..=zones).contains(&(actor.root_index() as usize))
        });
        let ticks = self.galaxy.settings().tick_rate().ticks(dilation::LASTS.as_secs_f64()) as u32;
        for (zone, factor) in governor.judge(turns, Instant::now()) {
            let shard_client = self.shard_client.clone();
            tokio::spawn(async move {
                timeout(
                    dilation::LASTS,
                    shard_client.journal(zone, &Input::Dilate { factor, ticks }),
                )
                .await
            });
        }
    }

    pub fn is_draining(&self) -> bool {
        *self.is_draining.borrow()
    }

    pub async fn until_draining(&self) {
        let _ = self.is_draining.subscribe().wait_for(|it| *it).await;
    }

    /// Checks a token's signature, its claims, and that it has not been revoked.
    pub async fn authenticate(&self, token: Option<&str>) -> Result<Claims> {
        let claims = self.token_keys.check(token)?;
        // The revocations are known once there is a view.
        timeout(PATIENCE, self.store.wait_for(|_| true)).await.map_err(|_| store_away())?;
        self.store.revoked.borrow().check(&claims)?;
        Ok(claims)
    }

    pub fn has_map(&self) -> bool {
        self.map.borrow().is_some()
    }

    /// Waits for a map, and for a view of the store, that are not of a lost timeline.
    pub async fn await_map(&self) -> Result<()> {
        self.check_not_standing_by()?;
        let epoch = self.shard_client.first_valid_epoch();
        let both = async {
            let is_valid = |map: &Arc<LazyMap>| map.seen.epoch >= epoch;
            let _ = self.map.clone().wait_for(|map| map.as_ref().is_some_and(is_valid)).await;
            self.store.wait_for(|view| view.lease.epoch >= epoch).await;
        };
        timeout(PATIENCE, both).await.map_err(|_| unanswered())
    }

    /// After [`Self::await_map`].
    pub fn map(&self) -> Arc<GalaxyMap> {
        let latest = self.map.borrow().clone();
        latest.expect("every reader has waited for it").get()
    }

    pub fn zone(&self, name: &str) -> Result<ZoneId> {
        self.map().zone(name).ok_or_else(|| not_found("system", name))
    }

    pub fn account(&self, id: Id) -> Arc<AccountCopy> {
        self.accounts.get_or(id, || AccountCopy::watch(id, &self.shard_client))
    }

    pub async fn registration(&self, name: &str) -> Result<Option<Registration>> {
        Ok(self.shard_client.ask_sure(REGISTRAR, ActorQuery::Registration(name.into())).await?.1)
    }

    /// Waits until the account has its portfolio.
    pub async fn player(&self, id: Id) -> Result<Arc<AccountCopy>> {
        let account = self.account(id);
        timeout(PATIENCE, account.player_state.clone().wait_for(Option::is_some))
            .await
            .map(drop)
            .map_err(|_| unanswered())?;
        Ok(account)
    }
}
