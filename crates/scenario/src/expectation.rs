//! What a scenario asserts about itself, for `orrery test`.

use std::collections::BTreeMap;

use orrery_model::{Clause, ConfigError, Seconds, within};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::BadInput;
use crate::document::Document;

const MAX_EXPECTATIONS: usize = 10_000;

// An `[[expect]]` table as it is written. A doc comment here would become part of the schema.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Expectation")]
pub(crate) struct ExpectationEntry {
    name: Option<String>,
    at: Option<Seconds>,
    that: Option<String>,
    eventually: Option<String>,
    always: Option<String>,
    from: Option<Seconds>,
    #[serde(alias = "by")]
    until: Option<Seconds>,
    #[serde(default, rename = "where")]
    #[schemars(with = "BTreeMap<String, serde_json::Value>")]
    filter: BTreeMap<String, toml::Value>,
}

/// A condition that `orrery test` checks, and when it must hold.
pub struct Expectation {
    pub name: Option<String>,
    /// The `file:line` at which the expectation is written.
    pub place: String,
    pub mode: Mode,
    pub condition: String,
    /// The first time at which the condition is checked.
    pub from: Seconds,
    /// The last time at which the condition is checked.
    pub until: Seconds,
    /// The values that an event's fields must have for the event to be counted.
    pub filter: BTreeMap<String, toml::Value>,
}

/// When an expectation's condition must hold.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    /// The condition must hold at one given time.
    At,
    /// The condition must hold at some time from `from` to `until`.
    Eventually,
    /// The condition must hold all the time from `from` to `until`.
    Always,
}

/// A scenario's `[test]`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TestSettings {
    /// With none, the scenario's own.
    pub seeds: Vec<u32>,
}

/// A scenario's expectations as written. They can be checked only once its length is known.
pub(crate) struct UncheckedExpectations(Vec<ExpectationEntry>);

impl UncheckedExpectations {
    pub fn take(document: &mut Document) -> Result<UncheckedExpectations, BadInput> {
        document.take("expect").map(UncheckedExpectations)
    }

    pub fn check(self, length: Seconds, document: &Document) -> Result<Vec<Expectation>, BadInput> {
        within("expect", self.0.len(), 0..=MAX_EXPECTATIONS).map_err(|it| document.blame(it))?;
        let places = document.places_in("expect", self.0.len(), &["that", "eventually", "always"]);
        let mut expectations = Vec::new();
        for (index, (entry, place)) in self.0.into_iter().zip(places).enumerate() {
            let checked = entry.check(&format!("expect.{index}"), length, place);
            expectations.push(checked.map_err(|error| document.blame(error))?);
        }
        Ok(expectations)
    }
}

impl ExpectationEntry {
    fn check(self, key: &str, length: Seconds, place: String) -> Result<Expectation, ConfigError> {
        let ExpectationEntry { name, at, that, eventually, always, from, until, filter } = self;
        let start = from.unwrap_or_default();
        let end = until.unwrap_or(length);
        let (field, mode, condition, from, until) = match (at, that, eventually, always) {
            (Some(at), Some(text), None, None) if from.or(until).is_none() => {
                ("that", Mode::At, text, at, at)
            }
            (None, None, Some(text), None) => ("eventually", Mode::Eventually, text, start, end),
            (None, None, None, Some(text)) => ("always", Mode::Always, text, start, end),
            _ => {
                let fix = "give it `at` and `that`; or `eventually` or `always`, which may have `from` and `until`";
                return Err(ConfigError::new(
                    key,
                    "this expectation asserts nothing, or more than one thing",
                    fix,
                ));
            }
        };
        Clause::parse_all(&format!("{key}.{field}"), &condition)?;
        Ok(Expectation { name, place, mode, condition, from, until, filter })
    }
}
