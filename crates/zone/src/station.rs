//! A station's stock, which is computed from its rates when read.

mod structure;

use orrery_kernel::Tick;
use orrery_model::{Goods, Ledger, Name, Rejection, StationId};
use orrery_physics::Rail;
use serde::{Deserialize, Serialize};
pub(crate) use structure::{Structure, security_among};

use crate::moment::Moment;
use crate::{StationSettings, ZoneRules};

#[derive(Clone, Serialize, Deserialize)]
pub struct Station {
    pub(crate) id: StationId,
    produces: Name,
    consumes: Vec<Name>,
    /// As of `settled`.
    stock: Goods,
    /// By the economy's clock, which stops in an outage.
    settled: Tick,
    pub(crate) structure: Structure,
    /// Once it has been towed off the one that the layout gives it.
    pub(crate) orbit: Option<Rail>,
}

impl Station {
    pub fn new(id: StationId, produces: Name, consumes: Vec<Name>, stock: Goods) -> Station {
        Station {
            id,
            produces,
            consumes,
            stock,
            settled: Tick(0),
            structure: Structure::New,
            orbit: None,
        }
    }

    /// As last entered in the ledger.
    pub(crate) fn stock(&self) -> &Goods {
        &self.stock
    }

    /// Whole units are counted from tick 0, so the result is the same however often this runs.
    pub(crate) fn settle(&mut self, moment: &mut Moment) {
        let settings = &moment.rules.stations;
        let ticks_per_hour = 3600 * u128::from(moment.tempo.ticks_per_second);
        let to = moment.chart.downtime.working_ticks(moment.now);
        let from = std::mem::replace(&mut self.settled, to);
        let by = |tick: Tick, rate: u64| u128::from(tick.0) * u128::from(rate) / ticks_per_hour;
        let flow = |rate| (by(to, rate) - by(from, rate)) as u64;

        let ledger = moment.ledger();
        let made = flow(settings.produced_per_hour).min(self.room_for(&self.produces, settings));
        self.stock.put(&self.produces, made);
        ledger.goods_produced.put(&self.produces, made);
        for good in &self.consumes {
            let used = flow(settings.consumed_per_hour).min(self.stock.of(good));
            self.stock.take(good, used);
            ledger.goods_consumed.put(good, used);
        }
    }

    fn room_for(&self, good: &str, settings: &StationSettings) -> u64 {
        settings.store_units.saturating_sub(self.stock.of(good))
    }

    pub(crate) fn shortages(&mut self, moment: &mut Moment) -> Vec<(Name, u64)> {
        self.settle(moment);
        let shortage = |good: &Name| (good.clone(), self.room_for(good, &moment.rules.stations));
        self.consumes.iter().map(shortage).collect()
    }

    /// Gives up to `most` units, paid for from `credits`. The stock must be settled.
    pub(crate) fn sell(
        &mut self,
        good: &Name,
        most: u64,
        credits: &mut u64,
        rules: &ZoneRules,
        ledger: &mut Ledger,
    ) -> Result<u64, Rejection> {
        let in_stock = if *good == self.produces { self.stock.of(good) } else { 0 };
        let units = some(in_stock, Rejection::OutOfStock)?.min(some(most, Rejection::NoRoom)?);
        let price = rules.designs.goods[good].price;
        let units = units.min(some(*credits / price, Rejection::NoCredits)?);
        self.stock.take(good, units);
        *credits -= units * price;
        ledger.credits_to_production += units * price;
        Ok(units)
    }

    /// Takes up to `most` units, and pays into `credits`. The stock must be settled.
    pub(crate) fn buy(
        &mut self,
        good: &Name,
        most: u64,
        credits: &mut u64,
        moment: &mut Moment,
    ) -> Result<u64, Rejection> {
        let (rules, totals) = (moment.rules, &mut moment.record.totals);
        let room =
            if self.consumes.contains(good) { self.room_for(good, &rules.stations) } else { 0 };
        let units = some(most, Rejection::OutOfStock)?.min(some(room, Rejection::NoRoom)?);
        let paid =
            units * rules.designs.goods[good].price * (100 + rules.stations.margin_percent) / 100;
        self.stock.put(good, units);
        *credits += paid;
        totals.ledger.credits_from_sales += paid;
        totals.activity.delivered += units;
        Ok(units)
    }
}

fn some(units: u64, otherwise: Rejection) -> Result<u64, Rejection> {
    if units > 0 { Ok(units) } else { Err(otherwise) }
}
