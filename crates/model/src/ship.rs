use orrery_kernel::Id;
use serde::{Deserialize, Serialize};

use crate::{FactionId, Goods, Name};

/// A ship that is not flying in a live zone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PackedShip {
    pub id: Id,
    pub design: Name,
    pub faction: FactionId,
    /// Is told if the ship is lost.
    pub corporation: Option<Id>,
    /// `None` until it has flown in a live zone.
    pub condition: Option<Box<Condition>>,
    pub cargo: Goods,
}

impl PackedShip {
    pub fn new(id: Id, design: Name, faction: FactionId, corporation: Option<Id>) -> PackedShip {
        PackedShip { id, design, faction, corporation, condition: None, cargo: Goods::default() }
    }
}

/// What is left of a ship, in hp.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    pub hull: f64,
    /// By hull cell, in reading order.
    pub armour: Vec<f64>,
    /// In the order of the design.
    pub fittings: Vec<f64>,
}
