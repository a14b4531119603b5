//! Gathers a run's trade flows, prices and stock-outs from its events.

use std::collections::{BTreeMap, BTreeSet};

use orrery_kernel::{Id, Tick};
use orrery_model::{Event, Name};
use rustc_hash::FxHashMap;

use super::{FRAMES, Level, PERIODS, RunClock};

/// The history of a run's trade, good by good.
#[derive(Default)]
pub(super) struct Commerce {
    pub goods: BTreeMap<Name, GoodHistory>,
    /// Each ship's latest purchase.
    purchases: FxHashMap<Id, Purchase>,
}

struct Purchase {
    zone: u32,
    /// The units that the ship has not delivered yet.
    units: u64,
}

/// The deliveries of one good in one frame.
#[derive(Clone, Default)]
pub(super) struct Sales {
    pub units: u64,
    pub credits: u64,
}

/// The history of one good.
pub(super) struct GoodHistory {
    /// The deliveries in each frame.
    pub sales: Vec<Sales>,
    /// For each period, the units carried from one system to another.
    pub flows: Vec<FxHashMap<(u32, u32), u64>>,
    /// How many stores have run out of the good.
    pub stores_out: Level,
    /// The good's stock-outs in each system.
    pub stock_outs: BTreeMap<u32, StockOuts>,
}

/// All the stock-outs of one good in one system.
#[derive(Default)]
pub(super) struct StockOuts {
    pub times: u64,
    /// The total length of the stock-outs that have ended.
    ticks: u64,
    /// When the present stock-out began, if there is one.
    since: Option<Tick>,
    periods: BTreeSet<usize>,
}

impl StockOuts {
    fn end(&mut self, now: Tick, clock: RunClock) {
        let Some(since) = self.since.take() else { return };
        self.ticks += now.0 - since.0;
        self.periods.extend(clock.part(since, PERIODS)..=clock.part(now, PERIODS));
    }

    /// Ends any stock-out that lasts to the end of the run. Returns the hours of all the
    /// stock-outs, and the periods that they touched.
    pub fn close(&mut self, clock: RunClock) -> (f64, &BTreeSet<usize>) {
        self.end(clock.end, clock);
        (clock.seconds(Tick(self.ticks)) / 3600.0, &self.periods)
    }
}

impl Commerce {
    fn history_of(&mut self, good: &Name) -> &mut GoodHistory {
        self.goods.entry(good.clone()).or_insert_with(|| GoodHistory {
            sales: vec![Sales::default(); FRAMES],
            flows: vec![FxHashMap::default(); PERIODS],
            stores_out: Level::starting_at(0),
            stock_outs: BTreeMap::new(),
        })
    }

    pub fn forget(&mut self, ship: Id) {
        self.purchases.remove(&ship);
    }

    pub fn note(&mut self, event: &Event, zone: u32, tick: Tick, clock: RunClock) {
        let frame = clock.part(tick, FRAMES);
        match event {
            Event::Loaded { ship, units, .. } => {
                self.purchases.insert(*ship, Purchase { zone, units: *units });
            }
            Event::Delivered { ship, good, units, credits, .. } => {
                // Cargo that was never bought was mined in this system, so it makes no flow.
                let mut origin = None;
                if let Some(purchase) = self.purchases.get_mut(ship)
                    && purchase.units >= *units
                {
                    purchase.units -= units;
                    origin = Some(purchase.zone);
                }
                let history = self.history_of(good);
                history.sales[frame].units += units;
                history.sales[frame].credits += credits;
                if let Some(origin) = origin {
                    *history.flows[clock.part(tick, PERIODS)].entry((origin, zone)).or_default() +=
                        units;
                }
            }
            Event::StockedOut { good, .. } => {
                let history = self.history_of(good);
                history.stores_out.changes[frame] += 1;
                let stock_outs = history.stock_outs.entry(zone).or_default();
                stock_outs.times += 1;
                stock_outs.since.get_or_insert(tick);
            }
            Event::Restocked { good, .. } => {
                let history = self.history_of(good);
                history.stores_out.changes[frame] -= 1;
                history.stock_outs.entry(zone).or_default().end(tick, clock);
            }
            _ => {}
        }
    }
}
