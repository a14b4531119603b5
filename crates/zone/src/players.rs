//! The players who have ships in a zone, and the mail that changes ships from outside.

mod helm;
mod mail;
mod presence;
mod transfers;

pub(crate) use mail::report_move;
pub(crate) use presence::{Controller, PresentPlayers};
pub(crate) use transfers::CargoEnd;
