//! The words that actors share: chart, mail, orders, events, ships, views.
//!
//! # Invariant
//!
//! Ships, cargo and credits appear only in types that say who holds them, so
//! that a census can find each exactly once. No type here is recursive, and
//! content is named by key, never by its position in a catalog.

mod atlas;
mod chart;
mod event;
pub mod extension;
mod flaw;
mod ledger;
mod mail;
mod name;
mod pilot;
mod route;
mod seconds;
mod security;
mod ship;
mod vec2;

pub use atlas::{Atlas, System, ZoneId};
pub use chart::{Amendment, Chart, Downtime, Faction, FactionId, Standing, StationId, StationSite};
pub use event::{Death, Event, Exposure};
pub use flaw::{Flaw, within};
pub use ledger::{Activity, Goods, Ledger, Tally, Totals};
pub use mail::{
    Arrival, Charter, Departure, HaulCharter, HaulReport, Input, Mail, Order, Rejection, Reply,
    Task, Ticket, Timer,
};
pub use name::Name;
pub use pilot::*;
pub use seconds::Seconds;
pub use security::Security;
pub use ship::{
    Belongings, Berth, Condition, Facing, Fitting, Hold, Item, ItemId, Lot, PackedShip, Place,
    Stowed,
};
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

/// The first root actor. The zones follow it, in the order of the atlas.
pub const COORDINATOR: Id = Id::root(0);
