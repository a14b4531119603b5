//! The systems in which a faction's ships have lately come to harm.

use std::collections::BTreeMap;

use orrery_kernel::Tick;
use orrery_model::{Chart, FactionId, Routing, Turn, ZoneId};
use serde::{Deserialize, Serialize};

use crate::Settings;

/// Every job carries the list, and every detour is searched with it.
const MAX_DANGERS: usize = 8;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Dangers(BTreeMap<ZoneId, Danger>);

#[derive(Clone, Serialize, Deserialize)]
struct Danger {
    until: Tick,
    /// The enemy's armed ships that were seen there.
    raiders: u32,
}

impl Dangers {
    pub fn note(&mut self, zone: ZoneId, raiders: u32, settings: &Settings, turn: &Turn) {
        let until = turn.in_seconds(settings.jobs.danger_lasts.0);
        self.0.insert(zone, Danger { until, raiders });
        if self.0.len() > MAX_DANGERS {
            let (&oldest, _) =
                self.0.iter().min_by_key(|(_, danger)| danger.until).expect("there are many");
            self.0.remove(&oldest);
        }
    }

    pub fn forget_old(&mut self, now: Tick) {
        self.0.retain(|_, danger| now < danger.until);
    }

    /// The most raiders in any system that a worker cannot avoid on its way.
    pub fn raiders_between(
        &self,
        from: ZoneId,
        to: ZoneId,
        faction: FactionId,
        chart: &Chart,
    ) -> u32 {
        let wary = wary_routing(self.zones(), to);
        let route = chart
            .route(from, to, faction, &wary)
            .or_else(|| chart.route(from, to, faction, &Routing::CIVILIAN));
        let zones = route.into_iter().flatten().chain([from]);
        zones.filter_map(|zone| self.0.get(&zone)).map(|danger| danger.raiders).max().unwrap_or(0)
    }

    pub fn has(&self, zone: ZoneId) -> bool {
        self.0.contains_key(&zone)
    }

    pub fn zones(&self) -> impl Iterator<Item = ZoneId> {
        self.0.keys().copied()
    }
}

/// How a worker goes to `to` without passing through the dangerous systems.
pub(crate) fn wary_routing(dangers: impl Iterator<Item = ZoneId>, to: ZoneId) -> Routing {
    Routing { avoid: dangers.filter(|&zone| zone != to).collect(), ..Routing::CIVILIAN }
}
