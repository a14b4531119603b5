//! One ship at a time, against a substitute clock, physics and catalog.

mod behaviours;
mod capability;
mod cargo;
mod catalog;
mod damage;
mod heat;
mod numbers;
mod properties;
mod rig;
mod tick_rates;
mod weapons;
