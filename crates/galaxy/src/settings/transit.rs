//! What can befall a fleet as it enters a system.

use std::collections::BTreeMap;

use orrery_model::{ConfigError, Name, Seconds, within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::MAX_CREDITS;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TransitEvent {
    /// At each hop.
    pub chance: f64,
    /// For the owner's choice, before the default applies.
    pub wait: Seconds,
    pub default: Name,
    pub choices: BTreeMap<Name, Choice>,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub struct Choice {
    pub costs: u64,
    pub finds: u64,
    pub delay: Seconds,
}

impl TransitEvent {
    /// The choice that costs least, to an owner who values a second at `rate` credits.
    pub(crate) fn cheapest_choice(&self, rate: f64) -> &Name {
        let loss = |it: &Choice| it.costs as f64 - it.finds as f64 + it.delay.0 * rate;
        self.choices
            .iter()
            .min_by(|a, b| loss(a.1).total_cmp(&loss(b.1)))
            .map_or(&self.default, |it| it.0)
    }
}

pub(super) fn check(events: &BTreeMap<Name, TransitEvent>) -> Result<(), ConfigError> {
    let mut chances = 0.0;
    for (name, TransitEvent { chance, default, choices, .. }) in events {
        let key = format!("transit_events.{name}");
        within(format!("{key}.chance"), *chance, 0.0..=1.0)?;
        chances += chance;
        if chances > 1.0 + 1e-9 {
            let problem = format!("the chances of the transit events add up to {chances}");
            return Err(ConfigError::new(
                format!("{key}.chance"),
                problem,
                "keep their sum to 1 at most",
            ));
        }
        if !choices.contains_key(default) {
            return Err(ConfigError::unknown(
                format!("{key}.default"),
                "choice",
                default,
                choices.keys().map(|it| &**it),
            ));
        }
        for (name, choice) in choices {
            within(format!("{key}.choices.{name}.costs"), choice.costs, 0..=MAX_CREDITS)?;
            within(format!("{key}.choices.{name}.finds"), choice.finds, 0..=MAX_CREDITS)?;
        }
    }
    Ok(())
}
