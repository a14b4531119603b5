//! How players hand things over, get them back, and deal with stations.

use orrery_kernel::{Id, Tick};
use serde::{Deserialize, Serialize};

use crate::{Assets, CargoList, CommandId, ItemId, Name, ParcelContents, ServiceCall, StationId};

/// Names what a player hands over. All of the things must be at one station.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Handover {
    pub credits: u64,
    pub cargo: Option<(CargoSource, CargoList)>,
    /// The docked ships, of which none is listed twice.
    pub ships: Vec<Id>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum CargoSource {
    /// The hold of a docked ship.
    Ship(Id),
    Hangar(StationId),
}

/// A player's request that a zone hand over things. It comes back with them, or with none of them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Collection {
    pub command_id: CommandId,
    pub purpose: CollectionPurpose,
    /// What has been gathered so far.
    pub assets: Assets,
    pub from_hold: Option<(Id, CargoList)>,
    pub ships: Vec<Id>,
}

/// What a player does with things once they are gathered.
#[derive(Clone, Serialize, Deserialize)]
pub enum CollectionPurpose {
    Store,
    Call(ServiceCall),
    Offer { to: Id, price: u64 },
}

/// Credits and things for a player. The ships dock at the parcel's station.
#[derive(Clone, Serialize, Deserialize)]
pub struct Delivery {
    pub assets: Assets,
    /// The ship whose hold takes the cargo. Without one, or without room, the cargo waits in the
    /// player's hangar at the parcel's station.
    pub ship: Option<Id>,
}

/// What a player asks of a station, other than a trade in goods.
#[derive(Clone, Serialize, Deserialize)]
pub enum Deal {
    BuyItem {
        ship: Id,
        item: ItemId,
    },
    SellItem {
        ship: Id,
        item: ItemId,
    },
    BuyShip {
        station: StationId,
        design: Name,
    },
    SellShip {
        ship: Id,
    },
    /// This needs no station, but goes the same way.
    Jettison {
        ship: Id,
        cargo: CargoList,
    },
}

/// New things that a game puts into a player's hangar.
#[derive(Clone, Serialize, Deserialize)]
pub enum HangarGrant {
    Goods(Name, u64),
    Item(Name, f64),
}

/// An open offer, as both of its parties see it.
#[derive(Clone, Serialize, Deserialize)]
pub struct OfferTerms {
    pub giver: Id,
    pub giver_name: Name,
    pub receiver: Id,
    pub credits: u64,
    pub contents: Option<ParcelContents>,
    /// The credits that the receiver pays for all of this.
    pub price: u64,
    pub lapses: Tick,
}
