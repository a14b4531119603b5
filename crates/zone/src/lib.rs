//! A star system as an actor: live, with a fixed step, or off screen, with timers.
//!
//! # Invariant
//!
//! A zone takes the same orders and gives the same replies at both levels, and
//! answers every order exactly once. Whatever a save leaves out is a pure
//! function of what it keeps. Nothing leaves a zone but by one commit.
//!
//! The test `a_fight_restored_at_every_tick_ends_the_same` guards this.

mod belt;
mod berths;
mod conflict;
mod devices;
mod docking;
mod edicts;
mod errand;
mod fleets;
mod gates;
mod industry;
mod layout;
mod level;
mod live;
mod matchup;
mod moment;
mod orders;
mod patrons;
mod predictor;
mod registry;
mod ringside;
mod rules;
mod sight;
mod station;
mod step;
#[cfg(test)]
mod tests;
mod zone;

pub use devices::Networks;
pub use industry::{Industry, Plant, Recipe, Role, StationKind, Store, Surroundings};
pub use matchup::{Fitted, Force, Matchup};
pub use predictor::{Combatant, Forecast, Predictor, StrengthRatio};
pub use registry::Registry;
pub use ringside::Flyer;
pub use rules::{
    AbsentShips, FightSettings, JourneySettings, PlayerSettings, Settle, StationSettings,
    SystemSettings, Unrest, WarSettings, ZoneRules,
};
pub use sight::{Glimpse, Vessel};
pub use station::{Market, Station};
pub use zone::Zone;
