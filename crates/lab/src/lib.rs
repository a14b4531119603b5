//! A designer's tools: scenario tests, inspection, sweeps, and the data of a run's report.
//!
//! # Invariant
//!
//! The lab only watches. A run goes the same with the lab as without it.
//!
//! The test `a_sweep_runs_the_same_galaxies_as_run` guards this.

pub mod debugger;
mod faction_stats;
mod history;
pub mod inspection;
mod interval;
mod pool;
mod probe;
mod program;
pub mod scenario_test;
mod sweep;
mod tables;
mod trial;
pub mod tuning;
mod walk;

pub use history::RunHistory;
pub use interval::Interval;
pub use pool::in_parallel;
pub use program::program_hash;
pub use sweep::{Failed, Sweep, SweepCell, SweepRow};
pub use tables::RunTables;
pub use trial::{FigureSubject, Trial, TrialFigure};
pub use walk::files_under;
