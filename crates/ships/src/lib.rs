//! The ship rules: catalog, designs, thrust, weapons, damage and sensors.
//!
//! # Invariant
//!
//! Every number comes from the catalog, and no rule depends on the tick rate:
//! flows scale by the step, decays are exact, and repeats carry their overshoot.
//! Nothing here moves a body. The rules yield forces and shots, and are told of hits.
//!
//! The test `fire_rate_is_the_same_at_any_tick_rate` guards this.

mod catalog;
mod damage;
mod design;
mod hull;
mod outfit;
mod propulsion;
mod sensors;
mod ship;
mod weapons;

pub use catalog::{Catalog, Good};
pub use damage::Blow;
pub use design::Designs;
pub use outfit::Outfit;
pub use sensors::{Fading, Signature, Track};
pub use ship::{Refusal, Ship};
pub use weapons::Shot;
