//! What a ship can do with the fittings that still run. It is a pure function
//! of design and condition, so it is never saved.

use std::sync::Arc;

use orrery_model::{Condition, Handling, Vec2, WeaponGroup};

use crate::catalog::Behaviour;
use crate::damage::BROKEN_HP;
use crate::design::Design;
use crate::propulsion::{self, Thruster};
use crate::weapons::{self, Gun};

/// What a pilot cruises at when no fitting limits the ship.
const CRUISE_M_S: f64 = 100.0;

pub struct Outfit {
    pub(crate) design: Arc<Design>,
    pub(crate) thrusters: Vec<Thruster>,
    pub(crate) guns: Vec<Gun>,
    /// Fittings that always emit, and how much.
    pub(crate) beacons: Vec<(usize, f64)>,
    pub(crate) cockpit_lost: bool,
    /// Of all arrays together.
    pub sensitivity: f64,
    pub track_limit: usize,
    pub cargo_units: u64,
    pub speed_cap: f64,
    pub handling: Handling,
    pub groups: Vec<WeaponGroup>,
}

impl Outfit {
    pub(crate) fn of(design: &Arc<Design>, condition: &Condition) -> Outfit {
        let mut outfit = Outfit {
            design: design.clone(),
            thrusters: Vec::new(),
            guns: Vec::new(),
            beacons: Vec::new(),
            cockpit_lost: false,
            sensitivity: 0.0,
            track_limit: 0,
            cargo_units: 0,
            speed_cap: f64::MAX,
            handling: Handling::default(),
            groups: Vec::new(),
        };
        for (index, fitting) in design.fittings.iter().enumerate() {
            let runs = condition.fittings[index] > BROKEN_HP;
            for behaviour in &fitting.behaviours {
                match *behaviour {
                    Behaviour::Cockpit {} => outfit.cockpit_lost |= !runs,
                    // A broken bay still holds its cargo.
                    Behaviour::CargoBay { units } => outfit.cargo_units += units,
                    // A broken gun keeps its place, so that groups keep their numbers.
                    Behaviour::AutomaticWeapon(weapon) => {
                        outfit.guns.push(Gun::new(index, fitting, weapon, runs));
                    }
                    _ if !runs => {}
                    Behaviour::Thruster { thrust_n, visibility } => {
                        let acceleration = thrust_n / design.mass_kg;
                        outfit.thrusters.push(Thruster::new(
                            index,
                            fitting,
                            acceleration,
                            visibility,
                        ));
                    }
                    Behaviour::VelocityLimit { top_speed_m_s } => {
                        outfit.speed_cap = outfit.speed_cap.min(top_speed_m_s);
                    }
                    Behaviour::Visibility { visibility } => {
                        outfit.beacons.push((index, visibility))
                    }
                    Behaviour::Sensor { sensitivity, track_limit } => {
                        outfit.sensitivity = Vec2::new(outfit.sensitivity, sensitivity).length();
                        outfit.track_limit = outfit.track_limit.max(track_limit as usize);
                    }
                }
            }
        }
        outfit.groups = weapons::assign_groups(&mut outfit.guns, design);
        outfit.handling = propulsion::handling(&outfit.thrusters);
        let capped = outfit.speed_cap < f64::MAX;
        outfit.handling.top_speed = if capped { outfit.speed_cap } else { CRUISE_M_S };
        outfit.handling.optimum_range = weapons::optimum_range(&outfit.guns);
        outfit
    }

    pub fn mass_kg(&self) -> f64 {
        self.design.mass_kg
    }

    pub fn drag_per_s(&self) -> f64 {
        self.design.drag_per_s
    }

    pub fn radius_m(&self) -> f64 {
        self.design.grid.radius()
    }
}
