//! Stations, and what they tell the job board. A station sleeps until one of its stores runs low or
//! empty, its population pays, or it is time to take stock.

mod deals;
mod devices;
mod market;
mod shelf;
mod size;
mod stock;
mod structure;
mod yard;

use std::collections::BTreeMap;

pub(crate) use devices::Installation;
pub use devices::Networks;
pub use market::Market;
use orrery_kernel::{Id, Tick};
use orrery_model::sight::{GoodOnMarket, StationMarket};
use orrery_model::{Event, Goods, Mail, Name, StationId, StationReport, Timer};
use orrery_physics::Rail;
use serde::{Deserialize, Serialize};
use shelf::Shelf;
use stock::Stock;
pub(crate) use structure::{Structure, security_among};
pub(crate) use yard::ShipRequest;
use yard::Yard;

use crate::context::ZoneContext;
use crate::{GoodStore, Plant, StoreRole, Zone};

/// A structure at which ships dock, which stores and trades goods, and runs recipes.
#[derive(Clone, Serialize, Deserialize)]
pub struct Station {
    pub(crate) id: StationId,
    stock: Stock,
    /// The stores that are low or empty.
    lacks: BTreeMap<Name, Lack>,
    /// When the station's earliest timer is due.
    alarm: Option<Tick>,
    yard: Yard,
    pub(crate) structure: Structure,
    /// The station's orbit, if that is not the one that the layout gives it.
    pub(crate) orbit: Option<Rail>,
    #[serde(default)]
    shelf: Shelf,
    /// When the stores are next counted for the event log, by the economy's clock.
    #[serde(default)]
    next_stocktake: Tick,
}

/// How badly a station lacks a good.
#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
enum Lack {
    Low,
    Out,
}

impl Station {
    /// Makes a station that holds `goods` at the tick `since`, by the economy's clock.
    pub fn new(id: StationId, goods: Goods, since: Tick) -> Station {
        Station {
            id,
            stock: Stock { goods, settled: since, size: Default::default() },
            lacks: BTreeMap::new(),
            alarm: None,
            yard: Yard::default(),
            structure: Structure::New,
            orbit: None,
            shelf: Shelf::default(),
            next_stocktake: Tick(0),
        }
    }

    /// The station's goods, as last entered in the ledger.
    pub(crate) fn goods(&self) -> &Goods {
        &self.stock.goods
    }

    /// The items that the station has on sale.
    pub(crate) fn items(&self) -> &[orrery_model::Item] {
        &self.shelf.items
    }

    /// The credits that have been paid for ships that are not yet launched.
    pub(crate) fn deposits(&self) -> u64 {
        self.yard.deposits()
    }

    fn plant<'a>(&self, context: &ZoneContext<'a>) -> &'a Plant {
        &context.rules.industry.plants[&context.chart.station(self.id).kind]
    }

    /// The station's stock and prices now. This leaves the stored stock as it was.
    pub(crate) fn market(&self, context: &ZoneContext) -> StationMarket {
        let plant = self.plant(context);
        let mut stock = self.stock.clone();
        let rules = context.rules;
        stock.settle(context.working(), plant, &mut Default::default());
        let ware = |store: &GoodStore| {
            let good = store.good.clone();
            let markup = stock.markup(store, plant, &rules.market);
            let stock = stock.goods.of(&store.good);
            let base = rules.designs.goods[&good].price;
            let fill = |more| (stock as f64 + more) / plant.capacity as f64;
            let ask = (plant.sells(&good) && stock > 0)
                .then(|| base * rules.market.ask_with(markup, fill(-0.5)));
            let offer = (store.role != StoreRole::Made && stock < plant.capacity)
                .then(|| base * rules.market.offer(fill(0.5)));
            GoodOnMarket { good, stock, ask, offer }
        };
        let mut wares = Vec::from_iter(plant.stores.iter().map(ware));
        for good in rules.designs.goods.keys().filter(|good| market::supplies(plant, good, rules)) {
            let ask = Some(market::price_of_supply(good, rules));
            match wares.iter_mut().find(|ware| ware.good == *good) {
                Some(ware) => ware.ask = ask,
                None => wares.push(GoodOnMarket { good: good.clone(), stock: 0, ask, offer: None }),
            }
        }
        let blueprints = rules.industry.blueprints.iter();
        let in_stock = blueprints.filter(|(_, recipe)| plant.is_yard && stock.has_inputs(recipe));
        StationMarket {
            station: self.id,
            capacity: plant.capacity,
            wares,
            items: self.items_on_sale(context),
            ships: in_stock
                .filter_map(|(it, _)| Some((it.clone(), rules.price_of_ship(it)?)))
                .collect(),
        }
    }

    fn report(&self, to: Id, context: &mut ZoneContext) {
        let stores = self.plant(context).stores.iter();
        let stock = stores.map(|it| (it.good.clone(), self.goods().of(&it.good))).collect();
        let report = StationReport { station: self.id, stock };
        context.output.mail.push((to, Mail::Report(Box::new(report))));
    }

    /// Logs each store's stock and price, if that is due. Returns when it is next due.
    fn take_stock(&mut self, plant: &Plant, context: &mut ZoneContext) -> Tick {
        let rules = context.rules;
        let period = context.tick_rate.ticks(rules.market.stocktake.0);
        if period == 0 || plant.stores.is_empty() {
            return Tick::NEVER;
        }
        let now = context.working();
        if now >= self.next_stocktake {
            self.next_stocktake = Tick((now.0 / period + 1) * period);
            for store @ GoodStore { good, .. } in &plant.stores {
                let stock = self.goods().of(good);
                let markup = self.stock.markup(store, plant, &rules.market);
                let factor = rules.market.factor_with(markup, stock as f64 / plant.capacity as f64);
                let price = (rules.designs.goods[good].price * factor * 1000.0).round() / 1000.0;
                let station = self.id.0.to_string().into();
                let station_kind = context.chart.station(self.id).kind.clone();
                let good = good.clone();
                context.emit(|zone| Event::StockTaken {
                    zone,
                    station,
                    station_kind,
                    good,
                    stock,
                    price,
                });
            }
        }
        self.next_stocktake
    }

    /// Notes which stores have run low or out. Returns whether any has got worse, and when the next
    /// may.
    fn note_lacks(&mut self, plant: &Plant, context: &mut ZoneContext) -> (bool, Tick) {
        let low = (plant.capacity as f64 * context.rules.market.reorder_level) as u64;
        let mut is_worse = false;
        let mut next = Tick::NEVER;
        for store in plant.stores.iter().filter(|store| store.role != StoreRole::Made) {
            let good = &store.good;
            let units = self.goods().of(&store.good);
            let lack = match units < store.batch {
                true => Some(Lack::Out),
                false => (units <= low).then_some(Lack::Low),
            };
            let before = self.lacks.get(good).copied();
            if lack != before {
                is_worse |= lack > before;
                let good = good.clone();
                match lack {
                    Some(lack) => self.lacks.insert(good.clone(), lack),
                    None => self.lacks.remove(&good),
                };
                let station = || Some(self.id.0.to_string().into());
                if lack == Some(Lack::Out) {
                    context.emit(|zone| Event::StockedOut { zone, good, station: station() });
                } else if before == Some(Lack::Out) {
                    context.emit(|zone| Event::Restocked { zone, good, station: station() });
                }
            }
            if lack != Some(Lack::Out) && store.batch > 0 {
                let level = (store.batch - 1).max(if lack.is_none() { low } else { 0 });
                next = next.min(self.stock.falls_to(level, good, plant));
            }
        }
        (is_worse, next)
    }
}

impl Zone {
    pub(crate) fn find_station(&self, id: StationId) -> Option<usize> {
        self.stations.iter().position(|station| station.id == id)
    }

    /// Runs the batches that are due.
    fn settle(&mut self, station: usize, context: &mut ZoneContext) {
        let station = &mut self.stations[station];
        let now = context.working();
        let paid = station.stock.settle(now, station.plant(context), context.ledger());
        context.ledger().minted.populations += paid;
        self.gates.add_takings(paid);
    }

    /// Runs the yard, checks the stores and sets the timer. Call this after any change to a settled
    /// station. The station reports to its owner if `reports` is set, or if a store has got worse.
    fn review_station(&mut self, place: usize, reports: bool, context: &mut ZoneContext) {
        let station = &mut self.stations[place];
        let chart = context.chart;
        let plant = station.plant(context);
        // This comes first, since the other times depend on the size.
        let size_next = station.review_size(plant, context);
        let yard_next = if plant.is_yard { station.run_yard(plant, context) } else { Tick::NEVER };
        let (is_worse, next) = station.note_lacks(plant, context);
        if reports || is_worse {
            station.report(chart.government(chart.station(station.id).owner), context);
        }
        let next = next.min(size_next).min(yard_next).min(station.stock.next_pay(plant));
        let next = next.min(station.shelf.next_batch(plant, context));
        let next = next.min(station.take_stock(plant, context));
        let next = chart.downtime.tick_of(next).max(context.now.after(1));
        station.alarm = station.alarm.filter(|&alarm| alarm > context.now);
        if next < station.alarm.unwrap_or(Tick::NEVER) {
            station.alarm = Some(next);
            context.output.timers.push((next, Timer::Station(place as u32)));
        }
    }

    /// Sets a station's stock of a good to what `change` makes of the units held and the room left.
    /// Returns the units before and after.
    fn change_stock(
        &mut self,
        place: usize,
        good: &Name,
        context: &mut ZoneContext,
        change: impl FnOnce(u64, u64) -> u64,
    ) -> (u64, u64) {
        self.settle(place, context);
        let plant = self.stations[place].plant(context);
        let goods = &mut self.stations[place].stock.goods;
        let held = goods.of(good);
        let after =
            change(held, plant.role_of(good).map_or(0, |_| plant.capacity.saturating_sub(held)));
        if after != held {
            goods.take(good, held.saturating_sub(after));
            goods.put(good, after.saturating_sub(held));
            self.review_station(place, false, context);
        }
        (held, after)
    }

    /// Has a station report to its owner, because the station is new or has a new owner.
    fn open_station(&mut self, station: usize, context: &mut ZoneContext) {
        self.settle(station, context);
        self.review_station(station, true, context);
    }

    pub(crate) fn wake_station(
        &mut self,
        station: usize,
        context: &mut ZoneContext,
        new_id: &mut dyn FnMut() -> Id,
    ) {
        self.settle(station, context);
        self.launch_if_built(station, context, new_id);
        self.run_workshops(station, context);
        self.review_station(station, false, context);
    }

    pub(crate) fn report_on(&mut self, id: StationId, to: Id, context: &mut ZoneContext) {
        let station = self.find_station(id).expect("the chart says where it is");
        self.settle(station, context);
        self.stations[station].report(to, context);
    }
}
