//! Steps the wall clocks, and holds each outage and each failover against the true time.

use std::collections::BTreeMap;
use std::time::Duration;

use orrery_store::{Append, Head, JournalOp};

use crate::lanes::Sabotage;
use crate::simulation::{LEASE, Simulation};
use crate::world::TICK_RATE;

/// An outage is measured before its append is sent, which may then be slow to land.
const TOLERANCE: Duration = Duration::from_secs(1);

/// What has truly happened since the world was last served.
#[derive(Default)]
pub struct Clocks {
    served_at: Duration,
    /// When each append first landed, by its epoch and number.
    first_landings: BTreeMap<(u64, u64), Duration>,
    has_store_stepped: bool,
    has_host_stepped: bool,
    /// What is added to every node's monotonic clock, if that is sabotaged.
    pub leak: Duration,
}

impl Simulation {
    /// Steps the store's clock or the shards' clock. With no shard to witness it, a step of both
    /// cannot be told from an outage, so only one of them steps between two appends.
    pub fn step_clock(&mut self) {
        let size_ms = *self.rng.pick(&[1_500, 20_000, 90_000]);
        let step_ms = if self.chance(0.5) { size_ms } else { -size_ms };
        let is_the_stores = self.chance(0.7);
        if !self.database.has_standby() {
            return;
        }
        if is_the_stores && !self.clocks.has_host_stepped {
            self.database.state().store_offset_ms += step_ms;
            self.clocks.has_store_stepped = true;
        } else if !is_the_stores && !self.clocks.has_store_stepped {
            self.database.state().host_offset_ms += step_ms;
            self.clocks.has_host_stepped = true;
        } else {
            return;
        }
        if self.lanes.sabotage == Sabotage::TrustsWallClock {
            self.clocks.leak += Duration::from_millis(step_ms.max(0) as u64);
        }
        self.checker.count("clock steps");
    }

    /// Checks that no outage in an append is longer than the true downtime. `before` is the head
    /// that the append has just replaced.
    pub fn check_downtime(&mut self, append: &Append, before: &Head) {
        for entry in &append.entries {
            let JournalOp::Outage(outage) = entry.op else { continue };
            self.checker.forget_unshown(outage.from..before.outage_until);
            let ticks = outage.until.0 - outage.from.max(before.outage_until).0;
            let claimed = Duration::from_secs_f64(ticks as f64 * TICK_RATE.dt());
            let truth = self.now - self.clocks.served_at;
            if claimed > truth + TOLERANCE {
                let fault = format!("an outage of {claimed:?} was journalled after only {truth:?}");
                self.checker.fault = Some(fault);
            }
        }
        // An append that a failover took back and that lands again was still served the first time.
        let number = (append.epoch, append.head.appends);
        let served_at = *self.clocks.first_landings.entry(number).or_insert(self.now);
        // A failover may take an append back, and the date before it then counts again.
        if self.database.has_standby() {
            self.clocks.served_at = served_at;
            self.clocks.has_store_stepped = false;
            self.clocks.has_host_stepped = false;
        }
    }

    /// A leader that has died is replaced in good time, whatever the clocks do.
    pub fn expect_failover(&mut self, lost_epoch: u64) {
        self.after(4 * LEASE, move |it| {
            let has_survivor = it.shards.values().any(|shard| !shard.is_draining);
            if has_survivor && it.store.view().unwrap().lease.epoch == lost_epoch {
                it.checker.fault = Some(format!("epoch {lost_epoch} has no successor"));
            }
        });
    }
}
