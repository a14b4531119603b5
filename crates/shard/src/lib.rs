//! Runs a kernel world as actix actors, on threads and across processes.
//!
//! # Invariant
//!
//! Nothing here decides anything. It moves what the kernel yields, and the
//! kernel sorts it, so timing in actix, QUIC or the scheduler cannot change a
//! result. Every run ends with an outcome or a [`Failure`], never a hang.
//!
//! The end-to-end tests in `same_galaxy` and `processes` guard this.

mod child;
mod chronology;
mod control;
mod credentials;
mod crew;
mod failure;
mod mailboxes;
mod mesh;
mod parent;
mod run;

pub use child::serve_parent;
pub use failure::Failure;
pub use parent::Launch;
pub use run::{Outcome, Plan, Watch, run};
