//! Chooses which moment of the zone to show.
//!
//! That moment trails the latest view by just enough that the next view has nearly always come
//! before it is needed. So the delay follows the network's jitter.

use std::collections::VecDeque;

/// The delay follows this many of the last views.
const WINDOW: usize = 128;
/// This share of the views may come too late.
const LATE_SHARE: f64 = 0.05;
/// The shown time runs at most this share too fast or too slow, to reach the delay that it should
/// have. From further off than [`MAX_DRIFT_S`] it jumps.
const MAX_SLEW: f64 = 0.1;
const MAX_DRIFT_S: f64 = 0.25;
/// The shown time runs at most this far beyond the latest view.
const MAX_EXTRAPOLATION_S: f64 = 0.25;
/// After this long without a view, the zone has paused, and its latest view is shown as it is.
const PAUSE_S: f64 = 1.0;

#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    /// The game's time when the view came.
    at_s: f64,
    /// The zone's clock.
    pub seconds: f64,
    pub tick: u64,
    pub dilation: u32,
}

#[derive(Default)]
pub(crate) struct Playback {
    /// The game's time.
    pub now_s: f64,
    /// The last views, oldest first.
    arrivals: VecDeque<Arrival>,
    /// The time on the zone's clock that is shown.
    pub shown: f64,
    /// The shown time is kept from falling behind this tick.
    pub earliest_tick: Option<f64>,
}

impl Playback {
    /// Until the game first advances its scene, the latest view is shown as it is.
    pub fn has_begun(&self) -> bool {
        self.now_s > 0.0
    }

    pub fn latest(&self) -> Option<Arrival> {
        self.arrivals.back().copied()
    }

    pub fn note_view(&mut self, seconds: f64, tick: u64, dilation: u32, is_snapshot: bool) {
        let dilation = dilation.max(1);
        // Another subscription to the zone may have brought this view, or a later one, already.
        if !is_snapshot && self.arrivals.back().is_some_and(|last| last.tick > tick) {
            return;
        }
        let follows = |last: &Arrival| {
            self.has_begun()
                && last.seconds <= seconds
                && last.dilation == dilation
                && self.now_s - last.at_s < PAUSE_S
        };
        if is_snapshot || !self.arrivals.back().is_some_and(follows) {
            self.arrivals.clear();
            self.shown = seconds;
        } else if self.arrivals.back().is_some_and(|last| last.seconds == seconds) {
            return;
        }
        if self.arrivals.len() == WINDOW {
            self.arrivals.pop_front();
        }
        self.arrivals.push_back(Arrival { at_s: self.now_s, seconds, tick, dilation });
    }

    /// The first and the last of the views, if there are two.
    fn span(&self) -> Option<(Arrival, Arrival)> {
        self.arrivals.front().copied().zip(self.latest()).filter(|_| self.arrivals.len() > 1)
    }

    /// The zone's seconds in one of the game's.
    pub fn rate(&self) -> f64 {
        const LEAST_SPAN_S: f64 = 1.0;
        // A smaller difference than this is more likely jitter than a change of the galaxy's speed.
        const NOTABLE: f64 = 0.15;
        let usual = 1.0 / f64::from(self.latest().map_or(1, |it| it.dilation));
        let span = self.span().filter(|(first, last)| last.at_s - first.at_s >= LEAST_SPAN_S);
        let measured =
            span.map(|(first, last)| (last.seconds - first.seconds) / (last.at_s - first.at_s));
        measured.filter(|rate| (rate / usual - 1.0).abs() > NOTABLE).unwrap_or(usual)
    }

    /// Converts a time on the zone's clock to a tick.
    pub fn tick_at(&self, seconds: f64) -> f64 {
        let Some(latest) = self.latest() else { return 0.0 };
        latest.tick as f64
            + (seconds - latest.seconds) * self.ticks_per_zone_second().unwrap_or(0.0)
    }

    fn ticks_per_zone_second(&self) -> Option<f64> {
        let (first, last) = self.span().filter(|(first, last)| last.tick > first.tick)?;
        Some((last.tick - first.tick) as f64 / (last.seconds - first.seconds))
    }

    pub fn advance(&mut self, frame_s: f64) {
        self.now_s += frame_s;
        let Some(latest) = self.latest() else { return };
        if self.arrivals.len() < 2 || self.now_s - latest.at_s >= PAUSE_S {
            self.shown = latest.seconds;
            return;
        }
        let rate = self.rate();
        let step = frame_s * rate;
        let drift = self.wanted(latest, rate) - (self.shown + step);
        let is_far_off = drift.abs() > MAX_DRIFT_S * rate;
        self.shown +=
            step + if is_far_off { drift } else { drift.clamp(-MAX_SLEW * step, MAX_SLEW * step) };
        self.shown = self.shown.min(latest.seconds + MAX_EXTRAPOLATION_S * rate);
    }

    /// The latest time to show at which few of the last views would have come too late.
    fn wanted(&self, latest: Arrival, rate: f64) -> f64 {
        let pairs = self.arrivals.iter().zip(self.arrivals.iter().skip(1));
        // A view is needed once the shown time has reached the view before it.
        let mut limits = Vec::from_iter(
            pairs.map(|(before, view)| before.seconds + (self.now_s - view.at_s) * rate),
        );
        let late_count = (limits.len() as f64 * LATE_SHARE) as usize;
        let buffered = *limits.select_nth_unstable_by(late_count, f64::total_cmp).1;
        match self.earliest_tick.zip(self.ticks_per_zone_second()) {
            Some((tick, ticks_per_s)) => {
                buffered.max(latest.seconds + (tick - latest.tick as f64) / ticks_per_s)
            }
            None => buffered,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Plays 10 s of views at 30 a second, every fifth of which is late by `jitter_s`. Returns the
    /// delay at the end, and the number of frames of the last 5 s that ran beyond the latest view.
    fn play(jitter_s: f64, speed: f64) -> (f64, usize) {
        const FRAME_S: f64 = 1.0 / 240.0;
        let mut playback = Playback::default();
        let arrives_at = |view: u64| view as f64 / 30.0 + jitter_s * f64::from(view % 5 == 4);
        let mut next = 0;
        let mut starved_frames = 0;
        while playback.now_s < 10.0 {
            while arrives_at(next) <= playback.now_s {
                playback.note_view(speed * next as f64 / 30.0, next, 1, next == 0);
                next += 1;
            }
            playback.advance(FRAME_S);
            let is_starved =
                playback.shown > playback.latest().unwrap().seconds + 2.0 * speed * FRAME_S;
            starved_frames += usize::from(is_starved && playback.now_s > 5.0);
        }
        (playback.now_s - playback.shown / speed, starved_frames)
    }

    #[test]
    fn the_delay_is_one_view_and_the_jitter_at_any_speed() {
        for (jitter_s, speed) in [(0.0, 1.0), (0.03, 1.0), (0.09, 1.0), (0.0, 4.0)] {
            let (delay_s, starved_frames) = play(jitter_s, speed);
            assert!((delay_s - (1.0 / 30.0 + jitter_s)).abs() < 0.01, "{delay_s} at {jitter_s}");
            assert_eq!(starved_frames, 0);
        }
    }
}
