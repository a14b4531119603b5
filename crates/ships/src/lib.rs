//! The ship rules: catalog, stats, heat, energy, behaviours, sensors and damage.
//!
//! A [`Catalog`] compiles to [`Designs`]. A hull with its fittings compiles to one
//! behaviour graph, which all ships of a design share, and a [`Ship`] runs it.
//!
//! # Invariant
//!
//! Every number comes from the catalog, and no rule depends on the tick rate:
//! flows scale by the step, decays are exact, and repeats carry their overshoot.
//! Nothing here moves a body. The rules yield forces and shots, and are told of hits.
//!
//! The tests in `tests/rules/tick_rates.rs` guard this.

mod capability;
mod cargo;
mod catalog;
mod cpu;
mod curve;
mod custom;
mod datasheet;
mod designs;
mod frame;
mod graph;
mod hull;
mod quality;
mod rating;
mod refit;
mod sensors;
mod service;
mod shape;
mod ship;
mod stat;
mod thermal_grid;
mod valuation;
mod view;

pub use catalog::Catalog;
pub use catalog::fingerprint::fingerprint;
pub use custom::{Behaviour, Behaviours};
pub use datasheet::{Datasheet, ListedFitting, ListedGroup, TestFlight};
pub use designs::{Design, Designs, Good, USUAL_QUALITY};
pub use frame::Frame;
pub use quality::{Rarity, Tier, price};
pub use rating::{DesignRating, Drill, Scanner, Tools};
pub use sensors::{Fading, Ping, SensorScratch, Signature, Track, TrackTable};
pub use ship::{
    Blow, BodySite, Dig, Drive, Equipment, FlightKind, Launch, Meter, Needs, Ship, Shot, Situation,
    StepContext, StepOutput, TargetInfo, ToolEffect, fetch_ahead, fetch_victims_ahead,
    pack_closely,
};
pub use stat::Figure;

/// At or below this, a hull or an item is destroyed.
const BROKEN_HP: f64 = 0.01;
/// A tolerance that keeps what is due exactly at a step's end out of that step.
const TOLERANCE_S: f64 = 1e-9;
/// A bound that is far above any real figure, and low enough that no product of figures overflows.
const HUGE: f64 = 1e12;

/// Whether something that is due in `seconds` happens in a step of `dt`.
#[inline]
fn is_due(seconds: f64, dt: f64) -> bool {
    seconds < dt - TOLERANCE_S
}

/// This and [`min`] stand in for `f64::max` and `f64::min`, which also look for NaN. The hot loops
/// never meet a NaN, and cannot afford the check.
#[inline(always)]
fn max<F: PartialOrd>(a: F, b: F) -> F {
    if a > b { a } else { b }
}

#[inline(always)]
fn min<F: PartialOrd>(a: F, b: F) -> F {
    if a < b { a } else { b }
}
