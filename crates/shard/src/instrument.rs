//! Measures a shard's work, for the balancer, the watchdog, metrics, traces and logs.

pub(crate) mod store_spans;
pub(crate) mod timing;
pub(crate) mod turn_meter;
pub(crate) mod worker_spans;
