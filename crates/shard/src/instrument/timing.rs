//! What all of a shard's instruments share, and the leader's timing of ticks across the whole
//! cluster.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::{Duration, Instant};

use orrery_cluster::{LogLevel, LogRecord, ShardNotice, TimedTicks};
use orrery_kernel::{Tick, TickRate};
use orrery_store::ShardId;
use orrery_telemetry::{Parent, Span, Telemetry, Topic, Trace};

use crate::log::LogThrottle;
use crate::shard_loop::{NoticeSink, ShardConfig};

/// A shard's telemetry and log, with the tick rate by which it judges ticks to be slow.
#[derive(Clone)]
pub(crate) struct Timing {
    pub telemetry: Arc<Telemetry>,
    pub shard: ShardId,
    notify: NoticeSink,
    tick_rate: TickRate,
}

impl Timing {
    pub fn start(config: &ShardConfig, notify: &NoticeSink) -> Timing {
        let random = || RandomState::new().hash_one(());
        let salt = config.network.as_ref().map_or_else(random, |it| it.credentials.salt());
        let shard = config.me.id;
        let notice_sender = notify.clone();
        let warn = Arc::new(move |message| {
            let record =
                LogRecord { shard: Some(shard), ..LogRecord::new(LogLevel::Warn, message) };
            notice_sender(ShardNotice::Log(record));
        });
        let telemetry = Arc::new(Telemetry::start(shard, salt, warn));
        Timing { telemetry, shard, notify: notify.clone(), tick_rate: config.settings.tick_rate }
    }

    /// Whether ticks took longer than they would last at speed 1. The world's actual speed is
    /// ignored, so that only so many ticks can be slow in a second.
    pub fn is_slow(&self, ticks: u64, took: Duration) -> bool {
        took.as_secs_f64() > self.tick_rate.seconds(Tick(ticks))
    }

    /// Returns the trace of some ticks: always if they were slow, and otherwise if they are
    /// sampled.
    pub fn trace_ticks(&self, topic: Topic<'_>, is_slow: bool) -> Option<Trace<'_>> {
        if is_slow { self.telemetry.kept(topic) } else { self.telemetry.sampled(topic) }
    }

    /// Sends a record to the log, as one of this shard's.
    pub fn log(&self, record: LogRecord) {
        (self.notify)(ShardNotice::Log(LogRecord { shard: Some(self.shard), ..record }));
    }
}

/// Times ticks as the leader sees them, because a shard that is frozen or cut off cannot say that
/// it is late.
#[derive(Default)]
pub(crate) struct TickSpans {
    last_at: Option<Instant>,
    slow_tick_warnings: LogThrottle,
}

impl TickSpans {
    pub fn record(&mut self, timed: TimedTicks, timing: &Timing) {
        let TimedTicks { epoch, number, ticks, took, straggler } = timed;
        let now = Instant::now();
        let from = ticks.start.0;
        let count = ticks.end.0 - ticks.start.0;
        let is_slow = timing.is_slow(count, took);
        let metrics = &timing.telemetry.metrics;
        metrics.slow_ticks.inc_by(if is_slow { count } else { 0 });
        // Several directives can be waiting for one shard at once, and that wait must count only
        // once.
        let since_last = self.last_at.replace(now).map_or(took, |it| now - it);
        if let Some((peer, lag)) = straggler {
            let waited = metrics.waited_seconds.with_label_values(&[peer.to_string()]);
            waited.inc_by(lag.min(since_last).as_secs_f64());
        }

        let trace = timing.trace_ticks(Topic::Directive { epoch, number }, is_slow);
        if let Some(trace) = &trace {
            let span = Span::since(now - took, "tick", Parent::Root)
                .with_number("orrery.tick", from)
                .with_number("orrery.ticks", count)
                .with_text("orrery.slow", is_slow);
            let parent = trace.add(span);
            if let Some((peer, lag)) = straggler {
                let span = Span::since(now - lag, "wait", parent);
                trace.add(span.with_number("orrery.waited_for_shard", peer));
            }
        }

        // A worker that was slow warns of that itself. The leader adds which shard held up the others.
        if let Some((peer, lag)) = straggler
            && is_slow
            && lag > took / 2
            && self.slow_tick_warnings.admit()
        {
            let took_ms = took.as_millis();
            let message = format!("tick {from} took {took_ms} ms, mostly waiting for shard {peer}");
            timing.log(LogRecord {
                epoch: Some(epoch),
                tick: Some(ticks.start),
                trace_id: trace.as_ref().map(Trace::id),
                ..LogRecord::new(LogLevel::Warn, message)
            });
        }
    }
}
