//! Civilian work: what stations report, what the job board hands out, and how it ended.

use std::fmt;

use orrery_kernel::Id;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Chart, FactionId, Name, Rejection, StationId, ZoneId};

/// A kind of work, and of the ships that do it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Trade {
    Haul,
    Mine,
    Survey,
    Tow,
    Patrol,
    Wander,
}

impl Trade {
    pub const ALL: [Trade; 6] =
        [Trade::Haul, Trade::Mine, Trade::Survey, Trade::Tow, Trade::Patrol, Trade::Wander];
}

impl fmt::Display for Trade {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// What a job asks a ship to do.
#[derive(Clone, Serialize, Deserialize)]
pub enum Work {
    Haul { origin: StationId, destination: StationId, good: Name, units: u64 },
    Mine { home: StationId, units: u64 },
    Survey(ZoneId),
    Tow(StationId),
    Patrol(ZoneId),
    Wander(ZoneId),
}

impl Work {
    pub fn trade(&self) -> Trade {
        match self {
            Work::Haul { .. } => Trade::Haul,
            Work::Mine { .. } => Trade::Mine,
            Work::Survey(_) => Trade::Survey,
            Work::Tow(_) => Trade::Tow,
            Work::Patrol(_) => Trade::Patrol,
            Work::Wander(_) => Trade::Wander,
        }
    }

    /// The zone that the work is for.
    pub fn zone(&self, chart: &Chart) -> ZoneId {
        match *self {
            Work::Haul { destination: it, .. } | Work::Mine { home: it, .. } | Work::Tow(it) => {
                chart.station(it).zone
            }
            Work::Survey(zone) | Work::Patrol(zone) | Work::Wander(zone) => zone,
        }
    }

    /// How much must be done for the whole reward.
    pub fn amount(&self) -> u64 {
        match *self {
            Work::Haul { units, .. } | Work::Mine { units, .. } => units,
            Work::Survey(_) | Work::Tow(_) | Work::Patrol(_) | Work::Wander(_) => 1,
        }
    }
}

/// A piece of work with its reward, for a corporation or a player.
#[derive(Clone, Serialize, Deserialize)]
pub struct Job {
    /// The job's number on the board. It is `None` for what a corporation does unasked.
    pub number: Option<u64>,
    pub priority: u64,
    /// The credits for the whole job, which the board holds until the job ends.
    pub reward: u64,
    pub work: Work,
    #[serde(default)]
    pub orders: JobOrders,
}

/// What a board tells a corporation's ship about a job. A player may do the work in any way.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct JobOrders {
    /// A haul loads no unit that costs more than this.
    pub highest_price: Option<f64>,
    /// The only ore to mine, by its place in `systems.ores`.
    pub ore: Option<usize>,
    /// The systems to go round, if there is a way.
    pub avoid: Vec<ZoneId>,
    pub back: Option<BackHaul>,
    /// The most raiders that were seen in a system which a haul cannot go round.
    #[serde(default)]
    pub raiders: u32,
}

/// What a hauler carries on its way back for another load.
#[derive(Clone, Serialize, Deserialize)]
pub struct BackHaul {
    pub good: Name,
    /// The units of one load.
    pub load: u64,
    /// The units of all the loads.
    pub units: u64,
    pub highest_price: f64,
}

/// All that a task needs to take one ship through one job.
#[derive(Clone, Serialize, Deserialize)]
pub struct TaskSpec {
    pub corporation: Id,
    pub faction: FactionId,
    pub ship: Id,
    /// The zone that holds the ship.
    pub zone: ZoneId,
    pub job: Job,
    pub purse: u64,
    #[serde(default)]
    pub escort: Vec<EscortShip>,
}

/// An armed ship that travels with a hauler, and the zone that holds it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct EscortShip {
    pub ship: Id,
    pub zone: ZoneId,
}

/// How a job ended, with the credits that were left in its purse.
#[derive(Clone, Serialize, Deserialize)]
pub struct JobReport {
    pub number: Option<u64>,
    /// How much of the work's amount was done.
    pub done: u64,
    pub failure: Option<Rejection>,
    /// The zone that holds the ship now.
    pub zone: ZoneId,
    pub credits: u64,
    #[serde(default)]
    pub escort: Vec<EscortShip>,
}

impl JobReport {
    /// The report of a job in `zone` for which there was no ship.
    pub fn untaken(number: Option<u64>, zone: ZoneId) -> JobReport {
        let failure = Some(Rejection::NoShip);
        JobReport { number, done: 0, failure, zone, credits: 0, escort: Vec::new() }
    }
}

/// A station's stores, in the order of their goods.
#[derive(Clone, Serialize, Deserialize)]
pub struct StationReport {
    pub station: StationId,
    pub stock: Vec<(Name, u64)>,
}
