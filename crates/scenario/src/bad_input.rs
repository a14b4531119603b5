use std::fmt::Display;

#[derive(Debug, thiserror::Error)]
#[error("{place}: {problem}\nfix: {fix}")]
pub struct BadInput {
    /// A file, `file:line`, or an option as it was typed.
    place: String,
    problem: String,
    fix: String,
    is_past_limit: bool,
}

impl BadInput {
    pub fn new(place: impl Display, problem: impl Display, fix: impl Display) -> BadInput {
        BadInput {
            place: tidy(place),
            problem: tidy(problem),
            fix: tidy(fix),
            is_past_limit: false,
        }
    }

    pub(crate) fn past_limit(self) -> BadInput {
        BadInput { is_past_limit: true, ..self }
    }

    /// Whether the input passes one of the limits that do not apply to a stored world.
    pub fn is_past_limit(&self) -> bool {
        self.is_past_limit
    }
}

/// Messages quote their input, which may be huge or hold terminal controls.
fn tidy(text: impl Display) -> String {
    const LONGEST: usize = 1000;
    let text = text.to_string();
    let safe = |c: char| if c.is_control() && c != '\n' { '\u{fffd}' } else { c };
    let shown = text.chars().take(LONGEST).map(safe);
    shown.chain(text.chars().nth(LONGEST).map(|_| '…')).collect()
}
