//! Orders that take time: docking, mining, surveying, towing and patrolling.
//!
//! This file chooses what a ship does next, whether the zone is live or not. [`live`] flies that
//! step in a live zone, and [`off_screen`] times it otherwise.

mod live;
mod off_screen;

use std::cmp::Reverse;
use std::sync::Arc;

use off_screen::Leg;
use orrery_kernel::{Id, Tick};
use orrery_model::{BodyKind, Hold, Name, OrderId, Rejection, Timer, Vec2};
use orrery_ships::{Frame, Tools};
use serde::{Deserialize, Serialize};

use crate::Zone;
use crate::context::ZoneContext;
use crate::space::{Charted, DockHost, Surveyor};

/// How far a ship keeps from the surface of a body that it only visits.
const VISITING_M: f64 = 60.0;
/// A ship has reached a point once it is this near.
const NEAR_M: f64 = 10.0;

/// A body is scanned again only by a scanner whose least density is under this share of the last one's.
/// A scanner's own varies a little with its heat.
const RESCAN_SHARE: f64 = 0.95;

/// An order that a ship is carrying out, and that is answered when it ends.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct ActiveOrder {
    pub(super) goal: Goal,
    /// The charted body that the ship is making for, or working on.
    body: Option<u16>,
    #[serde(rename = "ticket")]
    order_id: OrderId,
    serial: u32,
    /// When the order fails for being too slow, or when a patrol's shift ends.
    lapses: Tick,
    /// The flight and the work that are under way. Only an off-screen zone plans them.
    leg: Option<Leg>,
}

impl ActiveOrder {
    /// Those of a body's deposits that a ship's drill takes, under this order or under none.
    pub(crate) fn deposits<'b>(
        order: Option<&ActiveOrder>,
        body: &'b Charted,
    ) -> &'b [(Name, f64)] {
        order.map_or(Goal::Mine, |it| it.goal).deposits(body)
    }
}

/// What an active order is meant to achieve.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum Goal {
    Dock(DockHost),
    Mine,
    Survey,
    Tow {
        station: usize,
        orbit_m: f64,
    },
    Patrol,
    Visit,
    /// The ore is known by its place among a body's deposits.
    MineOnly(usize),
}

impl Goal {
    fn is_mining(self) -> bool {
        matches!(self, Goal::Mine | Goal::MineOnly(_))
    }

    /// Those of a body's deposits that the drill takes.
    fn deposits(self, body: &Charted) -> &[(Name, f64)] {
        match self {
            Goal::MineOnly(ore) => body.deposits.get(ore..=ore).unwrap_or_default(),
            _ => &body.deposits,
        }
    }
    /// How far from a body's surface the ship keeps, and from how far it can work.
    fn ranges(self, tools: impl FnOnce() -> Tools) -> (f64, f64) {
        let range_m = match self {
            Goal::Mine | Goal::MineOnly(_) => tools().drill.map(|it| it.range_m),
            Goal::Survey => tools().scanner.map(|it| it.range_m),
            _ => None,
        };
        range_m.map_or((VISITING_M, VISITING_M + NEAR_M), |range_m| (range_m / 2.0, range_m))
    }
}

/// What an active order needs to know of a ship in space, whether the zone is live or not.
struct ShipFacts<'a> {
    position: Vec2,
    tools: Tools,
    frame: Arc<Frame>,
    hold: &'a Hold,
    surveyor: Surveyor,
}

impl Zone {
    pub(super) fn begin_active_order(
        &mut self,
        ship: Id,
        goal: Goal,
        seconds: f64,
        order_id: OrderId,
        context: &mut ZoneContext,
    ) {
        self.end_active_order(ship, Err(Rejection::Superseded), context);
        self.undock(ship, context);
        // A brain takes a tool that is aimed at its body to be working, but a player may have only aimed it.
        if (goal.is_mining() || goal == Goal::Survey)
            && let Some(live) = &mut self.live
            && let Some(place) = live.place_of(ship)
        {
            live.ships[place].stop_tools();
        }
        let lapses = context.in_seconds(seconds);
        self.active_orders
            .insert(ship, ActiveOrder { goal, body: None, order_id, serial: 0, lapses, leg: None });
        self.plan_next_step(ship, context);
    }

    /// Ends a ship's active order, and answers the issuer. Does nothing if the ship has no active
    /// order.
    pub(crate) fn end_active_order(
        &mut self,
        ship: Id,
        result: Result<u64, Rejection>,
        context: &mut ZoneContext,
    ) {
        // An order that is cut short off screen keeps the flight and the work that it has done.
        if self.active_orders.contains_key(&ship) && self.parked.contains_key(&ship) {
            self.follow_leg(ship, context);
        }
        if let Some(active_order) = self.active_orders.remove(&ship) {
            self.stop_tools(ship, active_order.goal, context);
            context.answer(active_order.order_id, result, 0);
        }
    }

    /// Plans every active order again, after the zone has changed between live and off screen.
    pub(crate) fn resume_active_orders(&mut self, context: &mut ZoneContext) {
        for ship in Vec::from_iter(self.active_orders.keys().copied()) {
            self.plan_next_step(ship, context);
        }
    }

    /// Takes the next step of an active order, and sets its timer.
    fn plan_next_step(&mut self, ship: Id, context: &mut ZoneContext) {
        if let Some(result) = self.choose_body(ship, context) {
            return self.end_active_order(ship, result, context);
        }
        let leg = if self.live.is_none() { self.plan_leg(ship, context) } else { None };
        self.orders_timed = self.orders_timed.wrapping_add(1);
        let serial = self.orders_timed;
        let active_order = self.active_orders.get_mut(&ship).expect("it goes on");
        active_order.serial = serial;
        active_order.leg = leg;
        let due = leg.map_or(active_order.lapses, |leg| leg.ends.min(active_order.lapses));
        context
            .output
            .timers
            .push((due.max(context.now.after(1)), Timer::ActiveOrder { ship, serial }));
    }

    pub(crate) fn handle_order_timer(&mut self, ship: Id, serial: u32, context: &mut ZoneContext) {
        let Some(active_order) = self.active_orders.get_mut(&ship).filter(|it| it.serial == serial)
        else {
            return;
        };
        let goal = active_order.goal;
        let ends_leg = active_order.leg.is_some_and(|leg| leg.ends <= context.now);
        if let Some(until) =
            context.chart.downtime.live_zones_wait(context.now).filter(|_| self.live.is_some())
        {
            // The ship could not fly in the outage, so it gets more time.
            active_order.lapses =
                context.tick_rate.later(until, context.rules.stations.longest_approach.0);
            return self.plan_next_step(ship, context);
        }
        self.follow_leg(ship, context);
        let result = match goal {
            Goal::Dock(_) if ends_leg => return self.dock(ship, context),
            Goal::Tow { station, .. } if ends_leg => {
                return self.finish_tow(ship, station, context);
            }
            Goal::Mine | Goal::MineOnly(_) | Goal::Survey if ends_leg => {
                return self.plan_next_step(ship, context);
            }
            Goal::Visit if ends_leg => Ok(0),
            Goal::Patrol => Ok(self.is_armed(ship, context).into()),
            Goal::Mine | Goal::MineOnly(_) => {
                self.ore_aboard(ship, context).ok_or(Rejection::TooSlow)
            }
            _ => Err(Rejection::TooSlow),
        };
        self.end_active_order(ship, result, context);
    }

    fn finish_tow(&mut self, ship: Id, station: usize, context: &mut ZoneContext) {
        if self.find_in_space(DockHost::Station(station), context).is_none() {
            return self.end_active_order(ship, Err(Rejection::NoSuchStation), context);
        }
        context.emit(|zone| orrery_model::Event::StationTowed { ship, zone });
        self.end_active_order(ship, Ok(0), context);
    }

    fn facts<'a>(&'a self, id: Id, context: &ZoneContext<'a>) -> ShipFacts<'a> {
        if let Some(parked) = self.parked.get(&id) {
            let ship = &parked.ship;
            let designs = context.designs();
            let position = parked.position().expect("an active order undocks its ship");
            let frame = designs.frame_of(ship);
            return ShipFacts {
                position,
                tools: designs.rating_of(ship).tools,
                frame,
                hold: &ship.hold,
                surveyor: (ship.faction, ship.owner),
            };
        }
        let live = self.live.as_ref().expect("what is not parked is flying");
        let place = live.place_of(id).expect("an active order ends when its ship leaves");
        let ship = &live.ships[place];
        ShipFacts {
            position: live.scene().bodies.position(live.body(place)),
            tools: ship.tools(),
            frame: ship.frame().clone(),
            hold: ship.belongings().hold,
            surveyor: (ship.faction, ship.owner),
        }
    }

    fn ore_aboard(&self, ship: Id, context: &ZoneContext) -> Option<u64> {
        let hold = self.facts(ship, context).hold;
        Some(context.rules.systems.ores.iter().map(|ore| hold.units_of(ore)).sum())
            .filter(|&it| it > 0)
    }

    /// Keeps the active order's body while there is work on it, or else picks another.
    /// Returns the active order's result if there is no more to do.
    fn choose_body(&mut self, id: Id, context: &mut ZoneContext) -> Option<Result<u64, Rejection>> {
        let ActiveOrder { goal, body, .. } = self.active_orders[&id];
        if matches!(goal, Goal::Dock(_) | Goal::Tow { .. }) {
            return None;
        }
        if self.live.is_none() {
            // Draining the iterator is what restores the bodies.
            self.belt.respawn(context.now).for_each(drop);
        }
        let layout = self.layout(context);
        let context = &*context;
        let ship = self.facts(id, context);
        let bodies = &layout.bodies;
        let has_work = |&body: &u16| match (goal, bodies[usize::from(body)].kind) {
            (Goal::Mine | Goal::MineOnly(_), kind) => {
                kind == BodyKind::Asteroid && !self.belt.is_depleted(body)
            }
            (Goal::Survey, _) => {
                let sees_more =
                    |floor| ship.tools.scanner.is_some_and(|it| it.floor < RESCAN_SHARE * floor);
                self.belt.floor(body, ship.surveyor).is_none_or(sees_more)
            }
            _ => true,
        };
        let open = (1..bodies.len() as u16).filter(has_work);
        let nearest = || {
            // A body that another ship is working on comes last.
            let is_taken = |body| {
                let is_rival = |other: Goal| other == goal || other.is_mining() && goal.is_mining();
                self.active_orders.values().any(|it| is_rival(it.goal) && it.body == Some(body))
            };
            let away = |body: u16| {
                (bodies[usize::from(body)].position(context.seconds()) - ship.position)
                    .length_squared()
            };
            // A miner goes where surveys have found most of what it wants.
            let richness = |body: u16| {
                let floor =
                    self.belt.floor_for_miner(body, ship.surveyor).filter(|_| goal.is_mining());
                let densities =
                    goal.deposits(&bodies[usize::from(body)]).iter().map(|(_, density)| *density);
                let found =
                    densities.filter(|&density| floor.is_some_and(|floor| density >= floor));
                found.fold(0.0, |sum: f64, density| sum + density).to_bits()
            };
            open.clone()
                .min_by_key(|&body| (is_taken(body), Reverse(richness(body)), away(body).to_bits()))
        };
        let any = || open.clone().nth(context.rng(id, "stroll").below(bodies.len() - 1));
        let chosen = match goal {
            _ if goal.is_mining() && ship.tools.drill.is_none() => {
                return Some(Err(Rejection::Unequipped));
            }
            Goal::Survey if ship.tools.scanner.is_none() => {
                return Some(Err(Rejection::Unequipped));
            }
            Goal::Mine | Goal::MineOnly(_) | Goal::Survey => body.filter(has_work).or_else(nearest),
            _ => body.or_else(any),
        };
        let is_full = |body: u16| {
            context.designs().is_full_of(
                &ship.frame,
                ship.hold,
                goal.deposits(&bodies[usize::from(body)]),
            )
        };
        match (goal, chosen) {
            (Goal::Mine | Goal::MineOnly(_), None) => {
                return Some(self.ore_aboard(id, context).ok_or(Rejection::OutOfStock));
            }
            (Goal::Mine | Goal::MineOnly(_), Some(body)) if is_full(body) => {
                return Some(self.ore_aboard(id, context).ok_or(Rejection::NoRoom));
            }
            (Goal::Survey | Goal::Visit, None) => return Some(Ok(0)),
            _ => self.active_orders.get_mut(&id).expect("it was just read").body = chosen,
        }
        None
    }
}
