//! What observers are told: events, running totals, and the answers to queries.

mod event;
mod job_number;
mod ledger;
pub mod sight;

pub use event::{Death, Event, Exposure, OrderName, Takeover, TransferCause};
pub use job_number::JobNumber;
pub use ledger::{Activity, Goods, Ledger, Sinks, Sources, Tally, Totals, Transfers};
