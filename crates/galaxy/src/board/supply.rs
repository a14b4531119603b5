//! Shortages, and the hauls and mining that meet them.

use std::collections::BinaryHeap;
use std::sync::OnceLock;

use orrery_kernel::Tick;
use orrery_model::{Chart, FactionId, Mail, Name, Routing, StationId, Trade, Turn, Work};
use orrery_zone::StoreRole;
use serde::{Deserialize, Serialize};

use super::{Board, GovernmentContext, URGENT};
use crate::Galaxy;

/// What a board last heard from one station, and what it has booked there since.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct StationListing {
    /// The station's stores. The list is empty until the station has reported.
    lines: Vec<StockLine>,
    heard: Tick,
    is_asked: bool,
    miners: u64,
}

#[derive(Clone, Serialize, Deserialize)]
struct StockLine {
    good: Name,
    stock: u64,
    /// The units that are on their way to the station if it uses the good, and otherwise those that
    /// are promised from it.
    booked: u64,
}

impl StationListing {
    pub fn update(&mut self, stock: Vec<(Name, u64)>, now: Tick) {
        self.heard = now;
        self.is_asked = false;
        for (good, stock) in stock {
            match self.line(&good) {
                Some(line) => line.stock = stock,
                None => self.lines.push(StockLine { good, stock, booked: 0 }),
            }
        }
    }

    fn line(&mut self, good: &Name) -> Option<&mut StockLine> {
        self.lines.iter_mut().find(|line| line.good == *good)
    }

    fn ask(&mut self, station: StationId, turn: &mut Turn) {
        if !std::mem::replace(&mut self.is_asked, true) {
            turn.send(turn.chart().station(station).zone.actor(), Mail::AskReport(station));
        }
    }
}

/// A store of one of the faction's stations that hauls must fill. It is worked out from the chart.
pub(crate) struct Demand {
    station: StationId,
    good: Name,
    capacity: u64,
    /// The nearest stations that sell the good and will deal with the faction.
    suppliers: OnceLock<Vec<Supplier>>,
}

struct Supplier {
    station: StationId,
    capacity: u64,
    /// The trip from this supplier, which is planned only once it has something to send. The inner
    /// `None` means that there is no route.
    trip: OnceLock<Option<SupplyTrip>>,
}

#[derive(Clone, Copy)]
struct SupplyTrip {
    jumps: u64,
    /// The tolls there and back.
    tolls: u64,
}

impl Demand {
    pub fn all_of(
        station: StationId,
        galaxy: &Galaxy,
        chart: &Chart,
    ) -> impl Iterator<Item = Demand> {
        let plant = galaxy.plant(station, chart);
        let used = plant.stores.iter().filter(|store| store.role == StoreRole::Used);
        used.map(move |store| {
            let good = store.good.clone();
            let capacity = plant.capacity;
            let suppliers = Default::default();
            Demand { station, good, capacity, suppliers }
        })
    }

    fn suppliers(&self, faction: FactionId, galaxy: &Galaxy, chart: &Chart) -> &[Supplier] {
        self.suppliers.get_or_init(|| {
            let jobs = &galaxy.settings().jobs;
            let home = [chart.station(self.station).zone];
            let near = chart.atlas.spread_from(&home).take(jobs.search_systems);
            let stations = near
                .flat_map(|(zone, _)| &chart.claim(zone).stations)
                .map(|&it| (it, galaxy.plant(it, chart)));
            let sellers = stations
                .filter(|(it, plant)| plant.sells(&self.good) && chart.may_dock(faction, *it));
            sellers
                .take(jobs.suppliers)
                .map(|(station, plant)| Supplier {
                    station,
                    capacity: plant.capacity,
                    trip: OnceLock::new(),
                })
                .collect()
        })
    }
}

/// What a supplier could send.
struct Offer {
    origin: StationId,
    units: u64,
    jumps: u64,
    /// The cost of one load, including its time and its tolls.
    cost: f64,
}

impl Board {
    /// The units that a store has room for, less those that are on their way.
    fn shortage(&self, demand: &Demand) -> u64 {
        let listing = self.listings.get(&demand.station);
        let line = listing.and_then(|it| it.lines.iter().find(|line| line.good == demand.good));
        line.map_or(0, |line| demand.capacity.saturating_sub(line.stock + line.booked))
    }

    /// The good that the faction's stations lack most, if their stores of it are nearly empty.
    pub fn scarcest<'d>(&self, demands: &'d [Demand], galaxy: &Galaxy) -> Option<&'d Name> {
        let emptiness = |good: &Name| {
            let stores = demands.iter().filter(|it| it.good == *good);
            let (short, room) =
                stores.fold((0, 0), |sum, it| (sum.0 + self.shortage(it), sum.1 + it.capacity));
            URGENT * short / room.max(1)
        };
        let (level, good) =
            galaxy.designs().goods.keys().map(|good| (emptiness(good), good)).max()?;
        let is_scarce =
            level as f64 > URGENT as f64 * (1.0 - galaxy.settings().market.reorder_level);
        demands.iter().map(|it| &it.good).find(|&it| is_scarce && it == good)
    }

    /// Posts hauls, for the emptiest stores first.
    pub(super) fn post_hauls(&mut self, context: &mut GovernmentContext) {
        if !self.has_applicant(Trade::Haul) {
            return;
        }
        let demands = &context.borders.demands;
        let galaxy = context.galaxy;
        let chart = context.turn.chart();
        let loads = galaxy.settings().jobs.loads_per_haul;
        let faction = context.treasury.faction;
        // A store smaller than a haul is worth filling once it is half empty.
        let lot = |demand: &Demand| {
            (galaxy.haul_units[&demand.good] * loads).min(demand.capacity.div_ceil(2)).max(1)
        };
        let need = |board: &Board, index: usize| {
            let demand = &demands[index];
            let short = board.shortage(&demands[index]);
            (short > 0 && short >= lot(demand)).then(|| (URGENT * short / demand.capacity, index))
        };
        let mut needs =
            BinaryHeap::from_iter((0..demands.len()).filter_map(|index| need(self, index)));
        while self.has_applicant(Trade::Haul)
            && let Some((priority, index)) = needs.pop()
        {
            let demand = &demands[index];
            if chart.is_closed(chart.station(demand.station).zone, faction, false) {
                continue;
            }
            let Some(Offer { origin, units, jumps, .. }) =
                self.best_offer(demand, lot(demand), context)
            else {
                continue;
            };
            let destination = demand.station;
            let good = demand.good.clone();
            for station in [origin, destination] {
                self.listings
                    .get_mut(&station)
                    .and_then(|it| it.line(&good))
                    .expect("it has reported")
                    .booked += units;
            }
            let trips = units.div_ceil(galaxy.haul_units[&good].max(1));
            self.post(
                Work::Haul { origin, destination, good, units },
                priority,
                trips * (jumps + 1),
                context,
            );
            needs.extend(need(self, index));
        }
    }

    /// Finds the supplier that can meet a demand most cheaply. This also asks for new reports from
    /// suppliers whose last is old.
    fn best_offer(
        &mut self,
        demand: &Demand,
        wanted: u64,
        context: &mut GovernmentContext,
    ) -> Option<Offer> {
        let galaxy = context.galaxy;
        let faction = context.treasury.faction;
        let turn = &mut *context.turn;
        let settings = galaxy.settings();
        let chart = turn.chart();
        let mut best = None::<Offer>;
        let load = galaxy.haul_units[&demand.good].min(wanted);
        let to = chart.station(demand.station).zone;
        let worth = (load * galaxy.designs().goods[&demand.good].price) as f64;
        for &Supplier { station: origin, capacity, ref trip } in
            demand.suppliers(faction, galaxy, chart)
        {
            let listing = self.listings.entry(origin).or_default();
            if listing.lines.is_empty()
                || turn.tick_rate().later(listing.heard, settings.jobs.news_lasts.0) <= turn.now()
            {
                listing.ask(origin, turn);
            }
            let spare =
                listing.line(&demand.good).map_or(0, |line| line.stock.saturating_sub(line.booked));
            let price = worth * settings.market.ask(spare as f64 / capacity as f64);
            let from = chart.station(origin).zone;
            if spare < load.max(1) || chart.is_closed(from, faction, false) {
                continue;
            }
            let plan = || {
                let route = chart.route(from, to, faction, &Routing::CIVILIAN)?;
                Some(SupplyTrip {
                    jumps: route.len() as u64,
                    tolls: 2 * chart.tolls(from, &route, faction),
                })
            };
            let Some(SupplyTrip { jumps, tolls }) = *trip.get_or_init(plan) else { continue };
            let units = wanted.min(spare - spare % load.max(1));
            let cost = price + (tolls + 2 * jumps * settings.jobs.jump_cost) as f64;
            if tolls as f64 <= worth * settings.market.offer(0.0)
                && best.as_ref().is_none_or(|it| cost < it.cost)
            {
                best = Some(Offer { origin, units, jumps, cost });
            }
        }
        best
    }

    /// Posts mining jobs for each mine that has a store at or below its reorder level.
    pub(super) fn post_mining(&mut self, context: &mut GovernmentContext) {
        let galaxy = context.galaxy;
        let chart = context.turn.chart();
        let jobs = &galaxy.settings().jobs;
        let level = galaxy.settings().market.reorder_level;
        // Every mine gets one miner before any gets two.
        for miners in 1..=jobs.miners_per_mine {
            for &(home, capacity) in &context.borders.mines {
                if !self.has_applicant(Trade::Mine) {
                    return;
                }
                let Some(listing) = self.listings.get_mut(&home).filter(|it| it.miners < miners)
                else {
                    continue;
                };
                let ores = listing
                    .lines
                    .iter()
                    .filter(|line| galaxy.settings().systems.ores.contains(&line.good));
                let least = ores.map(|line| line.stock).min().unwrap_or(capacity);
                if least as f64 <= level * capacity as f64
                    && !chart.is_closed(chart.station(home).zone, context.treasury.faction, false)
                {
                    listing.miners += 1;
                    let work = Work::Mine { home, units: jobs.mining_units };
                    self.post(work, URGENT * (capacity - least) / capacity, 1, context);
                }
            }
        }
    }

    /// Releases the bookings of a haul or a mining job that has ended, and asks the job's stations
    /// for new reports. Until they answer, their last reports are adjusted by the units that were
    /// `done`.
    pub(super) fn release(&mut self, work: &Work, done: u64, turn: &mut Turn) {
        let mut change = |station: StationId, change: &dyn Fn(&mut StationListing)| {
            let listing = self.listings.get_mut(&station).expect("a job is posted from a listing");
            change(listing);
            listing.ask(station, turn);
        };
        match work {
            Work::Haul { origin, destination, good, units } => {
                for (&station, moved) in [(origin, -(done as i64)), (destination, done as i64)] {
                    change(station, &|listing| {
                        let line = listing.line(good).expect("it was booked");
                        line.booked -= units;
                        line.stock = line.stock.saturating_add_signed(moved);
                    });
                }
            }
            Work::Mine { home, .. } => change(*home, &|listing| listing.miners -= 1),
            Work::Survey(_) | Work::Tow(_) | Work::Patrol(_) | Work::Wander(_) => {}
        }
    }
}
