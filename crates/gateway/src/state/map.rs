//! The chart, in a form that threads can share, and the names that clients use for what is on it.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use orrery_model::sight::AcceptedJob;
use orrery_model::{Chart, Faction, FactionId, Job, Standing, StationId, Work, ZoneId};
use orrery_protocol::wire;

use crate::paging;
use crate::state::shard_client::RawUpdate;

/// A page of gates has at most this size, which leaves room in a message for the rest of the
/// system.
const MAX_GATES_BYTES: usize = 40_000;

/// The chart as the coordinator sent it. It is decoded when first needed, since a large chart takes
/// a while.
pub(crate) struct LazyMap {
    pub update: RawUpdate,
    map: OnceLock<Arc<GalaxyMap>>,
}

impl LazyMap {
    /// Returns `None` if the coordinator gave no chart.
    pub fn of(update: RawUpdate) -> Option<LazyMap> {
        update.is_answer().then(|| LazyMap { update, map: OnceLock::new() })
    }

    pub fn get(&self) -> Arc<GalaxyMap> {
        let decode = || Arc::new(GalaxyMap { chart: self.update.decode().expect("it is a chart") });
        self.map.get_or_init(decode).clone()
    }
}

/// The decoded chart.
pub(crate) struct GalaxyMap {
    pub chart: Chart,
}

impl GalaxyMap {
    /// Estimates the time that a worker takes to find a route.
    pub fn routing_time(&self) -> Duration {
        Duration::from_nanos(200) * self.chart.atlas.systems().len() as u32
    }

    pub fn zone(&self, name: &str) -> Option<ZoneId> {
        self.chart.atlas.named(name)
    }

    pub fn faction(&self, name: &str) -> Option<FactionId> {
        self.chart.faction_named(name)
    }

    /// Whether this is the name of a system or a faction, or the id of a station.
    pub fn has_anything_named(&self, name: &str) -> bool {
        let is_station = name.parse().is_ok_and(|id| self.chart.has_station(StationId(id)));
        is_station || self.zone(name).is_some() || self.faction(name).is_some()
    }

    /// The name is empty if the system is not on this map, as one that is newer is not.
    pub fn zone_name(&self, zone: ZoneId) -> String {
        if self.chart.atlas.has(zone) {
            self.chart.zone_name(zone).to_string()
        } else {
            String::new()
        }
    }

    /// The name is empty if the faction is newer than this map.
    pub fn faction_name(&self, faction: FactionId) -> String {
        self.chart.factions.get(faction.index()).map_or(String::new(), |it| it.name.to_string())
    }

    /// The name of a station's system, which is empty if the station is newer than this map.
    pub fn home_of(&self, station: StationId) -> String {
        self.chart
            .stations
            .get(station.0 as usize)
            .map_or(String::new(), |it| self.zone_name(it.zone))
    }

    pub fn system(&self, zone: ZoneId) -> wire::System {
        let system = self.chart.atlas.system(zone);
        let wire::Gates { gates, next: next_gate, .. } = self.gates(zone, 0);
        wire::PlainSystem {
            name: self.zone_name(zone),
            position: [system.position.x, system.position.y],
            gates,
            next_gate,
        }
        .build()
    }

    pub fn gates(&self, zone: ZoneId, first: usize) -> wire::Gates {
        let exits = self.chart.atlas.system(zone).exits.iter().enumerate().skip(first);
        let names = exits.map(|(place, &to)| (place, self.zone_name(to)));
        let (gates, next) = paging::page_within(MAX_GATES_BYTES, names);
        wire::PlainGates { gates, next }.build()
    }

    pub fn claim(&self, zone: ZoneId) -> wire::Claim {
        let claim = self.chart.claim(zone);
        let name = |it: Option<FactionId>| it.map(|it| self.faction_name(it));
        wire::PlainClaim {
            owner: name(claim.owner),
            toll: claim
                .owner
                .map_or(0, |owner| claim.toll.unwrap_or(self.chart.factions[owner.index()].toll)),
            blockade: name(claim.blockade),
            siege: name(claim.siege),
            stations: claim.stations.iter().map(|it| it.0.to_string()).collect(),
        }
        .build()
    }

    pub fn describe(&self, faction: &Faction) -> wire::Faction {
        let enemies = self
            .chart
            .factions
            .iter()
            .zip(&faction.standings)
            .filter(|(_, standing)| **standing == Standing::Hated);
        wire::PlainFaction {
            name: faction.name.to_string(),
            at_war_with: enemies.map(|(enemy, _)| enemy.name.to_string()).collect(),
            corporations: faction.corporations.iter().map(ToString::to_string).collect(),
        }
        .build()
    }

    /// Describes a job. If its station is newer than this map, the name of the station's system is
    /// left empty.
    pub fn job(&self, job: &Job) -> wire::Job {
        let home = |station| self.home_of(station);
        let (zone, station) = match job.work {
            Work::Haul { destination: it, .. } | Work::Mine { home: it, .. } | Work::Tow(it) => {
                (home(it), Some(it.0.to_string()))
            }
            Work::Survey(zone) | Work::Patrol(zone) | Work::Wander(zone) => {
                (self.zone_name(zone), None)
            }
        };
        let (good, origin) = match &job.work {
            Work::Haul { good, origin, .. } => (Some(good.to_string()), Some(home(*origin))),
            _ => (None, None),
        };
        let id = job.number.unwrap_or_default().to_string();
        let trade = job.work.trade().to_string();
        let &Job { priority, reward, .. } = job;
        wire::PlainJob {
            id,
            trade,
            zone,
            station,
            good,
            origin,
            amount: job.work.amount(),
            done: 0,
            priority,
            reward,
            deadline: None,
        }
        .build()
    }

    pub fn accepted_job(&self, AcceptedJob { job, done, deadline }: &AcceptedJob) -> wire::Job {
        let mut job = self.job(job);
        job.done = *done;
        job.deadline = Some(deadline.0);
        job
    }
}
