//! What a shard counts. Every series has the shard's number as a label.

use prometheus::core::Collector;
use prometheus::{
    CounterVec, Gauge, Histogram, HistogramOpts, HistogramVec, IntCounter, Opts, Registry,
    TextEncoder,
};

/// The histograms' buckets. They have edges at the length of a tick at 30 and at 60 ticks a second,
/// and at the usual mail delay.
const BUCKET_SECONDS: [f64; 13] =
    [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.0167, 0.0333, 0.05, 0.1, 0.2, 0.5, 1.0, 5.0];
const VALID: &str = "the metric's name is valid, and its own";

pub struct Metrics {
    pub tick_seconds: Histogram,
    pub slow_ticks: IntCounter,
    /// This counter has the worker's phase as a label.
    pub worker_seconds: CounterVec,
    /// This counter has the shard that was waited for as a label.
    pub waited_seconds: CounterVec,
    /// This histogram has the kind of request as a label.
    pub store_seconds: HistogramVec,
    pub store_failures: IntCounter,
    pub command_seconds: Histogram,
    pub commands: IntCounter,
    pub refusals: IntCounter,
    pub sent_bytes: IntCounter,
    pub peer_sent_bytes: IntCounter,
    pub peer_frames: IntCounter,
    pub stored_bytes: IntCounter,
    registry: Registry,
    shard: u64,
}

/// A gauge's value at one moment.
pub struct Reading {
    pub name: &'static str,
    pub help: &'static str,
    /// A name and a value, which tell this series from the gauge's others.
    pub label: Option<(&'static str, &'static str)>,
    pub value: f64,
}

fn registry(shard: u64) -> Registry {
    let labels = [("shard".to_owned(), shard.to_string())].into();
    Registry::new_custom(Some("orrery".into()), Some(labels)).expect(VALID)
}

fn register<M: Collector + Clone + 'static>(registry: &Registry, made: prometheus::Result<M>) -> M {
    let metric = made.expect(VALID);
    registry.register(Box::new(metric.clone())).expect(VALID);
    metric
}

impl Metrics {
    pub(crate) fn new(shard: u64) -> Metrics {
        let registry = registry(shard);
        let timed = |name, help| HistogramOpts::new(name, help).buckets(BUCKET_SECONDS.into());
        let histogram = |name, help| register(&registry, Histogram::with_opts(timed(name, help)));
        let counter = |name, help| register(&registry, IntCounter::new(name, help));
        let seconds_by = |label, name, help| {
            register(&registry, CounterVec::new(Opts::new(name, help), &[label]))
        };
        let store_seconds = timed("store_seconds", "Time that a request to the store took.");
        Metrics {
            tick_seconds: histogram(
                "tick_seconds",
                "Time that a worker took for a tick, waits included.",
            ),
            slow_ticks: counter(
                "slow_ticks_total",
                "Ticks that took the cluster longer than real time allows. The leader counts them.",
            ),
            worker_seconds: seconds_by(
                "phase",
                "worker_seconds_total",
                "Time that workers spent in each phase.",
            ),
            waited_seconds: seconds_by(
                "peer",
                "waited_seconds_total",
                "Time that the leader waited for each shard alone.",
            ),
            store_seconds: register(&registry, HistogramVec::new(store_seconds, &["request"])),
            store_failures: counter(
                "store_failures_total",
                "Requests that the store did not answer, and that were repeated.",
            ),
            command_seconds: histogram(
                "command_seconds",
                "Time from a command's arrival until it was durable.",
            ),
            commands: counter("commands_total", "Commands sent on to the journal."),
            refusals: counter("refusals_total", "Errors sent to clients."),
            sent_bytes: counter(
                "sent_bytes_total",
                "Bytes of messages sent over clients' sockets.",
            ),
            peer_sent_bytes: counter(
                "peer_sent_bytes_total",
                "Bytes of workers' messages to other shards.",
            ),
            peer_frames: counter("peer_frames_total", "Workers' letters to other shards."),
            stored_bytes: counter(
                "stored_bytes_total",
                "Bytes of inputs, events and checkpoints written to the store.",
            ),
            registry,
            shard,
        }
    }

    /// Renders all metrics in Prometheus's text format, together with the given gauges.
    pub fn render(&self, gauges: impl IntoIterator<Item = Reading>) -> String {
        let momentary = registry(self.shard);
        for Reading { name, help, label, value } in gauges {
            let mut options = Opts::new(name, help);
            if let Some((label, text)) = label {
                options = options.const_label(label, text);
            }
            register(&momentary, Gauge::with_opts(options)).set(value);
        }
        let families = [momentary.gather(), self.registry.gather()].concat();
        TextEncoder::new().encode_to_string(&families).expect("no family is empty")
    }
}
