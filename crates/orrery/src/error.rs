//! Every way that a command can fail, and its exit status.

use std::process::ExitCode;

use orrery_cluster::RunError;
use orrery_scenario::BadInput;
use orrery_worlds::WorldError;

use crate::output;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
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

impl From<orrery_arena::Error> for Error {
    fn from(error: orrery_arena::Error) -> Error {
        use orrery_arena::Error::*;
        match error {
            BadInput(why) => Error::BadInput(why),
            Failed(_) => Error::Negative(error.to_string()),
            Unwritable(..) => Error::Environment(error.to_string()),
        }
    }
}

impl From<WorldError> for Error {
    fn from(error: WorldError) -> Error {
        match error {
            WorldError::BadInput(why) => Error::BadInput(why),
            WorldError::Run(failure) => Error::Run(failure),
            WorldError::Store(why) => Error::Environment(why),
        }
    }
}

impl Error {
    /// Says which store a failure is about.
    pub fn of_store(store: impl std::fmt::Display, failure: impl Into<RunError>) -> Error {
        WorldError::of_store(store, failure).into()
    }

    /// Prints the error, and returns the status to exit with.
    pub fn report(&self) -> ExitCode {
        output::remark(format_args!("error: {self}"));
        ExitCode::from(match self {
            Error::Negative(_) | Error::Run(RunError::Actor(_)) => 1,
            Error::BadInput(_) | Error::Refused(_) => 2,
            Error::Run(_) | Error::Environment(_) => 3,
        })
    }
}
