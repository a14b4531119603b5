//! One gateway: what its connections share, and the work that it does unasked.

use std::net::SocketAddr;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use orrery_cluster::Failure;
use orrery_galaxy::Galaxy;
use orrery_kernel::Id;
use orrery_model::sight::{Question, Registration};
use orrery_model::{COORDINATOR, Input, REGISTRAR, ZoneId};
use orrery_shard::{Front, Port, Tidings};
use orrery_store::ShardId;
use orrery_telemetry::Telemetry;
use tokio::runtime::Runtime;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::watch;
use tokio::time::timeout;

use crate::accounts::Account;
use crate::chronicle::Chronicle;
use crate::dilation::{self, Governor};
use crate::feeds::{GalaxyFeed, ZoneFeed};
use crate::hub::{Hub, PATIENCE, Seen, Watching, unanswered};
use crate::limits::Limits;
use crate::lobby::Lobby;
use crate::map::{LazyMap, Map};
use crate::presence::{self, Roll};
use crate::problem::{Result, not_found, problem};
use crate::shared::Shared;
use crate::store_link::{StoreLink, store_away};
use crate::tokens::Claims;
use crate::wire::{Code, Problem};
use crate::{Settings, Signet, doors};

pub(crate) struct Gateway {
    pub settings: Settings,
    pub galaxy: Galaxy,
    pub shard: ShardId,
    pub hub: Arc<Hub>,
    pub store: StoreLink,
    pub chronicle: Chronicle,
    pub signet: Signet,
    pub limits: Limits,
    pub lobby: Arc<Lobby>,
    pub roll: Roll,
    pub zone_feeds: Shared<Id, ZoneFeed>,
    pub galaxy_feed: Shared<(), GalaxyFeed>,
    pub telemetry: Arc<Telemetry>,
    /// Subscriptions to zones.
    pub zone_views: AtomicU64,
    /// When enough shards of this one's build stood by to take over from all the others.
    pub standby_complete_at: OnceLock<Instant>,
    accounts: Shared<Id, Account>,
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
pub fn front(galaxy: Galaxy, settings: Settings) -> Front {
    Arc::new(move |Port { shard, hatch, tidings, store, telemetry }| {
        let runtime =
            tokio::runtime::Builder::new_multi_thread().thread_name("gateway").enable_all().build();
        let runtime =
            runtime.map_err(|error| Failure::Host(format!("cannot start the gateway: {error}")))?;
        let hub = Hub::new(hatch);
        let (redraw, map) = watch::channel(None);
        let hear_chart = move |seen: Seen| {
            if let Some(map) = LazyMap::of(seen) {
                redraw.send_replace(Some(Arc::new(map)));
            }
        };
        let gateway = Arc::new(Gateway {
            map,
            _map_watch: hub.watch(COORDINATOR, &Question::Chart, Duration::ZERO, hear_chart),
            store: StoreLink::start(store),
            signet: Signet::new(&settings.secrets.secret)
                .also_taking(settings.second_secret.as_deref()),
            limits: Limits::new(settings.rate),
            lobby: Lobby::new(settings.most_connections),
            settings: settings.clone(),
            galaxy: galaxy.clone(),
            shard,
            hub,
            telemetry,
            chronicle: Default::default(),
            roll: Default::default(),
            zone_feeds: Default::default(),
            galaxy_feed: Default::default(),
            zone_views: Default::default(),
            standby_complete_at: Default::default(),
            accounts: Default::default(),
            is_draining: Default::default(),
            went_back: Default::default(),
        });
        runtime.block_on(async { gateway.listen() })?;
        runtime.spawn(gateway.clone().hear(tidings));
        runtime.spawn(gateway.clone().work());
        Ok(Box::new(Running(Some(runtime), gateway)))
    })
}

impl Gateway {
    fn listen(self: &Arc<Self>) -> std::result::Result<(), Failure> {
        let failure = |address: SocketAddr, cause: &dyn std::fmt::Display| {
            Failure::Host(format!("cannot listen on {address}: {cause}"))
        };
        if let Some(address) = self.settings.metrics_listen {
            doors::open_metrics(self, address).map_err(|cause| failure(address, &cause))?;
        }
        doors::open(self).map_err(|cause| failure(self.settings.listen, &cause))
    }

    async fn work(self: Arc<Self>) {
        let keep_roll = async {
            // It begins afresh whenever the store has gone back.
            while self.unless_gone_back(presence::keep_roll(&self)).await.is_err() {}
        };
        tokio::join!(self.store.follow(), keep_roll, self.note_complete_standby());
    }

    async fn hear(self: Arc<Self>, mut tidings: UnboundedReceiver<Tidings>) {
        let mut governor = Governor::new(self.galaxy.settings().tick_rate);
        while let Some(tidings) = tidings.recv().await {
            match tidings {
                Tidings::Answer(answer) => self.hub.answered(answer),
                Tidings::Bulletin(bulletin) => self.hub.hear(bulletin),
                Tidings::LongTurns(turns) => self.dilate(turns, &mut governor),
                Tidings::Draining => drop(self.is_draining.send_replace(true)),
                Tidings::StoreTrouble(trouble) => self.store.note_shard_trouble(trouble),
                Tidings::WentBack { epoch } => self.forget_lost_timeline(epoch),
            }
        }
    }

    /// Ends every connection and request, and lets go of all that they shared.
    fn forget_lost_timeline(&self, last_epoch: u64) {
        self.hub.disown_until(last_epoch);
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
        let ticks = self.galaxy.settings().tempo().ticks(dilation::LASTS.as_secs_f64()) as u32;
        for (zone, factor) in governor.judge(turns, Instant::now()) {
            let hub = self.hub.clone();
            tokio::spawn(async move {
                timeout(dilation::LASTS, hub.journal(zone, &Input::Dilate { factor, ticks })).await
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
        let claims = self.signet.check(token)?;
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
        let epoch = self.hub.first_valid_epoch();
        let both = async {
            let is_valid = |map: &Arc<LazyMap>| map.seen.epoch >= epoch;
            let _ = self.map.clone().wait_for(|map| map.as_ref().is_some_and(is_valid)).await;
            self.store.wait_for(|view| view.lease.epoch >= epoch).await;
        };
        timeout(PATIENCE, both).await.map_err(|_| unanswered())
    }

    /// After [`Self::await_map`].
    pub fn map(&self) -> Arc<Map> {
        let latest = self.map.borrow().clone();
        latest.expect("every reader has waited for it").get()
    }

    pub fn zone(&self, name: &str) -> Result<ZoneId> {
        self.map().zone(name).ok_or_else(|| not_found("system", name))
    }

    pub fn account(&self, id: Id) -> Arc<Account> {
        self.accounts.get_or(id, || Account::watch(id, &self.hub))
    }

    pub async fn registration(&self, name: &str) -> Result<Option<Registration>> {
        Ok(self.hub.ask_sure(REGISTRAR, Question::Registration(name.into())).await?.1)
    }

    /// Waits until the account has its portfolio.
    pub async fn player(&self, id: Id) -> Result<Arc<Account>> {
        let account = self.account(id);
        timeout(PATIENCE, account.portfolio.clone().wait_for(Option::is_some))
            .await
            .map(drop)
            .map_err(|_| unanswered())?;
        Ok(account)
    }
}
