//! One zone's zone view, shared by all of this gateway's clients, and when each is sent it.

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

use super::Subscription;
use crate::gateway::Gateway;
use crate::lock;
use crate::problem::Result;
use crate::shard_client::{RawUpdate, Watching};

/// A view that was passed over is sent after all, if no later one comes in this time.
const LULL: Duration = Duration::from_millis(250);

pub(crate) struct ZoneFeed {
    audience: Arc<Mutex<Subscribers>>,
    /// With the readers that it was last phrased for. `None` stands for those who see everything.
    watching: Mutex<(Watching, BTreeSet<Option<Id>>)>,
}

#[derive(Default)]
struct Subscribers {
    subscribers: BTreeMap<u64, Subscriber>,
    tickets: u64,
    latest: Option<Arc<EncodedZone>>,
}

struct Subscriber {
    player: Option<Id>,
    client: u64,
    /// The tick of the last stage that it was given, and its last action there.
    last: Option<(Tick, u64)>,
    /// A stage, and that action.
    tray: watch::Sender<Option<(Arc<EncodedZone>, u64)>>,
}

/// Gives up its subscriber when dropped.
struct SubscriberGuard {
    number: u64,
    feed: Arc<ZoneFeed>,
    gateway: Arc<Gateway>,
}

impl ZoneFeed {
    fn start(zone: ZoneId, gateway: &Arc<Gateway>) -> ZoneFeed {
        let (tell, zone_views) = watch::channel(None);
        let audience = Arc::<Mutex<Subscribers>>::default();
        let question = ActorQuery::ZoneView { players: Vec::new(), all: false };
        let watching =
            gateway.shard_client.watch(zone.actor(), &question, Duration::ZERO, move |seen| {
                drop(tell.send_replace(Some(Arc::new(seen))))
            });
        tokio::spawn(broadcast(zone, zone_views, audience.clone(), gateway.clone()));
        ZoneFeed { audience, watching: Mutex::new((watching, BTreeSet::new())) }
    }

    fn change<T>(&self, change: impl FnOnce(&mut Subscribers) -> T) -> T {
        let mut audience = lock(&self.audience);
        let (watching, readers) = &mut *lock(&self.watching);
        let result = change(&mut audience);
        let now = BTreeSet::from_iter(audience.subscribers.values().map(|it| it.player));
        if std::mem::replace(readers, now) != *readers {
            watching.rephrase(&ActorQuery::ZoneView {
                players: readers.iter().flatten().copied().collect(),
                all: readers.contains(&None),
            });
        }
        result
    }
}

/// Ends with the feed's watch.
async fn broadcast(
    zone: ZoneId,
    mut zone_views: watch::Receiver<Option<Arc<RawUpdate>>>,
    audience: Arc<Mutex<Subscribers>>,
    gateway: Arc<Gateway>,
) {
    let mut static_cache = StaticCache::default();
    let tick_rate = u64::from(gateway.galaxy.settings().tick_rate);
    loop {
        let stride = match timeout(LULL, zone_views.changed()).await {
            Ok(Err(_)) => return,
            Err(_) => 1,
            Ok(Ok(())) => {
                let seen = zone_views.borrow_and_update().clone().expect("it has changed");
                let encoded_zone = seen.open().map(|it| {
                    EncodedZone::of(it, seen.tick, (zone, &gateway.map()), &mut static_cache)
                });
                lock(&audience).latest = encoded_zone.map(Arc::new);
                (gateway.zone_views.load(Relaxed) * tick_rate)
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
    /// It takes one stage in `stride` ticks, and any that shows a new action of its client's.
    fn offer(&mut self, encoded_zone: Option<&Arc<EncodedZone>>, stride: u64) {
        let Some((encoded_zone, applied)) =
            encoded_zone.and_then(|it| Some((it, it.applied(self.player, self.client)?)))
        else {
            return;
        };
        if self
            .last
            .is_none_or(|last| last.1 != applied || last.0.after(stride) <= encoded_zone.tick)
        {
            self.last = Some((encoded_zone.tick, applied));
            self.tray.send_replace(Some((encoded_zone.clone(), applied)));
        }
    }
}

impl Drop for SubscriberGuard {
    fn drop(&mut self) {
        self.gateway.zone_views.fetch_sub(1, Relaxed);
        self.feed.change(|audience| audience.subscribers.remove(&self.number));
    }
}

impl Subscription {
    pub(super) async fn follow_zone(&mut self, zone: ZoneId) -> Result<()> {
        let gateway = self.principal.gateway.clone();
        let player = self.principal.player_id();
        let (tray, mut stages) = watch::channel(None);
        let feed = gateway.zone_feeds.get_or(zone.actor(), || ZoneFeed::start(zone, &gateway));
        let mut subscriber = Subscriber { player, client: self.client, last: None, tray };
        let number = feed.change(|audience| {
            subscriber.offer(audience.latest.as_ref(), 1);
            audience.tickets += 1;
            audience.subscribers.insert(audience.tickets, subscriber);
            audience.tickets
        });
        gateway.zone_views.fetch_add(1, Relaxed);
        let _ticket = SubscriberGuard { number, feed, gateway };
        while stages.changed().await.is_ok() {
            let turn = self.turn().await;
            let snapshot = stages
                .borrow_and_update()
                .as_ref()
                .and_then(|(encoded_zone, applied)| encoded_zone.snapshot(player, *applied));
            self.show(snapshot.unwrap_or_else(|| self.blank()), turn).await?;
        }
        Ok(())
    }
}
