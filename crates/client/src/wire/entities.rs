//! What views are made of.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::{Action, Facing, Faction, Job};

macro_rules! entity {
    ($($(#[$attribute:meta])* $component:ident: $type:ty,)*) => {
        /// A thing in a view, as an id and some components.
        #[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[non_exhaustive]
        pub struct Entity {
            pub id: String,
            $($(#[$attribute])* #[serde(default, skip_serializing_if = "Option::is_none")] pub $component: Option<$type>,)*
        }

        impl Entity {
            /// Takes on the components that a change has.
            pub fn update(&mut self, change: &Entity) {
                $(if change.$component.is_some() {
                    self.$component.clone_from(&change.$component);
                })*
            }
        }
    };
}

entity! {
    /// The id of what it is part of, which comes before it.
    parent: String,
    look: Look,
    /// x, y, the two velocities, and the heading from the x axis.
    motion: [f64; 5],
    /// Radius, period and phase: it is at the angle 2π (seconds / period + phase) from the origin.
    orbit: [f64; 3],
    stance: Stance,
    /// Whether a trigger is held.
    firing: bool,
    /// Only of one's own ships, unless one sees everything.
    status: Status,
    hull: Hull,
    /// Of each of the hull's cells.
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
    job: Job,
    faction: Faction,
    system: System,
    claim: Claim,
    /// Only where one may know it.
    traffic: Traffic,
}

/// A later release may offer an action that this one does not know, which must not cost the whole view.
fn known_adverts<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<Advert>>, D::Error> {
    let known =
        |all: Vec<Value>| all.iter().filter_map(|it| Advert::deserialize(it).ok()).collect();
    Ok(Option::deserialize(from)?.map(known))
}

/// What to draw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Look {
    /// `star`, `planet`, `asteroid`, `gate`, `station` or `ship`.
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
    /// One that this release does not know.
    #[serde(other)]
    Other,
}

/// How a ship is faring.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Status {
    /// The share that is left.
    pub hull: f64,
    /// These two are 0 while it is docked, or its zone is off screen.
    pub temperature: f64,
    pub charge: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// A station, or a ship.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub docked_at: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub docked_in: Option<String>,
    /// Whether it is being flown for the player, to dock or to work.
    pub under_orders: bool,
}

/// A ship's shape and durability.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Hull {
    /// Column and row of each, with the nose at the top.
    pub cells: Vec<[u8; 2]>,
    pub hp: f64,
    pub most_hp: f64,
}

/// A ship's capacitors and reactors.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Power {
    pub charge: f64,
    pub capacity: f64,
    /// In watts: what the reactors can give, and what was drawn in the last step.
    pub output: f64,
    pub drawn: f64,
}

/// An item, or a stack of a good. `transfer` goes by its place in the list.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Lot {
    pub kind: String,
    pub units: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub item: Option<String>,
}

/// What a ship detects.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Sensors {
    /// What this ship can target.
    pub contacts: Vec<String>,
    /// The nearest of what drifts within 500 m.
    pub loose: Vec<LooseLot>,
}

/// Cargo or a fitting that a wreck has dropped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct LooseLot {
    pub kind: String,
    pub position: [f64; 2],
}

/// An action that a ship offers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Advert {
    pub id: String,
    /// Ready to send, with its present setting.
    pub action: Action,
    /// Of its number, where it takes one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<[f64; 2]>,
    pub available: bool,
}

/// An item that is fitted to a hull.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Fitting {
    /// What `enable` and `unfit` call it.
    pub number: u16,
    pub kind: String,
    /// Places in the hull's list.
    pub cells: Vec<usize>,
    pub facing: Facing,
    pub quality: f64,
    pub hp: f64,
    pub running: bool,
}

/// Who a player is, and what it has to spend.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Account {
    pub name: String,
    pub faction: String,
    pub corporation: Option<String>,
    pub credits: u64,
    pub banned: bool,
    /// `present`, `lingering` or `absent`.
    pub presence: String,
}

/// One of a player's ships. It is in a system or on a journey.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Holding {
    pub ship: String,
    pub design: String,
    pub zone: Option<String>,
    pub journey: Option<String>,
    pub fleet: Option<String>,
}

/// What never changes about a system.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct System {
    pub name: String,
    /// On the map.
    pub position: [f64; 2],
    pub gates: Vec<String>,
    /// If the system has more gates than these, the `from` with which the `gates` query gives them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_gate: Option<String>,
}

/// Who holds a system, and on what terms.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Claim {
    pub owner: Option<String>,
    /// For another faction's fleet to leave.
    pub toll: u64,
    pub blockade: Option<String>,
    pub siege: Option<String>,
    pub stations: Vec<String>,
}

/// How busy a system is.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Traffic {
    pub fleets: u32,
    /// These three are not for pilots.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ships: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub live: Option<bool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<u64>,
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
