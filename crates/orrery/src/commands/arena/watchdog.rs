//! Notices a brain that never returns. A thread cannot be stopped, so the whole process must end.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

const CHECKS: u32 = 10;

/// Watches some work until it is dropped.
pub(super) struct Watchdog(Arc<AtomicBool>);

impl Watchdog {
    /// Calls `give_up` and ends the process with status 1, if the work goes for `limit` without a [`feed`](Self::feed).
    pub fn start(limit: Duration, give_up: impl FnOnce() + Send + 'static) -> Watchdog {
        let is_fed = Arc::new(AtomicBool::new(false));
        let watched = Arc::downgrade(&is_fed);
        std::thread::spawn(move || {
            // Checks are counted, and not the time, so that a process that was suspended does not give up.
            let mut missed = 0;
            while missed < CHECKS {
                std::thread::sleep(limit / CHECKS);
                let Some(is_fed) = watched.upgrade() else { return };
                missed = if is_fed.swap(false, Ordering::Relaxed) { 0 } else { missed + 1 };
            }
            give_up();
            std::process::exit(1);
        });
        Watchdog(is_fed)
    }

    /// Starts a watchdog that reports its giving up as the command's error.
    pub fn for_command(limit: Duration) -> Watchdog {
        Watchdog::start(limit, move || {
            crate::error::CliError::Negative(format!("the command was ended by {}", hang(limit)))
                .report();
        })
    }

    pub fn feed(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// Says why work was given up.
pub(super) fn hang(limit: Duration) -> String {
    format!(
        "a tick that took over {}, as when a brain never returns",
        orrery_model::Seconds(limit.as_secs_f64())
    )
}
