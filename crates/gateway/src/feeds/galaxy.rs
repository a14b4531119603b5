//! The map: every faction and system, with the traffic that each reader may know of.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use orrery_kernel::Tick;
use orrery_model::ZoneId;
use orrery_model::sight::{ActorQuery, Traffic};
use orrery_store::ShardId;

use super::Subscription;
use crate::gateway::Gateway;
use crate::lock;
use crate::principal::Principal;
use crate::problem::Result;
use crate::shard_client::{RawUpdate, Watching};
use crate::view_snapshot::{EntityRow, JsonArena, JsonSpan, ViewSnapshot};
use crate::wire;

const PAUSE: Duration = Duration::from_secs(1);
const LINGER: Duration = Duration::from_secs(30);
/// A snapshot of more systems takes megabytes, so a subject is sent only a few such views at once.
const MANY_SYSTEMS: usize = 10_000;
const TRAFFIC: usize = 2;

/// By zone, and the latest tick of any.
type Counts = (Vec<Option<(Traffic, ShardId)>>, Tick);

pub(crate) struct GalaxyFeed {
    counts: Arc<Mutex<Counts>>,
    written: Mutex<Option<(Instant, Arc<EncodedGalaxy>)>>,
    _watching: Vec<Watching>,
}

struct EncodedGalaxy {
    tick: Tick,
    arena: Arc<JsonArena>,
    /// The factions, and then the systems, as one who sees everything is told them.
    rows: Arc<Vec<EntityRow>>,
    /// By zone.
    traffic_for_pilots: Vec<JsonSpan>,
}

impl GalaxyFeed {
    fn watch(gateway: &Gateway) -> GalaxyFeed {
        let atlas = gateway.map().atlas.clone();
        let counts = Arc::new(Mutex::new((vec![None; atlas.systems().len()], Tick(0))));
        let watch = |zone: ZoneId| {
            let counts = counts.clone();
            gateway.shard_client.watch(
                zone.actor(),
                &ActorQuery::Traffic,
                PAUSE,
                move |seen: RawUpdate| {
                    let (zones, tick) = &mut *lock(&counts);
                    zones[zone.index()] = seen.open().map(|it| (it, seen.shard));
                    *tick = seen.tick.max(*tick);
                },
            )
        };
        GalaxyFeed {
            _watching: atlas.zones().map(watch).collect(),
            counts,
            written: Mutex::default(),
        }
    }

    /// `None` until every zone has answered.
    fn latest(&self, gateway: &Gateway) -> Option<Arc<EncodedGalaxy>> {
        let mut written = lock(&self.written);
        if written.as_ref().is_none_or(|it| it.0.elapsed() >= PAUSE) {
            let (counts, tick) = lock(&self.counts).clone();
            let map = gateway.map();
            let mut arena = JsonArena::default();
            let counts: Vec<_> = counts.into_iter().collect::<Option<_>>()?;
            let faction = |(number, it)| {
                let faction = arena.component("faction", &map.describe(it));
                arena.row((0, number), &format!("faction:{}", it.name), &[faction])
            };
            let mut rows: Vec<EntityRow> = (0..).zip(&map.factions).map(faction).collect();
            let system = |(zone, (Traffic { ships, fleets, is_live }, shard)): (ZoneId, _)| {
                let all = wire::Traffic {
                    fleets,
                    ships: Some(ships),
                    live: Some(is_live),
                    shard: Some(shard),
                };
                let components = [
                    arena.component("system", &map.system(zone)),
                    arena.component("claim", &map.claim(zone)),
                    arena.component("traffic", &all),
                ];
                let row = arena.row(
                    (1, zone.0.into()),
                    &format!("system:{}", map.zone_name(zone)),
                    &components,
                );
                (
                    row,
                    arena.component(
                        "traffic",
                        &wire::Traffic { fleets, ships: None, live: None, shard: None },
                    ),
                )
            };
            let (systems, traffic_for_pilots): (Vec<EntityRow>, _) =
                map.atlas.zones().zip(counts).map(system).unzip();
            rows.extend(systems);
            *written = Some((
                Instant::now(),
                Arc::new(EncodedGalaxy {
                    tick,
                    arena: arena.into(),
                    rows: rows.into(),
                    traffic_for_pilots,
                }),
            ));
        }
        written.as_ref().map(|it| it.1.clone())
    }
}

impl EncodedGalaxy {
    fn rows_for(&self, principal: &Principal) -> Arc<Vec<EntityRow>> {
        if principal.player.is_none() {
            return self.rows.clone();
        }
        let known_zones = principal.zones_of_known_occupancy();
        let mut rows = self.rows.to_vec();
        let first_system = rows.len() - self.traffic_for_pilots.len();
        for (index, row) in rows[first_system..].iter_mut().enumerate() {
            let is_known = known_zones.as_ref().is_none_or(|it| it.contains(&ZoneId(index as u32)));
            row.components[TRAFFIC] =
                if is_known { self.traffic_for_pilots[index] } else { JsonSpan::default() };
        }
        rows.into()
    }
}

/// Starting a feed asks every zone, so one is kept for a while after its last reader has gone.
async fn keep_while_read(feed: Arc<GalaxyFeed>) {
    loop {
        tokio::time::sleep(LINGER).await;
        if Arc::strong_count(&feed) == 1 {
            return;
        }
    }
}

impl Subscription {
    pub(super) async fn follow_galaxy(&mut self) -> Result<()> {
        let gateway = self.principal.gateway.clone();
        let mut is_new = false;
        let feed = gateway.galaxy_feed.get_or((), || {
            is_new = true;
            GalaxyFeed::watch(&gateway)
        });
        if is_new {
            tokio::spawn(keep_while_read(feed.clone()));
        }
        let allowance = self.principal.allowance.clone();
        let is_large = gateway.map().claims.len() > MANY_SYSTEMS;
        loop {
            let place = if is_large { allowance.large_views.acquire().await.ok() } else { None };
            let turn = self.turn().await;
            let Some(written) = feed.latest(&gateway) else {
                drop((turn, place));
                tokio::time::sleep(PAUSE / 20).await;
                continue;
            };
            // The tick at which hidden traffic last changed would tell of it.
            let now = gateway.store.latest().map_or(Tick(0), |it| it.event_range.until);
            let tick = if self.principal.player.is_some() { now } else { now.max(written.tick) };
            let snapshot =
                ViewSnapshot::still(tick, written.arena.clone(), written.rows_for(&self.principal));
            drop(written);
            self.show(snapshot, turn).await?;
            drop(place);
            tokio::time::sleep(PAUSE).await;
        }
    }
}
