//! Active orders off screen: each flight, and the work at its end, is one timer.

use orrery_kernel::{Id, Sum, Tick};
use orrery_model::{Event, Name, Origin, Vec2};
use orrery_physics::Rail;
use orrery_pilot::steering::flight_time;
use orrery_ships::Drill;
use serde::{Deserialize, Serialize};

use super::{ActiveOrder, Goal, NEAR_M};
use crate::Zone;
use crate::context::ZoneContext;
use crate::space::Charted;
use crate::space::{DOCKING_GAP_M, DockHost, HOVERING_GAP_M, ParkedAt};

/// One off-screen flight, and the work at its end.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Leg {
    to: Vec2,
    began: Tick,
    /// When the flight ends, and the work begins.
    arrives: Tick,
    pub ends: Tick,
}

fn units_per_hp(drill: &Drill, deposits: &[(Name, f64)]) -> f64 {
    drill.units_per_hp * deposits.iter().map(|ore| ore.1).sum::<f64>()
}

impl Zone {
    /// Plans the next flight and the work at its end. Returns `None` if there is nowhere to go, so
    /// that the order can only lapse.
    pub(super) fn plan_leg(&mut self, id: Id, context: &mut ZoneContext) -> Option<Leg> {
        let ActiveOrder { goal, body, .. } = self.active_orders[&id];
        let host = match goal {
            Goal::Dock(host) => Some(host),
            Goal::Tow { station, .. } => Some(DockHost::Station(station)),
            _ => None,
        };
        let found = host.map(|it| self.find_in_space(it, context));
        let designs = context.designs();
        let now = context.now;
        let layout = self.layout(context);
        let ship = self.facts(id, context);
        let packed = &self.parked[&id].ship;
        let (centre, standoff_m, short_m) = match found {
            // The host has gone, so the leg ends at once and the order finds that out.
            Some(None) => {
                return Some(Leg { to: ship.position, began: now, arrives: now, ends: now });
            }
            Some(Some((centre, frame))) => (
                centre,
                frame.radius_m() + ship.frame.radius_m() + HOVERING_GAP_M,
                DOCKING_GAP_M - HOVERING_GAP_M,
            ),
            None => {
                let charted = &layout.bodies[usize::from(body?)];
                let (keeps_m, reach_m) = goal.ranges(|| ship.tools);
                (charted.position(context.seconds()), charted.radius_m + keeps_m, reach_m - keeps_m)
            }
        };
        let offset = ship.position - centre;
        let flight_s =
            flight_time(&designs.handling_of(packed, 0.0), offset.length() - standoff_m, short_m);
        let work_s = match goal {
            Goal::Mine | Goal::MineOnly(_) => {
                let drill = ship.tools.drill?;
                let body = body?;
                let deposits = goal.deposits(&layout.bodies[usize::from(body)]);
                let hp_left = self.belt.hp_left(body, context);
                let rate = units_per_hp(&drill, deposits);
                let hold = &mut ship.hold.clone();
                let dug = designs.dig(&ship.frame, hold, &drill, deposits, (hp_left * rate) as u64);
                let fills = designs.is_full_of(&ship.frame, hold, deposits);
                (if fills { (dug.total() + 1) as f64 / rate } else { hp_left }) / drill.rate_hp_s
            }
            Goal::Survey => ship.tools.scanner?.seconds,
            Goal::Tow { orbit_m, .. } => {
                let station_kg = designs.get(&context.rules.stations.design).rating.mass_kg;
                flight_time(
                    &designs.handling_of(packed, station_kg),
                    (centre.length() - orbit_m).abs(),
                    NEAR_M,
                )
            }
            Goal::Patrol => f64::INFINITY,
            Goal::Dock(_) | Goal::Visit => 0.0,
        };
        let arrives = context.in_seconds(flight_s);
        let ends = arrives.after(context.tick_rate.ticks(work_s));
        Some(Leg { to: centre + offset.direction() * standoff_m, began: now, arrives, ends })
    }

    /// Brings every ship as far along its leg as it has got, before the zone goes live.
    pub(crate) fn follow_legs(&mut self, context: &mut ZoneContext) {
        for ship in Vec::from_iter(self.active_orders.keys().copied()) {
            self.follow_leg(ship, context);
        }
    }

    /// Ends a ship's leg, with as much of it done as there has been time for.
    pub(super) fn follow_leg(&mut self, id: Id, context: &mut ZoneContext) {
        let active_order = self.active_orders.get_mut(&id).expect("the caller checked");
        let Some(leg) = active_order.leg.take() else { return };
        let goal = active_order.goal;
        let body = active_order.body;
        let share = |from: Tick, to: Tick| match context.now < to {
            true => context.now.0.saturating_sub(from.0) as f64 / (to.0 - from.0).max(1) as f64,
            false => 1.0,
        };
        let flown = share(leg.began, leg.arrives);
        let worked = share(leg.arrives, leg.ends);
        let from = self.parked[&id].position().expect("an active order undocks its ship");
        let mut position = from + (leg.to - from) * flown;
        match (goal, body) {
            _ if flown < 1.0 => {}
            (Goal::Tow { station, orbit_m }, _) => {
                position += (position.direction() * orbit_m - position) * worked;
                let speed = context.rules.systems.orbit_speed_m_s;
                self.stations[station].orbit =
                    Some(Rail::through(position, speed, context.seconds()));
            }
            (Goal::Mine | Goal::MineOnly(_) | Goal::Survey | Goal::Patrol, Some(body)) => {
                // The ship has kept pace with the body.
                let layout = self.layout(context);
                let charted = &layout.bodies[usize::from(body)];
                let [then, now] = [leg.began, context.now]
                    .map(|it| charted.position(context.tick_rate.seconds(it)));
                position += now - then;
                match goal {
                    Goal::Mine | Goal::MineOnly(_) => {
                        let seconds =
                            context.tick_rate.seconds(Tick(context.now.0 - leg.arrives.0));
                        self.mine_for(seconds, id, body, goal.deposits(charted), context)
                    }
                    Goal::Survey if worked == 1.0 => self.scan(id, body, charted, context),
                    _ => {}
                }
            }
            _ => {}
        }
        self.parked.get_mut(&id).expect("it was just read").place = ParkedAt::Adrift(position);
    }

    fn mine_for(
        &mut self,
        seconds: f64,
        id: Id,
        body: u16,
        deposits: &[(Name, f64)],
        context: &mut ZoneContext,
    ) {
        let ship = &mut self.parked.get_mut(&id).expect("it is off screen").ship;
        let designs = context.designs();
        let Some(drill) =
            designs.rating_of(ship).tools.drill.filter(|_| !self.belt.is_depleted(body))
        else {
            return;
        };
        let units = self.belt.mine(body, drill.rate_hp_s * seconds, context)
            * units_per_hp(&drill, deposits);
        let frame = designs.frame_of(ship);

        // Part of a unit is lost, or else each change of level or of order could round it up.
        let ore = designs.dig(&frame, &mut ship.hold, &drill, deposits, units as u64);
        if ship.player().is_some() {
            for good in ore.kinds() {
                ship.hold.note_origin(good, Origin::Mined, ore.of(good));
            }
        }
        context.ledger().goods_produced.add(&ore);
        if self.belt.is_depleted(body) {
            context.emit(|zone| Event::AsteroidDepleted { ship: id, zone, body });
        }
    }

    fn scan(&mut self, id: Id, body: u16, charted: &Charted, context: &mut ZoneContext) {
        let ship = self.facts(id, context);
        let surveyor = ship.surveyor;
        let floor = ship.tools.scanner.expect("it was checked").floor;
        if self.belt.survey(body, surveyor, floor, charted.deposits.iter().map(|ore| ore.1)) {
            context.emit(|zone| Event::Surveyed { ship: id, zone, body });
        }
    }
}
