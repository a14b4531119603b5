//! The pilot's clock, which runs ahead of the server's by just enough that controls come in time.

use std::collections::VecDeque;

/// The lead follows this many of the last controls that the zone has reported on.
const WINDOW: usize = 90;
/// This share of the controls may come late.
const LATE_SHARE: f64 = 0.05;
/// The clock runs at most this share too fast or too slow, to reach the lead that it should have.
const MAX_SLEW: f64 = 0.1;

/// All times here are in ticks.
pub(super) struct PilotClock {
    /// The time that has passed in the game.
    elapsed: f64,
    /// The clock, less `elapsed`.
    offset: f64,
    /// For each of the last controls, the offset with which they would have come just in time.
    needed: VecDeque<f64>,
}

impl PilotClock {
    pub fn at(tick: f64) -> PilotClock {
        PilotClock { elapsed: 0.0, offset: tick, needed: VecDeque::new() }
    }

    pub fn now(&self) -> f64 {
        self.elapsed + self.offset
    }

    pub fn offset(&self) -> f64 {
        self.offset
    }

    /// Notes that controls, which were sent at an offset, came late. `lateness` is negative if
    /// they came early. The first report sets the clock, which until then was a guess.
    pub fn note(&mut self, offset: f64, lateness: f64) {
        if self.needed.is_empty() {
            self.offset = self.offset.max(offset + lateness);
        }
        if self.needed.len() == WINDOW {
            self.needed.pop_front();
        }
        self.needed.push_back(offset + lateness);
    }

    pub fn advance(&mut self, ticks: f64) {
        self.elapsed += ticks;
        let mut needed = Vec::from(self.needed.clone());
        if !needed.is_empty() {
            let late_count = (needed.len() as f64 * LATE_SHARE) as usize;
            let wanted = *needed.select_nth_unstable_by(late_count, |a, b| b.total_cmp(a)).1;
            self.offset += (wanted - self.offset).clamp(-MAX_SLEW * ticks, MAX_SLEW * ticks);
        }
    }
}
