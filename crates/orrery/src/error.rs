//! Every way that a command can fail, and its exit status.

use std::process::ExitCode;

use orrery_cluster::RunError;
use orrery_scenario::BadInput;
use orrery_worlds::WorldError;

use crate::output;

#[derive(Debug, thiserror::Error)]
pub(crate) enum CliError {
    /// The command worked, and its answer is no.
    #[error("{0}")]
    Negative(String),
    #[error(transparent)]
    BadInput(#[from] BadInput),
    /// Bad input that has been told of already.
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Run(#[from] RunError),
    #[error("{0}")]
    Environment(String),
}

impl From<orrery_arena::Error> for CliError {
    fn from(error: orrery_arena::Error) -> CliError {
        use orrery_arena::Error::*;
        match error {
            BadInput(why) => CliError::BadInput(why),
            Failed(_) => CliError::Negative(error.to_string()),
            Unwritable(..) => CliError::Environment(error.to_string()),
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
    /// Says which store a failure is about.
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
