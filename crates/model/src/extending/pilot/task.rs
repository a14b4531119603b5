//! What a pilot is asked to do, what it has to do it with, and what it knows of the enemy.

use orrery_kernel::Id;
use serde::{Deserialize, Serialize};

use crate::{Action, Vec2};

/// What a ship's order asks of its pilot, besides flying to the ship's `destination`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ShipTask {
    Dock,
    /// Turn the drills on this charted body.
    Mine(u16),
    /// Turn the scanners on this charted body.
    Survey(u16),
    /// Take this station in tow.
    Hook(Id),
    /// Bring the station that is in tow to its orbit.
    Tow,
    Patrol,
    Visit,
    /// Fly to the gate by which the ship's fleet is to leave.
    Depart,
}

/// An action that a ship offers, known by what it is good for.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Gear {
    pub purpose: Purpose,
    /// The action, ready to send. A switch has its present setting.
    pub action: Action,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    Drill,
    Scanner,
    Tractor,
    /// A switch that raises thrust or top speed.
    Afterburner,
    /// A switch that does nothing but make the ship visible.
    Lights,
    /// A trigger or a consumable that takes heat away.
    Cooling,
    /// A consumable that changes the stats of weapons.
    Boost,
    Ping,
    Withdrawal,
}

#[doc(hidden)]
impl Gear {
    pub fn new(purpose: Purpose, action: Action) -> Gear {
        Gear { purpose, action }
    }
}

/// What a side knows, without sensors, of the enemies that are in space in its zone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Alarm {
    /// Where the nearest enemy was as the two met, or where the latest has come into space since.
    pub position: Vec2,
    /// Whether any of the enemies is armed.
    pub is_armed: bool,
}

#[doc(hidden)]
impl Alarm {
    pub fn new(position: Vec2, is_armed: bool) -> Alarm {
        Alarm { position, is_armed }
    }
}
