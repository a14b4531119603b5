//! What a pilot's views cost, and how flying and shooting fare over a bad network.

pub mod bytes;
pub mod latency;
