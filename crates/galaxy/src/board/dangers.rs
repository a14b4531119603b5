//! The systems in which a faction's ships have lately come to harm.

use std::collections::BTreeMap;

use orrery_kernel::Tick;
use orrery_model::{Turn, ZoneId};
use serde::{Deserialize, Serialize};

use crate::Settings;

/// Every job carries the list, and every detour is searched with it.
const MAX_DANGERS: usize = 8;

/// Each system has the tick until which it is feared.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Dangers(BTreeMap<ZoneId, Tick>);

impl Dangers {
    pub fn note(&mut self, zone: ZoneId, settings: &Settings, turn: &Turn) {
        self.0.insert(zone, turn.in_seconds(settings.jobs.danger_lasts.0));
        if self.0.len() > MAX_DANGERS {
            let (&oldest, _) =
                self.0.iter().min_by_key(|(_, until)| **until).expect("there are many");
            self.0.remove(&oldest);
        }
    }

    pub fn forget_old(&mut self, now: Tick) {
        self.0.retain(|_, until| now < *until);
    }

    pub fn has(&self, zone: ZoneId) -> bool {
        self.0.contains_key(&zone)
    }

    pub fn zones(&self) -> impl Iterator<Item = ZoneId> {
        self.0.keys().copied()
    }
}
