//! What observers are told: events, running totals, and the answers to queries.

mod event;
mod fight;
mod job_number;
mod ledger;
pub mod sight;

pub use event::{
    Death, Event, Exposure, LedgerAccount, OfferEnd, OrderName, Starvation, Takeover,
    TransferCause, snake_case,
};
pub use fight::{FightDetails, FightSide, FightStart};
pub use job_number::JobNumber;
pub use ledger::{
    Activity, Goods, Ledger, ServiceTotals, Sinks, Sources, Tally, Totals, Transfers,
};
