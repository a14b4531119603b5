//! What a faction owns and borders. This is worked out again when the chart changes, and is never
//! saved.

use std::collections::BTreeSet;
use std::sync::Arc;

use orrery_model::{Chart, FactionId, StationId, ZoneId};

use crate::Galaxy;
use crate::board::Demand;

/// One faction's position on the chart. Each list of systems is ascending.
pub(crate) struct Borders {
    /// The chart's version when the demands' trips were last forgotten.
    version: u64,
    territory_version: u64,
    pub holdings: Vec<ZoneId>,
    /// The faction's systems that border an enemy.
    pub fronts: Vec<ZoneId>,
    /// The enemies' systems that the faction borders.
    pub objectives: Vec<ZoneId>,
    /// The unowned systems that the faction borders.
    pub wilds: Vec<ZoneId>,
    pub neighbours: BTreeSet<FactionId>,
    /// The jumps from each of the faction's systems to its home, added up.
    pub jumps_from_home: u64,
    pub stations: Vec<StationId>,
    pub has_yard: bool,
    /// The faction's mines, each with the capacity of its stores.
    pub mines: Vec<(StationId, u64)>,
    pub demands: Vec<Demand>,
}

impl Borders {
    pub fn of(faction: FactionId, home: Option<ZoneId>, galaxy: &Galaxy, chart: &Chart) -> Borders {
        let holdings = Vec::from_iter(chart.holdings(faction));
        let atlas = &chart.atlas;
        let is_enemys =
            |zone: &ZoneId| chart.owner(*zone).is_some_and(|it| chart.are_hostile(it, faction));
        let exits = holdings.iter().flat_map(|&zone| atlas.system(zone).exits.iter().copied());
        let beyond = BTreeSet::from_iter(exits.filter(|&zone| atlas.is_in_core(zone)));
        let jumps_to = |home| atlas.total_jumps(&holdings.iter().copied().collect(), home);
        let stations = Vec::from_iter(
            holdings.iter().flat_map(|&zone| chart.claim(zone).stations.iter().copied()),
        );
        let plants = stations.iter().map(|&it| (it, galaxy.plant(it, chart)));
        Borders {
            version: chart.version(),
            territory_version: chart.territory_version(),
            fronts: holdings
                .iter()
                .copied()
                .filter(|&it| atlas.system(it).entrances.iter().any(is_enemys))
                .collect(),
            objectives: beyond.iter().copied().filter(is_enemys).collect(),
            wilds: beyond.iter().copied().filter(|&zone| chart.owner(zone).is_none()).collect(),
            neighbours: beyond
                .iter()
                .filter_map(|&zone| chart.owner(zone))
                .filter(|&it| it != faction)
                .collect(),
            jumps_from_home: home.map_or(0, jumps_to),
            has_yard: plants.clone().any(|it| it.1.is_yard),
            mines: plants
                .filter(|it| it.1.is_mine())
                .map(|(it, plant)| (it, plant.capacity))
                .collect(),
            demands: stations.iter().flat_map(|&it| Demand::all_of(it, galaxy, chart)).collect(),
            holdings,
            stations,
        }
    }

    /// Catches up with the chart's tolls, blockades and sieges. Returns false if the borders must be
    /// worked out afresh, since more has changed or a copy of the government shares them.
    pub fn catch_up(self: &mut Arc<Borders>, chart: &Chart) -> bool {
        if self.version == chart.version() {
            return true;
        }
        let is_current = self.territory_version == chart.territory_version();
        let Some(borders) = Arc::get_mut(self).filter(|_| is_current) else { return false };
        borders.version = chart.version();
        borders.demands.iter_mut().for_each(Demand::forget_trips);
        true
    }
}
