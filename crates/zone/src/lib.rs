//! A star system as an actor: live, with a fixed step, or off screen, with timers.
//!
//! # Invariant
//!
//! A zone takes the same orders and gives the same replies whether it is live or off screen, and
//! answers every order exactly once. Whatever a save leaves out is a pure function of what it
//! keeps. The rules write their output to a context, which is committed in one piece.
//!
//! The test `a_fight_restored_at_every_tick_ends_the_same` guards this.
//!
//! # Layout
//!
//! `zone.rs` holds the state, and hands each item of the inbox to one of these folders.
//! `context.rs` holds what they read and put out during a turn.
//!
//! | Folder | What it is for | The state that only it may change |
//! |---|---|---|
//! | `live/` | The step, sensing, brains, effects, and going live or off screen | The physics, the sides and the clock |
//! | `space/` | The layout, the belt, and ships that are docked or adrift | What has been mined and surveyed |
//! | `orders/` | Orders, flown when live and timed when off screen | The progress of each active order |
//! | `travel/` | Departures, arrivals, fleets that pass through, and tolls | The list of fleets, who is spooling up, and the takings |
//! | `stations/` | Stock, markets, items, shipyards, hulls and devices | Stock, shelves, yards and device networks |
//! | `conflict/` | Pickets, fights, sieges, and the predictors of fights | Fights, sieges, and held or routed ships |
//! | `players/` | Presence, players' actions, controls and belongings, and a game's changes | Who is present, and the queued actions and controls |
//! | `observation/` | Views for observers, and what each player may see | None, since it only reads |
//! | `settings/` | The scenario's settings, checked | None, since settings never change |
//!
//! The state in the last column is private to its folder, so other folders go through that folder's
//! methods. Ships are shared: any folder may reach the parked and the flying ships, and a station's
//! hull and orbit.
//!
//! An off-screen zone has no state of its own, but only lacks that of `live/`. What it does instead
//! of stepping is in `orders/active/off_screen.rs` and `conflict/fight.rs`.

mod conflict;
mod context;
mod live;
mod observation;
mod orders;
mod players;
mod settings;
mod space;
mod stations;
#[cfg(test)]
mod tests;
mod travel;
mod zone;

pub use conflict::{
    Combatant, Correction, Fitted, Force, Forecast, HiddenUnit, Matchup, NetworkInputs, Predictor,
    StartTerms, StrengthRatio,
};
pub use live::FlyingShip;
pub use observation::{Vessel, ZoneReader};
pub use settings::{
    AbsentShips, FightSettings, GoodStore, Industry, InputShare, JourneySettings, Plant,
    PlayerSettings, Recipe, Registry, Settle, StationKind, StationSettings, StoreRole,
    Surroundings, SystemSettings, Unrest, WarSettings, ZoneRules,
};
pub use stations::{Market, Networks, Station};
pub use zone::Zone;
