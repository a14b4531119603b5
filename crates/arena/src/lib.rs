//! Matches between brains, their replays, tournaments of them, and the fit of the matchup model.
//!
//! # Invariant
//!
//! A match is an ordinary run of a galaxy with one zone, which the arena only watches and scores.
//! The one thing that the arena puts in is a replay's commands, in the place of the brains that
//! gave them.
//!
//! The test `a_match_is_an_ordinary_run` guards this.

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
mod tournament;
mod verify;

use std::path::Path;

pub use film::Film;
pub use folder::{Folder, find_records, read_records};
pub(crate) use match_run::MatchRun;
pub use match_run::{MatchEnding, MatchOutcome};
use orrery_scenario::BadInput;
pub use ratings::{Game, Rating, Ratings};
pub use replay::{Entrant, Header, MatchRecord, Replay, ReplayHost};
pub use scenario::{ArenaScenario, Origin};
pub use sprt::{Sprt, SprtResult};
pub use standings::Standings;
pub use tournament::{Share, Tournament};
pub use verify::{Mismatch, verify};

/// Why a match, a tournament or a fit could not be carried out.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    BadInput(#[from] BadInput),
    #[error("a fight failed: {0}")]
    Failed(String),
    #[error("cannot write {0}: {1}")]
    Unwritable(String, std::io::Error),
}

impl Error {
    /// Returns a function that turns an I/O error into a failure to write `path`.
    pub(crate) fn writing(path: &Path) -> impl Fn(std::io::Error) -> Error {
        |error| Error::Unwritable(path.display().to_string(), error)
    }
}
