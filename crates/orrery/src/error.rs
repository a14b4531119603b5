//! Every way that a command can fail, and its exit status.

use std::process::ExitCode;

use orrery_scenario::BadInput;
use orrery_shard::Failure;

use crate::output;

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    /// The command worked, and its answer is no.
    #[error("{0}")]
    Negative(String),
    #[error(transparent)]
    BadInput(#[from] BadInput),
    #[error(transparent)]
    Run(#[from] Failure),
    #[error("{0}")]
    Environment(String),
}

impl Error {
    pub fn report(&self) -> ExitCode {
        output::remark(format_args!("error: {self}"));
        ExitCode::from(match self {
            Error::Negative(_) | Error::Run(Failure::Actor(_)) => 1,
            Error::BadInput(_) => 2,
            Error::Run(_) | Error::Environment(_) => 3,
        })
    }
}
