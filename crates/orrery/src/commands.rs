//! The commands of the command line, each in a module of its own.

mod arena;
mod check;
mod ctl;
mod editors;
mod fit;
mod inspect;
mod new;
mod replay;
mod route;
mod run;
mod sweep;
mod test;
mod tune;

pub(crate) use arena::arena;
pub(crate) use check::check;
pub(crate) use ctl::ctl;
pub(crate) use editors::{completions, schema};
pub(crate) use fit::fit;
pub(crate) use inspect::inspect;
pub(crate) use new::new;
pub(crate) use replay::replay;
pub(crate) use route::route;
pub(crate) use run::{Embedding, run, serve, shard};
pub(crate) use sweep::sweep;
pub(crate) use test::test;
pub(crate) use tune::tune;

/// Returns how many threads this machine can run at once.
pub(crate) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}
