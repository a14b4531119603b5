//! Watches: the standing questions by which gateways see actors, and the answers to them.

pub(crate) mod relay;
pub(crate) mod server;
