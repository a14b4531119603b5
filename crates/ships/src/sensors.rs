//! Visibility, and the information that observers gather from it.

use orrery_model::Vec2;
use serde::{Deserialize, Serialize};

use crate::Ship;

const DECAY_PER_S: f64 = 0.5;
const FAINTEST_SOURCE: f64 = 0.1;
const CONTACT_INFORMATION: f64 = 0.1;

/// The share of visibility and of information that is left after some time.
#[derive(Clone, Copy)]
pub struct Fading(f64);

impl Fading {
    pub fn over(seconds: f64) -> Fading {
        Fading(libm::exp(-DECAY_PER_S * seconds))
    }
}

/// A ship's sources of visibility, one for each fitting.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Glow(pub Vec<f64>);

impl Glow {
    #[inline]
    pub fn emit(&mut self, fitting: usize, visibility: f64) {
        let source = &mut self.0[fitting];
        *source = if visibility > *source { visibility } else { *source };
    }
}

/// What sensors can pick up of a ship.
#[derive(Clone, Copy, Default)]
pub struct Signature {
    pub position: Vec2,
    pub visibility: f64,
}

impl Signature {
    /// The gain of arrays with `sensitivity` at `observer`.
    #[inline]
    pub fn gain(&self, observer: Vec2, sensitivity: f64) -> f64 {
        let distance = (self.position - observer).length();
        self.visibility * sensitivity / if distance > 1.0 { distance } else { 1.0 }
    }

    /// How far off `visibility` can ever become a contact.
    #[inline]
    pub fn reach(visibility: f64, sensitivity: f64) -> f64 {
        2.0 / CONTACT_INFORMATION * visibility * sensitivity
    }
}

/// What one observer has gathered about one target.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Track {
    /// The target's place among the zone's ships.
    pub ship: u32,
    information: f64,
}

impl Track {
    pub fn of(ship: u32) -> Track {
        Track { ship, information: 0.0 }
    }

    #[inline]
    pub fn gather(&mut self, gain: f64, Fading(kept): Fading) {
        let information = self.information * kept + 2.0 * gain * (1.0 - kept);
        self.information = if information < 1.0 { information } else { 1.0 };
    }

    #[inline]
    pub fn is_contact(&self) -> bool {
        self.information > CONTACT_INFORMATION
    }
}

impl Ship {
    /// Starts a step: old emissions fade, and constant ones are renewed.
    #[inline]
    pub fn fade(&mut self, Fading(kept): Fading) {
        for source in &mut self.glow.0 {
            *source = if *source * kept < FAINTEST_SOURCE { 0.0 } else { *source * kept };
        }
        for &(fitting, visibility) in &self.outfit.get().beacons {
            self.glow.emit(fitting, visibility);
        }
    }

    #[inline]
    pub fn visibility(&self) -> f64 {
        self.glow.0.iter().sum()
    }
}
