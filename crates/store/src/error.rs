//! The ways in which a request to the store can fail.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
pub enum Error {
    #[error("the store cannot be reached: {0}")]
    Unreachable(String),
    #[error("the store's disk is full: {0}")]
    Full(String),
    #[error("the store is damaged: {0}")]
    Damaged(String),
    /// The store is sound, but not fit for what was asked. Nothing was changed.
    #[error("{problem}\nfix: {fix}")]
    Refused { problem: String, fix: String },
    #[error("a later epoch has begun, or another shard holds the lease")]
    Fenced,
    #[error("the store has gone backwards: {0}")]
    WentBackwards(String),
}

impl Error {
    pub fn refused(problem: impl ToString, fix: impl ToString) -> Error {
        Error::Refused { problem: problem.to_string(), fix: fix.to_string() }
    }

    /// Whether the same request may succeed later. Its outcome so far is unknown.
    pub fn may_pass(&self) -> bool {
        matches!(self, Error::Unreachable(_) | Error::Full(_))
    }
}
