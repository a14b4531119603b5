//! Subscriptions. Each sends the latest snapshot whenever its client can take one, so a slow client
//! skips ticks, holds one old snapshot, and delays nobody.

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
use crate::client_writer::ClientWriter;
use crate::event_log::Cursor;
use crate::principal::Principal;
use crate::problem::{Result, not_found, problem};
use crate::view_snapshot::{JsonArena, ViewSnapshot};
use crate::wire::{Code, ServerMessage, Topic};

/// A client that has taken this long over one view gets a snapshot next.
const STALE: Duration = Duration::from_secs(1);
/// How often a quiet event log sends its cursor, so that a client's is never an old one.
const CURSOR_EVERY: Duration = Duration::from_secs(10);

pub(crate) struct Subscription {
    pub id: u64,
    pub client: u64,
    pub principal: Arc<Principal>,
    pub writer: Arc<ClientWriter>,
    /// What the next view is compared with, and the room that it takes.
    pub shown: Option<(ViewSnapshot, OwnedSemaphorePermit)>,
    /// Of the last view, even if a snapshot is to follow.
    pub tick: Tick,
}

impl Subscription {
    /// Ends only with a problem.
    pub async fn follow(&mut self, topic: Topic) -> Result<()> {
        let principal = self.principal.clone();
        match topic {
            Topic::Zone { zone } => self.follow_zone(principal.gateway.zone(&zone)?).await,
            Topic::Surroundings { ship } => self.follow_around(ship, false).await,
            Topic::Ship { ship, zone: None } => self.follow_around(ship, true).await,
            Topic::Ship { ship, zone: Some(zone) } => {
                self.follow_ship(
                    Id::parse(&ship).ok_or_else(|| not_found("ship", &ship))?,
                    principal.gateway.zone(&zone)?,
                )
                .await
            }
            Topic::Account { player } => self.follow_account(player).await,
            Topic::Galaxy {} => self.follow_galaxy().await,
            Topic::Events { cursor } => self.follow_events(cursor).await,
        }
    }

    /// Waits until the reader may be sent another view. Only then is the snapshot drawn, so it is the latest.
    async fn turn(&self) -> OwnedMutexGuard<()> {
        let turn = self.writer.view_turn.clone().lock_owned().await;
        self.principal.allowance.rest().await;
        turn
    }

    async fn show(&mut self, snapshot: ViewSnapshot, _turn: OwnedMutexGuard<()>) -> Result<()> {
        // Another zone's worker may be a few ticks behind.
        if snapshot.tick >= self.tick {
            self.tick = snapshot.tick;
            // If this is dropped half done, a snapshot follows.
            let before = self.shown.take().map(|(snapshot, _)| snapshot);
            let began = Instant::now();
            for message in snapshot.messages(self.id, before.as_ref()) {
                self.writer.send_view(message).await?;
            }
            if began.elapsed() < STALE {
                let room = self.writer.room_for_baseline(snapshot.bytes());
                self.shown = room.map(|room| (snapshot, room));
            }
        }
        Ok(())
    }

    /// For a reader who may see nothing. A zone's own tick would tell when it last stirred.
    fn blank(&self) -> ViewSnapshot {
        let stored = self.principal.gateway.store.latest().ok().map(|it| it.event_range.until);
        ViewSnapshot::still(
            stored.max(Some(self.tick)).unwrap_or_default(),
            Default::default(),
            Vec::new(),
        )
    }

    /// From zone to zone, with nothing in between.
    async fn follow_around(&mut self, name: String, is_inside: bool) -> Result<()> {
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
            let moved = async {
                while player_state.changed().await.is_ok() && principal.zone_of(ship) == zone {}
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
        let account = self.principal.account_of(player.as_deref()).await?;
        let mut player_state = account.player_state.clone();
        loop {
            let turn = self.turn().await;
            let latest = player_state.borrow_and_update().clone().expect("it was waited for");
            let (tick, own) = &*latest;
            let map = self.principal.gateway.map();
            let mut arena = JsonArena::default();
            let summary = arena.component("account", &accounts::summary(own, &map));
            let mut rows = vec![arena.row((0, 0), &account.id, &[summary])];
            for (&ship, it) in &own.ships {
                let holding = arena.component("holding", &accounts::holding(ship, it, &map));
                rows.push(arena.row((1, ship.to_bits()), &ship, &[holding]));
            }
            for (&number, it) in &own.jobs {
                let job = arena.component("job", &map.accepted_job(it));
                rows.push(arena.row((2, number), &format!("job:{number}"), &[job]));
            }
            self.show(ViewSnapshot::still(*tick, arena.into(), rows), turn).await?;
            let _ = player_state.changed().await;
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
            let page = match gateway.store.latest()?.event_range.until > cursor.tick {
                true => gateway.event_log.read(&mut cursor, &self.principal).await?,
                false => cursor.with(Vec::new()),
            };
            if !page.events.is_empty() || sent_at.is_none_or(|it| it.elapsed() >= CURSOR_EVERY) {
                self.writer.send(&ServerMessage::Events { id: self.id, page }).await?;
                sent_at = Some(Instant::now());
            }
            let has_more = gateway.store.wait_for(|view| view.event_range.until > cursor.tick);
            let _ = timeout(CURSOR_EVERY, has_more).await;
        }
    }
}
