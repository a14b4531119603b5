//! The galaxy as a kernel world: coordinator, journeys, governments, corporations, tasks, players,
//! the registrar, a game's services, the holders of metadata and a timeline's director.
//!
//! # Invariant
//!
//! Every ship, item, unit of cargo and credit has exactly one holder: an actor, or
//! one piece of mail. None appears or vanishes without an entry in the ledger.
//!
//! [`audit`] guards this, and `the_audit_notices_a_lost_ship` guards the audit.

mod apportion;
mod audit;
mod board;
mod commands;
mod coordinator;
mod corporation;
mod director;
mod founding;
mod generator;
mod government;
mod journey;
mod lints;
mod metadata;
#[cfg(test)]
mod misaddressed_tests;
mod networks;
mod player;
mod queries;
mod receipts;
mod registrar;
mod services;
mod settings;
mod task;
mod transfers;
mod treasury;
mod upgrade;
mod world;

pub use audit::{Census, Holdings, MapCensus, audit};
pub use commands::{Intent, TranslationError, Translator, check_name};
pub use director::{Director, NamedFleet};
pub use generator::{generate, generate_with_rim};
pub use journey::{Journey, JourneyProgress};
pub use orrery_ships::Rarity;
pub use orrery_zone::Registry;
pub use registrar::audit_text;
pub use services::{NamedService, ServiceCatalog, ServiceHost, ServiceKey};
pub use settings::{Fleet, KeyedBy, Settings, Site, Temperament, War};
pub use treasury::Statement;
pub use upgrade::{Placed, Upgrade};
pub use world::{Actor, Galaxy};

/// The version of the rules. It rises whenever a pinned digest changes, since a
/// journal can be replayed only under the rules that wrote it.
pub const RULES: u32 = 6;
