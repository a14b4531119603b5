//! The zone view, which all of this gateway's clients share, and when each client is sent it.

mod encoded;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use encoded::{EncodedZone, StaticCache};
use orrery_kernel::{Id, Tick};
use orrery_model::ZoneId;
use orrery_model::sight::ActorQuery;
use tokio::sync::watch;
use tokio::time::timeout;

use super::{Feeds, ServedSubscription, ViewSink};
use crate::problem::Result;
use crate::state::Gateway;
use crate::state::shard_client::{RawUpdate, WatchGuard};
use crate::util::lock;

/// A view that was passed over is sent after all, if no later one comes in this time.
const LULL: Duration = Duration::from_millis(250);

/// Watches one zone, for all of this gateway's subscriptions to it.
pub(crate) struct ZoneFeed {
    audience: Arc<Mutex<Subscribers>>,
    watch: Mutex<ZoneWatch>,
}

struct ZoneWatch {
    guard: WatchGuard,
    /// The players for whom the zone is asked. `None` stands for those who see everything.
    readers: BTreeSet<Option<Id>>,
}

#[derive(Default)]
struct Subscribers {
    subscribers: BTreeMap<u64, Subscriber>,
    last_number: u64,
    latest: Option<Arc<EncodedZone>>,
}

struct Subscriber {
    player: Option<Id>,
    client: u64,
    /// The tick and the `applied` of the last view that the subscriber was given.
    last: Option<(Tick, u64)>,
    delivery: watch::Sender<Option<Delivery>>,
}

struct Delivery {
    zone: Arc<EncodedZone>,
    /// The sequence number of the client's last action that the zone has dealt with.
    applied: u64,
}

/// Removes its subscriber from the feed when dropped.
struct SubscriberGuard {
    number: u64,
    feed: Arc<ZoneFeed>,
    feeds: Arc<Feeds>,
}

impl ZoneFeed {
    fn start(zone: ZoneId, gateway: &Arc<Gateway>, feeds: &Arc<Feeds>) -> ZoneFeed {
        let (sender, zone_views) = watch::channel(None);
        let audience = Arc::<Mutex<Subscribers>>::default();
        let query = ActorQuery::ZoneView { players: Vec::new(), all: false };
        let guard =
            gateway.shard_client.watch(zone.actor(), &query, Duration::ZERO, move |update| {
                drop(sender.send_replace(Some(Arc::new(update))))
            });
        tokio::spawn(broadcast(zone, zone_views, audience.clone(), gateway.clone(), feeds.clone()));
        ZoneFeed { audience, watch: Mutex::new(ZoneWatch { guard, readers: BTreeSet::new() }) }
    }

    fn change<T>(&self, change: impl FnOnce(&mut Subscribers) -> T) -> T {
        let mut audience = lock(&self.audience);
        let ZoneWatch { guard, readers } = &mut *lock(&self.watch);
        let result = change(&mut audience);
        let now = BTreeSet::from_iter(audience.subscribers.values().map(|it| it.player));
        if std::mem::replace(readers, now) != *readers {
            guard.set_query(&ActorQuery::ZoneView {
                players: readers.iter().flatten().copied().collect(),
                all: readers.contains(&None),
            });
        }
        result
    }
}

/// Encodes each of a zone's views, and offers it to the subscribers. It ends when the feed's watch
/// does.
async fn broadcast(
    zone: ZoneId,
    mut zone_views: watch::Receiver<Option<Arc<RawUpdate>>>,
    audience: Arc<Mutex<Subscribers>>,
    gateway: Arc<Gateway>,
    feeds: Arc<Feeds>,
) {
    let mut static_cache = StaticCache::default();
    let tick_rate = u64::from(gateway.galaxy.settings().tick_rate);
    loop {
        let stride = match timeout(LULL, zone_views.changed()).await {
            Ok(Err(_)) => return,
            Err(_) => 1,
            Ok(Ok(())) => {
                let update = zone_views.borrow_and_update().clone().expect("it has changed");
                let encoded_zone = update.decode().map(|it| {
                    EncodedZone::of(it, update.tick, zone, &gateway.map(), &mut static_cache)
                });
                lock(&audience).latest = encoded_zone.map(Arc::new);
                (feeds.zone_subscriptions.load(Relaxed) * tick_rate)
                    .div_ceil(gateway.settings.view_budget)
            }
        };
        let Subscribers { subscribers, latest, .. } = &mut *lock(&audience);
        for subscriber in subscribers.values_mut() {
            subscriber.offer(latest.as_ref(), stride);
        }
    }
}

impl Subscriber {
    /// Offers the subscriber a view. It takes one view in every `stride` ticks, and any view that
    /// shows a new action of its client's.
    fn offer(&mut self, encoded_zone: Option<&Arc<EncodedZone>>, stride: u64) {
        let Some(encoded_zone) = encoded_zone else { return };
        let Some(applied) = encoded_zone.applied(self.player, self.client) else { return };
        let is_due = self.last.is_none_or(|(last_tick, last_applied)| {
            last_applied != applied || last_tick.after(stride) <= encoded_zone.tick
        });
        if is_due {
            self.last = Some((encoded_zone.tick, applied));
            self.delivery.send_replace(Some(Delivery { zone: encoded_zone.clone(), applied }));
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
    pub(super) async fn follow_zone(&mut self, zone: ZoneId) -> Result<()> {
        let gateway = self.principal.gateway.clone();
        let player = self.principal.player_id();
        let (delivery, mut deliveries) = watch::channel(None);
        let feed =
            self.feeds.zones.get_or(zone.actor(), || ZoneFeed::start(zone, &gateway, &self.feeds));
        let mut subscriber = Subscriber { player, client: self.client, last: None, delivery };
        let number = feed.change(|audience| {
            subscriber.offer(audience.latest.as_ref(), 1);
            audience.last_number += 1;
            audience.subscribers.insert(audience.last_number, subscriber);
            audience.last_number
        });
        self.feeds.zone_subscriptions.fetch_add(1, Relaxed);
        let _subscriber_guard = SubscriberGuard { number, feed, feeds: self.feeds.clone() };
        while deliveries.changed().await.is_ok() {
            let turn = self.turn().await;
            let snapshot = deliveries
                .borrow_and_update()
                .as_ref()
                .and_then(|it| it.zone.snapshot(player, it.applied));
            self.show(snapshot.unwrap_or_else(|| self.blank()), turn).await?;
        }
        Ok(())
    }
}
