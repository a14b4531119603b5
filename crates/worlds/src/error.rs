//! The ways in which work on a stored world can fail.

use orrery_cluster::RunError;
use orrery_scenario::BadInput;
use orrery_store::Error as StoreError;

#[derive(Debug, thiserror::Error)]
pub enum WorldError {
    /// The user asked for something that this store cannot give.
    #[error(transparent)]
    BadInput(#[from] BadInput),
    /// The world was run, and failed.
    #[error(transparent)]
    Run(RunError),
    /// The store is damaged, or cannot be reached.
    #[error("{0}")]
    Store(String),
}

impl WorldError {
    /// Makes an error that names the store in which `failure` happened.
    pub fn of_store(store: impl std::fmt::Display, failure: impl Into<RunError>) -> WorldError {
        match failure.into() {
            RunError::Store(StoreError::Refused { problem, fix }) => {
                BadInput::new(store, problem, fix).into()
            }
            RunError::Store(error) => WorldError::Store(format!("{store}: {error}")),
            failure => WorldError::Run(failure),
        }
    }
}
