//! Shards as child processes, for a run with more than one shard on this machine.

pub(crate) mod child;
pub(crate) mod parent;
mod pipe;
