//! A station, and what it tells the job board. It sleeps until a store runs low or empty.

mod market;
mod stock;
mod structure;
mod yard;

use std::collections::BTreeMap;

pub use market::Market;
use orrery_kernel::{Id, Tick};
use orrery_model::sight::{Stall, Ware};
use orrery_model::{Event, Goods, Mail, Name, StationId, StationReport, Timer};
use orrery_physics::Rail;
use serde::{Deserialize, Serialize};
use stock::Stock;
pub(crate) use structure::{Structure, security_among};
use yard::Yard;

use crate::moment::Moment;
use crate::{Plant, Role, Store, Zone};

#[derive(Clone, Serialize, Deserialize)]
pub struct Station {
    pub(crate) id: StationId,
    stock: Stock,
    /// The stores that are not ample.
    lacks: BTreeMap<Name, Lack>,
    /// When its earliest timer is due.
    alarm: Option<Tick>,
    yard: Yard,
    pub(crate) structure: Structure,
    /// If it is not the one that the layout gives it.
    pub(crate) orbit: Option<Rail>,
}

#[derive(Clone, Copy, PartialEq, PartialOrd, Serialize, Deserialize)]
enum Lack {
    Low,
    Out,
}

impl Station {
    /// `since` is by the economy's clock.
    pub fn new(id: StationId, goods: Goods, since: Tick) -> Station {
        let (lacks, alarm, yard, structure, orbit) = Default::default();
        Station { id, stock: Stock { goods, settled: since }, lacks, alarm, yard, structure, orbit }
    }

    /// As last entered in the ledger.
    pub(crate) fn goods(&self) -> &Goods {
        &self.stock.goods
    }

    /// Paid for ships that are not yet launched.
    pub(crate) fn deposits(&self) -> u64 {
        self.yard.deposits()
    }

    fn plant<'a>(&self, moment: &Moment<'a>) -> &'a Plant {
        &moment.rules.industry.plants[&moment.chart.station(self.id).kind]
    }

    /// Its stock and prices now, without settling it.
    pub(crate) fn stall(&self, moment: &Moment) -> Stall {
        let (plant, mut stock, rules) = (self.plant(moment), self.stock.clone(), moment.rules);
        stock.settle(moment.working(), plant, &mut Default::default());
        let ware = |store: &Store| {
            let (good, stock) = (store.good.clone(), stock.goods.of(&store.good));
            let (base, fill) = (rules.designs.goods[&good].price as f64, |more| {
                (stock as f64 + more) / plant.capacity as f64
            });
            let ask =
                (plant.sells(&good) && stock > 0).then(|| base * rules.market.ask(fill(-0.5)));
            let offer = (store.role != Role::Made && stock < plant.capacity)
                .then(|| base * rules.market.offer(fill(0.5)));
            Ware { good, stock, ask, offer }
        };
        Stall {
            station: self.id,
            capacity: plant.capacity,
            wares: plant.stores.iter().map(ware).collect(),
        }
    }

    fn report(&self, to: Id, moment: &mut Moment) {
        let stores = self.plant(moment).stores.iter();
        let stock = stores.map(|it| (it.good.clone(), self.goods().of(&it.good))).collect();
        let report = StationReport { station: self.id, stock };
        moment.record.mail.push((to, Mail::Report(Box::new(report))));
    }

    /// Notes what has run low or out. Returns whether any has, and when the next may.
    fn take_stock(&mut self, plant: &Plant, moment: &mut Moment) -> (bool, Tick) {
        let low = (plant.capacity as f64 * moment.rules.market.reorder_level) as u64;
        let (mut is_worse, mut next) = (false, Tick::NEVER);
        for store in plant.stores.iter().filter(|store| store.role != Role::Made) {
            let (good, units) = (&store.good, self.goods().of(&store.good));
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
                if lack == Some(Lack::Out) {
                    moment.emit(|zone| Event::StockedOut { zone, good });
                } else if before == Some(Lack::Out) {
                    moment.emit(|zone| Event::Restocked { zone, good });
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
    fn settle(&mut self, station: usize, moment: &mut Moment) {
        let (station, now) = (&mut self.stations[station], moment.working());
        let paid = station.stock.settle(now, station.plant(moment), moment.ledger());
        moment.ledger().minted.populations += paid;
        self.gates.takings += paid;
    }

    /// After any change to a settled station. It reports to its owner if `reports`, or if it must.
    fn look_over(&mut self, place: usize, reports: bool, moment: &mut Moment) {
        let (station, chart) = (&mut self.stations[place], moment.chart);
        let plant = station.plant(moment);
        let yard_next = if plant.is_yard { station.run_yard(plant, moment) } else { Tick::NEVER };
        let (is_worse, next) = station.take_stock(plant, moment);
        if reports || is_worse {
            station.report(chart.government(chart.station(station.id).owner), moment);
        }
        let next = chart.downtime.tick_of(next.min(yard_next)).max(moment.now.after(1));
        station.alarm = station.alarm.filter(|&alarm| alarm > moment.now);
        if next < station.alarm.unwrap_or(Tick::NEVER) {
            station.alarm = Some(next);
            moment.record.timers.push((next, Timer::Station(place as u32)));
        }
    }

    /// `change` is given the units held and the room left. Returns the units before and after.
    pub(crate) fn change_stock(
        &mut self,
        place: usize,
        good: &Name,
        moment: &mut Moment,
        change: impl FnOnce(u64, u64) -> u64,
    ) -> (u64, u64) {
        self.settle(place, moment);
        let (plant, goods) =
            (self.stations[place].plant(moment), &mut self.stations[place].stock.goods);
        let held = goods.of(good);
        let after =
            change(held, plant.role_of(good).map_or(0, |_| plant.capacity.saturating_sub(held)));
        if after != held {
            goods.take(good, held.saturating_sub(after));
            goods.put(good, after.saturating_sub(held));
            self.look_over(place, false, moment);
        }
        (held, after)
    }

    /// For when a station is new, or has a new owner.
    pub(crate) fn open_station(&mut self, station: usize, moment: &mut Moment) {
        self.settle(station, moment);
        self.look_over(station, true, moment);
    }

    pub(crate) fn wake_station(
        &mut self,
        station: usize,
        moment: &mut Moment,
        new_id: &mut dyn FnMut() -> Id,
    ) {
        self.settle(station, moment);
        self.launch_if_built(station, moment, new_id);
        self.look_over(station, false, moment);
    }

    pub(crate) fn report_on(&mut self, id: StationId, to: Id, moment: &mut Moment) {
        let station = self.find_station(id).expect("the chart says where it is");
        self.settle(station, moment);
        self.stations[station].report(to, moment);
    }
}
