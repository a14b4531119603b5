//! A shipyard's order book. A yard builds one ship at a time.

use std::collections::VecDeque;

use orrery_kernel::{Id, Tick};
use orrery_model::{Event, FactionId, Name, OrderId, PackedShip, Rejection, StationId};
use serde::{Deserialize, Serialize};

use super::Station;
use crate::context::ZoneContext;
use crate::{Plant, Zone};

/// The orders that wait at a yard, and the one that it is building. All their times are by the
/// economy's clock.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Yard {
    waiting: VecDeque<Commission>,
    slip: Option<Commission>,
}

/// An order for one ship, with the credits that were paid for it.
#[derive(Clone, Serialize, Deserialize)]
struct Commission {
    #[serde(rename = "ticket")]
    order_id: OrderId,
    faction: FactionId,
    design: Name,
    credits: u64,
    /// When a waiting order lapses, or when the ship that is being built is finished.
    due: Tick,
    #[serde(default)]
    is_imported: bool,
}

/// What a yard is asked to build, and for whom.
pub(crate) struct ShipRequest {
    pub order_id: OrderId,
    pub faction: FactionId,
    pub design: Name,
    /// The ship goes to the head of the queue, and takes none of the yard's stock.
    pub is_imported: bool,
}

impl Yard {
    pub fn deposits(&self) -> u64 {
        self.waiting.iter().chain(&self.slip).map(|it| it.credits).sum()
    }
}

impl Station {
    /// Refunds the orders that cannot be met, and begins the next. Returns when to look again.
    pub(super) fn run_yard(&mut self, plant: &Plant, context: &mut ZoneContext) -> Tick {
        let yard = &mut self.yard;
        let rules = context.rules;
        let now = context.working();
        yard.waiting.retain(|order| {
            let rejection = match context.chart.may_dock(order.faction, self.id) {
                true => (order.due <= now).then_some(Rejection::TooSlow),
                false => Some(Rejection::NoClearance),
            };
            if let Some(rejection) = rejection {
                context.answer(order.order_id, Err(rejection), order.credits);
            }
            rejection.is_none()
        });
        if yard.slip.is_none()
            && let Some(next) = yard.waiting.front()
            && let recipe = &rules.industry.blueprints[&next.design]
            && (next.is_imported || self.stock.has_inputs(recipe))
        {
            if !next.is_imported {
                self.stock.run(1, recipe, context.ledger());
            }
            let due = context.tick_rate.later(now, recipe.time.0);
            yard.slip = yard.waiting.pop_front().map(|order| Commission { due, ..order });
        }
        let stalled = yard.waiting.front().filter(|_| yard.slip.is_none());
        let supply = stalled.map_or(Tick::NEVER, |it| {
            self.stock.next_supply(&rules.industry.blueprints[&it.design], plant)
        });
        yard.waiting.front().into_iter().chain(&yard.slip).map(|it| it.due).fold(supply, Tick::min)
    }
}

impl Zone {
    /// Adds an order for a ship to a yard's queue. If the yard takes the order, it takes the
    /// order's credits too.
    pub(crate) fn commission(
        &mut self,
        yard: StationId,
        ShipRequest { order_id, faction, design, is_imported }: ShipRequest,
        credits: &mut u64,
        context: &mut ZoneContext,
    ) -> Result<(), Rejection> {
        let place = self.find_station(yard).ok_or(Rejection::NoSuchStation)?;
        let rules = context.rules;
        if !self.stations[place].plant(context).is_yard
            || !rules.industry.blueprints.contains_key(&design)
        {
            return Err(Rejection::Unequipped);
        }
        if *credits < rules.designs.get(&design).rating.price {
            return Err(Rejection::NoCredits);
        }
        let due = context.tick_rate.later(context.working(), rules.stations.longest_queue.0);
        let order = Commission {
            order_id,
            faction,
            design,
            credits: std::mem::take(credits),
            due,
            is_imported,
        };
        self.settle(place, context);
        let waiting = &mut self.stations[place].yard.waiting;
        waiting.insert(if is_imported { 0 } else { waiting.len() }, order);
        self.review_station(place, false, context);
        Ok(())
    }

    /// Breaks up an idle ship, off screen and out of any fight, and adds what it fetches to `credits`.
    pub(crate) fn retire(
        &mut self,
        id: Id,
        credits: &mut u64,
        context: &mut ZoneContext,
    ) -> Result<(), Rejection> {
        let faction = self.parked.get(&id).ok_or(Rejection::NotDocked)?.ship.faction;
        if self.conflict.holds(id, faction, context) {
            return Err(Rejection::Intercepted);
        }
        self.check_no_guests(id)?;
        let ship = self.take_docked_ship(id, context);
        let price = context.designs().get(&ship.design).rating.price;
        let fetched = (price as f64 * context.rules.market.resale) as u64;
        *credits += fetched;
        let totals = &mut context.output.totals;
        totals.activity.ships_retired += 1;
        let ledger = &mut totals.ledger;
        ledger.minted.scrap += fetched;
        ledger.ships_destroyed.include(id);
        ship.belongings().count(&mut ledger.goods_destroyed, &mut ledger.items_destroyed);
        let faction = context.chart.faction_name(faction);
        let design = ship.design;
        context.emit(|zone| Event::ShipRetired {
            ship: id,
            zone,
            faction,
            design,
            credits: fetched,
        });
        Ok(())
    }

    pub(super) fn launch_if_built(
        &mut self,
        station: usize,
        context: &mut ZoneContext,
        new_id: &mut dyn FnMut() -> Id,
    ) {
        let Some(order) =
            self.stations[station].yard.slip.take_if(|it| it.due <= context.working())
        else {
            return;
        };
        let Commission { order_id, faction, design, credits, is_imported, .. } = order;
        let rules = context.rules;
        if !context.chart.may_dock(faction, self.stations[station].id) {
            return context.answer(order_id, Err(Rejection::NoClearance), credits);
        }
        // New content may have raised the price since the order was paid for.
        let id = new_id();
        let price = rules.designs.get(&design).rating.price.min(credits);
        let mut ship = PackedShip::new(id, design, faction, Some(order_id.issuer));
        context.ledger().spent.shipbuilding += price;
        launch(&mut ship, is_imported, context);
        let near = self.orbit_of(station, context).at(context.seconds()).position;
        self.conflict.note_movement(&ship, context);
        self.set_adrift(vec![ship], near, context);
        context.answer(order_id, Ok(id.to_bits()), credits - price);
    }
}

/// Gives a ship that a yard has built the quality of its recipe, and records the launch.
pub(super) fn launch(ship: &mut PackedShip, is_imported: bool, context: &mut ZoneContext) {
    let rules = context.rules;
    if let Some(quality) = rules.industry.blueprints[&ship.design].quality {
        for fitting in &mut rules.designs.furnish(ship, context.ledger()).fittings {
            fitting.item.quality = quality;
        }
    }
    let totals = &mut context.output.totals;
    totals.ledger.ships_built.include(ship.id);
    totals.activity.ships_launched += 1;
    let faction = context.chart.faction_name(ship.faction);
    let design = ship.design.clone();
    let is_imported = is_imported.then_some(true);
    context.emit(|zone| Event::ShipLaunched { ship: ship.id, zone, faction, design, is_imported });
}
