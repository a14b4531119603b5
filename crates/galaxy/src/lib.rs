//! The galaxy as a kernel world: coordinator, journeys, corporations and hauls.
//!
//! # Invariant
//!
//! Every ship, item, unit of cargo and credit has exactly one holder: an actor, or
//! one piece of mail. None appears or vanishes without an entry in the ledger.
//!
//! [`audit`] guards this, and `the_audit_notices_a_lost_ship` guards the audit.

mod audit;
mod coordinator;
mod corporation;
mod founding;
mod generator;
mod haul;
mod journey;
mod settings;
mod world;

pub use audit::{Census, Holdings, audit};
pub use generator::generate;
pub use orrery_zone::Registry;
pub use settings::Settings;
pub use world::{Actor, Galaxy};

/// The version of the rules. It rises whenever a pinned digest changes, since a
/// journal can be replayed only under the rules that wrote it.
pub const RULES: u32 = 2;
