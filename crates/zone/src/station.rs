//! A station's stock, which is computed from its rates when read.

use orrery_kernel::Tick;
use orrery_model::{Goods, Name, Rejection, StationId, Turn};
use serde::{Deserialize, Serialize};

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
}

/// The outcome of a trade.
pub(crate) struct Traded {
    pub units: u64,
    pub credits: u64,
}

impl Station {
    pub fn new(id: StationId, produces: Name, consumes: Vec<Name>, stock: Goods) -> Station {
        Station { id, produces, consumes, stock, settled: Tick(0) }
    }

    /// As last entered in the ledger.
    pub fn stock(&self) -> &Goods {
        &self.stock
    }

    /// Whole units are counted from tick 0, so the result is the same however often this runs.
    fn settle(&mut self, settings: &StationSettings, turn: &mut Turn) {
        let ticks_per_hour = 3600 * u128::from(turn.tempo().ticks_per_second);
        let to = turn.chart().downtime.working_ticks(turn.now());
        let from = std::mem::replace(&mut self.settled, to);
        let by = |tick: Tick, rate: u64| u128::from(tick.0) * u128::from(rate) / ticks_per_hour;
        let flow = |rate| (by(to, rate) - by(from, rate)) as u64;

        let ledger = &mut turn.totals().ledger;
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

    pub(crate) fn shortages(&mut self, rules: &ZoneRules, turn: &mut Turn) -> Vec<(Name, u64)> {
        self.settle(&rules.stations, turn);
        self.consumes
            .iter()
            .map(|good| (good.clone(), self.room_for(good, &rules.stations)))
            .collect()
    }

    /// Moves up to `most` units into `hold`, for up to `credits`.
    pub(crate) fn sell(
        &mut self,
        good: &Name,
        most: u64,
        credits: u64,
        hold: &mut Goods,
        rules: &ZoneRules,
        turn: &mut Turn,
    ) -> Result<Traded, Rejection> {
        self.settle(&rules.stations, turn);
        let in_stock = if *good == self.produces { self.stock.of(good) } else { 0 };
        let units = some(in_stock, Rejection::OutOfStock)?.min(some(most, Rejection::NoRoom)?);
        let price = rules.goods[good].price;
        let units = units.min(some(credits / price, Rejection::NoCredits)?);
        self.stock.take(good, units);
        hold.put(good, units);
        turn.totals().ledger.credits_to_production += units * price;
        Ok(Traded { units, credits: units * price })
    }

    /// Takes from `hold` all that there is room for.
    pub(crate) fn buy(
        &mut self,
        good: &Name,
        hold: &mut Goods,
        rules: &ZoneRules,
        turn: &mut Turn,
    ) -> Result<Traded, Rejection> {
        self.settle(&rules.stations, turn);
        let wanted = self.consumes.contains(good);
        let room = if wanted { self.room_for(good, &rules.stations) } else { 0 };
        let units = some(hold.of(good), Rejection::OutOfStock)?.min(some(room, Rejection::NoRoom)?);
        let credits = units * rules.goods[good].price * (100 + rules.stations.margin_percent) / 100;
        hold.take(good, units);
        self.stock.put(good, units);
        turn.totals().ledger.credits_from_sales += credits;
        turn.totals().activity.delivered += units;
        Ok(Traded { units, credits })
    }
}

fn some(units: u64, otherwise: Rejection) -> Result<u64, Rejection> {
    if units > 0 { Ok(units) } else { Err(otherwise) }
}
