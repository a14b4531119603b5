//! The words that actors share: chart, mail, orders, events, ships, views.
//!
//! # Invariant
//!
//! Ships, cargo and credits appear only in types that say who holds them, so
//! that a census can find each exactly once. No type here is recursive, and
//! content is named by key, never by its position in a catalog.

mod atlas;
mod chart;
mod clause;
mod command;
mod config_error;
mod downtime;
mod event;
pub mod extension;
mod job;
mod ledger;
mod mail;
mod name;
mod order;
mod pilot;
mod player_mail;
pub mod recipients;
mod reserved_ids;
mod route;
mod routing;
mod seconds;
mod security;
mod ship;
pub mod sight;
pub mod strategy;
mod travel;
mod vec2;

pub use atlas::{Atlas, System, ZoneId};
pub use chart::{Chart, ChartUpdate, Claim, Faction, FactionId, Standing, StationId, StationSite};
pub use clause::{Clause, Relation};
pub use command::{
    AdminCommand, AdminEnvelope, CommandError, CommandId, CommandOutput, CommandResult, Owner,
    Party, PlayerAdminOp, PlayerCommand, ShipChange, ShipOrder,
};
pub use config_error::{ConfigError, within};
pub use downtime::Downtime;
pub use event::{Death, Event, Exposure, Takeover};
pub use job::{Job, JobReport, StationReport, TaskSpec, Trade, Work};
pub use ledger::{Activity, Goods, Ledger, Sinks, Sources, Tally, Totals, Transfers};
pub use mail::{ChartRequest, Input, Mail, SpawnSpec, Timer};
pub use name::Name;
pub use order::{Bid, Order, OrderId, OrderKind, OrderReply, PlayerWarp, Rejection};
pub use pilot::*;
pub use player_mail::{FieldWrite, PlayerMail, Presence, ShipHolder};
pub use reserved_ids::{
    DIRECTOR, IDS_PER_PLAYER, PLAYERS_PER_ROOT, REGISTRAR, is_metadata_holder, metadata_holder,
    player_behind, player_id,
};
pub use routing::{AtBlockade, Preference, Routing};
pub use seconds::Seconds;
pub use security::Security;
pub use ship::{
    Belongings, Berth, Condition, Facing, Fitting, Hold, Item, ItemId, Lot, PackedShip, Place,
    Stowed,
};
pub use travel::{Arrival, Departure, Halt, Itinerary, Steering};
pub use vec2::Vec2;

use orrery_kernel::{Id, Outage, Protocol};

/// The galaxy's vocabulary, as the kernel knows it.
#[derive(Clone)]
pub struct GalaxyProtocol;

impl Protocol for GalaxyProtocol {
    type Mail = Mail;
    type Timer = Timer;
    type Input = Input;
    type Event = Event;
    type SpawnSpec = SpawnSpec;
    type Chart = Chart;
    type GlobalUpdate = ChartUpdate;
    type Totals = Totals;

    fn publish(chart: &mut Chart, update: ChartUpdate) {
        chart.amend(update);
    }

    fn note_outage(chart: &mut Chart, outage: Outage) {
        chart.downtime.note(outage);
    }
}

pub type Turn<'a> = orrery_kernel::Turn<'a, GalaxyProtocol>;
pub type Received = orrery_kernel::Received<GalaxyProtocol>;

/// The first root actor. The zones follow it, in the order of the atlas, and then the governments.
pub const COORDINATOR: Id = Id::root(0);
