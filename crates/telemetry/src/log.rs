//! Log events whose rate is bounded, so that no client and no fault can flood a log.
//!
//! The bound is applied where an event is emitted, and so it holds under any subscriber.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

/// One place in the code emits at most this many events in a [`WINDOW`].
const MAX_EVENTS: u32 = 20;
const WINDOW: Duration = Duration::from_secs(10);

/// As `tracing::event!`, with the level by name: `log!(WARN, shard, player, "a client was dropped")`.
///
/// Events past the bound are left out, and the next that is emitted counts them in `suppressed`.
#[macro_export]
macro_rules! log {
    ($level:ident, $($fields_and_message:tt)+) => {{
        static LIMIT: $crate::RateLimit = $crate::RateLimit::new();
        if $crate::tracing::enabled!($crate::tracing::Level::$level)
            && let Some(suppressed) = LIMIT.admit(std::time::Instant::now())
        {
            let suppressed = std::num::NonZero::new(suppressed);
            $crate::tracing::event!($crate::tracing::Level::$level, suppressed, $($fields_and_message)+);
        }
    }};
}

/// Bounds the events of one place in the code.
#[derive(Default)]
pub struct RateLimit(Mutex<Window>);

#[derive(Default)]
struct Window {
    began: Option<Instant>,
    emitted: u32,
    suppressed: u64,
}

impl RateLimit {
    pub const fn new() -> RateLimit {
        RateLimit(Mutex::new(Window { began: None, emitted: 0, suppressed: 0 }))
    }

    /// If an event may be emitted now, returns how many were left out since the last one.
    pub fn admit(&self, now: Instant) -> Option<u64> {
        let mut window = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if window.began.is_none_or(|began| now.duration_since(began) >= WINDOW) {
            window.began = Some(now);
            window.emitted = 0;
        }
        if window.emitted == MAX_EVENTS {
            window.suppressed += 1;
            return None;
        }
        window.emitted += 1;
        Some(std::mem::take(&mut window.suppressed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_is_cut_short_and_then_counted() {
        let limit = RateLimit::new();
        let start = Instant::now();
        let emitted = (0..1000).filter_map(|_| limit.admit(start)).count();
        assert_eq!(emitted, 20);
        assert_eq!(limit.admit(start + WINDOW / 2), None);
        assert_eq!(limit.admit(start + WINDOW), Some(981));
        assert_eq!(limit.admit(start + WINDOW), Some(0));
    }
}
