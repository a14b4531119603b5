//! A star system as an actor: live, with a fixed step, or off screen, with timers.
//!
//! # Invariant
//!
//! A zone takes the same orders and gives the same replies at both levels, and
//! answers every order exactly once. Whatever a save leaves out is a pure
//! function of what it keeps. Nothing leaves a zone but by one commit.
//!
//! The test `a_fight_restored_at_every_tick_ends_the_same` guards this.

mod active_order;
mod belt;
mod berths;
mod conflict;
mod context;
mod detail_level;
mod devices;
mod docking;
mod fleets;
mod gates;
mod industry;
mod layout;
mod live;
mod matchup;
mod orders;
mod player_mail;
mod predictor;
mod present_players;
mod registry;
mod replay_access;
mod rules;
mod sight;
mod station;
mod step;
#[cfg(test)]
mod tests;
mod zone;

pub use devices::Networks;
pub use industry::{GoodStore, Industry, Plant, Recipe, StationKind, StoreRole, Surroundings};
pub use matchup::{Fitted, Force, Matchup};
pub use predictor::{Combatant, Forecast, Predictor, StrengthRatio};
pub use registry::Registry;
pub use replay_access::FlyingShip;
pub use rules::{
    AbsentShips, FightSettings, JourneySettings, PlayerSettings, Settle, StationSettings,
    SystemSettings, Unrest, WarSettings, ZoneRules,
};
pub use sight::{Vessel, ZoneReader};
pub use station::{Market, Station};
pub use zone::Zone;
