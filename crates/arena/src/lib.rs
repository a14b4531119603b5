//! Matches between brains, their replays, tournaments of them, ratings of designs and strategies, and
//! the fit of the matchup model.
//!
//! # Invariant
//!
//! A match or a fight is an ordinary run of a small galaxy, which the arena only watches and scores.
//! The one thing that the arena puts in is a replay's commands, in the place of the brains that
//! gave them.
//!
//! The test `a_match_is_an_ordinary_run` guards this.

mod designs;
mod field;
mod film;
mod folder;
mod match_run;
pub mod matchup;
mod matrix;
mod ratings;
mod replay;
mod scenario;
mod sprt;
mod standings;
mod strategies;
mod tournament;
mod verify;

use std::path::Path;

pub use designs::{DesignPlan, DesignTable, Pairing};
pub use field::Field;
pub use film::Film;
pub use folder::{Folder, find_records, read_records};
pub(crate) use match_run::MatchRun;
pub use match_run::{MatchEnding, MatchOutcome};
use orrery_scenario::BadInput;
pub use ratings::{Game, Rating, Ratings};
pub use replay::{Entrant, Header, MatchRecord, Replay, ReplayForm, ReplayHost};
pub use scenario::{ArenaScenario, Origin};
pub use sprt::{Sprt, SprtResult};
pub use standings::Standings;
pub use strategies::{SeatedRun, Seating, StrategyStandings};
pub use tournament::{Fixture, MatchJob, Share, Tournament};
pub use verify::{Mismatch, verify};

/// Why a match, a tournament or a fit could not be carried out.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    BadInput(#[from] BadInput),
    #[error("a fight failed: {0}")]
    Failed(String),
    #[error("a match could not be played: {0}")]
    Worker(String),
    #[error("cannot write {0}: {1}")]
    Unwritable(String, std::io::Error),
}

impl Error {
    /// Returns a function that turns an I/O error into a failure to write `path`.
    pub(crate) fn writing(path: &Path) -> impl Fn(std::io::Error) -> Error {
        |error| Error::Unwritable(path.display().to_string(), error)
    }
}
