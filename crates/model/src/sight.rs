//! What onlookers can ask an actor, and what they are told. None of it is saved, and all of it is
//! the plain truth: whoever passes it on to a client must leave out what that client may not know.

use orrery_kernel::{Id, Tick};
use serde::{Deserialize, Serialize};

use crate::{
    Advert, BodyKind, CommandResult, FactionId, Fitting, Halt, Job, Lot, Name, Place, Presence,
    ShipHolder, StationId, Vec2, ZoneId,
};

/// Each says whom it is for, and what answers it. Any other actor gives an empty answer.
#[derive(Clone, Serialize, Deserialize)]
pub enum ActorQuery {
    /// The coordinator: the [`Chart`](crate::Chart), whenever it has changed.
    Chart,
    /// The registrar: for each gateway, the players that it is known to serve.
    Sessions,
    /// The registrar: the names and ids of at most so many players, from this name on.
    Players(Name, usize),
    /// The registrar: an `Option<`[`Registration`]`>`.
    Registration(Name),
    /// The entity's metadata holder, or the registrar: an `Option<Name>`.
    Metadata(Name),
    /// A player or the registrar: a [`ReceiptSearch`].
    Receipt { client: u64, sequence: u64 },
    /// A player or the registrar: a [`AccountUpdate`].
    AccountUpdate,
    /// A government: the open [`Job`]s.
    Jobs,
    /// A journey: its [`JourneyView`].
    Course,
    /// A zone: its [`Traffic`], whenever that has changed.
    Traffic,
    /// A zone: its [`Occupants`].
    Occupants,
    /// A zone: a [`StationMarket`] for each station.
    Markets,
    /// A zone: its [`ZoneView`], with what these players see, and with every status if `all`.
    ZoneView { players: Vec<Id>, all: bool },
    /// A zone: a ship's [`ShipView`], if it is there. With a player, only if it is theirs.
    ShipView { ship: Id, player: Option<Id> },
}

/// The result of one command, which its account keeps in case the command is sent again.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(from = "SavedReceipt", into = "SavedReceipt")]
pub struct Receipt {
    pub client: u64,
    pub sequence: u64,
    /// Tells the command from another that was sent under the same sequence number.
    pub fingerprint: u32,
    /// The tick at which the command was applied.
    pub tick: Tick,
    pub result: CommandResult,
}

/// An account keeps many receipts, so each is saved as a row, without the names of its fields.
#[derive(Serialize, Deserialize)]
struct SavedReceipt(u64, u64, u32, Tick, CommandResult);

impl From<Receipt> for SavedReceipt {
    fn from(Receipt { client, sequence, fingerprint, tick, result }: Receipt) -> SavedReceipt {
        SavedReceipt(client, sequence, fingerprint, tick, result)
    }
}

impl From<SavedReceipt> for Receipt {
    fn from(SavedReceipt(client, sequence, fingerprint, tick, result): SavedReceipt) -> Receipt {
        Receipt { client, sequence, fingerprint, tick, result }
    }
}

/// What is new of an account.
#[derive(Clone, Serialize, Deserialize)]
pub struct AccountUpdate {
    pub player: Option<Box<PlayerState>>,
    /// Those issued since the last account update, oldest first.
    pub receipts: Vec<Receipt>,
    /// Whether some are left out, which must be asked for one by one.
    pub has_gap: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ReceiptSearch {
    /// The newest, if a client has used the number twice.
    pub found: Option<Receipt>,
    /// Whether the account may have let go of any receipt.
    pub has_forgotten: bool,
}

/// Who has a name.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Registration {
    pub player: Id,
    /// If another player had the name before: tokens issued up to this time, in ms since 1970, were that one's.
    pub name_reused_at_ms: Option<u64>,
    /// If the world went back before the player was created: when. The lost timeline may have
    /// had a player of the same name, and even of the same id.
    pub went_back_at_ms: Option<u64>,
}

/// All that a player has and is.
#[derive(Clone, Serialize, Deserialize)]
pub struct PlayerState {
    pub name: Name,
    pub faction: FactionId,
    pub corporation: Option<Id>,
    pub credits: u64,
    pub is_banned: bool,
    pub is_deleted: bool,
    pub kicks: u32,
    pub presence: Presence,
    pub ships: std::collections::BTreeMap<Id, OwnedShip>,
    /// The last few that it has lost or given away, and from when to when it had them.
    pub former_ships: std::collections::VecDeque<(Id, Tick, Tick)>,
    /// By number.
    pub jobs: std::collections::BTreeMap<u64, AcceptedJob>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct OwnedShip {
    pub design: Name,
    pub holder: ShipHolder,
    pub fleet: Option<Name>,
    pub since: Tick,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct AcceptedJob {
    pub job: Job,
    pub done: u64,
    pub deadline: Tick,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct JourneyView {
    pub faction: FactionId,
    pub ships: Vec<Id>,
    pub zone: ZoneId,
    pub route: Vec<ZoneId>,
    pub purse: u64,
    pub halt: Option<Halt>,
    pub eta: Option<Tick>,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Traffic {
    pub ships: u32,
    pub fleets: u32,
    pub is_live: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Occupants {
    pub fleets: Vec<Id>,
    /// Each with its faction and its owner.
    pub ships: Vec<(Id, FactionId, Option<Id>)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct StationMarket {
    pub station: StationId,
    pub capacity: u64,
    pub wares: Vec<GoodOnMarket>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct GoodOnMarket {
    pub good: Name,
    pub stock: u64,
    /// For the next unit, if the station sells it, or buys it.
    pub ask: Option<f64>,
    pub offer: Option<f64>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ZoneView {
    pub dilation: u32,
    /// The zone's own clock, which orbits follow.
    pub seconds: f64,
    pub bodies: Vec<BodyView>,
    /// Where each leads, where it is, and its radius. By ascending zone.
    pub gates: Vec<(ZoneId, Vec2, f64)>,
    /// Ships and stations, by ascending id.
    pub craft: Vec<VesselView>,
    pub has_every_status: bool,
    pub visibilities: Vec<PlayerVisibility>,
}

/// The radius, the period and the phase of a circle around the origin.
pub type Orbit = [f64; 3];

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct BodyView {
    pub kind: BodyKind,
    pub radius_m: f64,
    pub orbit: Option<Orbit>,
    pub is_depleted: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct VesselView {
    /// `None` for a station that has no hull while the zone is off screen.
    pub id: Option<Id>,
    pub station: Option<(StationId, Orbit)>,
    pub faction: FactionId,
    pub design: Name,
    pub radius_m: f64,
    /// Position, velocity and facing. `None` while it is docked.
    pub motion: Option<[Vec2; 3]>,
    pub is_firing: bool,
    pub status: Option<VesselStatus>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct VesselStatus {
    pub hull: f64,
    pub temperature_k: f64,
    pub charge_j: f64,
    pub target: Option<Id>,
    pub docked_at: Option<StationId>,
    pub docked_in: Option<Id>,
    pub is_under_orders: bool,
}

/// What one player knows of a zone's craft.
#[derive(Clone, Serialize, Deserialize)]
pub struct PlayerVisibility {
    pub player: Id,
    /// For each, a [`Stance`] as its number. Empty if the player has no ship there.
    #[serde(with = "serde_bytes")]
    pub stances: Vec<u8>,
    /// For its latest clients, the last action that was applied.
    pub applied: Vec<(u64, u64)>,
}

/// From the least known to the best.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stance {
    Hidden,
    /// A station that only the chart tells of.
    Charted,
    Contact,
    Hostile,
    Ally,
    Own,
}

impl Stance {
    pub const ALL: [Stance; 6] = [
        Stance::Hidden,
        Stance::Charted,
        Stance::Contact,
        Stance::Hostile,
        Stance::Ally,
        Stance::Own,
    ];
}

/// One ship from the inside.
#[derive(Clone, Serialize, Deserialize)]
pub struct ShipView {
    /// Each cell's place, temperature and armour.
    pub cells: Vec<(Place, f64, f64)>,
    pub hull_hp: [f64; 2],
    pub power: Option<PowerView>,
    /// Each with its cells' numbers, and whether it runs.
    pub fittings: Vec<(Fitting, Vec<usize>, bool)>,
    pub cargo: Vec<Lot>,
    pub contacts: Vec<Id>,
    pub adverts: Vec<Advert>,
    pub loose: Vec<(Name, Vec2)>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct PowerView {
    pub charge_j: f64,
    pub capacity_j: f64,
    pub output_w: f64,
    pub drawn_w: f64,
}
