//! What views are made of.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::{
    Action, AppliedControls, ComponentDeclaration, Facing, Faction, Handling, Job, Offer,
    StanceSet, Stored, Weapon, WeaponState,
};
use crate::macros::{entity, wire_structs};

/// One entity has at most this many components in a view that is not of a zone. Raise it when the
/// compiler asks for that, and no further, since the gateway compares every slot of every entity.
#[doc(hidden)]
pub const MAX_COMPONENTS: usize = 7;

// A pilot sees a component only on its own things, unless `where shown to` lists further stances.
// Observers and operators see everything. Some entities have no `stance` component, and count thus:
// - A zone's bodies, gates, missiles and loose cargo count as `Contact`.
// - In the galaxy view, factions and systems count as `Charted`, except that a system counts as
//   `Contact` if the pilot may know who is in it.
// - All that is in a ship view, a contacts view, an account view or a service's view is the pilot's own.
entity! {
    /// The id of the entity that this one is part of. A parent comes before its children.
    parent: String,
    look: Look where shown to [Ally, Contact, Hostile, Charted],
    /// The position's x and y, the velocity's x and y, and the heading from the x axis.
    motion: [f64; 5] where shown to [Ally, Contact, Hostile],
    /// The radius, period and phase. The entity is at the angle 2π (seconds / period + phase) from
    /// the origin.
    orbit: [f64; 3] where shown to [Ally, Contact, Hostile, Charted],
    stance: Stance where shown to [Ally, Contact, Hostile, Charted],
    /// Whether a trigger is held.
    firing: bool where shown to [Ally, Contact, Hostile],
    health: Health where shown to [Ally, Contact, Hostile],
    /// The name of the player that owns the ship.
    label: String where shown to [Ally, Contact, Hostile],
    well: Well where shown to [Contact],
    /// A pilot is told the status only of its own ships.
    status: Status,
    /// This and the next three are sent only to the pilot, and only while its ship flies.
    handling: Handling,
    armament: Vec<Weapon>,
    /// The state of each weapon in `armament`.
    weapons: Vec<WeaponState>,
    controls: AppliedControls,
    scan: Scan,
    hull: Hull,
    /// The temperature of each of the hull's cells.
    heat: Vec<f64>,
    armour: Vec<f64>,
    power: Power,
    cargo: Vec<Lot>,
    sensors: Sensors,
    #[serde(deserialize_with = "known_adverts")]
    actions: Vec<Advert>,
    fitting: Fitting,
    account: Account,
    holding: Holding,
    stored: Stored,
    offer: Offer,
    /// What a service shows the client.
    data: Value,
    job: Job,
    faction: Faction where shown to [Contact, Charted],
    system: System where shown to [Contact, Charted],
    claim: Claim where shown to [Contact, Charted],
    /// A pilot is told the traffic only of systems whose occupancy it may know.
    traffic: Traffic where shown to [Contact],
}

/// Reads the actions that this release knows. A later release may offer others, which must not make
/// the whole view unreadable.
fn known_adverts<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<Advert>>, D::Error> {
    let known =
        |all: Vec<Value>| all.iter().filter_map(|it| Advert::deserialize(it).ok()).collect();
    Ok(Option::deserialize(from)?.map(known))
}

wire_structs! {
    /// What to draw.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Look as PlainLook {
        /// One of `star`, `planet`, `asteroid`, `gate`, `station`, `ship`, `missile` and `cargo`.
        pub kind: String,
        pub radius: f64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub faction: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub design: Option<String>,
        /// What `dock` calls a station.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub station: Option<String>,
        /// What `target_body` calls a body.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub body: Option<u16>,
        /// Where a gate leads.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub to: Option<String>,
        /// The good or the kind of item that loose cargo is.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub cargo: Option<String>,
    }

    /// What anyone who sees a ship or a station can tell of its state.
    #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Health as PlainHealth {
        /// The share of the hull's hit points that is left, rounded up to a hundredth.
        pub hull: f64,
        /// Whether a shield is up.
        pub shield: bool,
    }

    /// A body's gravity. It is a dip of depth · (1 − (r / radius)²)^exponent in a height field.
    /// Ships accelerate down the slope of all wells together, by gravity · slope².
    #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Well as PlainWell {
        pub radius: f64,
        pub depth: f64,
        pub exponent: u32,
        pub gravity: f64,
    }

    /// What a ship's sensors have found out about a contact.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Scan as PlainScan {
        /// From 0.1 to 1.
        pub information: f64,
        /// The column and row of each cell of the hull. It is known at an information over 0.2.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub cells: Option<Vec<[u8; 2]>>,
        /// The armour of each of `cells`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub armour: Option<Vec<f64>>,
        /// The kind of each fitting. It is known at an information over 0.8.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub fittings: Option<Vec<String>>,
    }
}

/// How a ship or a station stands towards the reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stance {
    Own,
    Ally,
    Contact,
    Hostile,
    /// A station that only the chart tells of.
    Charted,
    /// A stance that this release does not know.
    #[serde(other)]
    Other,
}

wire_structs! {
    /// How a ship is faring.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Status as PlainStatus {
        /// The share of the hull's hit points that is left.
        pub hull: f64,
        /// The temperature, like `charge`, is 0 while the ship is docked or its zone is off screen.
        pub temperature: f64,
        pub charge: f64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub target: Option<String>,
        /// The station that the ship is docked at. `docked_in` names a ship that holds it instead.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub docked_at: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub docked_in: Option<String>,
        /// Whether the ship is being flown for the player, to dock or to work.
        pub under_orders: bool,
    }

    /// A ship's shape and durability.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Hull as PlainHull {
        /// The column and row of each cell, with the nose at the top.
        pub cells: Vec<[u8; 2]>,
        pub hp: f64,
        pub most_hp: f64,
    }

    /// A ship's capacitors and reactors.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Power as PlainPower {
        pub charge: f64,
        pub capacity: f64,
        /// The power in watts that the reactors can give. `drawn` is the power that was drawn in
        /// the last step.
        pub output: f64,
        pub drawn: f64,
    }

    /// An item, or a stack of a good.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Lot as PlainLot {
        pub kind: String,
        pub units: u64,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub item: Option<String>,
        /// The number by which `transfer` names this lot. It stays the same while the lot is in this
        /// hold.
        #[serde(default)]
        pub number: u16,
    }

    /// What a ship detects.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Sensors as PlainSensors {
        /// What this ship can target.
        pub contacts: Vec<String>,
        /// The nearest of what drifts within 500 m.
        pub loose: Vec<LooseLot>,
    }

    /// Cargo or a fitting that a wreck has dropped.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct LooseLot as PlainLooseLot {
        pub kind: String,
        pub position: [f64; 2],
    }

    /// An action that a ship offers.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Advert as PlainAdvert {
        pub id: String,
        /// The action, ready to send, with its present setting.
        pub action: Action,
        /// The range of the action's number, if it takes one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub range: Option<[f64; 2]>,
        pub available: bool,
    }

    /// An item that is fitted to a hull.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Fitting as PlainFitting {
        /// The number by which `enable`, `override` and `unfit` name this fitting. It stays the same
        /// until the fitting is removed.
        pub number: u16,
        pub kind: String,
        /// The cells that the fitting covers, as indices into the hull's `cells`.
        pub cells: Vec<usize>,
        pub facing: Facing,
        pub quality: f64,
        pub hp: f64,
        pub running: bool,
    }

    /// Who a player is, and what it has to spend.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Account as PlainAccount {
        pub name: String,
        pub faction: String,
        pub corporation: Option<String>,
        pub credits: u64,
        pub banned: bool,
        /// One of `present`, `lingering` and `absent`.
        pub presence: String,
        /// The standings that the player has of its own, by faction.
        #[serde(default)]
        pub standings: std::collections::BTreeMap<String, String>,
    }

    /// One of a player's ships. It is in a system or on a journey.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Holding as PlainHolding {
        pub ship: String,
        pub design: String,
        pub zone: Option<String>,
        pub journey: Option<String>,
        pub fleet: Option<String>,
    }

    /// Where a system is, and where its gates lead.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct System as PlainSystem {
        pub name: String,
        /// The system's position on the map.
        pub position: [f64; 2],
        pub gates: Vec<String>,
        /// If the system has more gates than these, the `from` with which the `gates` query gives them.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub next_gate: Option<String>,
    }

    /// Who holds a system, and on what terms.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Claim as PlainClaim {
        pub owner: Option<String>,
        /// The credits that another faction's fleet pays to leave the system.
        pub toll: u64,
        pub blockade: Option<String>,
        pub siege: Option<String>,
        pub stations: Vec<String>,
    }

    /// How busy a system is.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Traffic as PlainTraffic {
        pub fleets: u32,
        /// Pilots are not told `ships`, `live` or `shard`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub ships: Option<u32>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub live: Option<bool>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pub shard: Option<u64>,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_action_of_a_later_release_is_left_out() {
        let advert = |kind| json!({"id": kind, "action": {"type": kind}, "available": true});
        let ship = json!({"id": "1.1", "actions": [advert("cloak"), advert("ping")]});
        let offered = Entity::deserialize(ship).unwrap().actions.unwrap();
        assert_eq!(Vec::from_iter(offered.into_iter().map(|it| it.action)), [Action::Ping {}]);
    }
}
