//! The arena, the fitting of the matchup model, scenario tests, inspection, sweeps and reports.
//!
//! # Invariant
//!
//! The lab only watches. A run or a match goes the same with it as without. The one thing that
//! it puts in is a replay's commands, in the place of the brains that gave them.
//!
//! The tests `a_sweep_runs_the_same_galaxies_as_run` and `a_match_is_an_ordinary_run` guard this.

pub mod arena;
mod faction_stats;
mod history;
pub mod inspection;
mod interval;
pub mod matchup;
mod matrix;
mod page;
mod pool;
mod probe;
mod program;
pub mod scenario_test;
mod sweep;
mod trial;
mod walk;

pub use history::RunHistory;
pub use interval::Interval;
pub use pool::in_parallel;
pub use program::program_hash;
pub use sweep::{Failed, Sweep, SweepCell, SweepRow};
pub use trial::{FigureSubject, Trial, TrialFigure};
pub use walk::files_under;
