//! How a fight began, and what is recorded of one that was flown.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Name;

/// Where two sides are as their fight begins.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum FightStart {
    /// They are within gunshot of each other, as when both have come by one gate.
    OneGate,
    /// They are apart, as when they have come by two.
    TwoGates,
    /// They are apart, and the first side is beside a station of its own.
    Station,
}

impl FightStart {
    pub const ALL: [FightStart; 3] =
        [FightStart::OneGate, FightStart::TwoGates, FightStart::Station];

    pub fn in_words(self) -> &'static str {
        match self {
            FightStart::OneGate => "by one gate",
            FightStart::TwoGates => "by two gates",
            FightStart::Station => "at a station",
        }
    }
}

/// The rest of what a `fight_flown` event tells.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FightDetails {
    pub start: FightStart,
    /// Whether ships joined the fight, or docked or travelled out of it, so that the forecast no longer applied.
    pub is_disturbed: bool,
    pub first: FightSide,
    pub second: FightSide,
}

/// One side of a fight that was flown.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FightSide {
    pub faction: Name,
    /// This is false for both sides if the fight was not decided.
    pub has_won: bool,
    /// The ships with which the side began.
    pub ships: u32,
    /// How many of them the forecast expected it to lose.
    pub expected_lost: f64,
    /// The damage rate of its armed ships at the start, as a multiple of that of new ships of their designs.
    pub damage: f64,
    /// Their hull and armour, in the same way.
    pub endurance: f64,
}
