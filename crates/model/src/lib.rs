//! The types that actors share: the chart, mail, orders, events, ships and views.
//!
//! # Invariant
//!
//! Ships, cargo and credits appear only in types that say who holds them, so
//! that a census can find each exactly once. No type here is recursive, and
//! content is named by key, never by its position in a catalog.
//!
//! # Layout
//!
//! | Folder | What it holds |
//! |---|---|
//! | `map/` | The atlas and the chart, which every actor may read, with routes and tolls. |
//! | `messages/` | Mail, inputs, timers, orders and commands. [`recipients`] says who takes which. |
//! | `extending/` | What brains, strategies and other extensions see, and how they are saved. |
//! | `observing/` | What observers are told: events, the ledger, and the answers to queries. |
//! | `values/` | Basic values: names, vectors, durations, packed ships and errors in content. |
//!
//! The folders are private. Other crates import from the crate's root, and from [`extension`],
//! [`recipients`], [`service`], [`sight`] and [`strategy`].

mod extending;
mod map;
mod messages;
mod observing;
mod values;

pub use extending::*;
pub use map::*;
pub use messages::*;
pub use observing::*;
pub use values::*;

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
