//! One module for each command.

mod check;
mod ctl;
mod fit;
mod replay;
mod route;
mod run;

pub(crate) use check::check;
pub(crate) use ctl::ctl;
pub(crate) use fit::fit;
pub(crate) use replay::replay;
pub(crate) use route::route;
pub(crate) use run::{run, serve, shard};
