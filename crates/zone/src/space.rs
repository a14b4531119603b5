//! What is in a zone whether it is live or not: its bodies, its belt, and its parked ships.

mod belt;
mod berths;
mod layout;

pub(crate) use belt::{Belt, Surveyor};
pub(crate) use berths::{DOCKING_GAP_M, DockHost, HOVERING_GAP_M, Parked, ParkedAt};
pub(crate) use layout::{Charted, ZoneLayout, gate_position};
