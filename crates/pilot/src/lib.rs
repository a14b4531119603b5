//! Steering and brains.
//!
//! # Invariant
//!
//! A brain knows only its `PilotView` and acts only by `PilotCommand`s. This
//! crate depends on neither the ship rules nor the zone, so it cannot cheat.

mod ambusher;
mod brain;
mod brawler;
mod doctrine;
mod kiter;
pub mod steering;
mod tactics;
mod tools;
mod veteran;

pub use brain::{Brain, BrainInstance, Brains};
