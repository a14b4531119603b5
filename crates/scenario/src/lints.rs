//! Finds what a scenario says that is legal, and yet has no effect or not the one that was meant.
//!
//! These checks need to know where a key was written, and what the defaults are. Those that need
//! only the founded galaxy are in [`orrery_galaxy::Galaxy::lints`].

pub(crate) mod twins;
pub(crate) mod unused;

use toml::{Table, Value};

/// A probable mistake.
pub(crate) struct Lint {
    /// The steps of the key at which it is written.
    pub path: Vec<String>,
    pub message: String,
}

impl Lint {
    /// `section` is a dotted key, and `name` is one step below it, which may hold dots itself.
    pub fn new(section: &str, name: &str, message: String) -> Lint {
        let path = section.split('.').chain([name]).map(str::to_owned).collect();
        Lint { path, message }
    }
}

/// Returns the value at a dotted key.
pub(crate) fn value_at<'t>(root: &'t Table, key: &str) -> Option<&'t Value> {
    let mut steps = key.split('.');
    let first = root.get(steps.next()?)?;
    steps.try_fold(first, |value, step| value.get(step))
}

/// Lists the entries of the table at a dotted key.
fn entries_at<'t>(
    root: &'t Table,
    key: &str,
) -> impl Iterator<Item = (&'t String, &'t Value)> + use<'t> {
    value_at(root, key).and_then(Value::as_table).into_iter().flatten()
}
