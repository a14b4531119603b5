//! A ship as it is kept and carried: its design, what is left of it, and its cargo.

use std::fmt;

use orrery_kernel::Id;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{FactionId, Goods, Name, Numbering, Origins, Vec2};

/// A ship that is not flying in a live zone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PackedShip {
    pub id: Id,
    pub design: Name,
    pub faction: FactionId,
    /// The ship's owner: its corporation, its player, or for a warship its government. The owner is
    /// told if the ship is lost.
    #[serde(rename = "corporation")]
    pub owner: Option<Id>,
    /// The ship's condition, which is `None` while the ship is just as its design says. The ship's
    /// items and stores enter the ledger when it first needs a condition of its own.
    pub condition: Option<Box<Condition>>,
    pub hold: Hold,
    /// The bay of another ship in which this ship is docked during a journey.
    pub aboard: Option<Berth>,
}

impl PackedShip {
    pub fn new(id: Id, design: Name, faction: FactionId, owner: Option<Id>) -> PackedShip {
        PackedShip {
            id,
            design,
            faction,
            owner,
            condition: None,
            hold: Hold::default(),
            aboard: None,
        }
    }

    /// The ship's owner, if that is a player.
    #[inline]
    pub fn player(&self) -> Option<Id> {
        self.owner.and_then(crate::player_behind)
    }

    /// The ship's fittings, or `None` while they are known to be those of its design.
    pub fn own_fittings(&self) -> Option<&[Fitting]> {
        self.condition.as_ref().filter(|it| !it.is_as_designed).map(|it| &it.fittings[..])
    }

    pub fn belongings(&self) -> Belongings<'_> {
        let fittings = self.condition.as_ref().map_or(&[][..], |it| &it.fittings);
        Belongings { fittings, hold: &self.hold }
    }
}

/// Column and row in a grid, from 0 at the top left.
pub type Place = [u8; 2];

/// A docking bay of a ship, known by where it is fitted.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Berth {
    pub host: Id,
    pub bay: Place,
}

/// A ship's damage, heat and fittings, once those are its own and not just its design's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    pub hull_hp: f64,
    /// The armour of each hull cell, in reading order.
    pub armour_hp: Vec<f64>,
    pub kelvin: Vec<f64>,
    pub heatstroke: f64,
    pub hypothermia: f64,
    pub fittings: Vec<Fitting>,
    /// Whether the fittings are known to be of the design's kinds, in the design's places.
    pub is_as_designed: bool,
    #[serde(default)]
    pub numbering: Numbering,
}

/// An item on a hull.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Fitting {
    pub item: Item,
    /// The top left of the box around the item's shape.
    pub at: Place,
    pub facing: Facing,
}

impl Fitting {
    #[doc(hidden)]
    pub fn new(item: Item, at: Place, facing: Facing) -> Fitting {
        Fitting { item, at, facing }
    }
}

/// One piece of equipment, or one consumable. An item keeps its id wherever it is moved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Item {
    pub id: ItemId,
    /// The item's key in the catalog.
    pub kind: Name,
    /// The item's quality, from 0 to 1.
    pub quality: f64,
    pub durability_hp: f64,
    /// The rounds that are missing from the magazine of each of the item's weapons, or nothing if
    /// all are full. While the item is fitted to a flying ship, the ship keeps this count itself.
    #[doc(hidden)]
    #[serde(default)]
    pub fired: Vec<u32>,
}

impl Item {
    #[doc(hidden)]
    pub fn new(id: ItemId, kind: Name, quality: f64, durability_hp: f64) -> Item {
        Item { id, kind, quality, durability_hp, fired: Vec::new() }
    }
}

/// Identifies an item by the ship that it was made with and a serial number, so that building a
/// ship takes only one id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ItemId(Id, u32);

impl ItemId {
    #[doc(hidden)]
    pub fn new(made_with: Id, serial: u32) -> ItemId {
        ItemId(made_with, serial)
    }

    /// Reads what `Display` writes.
    #[doc(hidden)]
    pub fn parse(text: &str) -> Option<ItemId> {
        let (made_with, serial) = text.split_once('/')?;
        Some(ItemId(Id::parse(made_with)?, serial.parse().ok()?))
    }
}

impl fmt::Display for ItemId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.0, self.1)
    }
}

/// A quarter-turn. For a thruster it is the way that it pushes, and for a weapon where it points.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Facing {
    #[default]
    Forward,
    Left,
    Backward,
    Right,
}

impl Facing {
    /// Every facing, counter-clockwise.
    pub const ALL: [Facing; 4] = [Facing::Forward, Facing::Left, Facing::Backward, Facing::Right];

    /// The unit vector in the ship's frame, with x forward and y left.
    pub fn direction(self) -> Vec2 {
        match self {
            Facing::Forward => Vec2::new(1.0, 0.0),
            Facing::Left => Vec2::new(0.0, 1.0),
            Facing::Backward => Vec2::new(-1.0, 0.0),
            Facing::Right => Vec2::new(0.0, -1.0),
        }
    }
}

/// What takes one place in a cargo bay, or drifts in space.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Lot {
    Stack { good: Name, units: u64 },
    Item(Item),
}

impl Lot {
    /// The number of units in the lot. An item counts as 1.
    #[doc(hidden)]
    pub fn units(&self) -> u64 {
        if let Lot::Stack { units, .. } = self { *units } else { 1 }
    }

    /// The catalog key of the lot's good or item.
    pub fn kind(&self) -> &Name {
        match self {
            Lot::Stack { good, .. } => good,
            Lot::Item(item) => &item.kind,
        }
    }
}

/// A lot, and where it lies in the hold.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Stowed {
    pub lot: Lot,
    /// Where the lot's cargo bay is fitted.
    pub bay: Place,
    /// Where the lot lies in the bay's own grid.
    pub at: Place,
    pub facing: Facing,
    /// The number by which an action names the lot, for as long as the lot is in this hold.
    #[serde(default)]
    pub number: u16,
    #[doc(hidden)]
    #[serde(default)]
    pub origins: Origins,
}

impl Stowed {
    #[doc(hidden)]
    pub fn new(lot: Lot, bay: Place, at: Place, facing: Facing) -> Stowed {
        Stowed { lot, bay, at, facing, number: 0, origins: Origins::default() }
    }
}

/// All the cargo of a ship, in the order stowed. The ship rules keep the cargo within the ship's
/// bays. The second field counts the numbers that have been given to lots.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Hold(pub Vec<Stowed>, pub(super) u64);

impl Hold {
    /// Adds a lot, under the next number. The numbers start again from 0 when they run out, and then
    /// skip those that are in use.
    #[inline]
    pub fn push(&mut self, mut stowed: Stowed) {
        let has_free_number = self.0.len() <= usize::from(u16::MAX);
        loop {
            stowed.number = self.1 as u16;
            let is_first_use = self.1 <= u64::from(u16::MAX);
            self.1 += 1;
            if is_first_use || !has_free_number || self.index_of(stowed.number).is_none() {
                return self.0.push(stowed);
            }
        }
    }

    /// Finds the lot that has a number.
    pub fn index_of(&self, number: u16) -> Option<usize> {
        self.0.iter().position(|stowed| stowed.number == number)
    }

    pub fn lots(&self) -> impl Iterator<Item = &Lot> {
        self.0.iter().map(|stowed| &stowed.lot)
    }

    #[inline]
    pub fn units_of(&self, wanted: &Name) -> u64 {
        let units = |lot: &Lot| match lot {
            Lot::Stack { good, units } if good == wanted => *units,
            _ => 0,
        };
        self.lots().map(units).sum()
    }

    /// Takes units of a good, from the last stacks first, and returns where they came from. Returns
    /// `None`, and takes nothing, if there are too few.
    pub fn take(&mut self, wanted: &Name, mut count: u64) -> Option<Origins> {
        if self.units_of(wanted) < count {
            return None;
        }
        let mut origins = Origins::default();
        for stowed in self.0.iter_mut().rev() {
            if let Lot::Stack { good, units } = &mut stowed.lot
                && good == wanted
            {
                let taken = count.min(*units);
                *units -= taken;
                count -= taken;
                stowed.origins.move_newest(taken, &mut origins);
            }
        }
        self.0.retain(|stowed| !matches!(stowed.lot, Lot::Stack { units: 0, .. }));
        Some(origins)
    }

    pub fn find(&self, id: ItemId) -> Option<(usize, &Item)> {
        self.lots().enumerate().find_map(|(place, lot)| match lot {
            Lot::Item(item) if item.id == id => Some((place, item)),
            _ => None,
        })
    }
}

/// All that a ship has on it and in it, for a census.
#[derive(Clone, Copy)]
pub struct Belongings<'a> {
    pub fittings: &'a [Fitting],
    pub hold: &'a Hold,
}

impl Belongings<'_> {
    pub fn count(self, goods: &mut Goods, items: &mut crate::Tally) {
        for fitting in self.fittings {
            items.include(fitting.item.id);
        }
        for lot in self.hold.lots() {
            lot.count(goods, items);
        }
    }
}

impl Lot {
    #[doc(hidden)]
    pub fn count(&self, goods: &mut Goods, items: &mut crate::Tally) {
        match self {
            Lot::Stack { good, units } => goods.put(good, *units),
            Lot::Item(item) => items.include(item.id),
        }
    }
}
