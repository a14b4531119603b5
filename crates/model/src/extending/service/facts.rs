//! What a service is told of those who call it, and of the galaxy.

use orrery_kernel::Id;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::sight::PlayerState;
use crate::{Chart, CommandResult, Json, Name, ShipHolder};

/// A player who calls a service, reads its view, or gives a command that it reviews.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pilot {
    /// The player's id. Remember a player by this, since another player may get the name later.
    pub id: Id,
    /// The player's name.
    pub name: Name,
    /// The name of the player's faction.
    pub faction: Name,
    /// The ship that the call or the command names. It is known to be the player's.
    pub ship: Option<PilotShip>,
}

/// One of a pilot's ships.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PilotShip {
    /// The ship's id.
    pub id: Id,
    /// The ship's design.
    pub design: Name,
    /// The system that the ship is in, or `None` while it travels.
    pub zone: Option<Name>,
}

impl PilotShip {
    /// Returns `None` if the player has no such ship.
    #[doc(hidden)]
    pub fn of(id: Id, player: &PlayerState, chart: &Chart) -> Option<PilotShip> {
        let owned = player.ships.get(&id)?;
        let zone = match owned.holder {
            ShipHolder::Zone(zone) if owned.spooling_for.is_none() => Some(chart.zone_name(zone)),
            ShipHolder::Zone(_) | ShipHolder::Journey(_) => None,
        };
        Some(PilotShip { id, design: owned.design.clone(), zone })
    }
}

impl Pilot {
    #[doc(hidden)]
    pub fn new(id: Id, name: Name, faction: Name, ship: Option<PilotShip>) -> Pilot {
        Pilot { id, name, faction, ship }
    }
}

/// Who has called a service.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Caller {
    /// A player's client.
    Pilot(Pilot),
    /// A backend, or the scenario's timeline.
    Backend,
    /// Another service, by its address.
    Service(Name),
}

/// What came of a command, a query or a call.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Reply {
    /// Whether it took effect.
    pub accepted: bool,
    /// Why it did not.
    pub reason: Option<String>,
    /// The id of the player, ship, item or station that a command made.
    pub id: Option<String>,
    /// The answer to a query or a call, or else null.
    pub data: Value,
}

impl Reply {
    #[doc(hidden)]
    pub fn of(result: &CommandResult) -> Reply {
        let output = result.as_ref().ok();
        Reply {
            accepted: result.is_ok(),
            reason: result.as_ref().err().map(ToString::to_string),
            id: output.and_then(|it| it.id()),
            data: output.and_then(|it| it.data()).map_or(Value::Null, Json::value),
        }
    }
}

/// A system, as the map shows it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SystemFacts {
    /// The faction that owns the system.
    pub owner: Option<Name>,
    /// The systems that gates lead to from here.
    pub gates: Vec<Name>,
    /// The system's stations.
    pub stations: Vec<StationFacts>,
}

/// A station, as the map shows it.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct StationFacts {
    /// The station's id, as commands take it.
    pub id: String,
    /// The kind of station, such as `shipyard`.
    pub kind: Name,
    /// The player that the station belongs to.
    pub keeper: Option<Id>,
}

impl SystemFacts {
    pub(super) fn of(name: &str, chart: &Chart) -> Option<SystemFacts> {
        let zone = chart.atlas.named(name)?;
        let claim = chart.claim(zone);
        let station = |&id| {
            let site = chart.station(id);
            StationFacts { id: id.0.to_string(), kind: site.kind.clone(), keeper: site.keeper }
        };
        Some(SystemFacts {
            owner: claim.owner.map(|owner| chart.faction_name(owner)),
            gates: chart.atlas.system(zone).exits.iter().map(|&to| chart.zone_name(to)).collect(),
            stations: claim.stations.iter().map(station).collect(),
        })
    }
}
