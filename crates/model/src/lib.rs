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
mod downtime;
mod event;
pub mod extension;
mod flaw;
mod job;
mod ledger;
mod mail;
mod name;
mod note;
mod order;
mod pilot;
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
pub use chart::{Amendment, Chart, Claim, Faction, FactionId, Standing, StationId, StationSite};
pub use clause::{Clause, Relation};
pub use command::{
    Denial, Duty, Edict, Gain, Mandate, Measure, Owner, Party, ShipChange, Stamp, Verdict, Wish,
};
pub use downtime::Downtime;
pub use event::{Death, Event, Exposure, Takeover};
pub use flaw::{Flaw, within};
pub use job::{Job, JobReport, StationReport, TaskCharter, Trade, Work};
pub use ledger::{Activity, Goods, Ledger, Sinks, Sources, Tally, Totals, Transfers};
pub use mail::{Charter, Decree, Input, Mail, Timer};
pub use name::Name;
pub use note::{FieldWrite, Holder, Note, Presence};
pub use order::{Bid, Order, Rejection, Reply, Task, Ticket, Voyage};
pub use pilot::*;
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
pub struct Space;

impl Protocol for Space {
    type Mail = Mail;
    type Timer = Timer;
    type Input = Input;
    type Event = Event;
    type Charter = Charter;
    type Chart = Chart;
    type Publication = Amendment;
    type Totals = Totals;

    fn publish(chart: &mut Chart, amendment: Amendment) {
        chart.amend(amendment);
    }

    fn note_outage(chart: &mut Chart, outage: Outage) {
        chart.downtime.note(outage);
    }
}

pub type Turn<'a> = orrery_kernel::Turn<'a, Space>;
pub type Received = orrery_kernel::Received<Space>;

/// The first root actor. The zones follow it, in the order of the atlas, and then the governments.
pub const COORDINATOR: Id = Id::root(0);
