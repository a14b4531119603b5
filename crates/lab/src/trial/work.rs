//! What a run's haulers and miners have done.

use orrery_kernel::{Id, Tick};
use orrery_model::{Event, Trade};
use rustc_hash::FxHashSet;

#[derive(Default)]
pub(super) struct WorkTally {
    /// The last quarter of the run begins here.
    late: Tick,
    miners: FxHashSet<Id>,
    pub loads: u64,
    pub losing_loads: u64,
    pub profit: i64,
    /// This and `late_idle` are summed over the accounts of the last quarter.
    pub late_workers: u64,
    pub late_idle: u64,
    pub ore_sold: u64,
    pub ore_jettisoned: u64,
}

impl WorkTally {
    pub fn new(end: Tick) -> WorkTally {
        WorkTally { late: Tick(end.0 / 4 * 3), ..WorkTally::default() }
    }

    pub fn note(&mut self, now: Tick, event: &Event) {
        match *event {
            Event::Hauled { profit, is_loss, .. } => {
                self.loads += 1;
                self.losing_loads += u64::from(is_loss);
                self.profit += profit;
            }
            Event::Accounts { workers: Some(workers), idle: Some(idle), .. }
                if now >= self.late =>
            {
                self.late_workers += u64::from(workers);
                self.late_idle += u64::from(idle);
            }
            Event::TaskAssigned { ship, trade: Trade::Mine, .. } => _ = self.miners.insert(ship),
            Event::Delivered { ship, units, .. } if self.miners.contains(&ship) => {
                self.ore_sold += units
            }
            Event::Jettisoned { ship, units, .. } if self.miners.contains(&ship) => {
                self.ore_jettisoned += units
            }
            _ => {}
        }
    }
}
