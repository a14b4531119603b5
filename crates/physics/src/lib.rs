//! Discs, projectiles, loose objects and gravity wells in a plane. Knows nothing of equipment.
//!
//! # Invariant
//!
//! A step's result depends on the bodies and their order, never on the grid:
//! contacts are sorted before they are resolved, and ties go to the lower index.
//! Bodies and projectiles are swept, so no speed lets one pass through another.
//!
//! The test `the_grid_finds_what_brute_force_finds` guards this.

mod bodies;
mod broad_phase;
mod clearance;
mod contacts;
mod grid;
mod history;
mod kinematic;
mod loose_objects;
mod missiles;
mod projectiles;
mod rail;
mod scene;
mod sweep;
mod wells;

pub use bodies::{Bodies, Body};
pub use contacts::Collision;
pub use grid::{Grid, Spot};
pub use kinematic::Kinematic;
pub use loose_objects::{Beam, LooseObjects};
pub use missiles::{Guidance, MissileTarget};
pub use projectiles::{Hit, Projectile, RayEnd};
pub use rail::Rail;
pub use scene::Scene;
pub use wells::Well;
