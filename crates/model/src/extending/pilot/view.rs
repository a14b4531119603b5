//! The view of a live zone that a brain is given at each step.

use orrery_kernel::Id;

use super::{
    Advert, Alarm, ChartedBody, Contact, DockedShip, Equipped, Gear, Handling, LooseLot, Notice,
    OwnShip, Waypoint, WeaponGroup,
};
use crate::{Fitting, Name, Stowed, Vec2};

/// One side's picture of a live zone: its own ships, and what their sensors know.
pub struct PilotView<'a> {
    /// The seconds since the world began.
    pub seconds: f64,
    /// The length of a step, in seconds.
    pub dt: f64,
    /// Where warships with nothing to shoot at can expect to find the others.
    pub rally: Vec2,
    picture: &'a SidePicture,
    details: &'a dyn Details,
}

impl<'a> PilotView<'a> {
    #[doc(hidden)]
    pub fn new(
        seconds: f64,
        dt: f64,
        rally: Vec2,
        picture: &'a SidePicture,
        details: &'a dyn Details,
    ) -> Self {
        PilotView { seconds, dt, rally, picture, details }
    }

    /// The side's flying ships and its stations, by ascending id.
    pub fn ships(&self) -> &'a [OwnShip] {
        &self.picture.ships
    }

    /// The side's docked ships, by ascending id.
    pub fn docked(&self) -> Vec<DockedShip> {
        self.details.docked()
    }

    /// Every ship that is a contact of at least one of the side's ships, by ascending id.
    pub fn contacts(&self) -> Vec<Contact> {
        let SidePicture { tracked, everyone, .. } = self.picture;
        let mut is_tracked = vec![false; everyone.len()];
        for &place in tracked {
            is_tracked[place as usize] = true;
        }
        everyone
            .iter()
            .zip(is_tracked)
            .filter_map(|(contact, is_tracked)| is_tracked.then_some(*contact))
            .collect()
    }

    /// Returns `None` unless the side is in a fight here: an enemy that is not routed is in space, and
    /// one of the two is armed.
    pub fn alarm(&self) -> Option<Alarm> {
        self.details.alarm()
    }

    /// Where the zone's gates are.
    pub fn gates(&self) -> Vec<Vec2> {
        self.details.gates()
    }

    /// Those actions of one of this view's ships whose purpose is known. A ping, a trigger or a
    /// consumable is listed only while it can be used.
    pub fn gear_of(&self, ship: &OwnShip) -> Vec<Gear> {
        self.details.gear_of(ship.index.place)
    }

    /// The contacts of one of this view's ships, by ascending id, each marked as hostile or not to
    /// that ship. Only these contacts can be the ship's target.
    #[inline]
    pub fn contacts_of(&self, ship: &OwnShip) -> impl ExactSizeIterator<Item = Contact> + use<'a> {
        let SidePicture { tracked, everyone, .. } = self.picture;
        let places =
            tracked[ship.index.tracked.start as usize..ship.index.tracked.end as usize].iter();
        Contacts { places, everyone, is_trespassing: ship.is_trespassing }
    }

    /// The weapon groups of one of this view's ships, shortest range first.
    #[inline]
    pub fn weapons_of(&self, ship: &OwnShip) -> &'a [WeaponGroup] {
        &self.picture.groups[ship.index.groups.start as usize..ship.index.groups.end as usize]
    }

    /// What a weapon group deals at a distance, in hp/s.
    pub fn damage_rate(&self, ship: &OwnShip, group: usize, distance: f64) -> f64 {
        self.details.damage_rate(ship.index.place, group, distance)
    }

    /// What has happened to the side's ships since its last view, in order.
    pub fn notices(&self) -> &'a [Notice] {
        self.details.notices()
    }

    /// What one of the side's ships, flying or docked, can be told to do.
    pub fn actions_of(&self, ship: Id) -> Vec<Advert> {
        self.details.actions_of(ship)
    }

    /// The fittings of one of the side's ships, flying or docked.
    pub fn equipment_of(&self, ship: Id) -> Vec<Equipped> {
        self.details.equipment_of(ship)
    }

    /// The cargo of one of the side's ships, flying or docked.
    pub fn cargo_of(&self, ship: Id) -> &'a [Stowed] {
        self.details.cargo_of(ship)
    }

    /// A contact's armour by cell, in reading order, once information is above 0.2.
    pub fn armour_of(&self, contact: &Contact) -> Option<&'a [f64]> {
        self.details.armour_of(contact.id)
    }

    /// A contact's fittings, once information is above 0.8.
    pub fn fittings_of(&self, contact: &Contact) -> Option<&'a [Fitting]> {
        self.details.fittings_of(contact.id)
    }

    /// The star, planets and asteroids. Their order never changes.
    pub fn bodies(&self) -> Vec<ChartedBody> {
        self.details.bodies()
    }

    /// The ores that a ship's owner has found in a body, with their densities. Returns `None` if
    /// the owner has not surveyed the body.
    pub fn survey_of(&self, ship: &OwnShip, body: usize) -> Option<Vec<(Name, f64)>> {
        self.details.survey_of(ship.index.place, body)
    }

    /// What drifts within 500 m of one of this view's ships.
    pub fn loose_near(&self, ship: &OwnShip) -> Vec<LooseLot> {
        self.details.loose_near(ship.index.place)
    }
}

struct Contacts<'a> {
    places: std::slice::Iter<'a, u32>,
    everyone: &'a [Contact],
    is_trespassing: bool,
}

impl Iterator for Contacts<'_> {
    type Item = Contact;

    #[inline]
    fn next(&mut self) -> Option<Contact> {
        let contact = self.everyone[*self.places.next()? as usize];
        Some(Contact {
            hostile: contact.hostile | (self.is_trespassing & contact.is_warden),
            ..contact
        })
    }

    #[inline]
    fn nth(&mut self, skipped: usize) -> Option<Contact> {
        self.places = self.places.as_slice().get(skipped..).unwrap_or_default().iter();
        self.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.places.size_hint()
    }
}

impl ExactSizeIterator for Contacts<'_> {}

/// The parts of a view that most brains never ask for, and that are therefore worked out only on
/// demand. An implementation answers for one side, with no more than that side may know.
pub trait Details {
    fn docked(&self) -> Vec<DockedShip>;
    fn alarm(&self) -> Option<Alarm>;
    fn gates(&self) -> Vec<Vec2>;
    fn gear_of(&self, place: u32) -> Vec<Gear>;
    fn damage_rate(&self, place: u32, group: usize, distance: f64) -> f64;
    fn notices(&self) -> &[Notice];
    fn actions_of(&self, ship: Id) -> Vec<Advert>;
    fn equipment_of(&self, ship: Id) -> Vec<Equipped>;
    fn cargo_of(&self, ship: Id) -> &[Stowed];
    fn armour_of(&self, contact: Id) -> Option<&[f64]>;
    fn fittings_of(&self, contact: Id) -> Option<&[Fitting]>;
    fn bodies(&self) -> Vec<ChartedBody>;
    fn survey_of(&self, place: u32, body: usize) -> Option<Vec<(Name, f64)>>;
    fn loose_near(&self, place: u32) -> Vec<LooseLot>;
}

/// The parts of a view that every brain reads at every step.
#[derive(Default)]
pub struct SidePicture {
    ships: Vec<OwnShip>,
    /// Every ship of the zone, by place. A view gives out only those that are tracked.
    everyone: Vec<Contact>,
    /// The places of the contacts of the side's ships, in one run for each ship.
    tracked: Vec<u32>,
    groups: Vec<WeaponGroup>,
}

/// One ship of a zone, as a side would see it if it had a track of it.
pub struct Sighting {
    pub id: Id,
    pub motion: Waypoint,
    pub is_hostile: bool,
    pub is_carried: bool,
    /// Whether the ship belongs to the zone's owner.
    pub is_warden: bool,
}

impl SidePicture {
    /// Starts the picture of a new step.
    #[inline]
    pub fn refill(&mut self, everyone: impl Iterator<Item = Sighting>) {
        self.everyone.clear();
        self.everyone.extend(everyone.map(
            |Sighting { id, motion, is_hostile, is_carried, is_warden }| {
                let Waypoint { position, velocity } = motion;
                Contact { id, position, velocity, hostile: is_hostile, is_carried, is_warden }
            },
        ));
        self.ships.clear();
        self.tracked.clear();
        self.groups.clear();
    }

    #[inline]
    pub fn add_ship(
        &mut self,
        id: Id,
        place: u32,
        contacts: &[u32],
        groups: &[WeaponGroup],
    ) -> &mut OwnShip {
        let first_tracked = self.tracked.len() as u32;
        self.tracked.extend_from_slice(contacts);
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
            task: None,
            target_body: None,
            temperature_k: 0.0,
            charge_j: 0.0,
            visibility: 0.0,
            is_carried: false,
            is_trespassing: false,
            is_routed: false,
            index: super::entities::Index {
                place,
                tracked: first_tracked..self.tracked.len() as u32,
                groups: first_group..self.groups.len() as u32,
            },
        });
        self.ships.last_mut().expect("one was just added")
    }
}
