//! Sweeps and reports.
//!
//! # Invariant
//!
//! The lab only watches. All that it knows comes from a galaxy's events and its census,
//! so a run has the same digest with it as without.
//!
//! The test `a_sweep_runs_the_same_galaxies_as_run` guards this.

mod deeds;
mod history;
mod interval;
mod page;
mod sweep;
mod trial;

pub use history::History;
pub use interval::Interval;
pub use sweep::{Cell, Failed, Row, Sweep};
pub use trial::{Figure, Subject, Trial};
