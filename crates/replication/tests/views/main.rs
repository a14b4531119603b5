//! Views of made-up zones, as their clients read them.

mod client;
mod properties;
mod rules;
mod vectors;
mod world;
