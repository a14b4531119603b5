//! One gateway: what its connections share, and the work that it does unasked.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::{Duration, Instant};

use orrery_cluster::Failure;
use orrery_galaxy::Galaxy;
use orrery_kernel::Id;
use orrery_model::sight::Question;
use orrery_model::{COORDINATOR, Input, Name, REGISTRAR, ZoneId};
use orrery_shard::{Front, Port, Tidings};
use orrery_store::{Reply, Request, ShardId, Verb, View};
use orrery_telemetry::Telemetry;
use tokio::runtime::Runtime;
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::sync::{Semaphore, watch};
use tokio::time::timeout;

use crate::accounts::Account;
use crate::chronicle::Chronicle;
use crate::dilation::{self, Governor};
use crate::feeds::{GalaxyFeed, ZoneFeed};
use crate::hub::{Hub, PATIENCE, Seen, Watching, unanswered};
use crate::limits::Limits;
use crate::map::Map;
use crate::presence::{self, Roll};
use crate::problem::{Result, not_found, problem};
use crate::shared::Shared;
use crate::wire::{Clock, Code};
use crate::{Settings, Signet, doors};

pub(crate) struct Gateway {
    pub settings: Settings,
    pub galaxy: Galaxy,
    pub shard: ShardId,
    pub hub: Arc<Hub>,
    pub chronicle: Chronicle,
    pub signet: Signet,
    pub limits: Limits,
    pub connections: Arc<Semaphore>,
    pub roll: Roll,
    pub zone_feeds: Shared<Id, ZoneFeed>,
    pub galaxy_feed: Shared<(), GalaxyFeed>,
    pub telemetry: Arc<Telemetry>,
    /// Subscriptions to zones.
    pub zone_views: AtomicU64,
    accounts: Shared<Id, Account>,
    map: (watch::Receiver<Option<Arc<Map>>>, Watching),
    is_draining: watch::Sender<bool>,
}

/// Stops the gateway when dropped.
struct Running(Option<Runtime>, Arc<Gateway>);

impl Drop for Running {
    fn drop(&mut self) {
        let (runtime, gateway) = (self.0.take().expect("it is dropped once"), &self.1);
        gateway.is_draining.send_replace(true);
        // A moment for each connection to be told.
        let all = gateway.connections.acquire_many(gateway.settings.most_connections as u32);
        runtime.block_on(async { drop(timeout(Duration::from_millis(300), all).await) });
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
        let (hub, (redraw, map)) = (Hub::new(hatch), watch::channel(None));
        let hear = move |seen: Seen| {
            seen.open()
                .into_iter()
                .for_each(|it| drop(redraw.send_replace(Some(Arc::new(Map::of(it))))))
        };
        let (roll, zone_feeds, galaxy_feed, zone_views, accounts) = Default::default();
        let gateway = Arc::new(Gateway {
            map: (map, hub.watch(COORDINATOR, &Question::Chart, Duration::ZERO, hear)),
            chronicle: Chronicle::start(store),
            signet: Signet::new(&settings.secrets.secret)
                .also_taking(settings.second_secret.as_deref()),
            limits: Limits::new(settings.rate),
            connections: Semaphore::new(settings.most_connections).into(),
            is_draining: watch::Sender::new(false),
            settings: settings.clone(),
            galaxy: galaxy.clone(),
            shard,
            hub,
            roll,
            zone_feeds,
            galaxy_feed,
            telemetry,
            zone_views,
            accounts,
        });
        let opened =
            runtime.block_on(async { doors::open(&gateway).map_err(|error| error.to_string()) });
        opened.map_err(|cause| {
            Failure::Host(format!("cannot listen on {}: {cause}", settings.listen))
        })?;
        let [a, b] = [gateway.clone(), gateway.clone()];
        runtime.spawn(async move { a.hear(tidings).await });
        runtime.spawn(async move { tokio::join!(b.chronicle.follow(), presence::keep_roll(&b)) });
        Ok(Box::new(Running(Some(runtime), gateway)))
    })
}

impl Gateway {
    async fn hear(&self, mut tidings: UnboundedReceiver<Tidings>) {
        let mut governor = Governor::new(self.galaxy.settings().tick_rate);
        while let Some(tidings) = tidings.recv().await {
            match tidings {
                Tidings::Answer(answer) => self.hub.answered(answer),
                Tidings::Bulletin(bulletin) => self.hub.hear(bulletin),
                Tidings::LongTurns(turns) => self.dilate(turns, &mut governor),
                Tidings::Draining => drop(self.is_draining.send_replace(true)),
            }
        }
    }

    fn dilate(&self, mut turns: Vec<(Id, Duration)>, governor: &mut Governor) {
        let zones = self
            .map
            .0
            .borrow()
            .as_ref()
            .filter(|_| self.settings.dilates)
            .map_or(0, |it| it.claims.len());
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

    pub fn is_ready(&self) -> bool {
        let can_serve = |view: &View| self.map.0.borrow().is_some() || self.is_standing_by(view);
        !self.is_draining() && self.chronicle.latest().is_ok_and(|view| can_serve(&view))
    }

    /// Whether it waits to take over from another build. That counts as ready, since a rolling
    /// upgrade stops the old shards only once the new ones are.
    pub fn is_standing_by(&self, view: &View) -> bool {
        view.live_member(self.shard).is_some_and(|me| me.build != view.lease.build)
    }

    pub async fn await_map(&self) -> Result<()> {
        if self.chronicle.latest().is_ok_and(|view| self.is_standing_by(&view)) {
            return Err(problem(Code::Unavailable, "this shard waits to take over; connect again"));
        }
        timeout(PATIENCE, self.map.0.clone().wait_for(Option::is_some))
            .await
            .map(drop)
            .map_err(|_| unanswered())
    }

    /// After [`Self::await_map`].
    pub fn map(&self) -> Arc<Map> {
        self.map.0.borrow().clone().expect("every reader has waited for it")
    }

    pub fn zone(&self, name: &str) -> Result<ZoneId> {
        self.map().zone(name).ok_or_else(|| not_found("system", name))
    }

    pub fn account(&self, id: Id) -> Arc<Account> {
        self.accounts.get_or(id, || Account::watch(id, &self.hub))
    }

    /// With its portfolio.
    pub async fn player(&self, name: &str) -> Result<Arc<Account>> {
        let (_, found): (_, Vec<(Name, Id)>) =
            self.hub.ask_sure(REGISTRAR, Question::Players(name.into(), 1)).await?;
        let account = self.account(
            found.first().filter(|it| *it.0 == *name).ok_or_else(|| not_found("player", name))?.1,
        );
        timeout(PATIENCE, account.portfolio.clone().wait_for(Option::is_some))
            .await
            .map(drop)
            .map_err(|_| unanswered())?;
        Ok(account)
    }

    /// Returns what the lease holder says of it.
    pub async fn set_clock(&self, clock: Clock) -> Result<String> {
        let verb = match clock {
            Clock::Pause {} => Verb::Pause,
            Clock::Resume {} => Verb::Resume,
            Clock::Speed { factor } if (0.01..=1e6).contains(&factor) => Verb::Speed(factor),
            Clock::Step { ticks: ticks @ 1..=1_000_000 } => Verb::Step(ticks),
            Clock::Speed { .. } => {
                return Err(problem(Code::Malformed, "`factor` must be from 0.01 to 1000000"));
            }
            Clock::Step { .. } => {
                return Err(problem(Code::Malformed, "`ticks` must be from 1 to 1000000"));
            }
        };
        let read =
            |reply| if let Reply::Petitioned(id) = reply { Ok(id) } else { Err(unanswered()) };
        let (id, mut view) = (
            self.chronicle.ask(Request::Petition(verb), read).await?,
            self.chronicle.view.subscribe(),
        );
        let verdict = |view: &Option<Arc<View>>| {
            view.as_ref()?.petitions.iter().find(|it| it.id == id)?.verdict.clone()
        };
        let answered = timeout(PATIENCE, view.wait_for(|it| verdict(it).is_some())).await;
        let Some(verdict) = answered.ok().and_then(|it| verdict(&*it.ok()?)) else {
            // Or else a client that tries again could step twice.
            self.chronicle.ask(Request::Withdraw(id), |_| Ok(())).await?;
            return Err(unanswered());
        };
        verdict.map_err(|why| problem(Code::Conflict, why))
    }
}
