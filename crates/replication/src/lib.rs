//! Decides what each client is sent of a zone, and writes it as JSON or in binary.
//!
//! A gateway keeps one [`Frame`] for each zone that its clients watch. The frame has the whole
//! truth, prepared once for all readers. Each subscription has a [`Replica`], which knows what its
//! client has been sent, and draws the next view from the frame. Nothing here does I/O or reads a
//! clock.
//!
//! # Invariant
//!
//! No byte of a pilot's view depends on a ship that the pilot has not detected, unless that ship's
//! fire has reached the pilot, or it has stopped a missile or a ship in the pilot's sight. So a replica never sends a slot of the frame, and never orders
//! anything by slot, since hidden ships take up slots too. `sight.rs` has the rules.
//!
//! The property tests in `tests/views` guard this.

mod frame;
pub mod json;
mod replica;
mod sight;

pub use frame::{Frame, Names};
pub use replica::{Message, Outcome, Reader, Replica, Scope};
