//! The `[arena]` section of a scenario.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A scenario's `[arena]`. It scores a match, and changes nothing in it.
#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ArenaSettings {
    pub at_time: AtTime,
}

/// Who wins if both sides last the whole match.
#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum AtTime {
    /// The side that has kept more of its hulls, by price.
    #[default]
    Points,
    Draw,
    First,
    Second,
}
