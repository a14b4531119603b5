//! What a pilot knows, and what a pilot can ask for.

use orrery_kernel::Id;
use serde::{Deserialize, Serialize};

use crate::Vec2;

/// One side's picture of a live zone: its own ships, and what their sensors know.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct PilotView {
    /// Since the world began.
    pub seconds: f64,
    /// The length of a step, in seconds.
    pub dt: f64,
    /// Where warships with nothing to shoot at can expect to find the others.
    pub rally: Vec2,
    ships: Vec<OwnShip>,
    contacts: Vec<Contact>,
    /// Indices into `contacts`, in a run for each ship.
    tracked: Vec<u32>,
    groups: Vec<WeaponGroup>,
}

impl PilotView {
    /// The side's ships, by ascending id.
    pub fn ships(&self) -> &[OwnShip] {
        &self.ships
    }

    /// Other sides' ships that at least one of this side's has a contact with.
    pub fn contacts(&self) -> &[Contact] {
        &self.contacts
    }

    /// The contacts of one of this view's ships. Only these can be its target.
    pub fn contacts_of(&self, ship: &OwnShip) -> impl Iterator<Item = &Contact> {
        let run = &self.tracked[ship.tracked.0 as usize..ship.tracked.1 as usize];
        run.iter().map(|&index| &self.contacts[index as usize])
    }

    /// The weapon groups of one of this view's ships, shortest range first.
    pub fn weapons_of(&self, ship: &OwnShip) -> &[WeaponGroup] {
        &self.groups[ship.groups.0 as usize..ship.groups.1 as usize]
    }
}

// For the zone that builds the view.
#[doc(hidden)]
impl PilotView {
    pub fn clear(&mut self) {
        self.ships.clear();
        self.contacts.clear();
        self.tracked.clear();
        self.groups.clear();
    }

    #[inline]
    pub fn add_contact(&mut self, id: Id, position: Vec2, velocity: Vec2, hostile: bool) -> u32 {
        self.contacts.push(Contact { id, position, velocity, hostile });
        self.contacts.len() as u32 - 1
    }

    /// Gives a contact to the ship that is added next.
    #[inline]
    pub fn track(&mut self, contact: u32) {
        self.tracked.push(contact);
    }

    #[inline]
    pub fn add_ship(&mut self, id: Id, groups: &[WeaponGroup]) -> &mut OwnShip {
        let first_tracked = self.ships.last().map_or(0, |previous| previous.tracked.1);
        let first_group = self.groups.len() as u32;
        self.groups.extend_from_slice(groups);
        self.ships.push(OwnShip {
            id,
            position: Vec2::ZERO,
            velocity: Vec2::ZERO,
            facing: Vec2::new(1.0, 0.0),
            hull: 1.0,
            handling: Handling::default(),
            target: None,
            destination: None,
            tracked: (first_tracked, self.tracked.len() as u32),
            groups: (first_group, self.groups.len() as u32),
        });
        self.ships.last_mut().expect("one was just added")
    }
}

/// A ship that the reader of the view commands. Units are m, s and rad.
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
    /// Where its orders want it, as when it is cleared to dock.
    pub destination: Option<Waypoint>,
    tracked: (u32, u32),
    groups: (u32, u32),
}

/// What a ship can do with the fittings that still run.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Handling {
    /// Acceleration along the nose, in m/s².
    pub forward: f64,
    pub backward: f64,
    /// The weaker of left and right.
    pub sideways: f64,
    /// In rad/s.
    pub turn_rate: f64,
    /// In m/s.
    pub top_speed: f64,
    /// Where its weapons do best, in m. Zero if it has none.
    pub optimum_range: f64,
}

/// Weapons that fire together.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WeaponGroup {
    /// In m. Zero if none of them runs.
    pub range: f64,
    /// In m/s.
    pub shot_speed: f64,
    /// In hp/s, at the muzzle.
    pub damage_rate: f64,
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Contact {
    pub id: Id,
    pub position: Vec2,
    pub velocity: Vec2,
    pub hostile: bool,
}

/// A point that may be moving.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Waypoint {
    pub position: Vec2,
    pub velocity: Vec2,
}

/// Takes effect in the next step, and holds until another changes it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct PilotCommand {
    pub ship: Id,
    pub action: Action,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Action {
    /// Throttle in the ship's frame, x forward and y left, each clamped to ±1.
    Move(Vec2),
    /// Clamped to ±1. Positive is counter-clockwise.
    Turn(f64),
    /// The direction to shoot in, in the zone's frame.
    Aim(Vec2),
    Target(Option<Id>),
    /// Holds or releases the trigger of a group, by its index.
    Fire {
        group: u8,
        held: bool,
    },
}
