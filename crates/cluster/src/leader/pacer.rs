//! How many ticks to order at once, and when.

use std::time::Duration;

use orrery_kernel::{Tick, TickRate};
use serde::{Deserialize, Serialize};

use crate::Uptime;

/// How long one order should take. A barrier waits for two of them.
const ORDER_TIME: Duration = Duration::from_millis(50);
/// How far the horizon runs ahead, and how far the world may lag before the clock waits for it.
const SLACK_SECONDS: f64 = 1.0;
const SHORTEST_SLEEP: Duration = Duration::from_millis(2);

#[derive(Serialize, Deserialize)]
pub(super) struct Pacer {
    tick_rate: TickRate,
    /// The most ticks in one order.
    pub stride: u64,
    /// A moment, and the tick that was due then.
    #[serde(skip)]
    anchor: Option<(Uptime, Tick, f64)>,
}

impl Pacer {
    pub fn new(tick_rate: TickRate) -> Pacer {
        Pacer { tick_rate, stride: tick_rate.mail_delay_ticks, anchor: None }
    }

    fn rate(&self, speed: f64) -> f64 {
        f64::from(self.tick_rate.ticks_per_second) * speed
    }

    pub fn learn(&mut self, ticks: u64, took: Duration) {
        let fitting = ticks as f64 * ORDER_TIME.as_secs_f64() / took.as_secs_f64().max(1e-6);
        self.stride =
            (fitting as u64).clamp(self.tick_rate.mail_delay_ticks, self.stride.saturating_mul(2));
    }

    /// Lets go of the clock, and returns `at`.
    pub fn stop(&mut self, at: Tick) -> Tick {
        self.anchor = None;
        at
    }

    /// The first tick that is not yet due.
    pub fn follow_clock(&mut self, granted: Tick, speed: f64, now: Uptime) -> Tick {
        let (since, tick, _) =
            self.anchor.filter(|anchor| anchor.2 == speed).unwrap_or((now, granted, speed));
        let due = tick.after(((now - since).as_secs_f64() * self.rate(speed)) as u64);
        let latest = granted.after((SLACK_SECONDS * self.rate(speed)).ceil() as u64);
        self.anchor = Some(if due > latest { (now, latest, speed) } else { (since, tick, speed) });
        due.min(latest).after(1)
    }

    pub fn next_tick_at(&self, speed: f64, now: Uptime) -> Option<Uptime> {
        let (since, ..) = self.anchor?;
        let ticks = ((now - since).as_secs_f64() * self.rate(speed)).floor() + 1.0;
        let at =
            since + Duration::from_secs_f64(ticks / self.rate(speed)) + Duration::from_micros(1);
        Some(at.max(now + SHORTEST_SLEEP))
    }

    /// How far past the granted ticks to store the horizon. A recovery has to run up to it.
    pub fn lead(&self, speed: f64) -> u64 {
        let can_run = self.stride.saturating_mul((SLACK_SECONDS / ORDER_TIME.as_secs_f64()) as u64);
        ((SLACK_SECONDS * self.rate(speed)).ceil() as u64).min(can_run).max(2)
    }
}
