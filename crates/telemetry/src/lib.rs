//! A shard's traces, which are sent by OTLP, its Prometheus metrics, and its log events.
//!
//! # Invariant
//!
//! Nothing here is read by the simulation or travels between shards, and no call waits for a
//! collector. Shards derive the same trace id from what they already share, such as a command's bytes.
//!
//! The end-to-end tests in `telemetry` guard this.

mod collector;
mod log;
mod metrics;
mod sampling;
mod tracer;

use std::sync::Arc;

pub use log::RateLimit;
pub use metrics::{Metrics, Reading};
use sampling::Sampling;
pub use tracer::{Parent, Span, Topic, Trace, Tracer};
/// This is exported only for [`log!`] to use.
#[doc(hidden)]
pub use tracing;

/// A callback that is told of trouble with tracing. Such trouble never stops a shard.
pub type Warn = Arc<dyn Fn(String) + Send + Sync>;

pub struct Telemetry {
    pub metrics: Metrics,
    /// This is `None` unless the `OTEL_*` variables name a collector.
    pub tracer: Option<Tracer>,
}

impl Telemetry {
    /// Trace ids are derived from `salt`, so all shards of a cluster must pass the same one, and
    /// other clusters another.
    pub fn start(shard: u64, salt: u64, warn: Warn) -> Telemetry {
        let tracer = Tracer::from_environment(shard, salt, warn.clone()).unwrap_or_else(|why| {
            warn(format!("no traces are sent: {why}"));
            None
        });
        Telemetry { metrics: Metrics::new(shard), tracer }
    }

    /// The trace of a topic, if it is among those sampled.
    pub fn sampled(&self, topic: Topic<'_>) -> Option<Trace<'_>> {
        self.tracer.as_ref()?.sampled(topic)
    }

    /// A trace that a gateway has sampled, if traces are on.
    pub fn continued(&self, trace_id: u128) -> Option<Trace<'_>> {
        self.tracer.as_ref().map(|tracer| tracer.continued(trace_id))
    }

    /// The trace of a topic that is too rare or too important to leave to sampling, if traces are
    /// on.
    pub fn kept(&self, topic: Topic<'_>) -> Option<Trace<'_>> {
        self.tracer.as_ref().map(|tracer| tracer.kept(topic))
    }
}

/// Reads an environment variable. An empty one counts as unset, as the OpenTelemetry specification
/// asks.
fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
}

/// The specification asks that a value which is not understood be named, and then count as none.
fn warn_ignored(warn: &Warn, setting: &str, value: &str, fix: &str) {
    warn(format!("{setting} is `{value}`, and is ignored; {fix}"));
}

/// What `action` returns, and the warnings that it gives.
#[cfg(test)]
fn with_warnings<T>(action: impl FnOnce(&Warn) -> T) -> (T, Vec<String>) {
    let (sender, warnings) = std::sync::mpsc::channel();
    let warn: Warn = Arc::new(move |text| sender.send(text).unwrap());
    let result = action(&warn);
    (result, warnings.try_iter().collect())
}
