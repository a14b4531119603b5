//! Trade flows, prices and stock-outs.

use std::collections::{BTreeMap, BTreeSet};

use orrery_kernel::{Id, Tick};
use orrery_model::{Event, Name};
use rustc_hash::FxHashMap;

use super::{Clock, FRAMES, Level, PERIODS};

#[derive(Default)]
pub(super) struct Commerce {
    pub goods: BTreeMap<Name, Market>,
    /// Where each ship last bought, until it has delivered.
    origins: FxHashMap<Id, (u32, u64)>,
}

pub(super) struct Market {
    /// By frame: the units delivered, and what was paid for them.
    pub sales: Vec<(u64, u64)>,
    /// By period, the units from one system to another.
    pub flows: Vec<FxHashMap<(u32, u32), u64>>,
    pub stores_out: Level,
    /// By system.
    pub droughts: BTreeMap<u32, Drought>,
}

#[derive(Default)]
pub(super) struct Drought {
    pub times: u64,
    ticks: u64,
    since: Option<Tick>,
    periods: BTreeSet<usize>,
}

impl Drought {
    fn end(&mut self, now: Tick, clock: Clock) {
        let Some(since) = self.since.take() else { return };
        self.ticks += now.0 - since.0;
        self.periods.extend(clock.part(since, PERIODS)..=clock.part(now, PERIODS));
    }

    /// Its hours in all, and the periods that it touched.
    pub fn close(&mut self, clock: Clock) -> (f64, &BTreeSet<usize>) {
        self.end(clock.end, clock);
        (clock.seconds(Tick(self.ticks)) / 3600.0, &self.periods)
    }
}

impl Commerce {
    fn market(&mut self, good: &Name) -> &mut Market {
        self.goods.entry(good.clone()).or_insert_with(|| Market {
            sales: vec![(0, 0); FRAMES],
            flows: vec![FxHashMap::default(); PERIODS],
            stores_out: Level::from(0),
            droughts: BTreeMap::new(),
        })
    }

    pub fn forget(&mut self, ship: Id) {
        self.origins.remove(&ship);
    }

    pub fn note(&mut self, event: &Event, zone: u32, tick: Tick, clock: Clock) {
        let frame = clock.part(tick, FRAMES);
        match event {
            Event::Loaded { ship, units, .. } => _ = self.origins.insert(*ship, (zone, *units)),
            Event::Delivered { ship, good, units, credits, .. } => {
                // What was never bought was mined, in the same system.
                let origin = self.origins.get_mut(ship).filter(|it| it.1 >= *units).map(|it| {
                    it.1 -= units;
                    it.0
                });
                let market = self.market(good);
                market.sales[frame] =
                    (market.sales[frame].0 + units, market.sales[frame].1 + credits);
                if let Some(origin) = origin {
                    *market.flows[clock.part(tick, PERIODS)].entry((origin, zone)).or_default() +=
                        units;
                }
            }
            Event::StockedOut { good, .. } => {
                let market = self.market(good);
                market.stores_out.1[frame] += 1;
                let drought = market.droughts.entry(zone).or_default();
                drought.times += 1;
                drought.since.get_or_insert(tick);
            }
            Event::Restocked { good, .. } => {
                let market = self.market(good);
                market.stores_out.1[frame] -= 1;
                market.droughts.entry(zone).or_default().end(tick, clock);
            }
            _ => {}
        }
    }
}
