//! Subscriptions. Each sends the latest snapshot whenever its client can take one, so a slow client
//! skips ticks, holds one old snapshot, and delays nobody.

mod account;
mod galaxy;
mod names;
mod pressure;
mod service;
mod ship;
mod snapshot;
mod zone;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::{Duration, Instant};

use galaxy::GalaxyFeed;
use orrery_kernel::{Id, Tick};
use orrery_model::ZoneId;
use orrery_protocol::wire::{Code, Encoding, Interest, PlainTopic, ServerMessage, Topic};
use orrery_replication::{Message, Scope};
use pressure::Pressure;
use snapshot::ViewSnapshot;
use tokio::sync::{Mutex, OwnedMutexGuard, OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;
use zone::ZoneFeed;

use crate::auth::principal::Principal;
use crate::event_log::{Cursor, EventLogReader};
use crate::problem::{Result, not_found, problem};

use crate::util::weak_cache::WeakCache;

/// One connection's subscriptions may keep this much of their last views, in order to send only
/// what has changed.
const MAX_BASELINE_BYTES: usize = 32 << 20;
/// A client that has taken this long over one view is sent a whole snapshot next.
const STALE: Duration = Duration::from_secs(1);
/// How often a quiet event log sends its cursor, so that a client's is never an old one.
const CURSOR_EVERY: Duration = Duration::from_secs(10);

/// The way to one client. Each call waits until the client has taken the message.
pub(crate) trait ViewSink: Send + Sync + 'static {
    /// The encoding in which the client has asked for views of zones.
    fn encoding(&self) -> Encoding;
    fn send_view(&self, message: Message) -> impl Future<Output = Result<()>> + Send;
    fn send(&self, message: &ServerMessage) -> impl Future<Output = Result<()>> + Send;
}

/// What all of a gateway's subscriptions share, so that each view is encoded only once.
#[derive(Default)]
pub(crate) struct Feeds {
    zones: WeakCache<u32, ZoneFeed>,
    galaxy: WeakCache<(), GalaxyFeed>,
    /// The number of subscriptions to zones.
    zone_subscriptions: AtomicU64,
    pressure: Pressure,
    pub event_log: EventLogReader,
}

impl Feeds {
    /// Makes later subscriptions start new feeds, even while the old feeds are still held.
    pub fn clear(&self) {
        self.zones.clear();
        self.galaxy.clear();
    }
}

/// Bounds the memory that one connection's subscriptions hold between them.
#[derive(Clone)]
pub(crate) struct ViewLimits {
    /// This lock is held while a view is drawn and sent, so that a slow client holds only one view.
    turn: Arc<Mutex<()>>,
    baseline_bytes: Arc<Semaphore>,
}

impl ViewLimits {
    pub fn new() -> ViewLimits {
        ViewLimits {
            turn: Default::default(),
            baseline_bytes: Semaphore::new(MAX_BASELINE_BYTES).into(),
        }
    }

    /// Returns `None` if the connection keeps too much already. Any three views may be kept,
    /// however large they are.
    fn room_for_baseline(&self, bytes: usize) -> Option<OwnedSemaphorePermit> {
        let bytes = bytes.min(MAX_BASELINE_BYTES / 3) as u32;
        self.baseline_bytes.clone().try_acquire_many_owned(bytes).ok()
    }
}

/// The last snapshot that a subscription sent, with which the next one is compared.
struct Baseline {
    snapshot: ViewSnapshot,
    _room: OwnedSemaphorePermit,
}

/// What a subscription shows of a ship that it follows from zone to zone.
#[derive(Clone, Copy)]
enum Aspect {
    Surroundings(Scope),
    Inside,
    Contacts,
}

/// One client's subscription to one topic.
pub(crate) struct ServedSubscription<S> {
    id: u64,
    client: u64,
    principal: Arc<Principal>,
    feeds: Arc<Feeds>,
    writer: Arc<S>,
    limits: ViewLimits,
    baseline: Option<Baseline>,
    /// The tick of the last view that was sent, even if no baseline was kept of it.
    tick: Tick,
}

impl<S: ViewSink> ServedSubscription<S> {
    pub fn new(
        id: u64,
        client: u64,
        principal: Arc<Principal>,
        feeds: Arc<Feeds>,
        writer: Arc<S>,
        limits: ViewLimits,
    ) -> Self {
        ServedSubscription {
            id,
            client,
            principal,
            feeds,
            writer,
            limits,
            baseline: None,
            tick: Tick(0),
        }
    }

    /// Sends the topic's views or events. It ends only with a problem.
    pub async fn follow(&mut self, topic: Topic, interest: Interest) -> Result<()> {
        let principal = self.principal.clone();
        let is_of_zone = matches!(topic, Topic::Zone { .. } | Topic::Surroundings { .. });
        if !is_of_zone && interest != Interest::default() {
            let why = "only `zone` and `surroundings` take a `radius`, a `centre` or a `budget`";
            return Err(problem(Code::Malformed, why));
        }
        let scope = self.scope(interest)?;
        let any_ship = |name: &str| Id::parse(name).ok_or_else(|| not_found("ship", name));
        match topic.into_plain() {
            PlainTopic::Zone { zone: name } => {
                let zone = principal.gateway.zone(&name)?;
                self.follow_zone(zone, scope, principal.gateway.until_removed(zone)).await?;
                Err(problem(Code::NotFound, format!("the system `{name}` has been removed")))
            }
            PlainTopic::Surroundings { ship } => {
                self.follow_around(ship, Aspect::Surroundings(scope)).await
            }
            PlainTopic::Ship { ship, zone: None } => self.follow_around(ship, Aspect::Inside).await,
            PlainTopic::Ship { ship, zone: Some(zone) } => {
                self.follow_ship(any_ship(&ship)?, principal.gateway.zone(&zone)?).await
            }
            PlainTopic::Contacts { ship, zone: None } => {
                self.follow_around(ship, Aspect::Contacts).await
            }
            PlainTopic::Contacts { ship, zone: Some(zone) } => {
                self.follow_contacts(any_ship(&ship)?, principal.gateway.zone(&zone)?).await
            }
            PlainTopic::Account { player } => self.follow_account(player).await,
            PlainTopic::Galaxy {} => self.follow_galaxy().await,
            PlainTopic::Service { service, query } => self.follow_service(&service, &query).await,
            PlainTopic::Events { cursor } => self.follow_events(cursor).await,
        }
    }

    /// Waits until the client may be sent another view. The snapshot is drawn only then, so that it
    /// is the latest.
    async fn turn(&self) -> OwnedMutexGuard<()> {
        let turn = self.limits.turn.clone().lock_owned().await;
        self.principal.allowance.wait_for_cpu_share().await;
        turn
    }

    async fn show(&mut self, snapshot: ViewSnapshot, _turn: OwnedMutexGuard<()>) -> Result<()> {
        // Another zone's worker may be a few ticks behind.
        if snapshot.tick >= self.tick {
            self.tick = snapshot.tick;
            // The baseline is taken out first, so that if this future is dropped half done, a whole
            // snapshot follows.
            let before = self.baseline.take().map(|baseline| baseline.snapshot);
            let began = Instant::now();
            for message in snapshot.messages(self.id, before.as_ref()) {
                self.writer.send_view(Message::Text(message)).await?;
            }
            if began.elapsed() < STALE {
                let room = self.limits.room_for_baseline(snapshot.bytes());
                self.baseline = room.map(|_room| Baseline { snapshot, _room });
            }
        }
        Ok(())
    }

    /// Makes an empty view, for a client that may see nothing. It has the store's tick, since a
    /// zone's own tick would tell when the zone last stirred.
    fn blank(&self) -> ViewSnapshot {
        let stored = self.principal.gateway.store.latest().ok().map(|it| it.event_range.until);
        ViewSnapshot::new(
            stored.max(Some(self.tick)).unwrap_or_default(),
            Default::default(),
            Vec::new(),
        )
    }

    /// Follows a pilot's ship from zone to zone. The view is empty while the ship travels.
    async fn follow_around(&mut self, name: String, aspect: Aspect) -> Result<()> {
        let principal = self.principal.clone();
        let own = principal.player.as_ref().ok_or_else(|| {
            problem(Code::Malformed, "only a pilot can follow a ship; name a `zone`")
        })?;
        let ship = Id::parse(&name).filter(|it| own.read(|own| own.ships.contains_key(it)));
        let mut player_state = own.player_state.clone();
        let ship = ship
            .ok_or_else(|| problem(Code::NotFound, format!("the player has no ship `{name}`")))?;
        loop {
            let zone: Option<ZoneId> = principal.zone_of(ship);
            if let Some(zone) = zone {
                principal.gateway.map_that(|map| map.chart.atlas.has(zone)).await;
            }
            let moved = async {
                while player_state.changed().await.is_ok() && principal.zone_of(ship) == zone {}
            };
            match (zone, aspect) {
                (Some(zone), Aspect::Surroundings(scope)) => {
                    self.follow_zone(zone, Scope { ship: Some(ship), ..scope }, moved).await?
                }
                (Some(zone), Aspect::Inside) => until(moved, self.follow_ship(ship, zone)).await?,
                (Some(zone), Aspect::Contacts) => {
                    until(moved, self.follow_contacts(ship, zone)).await?
                }
                (None, _) => {
                    let turn = self.turn().await;
                    self.show(self.blank(), turn).await?;
                    moved.await;
                }
            }
        }
    }

    async fn follow_events(&mut self, cursor: Option<String>) -> Result<()> {
        let gateway = &self.principal.gateway;
        let view = gateway.store.latest()?;
        let mut cursor = match cursor {
            Some(text) => Cursor::parse(&text, &view.lease.timeline)?,
            None => Cursor::at(view.event_range.until, &view.lease.timeline),
        };
        let mut sent_at = None::<Instant>;
        loop {
            let page = if gateway.store.latest()?.event_range.until > cursor.tick {
                self.feeds.event_log.read(&mut cursor, &self.principal).await?
            } else {
                cursor.to_page(Vec::new())
            };
            if !page.events.is_empty() || sent_at.is_none_or(|it| it.elapsed() >= CURSOR_EVERY) {
                self.writer.send(&ServerMessage::events(self.id, page)).await?;
                sent_at = Some(Instant::now());
            }
            let has_more = gateway.store.wait_for(|view| view.event_range.until > cursor.tick);
            let _ = timeout(CURSOR_EVERY, has_more).await;
        }
    }
}

/// Follows a topic until `end` has come.
async fn until(
    end: impl Future<Output = ()>,
    follow: impl Future<Output = Result<()>>,
) -> Result<()> {
    tokio::select! {
        () = end => Ok(()),
        result = follow => result,
    }
}
