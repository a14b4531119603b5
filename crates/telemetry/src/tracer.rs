//! Makes spans and queues them for export. A span is made once it has ended, when it is known
//! whether it is worth keeping.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, Instant, SystemTime};

use opentelemetry::propagation::TextMapPropagator;
use opentelemetry::trace::TraceContextExt;
use opentelemetry::trace::{SpanContext, SpanId, SpanKind, Status, TraceFlags, TraceState};
use opentelemetry::{InstrumentationScope, KeyValue};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::resource::{EnvResourceDetector, ResourceDetector};
use opentelemetry_sdk::trace::{BatchSpanProcessor, SpanData, SpanProcessor};
use xxhash_rust::xxh3::{xxh3_64_with_seed, xxh3_128_with_seed};

use crate::{Sampling, Warn, collector, variable};

/// How long a shard that is ending waits for its last spans to be sent.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_millis(300);

/// What a trace is about. Every shard that has a part in the trace knows its topic, and derives the
/// trace's id from that.
#[derive(Clone, Copy)]
pub enum Topic<'a> {
    /// One of the leader's directives to all workers, such as to run a tick.
    Directive {
        epoch: u64,
        number: u64,
    },
    /// A command, by the bytes that are journalled.
    Command(&'a [u8]),
    /// A call to a service. Only the gateway knows this topic, and the trace's id goes with the call.
    Call {
        client: u64,
        sequence: u64,
    },
    Journey(u64),
    Checkpoint(u64),
    /// The recovery or the take-over that an epoch begins with.
    Epoch(u64),
    Append {
        epoch: u64,
        number: u64,
    },
}

/// Where a span hangs in its trace.
#[derive(Clone, Copy)]
pub enum Parent {
    /// The span is the root of its trace. Every [`Parent::RemoteChild`] hangs from it, on whichever
    /// shard.
    Root,
    /// The span is a child of the root, which another shard may make.
    RemoteChild,
    /// The span has no parent, and is one of several at the top of its trace.
    Apart,
    /// The span is a child of the span with this id.
    Under(u64),
    /// The span has an `id` that its children were told beforehand. Its `parent` is a client's
    /// span, or 0 for none.
    Given { parent: u64, id: u64 },
    /// The span is a child of a span that another shard may have made.
    UnderRemote(u64),
}

pub struct Span {
    pub name: &'static str,
    pub parent: Parent,
    pub began: Instant,
    pub took: Duration,
    pub attributes: Vec<KeyValue>,
}

impl Span {
    /// Makes a span that ends now.
    pub fn since(began: Instant, name: &'static str, parent: Parent) -> Span {
        Span { name, parent, began, took: began.elapsed(), attributes: Vec::new() }
    }

    pub fn with_number(mut self, key: &'static str, value: u64) -> Span {
        self.attributes.push(KeyValue::new(key, value as i64));
        self
    }

    pub fn with_text(mut self, key: &'static str, value: impl ToString) -> Span {
        self.attributes.push(KeyValue::new(key, value.to_string()));
        self
    }
}

pub struct Tracer {
    queue: BatchSpanProcessor,
    sampling: Sampling,
    shard: u64,
    salt: u64,
    spans: AtomicU64,
}

impl Tracer {
    pub(crate) fn from_environment(
        shard: u64,
        salt: u64,
        warn: Warn,
    ) -> Result<Option<Tracer>, String> {
        let Some(exporter) = collector::exporter(warn.clone())? else { return Ok(None) };
        let sampling = Sampling::from_environment(&warn);
        let mut queue = BatchSpanProcessor::builder(exporter).build();
        queue.set_resource(&resource(shard, Box::new(EnvResourceDetector::new())));
        Ok(Some(Tracer { queue, sampling, shard, salt, spans: AtomicU64::new(0) }))
    }

    fn id_of(&self, topic: Topic<'_>) -> u128 {
        let of = |words: [u64; 3]| {
            xxh3_128_with_seed(words.map(u64::to_le_bytes).as_flattened(), self.salt)
        };
        match topic {
            Topic::Command(bytes) => xxh3_128_with_seed(bytes, self.salt),
            Topic::Directive { epoch, number } => of([0, epoch, number]),
            Topic::Journey(id) => of([1, id, 0]),
            Topic::Checkpoint(id) => of([2, id, 0]),
            Topic::Epoch(epoch) => of([3, epoch, 0]),
            Topic::Append { epoch, number } => of([4, epoch, number]),
            Topic::Call { client, sequence } => of([5, client, sequence]),
        }
    }

    pub(crate) fn sampled(&self, topic: Topic<'_>) -> Option<Trace<'_>> {
        let id = self.id_of(topic);
        self.sampling.picks(id).then_some(Trace { tracer: self, id, is_kept: false })
    }

    /// Decides whether a client's request is traced. Returns the trace's id, and the client's span
    /// or 0. A `traceparent` that is not valid is ignored, as the W3C's specification asks.
    pub fn begin_or_continue(
        &self,
        topic: Topic<'_>,
        traceparent: Option<&str>,
    ) -> Option<(u128, u64)> {
        let headers: HashMap<_, _> =
            HashMap::from_iter(traceparent.map(|it| ("traceparent".to_owned(), it.to_owned())));
        let context = TraceContextPropagator::new().extract(&headers);
        let client = context.span().span_context().clone();
        if !client.is_valid() {
            return self.sampled(topic).map(|trace| (trace.id, 0));
        }
        let trace_id = u128::from_be_bytes(client.trace_id().to_bytes());
        client.is_sampled().then(|| (trace_id, u64::from_be_bytes(client.span_id().to_bytes())))
    }

    pub(crate) fn continued(&self, id: u128) -> Trace<'_> {
        Trace { tracer: self, id, is_kept: false }
    }

    pub fn fresh_span_id(&self) -> u64 {
        let words = [self.shard, self.spans.fetch_add(1, Relaxed)].map(u64::to_le_bytes);
        xxh3_64_with_seed(words.as_flattened(), self.salt) | 1
    }

    pub(crate) fn kept(&self, topic: Topic<'_>) -> Trace<'_> {
        Trace { tracer: self, id: self.id_of(topic), is_kept: true }
    }

    /// Gives the last spans a moment to leave.
    pub fn stop(&self) {
        let _ = self.queue.shutdown_with_timeout(SHUTDOWN_TIMEOUT);
    }
}

/// Later attributes replace earlier ones, so the user's come after Orrery's own.
fn resource(shard: u64, user_attributes: Box<dyn ResourceDetector>) -> Resource {
    let mut builder = Resource::builder()
        .with_service_name("orrery")
        .with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")))
        .with_attribute(KeyValue::new("service.instance.id", format!("shard-{shard}")))
        .with_detector(user_attributes);
    if let Some(name) = variable("OTEL_SERVICE_NAME") {
        builder = builder.with_service_name(name);
    }
    builder.build()
}

/// A trace to which spans can be added.
pub struct Trace<'t> {
    tracer: &'t Tracer,
    id: u128,
    is_kept: bool,
}

impl Trace<'_> {
    /// Returns the trace's id as collectors show it.
    pub fn id(&self) -> String {
        format!("{:032x}", self.id)
    }

    /// Queues a span, and returns the parent to give to its children. The span is dropped if the
    /// queue is full, or if the trace is only sampled and the budget is spent.
    pub fn add(&self, span: Span) -> Parent {
        let Span { name, parent, began, took, attributes } =
            span.with_number("orrery.shard", self.tracer.shard);
        let tracer = self.tracer;
        let root_id = (self.id >> 64) as u64 | 1;
        let now = Instant::now();
        let fresh = || tracer.fresh_span_id();
        let (id, parent_id) = match parent {
            Parent::Root => (root_id, 0),
            Parent::RemoteChild => (fresh(), root_id),
            Parent::Apart => (fresh(), 0),
            Parent::Under(parent) | Parent::UnderRemote(parent) => (fresh(), parent),
            Parent::Given { parent, id } => (id, parent),
        };
        if self.is_kept || tracer.sampling.can_afford_a_span(now) {
            let start_time = SystemTime::now() - now.saturating_duration_since(began);
            tracer.queue.on_end(SpanData {
                span_context: SpanContext::new(
                    self.id.into(),
                    id.into(),
                    TraceFlags::SAMPLED,
                    false,
                    TraceState::NONE,
                ),
                parent_span_id: SpanId::from(parent_id),
                parent_span_is_remote: parent_id != 0 && !matches!(parent, Parent::Under(_)),
                span_kind: SpanKind::Internal,
                name: name.into(),
                start_time,
                end_time: start_time + took,
                attributes,
                dropped_attributes_count: 0,
                events: Default::default(),
                links: Default::default(),
                status: Status::Unset,
                instrumentation_scope: InstrumentationScope::builder("orrery").build(),
            });
        }
        Parent::Under(id)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct UserVersion;

    impl ResourceDetector for UserVersion {
        fn detect(&self) -> Resource {
            Resource::builder_empty().with_attribute(KeyValue::new("service.version", "7")).build()
        }
    }

    #[test]
    fn the_users_attributes_replace_orrerys_own() {
        let resource = resource(3, Box::new(UserVersion));
        assert_eq!(resource.get(&"service.version".into()), Some("7".into()));
        assert_eq!(resource.get(&"service.instance.id".into()), Some("shard-3".into()));
    }
}
