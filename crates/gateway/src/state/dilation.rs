//! Decides which of this shard's zones cannot keep real time, and by how much to slow them.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use orrery_kernel::Id;
use orrery_model::Input;
use orrery_telemetry::log;
use tokio::time::timeout;

use super::Gateway;

/// A worker's costly zones may together take this share of its time.
const MAX_BUSY: f64 = 0.7;
/// A dilated zone speeds up again only if the zones would then fit in this share.
const MAX_BUSY_TO_SPEED_UP: f64 = 0.5;
/// A zone that takes less than this share of a worker's time is not what holds the worker up.
const MIN_BLAMED: f64 = 0.2;
const MAX_FACTOR: u32 = 30;
/// A dilation lapses after this long, unless it is renewed.
const LIFETIME: Duration = Duration::from_secs(10);
const RENEW_AFTER: Duration = Duration::from_secs(3);

/// Remembers the dilations that this shard has journalled, and decides on the next.
pub(crate) struct DilationGovernor {
    tick_rate: f64,
    /// Each zone's factor, and the time when that factor was journalled.
    factors: BTreeMap<Id, (u32, Instant)>,
}

/// A factor that is to be journalled for a zone.
struct Dilation {
    zone: Id,
    factor: u32,
    /// Whether the zone has this factor already.
    is_renewal: bool,
}

impl Gateway {
    /// Takes one worker's long turns, and slows the zones that hold that worker up.
    pub fn dilate(&self, mut turns: Vec<(Id, Duration)>, governor: &mut DilationGovernor) {
        if !self.settings.dilates || !self.has_map() || turns.is_empty() {
            return;
        }
        let map = self.map();
        turns.retain(|&(actor, _)| map.chart.atlas.zone_of_actor(actor).is_some());
        let ticks = self.galaxy.settings().tick_rate().ticks(LIFETIME.as_secs_f64()) as u32;
        for Dilation { zone, factor, is_renewal } in governor.judge(turns, Instant::now()) {
            let shard = self.shard;
            let shard_client = self.shard_client.clone();
            let map = map.clone();
            tokio::spawn(async move {
                let input = Input::Dilate { factor, ticks };
                let Ok(tick) = timeout(LIFETIME, shard_client.journal(zone, &input)).await else {
                    return;
                };
                if is_renewal {
                    return;
                }
                let name = map.chart.atlas.zone_of_actor(zone).map(|it| map.zone_name(it));
                let zone = name.as_deref();
                let tick = tick.0;
                if factor > 1 {
                    log!(WARN, shard, zone, factor, tick, "a zone cannot keep up, and is dilated");
                } else {
                    log!(INFO, shard, zone, tick, "a zone is no longer dilated");
                }
            });
        }
    }
}

impl DilationGovernor {
    pub fn new(tick_rate: u32) -> DilationGovernor {
        DilationGovernor { tick_rate: tick_rate.into(), factors: BTreeMap::new() }
    }

    /// Takes one worker's long turns of zones, and returns the factors to journal.
    fn judge(&mut self, turns: Vec<(Id, Duration)>, now: Instant) -> Vec<Dilation> {
        self.factors.retain(|_, (_, since)| now < *since + LIFETIME);
        let mut by_zone = BTreeMap::<_, Vec<_>>::new();
        for (zone, took) in turns {
            by_zone.entry(zone).or_default().push(took);
        }
        // One or two long turns may be the scheduler's doing, unless they fill the time.
        by_zone.retain(|_, turns| {
            turns.len() > 2 || (turns.len() == 2 && turns.iter().all(|it| it.as_millis() > 100))
        });
        let mut zones = Vec::new();
        let mut loads = Vec::new();
        for (zone, mut turns) in by_zone {
            turns.sort();
            let median = turns[(turns.len() - 1) / 2];
            zones.push(zone);
            loads.push(median.as_secs_f64() * self.tick_rate);
        }
        let needed = factors_to_fit(&loads, MAX_BUSY);
        let comfortable = factors_to_fit(&loads, MAX_BUSY_TO_SPEED_UP);
        let mut changes = Vec::new();
        for (place, zone) in zones.into_iter().enumerate() {
            let (current, since) = self.factors.get(&zone).copied().unwrap_or((1, now));
            let factor = current.min(comfortable[place]).max(needed[place]);
            if factor != current || (factor > 1 && now > since + RENEW_AFTER) {
                self.factors.insert(zone, (factor, now));
                changes.push(Dilation { zone, factor, is_renewal: factor == current });
            }
        }
        changes
    }
}

/// Slows whichever zone takes most, until all the loads fit in `room`. Returns each zone's factor.
fn factors_to_fit(loads: &[f64], room: f64) -> Vec<u32> {
    let mut factors = vec![1; loads.len()];
    loop {
        let share = |place: usize| loads[place] / f64::from(factors[place]);
        let blamed =
            (0..loads.len()).filter(|&it| loads[it] >= MIN_BLAMED && factors[it] < MAX_FACTOR);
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
        let mut governor = DilationGovernor::new(30);
        let start = Instant::now();
        let mut judge = |second, steps_ms: &[u64]| {
            let turns = (1..)
                .zip(steps_ms)
                .flat_map(|(zone, &ms)| [(Id::root(zone), Duration::from_millis(ms)); 3]);
            let changes = governor.judge(turns.collect(), start + Duration::from_secs(second));
            Vec::from_iter(changes.into_iter().map(|it| (it.zone.root_index(), it.factor)))
        };
        assert_eq!(judge(0, &[20, 3]), []);
        assert_eq!(judge(1, &[60, 3]), [(1, 3)]);
        assert_eq!(judge(2, &[38, 3]), [], "it does not flap");
        assert_eq!(judge(5, &[60, 3]), [(1, 3)], "it is renewed");
        assert_eq!(judge(6, &[10, 3]), [(1, 1)]);
        assert_eq!(judge(20, &[10, 3]), []);
        assert!(governor.judge(vec![(Id::root(1), Duration::from_secs(1))], start).is_empty());
    }
}
