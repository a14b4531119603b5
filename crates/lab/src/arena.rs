//! Matches between brains, their replays, and tournaments of them.

mod bout;
mod film;
mod folder;
mod ratings;
mod replay;
mod sprt;
mod standings;
mod tournament;
mod venue;
mod verify;

use std::path::Path;

pub(crate) use bout::Bout;
pub use bout::{Ending, Outcome};
pub use film::Film;
pub use folder::{Folder, find_records, read_records};
use orrery_scenario::BadInput;
pub use ratings::{Game, Rating, Ratings};
pub use replay::{Entrant, Header, Host, Record, Replay};
pub use sprt::{Sprt, Verdict};
pub use standings::Standings;
pub use tournament::{Share, Tournament};
pub use venue::{Origin, Venue};
pub use verify::{Mismatch, verify};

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
    pub(crate) fn writing(path: &Path) -> impl Fn(std::io::Error) -> Error {
        |error| Error::Unwritable(path.display().to_string(), error)
    }
}
