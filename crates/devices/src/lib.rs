//! Station devices: their models, drivers and chips, and the order of one device tick.
//!
//! # Invariant
//!
//! A unit of cargo is in exactly one slot, or else outside the network. A tick that changes
//! nothing would be followed by another like it, so the network then asks for none.
//! Tracing changes no state.
//!
//! The test `a_network_that_sleeps_and_is_saved_goes_as_one_that_never_does` guards this.

mod chips;
mod custom;
mod entries;
mod handling;
mod ic10;
mod journal;
mod models;
mod moves;
mod network;
mod plan;
mod saved;
mod stepper;
mod tick;
mod trace;

pub use chips::{ChipPosition, MAX_CHIPS};
pub use custom::{Device, DeviceModel};
pub use entries::NetworkEntry;
pub use ic10::{Program, SyntaxError};
pub use journal::Stage;
pub use models::{DeviceModels, ModelListing, Selector};
pub use network::{Network, Reading};
pub use plan::{Cell, NetworkPlan};
pub use saved::Dormant;
pub use stepper::{Stepped, Stepper};
pub use tick::Outside;
pub use trace::{Cause, Traced};

/// The longest chain of writes that answer each other that one tick may have.
pub const DEEPEST_CASCADE: usize = 100;
/// The most writes that one tick may hear, and the most actions that may wait in the schedule.
pub const MAX_PENDING: usize = 100_000;
