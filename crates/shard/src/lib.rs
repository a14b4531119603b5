//! Hosts a cluster's state machines: actix actors on threads, QUIC, the store and the clock.
//!
//! # Invariant
//!
//! Nothing here decides anything. It moves what the kernel and the node yield,
//! so timing in actix, QUIC or the scheduler cannot change a result.
//!
//! The end-to-end tests in `same_galaxy` and `recovery` guard this.

mod actix_host;
mod child;
mod credentials;
mod event_export;
mod gateway_link;
mod host;
mod lanes;
mod mesh;
mod parent;
mod pipe;
mod relay;
mod run;
mod signals;
mod store_spans;
mod supervisor;
mod timing;
mod turn_meter;
mod watch_server;
mod worker_pool;
mod worker_spans;

pub use child::serve_parent;
pub use credentials::fingerprint_of;
pub use event_export::EventSink;
pub use gateway_link::{
    GatewayFactory, GatewayLink, ShardEvent, ShardHandle, Watch, WatchBatch, WatchUpdate,
};
pub use lanes::StoreClient;
pub use parent::ChildCommand;
pub use run::{EpochCheck, RunHooks, RunOutcome, RunPlan, found, run};

use orrery_cluster::RunError;

/// For `map_err`.
fn cannot<E: ToString>(doing: &str) -> impl FnOnce(E) -> RunError {
    move |cause| RunError::Host(format!("cannot {doing}: {}", cause.to_string()))
}
