//! A player's orders to zones. An order that takes time is accepted as it begins, and its end is an
//! event.

use std::collections::BTreeSet;

use orrery_kernel::Id;
use orrery_model::{
    CommandId, CommandOutput, Event, FirstOrder, Order, OrderId, OrderKind, OrderName, OrderReply,
    PlayerWarp, Rejection, Routing, ShipOrder, Turn, ZoneId,
};
use serde::{Deserialize, Serialize};

use super::Player;
use crate::Galaxy;
use crate::transfers::log_trade;

/// An order that a player has given, and that its zone has not yet answered.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct OpenOrder {
    /// The command that gave the order, until that command has its result.
    #[serde(rename = "stamp")]
    command_id: Option<CommandId>,
    ship: Id,
    purpose: OrderPurpose,
    /// The credits that the order was sent with.
    credits: u64,
}

/// What a player's order is for.
#[derive(Clone, Serialize, Deserialize)]
enum OrderPurpose {
    #[serde(rename = "Duty")]
    Ship(ShipOrder),
    Journey(Id),
}

impl OrderPurpose {
    /// The name by which clients know the order.
    fn name(&self) -> OrderName {
        match self {
            OrderPurpose::Journey(_) => OrderName::Travel,
            OrderPurpose::Ship(ShipOrder::Dock(_)) => OrderName::Dock,
            OrderPurpose::Ship(ShipOrder::Undock) => OrderName::Undock,
            OrderPurpose::Ship(ShipOrder::Buy(_)) => OrderName::Buy,
            OrderPurpose::Ship(ShipOrder::Sell(_)) => OrderName::Sell,
            OrderPurpose::Ship(ShipOrder::Repair) => OrderName::Repair,
            OrderPurpose::Ship(ShipOrder::Mine) => OrderName::Mine,
            OrderPurpose::Ship(ShipOrder::Survey) => OrderName::Survey,
            OrderPurpose::Ship(ShipOrder::Patrol) => OrderName::Patrol,
            OrderPurpose::Ship(ShipOrder::Tow(_)) => OrderName::Tow,
            OrderPurpose::Ship(ShipOrder::RideAlong(_)) => OrderName::RideAlong,
        }
    }

    fn course(&self) -> OrderCourse {
        match self {
            OrderPurpose::Ship(ShipOrder::Buy(_) | ShipOrder::Sell(_) | ShipOrder::Repair) => {
                OrderCourse::Trade
            }
            OrderPurpose::Ship(ShipOrder::Undock | ShipOrder::RideAlong(_)) => {
                OrderCourse::Immediate
            }
            OrderPurpose::Journey(_)
            | OrderPurpose::Ship(
                ShipOrder::Dock(_)
                | ShipOrder::Mine
                | ShipOrder::Survey
                | ShipOrder::Patrol
                | ShipOrder::Tow(_),
            ) => OrderCourse::TakesTime,
        }
    }
}

/// What sends a player's ships on a journey.
#[derive(Clone, Copy)]
pub(super) enum JourneyStart {
    Command(CommandId),
    /// The ship has been flown into a gate.
    AtGate,
    /// A game has made the ship with this order.
    FirstOrder,
}

/// How an order runs, which decides what the player's client is told of it.
#[derive(Clone, Copy, PartialEq)]
enum OrderCourse {
    /// The order ends at once, and its result gives the units and the credits that changed hands.
    Trade,
    /// The order ends at once, with nothing to tell but its success.
    Immediate,
    /// The order's end is an event.
    TakesTime,
}

impl Player {
    /// Without a command id, this is the order that a game has given a new ship.
    pub(super) fn order(
        &mut self,
        command_id: Option<CommandId>,
        ship: Id,
        ship_order: ShipOrder,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) -> Result<(), Rejection> {
        let zone = self.zone_of(ship)?;
        let settings = galaxy.settings();
        // The order takes along the most that it could cost, so that two orders cannot spend the
        // same credits.
        let (task, dearest) = match ship_order.clone() {
            ShipOrder::Dock(station) => (OrderKind::Dock { ship, station }, 0.0),
            ShipOrder::Undock => (OrderKind::Undock { ship }, 0.0),
            ShipOrder::RideAlong(is_allowed) => (OrderKind::RideAlong { ship, is_allowed }, 0.0),
            ShipOrder::Buy(bid) => {
                let highest = galaxy.designs().goods[&bid.good].price * settings.market.ask(0.0);
                let dearest = bid.limit.map_or(highest, |it| it.min(highest)) * bid.units as f64;
                (OrderKind::Load { ship, bid }, dearest)
            }
            ShipOrder::Sell(bid) => (OrderKind::Unload { ship, bid }, 0.0),
            ShipOrder::Repair => (OrderKind::Repair { ship }, f64::INFINITY),
            ShipOrder::Mine => (OrderKind::Mine { ship, ore: None }, 0.0),
            ShipOrder::Survey => (OrderKind::Survey { ship }, 0.0),
            ShipOrder::Patrol => {
                (OrderKind::Patrol { ship, shift_s: settings.jobs.patrol_shift.0 }, 0.0)
            }
            ShipOrder::Tow(station) => {
                // Without this check, a player could drag its faction's stations about.
                if !self.has_job_to_tow(station) {
                    return Err(Rejection::NoSuchJob);
                }
                (
                    OrderKind::Tow {
                        ship,
                        station,
                        orbit_m: settings.jobs.tow_orbit * settings.systems.radius_m,
                    },
                    0.0,
                )
            }
        };
        let credits = self.pay(self.player_state.credits.min(dearest.ceil() as u64))?;
        self.give(
            OpenOrder { command_id, ship, purpose: OrderPurpose::Ship(ship_order), credits },
            zone,
            task,
            turn,
        );
        Ok(())
    }

    /// Orders ships on a journey. Without a purse, the fleet takes just the tolls of its route.
    pub(super) fn travel(
        &mut self,
        start: JourneyStart,
        ships: Vec<Id>,
        to: ZoneId,
        routing: Routing,
        purse: Option<u64>,
        turn: &mut Turn,
    ) -> Result<(), Rejection> {
        let ship = ships[0];
        let chart = turn.chart();
        let faction = self.player_state.faction;
        let zone = self.zone_of(ship)?;
        let zones: Result<BTreeSet<_>, _> = ships.iter().map(|&it| self.zone_of(it)).collect();
        if zones?.len() > 1 {
            return Err(Rejection::Scattered);
        }
        if zone == to {
            return Err(Rejection::AlreadyThere);
        }
        let route = chart
            .route(zone, to, faction, &routing)
            .ok_or_else(|| chart.why_no_route(zone, to, faction, &routing))?;
        if turn.ids_left() == 0 {
            return Err(Rejection::OverLimit);
        }
        let credits = self.pay(purse.unwrap_or(chart.tolls(zone, &route, faction)))?;
        let journey = turn.new_id();
        let task = OrderKind::PlayerWarp(Box::new(PlayerWarp {
            ships,
            to,
            routing,
            journey,
            is_at_gate: matches!(start, JourneyStart::AtGate),
        }));
        let command_id = if let JourneyStart::Command(it) = start { Some(it) } else { None };
        self.give(
            OpenOrder { command_id, ship, purpose: OrderPurpose::Journey(journey), credits },
            zone,
            task,
            turn,
        );
        Ok(())
    }

    pub(super) fn jump(&mut self, ship: Id, to: ZoneId, turn: &mut Turn) -> Result<(), Rejection> {
        if turn.chart().is_closed(to, self.player_state.faction, false) {
            return Err(Rejection::Blockaded);
        }
        self.travel(JourneyStart::AtGate, vec![ship], to, Routing::default(), None, turn)
    }

    pub(super) fn give_first_order(
        &mut self,
        ship: Id,
        order: FirstOrder,
        galaxy: &Galaxy,
        turn: &mut Turn,
    ) {
        let ship_order = match order {
            FirstOrder::Dock(station) => ShipOrder::Dock(station),
            FirstOrder::Mine => ShipOrder::Mine,
            FirstOrder::Survey => ShipOrder::Survey,
            FirstOrder::Patrol { .. } => ShipOrder::Patrol,
            FirstOrder::Travel(to) => {
                let result = self.travel(
                    JourneyStart::FirstOrder,
                    vec![ship],
                    to,
                    Routing::default(),
                    None,
                    turn,
                );
                return result
                    .unwrap_or_else(|why| log_unbegun(ship, OrderName::Travel, why, turn));
            }
        };
        let name = OrderPurpose::Ship(ship_order.clone()).name();
        if let Err(why) = self.order(None, ship, ship_order, galaxy, turn) {
            log_unbegun(ship, name, why, turn);
        }
    }

    fn give(&mut self, open: OpenOrder, zone: ZoneId, task: OrderKind, turn: &mut Turn) {
        self.orders_given = self.orders_given.wrapping_add(1);
        let order_id = OrderId { issuer: turn.id(), number: self.orders_given };
        Order { order_id, zone, faction: self.player_state.faction, task, credits: open.credits }
            .give(turn);
        self.orders.insert(order_id.number, open);
    }

    /// Settles the command whose order is now under way. An order that ended as it began has been
    /// answered already.
    pub(super) fn note_begun(&mut self, number: u32, turn: &mut Turn) {
        if let Some(open) = self.orders.get_mut(&number)
            && let Some(command_id) = open.command_id.take()
        {
            let output = match open.purpose {
                OrderPurpose::Journey(journey) => CommandOutput::Made(journey),
                OrderPurpose::Ship(_) => CommandOutput::Done,
            };
            self.settle(command_id, Ok(output), turn);
        }
    }

    pub(super) fn hear(&mut self, reply: OrderReply, turn: &mut Turn) {
        let OpenOrder { command_id, ship, purpose, credits } =
            self.orders.remove(&reply.number).expect("each order is answered once");
        self.player_state.credits += reply.credits;
        if let OrderPurpose::Ship(ship_order) = &purpose {
            log_trade(ship, ship_order, credits, &reply, turn);
        }
        let course = purpose.course();
        let output = |units| match course {
            OrderCourse::Trade => {
                CommandOutput::Traded { units, credits: credits.abs_diff(reply.credits) }
            }
            OrderCourse::Immediate | OrderCourse::TakesTime => CommandOutput::Done,
        };
        if let Some(command_id) = command_id {
            self.settle(command_id, reply.result.map(output).map_err(Into::into), turn)
        }
        if course == OrderCourse::TakesTime && (command_id.is_none() || reply.result.is_ok()) {
            turn.emit(Event::OrderEnded {
                player: turn.id(),
                ship,
                order: purpose.name(),
                failure: reply.result.err(),
            });
        }
        match (purpose, reply.result) {
            (OrderPurpose::Ship(ship_order), Ok(count)) => {
                self.count_order(&ship_order, reply.zone, count, turn)
            }
            (OrderPurpose::Ship(_), Err(_)) => {}
            // A journey that ends before its first hop leaves its ships where they are.
            (OrderPurpose::Journey(journey), _) => {
                for owned in self.player_state.ships.values_mut() {
                    owned.spooling_for.take_if(|it| *it == journey);
                }
            }
        }
    }
}

/// Logs the failure of an order that no command gave, and that so has no result.
pub(super) fn log_unbegun(ship: Id, order: OrderName, why: Rejection, turn: &mut Turn) {
    turn.emit(Event::OrderEnded { player: turn.id(), ship, order, failure: Some(why) });
}
