//! Divides the map among the factions at the start.

use std::collections::{BTreeSet, VecDeque};

use orrery_kernel::Rng;
use orrery_model::{Chart, ChartUpdate, ConfigError, FactionId, ZoneId};

use super::Founding;

/// The fewest systems to settle for each faction, however few the ships are, so that a faction has
/// room for more than its yard.
const FEWEST_SYSTEMS: usize = 4;
const TRIES: usize = 12;

impl Founding<'_> {
    /// Settles as many systems as the ships can serve, and leaves the rest unowned. Returns each
    /// faction's new systems, nearest to its home first.
    pub(super) fn divide_territory(
        &mut self,
        rng: &mut Rng,
    ) -> Result<Vec<Vec<ZoneId>>, ConfigError> {
        // A home can be boxed in, so the fairest of several tries is kept.
        let blank = self.chart.clone();
        let smallest_share = |territory: &[Vec<ZoneId>]| territory.iter().map(Vec::len).min();
        let mut fairest: Option<(Vec<Vec<ZoneId>>, Chart)> = None;
        for _ in 0..TRIES {
            let territory = self.try_dividing(rng)?;
            let chart = std::mem::replace(&mut self.chart, blank.clone());
            let best_share = fairest.as_ref().and_then(|(best, _)| smallest_share(best));
            if smallest_share(&territory) >= best_share {
                fairest = Some((territory, chart));
            }
        }
        let (territory, chart) = fairest.expect("there were tries");
        for (it, zones) in self.governments.iter_mut().zip(&territory) {
            it.home = Some(zones[0]);
        }
        self.chart = chart;
        Ok(territory)
    }

    fn try_dividing(&mut self, rng: &mut Rng) -> Result<Vec<Vec<ZoneId>>, ConfigError> {
        let economy = &self.settings.economy;
        let atlas = self.chart.atlas.clone();
        let factions = self.governments.len();
        let served = (economy.ships / economy.ships_per_system).max(FEWEST_SYSTEMS * factions);
        let wanted = economy.systems.unwrap_or(served).min(atlas.core().len());
        let named = Vec::from_iter(self.chart.faction_ids().filter_map(|it| self.named_home(it)));
        let centres = if named.is_empty() { vec![*rng.pick(atlas.core())] } else { named.clone() };
        let near =
            atlas.spread_from(&centres).map(|it| it.0).filter(|&zone| atlas.is_in_core(zone));
        let region = BTreeSet::from_iter(near.take(wanted));

        // Each home is as far as can be from those before it, and the first from the centre.
        let mut taken = named;
        let mut homes = Vec::new();
        for owner in self.chart.faction_ids() {
            let is_free =
                |zone: &ZoneId| region.contains(zone) && self.chart.owner(*zone).is_none();
            let starts = if taken.is_empty() { &centres } else { &taken };
            let farthest = || {
                // The search ends with the region, which may be a small part of the map.
                let free_count = region.iter().filter(|zone| is_free(zone)).count();
                let nearest_first = atlas.spread_from(starts).map(|(zone, _)| zone);
                nearest_first.filter(is_free).take(free_count).last()
            };
            let zone =
                self.named_home(owner).or_else(farthest).ok_or_else(|| self.homeless(owner))?;
            self.chart.amend(ChartUpdate::Owner { zone, owner, conquered: None });
            taken.push(zone);
            homes.push(zone);
        }
        Ok(self.grow(&homes, &region))
    }

    fn named_home(&self, faction: FactionId) -> Option<ZoneId> {
        self.governments[faction.index()].home.or_else(|| self.chart.holdings(faction).next())
    }

    fn homeless(&self, faction: FactionId) -> ConfigError {
        let problem =
            format!("`{}` has no home: no system is left for it", self.chart.faction_name(faction));
        ConfigError::new(
            format!("factions.{}", faction.0),
            problem,
            "give it a `home`, or raise `economy.systems`",
        )
    }

    /// Grows each faction's territory from its home. The factions take turns, which evens out their
    /// shares, and each territory stays in one piece.
    fn grow(&mut self, homes: &[ZoneId], region: &BTreeSet<ZoneId>) -> Vec<Vec<ZoneId>> {
        let atlas = self.chart.atlas.clone();
        let around = |zone: ZoneId| {
            atlas.system(zone).exits.iter().copied().filter(|it| region.contains(it))
        };
        let mut claims = Vec::from_iter(
            homes.iter().map(|&home| (vec![home], VecDeque::from_iter(around(home)))),
        );
        while claims.iter().any(|claim| !claim.1.is_empty()) {
            for (owner, (held, border)) in self.chart.faction_ids().zip(&mut claims) {
                if let Some(zone) = std::iter::from_fn(|| border.pop_front())
                    .find(|&it| self.chart.owner(it).is_none())
                {
                    self.chart.amend(ChartUpdate::Owner { zone, owner, conquered: None });
                    held.push(zone);
                    border.extend(around(zone));
                }
            }
        }
        claims.into_iter().map(|claim| claim.0).collect()
    }

    /// The core in a random order, but with the systems that border an enemy first, and the unowned
    /// ones last.
    pub(super) fn most_contested(&self, rng: &mut Rng) -> Vec<ZoneId> {
        let mut zones = self.chart.atlas.core().to_vec();
        rng.shuffle(&mut zones);
        zones.sort_by_cached_key(|&zone| {
            (self.enemy_beside(zone).is_none(), self.chart.owner(zone).is_none())
        });
        zones
    }

    pub(super) fn enemy_beside(&self, zone: ZoneId) -> Option<FactionId> {
        let chart = &self.chart;
        let owner = self.chart.owner(zone)?;
        chart
            .atlas
            .system(zone)
            .entrances
            .iter()
            .filter_map(|&it| chart.owner(it))
            .find(|&it| chart.are_hostile(owner, it))
    }
}
