//! Makes the refusals that clients are sent.

use orrery_galaxy::TranslationError;
use orrery_model::CommandError;
use orrery_protocol::wire::{Code, MOST_BYTES, Problem};

/// A refusal's message is cut to this length, since it may quote a client's text.
const MAX_CHARACTERS: usize = 1000;

pub(crate) type Result<T> = std::result::Result<T, Problem>;

pub(crate) fn problem(code: Code, message: impl ToString) -> Problem {
    let message = message.to_string().chars().take(MAX_CHARACTERS).collect();
    Problem::new(code, message)
}

pub(crate) fn too_large() -> Problem {
    problem(Code::TooLarge, format!("a message may have {MOST_BYTES} bytes"))
}

pub(crate) fn not_found(what: &str, name: &str) -> Problem {
    problem(Code::NotFound, format!("there is no {what} `{name}`"))
}

pub(crate) fn forbidden<T>(why: &str) -> Result<T> {
    Err(problem(Code::Forbidden, why))
}

/// Refuses a command that no galaxy would take. Any other error is the command's result.
pub(crate) fn refusal_of(error: TranslationError) -> Result<CommandError> {
    match error {
        TranslationError::Denied(error) => Ok(error),
        TranslationError::Malformed(why) => Err(problem(Code::Malformed, why)),
        TranslationError::TooLarge(why) => Err(problem(Code::TooLarge, why)),
    }
}
