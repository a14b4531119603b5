//! The read-only picture that every actor may consult.

use std::sync::Arc;

use orrery_kernel::{Outage, Tick};
use serde::{Deserialize, Serialize};

use crate::{Atlas, Name, Security, ZoneId};

/// A faction's position in the chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FactionId(pub u16);

impl FactionId {
    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// A station's position in the chart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct StationId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Standing {
    Hated,
    Hostile,
    Neutral,
    Friendly,
    Beloved,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Faction {
    pub name: Name,
    /// How this faction regards each, itself included.
    pub standings: Vec<Standing>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StationSite {
    pub zone: ZoneId,
    pub owner: FactionId,
    pub produces: Name,
    pub security: Security,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Chart {
    pub atlas: Arc<Atlas>,
    pub factions: Vec<Faction>,
    /// In the order of their zones.
    pub stations: Vec<StationSite>,
    pub downtime: Downtime,
}

/// What outages have cost.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Downtime {
    latest: Outage,
    /// In which the economy stood still, the latest outage's included.
    idle_ticks: u64,
}

impl Downtime {
    pub fn note(&mut self, outage: Outage) {
        self.idle_ticks += if outage.whole_world { 0 } else { outage.until.0 - outage.from.0 };
        self.latest = outage;
    }

    /// The end of the outage that `now` is in.
    #[inline]
    pub fn live_zones_wait(&self, now: Tick) -> Option<Tick> {
        (now < self.latest.until).then_some(self.latest.until)
    }

    pub fn economy_waits(&self, now: Tick) -> Option<Tick> {
        self.live_zones_wait(now).filter(|_| !self.latest.whole_world)
    }

    /// The economy's own clock.
    pub fn working_ticks(&self, now: Tick) -> Tick {
        Tick(self.economy_waits(now).unwrap_or(now).0 - self.idle_ticks)
    }
}

/// A change to the chart, which the coordinator publishes.
#[derive(Clone, Serialize, Deserialize)]
pub enum Amendment {
    /// Sets two factions' standing with each other.
    Relations { between: [FactionId; 2], standing: Standing },
}

impl Chart {
    pub fn amend(&mut self, amendment: Amendment) {
        let Amendment::Relations { between: [a, b], standing } = amendment;
        self.factions[a.index()].standings[b.index()] = standing;
        self.factions[b.index()].standings[a.index()] = standing;
    }

    #[inline]
    pub fn zone_name(&self, zone: ZoneId) -> Name {
        self.atlas.system(zone).name.clone()
    }

    pub fn faction_name(&self, faction: FactionId) -> Name {
        self.factions[faction.index()].name.clone()
    }

    pub fn station(&self, station: StationId) -> &StationSite {
        &self.stations[station.0 as usize]
    }

    pub fn stations_in(&self, zone: ZoneId) -> impl Iterator<Item = StationId> + use<> {
        let first = self.stations.partition_point(|site| site.zone < zone);
        let count = self.stations[first..].iter().take_while(|site| site.zone == zone).count();
        (first as u32..(first + count) as u32).map(StationId)
    }

    /// How `judge` regards `other`.
    #[inline]
    pub fn standing(&self, judge: FactionId, other: FactionId) -> Standing {
        self.factions[judge.index()].standings[other.index()]
    }

    #[inline]
    pub fn are_hostile(&self, a: FactionId, b: FactionId) -> bool {
        self.standing(a, b).min(self.standing(b, a)) == Standing::Hated
    }

    pub fn may_dock(&self, visitor: FactionId, station: StationId) -> bool {
        let site = self.station(station);
        site.security.lets_dock(self.standing(site.owner, visitor))
    }
}
