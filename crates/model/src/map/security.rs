//! The levels of security, and the standing that each requires.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Standing;

/// How closely a zone's owner guards a place.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Security {
    #[default]
    Open,
    Secure,
    Critical,
}

impl Security {
    /// Whether a ship may fly here, given its standing with the zone's owner.
    #[inline]
    pub fn lets_in(self, standing: Standing) -> bool {
        let needed = match self {
            Security::Open => Standing::Hostile,
            Security::Secure => Standing::Neutral,
            Security::Critical => Standing::Friendly,
        };
        standing >= needed
    }

    /// Whether a ship may dock here, given its standing with the host.
    pub fn lets_dock(self, standing: Standing) -> bool {
        let needed = match self {
            Security::Open => Standing::Neutral,
            Security::Secure => Standing::Friendly,
            Security::Critical => Standing::Beloved,
        };
        standing >= needed
    }
}

#[cfg(test)]
mod tests {
    use super::Security::*;
    use super::Standing::*;

    #[test]
    fn each_level_asks_one_more_of_standing_and_docking_one_more_again() {
        let all = [Hated, Hostile, Neutral, Friendly, Beloved];
        let least = |allows: &dyn Fn(_) -> bool| all.into_iter().find(|&it| allows(it)).unwrap();
        let levels = [Open, Secure, Critical];
        assert_eq!(levels.map(|it| least(&|s| it.lets_in(s))), [Hostile, Neutral, Friendly]);
        assert_eq!(levels.map(|it| least(&|s| it.lets_dock(s))), [Neutral, Friendly, Beloved]);
    }
}
