//! Simulated time: ticks, the tick rate and outages.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A point in simulated time, counted in ticks from the world's start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Tick(pub u64);

impl Tick {
    /// A tick that is later than anything that can be due.
    pub const NEVER: Tick = Tick(u64::MAX);

    #[inline]
    pub fn after(self, ticks: u64) -> Tick {
        Tick(self.0.saturating_add(ticks))
    }
}

impl fmt::Display for Tick {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Ticks that stand for a time when the world was not being served.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outage {
    pub from: Tick,
    pub until: Tick,
    /// Whether everything off screen goes on during the outage. Otherwise only journeys do.
    pub whole_world: bool,
}

/// How ticks relate to seconds, and how long mail takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TickRate {
    pub ticks_per_second: u32,
    /// The mail delay, which is the simulation's lookahead. It is at least 1.
    pub mail_delay_ticks: u64,
}

impl TickRate {
    /// The length of a tick, in seconds.
    #[inline]
    pub fn dt(self) -> f64 {
        1.0 / f64::from(self.ticks_per_second)
    }

    #[inline]
    pub fn seconds(self, tick: Tick) -> f64 {
        tick.0 as f64 / f64::from(self.ticks_per_second)
    }

    /// The tick `seconds` after `now`, and at least the next one.
    pub fn later(self, now: Tick, seconds: f64) -> Tick {
        now.after(self.ticks(seconds).max(1))
    }

    /// The fewest ticks that last at least `seconds`.
    pub fn ticks(self, seconds: f64) -> u64 {
        // Without the tolerance, 0.1 s at 30 Hz would round up to 4 ticks.
        ((seconds - 1e-9) * f64::from(self.ticks_per_second)).ceil() as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn seconds_round_up_to_whole_ticks() {
        let tick_rate = TickRate { ticks_per_second: 30, mail_delay_ticks: 6 };
        let ticks =
            [0.0, 0.001, 0.1, 0.2, 0.21, 2_592_000.0].map(|seconds| tick_rate.ticks(seconds));
        assert_eq!(ticks, [0, 1, 3, 6, 7, 77_760_000]);
    }
}
