//! One module for each command.

mod check;
mod route;
mod run;

pub(crate) use check::check;
pub(crate) use route::route;
pub(crate) use run::{run, shard};
