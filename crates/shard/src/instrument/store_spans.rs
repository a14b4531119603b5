//! Times a shard's requests to the store, for metrics and traces.

use std::time::{Duration, Instant};

use orrery_cluster::StoreTag;
use orrery_kernel::World;
use orrery_store::{Append, JournalOp, Packed, StoreReply, StoreRequest};
use orrery_telemetry::{Parent, Span, Telemetry, Topic, Trace};

/// An append that takes longer than this always gets a trace. No tick runs while an input for it is
/// being written, so players feel such a delay.
const SLOW_APPEND: Duration = Duration::from_millis(100);

/// Returns the trace of an input and the parent of its spans, if the input is a client's command and
/// is sampled.
pub(crate) fn trace_of<'t, W: World>(
    telemetry: &'t Telemetry,
    input: &Packed,
) -> Option<(Trace<'t>, Parent)> {
    telemetry.tracer.as_ref()?;
    let opened = input.open().ok().filter(W::is_command)?;
    match W::trace_context(&opened) {
        Some(call) => {
            Some((telemetry.continued(call.trace_id)?, Parent::UnderRemote(call.span_id)))
        }

        None => Some((telemetry.sampled(Topic::Command(&input.0))?, Parent::RemoteChild)),
    }
}

/// Records a request that has succeeded. `began` is the time of its first attempt.
pub(crate) fn record<W: World>(
    telemetry: &Telemetry,
    tag: &StoreTag,
    request: &StoreRequest,
    reply: &StoreReply,
    began: Instant,
) {
    let keep = |topic, span| {
        if let Some(trace) = telemetry.kept(topic) {
            trace.add(span);
        }
    };
    let span = |name, parent| Span::since(began, name, parent);
    let (name, bytes) = match (request, reply) {
        (StoreRequest::Append(Append { epoch, head, entries, .. }), _) => {
            let mut bytes = 0;
            for entry in entries {
                let JournalOp::Input { input, .. } = &entry.op else { continue };
                bytes += input.0.len();
                if let Some((trace, parent)) = trace_of::<W>(telemetry, input) {
                    trace.add(span("journal", parent).with_number("orrery.tick", entry.tick.0));
                }
            }
            if began.elapsed() > SLOW_APPEND {
                let topic = Topic::Append { epoch: *epoch, number: head.appends };
                let span = span("slow append", Parent::Apart);
                keep(topic, span.with_number("orrery.inputs", entries.len() as u64));
            }
            ("append", bytes)
        }
        (StoreRequest::SaveParts { checkpoint, .. }, &StoreReply::Bytes(bytes)) => {
            let span = span("write", Parent::RemoteChild).with_number("orrery.bytes", bytes);
            keep(Topic::Checkpoint(*checkpoint), span);
            ("save", bytes as usize)
        }
        (StoreRequest::Commit { manifest, .. }, _) => {
            let span = span("checkpoint", Parent::Root).with_number("orrery.tick", manifest.tick.0);
            keep(Topic::Checkpoint(manifest.id), span);
            ("commit", 0)
        }
        (_, StoreReply::Opening(opening)) => {
            let epoch = opening.view.lease.epoch;
            keep(
                Topic::Epoch(epoch),
                span("epoch", Parent::Root).with_number("orrery.epoch", epoch),
            );
            ("epoch", 0)
        }
        (StoreRequest::Load { .. }, _) => {
            keep(Topic::Epoch(tag.epoch()), span("load", Parent::RemoteChild));
            ("load", 0)
        }
        (StoreRequest::StoreEvents { block, .. }, _) => {
            ("events", block.runs.iter().map(|it| it.0.len()).sum())
        }
        (StoreRequest::Heartbeat(_), _) => ("heartbeat", 0),
        _ => ("other", 0),
    };
    let metrics = &telemetry.metrics;
    metrics.store_seconds.with_label_values(&[name]).observe(began.elapsed().as_secs_f64());
    metrics.stored_bytes.inc_by(bytes as u64);
}
