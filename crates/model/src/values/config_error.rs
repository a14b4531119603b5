//! The error that a check of content reports. The scenario's loader turns the key into a file and a
//! line.

use std::fmt::Display;
use std::ops::RangeInclusive;

/// A mistake in a scenario: where it is, what is wrong, and how to fix it.
#[derive(Debug, PartialEq)]
pub struct ConfigError {
    /// The dotted path of the setting, such as `factions.1.brain`.
    pub key: String,
    pub problem: String,
    pub fix: String,
}

impl ConfigError {
    pub fn new(key: impl Display, problem: impl Display, fix: impl Display) -> ConfigError {
        ConfigError { key: key.to_string(), problem: problem.to_string(), fix: fix.to_string() }
    }

    /// The error for a name that is none of the `known` ones.
    pub fn unknown<'a>(
        key: impl Display,
        kind: &str,
        given: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> ConfigError {
        ConfigError::new(
            key,
            format!("unknown {kind} `{given}`"),
            ConfigError::suggest(given, known),
        )
    }

    /// Names the nearest of `known`, or lists them if none is near.
    pub fn suggest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
        const LISTED: usize = 20;
        let known: Vec<&str> = known.into_iter().collect();
        match ConfigError::nearest(given, known.iter().copied()) {
            Some(name) => format!("did you mean `{name}`?"),
            None if known.is_empty() => "declare it first".to_owned(),
            None if known.len() <= LISTED => format!("use one of: {}", known.join(", ")),
            None => format!("use one of {}, such as `{}`", known.len(), known[0]),
        }
    }

    /// Whether two short names differ in no more than case and one letter.
    pub fn is_slip_for(given: &str, known: &str) -> bool {
        strsim::osa_distance(&given.to_lowercase(), &known.to_lowercase()) <= 1
    }

    /// The name in `known` for which `given` could be a typing mistake.
    pub fn nearest<'a>(given: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
        // Names are cut short, because the edit distance takes quadratic time.
        let folded = |text: &str| text.chars().take(80).collect::<String>().to_lowercase();
        let given = folded(given);
        let given_letters = letter_counts(&given);
        let mut max_edits = given.len().div_ceil(3);
        let mut best = None;
        for name in known {
            let spelt = folded(name);
            let edits = if given.len() > 2 && spelt != given && spelt.starts_with(&given) {
                1
            } else if fewest_edits(&given_letters, &letter_counts(&spelt)) > max_edits {
                continue;
            } else {
                strsim::osa_distance(&given, &spelt)
            };
            if edits <= max_edits && best.is_none_or(|best| (edits, name) < best) {
                best = Some((edits, name));
                max_edits = edits;
            }
        }
        best.map(|(_, name)| name)
    }
}

/// How often each letter occurs. Letters outside ASCII share the counts of others.
type LetterCounts = [u8; 128];

fn letter_counts(text: &str) -> LetterCounts {
    let mut counts: LetterCounts = [0; 128];
    for letter in text.chars() {
        let count = &mut counts[letter as usize % size_of::<LetterCounts>()];
        *count = count.saturating_add(1);
    }
    counts
}

/// A lower bound on the edit distance that is cheap enough for a million names. An edit removes at
/// most one letter that the other name lacks, and adds at most one.
fn fewest_edits(a: &LetterCounts, b: &LetterCounts) -> usize {
    let surplus = |a: &LetterCounts, b: &LetterCounts| {
        a.iter().zip(b).map(|(a, b)| usize::from(a.saturating_sub(*b))).sum::<usize>()
    };
    surplus(a, b).max(surplus(b, a))
}

/// Refuses a value outside `range`, and NaN.
pub fn within<T: PartialOrd + Display>(
    key: impl Display,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), ConfigError> {
    if range.contains(&value) {
        return Ok(());
    }
    let problem = format!("`{key}` is {value}, which is out of range");
    Err(ConfigError::new(key, problem, format!("use {} to {}", range.start(), range.end())))
}
