//! The players who have ships in a zone, and the mail that changes ships from outside.

mod belongings;
mod helm;
mod mail;
mod placing;
mod presence;
mod questions;
mod transfers;

pub(crate) use mail::report_move;
pub(crate) use presence::{Controller, PresentPlayers};
pub(crate) use transfers::CargoEnd;
