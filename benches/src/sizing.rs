//! The costs that grow with a cluster: frames, store writes and the coordinator.

pub mod cluster;
pub mod coordinator;
