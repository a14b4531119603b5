//! Stations, corporations, their ships, and the fronts that they fight over.

use std::f64::consts::TAU;

use orrery_kernel::{Dice, Id, Sum};
use orrery_model::{FactionId, Goods, Name, StationId, StationSite, Vec2, ZoneId};
use orrery_zone::Station;

use super::Founding;
use super::territory::Territory;
use crate::Actor;
use crate::corporation::{Corporation, Patrol};

impl Founding<'_> {
    pub(super) fn settle_factions(&mut self) {
        let (settings, mut dice) = (self.settings, self.genesis.dice("factions"));
        if settings.economy.ships == 0 && settings.galaxy.live == 0 {
            return;
        }
        let factions = settings.factions.len().min(self.chart.atlas.core().len());
        let territory = Territory::divide(&self.chart.atlas, factions, &mut dice);

        let mut fronts = territory.most_contested(&self.chart, &mut dice);
        fronts.retain(|zone| !self.zones[zone.index()].is_pinned());
        fronts.truncate(settings.galaxy.live);
        for zone in &fronts {
            self.zones[zone.index()].pin(settings.systems.rally());
        }
        if settings.economy.ships > 0 {
            // Dice of their own, so that the number of live zones changes nothing else.
            let mut dice = self.genesis.dice("economy");
            self.build_stations(&territory, &mut dice);
            self.incorporate(&territory, &fronts, &mut dice);
        }
    }

    /// One in each owned system. It makes one good, and uses some of the others.
    fn build_stations(&mut self, territory: &Territory, dice: &mut Dice) {
        let (atlas, rates) = (self.chart.atlas.clone(), &self.settings.stations);
        let mut goods: Vec<&Name> = self.galaxy.haul_units.keys().collect();
        for &zone in atlas.core() {
            dice.shuffle(&mut goods);
            let produces = goods[0].clone();
            let consumes: Vec<Name> =
                goods[1..].iter().take(rates.goods_consumed).map(|&g| g.clone()).collect();
            let mut stock = Goods::default();
            stock.put(&produces, rates.store_units);
            consumes
                .iter()
                .for_each(|good| stock.put(good, dice.below(rates.store_units as usize) as u64));
            self.genesis.totals().ledger.goods_produced.add(&stock);

            let id = StationId(self.chart.stations.len() as u32);
            let owner = territory.owner(zone).expect("the core is owned");
            self.chart.stations.push(StationSite {
                zone,
                owner,
                produces: produces.clone(),
                security: rates.security,
            });
            self.zones[zone.index()].add_station(Station::new(id, produces, consumes, stock));
        }
    }

    /// Splits each faction's systems among its corporations, and the ships in proportion.
    fn incorporate(&mut self, territory: &Territory, fronts: &[ZoneId], dice: &mut Dice) {
        let (economy, all_zones) = (&self.settings.economy, self.chart.atlas.core().len());
        let mut zones_so_far = 0;
        for (faction, holdings) in (0..).map(FactionId).zip(&territory.holdings) {
            let involved = |zone: &&ZoneId| {
                let owner = territory.owner(**zone).expect("fronts are in the core");
                owner == faction || self.chart.are_hostile(owner, faction)
            };
            let fronts: Vec<_> = fronts.iter().filter(involved).copied().collect();
            for zones in holdings.chunks(holdings.len().div_ceil(economy.corporations_per_faction))
            {
                let before = economy.ships * zones_so_far / all_zones;
                zones_so_far += zones.len();
                let ships = economy.ships * zones_so_far / all_zones - before;
                let clients: Vec<_> =
                    zones.iter().flat_map(|&z| self.chart.stations_in(z)).collect();
                self.equip(Corporation::new(faction, &clients, fronts.clone()), zones, ships, dice);
            }
        }
    }

    fn equip(
        &mut self,
        mut corporation: Corporation,
        zones: &[ZoneId],
        ships: usize,
        dice: &mut Dice,
    ) {
        let (economy, id, faction) =
            (&self.settings.economy, self.genesis.reserve(), corporation.faction);
        corporation.treasury = economy.credits_per_ship * ships as u64;
        self.genesis.totals().ledger.credits_founding += corporation.treasury;

        let warships = (ships as f64 * economy.warship_share) as usize;
        for _ in warships..ships {
            let zone = *dice.pick(zones);
            corporation.add_hauler(self.commission(id, faction, &economy.hauler, zone, dice), zone);
        }
        for first in (0..warships).step_by(economy.patrol_ships) {
            let (zone, size) = (*dice.pick(zones), economy.patrol_ships.min(warships - first));
            let designs = economy.warships.iter().cycle().take(size);
            let members = designs.map(|design| self.commission(id, faction, design, zone, dice));
            corporation.add_patrol(Patrol::new(members.collect(), zone));
        }
        self.coordinator.corporations.push(id);
        self.genesis.add(id, Actor::Corporation(Box::new(corporation)));
    }

    /// Builds a corporation's ship, and leaves it near the rim of a system.
    fn commission(
        &mut self,
        owner: Id,
        faction: FactionId,
        design: &Name,
        zone: ZoneId,
        dice: &mut Dice,
    ) -> Id {
        let mut ship = self.build(owner, design, faction);
        ship.corporation = Some(owner);
        let (id, distance) = (ship.id, self.settings.systems.radius_m * dice.between(0.9, 1.0));
        self.zones[zone.index()]
            .add_ship(ship, Vec2::from_angle(dice.between(0.0, TAU)) * distance);
        id
    }
}
