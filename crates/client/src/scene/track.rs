//! Where one object is at any moment, going by its last few motions.

use std::collections::VecDeque;
use std::f64::consts::{PI, TAU};

/// A game that never advances its scene keeps this many motions of an object.
const MAX_SAMPLES: usize = 32;
/// An object flies on from its last motion for at most this long.
const MAX_EXTRAPOLATION_S: f64 = 10.0;
/// A correction shrinks by a factor of e in this time.
const SMOOTHING_S: f64 = 0.1;
/// A larger correction than this is a jump, and is not smoothed.
const MAX_SMOOTHED_M: f64 = 100.0;

/// A position's x and y, and a heading.
pub(crate) type Placement = [f64; 3];

/// The turn from one heading to another, the short way.
pub(crate) fn turn_between(from: f64, to: f64) -> f64 {
    (to - from + PI).rem_euclid(TAU) - PI
}

/// The difference between where an object is shown and where it is now known to be. It fades.
#[derive(Clone, Copy, Default)]
pub(crate) struct Correction {
    offset: Placement,
    made_at_s: f64,
}

impl Correction {
    /// Hides that an object which was thought to be at `before` is at `after`.
    pub fn add(&mut self, before: Placement, after: Placement, now_s: f64) {
        let [x, y, heading] = self.apply(before, now_s);
        let offset = [x - after[0], y - after[1], turn_between(after[2], heading)];
        let is_jump = offset[0].hypot(offset[1]) > MAX_SMOOTHED_M;
        *self = Correction { offset: if is_jump { [0.0; 3] } else { offset }, made_at_s: now_s };
    }

    pub fn apply(&self, placement: Placement, now_s: f64) -> Placement {
        let share = ((self.made_at_s - now_s) / SMOOTHING_S).exp();
        [0, 1, 2].map(|axis| placement[axis] + self.offset[axis] * share)
    }
}

#[derive(Default)]
pub(super) struct Track {
    /// Each `motion` with its time on the zone's clock, oldest first.
    samples: VecDeque<(f64, [f64; 5])>,
    correction: Correction,
}

impl Track {
    /// `shown` is the time on the zone's clock that is shown, and `now_s` the game's time.
    pub fn push(&mut self, seconds: f64, motion: [f64; 5], shown: f64, now_s: f64) {
        let before = self.exactly_at(shown);
        while self.samples.pop_back_if(|last| last.0 >= seconds).is_some() {}
        self.samples.push_back((seconds, motion));
        while self.samples.get(1).is_some_and(|it| it.0 <= shown)
            || self.samples.len() > MAX_SAMPLES
        {
            self.samples.pop_front();
        }
        if let Some((before, after)) = before.zip(self.exactly_at(shown)) {
            self.correction.add(before, after, now_s);
        }
    }

    pub fn at(&self, shown: f64, now_s: f64) -> Option<Placement> {
        Some(self.correction.apply(self.exactly_at(shown)?, now_s))
    }

    fn exactly_at(&self, seconds: f64) -> Option<Placement> {
        let next = self.samples.partition_point(|it| it.0 <= seconds);
        let &(from_s, [x, y, velocity_x, velocity_y, heading]) =
            self.samples.get(next.saturating_sub(1))?;
        if let Some(&(to_s, [to_x, to_y, .., to_heading])) =
            self.samples.get(next).filter(|_| next > 0)
        {
            let share = (seconds - from_s) / (to_s - from_s);
            let turned = turn_between(heading, to_heading);
            return Some([
                x + (to_x - x) * share,
                y + (to_y - y) * share,
                heading + turned * share,
            ]);
        }
        let flown_s = (seconds - from_s).clamp(-MAX_EXTRAPOLATION_S, MAX_EXTRAPOLATION_S);
        Some([x + velocity_x * flown_s, y + velocity_y * flown_s, heading])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_far_ship_flies_on_between_its_turns_and_does_not_jump_when_it_has_swerved() {
        let mut track = Track::default();
        track.push(0.0, [0.0, 0.0, 10.0, 0.0, 0.0], 0.0, 0.0);
        assert_eq!(track.at(2.0, 2.0), Some([20.0, 0.0, 0.0]));
        track.push(2.0, [20.0, 5.0, 10.0, 0.0, 0.0], 2.0, 2.0);
        assert_eq!(track.at(2.0, 2.0), Some([20.0, 0.0, 0.0]));
        let [x, y, _] = track.at(3.0, 3.0).unwrap();
        assert!(x == 30.0 && (y - 5.0).abs() < 0.001, "{x}, {y}");
    }
}
