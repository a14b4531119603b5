//! Hosts a cluster's state machines: actix actors on threads, QUIC, the store and the clock.
//!
//! # Invariant
//!
//! Nothing here decides anything. It moves what the kernel and the node yield,
//! so timing in actix, QUIC or the scheduler cannot change a result.
//!
//! The end-to-end tests in `same_galaxy` and `recovery` guard this.

mod child;
mod chronology;
mod control;
mod credentials;
mod crew;
mod gauge;
mod host;
mod keeper;
mod lanes;
mod lookout;
mod mailboxes;
mod mesh;
mod parent;
mod port;
mod relay;
mod run;
mod signals;
mod stopwatch;
mod store_spans;
mod timing;

pub use child::serve_parent;
pub use chronology::EventSink;
pub use credentials::fingerprint_of;
pub use lanes::Service;
pub use parent::Launch;
pub use port::{Bulletin, Front, Hatch, Port, Sighting, Tidings, Watch};
pub use run::{Hooks, Outcome, Plan, Vet, found, run};

use orrery_cluster::Failure;

/// For `map_err`.
fn cannot<E: ToString>(doing: &str) -> impl FnOnce(E) -> Failure {
    move |cause| Failure::Host(format!("cannot {doing}: {}", cause.to_string()))
}
