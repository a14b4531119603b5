//! One network of devices at a time, in a substitute station.

mod chips;
mod instructions;
mod models;
mod order;
mod rig;
mod state;
mod stepping;
