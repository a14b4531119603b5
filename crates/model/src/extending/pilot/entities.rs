//! The things that a view lists.

use std::ops::Range;

use orrery_kernel::Id;
use serde::{Deserialize, Serialize};

use crate::{Action, Fitting, Lot, Refusal, ShipTask, Vec2};

/// A flying ship or a station that the reader of the view commands.
#[derive(Debug)]
#[non_exhaustive]
pub struct OwnShip {
    pub id: Id,
    pub position: Vec2,
    pub velocity: Vec2,
    /// A unit vector along the nose.
    pub facing: Vec2,
    /// The share of the hull's durability that is left.
    pub hull: f64,
    pub handling: Handling,
    pub target: Option<Id>,
    /// Where the ship's orders want it to go, as when it is cleared to dock.
    pub destination: Option<Waypoint>,
    pub task: Option<ShipTask>,
    /// The charted body that the ship's drills and scanners are turned on.
    pub target_body: Option<u16>,
    /// The temperature of the cockpit, or of the first cell if there is no cockpit.
    pub temperature_k: f64,
    /// The charge in the ship's running capacitors.
    pub charge_j: f64,
    pub visibility: f64,
    /// Whether the ship is on rails or in tow, so that its own thrust does nothing.
    pub is_carried: bool,
    /// Whether the ship is where the zone's owner forbids it to be.
    pub is_trespassing: bool,
    /// Whether the ship has left a fight, and counts in none until it has regrouped.
    pub is_routed: bool,
    pub(super) index: Index,
}

/// Where a view keeps the rest of what it knows about one ship.
pub(super) struct Index {
    /// The ship's index among all the zone's ships. It is hidden from brains, because it reveals
    /// ships that are not detected.
    pub place: u32,
    /// The ship's run in `SidePicture::tracked`.
    pub tracked: Range<u32>,
    /// The ship's run in `SidePicture::groups`.
    pub groups: Range<u32>,
}

impl std::fmt::Debug for Index {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("..")
    }
}

/// What a ship can do with the fittings that run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Handling {
    /// The acceleration along the nose, in m/s².
    pub forward: f64,
    pub backward: f64,
    /// The weaker of the accelerations to the left and to the right.
    pub sideways: f64,
    /// The fastest turn, in rad/s.
    pub turn_rate: f64,
    pub top_speed: f64,
    /// The range at which the ship's weapons do best. It is zero if no weapon runs.
    pub optimum_range: f64,
}

/// Weapons that fire together.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WeaponGroup {
    pub min_range: f64,
    /// The longest range. It is zero if none of the group's weapons runs.
    pub range: f64,
    /// The speed of a shot. It is zero for a ray.
    pub shot_speed: f64,
    /// Whether the group's trigger is held.
    pub is_held: bool,
    /// Whether holding the trigger in the next step would fire the group, or begin to charge it.
    pub is_ready: bool,
    /// Whether the trigger is held and the charge is not yet full.
    pub is_charging: bool,
    pub needs_lock: bool,
    /// Whether the group can fire in every direction.
    pub is_turret: bool,
}

/// Another side's ship or station.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    pub id: Id,
    pub position: Vec2,
    pub velocity: Vec2,
    pub hostile: bool,
    /// Whether the contact is on rails or in tow, as a station always is.
    pub is_carried: bool,
    /// Whether the contact belongs to the zone's owner, and so is hostile to any trespasser.
    pub(super) is_warden: bool,
}

/// One of the side's ships that is docked, and the station or ship that holds it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DockedShip {
    pub id: Id,
    pub host: Id,
}

/// A fitting of one's own ship.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Equipped {
    pub fitting: Fitting,
    pub temperature_k: f64,
    pub is_running: bool,
    /// The number by which an action names the fitting.
    pub number: u16,
}

/// What a charted body is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum BodyKind {
    Star,
    Planet,
    Asteroid,
}

/// A body that every side knows of without sensing it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChartedBody {
    pub kind: BodyKind,
    pub position: Vec2,
    pub velocity: Vec2,
    pub radius: f64,
    /// Whether the body is mined out. It returns after a time.
    pub is_depleted: bool,
}

/// Cargo or a fitting that a wreck has dropped.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LooseLot {
    pub lot: Lot,
    pub position: Vec2,
    pub velocity: Vec2,
}

/// Something that happened to one of a side's ships since its last view.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Notice {
    ContactGained { ship: Id, contact: Id },
    ContactLost { ship: Id, contact: Id },
    Refused { ship: Id, action: Action, reason: Refusal },
}

/// A point that may be moving.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Waypoint {
    pub position: Vec2,
    pub velocity: Vec2,
}

impl Waypoint {
    /// The offset to aim at, from `origin` and at `speed`, to meet this point if it holds its
    /// course. The aim is straight at the point if it cannot be caught, or if the speed is a ray's
    /// zero.
    #[inline]
    pub fn intercept_from(self, origin: Vec2, speed: f64) -> Vec2 {
        let offset = self.position - origin;
        let surplus = speed * speed - self.velocity.length_squared();
        if surplus <= 0.0 {
            return offset;
        }
        let receding = offset.dot(self.velocity);
        let root = (receding * receding + surplus * offset.length_squared()).sqrt();
        offset + self.velocity * ((receding + root) / surplus)
    }
}

// These constructors are for the zone that builds the view.
#[doc(hidden)]
impl DockedShip {
    pub fn new(id: Id, host: Id) -> DockedShip {
        DockedShip { id, host }
    }
}

#[doc(hidden)]
impl Equipped {
    pub fn new(fitting: Fitting, temperature_k: f64, is_running: bool, number: u16) -> Equipped {
        Equipped { fitting, temperature_k, is_running, number }
    }
}

#[doc(hidden)]
impl ChartedBody {
    pub fn new(kind: BodyKind, at: Waypoint, radius: f64, is_depleted: bool) -> ChartedBody {
        ChartedBody { kind, position: at.position, velocity: at.velocity, radius, is_depleted }
    }
}

#[doc(hidden)]
impl LooseLot {
    pub fn new(lot: Lot, at: Waypoint) -> LooseLot {
        LooseLot { lot, position: at.position, velocity: at.velocity }
    }
}
