//! Subscriptions. Each sends the latest picture whenever its client can take one, so a slow client
//! skips ticks, holds one old picture, and delays nobody.

mod galaxy;
mod ship;
mod zone;

use std::future::pending;
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use galaxy::GalaxyFeed;
use orrery_kernel::{Id, Tick};
use orrery_model::ZoneId;
use tokio::sync::{OwnedMutexGuard, OwnedSemaphorePermit};
use tokio::time::timeout;
pub(crate) use zone::ZoneFeed;

use crate::accounts;
use crate::chronicle::Cursor;
use crate::outlet::Outlet;
use crate::picture::{Picture, Sheet};
use crate::problem::{Result, not_found, problem};
use crate::reader::Reader;
use crate::wire::{Code, ServerMessage, Topic};

/// A client that has taken this long over one view gets a snapshot next.
const STALE: Duration = Duration::from_secs(1);
/// How often a quiet chronology sends its cursor, so that a client's is never an old one.
const CURSOR_EVERY: Duration = Duration::from_secs(10);

pub(crate) struct Subscription {
    pub id: u64,
    pub client: u64,
    pub reader: Arc<Reader>,
    pub outlet: Arc<Outlet>,
    /// What the next view is compared with, and the room that it takes.
    pub shown: Option<(Picture, OwnedSemaphorePermit)>,
    /// Of the last view, even if a snapshot is to follow.
    pub tick: Tick,
}

impl Subscription {
    /// Ends only with a problem.
    pub async fn follow(&mut self, topic: Topic) -> Result<()> {
        let reader = self.reader.clone();
        match topic {
            Topic::Zone { zone } => self.follow_zone(reader.gateway.zone(&zone)?).await,
            Topic::Surroundings { ship } => self.follow_around(ship, false).await,
            Topic::Ship { ship, zone: None } => self.follow_around(ship, true).await,
            Topic::Ship { ship, zone: Some(zone) } => {
                self.follow_ship(
                    Id::parse(&ship).ok_or_else(|| not_found("ship", &ship))?,
                    reader.gateway.zone(&zone)?,
                )
                .await
            }
            Topic::Account { player } => self.follow_account(player).await,
            Topic::Galaxy {} => self.follow_galaxy().await,
            Topic::Events { cursor } => self.follow_events(cursor).await,
        }
    }

    /// Waits until the reader may be sent another view. Only then is the picture drawn, so it is the latest.
    async fn turn(&self) -> OwnedMutexGuard<()> {
        let turn = self.outlet.view_turn.clone().lock_owned().await;
        self.reader.allowance.rest().await;
        turn
    }

    async fn show(&mut self, picture: Picture, _turn: OwnedMutexGuard<()>) -> Result<()> {
        // Another zone's worker may be a few ticks behind.
        if picture.tick >= self.tick {
            self.tick = picture.tick;
            // If this is dropped half done, a snapshot follows.
            let before = self.shown.take().map(|(picture, _)| picture);
            let began = Instant::now();
            for message in picture.messages(self.id, before.as_ref()) {
                self.outlet.send_view(message).await?;
            }
            if began.elapsed() < STALE {
                let room = self.outlet.room_for_baseline(picture.bytes());
                self.shown = room.map(|room| (picture, room));
            }
        }
        Ok(())
    }

    /// For a reader who may see nothing. A zone's own tick would tell when it last stirred.
    fn blank(&self) -> Picture {
        let stored = self.reader.gateway.store.latest().ok().map(|it| it.chronicled.until);
        Picture::still(
            stored.max(Some(self.tick)).unwrap_or_default(),
            Default::default(),
            Vec::new(),
        )
    }

    /// From zone to zone, with nothing in between.
    async fn follow_around(&mut self, name: String, is_inside: bool) -> Result<()> {
        let reader = self.reader.clone();
        let own = reader.player.as_ref().ok_or_else(|| {
            problem(Code::Malformed, "only a pilot can follow a ship; name a `zone`")
        })?;
        let (ship, mut portfolio) = (
            Id::parse(&name).filter(|it| own.read(|own| own.ships.contains_key(it))),
            own.portfolio.clone(),
        );
        let ship = ship
            .ok_or_else(|| problem(Code::NotFound, format!("the player has no ship `{name}`")))?;
        loop {
            let zone: Option<ZoneId> = reader.zone_of(ship);
            let moved = async {
                while portfolio.changed().await.is_ok() && reader.zone_of(ship) == zone {}
            };
            let follow = async {
                match zone {
                    Some(zone) if is_inside => self.follow_ship(ship, zone).await,
                    Some(zone) => self.follow_zone(zone).await,
                    None => {
                        let turn = self.turn().await;
                        self.show(self.blank(), turn).await?;
                        pending().await
                    }
                }
            };
            tokio::select! {
                () = moved => {}
                result = follow => return result,
            }
        }
    }

    async fn follow_account(&mut self, player: Option<String>) -> Result<()> {
        let account = self.reader.account_of(player.as_deref()).await?;
        let mut portfolio = account.portfolio.clone();
        loop {
            let turn = self.turn().await;
            let latest = portfolio.borrow_and_update().clone().expect("it was waited for");
            let ((tick, own), map, mut sheet) =
                (&*latest, self.reader.gateway.map(), Sheet::default());
            let summary = sheet.component("account", &accounts::summary(own, &map));
            let mut rows = vec![sheet.row((0, 0), &account.id, &[summary])];
            for (&ship, it) in &own.ships {
                let holding = sheet.component("holding", &accounts::holding(ship, it, &map));
                rows.push(sheet.row((1, ship.to_bits()), &ship, &[holding]));
            }
            for (&number, it) in &own.jobs {
                let job = sheet.component("job", &map.undertaking(it));
                rows.push(sheet.row((2, number), &format!("job:{number}"), &[job]));
            }
            self.show(Picture::still(*tick, sheet.into(), rows), turn).await?;
            let _ = portfolio.changed().await;
        }
    }

    async fn follow_events(&mut self, cursor: Option<String>) -> Result<()> {
        let gateway = &self.reader.gateway;
        let view = gateway.store.latest()?;
        let mut cursor = match cursor {
            Some(text) => Cursor::parse(&text, &view.lease.timeline)?,
            None => Cursor::at(view.chronicled.until, &view.lease.timeline),
        };
        let mut sent_at = None::<Instant>;
        loop {
            let page = match gateway.store.latest()?.chronicled.until > cursor.tick {
                true => gateway.chronicle.read(&mut cursor, &self.reader).await?,
                false => cursor.with(Vec::new()),
            };
            if !page.events.is_empty() || sent_at.is_none_or(|it| it.elapsed() >= CURSOR_EVERY) {
                self.outlet.send(&ServerMessage::Events { id: self.id, page }).await?;
                sent_at = Some(Instant::now());
            }
            let has_more = gateway.store.wait_for(|view| view.chronicled.until > cursor.tick);
            let _ = timeout(CURSOR_EVERY, has_more).await;
        }
    }
}
