//! The services that a scenario names.

use orrery_model::{ConfigError, Name, within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// One of a scenario's `[services]`. It has either a `code` or a `script`.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ServiceSettings {
    /// The id of a service in Rust.
    pub code: Option<Name>,
    /// The path of a Rhai script, from the scenario's folder.
    pub script: Option<String>,
    /// The script's text, which may be written here instead of in a file.
    pub source: Option<String>,
    /// What the service has a state for each of. Without this it has one for the galaxy.
    pub keyed_by: Option<KeyedBy>,
    /// Whatever the service's own code wants to be told.
    #[serde(default)]
    pub settings: Map<String, Value>,
    #[serde(default)]
    pub budget: ServiceBudget,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum KeyedBy {
    Player,
    System,
    Name,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct ServiceBudget {
    /// The operations that one of a script's handlers may take.
    pub operations: u64,
    /// The bytes of one key's state, with its timers and its unanswered requests.
    pub state_bytes: usize,
    /// The work that the service may do in a second, other than for clients, in each partition.
    pub work: Option<u64>,
    /// About how many keys a service that is keyed by name may have.
    pub keys: u64,
}

impl Default for ServiceBudget {
    fn default() -> ServiceBudget {
        ServiceBudget { operations: 100_000, state_bytes: 65_536, work: None, keys: 1_000_000 }
    }
}

impl ServiceSettings {
    /// The more partitions a service can spread over, the less it gets in each.
    pub(crate) fn work_per_second(&self) -> u64 {
        self.budget.work.unwrap_or(match self.keyed_by {
            None => 5000,
            Some(KeyedBy::System) => 1000,
            Some(KeyedBy::Player) => 100,
            Some(KeyedBy::Name) => 50,
        })
    }

    pub(crate) fn check(&self, key: &str, name: &str) -> Result<(), ConfigError> {
        let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_-".contains(letter);
        if !(1..=32).contains(&name.len()) || !name.chars().all(is_plain) {
            let fix = "use 1 to 32 letters, digits, `_` and `-`";
            return Err(ConfigError::new(key, format!("`{name}` cannot name a service"), fix));
        }
        if self.code.is_some() == self.source.is_some() {
            let problem = format!("the service `{name}` needs either a `script` or a `code`");
            let fix = "give the path of a Rhai script, or the id of a service in Rust";
            return Err(ConfigError::new(key, problem, fix));
        }
        let budget = &self.budget;
        within(format!("{key}.budget.operations"), budget.operations, 100..=10_000_000)?;
        within(format!("{key}.budget.state_bytes"), budget.state_bytes, 256..=4 << 20)?;
        within(format!("{key}.budget.work"), self.work_per_second(), 1..=1_000_000)?;
        within(format!("{key}.budget.keys"), budget.keys, 1..=1_000_000_000)
    }
}
