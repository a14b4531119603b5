//! Prices over stock, and trades with docked ships.

use orrery_kernel::Id;
use orrery_model::{
    Bid, ConfigError, Event, Lot, Mail, Name, Origin, PlayerMail, Rejection, Seconds,
    TransferCause, within,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::context::ZoneContext;
use crate::players::CargoEnd;
use crate::space::DockHost;
use crate::{InputShare, Plant, StoreRole, Zone, ZoneRules};

/// A scenario's `[market]`.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Market {
    pub price_curve: Vec<f64>,
    pub spread: f64,
    pub tax: f64,
    pub reorder_level: f64,
    #[serde(default = "default_resale")]
    pub resale: f64,
    #[serde(default = "default_stocktake")]
    pub stocktake: Seconds,
    #[serde(default = "default_pass_through")]
    pub pass_through: f64,
}

fn default_stocktake() -> Seconds {
    Seconds(3600.0)
}

fn default_pass_through() -> f64 {
    0.25
}

fn default_resale() -> f64 {
    0.5
}

impl Market {
    pub fn check(&self) -> Result<(), ConfigError> {
        if !(2..=100).contains(&self.price_curve.len()) {
            let fix =
                "give 2 to 100 factors, from an empty store to a full one, such as [1.6, 1, 0.6]";
            return Err(ConfigError::new(
                "market.price_curve",
                "the price curve needs two ends",
                fix,
            ));
        }
        let mut before = 1000.0;
        for (index, &factor) in self.price_curve.iter().enumerate() {
            // A price that rose with the stock would pay a trader to sell and buy back.
            within(format!("market.price_curve.{index}"), factor, 0.001..=before)?;
            before = factor;
        }
        within("market.spread", self.spread, 0.0..=1.0)?;
        within("market.tax", self.tax, 0.0..=1.0)?;
        if self.stocktake.0 != 0.0 {
            within("market.stocktake", self.stocktake, Seconds(1.0)..=Seconds(864e4))?;
        }
        within("market.pass_through", self.pass_through, 0.0..=1.0)?;
        within("market.resale", self.resale, 0.0..=1.0)?;
        within("market.reorder_level", self.reorder_level, 0.0..=0.99)
    }

    /// What a station charges for a unit, as a multiple of the good's price. `fill` is how full the
    /// store is, from 0 to 1.
    #[inline]
    pub fn ask(&self, fill: f64) -> f64 {
        self.factor(fill) * (1.0 + self.spread / 2.0)
    }

    /// What a maker charges for a unit, whose inputs have this [markup](Self::markup).
    #[inline]
    pub fn ask_with(&self, markup: f64, fill: f64) -> f64 {
        self.factor_with(markup, fill) * (1.0 + self.spread / 2.0)
    }

    /// The factor by which a maker passes on the prices of a good's inputs. `fill_of` says how full
    /// its store of each input is.
    #[inline]
    pub fn markup(&self, inputs: &[InputShare], fill_of: impl Fn(&Name) -> f64) -> f64 {
        let rise = |input: &InputShare| input.share * (self.factor(fill_of(&input.good)) - 1.0);
        1.0 + self.pass_through * inputs.iter().map(rise).sum::<f64>()
    }

    /// No markup takes a price past the top of the curve, since purses and repairs count on that.
    #[inline]
    pub(super) fn factor_with(&self, markup: f64, fill: f64) -> f64 {
        (markup * self.factor(fill)).min(self.price_curve[0])
    }

    /// What a station pays for a unit, as a multiple of the good's price.
    #[inline]
    pub fn offer(&self, fill: f64) -> f64 {
        self.factor(fill) * (1.0 - self.spread / 2.0)
    }

    #[inline]
    fn factor(&self, fill: f64) -> f64 {
        // New content may have made a store smaller than what it holds.
        let place = fill.min(1.0) * (self.price_curve.len() - 1) as f64;
        let left = (place as u32 as usize).min(self.price_curve.len() - 2);
        let [from, to] = [self.price_curve[left], self.price_curve[left + 1]];
        from + (to - from) * (place - left as f64)
    }
}

/// Adds up the prices of at most `max_units` units, until `refuse` objects to a price or to the
/// total.
fn price_units(
    max_units: u64,
    price_of: impl Fn(f64) -> f64,
    refuse: impl Fn(f64, f64) -> Option<Rejection>,
) -> Result<(u64, f64), Rejection> {
    let mut total = 0.0;
    let mut middle = 0.5;
    for unit in 0..max_units {
        let price = price_of(middle);
        match refuse(price, total + price) {
            Some(rejection) if unit == 0 => return Err(rejection),
            Some(_) => return Ok((unit, total)),
            None => {
                total += price;
                middle += 1.0;
            }
        }
    }
    Ok((max_units, total))
}

/// Whether a station sells players a good that it has no stock of. Every station has ammunition.
pub(super) fn supplies(plant: &Plant, good: &Name, rules: &ZoneRules) -> bool {
    !plant.sells(good) && rules.designs.is_ammunition(good)
}

/// A unit of such a good costs the most that any station asks, so it cannot be sold at a profit.
pub(super) fn price_of_supply(good: &Name, rules: &ZoneRules) -> f64 {
    rules.designs.goods[good].price * rules.market.ask(0.0)
}

fn at_least_one(units: u64, otherwise: Rejection) -> Result<u64, Rejection> {
    if units > 0 { Ok(units) } else { Err(otherwise) }
}

impl Zone {
    /// Finds the station that a ship may trade with, and brings that station's stock up to date.
    pub(super) fn station_for_trade(
        &mut self,
        ship: Id,
        context: &mut ZoneContext,
    ) -> Result<usize, Rejection> {
        let parked = self.parked.get(&ship).ok_or(Rejection::NotDocked)?;
        let Some(DockHost::Station(station)) = parked.host() else {
            return Err(Rejection::NotDocked);
        };
        if !context.chart.may_dock(self.visitor(ship), self.stations[station].id) {
            return Err(Rejection::NoClearance);
        }
        self.settle(station, context);
        Ok(station)
    }

    /// Mints what a station pays for something, and takes the tax. Returns the seller's share.
    pub(super) fn pay_seller(
        &mut self,
        station: usize,
        total: f64,
        context: &mut ZoneContext,
    ) -> u64 {
        // The seller's share is rounded down by itself, or small sales would escape the tax.
        let paid = total as u64;
        let net = (total * (1.0 - context.rules.market.tax)) as u64;
        let tax = paid - net;
        match context.chart.station(self.stations[station].id).keeper.filter(|_| tax > 0) {
            Some(keeper) => {
                context.output.mail.push((keeper, Mail::Payment(tax)));
                context.log_credits(TransferCause::Tax, self.id.actor(), keeper, tax);
            }
            None => self.gates.add_takings(tax),
        }
        let ledger = context.ledger();
        ledger.minted.sales += paid;
        ledger.moved.taxes += tax;
        net
    }

    pub(crate) fn repair(
        &mut self,
        id: Id,
        credits: &mut u64,
        context: &mut ZoneContext,
    ) -> Result<(), Rejection> {
        self.station_for_trade(id, context)?;
        let ship = &mut self.parked.get_mut(&id).expect("it is docked").ship;
        let rules = context.rules;
        // Stores are charged at the highest price, or else they could be sold at a profit and made
        // up again.
        let price =
            rules.designs.price_of_service(ship, rules.players.repair_rate, rules.market.ask(0.0));
        *credits = credits.checked_sub(price).ok_or(Rejection::NoCredits)?;
        context.ledger().spent.repairs += price;
        let stores = rules.designs.service(ship, context.ledger());
        let station = CargoEnd::stations_of(self.id);
        let hold = self.cargo_end(id, context);
        for good in stores.kinds() {
            let lot = Lot::Stack { good: good.clone(), units: stores.of(good) };
            context.log_cargo(TransferCause::Repair, station, hold, &lot);
        }
        Ok(())
    }

    pub(crate) fn load(
        &mut self,
        id: Id,
        bid: Bid,
        credits: &mut u64,
        context: &mut ZoneContext,
    ) -> Result<u64, Rejection> {
        let place = self.station_for_trade(id, context)?;
        let Bid { good, units, limit } = bid;
        let station = &mut self.stations[place];
        let rules = context.rules;
        let plant = station.plant(context);
        let ship = &mut self.parked.get_mut(&id).expect("it is docked").ship;
        let is_stocked = plant.sells(&good);
        let held = if is_stocked {
            at_least_one(station.goods().of(&good), Rejection::OutOfStock)?
        } else if ship.player().is_some() && supplies(plant, &good, rules) {
            units
        } else {
            return Err(Rejection::NotTraded);
        };
        let base = rules.designs.goods[&good].price;
        let per_unit = 1.0 / plant.capacity as f64;
        let markup = plant
            .store_of(&good)
            .map_or(1.0, |store| station.stock.markup(store, plant, &rules.market));
        let mut cost = 0;
        let units = rules.designs.load(ship, &good, units.min(held), context.ledger(), |room| {
            let price_of = |taken| match is_stocked {
                true => base * rules.market.ask_with(markup, (held as f64 - taken) * per_unit),
                false => price_of_supply(&good, rules),
            };
            let refuse = |price, total| match limit.is_some_and(|limit| price > limit) {
                true => Some(Rejection::PastLimit),
                false => (total > *credits as f64).then_some(Rejection::NoCredits),
            };
            let (units, total) =
                price_units(at_least_one(room, Rejection::NoRoom)?, price_of, refuse)?;
            cost = (total.ceil() as u64).min(*credits);
            Ok(units)
        })?;
        if is_stocked {
            station.stock.goods.take(&good, units);
        } else {
            context.ledger().goods_produced.put(&good, units);
        }
        if is_stocked && ship.player().is_some() {
            ship.hold.note_origin(&good, Origin::Loaded(self.id), units);
        }
        *credits -= cost;
        context.ledger().spent.purchases += cost;
        context.emit(|zone| Event::Loaded { ship: id, zone, good, units, credits: cost });
        self.review_station(place, false, context);
        Ok(units)
    }

    pub(crate) fn unload(
        &mut self,
        id: Id,
        bid: Bid,
        credits: &mut u64,
        context: &mut ZoneContext,
    ) -> Result<u64, Rejection> {
        let place = self.station_for_trade(id, context)?;
        let Bid { good, units, limit } = bid;
        let station = &mut self.stations[place];
        let rules = context.rules;
        let plant = station.plant(context);
        if plant.role_of(&good).is_none_or(|role| role == StoreRole::Made) {
            return Err(Rejection::NotTraded);
        }
        let ship = &mut self.parked.get_mut(&id).expect("it is docked").ship;
        rules.designs.issue_stores(ship, context.ledger());
        let aboard = at_least_one(units.min(ship.hold.units_of(&good)), Rejection::OutOfStock)?;
        let held = station.goods().of(&good);
        let room = at_least_one(plant.capacity.saturating_sub(held), Rejection::NoRoom)?;
        let base = rules.designs.goods[&good].price;
        let per_unit = 1.0 / plant.capacity as f64;
        let price_of = |given| base * rules.market.offer((held as f64 + given) * per_unit);
        let refuse =
            |price, _| limit.is_some_and(|limit| price < limit).then_some(Rejection::PastLimit);
        let (units, total) = price_units(aboard.min(room), price_of, refuse)?;
        let origins = ship.hold.take(&good, units).expect("they were counted");
        station.stock.goods.put(&good, units);
        if let Some(player) = ship.player() {
            let sold = PlayerMail::Sold { station: station.id, good: good.clone(), origins };
            context.send_player_mail(player, sold);
        }

        *credits += self.pay_seller(place, total, context);
        context.output.totals.activity.delivered += units;
        let paid = total as u64;
        context.emit(|zone| Event::Delivered { ship: id, zone, good, units, credits: paid });
        self.review_station(place, false, context);
        Ok(units)
    }
}
