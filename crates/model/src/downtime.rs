use orrery_kernel::{Outage, Tick};
use serde::{Deserialize, Serialize};

/// What outages have cost.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Downtime {
    latest: Outage,
    /// In which the economy stood still, the latest outage's included.
    idle_ticks: u64,
    /// Of all outages, the latest included.
    #[serde(default)]
    outage_ticks: u64,
}

impl Downtime {
    pub fn note(&mut self, mut outage: Outage) {
        // A real one can fall within one that the scenario stages. It then only prolongs that.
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

    /// The end of the outage that `now` is in.
    #[inline]
    pub fn live_zones_wait(&self, now: Tick) -> Option<Tick> {
        (now < self.latest.until).then_some(self.latest.until)
    }

    pub fn economy_waits(&self, now: Tick) -> Option<Tick> {
        self.live_zones_wait(now).filter(|_| !self.latest.whole_world)
    }

    /// A clock that stands still in every outage.
    pub fn served_ticks(&self, now: Tick) -> Tick {
        Tick(now.max(self.latest.until).0 - self.outage_ticks)
    }

    pub fn latest_end(&self) -> Tick {
        self.latest.until
    }

    /// The economy's own clock.
    pub fn working_ticks(&self, now: Tick) -> Tick {
        Tick(self.economy_waits(now).unwrap_or(now).0 - self.idle_ticks)
    }

    /// When the economy's clock will read `working`, if there is no other outage.
    pub fn tick_of(&self, working: Tick) -> Tick {
        working.after(self.idle_ticks)
    }
}
