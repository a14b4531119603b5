//! Decides how many ticks to grant at once, and when a served world's next tick is due.

use std::time::Duration;

use orrery_kernel::{Tick, TickRate};
use serde::{Deserialize, Serialize};

use crate::Uptime;

/// How long one run directive should take. A barrier may have to wait for two of them.
const DIRECTIVE_TIME: Duration = Duration::from_millis(50);
/// How far the horizon runs ahead, and how far the world may lag before the clock waits for it.
const SLACK_SECONDS: f64 = 1.0;
const SHORTEST_SLEEP: Duration = Duration::from_millis(2);

#[derive(Serialize, Deserialize)]
pub(super) struct Pacer {
    tick_rate: TickRate,
    /// The most ticks in one directive.
    pub stride: u64,
    /// `None` while the world does not follow the clock.
    #[serde(skip)]
    anchor: Option<Anchor>,
}

/// Ties ticks to the clock: `tick` was due at the time `since`, and later ticks follow at `speed`.
#[derive(Clone, Copy)]
struct Anchor {
    since: Uptime,
    tick: Tick,
    speed: f64,
}

impl Pacer {
    pub fn new(tick_rate: TickRate) -> Pacer {
        Pacer { tick_rate, stride: tick_rate.mail_delay_ticks, anchor: None }
    }

    fn rate(&self, speed: f64) -> f64 {
        f64::from(self.tick_rate.ticks_per_second) * speed
    }

    /// Adjusts the stride, given that the slowest worker took this long for so many ticks.
    pub fn learn(&mut self, ticks: u64, took: Duration) {
        let fitting = ticks as f64 * DIRECTIVE_TIME.as_secs_f64() / took.as_secs_f64().max(1e-6);
        self.stride =
            (fitting as u64).clamp(self.tick_rate.mail_delay_ticks, self.stride.saturating_mul(2));
    }

    /// Stops following the clock. When the world goes on, it does not make up for the lost time.
    pub fn stop(&mut self) {
        self.anchor = None;
    }

    /// Returns the first tick that is not yet due.
    pub fn follow_clock(&mut self, granted: Tick, speed: f64, now: Uptime) -> Tick {
        let mut anchor = match self.anchor {
            Some(anchor) if anchor.speed == speed => anchor,
            _ => Anchor { since: now, tick: granted, speed },
        };
        let due = anchor.tick.after(((now - anchor.since).as_secs_f64() * self.rate(speed)) as u64);
        let latest = granted.after((SLACK_SECONDS * self.rate(speed)).ceil() as u64);
        if due > latest {
            anchor = Anchor { since: now, tick: latest, speed };
        }
        self.anchor = Some(anchor);
        due.min(latest).after(1)
    }

    pub fn next_tick_at(&self, speed: f64, now: Uptime) -> Option<Uptime> {
        let since = self.anchor?.since;
        let ticks = ((now - since).as_secs_f64() * self.rate(speed)).floor() + 1.0;
        let at =
            since + Duration::from_secs_f64(ticks / self.rate(speed)) + Duration::from_micros(1);
        Some(at.max(now + SHORTEST_SLEEP))
    }

    /// How far past the granted ticks to store the horizon. A recovery has to run up to it.
    pub fn lead(&self, speed: f64) -> u64 {
        let can_run =
            self.stride.saturating_mul((SLACK_SECONDS / DIRECTIVE_TIME.as_secs_f64()) as u64);
        ((SLACK_SECONDS * self.rate(speed)).ceil() as u64).min(can_run).max(2)
    }
}
