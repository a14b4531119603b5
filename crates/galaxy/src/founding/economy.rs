//! Stations, corporations, navies, and the live zones that they fight over.

use std::f64::consts::TAU;

use orrery_kernel::{Id, Rng, Sum, Tick};
use orrery_model::{
    ChartUpdate, ConfigError, FactionId, Goods, Name, PackedShip, StationId, StationSite, Trade,
    Vec2, ZoneId,
};
use orrery_zone::Station;

use super::Founding;
use crate::Actor;
use crate::apportion::Apportioner;
use crate::corporation::Corporation;

/// The least and the most that a store starts with, as shares of its capacity.
const FIRST_FILL: (f64, f64) = (0.3, 0.9);

impl Founding<'_> {
    pub(super) fn settle_factions(&mut self) -> Result<(), ConfigError> {
        let settings = self.settings;
        let mut rng = self.genesis.rng("factions");
        let has_economy = settings.economy.ships > 0;
        if has_economy {
            let territory = self.divide_territory(&mut rng)?;
            self.build_stations(&territory, &mut rng);
        }
        let mut fronts =
            if settings.galaxy.live > 0 { self.most_contested(&mut rng) } else { Vec::new() };
        fronts.retain(|zone| !self.zones[zone.index()].is_pinned());
        fronts.truncate(settings.galaxy.live);
        for zone in &fronts {
            self.zones[zone.index()].pin(settings.systems.rally());
        }
        if has_economy {
            // This has random numbers of its own, so that the number of live zones changes little
            // else.
            self.equip_factions(&fronts, &mut self.genesis.rng("economy"));
        }
        Ok(())
    }

    /// Builds a station in each settled system that has none. The home station comes first, then
    /// the faction's own list, and then kinds by their shares.
    fn build_stations(&mut self, territory: &[Vec<ZoneId>], rng: &mut Rng) {
        let settings = self.settings;
        let plants = &self.galaxy.industry().plants;
        let mut apportioner =
            Apportioner::new(plants.iter().map(|(kind, plant)| (kind, plant.share)));
        for (zones, faction) in territory.iter().zip(&settings.factions) {
            let bare = Vec::from_iter(
                zones.iter().copied().filter(|&it| self.chart.claim(it).stations.is_empty()),
            );
            let first = (bare.first() == zones.first()).then_some(&settings.economy.home_station);
            let listed = faction
                .infrastructure
                .iter()
                .flat_map(|(kind, &count)| std::iter::repeat_n(kind, count));
            let mut kinds = Vec::from_iter(first.into_iter().chain(listed));
            for kind in &kinds {
                apportioner.count(kind);
            }
            let named = kinds.len();
            kinds.extend((named..bare.len()).map_while(|_| apportioner.deal()));
            rng.shuffle(&mut kinds[named..]);
            // A list that is longer than the territory puts more than one station in a system.
            for (kind, &zone) in kinds.into_iter().zip(bare.iter().chain(zones.iter().cycle())) {
                self.build_station(zone, kind, rng);
            }
        }
    }

    /// Builds a station in a system, which must have an owner.
    pub(super) fn build_station(&mut self, zone: ZoneId, kind: &Name, rng: &mut Rng) {
        let plant = &self.galaxy.industry().plants[kind];
        let mut stock = Goods::default();
        for store in &plant.stores {
            stock.put(
                &store.good,
                (plant.capacity as f64 * rng.between(FIRST_FILL.0, FIRST_FILL.1)) as u64,
            );
        }
        self.genesis.totals().ledger.goods_produced.add(&stock);
        let id = StationId(self.chart.stations.len() as u32);
        let owner = self.chart.owner(zone).expect("it is claimed");
        let kind = kind.clone();
        let security = self.settings.stations.security;
        self.chart.amend(ChartUpdate::Station(StationSite::new(zone, owner, kind, security)));
        self.zones[zone.index()].add_station(Station::new(id, stock, Tick(0)));
    }

    /// Splits the ships among the factions, in proportion to their systems.
    fn equip_factions(&mut self, fronts: &[ZoneId], rng: &mut Rng) {
        let settings = self.settings;
        let mut systems_so_far = 0;
        let holdings = |faction| Vec::from_iter(self.chart.holdings(faction));
        let all = Vec::from_iter(self.chart.faction_ids().map(holdings));
        let owned: usize = all.iter().map(Vec::len).sum();
        let mut trades =
            Apportioner::new(Trade::ALL.map(|trade| (trade, settings.trades[trade].share)));
        for (faction, zones) in self.chart.faction_ids().zip(&all) {
            let before = settings.economy.ships * systems_so_far / owned;
            systems_so_far += zones.len();
            let ships = settings.economy.ships * systems_so_far / owned - before;
            let listed = &settings.factions[faction.index()];
            let warships =
                (ships as f64 * listed.navy_share.unwrap_or(settings.navy.share)).round() as usize;
            self.governments[faction.index()].treasury.credits =
                self.mint(settings.economy.credits_per_system * zones.len() as u64);
            self.raise_navy(faction, warships, zones, fronts, rng);
            let mut own_trades = listed.trade_shares.clone().map(Apportioner::new);
            let trades = own_trades.as_mut().unwrap_or(&mut trades);
            let mut civilians = Vec::from_iter((warships..ships).map_while(|_| trades.deal()));
            civilians.sort_unstable();
            self.incorporate(faction, &civilians, zones, rng);
        }
    }

    /// Forms a faction's squadrons. Each live zone on a front starts with a squadron of either
    /// side.
    fn raise_navy(
        &mut self,
        faction: FactionId,
        ships: usize,
        zones: &[ZoneId],
        fronts: &[ZoneId],
        rng: &mut Rng,
    ) {
        let navy_designs = self.settings.navy_designs_of(&self.chart.factions[faction.index()]);
        let settings = &self.settings.navy;
        let government = self.chart.government(faction);
        let sides = |&zone: &ZoneId| [self.chart.owner(zone), self.enemy_beside(zone)];
        let posts =
            Vec::from_iter(fronts.iter().copied().filter(|it| sides(it).contains(&Some(faction))));
        let rest = self.genesis.tick_rate().ticks(settings.rest.0) as usize;
        for (index, first) in (0..ships).step_by(settings.squadron_ships).enumerate() {
            let drawn = *rng.pick(zones);
            let rested = rng.below(rest + 1);
            let (zone, rested) = posts.get(index).map_or((drawn, rested), |&post| (post, rest));
            let designs =
                navy_designs.iter().cycle().take(settings.squadron_ships.min(ships - first));
            let members = designs
                .map(|design| self.commission(government, faction, design, zone, rng))
                .collect();
            self.governments[faction.index()].navy.form(members, zone, Tick(rested as u64));
        }
        let navy = &mut self.governments[faction.index()].navy;
        navy.full_size = ships as f64 / self.chart.share_of(faction);
        navy.targets = posts;
        self.chart.amend(ChartUpdate::Warships { faction, count: ships as u32 });
    }

    /// Deals the ships of each trade to the faction's corporations in turn.
    fn incorporate(
        &mut self,
        faction: FactionId,
        ships: &[Trade],
        zones: &[ZoneId],
        rng: &mut Rng,
    ) {
        let settings = self.settings;
        let count = self.settings.economy.corporations_per_faction;
        for first in 0..count.min(ships.len()) {
            let id = self.genesis.reserve();
            let mut corporation = Corporation::new(faction, self.chart.share_of(faction));
            for &trade in ships[first..].iter().step_by(count) {
                let zone = *rng.pick(zones);
                let ship = self.commission(id, faction, &settings.trades[trade].design, zone, rng);
                corporation.found_with(ship, trade, zone);
                corporation.treasury.credits += self.mint(settings.economy.credits_per_ship);
            }
            self.chart.factions[faction.index()].corporations.push(id);
            self.genesis.add(id, Actor::Corporation(Box::new(corporation)));
            self.genesis.start(id, Tick(0));
        }
    }

    fn commission(
        &mut self,
        owner: Id,
        faction: FactionId,
        design: &Name,
        zone: ZoneId,
        rng: &mut Rng,
    ) -> Id {
        let ship = PackedShip { owner: Some(owner), ..self.build(owner, design, faction) };
        let id = ship.id;
        self.leave_at_rim(ship, zone, rng);
        id
    }

    pub(super) fn leave_at_rim(&mut self, ship: PackedShip, zone: ZoneId, rng: &mut Rng) {
        let distance = self.settings.systems.radius_m * rng.between(0.9, 1.0);
        self.zones[zone.index()].add_ship(ship, Vec2::from_angle(rng.between(0.0, TAU)) * distance);
    }
}
