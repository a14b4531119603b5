//! What changes the galaxy.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::macros::{commands, wire_enums};

commands! {
    /// A pilot gives the commands from `act` to `set_docking`, an operator gives the rest, and both
    /// may give `noop` and `call`. An operator's `key` makes a command take effect once, whichever client repeats it
    /// within a day.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    #[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
    pub enum Command {
        both {
            /// Only uses up its sequence number.
            Noop {},
            /// Calls one of the game's services. The result's `data` is its answer.
            Call {
                /// The service's name, and for a service with keys `/` and the key. A pilot leaves
                /// out a key that is its own player.
                service: String,
                call: Value,
                /// One of the pilot's ships, which the call is about.
                #[serde(default, skip_serializing_if = "Option::is_none")]
                ship: Option<String>,
                /// What the pilot hands to the service. It comes back if the call is refused.
                #[serde(default, skip_serializing_if = "Option::is_none")]
                give: Option<Handover>,
                /// A W3C trace context, which the call's trace continues.
                #[serde(default, skip_serializing_if = "Option::is_none")]
                traceparent: Option<String>,
            } keyed by {
                #[serde(default, skip_serializing_if = "Option::is_none")]
                key: Option<String>,
            },
        }

        pilot {
            /// Works a ship's controls, in the next step. The player must have an open connection.
            Act {
                ship: String,
                action: Action,
            },
            /// Flies to a station and docks. Like every order that takes time, it ends with an `order_ended` event.
            Dock {
                ship: String,
                station: String,
            },
            Undock {
                ship: String,
            },
            /// Says whether a ship that is docked in another owner's ship goes along when that one
            /// travels. Without this, it is undocked and left behind. It holds until the ship undocks.
            RideAlong {
                ship: String,
                allowed: bool,
            },
            /// Buys as many of `units` as stock, room, credits and the limit on one unit's price
            /// allow.
            Buy {
                ship: String,
                good: String,
                units: u64,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                limit: Option<f64>,
            },
            Sell {
                ship: String,
                good: String,
                units: u64,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                limit: Option<f64>,
            },
            /// Mends a docked ship and makes up its stores, for a price.
            Repair {
                ship: String,
            },
            /// Mines until the hold is full.
            Mine {
                ship: String,
            },
            Survey {
                ship: String,
            },
            /// Patrols the system for one shift.
            Patrol {
                ship: String,
            },
            /// Tows a station. The player must have taken a job to tow that station.
            Tow {
                ship: String,
                station: String,
            },
            /// Puts ships into the fleet with this name, which may be new.
            FormFleet {
                fleet: String,
                ships: Vec<String>,
            },
            /// Moves some of a fleet's ships into another.
            SplitFleet {
                fleet: String,
                ships: Vec<String>,
                into: String,
            },
            DisbandFleet {
                fleet: String,
            },
            /// Sends one ship or one fleet to a system. The result's `id` is the journey's, which
            /// events call `fleet`. The ships stay in their zone, where they can be hit, until the first hop.
            Travel {
                #[serde(default, skip_serializing_if = "Option::is_none")]
                ship: Option<String>,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                fleet: Option<String>,
                to: String,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                route: Option<Route>,
                /// The credits to carry for tolls and mishaps. What is left comes back. Without a
                /// purse, the journey takes enough for the route's tolls.
                #[serde(default, skip_serializing_if = "Option::is_none")]
                purse: Option<u64>,
            },
            /// Cancels a journey. A jump that is already committed is completed first, as the
            /// `cancelled` event says.
            Cancel {
                journey: String,
            },
            Reroute {
                journey: String,
                to: String,
            },
            TopUp {
                journey: String,
                credits: u64,
            },
            /// Answers the transit event that has halted a journey.
            Choose {
                journey: String,
                choice: String,
            },
            /// Takes a job from the board of the player's faction. The player's own orders and
            /// sales then count towards it.
            TakeJob {
                job: String,
            },
            /// Gives up a job. The work that was done is paid for.
            AbandonJob {
                job: String,
            },
            /// Joins one of the faction's corporations, or leaves if none is named. A member is
            /// told the prices at all the faction's stations.
            JoinCorporation {
                #[serde(default, skip_serializing_if = "Option::is_none")]
                corporation: Option<String>,
            },
            GiveCredits {
                to: String,
                credits: u64,
            },
            /// Gives a ship to another player. The ship must be docked at a station.
            GiveShip {
                to: String,
                ship: String,
            },
            /// Sets the toll at the gates of a system that the player was granted. Without
            /// `credits`, the faction's toll holds.
            SetToll {
                zone: String,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                credits: Option<u64>,
            },
            /// Buys an item that a station has on sale, by its id. At most `limit` credits are
            /// set aside for it.
            BuyItem {
                ship: String,
                item: String,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                limit: Option<u64>,
            },
            /// Sells an item from the hold, at a station that makes items or builds ships.
            SellItem {
                ship: String,
                item: String,
            },
            /// Buys a new ship, which is then docked at the shipyard. The result's `id` is the ship's.
            BuyShip {
                station: String,
                design: String,
            },
            /// Sells a ship that is docked at a shipyard. Its cargo goes to the hangar there.
            SellShip {
                ship: String,
            },
            /// Throws cargo away. In space it drifts for a while, and can be picked up.
            Jettison {
                ship: String,
                #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
                goods: BTreeMap<String, u64>,
                #[serde(default, skip_serializing_if = "Vec::is_empty")]
                items: Vec<String>,
            },
            /// Moves cargo from a docked ship to the player's hangar at that station.
            Store {
                ship: String,
                #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
                goods: BTreeMap<String, u64>,
                #[serde(default, skip_serializing_if = "Vec::is_empty")]
                items: Vec<String>,
            },
            /// Moves cargo from a hangar to a ship that is docked there, if all of it fits.
            Retrieve {
                ship: String,
                station: String,
                #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
                goods: BTreeMap<String, u64>,
                #[serde(default, skip_serializing_if = "Vec::is_empty")]
                items: Vec<String>,
            },
            /// Offers something to another player, for a price in credits. It is set aside until
            /// the offer ends. The result's `id` is the offer's.
            Offer {
                to: String,
                give: Handover,
                #[serde(default)]
                price: u64,
            },
            AcceptOffer {
                offer: String,
            },
            /// Declines an offer, or withdraws the player's own.
            CancelOffer {
                offer: String,
            },
            /// Says who may dock at a station that the player was granted.
            SetDocking {
                station: String,
                /// If this is given, only these players may dock, and no faction's ships.
                #[serde(default, skip_serializing_if = "Option::is_none")]
                guests: Option<Vec<String>>,
                #[serde(default, skip_serializing_if = "Vec::is_empty")]
                barred: Vec<String>,
            },
        }
        operator {
            CreatePlayer {
                player: String,
                faction: String,
            } keyed by {
                #[serde(default, skip_serializing_if = "Option::is_none")]
                key: Option<String>,
            },
            /// Creates a player that is deleted once it has had no connection for an hour.
            CreateGuest {
                player: String,
                faction: String,
            },
            /// Creates a player and its first ship, as the scenario's `players.enrolment` says.
            /// The result's `id` is the ship's.
            EnrolPlayer {
                player: String,
            },
            /// Closes the player's connections.
            Kick {
                player: String,
            },
            Ban {
                player: String,
            },
            Unban {
                player: String,
            },
            /// Deletes a player, with its ships and credits. Its name is free again.
            DeletePlayer {
                player: String,
            },
            /// Creates a ship, for either a player or a faction.
            SpawnShip {
                zone: String,
                design: String,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                player: Option<String>,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                faction: Option<String>,
            } keyed by {
                #[serde(default, skip_serializing_if = "Option::is_none")]
                key: Option<String>,
            },
            RemoveShip {
                zone: String,
                ship: String,
            },
            GrantCredits {
                player: String,
                credits: u64,
            } keyed by {
                key: String,
            },
            /// Takes all of these credits, or none if the player has too few.
            TakeCredits {
                player: String,
                credits: u64,
            } keyed by {
                key: String,
            },
            GrantCargo {
                zone: String,
                ship: String,
                good: String,
                units: u64,
            } keyed by {
                key: String,
            },
            TakeCargo {
                zone: String,
                ship: String,
                good: String,
                units: u64,
            } keyed by {
                key: String,
            },
            /// Gives a system's gates and their tolls to a player of the faction that owns it, or takes them back.
            GrantGates {
                zone: String,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                player: Option<String>,
            },
            /// Keeps up to 4 KiB of JSON under an id or a name. Null removes it.
            SetMetadata {
                entity: String,
                #[serde(default)]
                value: Value,
            },
            /// Writes a station device's field, such as `valve.Open`, at the next device tick.
            SetField {
                field: String,
                value: f64,
            },
            /// Replaces the IC10 program of the chip in a station's housing.
            SetProgram {
                device: String,
                source: String,
            },
            /// Puts a new item of this kind into a ship's hold. The result's `id` is the item's.
            GrantItem {
                zone: String,
                ship: String,
                item: String,
                /// From 0 to 1. The default is 0.5.
                #[serde(default, skip_serializing_if = "Option::is_none")]
                quality: Option<f64>,
            } keyed by {
                key: String,
            },
            /// Takes an item out of a ship's hold, by its id, or else the first of that kind.
            TakeItem {
                zone: String,
                ship: String,
                item: String,
            } keyed by {
                key: String,
            },
            /// Puts either `units` of a `good`, or a new `item`, into a player's hangar.
            GrantToHangar {
                player: String,
                station: String,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                good: Option<String>,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                units: Option<u64>,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                item: Option<String>,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                quality: Option<f64>,
            } keyed by {
                key: String,
            },
            /// Works as `spawn_ship` does, but puts the ship at a `position` or into a `station`,
            /// and may give it an order.
            DeployShip {
                zone: String,
                design: String,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                player: Option<String>,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                faction: Option<String>,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                position: Option<[f64; 2]>,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                station: Option<String>,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                order: Option<FirstOrder>,
            } keyed by {
                #[serde(default, skip_serializing_if = "Option::is_none")]
                key: Option<String>,
            },
            /// Moves a ship to another system at once, whether or not gates lead there.
            MoveShip {
                zone: String,
                ship: String,
                to: String,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                position: Option<[f64; 2]>,
            },
            /// Adds a system, with a gate both ways to each of `gates`. Without gates it is an instance.
            CreateSystem {
                zone: String,
                #[serde(default, skip_serializing_if = "Vec::is_empty")]
                gates: Vec<String>,
                /// Where the map shows the system. By default that is near its neighbours.
                #[serde(default, skip_serializing_if = "Option::is_none")]
                position: Option<[f64; 2]>,
                /// The faction that owns the system.
                #[serde(default, skip_serializing_if = "Option::is_none")]
                owner: Option<String>,
            } keyed by {
                #[serde(default, skip_serializing_if = "Option::is_none")]
                key: Option<String>,
            },
            /// Removes a system that has no ships, fleets or stations, together with its gates.
            RemoveSystem {
                zone: String,
                /// Whether ships that belong to no player, corporation or navy are removed too.
                #[serde(default)]
                discard_ships: bool,
            },
            /// Keeps a system live, with physics and combat, even while no pilot is there, or
            /// stops doing so.
            PinSystem {
                zone: String,
                live: bool,
            },
            OpenGate {
                zone: String,
                to: String,
                #[serde(default)]
                one_way: bool,
            },
            CloseGate {
                zone: String,
                to: String,
                #[serde(default)]
                one_way: bool,
            },
            /// Creates a station, whose id is the result's. A system that nobody owns goes to the
            /// `faction`, or to the faction of the `player`, who keeps the station.
            CreateStation {
                zone: String,
                kind: String,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                faction: Option<String>,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                player: Option<String>,
            } keyed by {
                #[serde(default, skip_serializing_if = "Option::is_none")]
                key: Option<String>,
            },
            /// Gives a station to a player of the faction that owns it, or takes it back.
            GrantStation {
                station: String,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                player: Option<String>,
            },
            CreateFaction {
                faction: String,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                brain: Option<String>,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                strategy: Option<String>,
            } keyed by {
                #[serde(default, skip_serializing_if = "Option::is_none")]
                key: Option<String>,
            },
            /// Sets how a faction regards a `player`, or how it and an `other` faction regard each
            /// other. A player without a `standing` is regarded as its faction is.
            SetStanding {
                faction: String,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                player: Option<String>,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                other: Option<String>,
                #[serde(default, skip_serializing_if = "Option::is_none")]
                standing: Option<Standing>,
            },
            /// Begins a war that no government can end, or ends any war.
            SetWar {
                between: [String; 2],
                at_war: bool,
            },
        }
    }
}

impl Command {
    /// Makes a `call` that hands nothing over.
    pub fn call(service: impl Into<String>, call: Value) -> Command {
        let service = service.into();
        Command::Call { service, call, ship: None, give: None, traceparent: None, key: None }
    }

    /// Makes a pilot's `call` that hands something over.
    pub fn call_giving(service: impl Into<String>, call: Value, give: Handover) -> Command {
        let service = service.into();
        Command::Call { service, call, ship: None, give: Some(give), traceparent: None, key: None }
    }
}

/// What a pilot hands over. All of the things must be at one station.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Handover {
    pub credits: u64,
    /// The units of each good.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub goods: BTreeMap<String, u64>,
    /// The ids of items.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub items: Vec<String>,
    /// The docked ship whose hold has the goods and the items.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_ship: Option<String>,
    /// The station whose hangar has them instead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from_hangar: Option<String>,
    /// Docked ships, with all that is in them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ships: Vec<String>,
}

/// How a journey picks its way.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Route {
    pub prefer: Preference,
    pub at_blockade: AtBlockade,
    /// The systems never to enter. There may be up to 64.
    pub avoid: Vec<String>,
}

wire_enums! {
    /// How a faction regards another faction or a player. Factions that hate each other are at war.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub enum Standing as PlainStanding {
        Hated,
        Hostile,
        Neutral,
        Friendly,
        Beloved,
    }

    /// The order that a new ship begins with.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    #[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
    pub enum FirstOrder as PlainFirstOrder {
        Dock { station: String },
        Mine {},
        Survey {},
        /// Patrols the system for one shift.
        Patrol {},
        Travel { to: String },
    }

    /// What a route is best at.
    #[derive(Default, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub enum Preference as PlainPreference {
        #[default]
        Shortest,
        Cheapest,
        Safest,
    }

    /// What a fleet does when its next system is blockaded.
    #[derive(Default, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub enum AtBlockade as PlainAtBlockade {
        #[default]
        Reroute,
        Halt,
        Force,
    }

    /// What a ship advertises. A control holds until it is changed, or the player disconnects.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    #[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
    pub enum Action as PlainAction {
        /// Sets the throttle, each part from -1 to 1. Like `turn`, it ends any order that the ship
        /// is under.
        Move {
            forward: f64,
            left: f64,
        },
        /// Sets the rate of turn, from -1 to 1. Positive is counter-clockwise.
        Turn {
            rate: f64,
        },
        /// Aims at the point that is this far from the ship. Zero aims along the nose.
        Aim {
            x: f64,
            y: f64,
        },
        Target {
            #[serde(default, skip_serializing_if = "Option::is_none")]
            contact: Option<String>,
        },
        /// Chooses the body to mine or scan, by its number.
        TargetBody {
            #[serde(default, skip_serializing_if = "Option::is_none")]
            body: Option<u16>,
        },
        Fire {
            group: u8,
            held: bool,
        },
        Switch {
            control: u16,
            on: bool,
        },
        Pull {
            control: u16,
        },
        Analog {
            control: u16,
            value: f64,
        },
        Enable {
            fitting: u16,
            on: bool,
        },
        /// Keeps a fitting online when it is too hot or too cold.
        Override {
            fitting: u16,
            on: bool,
        },
        Ping {},
        Consume {
            item: String,
        },
        /// Docks in a station or a ship.
        Dock {
            host: String,
        },
        Undock {},
        /// Takes one of the player's own ships in tow, or lets go if none is named.
        Tow {
            #[serde(default, skip_serializing_if = "Option::is_none")]
            ship: Option<String>,
        },
        /// Moves an item, or `units` of a stack, to another ship. `lot` is its `number` in `cargo`.
        Transfer {
            lot: u16,
            units: u32,
            to: String,
        },
        /// Fits an item from the hold of a docked ship. `unfit` moves a fitting back into the hold.
        Fit {
            item: String,
            at: [u8; 2],
            facing: Facing,
        },
        Unfit {
            fitting: u16,
        },
    }

    /// The way that a fitting points on its hull.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
    #[serde(rename_all = "snake_case")]
    pub enum Facing as PlainFacing {
        Forward,
        Left,
        Backward,
        Right,
    }

    /// Changes the pace, and never the result.
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
    #[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
    pub enum Clock as PlainClock {
        Pause {},
        Resume {},
        /// Sets the number of simulated seconds in a real one, from 0.01 to 1000000.
        Speed {
            factor: f64,
        },
        /// Runs so many ticks, up to a million, and pauses.
        Step {
            ticks: u64,
        },
    }
}
