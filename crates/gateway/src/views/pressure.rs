//! Sheds views while the gateway is short of processor time, so that controls and commands stay
//! quick.
//!
//! The measure is how long a subscription waits for a core once its zone has a new frame. The first
//! thing to give way is the turns of far ships, and only then are whole views skipped.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::util::lock;

const PERIOD: Duration = Duration::from_millis(100);
/// The level rises while the mean wait is longer than this, and falls while it is under `SHORT_WAIT`.
const LONG_WAIT: Duration = Duration::from_millis(16);
const SHORT_WAIT: Duration = Duration::from_millis(12);
const RISE: f64 = 0.15;
const FALL: f64 = 0.05;
/// Up to a level of 1, far ships give way. Beyond it, a subscription gets one view in `level` ticks.
const MAX_LEVEL: f64 = 6.0;

pub(crate) struct Pressure(Mutex<Gauge>);

struct Gauge {
    level: f64,
    began: Instant,
    /// The sum and the number of the waits since `began`.
    waited: Duration,
    count: u32,
}

impl Default for Pressure {
    fn default() -> Pressure {
        Pressure(Mutex::new(Gauge {
            level: 0.0,
            began: Instant::now(),
            waited: Duration::ZERO,
            count: 0,
        }))
    }
}

impl Pressure {
    /// Notes how long a subscription has waited for a core. Returns the share of their usual turns
    /// that far ships may have.
    pub fn note(&self, wait: Duration, now: Instant) -> f64 {
        let mut gauge = lock(&self.0);
        gauge.waited += wait;
        gauge.count += 1;
        let periods = now.saturating_duration_since(gauge.began).div_duration_f64(PERIOD);
        if periods >= 1.0 {
            let mean = gauge.waited / gauge.count;
            let change = match mean {
                _ if mean > LONG_WAIT => RISE,
                _ if mean < SHORT_WAIT => -FALL * periods,
                _ => 0.0,
            };
            let level = (gauge.level + change).clamp(0.0, MAX_LEVEL);
            *gauge = Gauge { level, began: now, waited: Duration::ZERO, count: 0 };
        }
        (1.0 - gauge.level).max(0.0)
    }

    /// The number of ticks for each view of a subscription, with its fraction.
    pub fn stride(&self) -> f64 {
        lock(&self.0).level.max(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn far_ships_give_way_first_and_all_comes_back_when_the_waits_are_short() {
        let pressure = Pressure::default();
        let mut now = Instant::now();
        let mut endure = |wait_ms: u64, periods: u32| {
            let far_shares = (0..periods).map(|_| {
                now += PERIOD;
                pressure.note(Duration::from_millis(wait_ms), now)
            });
            (far_shares.reduce(|_, last| last).unwrap(), pressure.stride())
        };
        assert_eq!(endure(5, 50), (1.0, 1.0));
        assert!(matches!(endure(30, 3), (0.1..0.9, 1.0)));
        assert_eq!(endure(30, 100), (0.0, MAX_LEVEL));
        assert_eq!(endure(5, 200), (1.0, 1.0));
    }
}
