//! The events that make up the event log.

use orrery_kernel::Id;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{FightDetails, JobNumber, Json, Name, Rejection, Trade};

/// Declares the events, and lists their fields for those who name them in text.
///
/// A field that is added to a released event must be left out when it is absent, so that stored
/// events are written out as they were. That is safe because no event is read from a frame.
macro_rules! events {
    ($($(#[$doc:meta])* $kind:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty),* },)*) => {
        /// A line of the event log. Zones, factions and content go by name, so that
        /// it can be read alone.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(tag = "kind", rename_all = "snake_case")]
        pub enum Event {
            $($(#[$doc])* $kind { $($(#[$field_doc])* $field: $type),* },)*
        }

        impl Event {
            /// Each kind's variant, with the name and the type of each of its fields.
            pub const KINDS: &[(&str, &[(&str, &str)])] =
                &[$((stringify!($kind), &[$((stringify!($field), stringify!($type))),*])),*];

            pub fn variant(&self) -> &'static str {
                match self {
                    $(Event::$kind { .. } => stringify!($kind),)*
                }
            }
        }
    };
}

events! {
    /// Ships have formed a fleet and begun a journey.
    Departed { fleet: Id, zone: Name, to: Name, ships: u32 },
    /// A fleet has left a zone. `Entered` always follows, at the same tick.
    Left { fleet: Id, zone: Name },
    Entered { fleet: Id, zone: Name },
    /// A journey has ended, and its ships are the zone's.
    Arrived { fleet: Id, zone: Name },
    TollPaid { fleet: Id, zone: Name, by: Name, to: Name, credits: u64 },
    /// A fleet cannot pay a toll. `to` is where the gate leads.
    Stranded { fleet: Id, zone: Name, to: Name, toll: u64, purse: u64 },
    Blockaded { fleet: Id, zone: Name, to: Name },
    /// A fleet has a new route. `to` is the journey's end.
    Rerouted { fleet: Id, zone: Name, to: Name },
    /// A journey was cancelled, and the fleet stops in `zone`. `after_jump` is true if it was too
    /// late to stay where it was.
    Cancelled { fleet: Id, zone: Name, after_jump: bool },
    ToppedUp { fleet: Id, credits: u64 },
    SteeringRefused { fleet: Id, reason: Rejection },
    Intercepted { fleet: Id, zone: Name, by: Name },
    TransitEvent { fleet: Id, zone: Name, event: Name },
    ChoiceMade { fleet: Id, event: Name, choice: Name, by_default: bool },
    /// The sweep has found a journey whose timer never came.
    WokenLate { fleet: Id, zone: Name },

    Docked { ship: Id, zone: Name },
    Undocked { ship: Id, zone: Name },
    Loaded { ship: Id, zone: Name, good: Name, units: u64, credits: u64 },
    Delivered { ship: Id, zone: Name, good: Name, units: u64, credits: u64 },
    Jettisoned { ship: Id, zone: Name, units: u64 },
    TaskAssigned {
        task: Id,
        ship: Id,
        trade: Trade,
        zone: Name,
        reward: u64,
        /// The armed ships that go with a hauler.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        escorts: Option<u32>
    },
    TaskCompleted { task: Id, trade: Trade },
    TaskFailed { task: Id, trade: Trade, reason: Rejection },
    Surveyed { ship: Id, zone: Name, body: u16 },
    AsteroidDepleted { ship: Id, zone: Name, body: u16 },
    StationTowed { ship: Id, zone: Name },
    /// A station has too little of a good for one more batch.
    StockedOut {
        zone: Name,
        good: Name,
        /// The station's id. Events that an earlier release stored lack it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        station: Option<Name>
    },
    Restocked {
        zone: Name,
        good: Name,
        /// The station's id. Events that an earlier release stored lack it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        station: Option<Name>
    },
    ShipLaunched {
        ship: Id,
        zone: Name,
        faction: Name,
        design: Name,
        /// Present if the ship took none of the yard's stock.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        is_imported: Option<bool>
    },
    /// A government, or one of a faction's corporations, has done its accounts.
    Accounts {
        faction: Name,
        is_government: bool,
        ships: u32,
        credits: u64,
        /// The corporation's haulers and miners. A government has none.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        workers: Option<u32>,
        /// Those of them that have no task.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        idle: Option<u32>
    },

    Destroyed {
        ship: Id,
        zone: Name,
        faction: Name,
        /// The ship that dealt the final blow. It is known only for a death by weapons in a live
        /// zone.
        by: Option<Id>,
        cause: Death,
        is_station: bool,
        /// The design is absent only from the events of earlier releases.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        design: Option<Name>,
        /// The player who owned the ship.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        player: Option<Id>,
        /// The player who owned the ship `by`.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        by_player: Option<Id>,
        /// The faction of the ship `by`, if that ship is still in space.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        by_faction: Option<Name>
    },
    /// A crew's exposure has risen past a quarter of what kills.
    SevereRisk { ship: Id, zone: Name, of: Exposure },
    /// A destroyed station has a new hull.
    StationRebuilt { station: Id, zone: Name },
    /// A fight has been won.
    Battle {
        zone: Name,
        winner: Name,
        loser: Name,
        ships: u32,
        lost: u32,
        /// This is left out if the fight was settled by prediction.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        is_flown: Option<bool>
    },
    /// A live fight between these designs is over. The predictor gave the first side `expected_percent`.
    FightFlown {
        zone: Name,
        first: Vec<Name>,
        second: Vec<Name>,
        expected_percent: u32,
        first_lost: u32,
        second_lost: u32,
        seconds: u32,
        /// Events that an earlier release stored lack these.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        details: Option<Box<FightDetails>>
    },
    SiegeBegun { zone: Name, by: Name },
    SiegeLifted { zone: Name },
    OwnerChanged { zone: Name, from: Option<Name>, to: Name, cause: Takeover },
    StationFounded { zone: Name, faction: Name, station: Name },
    WarDeclared { by: Name, on: Name, is_coalition: bool },
    PeaceMade { by: Name, with: Name },
    BlockadeBegun { zone: Name, by: Name },
    BlockadeLifted { zone: Name },
    TollSet { faction: Name, credits: u64 },
    /// A faction has lost its last system.
    FactionFell { faction: Name },

    /// A player's order that took time, or the jump of a ship that it flew into a gate, has ended.
    OrderEnded { player: Id, ship: Id, order: OrderName, failure: Option<Rejection> },
    /// A player's job has ended. `done` is the part of the job's amount that was done, and is paid
    /// for.
    JobEnded { player: Id, job: JobNumber, done: u64, failure: Option<Rejection> },
    /// A backend's command has been settled. `command` is its JSON, and `refusal` is why it changed
    /// nothing.
    BackendCommand {
        by: Name,
        command: Name,
        #[schemars(with = "Option<Rejection>")]
        refusal: Option<Name>
    },
    /// A live zone steps on one tick in `factor`.
    Dilated { zone: Name, factor: u32 },

    /// A driver or a device has emitted a signal.
    Signal { zone: Name, source: Name, name: Name },
    DevicesHalted { zone: Name, network: Name, why: Name },
    /// An order that the timeline gave to the fleet of this name has ended, for one ship or for all.
    CueEnded { name: Name, order: Name, failure: Option<Rejection> },

    /// A player has gained or lost credits. `zone` is where a toll was paid or a trade was made.
    CreditsTransferred {
        giver: Option<Id>,
        receiver: Option<Id>,
        cause: TransferCause,
        credits: u64,
        zone: Option<Name>
    },
    /// A ship has a new owner, and so has all that is in it.
    ShipTransferred {
        giver: Option<Id>,
        receiver: Id,
        cause: TransferCause,
        ship: Id,
        design: Name,
        zone: Name,
        /// The ship's faction. Events that an earlier release stored lack it.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        faction: Option<Name>
    },
    /// Cargo has a new owner.
    CargoTransferred {
        giver: Option<Id>,
        receiver: Option<Id>,
        cause: TransferCause,
        /// The good, or the kind of the item.
        good: Name,
        units: u64,
        /// The item's id, if the cargo is an item.
        item: Option<Name>,
        from_ship: Option<Id>,
        to_ship: Option<Id>,
        zone: Name
    },
    /// A system's gates have gone to a player, or from one.
    GatesTransferred { giver: Option<Id>, receiver: Option<Id>, cause: TransferCause, zone: Name },
    /// A system has been added to the map, at this position.
    SystemCreated { zone: Name, x: f64, y: f64 },
    SystemRemoved { zone: Name },
    /// A gate leads from `zone` to `to` from now on. A gate that runs both ways has two events.
    GateOpened { zone: Name, to: Name },
    GateClosed { zone: Name, to: Name },
    FactionCreated { faction: Name },
    /// A game has set how a faction regards another faction or a player. Without a `standing`, the
    /// faction regards the player as it does the player's faction.
    StandingSet { faction: Name, other: Option<Name>, player: Option<Id>, standing: Option<Name> },
    /// A station has gone to a player, or from one.
    StationTransferred {
        giver: Option<Id>,
        receiver: Option<Id>,
        cause: TransferCause,
        station: Name,
        zone: Name
    },
    /// A game has moved a ship to another system, without a journey.
    ShipMoved { ship: Id, player: Option<Id>, zone: Name, to: Name },
    /// A station has made an item of the kind `good`, and put it on sale.
    ItemMade { zone: Name, good: Name, item: Name, quality: f64 },
    OfferMade { offer: Id, giver: Id, receiver: Id, price: u64 },
    OfferEnded { offer: Id, giver: Id, receiver: Id, end: OfferEnd },
    /// A service's own event. Pilots may read it if it is public, if they are among `players`, or
    /// if they belong to `faction`.
    ServiceEvent {
        service: Name,
        name: Name,
        data: Json,
        is_public: bool,
        players: Vec<Id>,
        faction: Option<Name>
    },
    /// One of a service's handlers has failed and was undone, or something that the service asked
    /// for was refused.
    ServiceFailed { service: Name, handler: Name, cause: Name },
    /// A command of the timeline, on this line of it, has been settled. `is_expected` is false if
    /// `refusal` is not the one that the line names.
    CueAnswered { line: u32, command: Name, refusal: Option<Name>, data: Json, is_expected: bool },

    /// A corporation's ship has sold a load in `zone`. `tolls` are all that its journeys have cost
    /// since its last load. `profit` is the `takings` after tax, less the `cost` and the `tolls`.
    Hauled {
        ship: Id,
        faction: Name,
        good: Name,
        origin: Name,
        zone: Name,
        units: u64,
        cost: u64,
        tolls: u64,
        takings: u64,
        profit: i64,
        is_loss: bool,
        /// What the government pays besides.
        subsidy: u64
    },
    /// A station is out of a good, and nothing is on its way. It is told again if `why` changes.
    Starved { zone: Name, station: Name, station_kind: Name, good: Name, why: Starvation },
    /// A station has counted a store. `price` lies midway between what it asks and what it offers.
    StockTaken { zone: Name, station: Name, station_kind: Name, good: Name, stock: u64, price: f64 },
    /// A corporation has sold an idle ship for scrap.
    ShipRetired { ship: Id, zone: Name, faction: Name, design: Name, credits: u64 },
    /// The faction `by` has destroyed a ship, fenced its cargo for `fenced` credits, and claimed its purse.
    Plundered { ship: Id, zone: Name, faction: Name, by: Name, units: u64, fenced: u64, purse: u64 },
    /// What a government or a corporation has gained by one account since it last kept its accounts.
    Booked { faction: Name, is_government: bool, account: LedgerAccount, credits: i64 },
    /// A faction offers `credits` in all for the `ships` in this zone that have intercepted its workers.
    BountyPosted { zone: Name, faction: Name, ships: u32, credits: u64 },
    /// A faction has paid `hunter` for destroying a raider.
    BountyPaid { ship: Id, zone: Name, faction: Name, hunter: Id, credits: u64 },
    /// A station has grown or shrunk. It makes its goods at `percent` of its recipes' own pace.
    StationResized { zone: Name, station: Name, station_kind: Name, percent: u32 },
    /// A chip has stopped in this line of its program, which is counted from 1.
    ChipFailed { zone: Name, device: Name, line: u32, why: Name },
}

impl Event {
    /// The `kind` of each event, in the order of [`Self::KINDS`].
    pub fn kind_names() -> Vec<String> {
        Event::KINDS.iter().map(|(variant, _)| snake_case(variant)).collect()
    }
}

/// The name under which serde writes a variant.
pub fn snake_case(variant: &str) -> String {
    let mut name = String::new();
    for letter in variant.chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    name
}

/// Why something changed hands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TransferCause {
    /// The giver gave it for nothing.
    Gift,
    /// A backend gave it.
    Grant,
    /// A backend took it, or deleted its owner.
    Taking,
    /// A new player got its starting credits.
    Enrolment,
    Toll,
    /// A job was paid for.
    Reward,
    /// It was bought from a station, or sold to one, or it paid for what was.
    Trade,
    Repair,
    /// A station's device loaded it.
    Device,
    /// It was picked up from a wreck.
    Salvage,
    /// A fleet lost or found it in a transit event.
    TransitEvent,
    /// The system went to another faction.
    Takeover,
    /// It was handed to a service, which holds it in escrow.
    Escrow,
    /// A service paid or delivered it out of its escrow.
    Payout,
    /// An offer was accepted.
    Offer,
    /// A station's keeper got the tax on a sale.
    Tax,
}

/// What a treasury gains credits by, or spends them on.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum LedgerAccount {
    /// What a government's systems send it: populations' pay, taxes and tolls.
    Takings,
    /// Job rewards, subsidies and bounties.
    Rewards,
    /// What tasks and fleets bring back, less the purses that they were given.
    TradeAndTravel,
    Upkeep,
    /// What ships cost, less what retired ones fetch.
    Ships,
    Construction,
    Dividends,
    Investors,
    Plunder,
}

impl LedgerAccount {
    pub const ALL: [LedgerAccount; 9] = [
        LedgerAccount::Takings,
        LedgerAccount::Rewards,
        LedgerAccount::TradeAndTravel,
        LedgerAccount::Upkeep,
        LedgerAccount::Ships,
        LedgerAccount::Construction,
        LedgerAccount::Dividends,
        LedgerAccount::Investors,
        LedgerAccount::Plunder,
    ];
}

/// Why no hauler brings a station what it lacks. Of several suppliers, the one that comes latest in
/// this list gives the reason, since it is the nearest to helping.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Starvation {
    /// No station within reach sells the good and deals with the faction.
    NoMaker,
    /// The way is closed.
    NoRoute,
    /// The makers have too little of it.
    NoStock,
    /// A load would lose more than the government pays for one.
    NoMargin,
    /// The government cannot pay the subsidy, or the corporation cannot pay for the load.
    NoMoney,
    /// A load would pay, but no hauler is free.
    NoShip,
}

/// How an offer ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OfferEnd {
    Accepted,
    Declined,
    Withdrawn,
    Lapsed,
}

/// The command that gave a player's order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum OrderName {
    Travel,
    Dock,
    Undock,
    Buy,
    Sell,
    Repair,
    Mine,
    Survey,
    Patrol,
    Tow,
    RideAlong,
}

/// How a system came to change its owner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Takeover {
    Settlement,
    Siege,
    Revolt,
}

/// Why a ship was destroyed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Death {
    Hull,
    Cockpit,
    Heatstroke,
    Hypothermia,
    /// A backend removed the ship, or its player was deleted.
    Removed,
    /// The crew of a faction's ship gave it up, because it had lost its drive.
    Scuttled,
}

/// What a crew suffers from in a cockpit that is too hot or too cold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Exposure {
    Heatstroke,
    Hypothermia,
}
