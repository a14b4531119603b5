//! What observers can ask an actor, and what they are told. The answers are the plain truth:
//! whoever passes one on to a client must leave out what that client may not know.

mod effects;
mod zone_view;

pub use effects::{Effect, EffectKind, Layer};
pub use zone_view::*;

use crate::service::Pilot;
use orrery_kernel::{Id, Tick};
use serde::{Deserialize, Serialize};

use crate::{
    Advert, Cargo, CommandResult, FactionId, Fitting, Halt, Item, Job, Json, Lot, Name, Numbering,
    OfferTerms, OwnStandings, Place, Presence, ServiceAddress, ShipHolder, StationId, Vec2, ZoneId,
};

/// A question for an actor. Each variant says which actor answers it, and with what. Any other
/// actor gives an empty answer.
#[derive(Clone, Serialize, Deserialize)]
pub enum ActorQuery {
    /// The coordinator answers with the [`Chart`](crate::Chart), whenever that has changed.
    Chart,
    /// The registrar answers with the players that each gateway is known to serve.
    Sessions,
    /// The registrar answers with the names and ids of at most this many players, from this name
    /// on.
    Players(Name, usize),
    /// The registrar answers with an `Option<`[`Registration`]`>`.
    Registration(Name),
    /// The entity's metadata holder, or the registrar, answers with an `Option<Name>`.
    Metadata(Name),
    /// A player or the registrar answers with a [`ReceiptSearch`].
    Receipt { client: u64, sequence: u64 },
    /// A player or the registrar answers with an [`AccountUpdate`].
    AccountUpdate,
    /// A government answers with its open [`Job`]s.
    Jobs,
    /// A journey answers with its [`JourneyView`].
    Course,
    /// A zone answers with its [`Traffic`], whenever that has changed.
    Traffic,
    /// A zone answers with its [`Occupants`].
    Occupants,
    /// A zone answers with a [`StationMarket`] for each station.
    Markets,
    /// A zone answers with its [`ZoneView`], which says what these players see. With `all`, every
    /// vessel has its status. Each answer has the effects that the last one had not, but none from
    /// before `effects_from`.
    ZoneView { players: Vec<Id>, all: bool, effects_from: Tick },
    /// A zone answers with a [`ShipView`], if the ship is there. With a player, the ship must also
    /// be that player's.
    ShipView { ship: Id, player: Option<Id> },
    /// A zone answers with a [`ContactScan`] for each of the ship's contacts, on the same terms.
    Scans { ship: Id, player: Option<Id> },
    /// A player answers with its [`Name`].
    PlayerName,
    /// A service's actor answers with a [`ServiceView`] whenever that has changed, even if the
    /// actor does not exist. Without a `reader`, the view is for a backend.
    Service { address: ServiceAddress, reader: Option<Pilot>, query: Json },
}

/// What a service shows a reader.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum ServiceView {
    Shown(Json),
    /// The service's own reason.
    Refused(Name),
    /// The service has failed, for this cause.
    Failed(Name),
}

/// The result of one command, which its account keeps in case the command is sent again.
#[derive(Clone, Serialize, Deserialize)]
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

/// What has changed in an account since the observer last asked.
#[derive(Clone, Serialize, Deserialize)]
pub struct AccountUpdate {
    pub player: Option<Box<PlayerState>>,
    /// The receipts that were issued since the last account update, oldest first.
    pub receipts: Vec<Receipt>,
    /// Whether some receipts are left out, and must be asked for one by one.
    pub has_gap: bool,
}

/// The answer to a search for one command's receipt.
#[derive(Clone, Serialize, Deserialize)]
pub struct ReceiptSearch {
    /// The receipt. If a client has used the sequence number twice, this is the newer one.
    pub found: Option<Receipt>,
    /// Whether the account may have let go of any receipt.
    pub has_forgotten: bool,
}

/// The player who has a name, and what is needed to refuse the tokens of that name's earlier
/// holders.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Registration {
    pub player: Id,
    /// Set if another player had the name before. Tokens issued up to this time, in ms since 1970,
    /// were that player's.
    pub name_reused_at_ms: Option<u64>,
    /// When the world went back, if it did so before the player was created. The lost timeline may
    /// have had a player of the same name, and even of the same id.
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
    /// The last few ships that the player has lost or given away, each with the ticks from and
    /// until which the player had it.
    pub former_ships: std::collections::VecDeque<(Id, Tick, Tick)>,
    /// The jobs that the player has taken, by number.
    pub jobs: std::collections::BTreeMap<u64, AcceptedJob>,
    #[serde(default)]
    pub standings: OwnStandings,
    /// What waits for the player at each station. No hangar is empty.
    #[serde(default)]
    pub hangars: std::collections::BTreeMap<StationId, Cargo>,
    /// The open offers that the player has made or been made.
    #[serde(default)]
    pub offers: std::collections::BTreeMap<Id, OfferTerms>,
}

/// What a player knows of one of its ships.
#[derive(Clone, Serialize, Deserialize)]
pub struct OwnedShip {
    pub design: Name,
    pub holder: ShipHolder,
    pub fleet: Option<Name>,
    pub since: Tick,
    /// The journey for which the ship is spooling up, while its zone still holds it.
    #[serde(default)]
    pub spooling_for: Option<Id>,
}

impl OwnedShip {
    /// The journey that the ship is on, or is spooling up for.
    pub fn journey(&self) -> Option<Id> {
        match self.holder {
            ShipHolder::Journey(journey) => Some(journey),
            ShipHolder::Zone(_) => self.spooling_for,
        }
    }
}

/// A job that a player has taken, and how much of it is done.
#[derive(Clone, Serialize, Deserialize)]
pub struct AcceptedJob {
    pub job: Job,
    pub done: u64,
    pub deadline: Tick,
}

/// What an observer is told of a journey.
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

/// How busy a zone is.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Traffic {
    pub ships: u32,
    pub fleets: u32,
    pub is_live: bool,
}

/// The fleets and ships that are in a zone.
#[derive(Clone, Serialize, Deserialize)]
pub struct Occupants {
    pub fleets: Vec<Id>,
    /// Each ship's id, its faction, and its player if it has one.
    pub ships: Vec<(Id, FactionId, Option<Id>)>,
}

/// One station's stock and prices.
#[derive(Clone, Serialize, Deserialize)]
pub struct StationMarket {
    pub station: StationId,
    pub capacity: u64,
    pub wares: Vec<GoodOnMarket>,
    /// The items on sale, each with its price.
    pub items: Vec<(Item, u64)>,
    /// The designs that the station could hand over now, each with its price.
    pub ships: Vec<(Name, u64)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct GoodOnMarket {
    pub good: Name,
    pub stock: u64,
    /// The price at which the station sells the next unit, if it sells the good. `offer` is the
    /// price at which it buys.
    pub ask: Option<f64>,
    pub offer: Option<f64>,
}

/// One ship from the inside.
#[derive(Clone, Serialize, Deserialize)]
pub struct ShipView {
    /// Each cell's place, temperature and armour.
    pub cells: Vec<(Place, f64, f64)>,
    pub hull_hp: [f64; 2],
    pub power: Option<PowerView>,
    /// Each fitting, with the numbers of its cells, and whether it runs.
    pub fittings: Vec<(Fitting, Vec<usize>, bool)>,
    pub numbering: Numbering,
    /// Each lot, after its number.
    pub cargo: Vec<(u16, Lot)>,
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

/// What a ship's sensors have found out about one of its contacts.
#[derive(Clone, Serialize, Deserialize)]
pub struct ContactScan {
    pub contact: Id,
    pub information: f32,
    /// Each cell's place and armour, if the information is enough for that.
    pub armour: Option<Vec<(Place, f64)>>,
    /// The kind of each fitting, if the information is enough for that.
    pub fittings: Option<Vec<Name>>,
}
