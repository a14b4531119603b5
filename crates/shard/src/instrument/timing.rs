//! What a shard's timekeepers share, and the one that times ticks across the whole cluster.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::{Duration, Instant};

use orrery_cluster::{ShardNotice, TimedTicks};
use orrery_kernel::{Tick, TickRate};
use orrery_store::ShardId;
use orrery_telemetry::{Parent, Span, Telemetry, Topic, Trace};

use crate::shard_loop::{NoticeSink, ShardConfig};

/// Between two log lines about slow ticks. Each of them has a trace all the same.
const LOG_PAUSE: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub(crate) struct Timing {
    pub telemetry: Arc<Telemetry>,
    pub shard: ShardId,
    pub notify: NoticeSink,
    tick_rate: TickRate,
}

impl Timing {
    pub fn start(config: &ShardConfig, notify: &NoticeSink) -> Timing {
        let random = || RandomState::new().hash_one(());
        let salt = config.network.as_ref().map_or_else(random, |it| it.credentials.salt());
        let shard = config.me.id;
        let notice_sender = notify.clone();
        let warn = Arc::new(move |text| notice_sender(ShardNotice::Warning(text)));
        let telemetry = Arc::new(Telemetry::start(shard, salt, warn));
        Timing { telemetry, shard, notify: notify.clone(), tick_rate: config.settings.tick_rate }
    }

    /// By real time, whatever the speed, so that there can be only so many in a second.
    pub fn is_slow(&self, ticks: u64, took: Duration) -> bool {
        took.as_secs_f64() > self.tick_rate.seconds(Tick(ticks))
    }

    pub fn trace_ticks(&self, topic: Topic<'_>, is_slow: bool) -> Option<Trace<'_>> {
        if is_slow { self.telemetry.kept(topic) } else { self.telemetry.sampled(topic) }
    }

    pub fn log(&self, text: String, trace: &Trace<'_>) {
        (self.notify)(ShardNotice::Traced { text, trace: trace.id() });
    }
}

#[derive(Default)]
pub(crate) struct SlowLog(Option<Instant>);

impl SlowLog {
    pub fn is_due(&mut self) -> bool {
        let is_due = self.0.is_none_or(|it| it.elapsed() >= LOG_PAUSE);
        self.0 = if is_due { Some(Instant::now()) } else { self.0 };
        is_due
    }
}

/// The leader's. A shard that is frozen or cut off cannot say that it is late.
#[derive(Default)]
pub(crate) struct TickSpans {
    last_at: Option<Instant>,
    slow_log: SlowLog,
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
        // Several orders can be waiting for one shard at once.
        let since_last = self.last_at.replace(now).map_or(took, |it| now - it);
        if let Some((peer, lag)) = straggler {
            let waited = metrics.waited_seconds.with_label_values(&[peer.to_string()]);
            waited.inc_by(lag.min(since_last).as_secs_f64());
        }

        let Some(trace) = timing.trace_ticks(Topic::Directive { epoch, number }, is_slow) else {
            return;
        };
        let span = Span::since(now - took, "tick", Parent::Root).with_number("orrery.tick", from);
        let place =
            trace.add(span.with_number("orrery.ticks", count).with_text("orrery.slow", is_slow));
        let Some((peer, lag)) = straggler else { return };
        trace.add(
            Span::since(now - lag, "wait", place).with_number("orrery.waited_for_shard", peer),
        );
        if is_slow && lag > took / 2 && self.slow_log.is_due() {
            let took = took.as_millis();
            let text =
                format!("warning: tick {from} took {took} ms, mostly waiting for shard {peer}");
            timing.log(text, &trace);
        }
    }
}
