//! The galaxy view: every faction and system, with the traffic that each client may know of.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use orrery_kernel::Tick;
use orrery_model::ZoneId;
use orrery_model::sight::{ActorQuery, Traffic};
use orrery_protocol::wire::{self, COMPONENTS, Stance};
use orrery_store::ShardId;

use super::{ServedSubscription, ViewSink};
use crate::auth::principal::Principal;
use crate::problem::Result;
use crate::state::Gateway;
use crate::state::map::GalaxyMap;
use crate::state::shard_client::{RawUpdate, WatchGuard};
use crate::util::lock;
use crate::views::snapshot::{EntityRow, JsonArena, RowKey, ViewSnapshot, components};

const VIEW_INTERVAL: Duration = Duration::from_secs(1);
const LINGER: Duration = Duration::from_secs(30);
/// A snapshot of more systems than this takes megabytes, so a subject is sent only a few such views
/// at once.
const MANY_SYSTEMS: usize = 10_000;

/// The latest traffic that each zone has reported.
#[derive(Clone, Default)]
struct TrafficCounts {
    /// The traffic of each zone that has answered, and the shard that holds the zone.
    by_zone: HashMap<u32, (Traffic, ShardId)>,
    /// The latest tick at which any zone answered.
    tick: Tick,
}

/// Watches every zone's traffic, for all of this gateway's subscriptions to the galaxy.
#[derive(Default)]
pub(crate) struct GalaxyFeed {
    counts: Arc<Mutex<TrafficCounts>>,
    /// The last encoding, and the time when it was made.
    encoded: Mutex<Option<(Instant, Arc<EncodedGalaxy>)>>,
    watch_guards: Mutex<BTreeMap<ZoneId, WatchGuard>>,
}

struct EncodedGalaxy {
    tick: Tick,
    arena: Arc<JsonArena>,
    /// The factions and then the systems, as observers and operators see them.
    rows: Arc<Vec<EntityRow>>,
    /// The same rows, with only the part of the traffic that a pilot may ever know.
    pilot_rows: Vec<EntityRow>,
    faction_count: usize,
    /// The zone of each row that follows the factions.
    zones: Vec<ZoneId>,
}

impl GalaxyFeed {
    /// Watches the zones that are on the map, and no others.
    fn follow_map(&self, map: &GalaxyMap, gateway: &Gateway) {
        let atlas = &map.chart.atlas;
        let mut guards = lock(&self.watch_guards);
        guards.retain(|&zone, _| atlas.has(zone));
        lock(&self.counts).by_zone.retain(|&zone, _| atlas.has(ZoneId(zone)));
        for zone in atlas.zones() {
            guards.entry(zone).or_insert_with(|| {
                let counts = self.counts.clone();
                let on_update = move |update: RawUpdate| {
                    let mut counts = lock(&counts);
                    counts
                        .by_zone
                        .extend(update.decode().map(|traffic| (zone.0, (traffic, update.shard))));
                    counts.tick = update.tick.max(counts.tick);
                };
                gateway.shard_client.watch(
                    zone.actor(),
                    &ActorQuery::Traffic,
                    VIEW_INTERVAL,
                    on_update,
                )
            });
        }
    }

    /// Returns `None` until every zone that the galaxy was founded with has answered.
    fn latest(&self, gateway: &Gateway) -> Option<Arc<EncodedGalaxy>> {
        let mut encoded = lock(&self.encoded);
        if encoded.as_ref().is_none_or(|(made_at, _)| made_at.elapsed() >= VIEW_INTERVAL) {
            let map = gateway.map();
            self.follow_map(&map, gateway);
            let counts = lock(&self.counts).clone();
            let galaxy = EncodedGalaxy::of(counts, &map)?;
            *encoded = Some((Instant::now(), Arc::new(galaxy)));
        }
        encoded.as_ref().map(|(_, galaxy)| galaxy.clone())
    }
}

impl EncodedGalaxy {
    /// Returns `None` if the traffic of a zone that the galaxy was founded with is not yet known.
    /// Any other zone may be made or removed at any time, and counts as empty until it answers.
    fn of(counts: TrafficCounts, map: &GalaxyMap) -> Option<EncodedGalaxy> {
        let atlas = &map.chart.atlas;
        let mut founded = atlas.zones().filter(|&zone| atlas.slot(zone) < atlas.founded_count());
        if !founded.all(|zone| counts.by_zone.contains_key(&zone.0)) {
            return None;
        }
        let zones = Vec::from_iter(atlas.zones());
        let mut arena = JsonArena::default();
        let mut rows = Vec::new();
        for (number, faction) in (0..).zip(&map.chart.factions) {
            let id = format!("faction:{}", faction.name);
            let faction = arena.component(COMPONENTS.faction, &map.describe(faction));
            rows.push(arena.row(RowKey { group: 0, number }, &id, components![faction]));
        }
        let faction_count = rows.len();
        let mut pilot_rows = rows.clone();
        for &zone in &zones {
            let (ships, fleets, is_live, shard) = match counts.by_zone.get(&zone.0) {
                Some(&(Traffic { ships, fleets, is_live }, shard)) => {
                    (ships, fleets, is_live, Some(shard))
                }
                None => (0, 0, false, None),
            };
            let id = format!("system:{}", map.zone_name(zone));
            let system = arena.component(COMPONENTS.system, &map.system(zone));
            let claim = arena.component(COMPONENTS.claim, &map.claim(zone));
            let row = arena.row(
                RowKey { group: 1, number: atlas.slot(zone) as u64 },
                &id,
                components![system, claim; spare 1],
            );
            let whole =
                wire::PlainTraffic { fleets, ships: Some(ships), live: Some(is_live), shard };
            rows.push(row.with_last(arena.component(COMPONENTS.traffic, &whole.build())));
            let for_pilots = wire::PlainTraffic { fleets, ships: None, live: None, shard: None };
            pilot_rows
                .push(row.with_last(arena.component(COMPONENTS.traffic, &for_pilots.build())));
        }
        Some(EncodedGalaxy {
            tick: counts.tick,
            arena: arena.into(),
            rows: rows.into(),
            pilot_rows,
            faction_count,
            zones,
        })
    }

    fn rows_for(&self, principal: &Principal) -> Arc<Vec<EntityRow>> {
        if principal.player.is_none() {
            return self.rows.clone();
        }
        let known_zones = principal.zones_of_known_occupancy();
        let (factions, systems) = self.pilot_rows.split_at(self.faction_count);
        let mut rows = Vec::with_capacity(self.pilot_rows.len());
        rows.extend(factions.iter().map(|row| row.seen_as(Stance::Charted)));
        for (zone, row) in self.zones.iter().zip(systems) {
            let is_known = known_zones.as_ref().is_none_or(|zones| zones.contains(zone));
            rows.push(row.seen_as(if is_known { Stance::Contact } else { Stance::Charted }));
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

impl<S: ViewSink> ServedSubscription<S> {
    pub(super) async fn follow_galaxy(&mut self) -> Result<()> {
        let gateway = self.principal.gateway.clone();
        let mut is_new = false;
        let feed = self.feeds.galaxy.get_or((), || {
            is_new = true;
            GalaxyFeed::default()
        });
        if is_new {
            tokio::spawn(keep_while_read(feed.clone()));
        }
        let allowance = self.principal.allowance.clone();
        let is_large = gateway.map().chart.atlas.systems().len() > MANY_SYSTEMS;
        loop {
            let permit = if is_large { allowance.large_views.acquire().await.ok() } else { None };
            let turn = self.turn().await;
            let Some(encoded) = feed.latest(&gateway) else {
                drop((turn, permit));
                tokio::time::sleep(VIEW_INTERVAL / 20).await;
                continue;
            };
            // A pilot is not told the feed's own tick, which would give away when hidden traffic
            // last changed.
            let now = gateway.store.latest().map_or(Tick(0), |it| it.event_range.until);
            let tick = if self.principal.player.is_some() { now } else { now.max(encoded.tick) };
            let snapshot =
                ViewSnapshot::new(tick, encoded.arena.clone(), encoded.rows_for(&self.principal));
            drop(encoded);
            self.show(snapshot, turn).await?;
            drop(permit);
            tokio::time::sleep(VIEW_INTERVAL).await;
        }
    }
}
