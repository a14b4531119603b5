//! One network of devices at a time, in a substitute station.

mod models;
mod order;
mod rig;
mod state;
