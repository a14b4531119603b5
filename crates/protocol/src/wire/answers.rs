//! Queries, and what answers each.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Account, Claim, Holding, System};
use crate::macros::{wire_enums, wire_structs};

wire_enums! {
    /// Reads the galaxy, and changes nothing.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    #[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
    pub enum Query as PlainQuery {
        /// Gives a `GalaxyStatus`.
        Status {},
        /// Gives a `Catalog`.
        Catalog {},
        /// Gives `Systems`.
        Systems {
            #[serde(default, skip_serializing_if = "Option::is_none")]
            from: Option<String>,
        },
        /// Gives an `Occupancy`.
        System {
            zone: String,
            #[serde(default, skip_serializing_if = "Option::is_none")]
            from: Option<String>,
        },
        /// Gives a `Market`.
        Market { zone: String },
        /// Gives a `Journey`.
        Journey { journey: String },
        /// Gives `Jobs`. A pilot may leave out its own faction.
        Jobs {
            #[serde(default, skip_serializing_if = "Option::is_none")]
            faction: Option<String>,
            #[serde(default, skip_serializing_if = "Option::is_none")]
            from: Option<String>,
        },
        /// Gives `Events`.
        Events {
            #[serde(default, skip_serializing_if = "Option::is_none")]
            cursor: Option<String>,
        },
        /// Gives `Players`.
        Players {
            #[serde(default, skip_serializing_if = "Option::is_none")]
            from: Option<String>,
        },
        /// Gives a `Player`.
        Player {
            player: String,
            #[serde(default, skip_serializing_if = "Option::is_none")]
            from: Option<String>,
        },
        /// Gives `Metadata`.
        Metadata { entity: String },
        /// Gives `Gates`.
        Gates { zone: String },
        /// Gives a `ServiceView`.
        Service {
            service: String,
            #[serde(default, skip_serializing_if = "Value::is_null")]
            query: Value,
        },
        /// Gives a later page of any query whose answer had a `next`.
        Page { query: Box<Query>, from: String },
    }
}

wire_structs! {
    /// How far the galaxy has come, and how fast it goes.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct GalaxyStatus as PlainGalaxyStatus {
        pub scenario: String,
        pub tick: u64,
        pub tick_rate: u32,
        pub paused: bool,
        pub speed: f64,
        /// Why no ticks are run, if none are.
        pub waiting: Option<String>,
        /// The ids of the live shards. The list is empty for a pilot.
        pub shards: Vec<u64>,
    }

    /// The names that commands may use.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Catalog as PlainCatalog {
        pub factions: Vec<Faction>,
        pub designs: Vec<String>,
        pub goods: Vec<String>,
        /// The kinds of item.
        #[serde(default)]
        pub items: Vec<String>,
        /// The names of the game's services.
        #[serde(default)]
        pub services: Vec<String>,
        /// If there is more, the `from` that gives it.
        #[serde(default)]
        pub next: Option<String>,
    }

    /// A side, and its wars.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Faction as PlainFaction {
        pub name: String,
        pub at_war_with: Vec<String>,
        pub corporations: Vec<String>,
    }

    /// A page of the map.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Systems as PlainSystems {
        pub systems: Vec<ChartedSystem>,
        /// If there are more, the `from` that gives them.
        pub next: Option<String>,
    }

    /// A system as the map shows it.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct ChartedSystem as PlainChartedSystem {
        #[serde(flatten)]
        pub system: System,
        #[serde(flatten)]
        pub claim: Claim,
    }

    /// A page of the systems that one system's gates lead to.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Gates as PlainGates {
        pub gates: Vec<String>,
        /// If there are more, the `from` that gives them.
        pub next: Option<String>,
    }

    /// Who is in a system.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Occupancy as PlainOccupancy {
        pub tick: u64,
        /// The journeys that dwell there.
        pub fleets: Vec<String>,
        /// A pilot is told only of its own, since others may be undetected.
        pub ships: Vec<Occupant>,
        /// If there are more, the `from` that gives them.
        pub next: Option<String>,
    }

    /// A ship in a system.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Occupant as PlainOccupant {
        pub id: String,
        pub faction: String,
        /// The id of its owner, if that is a player.
        pub player: Option<String>,
    }

    /// What a system's stations trade.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Market as PlainMarket {
        pub tick: u64,
        /// A station with many goods may go on in the next page.
        pub stations: Vec<Stall>,
        /// If there is more, the `from` that gives it.
        #[serde(default)]
        pub next: Option<String>,
    }

    /// One station's market.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Stall as PlainStall {
        pub station: String,
        pub kind: String,
        /// How many units of each good the station can hold.
        pub capacity: u64,
        pub wares: Vec<Ware>,
        /// The id of the player who keeps the station.
        #[serde(default)]
        pub keeper: Option<String>,
        /// The items on sale.
        #[serde(default)]
        pub items: Vec<ItemOnSale>,
        /// The ships that can be bought now.
        #[serde(default)]
        pub ships: Vec<ShipOnSale>,
    }

    /// One piece of equipment, or one consumable.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Item as PlainItem {
        pub id: String,
        pub kind: String,
        /// From 0 to 1.
        pub quality: f64,
        /// The quality in words, such as `rare +2`.
        pub rarity: String,
        pub durability_hp: f64,
    }

    /// An item that a station sells.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct ItemOnSale as PlainItemOnSale {
        #[serde(flatten)]
        pub item: Item,
        pub price: u64,
    }

    /// A design that a shipyard sells.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct ShipOnSale as PlainShipOnSale {
        pub design: String,
        pub price: u64,
    }

    /// All the units of one good, or one item, in a player's hangar.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Stored as PlainStored {
        pub station: String,
        pub zone: String,
        /// The good, or the kind of the item.
        pub good: String,
        pub units: u64,
        pub item: Option<Item>,
    }

    /// An open offer that the player has made or been made.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Offer as PlainOffer {
        pub id: String,
        /// The id of the player who makes the offer.
        pub giver: String,
        pub giver_name: String,
        pub receiver: String,
        /// The credits that the receiver pays.
        pub price: u64,
        /// The credits that the receiver gets.
        pub credits: u64,
        pub goods: BTreeMap<String, u64>,
        pub items: Vec<Item>,
        pub ships: Vec<OfferedShip>,
        /// The station where the things are, and stay, if any are offered.
        pub station: Option<String>,
        /// The tick at which the offer lapses.
        pub lapses: u64,
    }

    /// A ship in an offer.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct OfferedShip as PlainOfferedShip {
        pub id: String,
        pub design: String,
        /// This and `fittings` are null for a ship that is as new.
        pub hull_hp: Option<f64>,
        /// The kind of each fitted item.
        pub fittings: Option<Vec<String>>,
    }

    /// What a service shows the client.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct ServiceView as PlainServiceView {
        pub tick: u64,
        pub data: Value,
    }

    /// A good at one station.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Ware as PlainWare {
        pub good: String,
        pub stock: u64,
        /// What the next unit costs, if the station sells any.
        pub ask: Option<f64>,
        /// What the next unit fetches before tax, if the station buys any.
        pub offer: Option<f64>,
    }

    /// A fleet on its way.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Journey as PlainJourney {
        pub tick: u64,
        pub faction: String,
        pub ships: Vec<String>,
        pub zone: String,
        /// The systems still to enter.
        pub route: Vec<String>,
        pub purse: u64,
        /// The tick at which the fleet will arrive if nothing delays it. It is null while the fleet
        /// is halted.
        pub eta: Option<u64>,
        /// Why the fleet is halted, if it is: `stranded`, `blockaded` or `choosing`.
        pub halt: Option<String>,
        /// The transit event that the fleet's owner must answer.
        pub event: Option<String>,
        pub choices: Vec<String>,
        /// If `route` or `ships` has more, the `from` that gives it.
        #[serde(default)]
        pub next: Option<String>,
    }

    /// A page of a faction's board.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Jobs as PlainJobs {
        pub jobs: Vec<Job>,
        /// If there are more, the `from` that gives them.
        pub next: Option<String>,
    }

    /// Work that a faction pays for.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Job as PlainJob {
        pub id: String,
        /// The kind of work: `haul`, `mine`, `survey`, `tow` or `patrol`.
        pub trade: String,
        /// The system where the job is to be done, or its goods delivered.
        pub zone: String,
        pub station: Option<String>,
        /// For a haul, the good to carry. `origin` is the system that has it for sale.
        pub good: Option<String>,
        pub origin: Option<String>,
        pub amount: u64,
        pub done: u64,
        pub priority: u64,
        pub reward: u64,
        /// The tick at which the job lapses, once it is taken.
        pub deadline: Option<u64>,
    }

    /// A page of the players' names.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Players as PlainPlayers {
        pub players: Vec<String>,
        /// If there are more, the `from` that gives them.
        pub next: Option<String>,
    }

    /// A player's account, and a page of its jobs, ships, offers and hangars.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Player as PlainPlayer {
        pub id: String,
        #[serde(flatten)]
        pub account: Account,
        pub ships: Vec<Holding>,
        pub jobs: Vec<Job>,
        #[serde(default)]
        pub stored: Vec<Stored>,
        #[serde(default)]
        pub offers: Vec<Offer>,
        /// If there is more, the `from` that gives it.
        pub next: Option<String>,
    }

    /// What a backend has attached to an entity.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    pub struct Metadata as PlainMetadata {
        /// The value is null if nothing is attached.
        pub value: Value,
    }
}
