//! Things that are in no ship and no zone: in a hangar, in escrow, on offer, or on their way.

use std::collections::BTreeMap;

use orrery_kernel::{Id, Sum};
use serde::{Deserialize, Serialize};

use crate::{Chart, Goods, Hold, Item, ItemId, Ledger, Lot, Name, PackedShip, StationId, Tally};

/// Goods and items outside a hold.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Cargo {
    pub goods: Goods,
    pub items: Vec<Item>,
}

/// Names some of the cargo of a hold or a hangar.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct CargoList {
    pub goods: Goods,
    /// The items, of which none is listed twice.
    pub items: Vec<ItemId>,
}

impl CargoList {
    pub fn is_empty(&self) -> bool {
        self.goods.is_empty() && self.items.is_empty()
    }
}

impl Cargo {
    pub fn is_empty(&self) -> bool {
        self.lot_count() == 0
    }

    /// The number of lots, where all the units of a good count as one.
    pub fn lot_count(&self) -> usize {
        self.goods.kinds().count() + self.items.len()
    }

    pub fn lots(&self) -> impl Iterator<Item = Lot> {
        let stacks =
            self.goods.iter().map(|(good, units)| Lot::Stack { good: good.clone(), units });
        stacks.chain(self.items.iter().cloned().map(Lot::Item))
    }

    pub fn put(&mut self, lot: Lot) {
        match lot {
            Lot::Stack { good, units } => self.goods.put(&good, units),
            Lot::Item(item) => self.items.push(item),
        }
    }

    pub fn add(&mut self, other: Cargo) {
        self.goods.add(&other.goods);
        self.items.extend(other.items);
    }

    /// Takes out all that is listed, or else nothing.
    pub fn take(&mut self, list: &CargoList) -> Option<Cargo> {
        let has_goods = list.goods.iter().all(|(good, units)| self.goods.of(good) >= units);
        let has_item = |&id: &ItemId| self.items.iter().any(|item| item.id == id);
        if !has_goods || !list.items.iter().all(has_item) {
            return None;
        }
        for (good, units) in list.goods.iter() {
            self.goods.take(good, units);
        }
        let items = self.items.extract_if(.., |item| list.items.contains(&item.id)).collect();
        Some(Cargo { goods: list.goods.clone(), items })
    }

    pub fn count(&self, goods: &mut Goods, items: &mut Tally) {
        goods.add(&self.goods);
        for item in &self.items {
            items.include(item.id);
        }
    }
}

impl Hold {
    /// Takes out all that is listed, or else nothing.
    pub fn take_listed(&mut self, list: &CargoList) -> Option<Cargo> {
        let has_goods = list.goods.iter().all(|(good, units)| self.units_of(good) >= units);
        if !has_goods || !list.items.iter().all(|&id| self.find(id).is_some()) {
            return None;
        }
        let mut cargo = Cargo { goods: list.goods.clone(), items: Vec::new() };
        for (good, units) in list.goods.iter() {
            self.take(good, units);
        }
        for &id in &list.items {
            let (place, _) = self.find(id).expect("each item is listed once");
            cargo.put(self.0.remove(place).lot);
        }
        Some(cargo)
    }
}

/// Cargo and ships that were handed over together, at one station.
#[derive(Clone, Serialize, Deserialize)]
pub struct Parcel {
    /// Where the ships dock when the parcel is delivered, and where the cargo waits.
    pub station: StationId,
    pub cargo: Cargo,
    pub ships: Vec<PackedShip>,
}

/// What is in a parcel.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ParcelContents {
    /// The id of the station where the parcel is.
    pub station: String,
    /// The system of that station.
    pub zone: Name,
    /// The units of each good.
    pub goods: BTreeMap<Name, u64>,
    /// The items that are in no ship.
    pub items: Vec<ItemSummary>,
    /// The ships, which keep their fittings and their cargo.
    pub ships: Vec<ShipSummary>,
}

/// An item in a parcel.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ItemSummary {
    /// The item's id, as commands take it.
    pub id: String,
    /// The item's key in the catalog.
    pub kind: Name,
    /// The item's quality, from 0 to 1.
    pub quality: f64,
    /// The hit points that the item has left.
    pub durability_hp: f64,
}

/// A ship in a parcel.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ShipSummary {
    /// The ship's id.
    pub id: Id,
    /// The ship's design.
    pub design: Name,
    /// The hit points that the hull has left, or `None` for a ship that is as new.
    pub hull_hp: Option<f64>,
    /// The kind of each fitted item, or `None` for a ship that is as new.
    pub fittings: Option<Vec<Name>>,
}

impl Parcel {
    pub fn of_cargo(station: StationId, cargo: Cargo) -> Parcel {
        Parcel { station, cargo, ships: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.cargo.is_empty() && self.ships.is_empty()
    }

    pub fn contents(&self, chart: &Chart) -> ParcelContents {
        let item = |item: &Item| ItemSummary {
            id: item.id.to_string(),
            kind: item.kind.clone(),
            quality: item.quality,
            durability_hp: item.durability_hp,
        };
        let ship = |ship: &PackedShip| {
            let condition = ship.condition.as_deref();
            let kinds = |it: &crate::Condition| {
                it.fittings.iter().map(|fitting| fitting.item.kind.clone()).collect()
            };
            ShipSummary {
                id: ship.id,
                design: ship.design.clone(),
                hull_hp: condition.map(|it| it.hull_hp),
                fittings: condition.map(kinds),
            }
        };
        ParcelContents {
            station: self.station.0.to_string(),
            zone: chart.zone_name(chart.station(self.station).zone),
            goods: self.cargo.goods.iter().map(|(good, units)| (good.clone(), units)).collect(),
            items: self.cargo.items.iter().map(item).collect(),
            ships: self.ships.iter().map(ship).collect(),
        }
    }

    /// Takes all that is in the parcel out of the galaxy.
    pub fn write_off(self, ledger: &mut Ledger) {
        self.cargo.count(&mut ledger.goods_destroyed, &mut ledger.items_destroyed);
        for ship in &self.ships {
            ledger.ships_destroyed.include(ship.id);
            ship.belongings().count(&mut ledger.goods_destroyed, &mut ledger.items_destroyed);
        }
    }
}

/// Credits and things that change hands together.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Assets {
    pub credits: u64,
    pub parcel: Option<Box<Parcel>>,
}

impl Assets {
    pub fn of_credits(credits: u64) -> Assets {
        Assets { credits, parcel: None }
    }

    pub fn of_parcel(parcel: Parcel) -> Assets {
        Assets { credits: 0, parcel: Some(Box::new(parcel)) }
    }

    pub fn is_empty(&self) -> bool {
        self.credits == 0 && self.parcel.is_none()
    }
}
