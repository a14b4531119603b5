//! The clocks that stand still in an outage.

use orrery_kernel::{Outage, Tick};
use serde::{Deserialize, Serialize};

/// The record of how many ticks outages have taken.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Downtime {
    latest: Outage,
    /// The ticks in which the economy stood still, including the whole of the latest outage.
    idle_ticks: u64,
    /// The ticks of all outages, including the whole of the latest.
    #[serde(default)]
    outage_ticks: u64,
}

impl Downtime {
    pub fn note(&mut self, mut outage: Outage) {
        // A real outage can begin within one that the scenario stages. The real one then only
        // prolongs the staged one.
        if outage.from < self.latest.until {
            outage = Outage {
                from: self.latest.until,
                until: outage.until.max(self.latest.until),
                ..self.latest
            };
        }
        self.idle_ticks += if outage.whole_world { 0 } else { outage.until.0 - outage.from.0 };
        self.outage_ticks += outage.until.0 - outage.from.0;
        self.latest = outage;
    }

    /// If `now` is in an outage, the tick at which that outage ends.
    #[inline]
    pub fn live_zones_wait(&self, now: Tick) -> Option<Tick> {
        (now < self.latest.until).then_some(self.latest.until)
    }

    pub fn economy_waits(&self, now: Tick) -> Option<Tick> {
        self.live_zones_wait(now).filter(|_| !self.latest.whole_world)
    }

    /// The time by a clock that stands still in every outage.
    pub fn served_ticks(&self, now: Tick) -> Tick {
        Tick(now.max(self.latest.until).0 - self.outage_ticks)
    }

    pub fn latest_end(&self) -> Tick {
        self.latest.until
    }

    /// The time by the economy's clock, which stands still in an outage unless the whole world goes
    /// on.
    pub fn working_ticks(&self, now: Tick) -> Tick {
        Tick(self.economy_waits(now).unwrap_or(now).0 - self.idle_ticks)
    }

    /// When the economy's clock will read `working`, if there is no other outage.
    pub fn tick_of(&self, working: Tick) -> Tick {
        working.after(self.idle_ticks)
    }
}
