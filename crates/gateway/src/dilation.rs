//! Decides which of this shard's zones cannot keep real time, and by how much to slow them.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use orrery_kernel::Id;

/// Of a worker's time, what its costly zones may take together, and what they must fit in before one speeds up again.
const MAX_BUSY: f64 = 0.7;
const EASY: f64 = 0.5;
/// A zone that takes less of a worker than this is not what holds it up.
const MIN_BLAMED: f64 = 0.2;
const MAX_FACTOR: u32 = 30;
/// A dilation lapses unless it is renewed.
pub(crate) const LASTS: Duration = Duration::from_secs(10);
const RENEW_AFTER: Duration = Duration::from_secs(3);

pub(crate) struct Governor {
    tick_rate: f64,
    /// Each with when it was journalled.
    factors: BTreeMap<Id, (u32, Instant)>,
}

impl Governor {
    pub fn new(tick_rate: u32) -> Governor {
        Governor { tick_rate: tick_rate.into(), factors: BTreeMap::new() }
    }

    /// Takes one worker's long turns of zones, and returns the factors to journal.
    pub fn judge(&mut self, turns: Vec<(Id, Duration)>, now: Instant) -> Vec<(Id, u32)> {
        self.factors.retain(|_, it| now < it.1 + LASTS);
        let mut by_zone = BTreeMap::<_, Vec<_>>::new();
        for (zone, took) in turns {
            by_zone.entry(zone).or_default().push(took);
        }
        // One or two long turns may be the scheduler's doing, unless they fill the time.
        by_zone.retain(|_, turns| {
            turns.len() > 2 || (turns.len() == 2 && turns.iter().all(|it| it.as_millis() > 100))
        });
        let load = |(zone, mut turns): (Id, Vec<Duration>)| {
            turns.sort();
            (zone, turns[(turns.len() - 1) / 2].as_secs_f64() * self.tick_rate)
        };
        let loads = Vec::from_iter(by_zone.into_iter().map(load));
        let needed = fit(&loads, MAX_BUSY);
        let comfortable = fit(&loads, EASY);
        let mut changes = Vec::new();
        for (place, &(zone, _)) in loads.iter().enumerate() {
            let (current, since) = self.factors.get(&zone).copied().unwrap_or((1, now));
            let factor = current.min(comfortable[place]).max(needed[place]);
            if factor != current || (factor > 1 && now > since + RENEW_AFTER) {
                self.factors.insert(zone, (factor, now));
                changes.push((zone, factor));
            }
        }
        changes
    }
}

/// Slows whichever zone takes most, until all fit.
fn fit(loads: &[(Id, f64)], room: f64) -> Vec<u32> {
    let mut factors = vec![1; loads.len()];
    loop {
        let share = |place: usize| loads[place].1 / f64::from(factors[place]);
        let blamed =
            (0..loads.len()).filter(|&it| loads[it].1 >= MIN_BLAMED && factors[it] < MAX_FACTOR);
        match blamed.max_by(|&a, &b| share(a).total_cmp(&share(b))) {
            Some(worst) if (0..loads.len()).map(share).sum::<f64>() > room => factors[worst] += 1,
            _ => return factors,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_zone_that_cannot_keep_up_is_slowed_and_not_for_ever() {
        let mut governor = Governor::new(30);
        let start = Instant::now();
        let mut judge = |second, steps_ms: &[u64]| {
            let turns = (1..)
                .zip(steps_ms)
                .flat_map(|(zone, &ms)| [(Id::root(zone), Duration::from_millis(ms)); 3]);
            let changes = governor.judge(turns.collect(), start + Duration::from_secs(second));
            Vec::from_iter(changes.into_iter().map(|(zone, factor)| (zone.root_index(), factor)))
        };
        assert_eq!(judge(0, &[20, 3]), []);
        assert_eq!(judge(1, &[60, 3]), [(1, 3)]);
        assert_eq!(judge(2, &[38, 3]), [], "it does not flap");
        assert_eq!(judge(5, &[60, 3]), [(1, 3)], "it is renewed");
        assert_eq!(judge(6, &[10, 3]), [(1, 1)]);
        assert_eq!(judge(20, &[10, 3]), []);
        assert_eq!(governor.judge(vec![(Id::root(1), Duration::from_secs(1))], start), []);
    }
}
