//! What a scenario asserts about itself, for `orrery test`.

use std::collections::BTreeMap;

use orrery_model::{Clause, ConfigError, Seconds, within};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::BadInput;
use crate::document::Document;

const MAX_EXPECTATIONS: usize = 10_000;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Expectation")]
pub(crate) struct Entry {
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

pub struct Expectation {
    pub name: Option<String>,
    /// `file:line`.
    pub place: String,
    pub mode: Mode,
    pub condition: String,
    /// Both are included.
    pub from: Seconds,
    pub until: Seconds,
    /// What the fields of the events that it counts must be.
    pub filter: BTreeMap<String, toml::Value>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    At,
    Eventually,
    Always,
}

/// A scenario's `[test]`.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TestSettings {
    /// With none, the scenario's own.
    pub seeds: Vec<u32>,
}

/// They can be checked only once the scenario's length is known.
pub(crate) struct Unchecked(Vec<Entry>);

impl Unchecked {
    pub fn take(document: &mut Document) -> Result<Unchecked, BadInput> {
        document.take("expect").map(Unchecked)
    }

    pub fn check(self, length: Seconds, document: &Document) -> Result<Vec<Expectation>, BadInput> {
        within("expect", self.0.len(), 0..=MAX_EXPECTATIONS).map_err(|it| document.blame(it))?;
        let places = document.places_in("expect", self.0.len(), &["that", "eventually", "always"]);
        let all = self.0.into_iter().zip(places).enumerate();
        all.map(|(index, (entry, place))| {
            entry.check(&format!("expect.{index}"), length, place).map_err(|it| document.blame(it))
        })
        .collect()
    }
}

impl Entry {
    fn check(self, key: &str, length: Seconds, place: String) -> Result<Expectation, ConfigError> {
        let Entry { name, at, that, eventually, always, from, until, filter } = self;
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
