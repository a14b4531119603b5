//! What a user's brains, strategies and other extensions see, and how those are saved.

pub mod extension;
mod pilot;
pub mod strategy;

pub use pilot::*;
