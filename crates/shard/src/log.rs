//! Turns the shards' log records into `tracing` events, at a bounded rate.

use std::collections::HashMap;
use std::num::NonZero;
use std::time::{Duration, Instant};

use orrery_cluster::{LogLevel, LogRecord};
use orrery_telemetry::RateLimit;
use tracing::Level;

/// How many of a message's first words tell its kind.
const WORDS_IN_A_KIND: usize = 3;
/// The least time between two records that one [`LogThrottle`] lets through.
const THROTTLE_INTERVAL: Duration = Duration::from_secs(10);

/// The supervisor's end of the log.
///
/// Each kind of message has a rate limit of its own, so that a flood of one kind cannot hide a
/// rare message of another, such as a new epoch, a quarantine, a halt or a dead shard.
#[derive(Default)]
pub(crate) struct LogWriter {
    limits: HashMap<(LogLevel, String), RateLimit>,
}

impl LogWriter {
    pub fn write(&mut self, record: &LogRecord) {
        let Some(suppressed) = self.admit(record, Instant::now()) else { return };
        // `tracing` needs an event's level as a constant.
        macro_rules! emit {
            ($level:expr) => {
                tracing::event!(
                    $level,
                    shard = record.shard,
                    epoch = record.epoch,
                    tick = record.tick.map(|tick| tick.0),
                    trace_id = record.trace_id.as_deref(),
                    suppressed = NonZero::new(suppressed),
                    "{}",
                    record.message
                )
            };
        }
        match record.level {
            LogLevel::Debug => emit!(Level::DEBUG),
            LogLevel::Info => emit!(Level::INFO),
            LogLevel::Warn => emit!(Level::WARN),
        }
    }

    /// If the record may be written, returns how many of its kind were left out since the last.
    fn admit(&mut self, record: &LogRecord, now: Instant) -> Option<u64> {
        self.limits.entry((record.level, kind_of(&record.message))).or_default().admit(now)
    }
}

/// Returns the first words of a message, without those that hold a number or an id.
/// These words are fixed text in the code, so there are only a few dozen kinds.
fn kind_of(message: &str) -> String {
    let words = message.split_whitespace().filter(|word| !word.contains(char::is_numeric));
    Vec::from_iter(words.take(WORDS_IN_A_KIND)).join(" ")
}

/// Thins out, at its source, a warning about a condition that can last, such as slow ticks.
#[derive(Default)]
pub(crate) struct LogThrottle {
    last_admitted: Option<Instant>,
}

impl LogThrottle {
    /// Returns whether a record may be made now. If so, the next one must wait.
    pub fn admit(&mut self) -> bool {
        let is_due = self.last_admitted.is_none_or(|last| last.elapsed() >= THROTTLE_INTERVAL);
        if is_due {
            self.last_admitted = Some(Instant::now());
        }
        is_due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_one_kind_is_cut_short_and_hides_no_other_kind() {
        let mut writer = LogWriter::default();
        let now = Instant::now();
        let mut admits =
            |message: &str| writer.admit(&LogRecord::new(LogLevel::Warn, message), now).is_some();
        let flood = (0..1000).map(|n| format!("shard {n} stops in epoch {n}: cause {n}"));
        assert_eq!(flood.filter(|message| admits(message)).count(), 20);
        for rare in [
            "epoch 9 begins from tick 4, on shards 1, 2",
            "actor 7 panicked at tick 4: oops; it is in quarantine",
            "the galaxy is halted: the store has gone backwards",
            "shard 2 (process 77) ended: signal: 9 (SIGKILL); another takes its place",
        ] {
            assert!(admits(rare), "{rare}");
        }
    }
}
