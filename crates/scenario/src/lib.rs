//! Reads scenarios, catalogs and maps from TOML and CSV, and makes a checked world of them.
//!
//! # Invariant
//!
//! Whatever is wrong with an input comes back as a [`BadInput`] that says
//! where it is and how to fix it. No input panics. What is legal, but is not
//! read or may have been meant otherwise, comes back as a warning.
//!
//! The end-to-end tests in `bad_input` guard this.

mod arena;
mod bad_input;
mod document;
mod expectation;
mod explain;
mod layers;
mod limits;
mod lints;
mod load;
mod map;
mod marks;
mod measure;
mod schema;
mod scripts;
mod source;
mod spreadsheet;
mod table;
mod warnings;

pub use arena::{ArenaSettings, AtTime};
pub use bad_input::BadInput;
pub use document::Override;
pub use expectation::{Expectation, Mode, TestSettings};
pub use load::{Rules, Scenario, load, load_for_stored_world, load_map, load_rules};
pub use map::Map;
pub use measure::{Measure, MeasureTally};
pub use schema::schema;
pub use source::Source;
