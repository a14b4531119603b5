//! Who starts where.

use orrery_kernel::Dice;
use orrery_model::{Atlas, Chart, FactionId, ZoneId};

pub(super) struct Territory {
    /// By faction: its systems, nearest to its home first.
    pub holdings: Vec<Vec<ZoneId>>,
    /// By zone. Only the core is owned.
    owners: Vec<Option<FactionId>>,
}

impl Territory {
    /// Each home is as far as can be from those before it, and owns what is nearest to it.
    pub fn divide(atlas: &Atlas, factions: usize, dice: &mut Dice) -> Territory {
        let in_core = |(zone, _): &(ZoneId, usize)| atlas.core().binary_search(zone).is_ok();
        let mut homes = vec![*dice.pick(atlas.core())];
        while homes.len() < factions {
            let farthest = atlas.spread_from(&homes).filter(in_core).last();
            homes.push(farthest.expect("the core holds the homes").0);
        }
        // Taking turns evens out the shares: a home at the map's end would else get scraps.
        let mut claims: Vec<_> =
            homes.iter().map(|&home| atlas.spread_from(&[home]).filter(in_core)).collect();
        let mut territory = Territory {
            holdings: vec![Vec::new(); factions],
            owners: vec![None; atlas.systems().len()],
        };
        for faction in (0..factions).cycle().take(atlas.core().len()) {
            let free = claims[faction].find(|(zone, _)| territory.owners[zone.index()].is_none());
            let (zone, _) = free.expect("every system of the core reaches every other");
            territory.owners[zone.index()] = Some(FactionId(faction as u16));
            territory.holdings[faction].push(zone);
        }
        territory
    }

    pub fn owner(&self, zone: ZoneId) -> Option<FactionId> {
        self.owners[zone.index()]
    }

    /// The core in a random order, but with systems that border an enemy first.
    pub fn most_contested(&self, chart: &Chart, dice: &mut Dice) -> Vec<ZoneId> {
        let borders_an_enemy = |zone: ZoneId| {
            let mut neighbours =
                chart.atlas.system(zone).exits.iter().filter_map(|&next| self.owner(next));
            self.owner(zone).is_some_and(|us| neighbours.any(|them| chart.are_hostile(us, them)))
        };
        let mut zones = chart.atlas.core().to_vec();
        dice.shuffle(&mut zones);
        zones.sort_by_key(|&zone| !borders_an_enemy(zone));
        zones
    }
}
