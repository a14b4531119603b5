//! What a faction's stations lack, who could supply it, and what a haul would earn.

use std::sync::{Arc, OnceLock};

use orrery_model::{
    BackHaul, Chart, FactionId, Name, Routing, Starvation, StationId, Trade, ZoneId,
};
use orrery_zone::{InputShare, Market, Plant, StoreRole};

use super::listing::{StationListing, StockLine};
use super::{Board, GovernmentContext, URGENT};
use crate::Galaxy;

/// A store of one of the faction's stations that hauls must fill. It is worked out from the chart.
pub(crate) struct Demand {
    pub(super) station: StationId,
    pub(super) good: Name,
    pub(super) capacity: u64,
    /// With less than this, the store is empty.
    pub(super) batch: u64,
    is_for_yard: bool,
    /// Whether a yard builds ships from it.
    is_for_ships: bool,
    /// The good's own price.
    price: f64,
    /// The units of one job. A store smaller than a haul is worth filling once it is half empty.
    pub(super) lot: u64,
    /// The units of one load.
    load: u64,
    /// The nearest stations that sell the good and will deal with the faction.
    suppliers: OnceLock<Vec<Supplier>>,
}

struct Supplier {
    station: StationId,
    capacity: u64,
    made_from: Arc<[InputShare]>,
    /// The trip from this supplier and the systems on it, which are planned only once it has
    /// something to send. The inner `None` means that there is no route.
    trip: OnceLock<Option<(SupplyTrip, Vec<ZoneId>)>>,
}

impl Supplier {
    fn new(station: StationId, plant: &Plant, good: &Name) -> Supplier {
        let made_from = plant.store_of(good).expect("it sells the good").made_from.clone();
        Supplier { station, capacity: plant.capacity, made_from, trip: OnceLock::new() }
    }

    fn markup(&self, listing: &StationListing, market: &Market) -> f64 {
        let stock_of = |input: &Name| listing.line(input).map_or(0, |line| line.stock);
        market.markup(&self.made_from, |input| stock_of(input) as f64 / self.capacity as f64)
    }
}

#[derive(Clone, Copy)]
struct SupplyTrip {
    jumps: u64,
    /// The tolls there and back.
    tolls: u64,
}

/// A supplier whose way leads through a dangerous system counts as this many hops further away.
const DANGER_HOPS: u64 = 5;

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
            let hold = galaxy.haul_units[&good];
            let lot =
                (hold * galaxy.settings().jobs.loads_per_haul).min(capacity.div_ceil(2)).max(1);
            let price = galaxy.designs().goods[&good].price;
            let suppliers = Default::default();
            let mut recipes = galaxy.settings().recipes.values();
            let is_for_ships = plant.is_yard
                && recipes.any(|it| it.builds.is_some() && it.inputs.contains_key(&good));
            Demand {
                station,
                good,
                capacity,
                batch: store.batch,
                is_for_yard: plant.is_yard,
                is_for_ships,
                price,
                lot,
                load: hold.clamp(1, lot),
                suppliers,
            }
        })
    }

    /// The priority of a haul to a store that lacks `short` units.
    ///
    /// A yard that cannot build a ship comes before all else. Otherwise a faction that is short of
    /// haulers would send them all to its hungry stations, and never get more.
    pub(super) fn priority(&self, short: u64, line: &StockLine) -> u64 {
        if self.is_for_ships && line.stock + line.booked < self.batch {
            URGENT + 1
        } else {
            URGENT * short / self.capacity
        }
    }

    /// What the government will pay for a load beyond the usual subsidy. A starved maker asks more
    /// than even an empty yard offers, so without this a small galaxy could stop building for good.
    fn premium(&self) -> u64 {
        if self.is_for_ships { (self.load as f64 * self.price) as u64 } else { 0 }
    }

    /// The units that the store has room for, less those that are on their way.
    pub(super) fn shortage(&self, line: &StockLine) -> u64 {
        self.capacity.saturating_sub(line.stock + line.booked)
    }

    pub(super) fn is_starving(&self, line: &StockLine) -> bool {
        line.stock < self.batch && line.booked == 0
    }

    pub fn forget_trips(&mut self) {
        for supplier in self.suppliers.get_mut().into_iter().flatten() {
            supplier.trip.take();
        }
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
                .map(|(station, plant)| Supplier::new(station, plant, &self.good))
                .collect()
        })
    }
}

/// A haul that is worth posting.
pub(super) struct Offer {
    pub origin: StationId,
    pub units: u64,
    /// What the government pays for the whole haul.
    pub reward: u64,
    /// The price of a unit above which a load would not cover its costs.
    pub highest_price: f64,
    /// Whether the usual route leads through a dangerous system.
    pub is_dangerous: bool,
    /// What a load earns, less its tolls and the worth of its time.
    merit: f64,
}

/// Who a haul is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Haulier {
    /// It is paid only for a loss that the government needs it to take.
    Corporation,
    /// A player gets the trade's reward, and judges the prices for themselves.
    Player,
}

/// One supplier's way to one demand, as the board sees it.
struct Prospect<'a> {
    demand: &'a Demand,
    supplier: &'a Supplier,
    trip: SupplyTrip,
    /// The supplier's stock that is not promised.
    spare: u64,
    /// What the supplier is expected to hold when the first load is bought.
    supplier_stock: f64,
    markup: f64,
    /// What the store is expected to hold when that load is sold.
    stock: f64,
}

impl Prospect<'_> {
    /// What the last of some loads costs, and what it is sold for after tax. Each load moves the
    /// prices at both ends, so the last earns the least.
    fn prices_of_last(&self, loads: u64, galaxy: &Galaxy) -> (f64, f64) {
        let market = &galaxy.settings().market;
        let worth = self.demand.load as f64 * self.demand.price;
        let moved = (loads as f64 - 0.5) * self.demand.load as f64;
        let ask = market.ask_with(
            self.markup,
            (self.supplier_stock - moved).max(0.0) / self.supplier.capacity as f64,
        );
        let offer = market.offer((self.stock + moved) / self.demand.capacity as f64);
        (worth * ask, worth * offer * (1.0 - market.tax))
    }

    /// Offers as many loads as pay. If none does, the government may pay for the loss on one.
    fn offer(
        &self,
        haulier: Haulier,
        is_starving: bool,
        context: &GovernmentContext,
    ) -> Result<Offer, Starvation> {
        let galaxy = context.galaxy;
        let settings = galaxy.settings();
        let SupplyTrip { jumps, tolls } = self.trip;
        let upkeep = 2.0 * jumps as f64 * settings.galaxy.hop.0 / 3600.0
            * settings.economy.ship_upkeep as f64;
        let shortfall = |loads| {
            let (cost, takings) = self.prices_of_last(loads, galaxy);
            cost * (1.0 + settings.jobs.least_margin) + tolls as f64 + upkeep - takings
        };
        let offer = |loads: u64, reward: u64| {
            let (cost, takings) = self.prices_of_last(loads, galaxy);
            let proceeds = takings - tolls as f64;
            Offer {
                origin: self.supplier.station,
                units: loads * self.demand.load,
                reward,
                highest_price: (proceeds + reward as f64) / self.demand.load as f64,
                is_dangerous: false,
                merit: proceeds - cost - (2 * jumps * settings.jobs.jump_cost) as f64,
            }
        };
        let most_loads = self.demand.lot.min(self.spare) / self.demand.load;
        let reward_for_load = settings.trades[Trade::Haul].reward * (jumps + 1);
        if haulier == Haulier::Player {
            let (_, takings) = self.prices_of_last(1, galaxy);
            let is_fair = tolls as f64 <= takings;
            return is_fair
                .then(|| offer(most_loads, most_loads * reward_for_load))
                .ok_or(Starvation::NoMargin);
        }
        let first_shortfall = shortfall(1);
        if most_loads > 0 && first_shortfall <= 0.0 {
            let loads = (2..=most_loads).rev().find(|&loads| shortfall(loads) <= 0.0);
            return Ok(offer(loads.unwrap_or(1), 0));
        }
        // A subsidy for what is scarce would only take it from another station. A yard comes first
        // even so, since all work depends on ships.
        let is_plentiful =
            self.spare as f64 >= settings.market.reorder_level * self.supplier.capacity as f64;
        let subsidy = first_shortfall.ceil() as u64;
        let most_subsidy = reward_for_load + self.demand.premium();
        if !is_plentiful && !self.demand.is_for_yard {
            Err(Starvation::NoStock)
        } else if !is_starving || subsidy > most_subsidy {
            Err(Starvation::NoMargin)
        } else if subsidy > context.treasury.credits {
            Err(Starvation::NoMoney)
        } else {
            Ok(offer(1, subsidy))
        }
    }
}

impl Board {
    pub(super) fn line(&self, station: StationId, good: &Name) -> Option<&StockLine> {
        self.listings.get(&station)?.line(good)
    }

    pub(super) fn line_mut(&mut self, station: StationId, good: &Name) -> Option<&mut StockLine> {
        self.listings.get_mut(&station)?.line_mut(good)
    }

    /// A store that has not reported is taken to lack nothing.
    pub(super) fn shortage(&self, demand: &Demand) -> u64 {
        self.line(demand.station, &demand.good).map_or(0, |line| demand.shortage(line))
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

    /// Finds a good that the demand's station sells, and that the offer's origin would pay for. The
    /// hauler goes that way after each load but the last, so the trip costs nothing.
    pub(super) fn back_haul(
        &self,
        demand: &Demand,
        offer: &Offer,
        context: &GovernmentContext,
    ) -> Option<BackHaul> {
        let galaxy = context.galaxy;
        let chart = context.turn.chart();
        let trips = (offer.units / demand.load).checked_sub(1).filter(|&it| it > 0)?;
        let plant = galaxy.plant(demand.station, chart);
        let listing = self.listings.get(&demand.station)?;
        // The demands are in the order of their systems.
        let zone_of = |it: &Demand| chart.station(it.station).zone;
        let zone = chart.station(offer.origin).zone;
        let demands = &context.borders.demands;
        let nearby = demands[demands.partition_point(|it| zone_of(it) < zone)..]
            .iter()
            .take_while(|it| zone_of(it) == zone);
        nearby.filter(|it| it.station == offer.origin && plant.sells(&it.good)).find_map(|back| {
            let supplier = &Supplier::new(demand.station, plant, &back.good);
            let sold = listing.line(&back.good)?;
            let load = back.load;
            let spare = sold.spare().min(self.shortage(back)).min(trips * load);
            let prospect = Prospect {
                demand: back,
                supplier,
                trip: SupplyTrip { jumps: 0, tolls: 0 },
                spare,
                supplier_stock: sold.stock_after_sales(),
                markup: supplier.markup(listing, &galaxy.settings().market),
                stock: self.line(offer.origin, &back.good)?.stock_after_deliveries(),
            };
            let Offer { units, highest_price, .. } =
                prospect.offer(Haulier::Corporation, false, context).ok()?;
            Some(BackHaul { good: back.good.clone(), load, units, highest_price })
        })
    }

    /// Finds the best haul for a demand, or else why there is none. The reason is `None` while a
    /// supplier has yet to report. This also asks for new reports where the last is old.
    pub(super) fn best_offer(
        &mut self,
        demand: &Demand,
        haulier: Haulier,
        context: &mut GovernmentContext,
    ) -> Result<Offer, Option<Starvation>> {
        let galaxy = context.galaxy;
        let faction = context.treasury.faction;
        let chart = context.turn.chart();
        let news_lasts_s = galaxy.settings().jobs.news_lasts.0;
        let listing = self.listings.get_mut(&demand.station).ok_or(None)?;
        listing.keep_fresh(demand.station, news_lasts_s, context.turn);
        let line = listing.line(&demand.good).ok_or(None)?;
        let is_starving = demand.is_starving(line);
        let stock = line.stock_after_deliveries();

        let to = chart.station(demand.station).zone;

        let mut best = None::<Offer>;
        let mut reason = Starvation::NoMaker;
        let mut is_informed = true;
        for supplier in demand.suppliers(faction, galaxy, chart) {
            let listing = self.listings.entry(supplier.station).or_default();
            listing.keep_fresh(supplier.station, news_lasts_s, context.turn);
            is_informed &= !listing.lines.is_empty();
            let line = listing.line(&demand.good);
            let spare = line.map_or(0, StockLine::spare);
            let supplier_stock = line.map_or(0.0, StockLine::stock_after_sales);
            let from = chart.station(supplier.station).zone;
            let plan = || {
                let route = chart.route(from, to, faction, &Routing::CIVILIAN)?;
                let jumps = route.len() as u64;
                let tolls = 2 * chart.tolls(from, &route, faction);
                Some((SupplyTrip { jumps, tolls }, route))
            };
            let weigh = |&(trip, ref route): &(SupplyTrip, Vec<ZoneId>)| {
                let markup = supplier.markup(listing, &galaxy.settings().market);
                let prospect =
                    Prospect { demand, supplier, trip, spare, supplier_stock, markup, stock };
                let mut offer = prospect.offer(haulier, is_starving, context)?;
                offer.is_dangerous =
                    self.dangers.zones().any(|zone| zone == from || route.contains(&zone));
                if offer.is_dangerous {
                    offer.merit -= (DANGER_HOPS * galaxy.settings().jobs.jump_cost) as f64;
                }
                Ok(offer)
            };
            let offer = if [from, to].iter().any(|&zone| chart.is_closed(zone, faction, false)) {
                Err(Starvation::NoRoute)
            } else if spare < demand.load {
                Err(Starvation::NoStock)
            } else {
                supplier.trip.get_or_init(plan).as_ref().ok_or(Starvation::NoRoute).and_then(weigh)
            };
            match offer {
                Ok(offer) if best.as_ref().is_none_or(|it| offer.merit > it.merit) => {
                    best = Some(offer)
                }
                Ok(_) => {}
                Err(why) => reason = reason.max(why),
            }
        }
        best.ok_or(is_informed.then_some(reason))
    }
}
