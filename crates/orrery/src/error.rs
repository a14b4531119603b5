//! Every way that a command can fail, and its exit status.

use std::process::ExitCode;

use orrery_cluster::RunError;
use orrery_scenario::BadInput;
use orrery_worlds::WorldError;

use crate::output;

/// Why a command failed. The variant decides the exit status.
#[derive(Debug, thiserror::Error)]
pub(crate) enum CliError {
    /// The command worked, but its answer is no, as when a test fails or no route exists.
    #[error("{0}")]
    Negative(String),
    #[error(transparent)]
    BadInput(#[from] BadInput),
    /// Some inputs were bad. Their errors have been printed already, and this text sums them up.
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Run(#[from] RunError),
    /// Something outside the simulation failed, such as a file, a port or the store.
    #[error("{0}")]
    Environment(String),
}

impl From<orrery_arena::Error> for CliError {
    fn from(error: orrery_arena::Error) -> CliError {
        use orrery_arena::Error::*;
        match error {
            BadInput(why) => CliError::BadInput(why),
            Failed(_) => CliError::Negative(error.to_string()),
            Unwritable(..) | Worker(_) => CliError::Environment(error.to_string()),
        }
    }
}

impl From<WorldError> for CliError {
    fn from(error: WorldError) -> CliError {
        match error {
            WorldError::BadInput(why) => CliError::BadInput(why),
            WorldError::Run(failure) => CliError::Run(failure),
            WorldError::Store(why) => CliError::Environment(why),
        }
    }
}

impl CliError {
    /// Makes an error that names the store in which `failure` happened.
    pub fn of_store(store: impl std::fmt::Display, failure: impl Into<RunError>) -> CliError {
        WorldError::of_store(store, failure).into()
    }

    /// Prints the error, and returns the status to exit with.
    pub fn report(&self) -> ExitCode {
        output::remark(format_args!("error: {self}"));
        ExitCode::from(match self {
            CliError::Negative(_) | CliError::Run(RunError::Actor(_)) => 1,
            CliError::BadInput(_) | CliError::Refused(_) => 2,
            CliError::Run(_) | CliError::Environment(_) => 3,
        })
    }
}
