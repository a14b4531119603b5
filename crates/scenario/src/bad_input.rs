//! The error for any input that a user must correct.

use std::fmt::Display;

/// What is wrong with an input, where it is, and how to fix it.
#[derive(Debug, thiserror::Error)]
#[error("{place}: {problem}\nfix: {fix}")]
pub struct BadInput {
    /// The place is a file, a `file:line`, or an option as it was typed.
    place: String,
    problem: String,
    fix: String,
    is_past_limit: bool,
}

impl BadInput {
    pub fn new(place: impl Display, problem: impl Display, fix: impl Display) -> BadInput {
        BadInput {
            place: sanitise(place),
            problem: sanitise(problem),
            fix: sanitise(fix),
            is_past_limit: false,
        }
    }

    /// Marks the error as one for which [`BadInput::is_past_limit`] holds.
    pub(crate) fn past_limit(self) -> BadInput {
        BadInput { is_past_limit: true, ..self }
    }

    /// Whether the input exceeds one of the limits that do not apply to a stored world.
    pub fn is_past_limit(&self) -> bool {
        self.is_past_limit
    }
}

/// Shortens a text and replaces its control characters. Messages quote their input, which may be
/// huge or hold terminal controls.
pub(crate) fn sanitise(text: impl Display) -> String {
    const MAX_CHARS: usize = 1000;
    let text = text.to_string();
    let safe = |c: char| if c.is_control() && c != '\n' { '\u{fffd}' } else { c };
    let shown = text.chars().take(MAX_CHARS).map(safe);
    shown.chain(text.chars().nth(MAX_CHARS).map(|_| '…')).collect()
}
