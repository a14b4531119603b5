//! The frame of a zone, which all of this gateway's clients share, and when each is sent a view.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError, RwLock, RwLockReadGuard};
use std::time::{Duration, Instant};

use orrery_kernel::{Id, Tick};
use orrery_model::sight::ActorQuery;
use orrery_model::{Vec2, ZoneId};
use orrery_protocol::wire::{Code, DEFAULT_BINARY_BUDGET, Encoding, Interest};
use orrery_replication::{Frame, Outcome, Reader, Replica, Scope};
use tokio::sync::broadcast::error::RecvError;
use tokio::sync::{broadcast, mpsc};
use tokio::time::timeout;

use super::names::ZoneNames;
use super::{Feeds, STALE, ServedSubscription, ViewSink};
use crate::problem::{Result, problem};
use crate::state::Gateway;
use crate::state::shard_client::{RawUpdate, WatchGuard};
use crate::util::{lock, seldom};

/// When a zone has sent nothing for this long, every subscriber may draw what it has passed over.
const LULL: Duration = Duration::from_millis(250);
/// With more of a zone's answers than this waiting to be read, the oldest is dropped, and its
/// effects are lost.
const MAX_UNREAD: usize = 32;
const MIN_BUDGET: u32 = 1000;
const MAX_BINARY_ID: u64 = 1 << 53;

/// Watches one zone, for all of this gateway's subscriptions to it.
pub(crate) struct ZoneFeed {
    shared: Arc<SharedFrame>,
    watch: Mutex<ZoneWatch>,
}

/// Whoever needs both locks takes that of `audience` first.
struct SharedFrame {
    audience: Mutex<Audience>,
    frame: RwLock<Frame>,
}

struct ZoneWatch {
    guard: WatchGuard,
    /// The players for whom the zone is asked. `None` stands for those who see everything.
    readers: BTreeSet<Option<Id>>,
}

#[derive(Default)]
struct Audience {
    subscribers: BTreeMap<u64, Subscriber>,
    last_number: u64,
}

struct Subscriber {
    reader: Reader,
    /// The frame's tick and the reader's `applied`, at the last offer.
    last: Option<(Tick, u64)>,
    /// The share of a view that the subscriber is owed.
    owed: f64,
    /// Each message is the time at which the frame's update came. There is room for one, so a
    /// subscription that is behind draws once, from the latest frame.
    wake: mpsc::Sender<Instant>,
}

#[derive(Clone, Copy)]
enum Pace {
    AtOnce,
    /// One view in so many ticks.
    Stride(f64),
}

/// Removes its subscriber from the feed when dropped.
struct SubscriberGuard {
    number: u64,
    feed: Arc<ZoneFeed>,
    feeds: Arc<Feeds>,
}

impl SharedFrame {
    fn read(&self) -> RwLockReadGuard<'_, Frame> {
        self.frame.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn update(&self, update: &RawUpdate, names: &ZoneNames) {
        if let Some(view) = update.decode() {
            let mut frame = self.frame.write().unwrap_or_else(PoisonError::into_inner);
            // The tick goes back only when the galaxy does, and then every subscription ends.
            if update.tick >= frame.tick() {
                frame.update(view, update.tick, names);
            }
        }
    }
}

impl ZoneFeed {
    fn start(zone: ZoneId, gateway: &Arc<Gateway>, feeds: &Arc<Feeds>) -> ZoneFeed {
        let (sender, updates) = broadcast::channel(MAX_UNREAD);
        let frame = Frame::new(zone, gateway.galaxy.settings().tick_rate);
        let shared = Arc::new(SharedFrame { audience: Mutex::default(), frame: frame.into() });
        let query =
            ActorQuery::ZoneView { players: Vec::new(), all: false, effects_from: Tick(u64::MAX) };
        let on_update = move |update| drop(sender.send((Arc::new(update), Instant::now())));
        let guard = gateway.shard_client.watch(zone.actor(), &query, Duration::ZERO, on_update);
        tokio::spawn(keep_frame(updates, shared.clone(), gateway.clone(), feeds.clone()));
        ZoneFeed { shared, watch: Mutex::new(ZoneWatch { guard, readers: BTreeSet::new() }) }
    }

    fn change<T>(&self, change: impl FnOnce(&mut Audience) -> T) -> T {
        let mut audience = lock(&self.shared.audience);
        let ZoneWatch { guard, readers } = &mut *lock(&self.watch);
        let result = change(&mut audience);
        let now = BTreeSet::from_iter(audience.subscribers.values().map(|it| it.reader.player));
        if std::mem::replace(readers, now) != *readers {
            guard.set_query(&ActorQuery::ZoneView {
                players: readers.iter().flatten().copied().collect(),
                all: readers.contains(&None),
                effects_from: self.shared.read().tick(),
            });
        }
        result
    }
}

/// Keeps a frame up to date, and wakes its subscribers. It ends when the feed's watch does.
async fn keep_frame(
    mut updates: broadcast::Receiver<(Arc<RawUpdate>, Instant)>,
    shared: Arc<SharedFrame>,
    gateway: Arc<Gateway>,
    feeds: Arc<Feeds>,
) {
    let names = ZoneNames::new(gateway.clone());
    let tick_rate = u64::from(gateway.galaxy.settings().tick_rate);
    let mut latest = None::<Arc<RawUpdate>>;
    loop {
        let (pace, came) = match timeout(LULL, updates.recv()).await {
            Ok(Err(RecvError::Closed)) => return,
            Ok(Err(RecvError::Lagged(_))) => continue,
            Ok(Ok((update, came))) => {
                let began = Instant::now();
                shared.update(latest.insert(update), &names);
                // The update takes as long however few views are drawn, so it is no part of the wait.
                let came = came + began.elapsed();
                let wanted = feeds.zone_subscriptions.load(Relaxed) * tick_rate;
                let stride = wanted as f64 / gateway.settings.view_budget as f64;
                (Pace::Stride(stride.max(feeds.pressure.stride())), came)
            }
            Err(_) => {
                // A zone that is quiet brings no update with which a label could go in.
                if let Some(latest) = latest.as_ref().filter(|_| names.has_learnt_more()) {
                    shared.update(latest, &names);
                }
                (Pace::AtOnce, Instant::now())
            }
        };
        let mut audience = lock(&shared.audience);
        let frame = shared.read();
        for subscriber in audience.subscribers.values_mut() {
            subscriber.offer(&frame, pace, came);
        }
    }
}

impl Subscriber {
    /// Wakes the subscriber if a view is due, or if the frame shows a new action of its client's.
    fn offer(&mut self, frame: &Frame, pace: Pace, came: Instant) {
        let Some(applied) = self.reader.applied(frame) else { return };
        let is_due = match (self.last.replace((frame.tick(), applied)), pace) {
            (Some((last_tick, last_applied)), Pace::Stride(stride)) if last_applied == applied => {
                self.owed += (frame.tick().0 - last_tick.0) as f64 / stride;
                self.owed >= 1.0
            }
            _ => true,
        };
        if is_due {
            self.owed = self.owed.fract();
            let _ = self.wake.try_send(came);
        }
    }
}

impl Drop for SubscriberGuard {
    fn drop(&mut self) {
        self.feeds.zone_subscriptions.fetch_sub(1, Relaxed);
        self.feed.change(|audience| audience.subscribers.remove(&self.number));
    }
}

impl<S: ViewSink> ServedSubscription<S> {
    /// Checks what a client has asked for, and fills in the default budget.
    pub(super) fn scope(&self, Interest { radius, centre, budget, .. }: Interest) -> Result<Scope> {
        let malformed = |why: &str| Err(problem(Code::Malformed, why));
        if radius.is_some_and(|radius| radius <= 0.0) {
            return malformed("`radius` must be more than 0");
        }
        if radius.is_some() && centre.is_none() && self.principal.player.is_none() {
            return malformed(
                "`radius` needs a `centre`, since only a pilot has a ship to count from",
            );
        }
        if budget.is_some_and(|budget| (1..MIN_BUDGET).contains(&budget)) {
            return malformed(&format!(
                "`budget` must be at least {MIN_BUDGET} bytes a second, or 0 for no limit"
            ));
        }
        let is_binary = self.writer.encoding() == Encoding::Binary;
        if is_binary && self.id > MAX_BINARY_ID {
            return malformed(&format!(
                "the `id` of a binary subscription may be at most {MAX_BINARY_ID}"
            ));
        }
        Ok(Scope {
            ship: None,
            centre: centre.map(|[x, y]| Vec2::new(x, y)),
            radius_m: radius,
            budget: budget.or(is_binary.then_some(DEFAULT_BINARY_BUDGET)).filter(|&it| it > 0),
        })
    }

    /// When `end` comes, it draws one last view, which shows how the followed ship has left.
    pub(super) async fn follow_zone(
        &mut self,
        zone: ZoneId,
        scope: Scope,
        end: impl Future<Output = ()>,
    ) -> Result<()> {
        let reader = Reader { player: self.principal.player_id(), client: self.client };
        let (wake, mut wakes) = mpsc::channel(1);
        let guard = self.join_audience(zone, reader, wake);
        let shared = &guard.feed.shared;
        let mut replica =
            Replica::new(self.id, reader, scope, self.writer.encoding(), &shared.read());
        let mut drawn_at = Instant::now();
        let mut end = std::pin::pin!(seldom(end));
        let mut has_ended = false;
        while !has_ended {
            let ready_at = Instant::now();
            let came = tokio::select! {
                biased;
                () = &mut end => None,
                came = wakes.recv() => came,
            };
            has_ended = came.is_none();
            // The time for which a slow client has held this subscription up does not count.
            let now = Instant::now();
            let wait = now - came.map_or(now, |came| came.max(ready_at));
            replica.set_far_share(self.feeds.pressure.note(wait, now));
            let turn = self.turn().await;
            let began = Instant::now();
            let (tick, Outcome { messages, is_absent }) = {
                let frame = shared.read();
                // Another zone's worker may be a few ticks behind.
                if frame.tick() < self.tick {
                    continue;
                }
                let elapsed = began - std::mem::replace(&mut drawn_at, began);
                (frame.tick(), replica.draw(&frame, elapsed))
            };
            for message in messages {
                self.tick = tick;
                self.baseline = None;
                self.writer.send_view(message).await?;
            }
            if began.elapsed() >= STALE {
                replica.start_afresh();
            }
            if is_absent {
                self.show(self.blank(), turn).await?;
            }
        }
        Ok(())
    }

    fn join_audience(
        &self,
        zone: ZoneId,
        reader: Reader,
        wake: mpsc::Sender<Instant>,
    ) -> SubscriberGuard {
        let start = || ZoneFeed::start(zone, &self.principal.gateway, &self.feeds);
        let feed = self.feeds.zones.get_or(zone.0, start);
        let number = feed.change(|audience| {
            audience.last_number += 1;
            // Subscribers begin with different shares, so that they do not all skip the same ticks.
            let owed = (audience.last_number as f64 * Vec2::GOLDEN_TURN).fract();
            let mut subscriber = Subscriber { reader, last: None, owed, wake };
            subscriber.offer(&feed.shared.read(), Pace::AtOnce, Instant::now());
            audience.subscribers.insert(audience.last_number, subscriber);
            audience.last_number
        });
        self.feeds.zone_subscriptions.fetch_add(1, Relaxed);
        SubscriberGuard { number, feed, feeds: self.feeds.clone() }
    }
}
