//! What a user's brains, services, strategies and other extensions see, and how those are saved.

pub mod extension;
mod pilot;
pub mod service;
pub mod strategy;

pub use pilot::*;
