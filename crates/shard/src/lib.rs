//! Hosts a cluster's state machines: actix actors on threads, QUIC, the store and the clock.
//!
//! # Invariant
//!
//! Nothing here decides anything. It moves what the kernel and the node yield,
//! so timing in actix, QUIC or the scheduler cannot change a result.
//!
//! The end-to-end tests in `same_galaxy` and `recovery` guard this.

mod actix_host;
mod credentials;
mod event_export;
mod gateway_link;
mod instrument;
mod log;
mod mesh;
mod process;
mod run;
mod shard_loop;
mod signals;
mod store_client;
mod supervisor;
mod watch;
mod worker_pool;

pub use credentials::fingerprint_of;
pub use event_export::EventSink;
pub use gateway_link::{
    GatewayFactory, GatewayLink, ShardEvent, ShardHandle, Watch, WatchBatch, WatchUpdate,
};
pub use process::child::serve_parent;
pub use process::parent::ChildCommand;
pub use run::{EpochCheck, RunHooks, RunOutcome, RunPlan, create_world, run};
pub use store_client::StoreClient;

use orrery_cluster::RunError;

/// Returns a function for `map_err` that makes the error "cannot {doing}: {cause}".
fn cannot<E: ToString>(doing: &str) -> impl FnOnce(E) -> RunError {
    move |cause| RunError::Host(format!("cannot {doing}: {}", cause.to_string()))
}
