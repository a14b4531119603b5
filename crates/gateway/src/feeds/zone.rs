//! One zone's panorama, shared by all of this gateway's clients, and when each is sent it.

mod stage;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use orrery_kernel::{Id, Tick};
use orrery_model::ZoneId;
use orrery_model::sight::Question;
use stage::{Backdrop, Stage};
use tokio::sync::watch;
use tokio::time::timeout;

use super::Subscription;
use crate::gateway::Gateway;
use crate::hub::{Seen, Watching};
use crate::lock;
use crate::problem::Result;

/// A view that was passed over is sent after all, if no later one comes in this time.
const LULL: Duration = Duration::from_millis(250);

pub(crate) struct ZoneFeed {
    audience: Arc<Mutex<Audience>>,
    /// With the readers that it was last phrased for. `None` stands for those who see everything.
    watching: Mutex<(Watching, BTreeSet<Option<Id>>)>,
}

#[derive(Default)]
struct Audience {
    seats: BTreeMap<u64, Seat>,
    tickets: u64,
    latest: Option<Arc<Stage>>,
}

struct Seat {
    player: Option<Id>,
    client: u64,
    /// The tick of the last stage that it was given, and its last action there.
    last: Option<(Tick, u64)>,
    /// A stage, and that action.
    tray: watch::Sender<Option<(Arc<Stage>, u64)>>,
}

/// Gives up its seat when dropped.
struct Ticket {
    number: u64,
    feed: Arc<ZoneFeed>,
    gateway: Arc<Gateway>,
}

impl ZoneFeed {
    fn start(zone: ZoneId, gateway: &Arc<Gateway>) -> ZoneFeed {
        let ((tell, panoramas), audience) =
            (watch::channel(None), Arc::<Mutex<Audience>>::default());
        let question = Question::Panorama { players: Vec::new(), all: false };
        let watching = gateway.hub.watch(zone.actor(), &question, Duration::ZERO, move |seen| {
            drop(tell.send_replace(Some(Arc::new(seen))))
        });
        tokio::spawn(put_on(zone, panoramas, audience.clone(), gateway.clone()));
        ZoneFeed { audience, watching: Mutex::new((watching, BTreeSet::new())) }
    }

    fn change<T>(&self, change: impl FnOnce(&mut Audience) -> T) -> T {
        let (mut audience, (watching, readers)) =
            (lock(&self.audience), &mut *lock(&self.watching));
        let (result, now) = (
            change(&mut audience),
            BTreeSet::from_iter(audience.seats.values().map(|it| it.player)),
        );
        if std::mem::replace(readers, now) != *readers {
            watching.rephrase(&Question::Panorama {
                players: readers.iter().flatten().copied().collect(),
                all: readers.contains(&None),
            });
        }
        result
    }
}

/// Ends with the feed's watch.
async fn put_on(
    zone: ZoneId,
    mut panoramas: watch::Receiver<Option<Arc<Seen>>>,
    audience: Arc<Mutex<Audience>>,
    gateway: Arc<Gateway>,
) {
    let (mut backdrop, tick_rate) =
        (Backdrop::default(), u64::from(gateway.galaxy.settings().tick_rate));
    loop {
        let stride = match timeout(LULL, panoramas.changed()).await {
            Ok(Err(_)) => return,
            Err(_) => 1,
            Ok(Ok(())) => {
                let seen = panoramas.borrow_and_update().clone().expect("it has changed");
                let stage = seen
                    .open()
                    .map(|it| Stage::of(it, seen.tick, (zone, &gateway.map()), &mut backdrop));
                lock(&audience).latest = stage.map(Arc::new);
                (gateway.zone_views.load(Relaxed) * tick_rate)
                    .div_ceil(gateway.settings.view_budget)
            }
        };
        let Audience { seats, latest, .. } = &mut *lock(&audience);
        seats.values_mut().for_each(|seat| seat.offer(latest.as_ref(), stride));
    }
}

impl Seat {
    /// It takes one stage in `stride` ticks, and any that shows a new action of its client's.
    fn offer(&mut self, stage: Option<&Arc<Stage>>, stride: u64) {
        let Some((stage, applied)) =
            stage.and_then(|it| Some((it, it.applied(self.player, self.client)?)))
        else {
            return;
        };
        if self.last.is_none_or(|last| last.1 != applied || last.0.after(stride) <= stage.tick) {
            self.last = Some((stage.tick, applied));
            self.tray.send_replace(Some((stage.clone(), applied)));
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.gateway.zone_views.fetch_sub(1, Relaxed);
        self.feed.change(|audience| audience.seats.remove(&self.number));
    }
}

impl Subscription {
    pub(super) async fn follow_zone(&mut self, zone: ZoneId) -> Result<()> {
        let (gateway, player, (tray, mut stages)) =
            (self.reader.gateway.clone(), self.reader.player_id(), watch::channel(None));
        let (feed, mut seat) = (
            gateway.zone_feeds.get_or(zone.actor(), || ZoneFeed::start(zone, &gateway)),
            Seat { player, client: self.client, last: None, tray },
        );
        let number = feed.change(|audience| {
            seat.offer(audience.latest.as_ref(), 1);
            audience.tickets += 1;
            audience.seats.insert(audience.tickets, seat);
            audience.tickets
        });
        gateway.zone_views.fetch_add(1, Relaxed);
        let _ticket = Ticket { number, feed, gateway };
        while stages.changed().await.is_ok() {
            let turn = self.turn().await;
            let picture = stages
                .borrow_and_update()
                .as_ref()
                .and_then(|(stage, applied)| stage.picture(player, *applied));
            self.show(picture.unwrap_or_else(|| self.blank()), turn).await?;
        }
        Ok(())
    }
}
