//! Visibility, and the information that observers gather from it.

mod scratch;
mod track_table;

use orrery_kernel::Id;
use orrery_model::Vec2;
pub use scratch::SensorScratch;
use serde::{Deserialize, Serialize};
pub use track_table::{Track, TrackTable};

use crate::{max, min};

const DECAY_PER_S: f64 = 0.5;
const FAINTEST_SOURCE: f64 = 0.1;
const CONTACT_INFORMATION: f32 = 0.1;
const PING_S: f64 = 2.0;

/// The share of visibility and of information that is left after some time.
#[derive(Clone, Copy)]
pub struct Fading(f64);

impl Fading {
    pub fn over(seconds: f64) -> Fading {
        Fading(libm::exp(-DECAY_PER_S * seconds))
    }

    #[inline]
    pub(crate) fn dim(self, source: f64) -> f64 {
        if source * self.0 < FAINTEST_SOURCE { 0.0 } else { source * self.0 }
    }

    /// Returns what `information` becomes over this fading's time, at a steady gain.
    #[inline(always)]
    pub fn gather(self, information: f32, gain: f32) -> f32 {
        min(information * self.0 as f32 + gain * (2.0 * (1.0 - self.0)) as f32, 1.0)
    }
}

/// What sensors can pick up of a ship.
#[derive(Clone, Copy, Default)]
pub struct Signature {
    pub position: Vec2,
    pub visibility: f64,
}

/// A front that spreads from where a ship pinged.
#[derive(Clone, Serialize, Deserialize)]
pub struct Ping {
    pub origin: Vec2,
    range_m: f64,
    strength: f64,
    age_s: f64,
    /// The ships that the front has already crossed, sorted.
    crossed: Vec<Id>,
}

impl Ping {
    pub(crate) fn new(origin: Vec2, range_m: f64, strength: f64) -> Ping {
        Ping { origin, range_m, strength, age_s: 0.0, crossed: Vec::new() }
    }

    /// Spreads the front for a step, and returns its new radius.
    pub fn spread(&mut self, dt: f64) -> f64 {
        self.age_s += dt;
        self.range_m * min(self.age_s / PING_S, 1.0).sqrt()
    }

    pub fn is_spent(&self) -> bool {
        self.age_s >= PING_S - crate::TOLERANCE_S
    }

    /// Returns the information that a ship inside the front gives, or `None` if the front has
    /// crossed that ship before.
    pub fn echo(&mut self, id: Id, of: &Signature) -> Option<f32> {
        self.crossed.insert(self.crossed.binary_search(&id).err()?, id);
        let distance = max((of.position - self.origin).length(), 1.0);
        Some((of.visibility * self.strength / distance) as f32)
    }
}
