//! What a check of content reports. The reader turns the key into a file and a line.

use std::fmt::Display;
use std::ops::RangeInclusive;

#[derive(Debug, PartialEq)]
pub struct Flaw {
    /// Dotted, such as `factions.1.brain`.
    pub key: String,
    pub problem: String,
    pub fix: String,
}

impl Flaw {
    pub fn new(key: impl Display, problem: impl Display, fix: impl Display) -> Flaw {
        Flaw { key: key.to_string(), problem: problem.to_string(), fix: fix.to_string() }
    }

    /// A name that is none of the `known` ones.
    pub fn unknown<'a>(
        key: impl Display,
        kind: &str,
        given: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Flaw {
        Flaw::new(key, format!("unknown {kind} `{given}`"), Flaw::suggest(given, known))
    }

    /// Names the nearest of `known`, or lists them if none is near.
    pub fn suggest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> String {
        const LISTED: usize = 20;
        let known: Vec<&str> = known.into_iter().collect();
        match Flaw::nearest(given, known.iter().copied()) {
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

    /// The one of `known` that `given` could be a slip for.
    pub fn nearest<'a>(given: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
        // Cut short, because the distance takes quadratic time.
        let folded = |text: &str| text.chars().take(80).collect::<String>().to_lowercase();
        let given = folded(given);
        let distance = |name: &str| match folded(name) {
            name if given.len() > 2 && name != given && name.starts_with(&given) => 1,
            name => strsim::osa_distance(&given, &name),
        };
        let (edits, name) = known.map(|name| (distance(name), name)).min()?;
        (edits <= given.len().div_ceil(3)).then_some(name)
    }
}

/// Refuses a value outside `range`, and NaN.
pub fn within<T: PartialOrd + Display>(
    key: impl Display,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Flaw> {
    if range.contains(&value) {
        return Ok(());
    }
    let problem = format!("`{key}` is {value}, which is out of range");
    Err(Flaw::new(key, problem, format!("use {} to {}", range.start(), range.end())))
}
