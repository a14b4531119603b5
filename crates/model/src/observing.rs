//! What observers are told: events, running totals, and the answers to queries.

mod event;
mod ledger;
pub mod sight;

pub use event::{Death, Event, Exposure, Takeover};
pub use ledger::{Activity, Goods, Ledger, Sinks, Sources, Tally, Totals, Transfers};
