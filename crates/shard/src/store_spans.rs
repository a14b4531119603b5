//! Times a shard's requests to the store, for metrics and traces.

use std::time::{Duration, Instant};

use orrery_cluster::Purpose;
use orrery_kernel::World;
use orrery_store::{Append, Deed, Packed, Reply, Request};
use orrery_telemetry::{Place, Span, Telemetry, Topic, Trace};

/// No tick runs while an input for it is being written, so players feel this much.
const SLOW_APPEND: Duration = Duration::from_millis(100);

/// Of a client's command, if it is sampled.
pub(crate) fn trace_of<'t, W: World>(
    telemetry: &'t Telemetry,
    input: &Packed,
) -> Option<Trace<'t>> {
    let trace = telemetry.sampled(Topic::Command(&input.0))?;
    input.open().is_ok_and(|it| W::is_command(&it)).then_some(trace)
}

/// `began` is when the request was first made.
pub(crate) fn record<W: World>(
    telemetry: &Telemetry,
    (purpose, request, reply): (&Purpose, &Request, &Reply),
    began: Instant,
) {
    let keep = |topic, span| _ = telemetry.kept(topic).map(|trace| trace.add(span));
    let span = |name, place| Span::since(began, name, place);
    let (name, bytes) = match (request, reply) {
        (Request::Append(Append { epoch, head, entries, .. }), _) => {
            let mut bytes = 0;
            for entry in entries {
                let Deed::Input { input, .. } = &entry.deed else { continue };
                bytes += input.0.len();
                if let Some(trace) = trace_of::<W>(telemetry, input) {
                    trace.add(
                        span("journal", Place::Branch).with_number("orrery.tick", entry.tick.0),
                    );
                }
            }
            if began.elapsed() > SLOW_APPEND {
                let topic = Topic::Append { epoch: *epoch, number: head.appends };
                let span = span("slow append", Place::Apart);
                keep(topic, span.with_number("orrery.inputs", entries.len() as u64));
            }
            ("append", bytes)
        }
        (Request::SaveParts { checkpoint, parts, .. }, _) => {
            let bytes = parts.iter().map(|it| it.1.0.len()).sum();
            let span = span("write", Place::Branch).with_number("orrery.bytes", bytes as u64);
            keep(Topic::Checkpoint(*checkpoint), span);
            ("save", bytes)
        }
        (Request::Commit { manifest, .. }, _) => {
            let span = span("checkpoint", Place::Trunk).with_number("orrery.tick", manifest.tick.0);
            keep(Topic::Checkpoint(manifest.id), span);
            ("commit", 0)
        }
        (_, Reply::Opening(opening)) => {
            let epoch = opening.view.lease.epoch;
            keep(
                Topic::Epoch(epoch),
                span("epoch", Place::Trunk).with_number("orrery.epoch", epoch),
            );
            ("epoch", 0)
        }
        (Request::Load { .. }, _) => {
            keep(Topic::Epoch(purpose.epoch()), span("load", Place::Branch));
            ("load", 0)
        }
        (Request::Chronicle { block, .. }, _) => {
            ("events", block.runs.iter().map(|it| it.0.len()).sum())
        }
        (Request::Heartbeat(_), _) => ("heartbeat", 0),
        _ => ("other", 0),
    };
    let metrics = &telemetry.metrics;
    metrics.store_seconds.with_label_values(&[name]).observe(began.elapsed().as_secs_f64());
    metrics.stored_bytes.inc_by(bytes as u64);
}
