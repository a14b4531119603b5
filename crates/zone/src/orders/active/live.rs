//! Active orders in a live zone. The zone sets each task and judges it, and the brain flies the ship and works its tools.

use orrery_kernel::Id;
use orrery_model::{Refusal, Rejection, ShipTask, Vec2, Waypoint};

use super::{ActiveOrder, Goal, NEAR_M};
use crate::Zone;
use crate::context::ZoneContext;
use crate::live::Live;
use crate::space::{DOCKING_GAP_M, DockHost, HOVERING_GAP_M};

impl Zone {
    /// Where the active order of the ship at `place` wants it.
    pub(crate) fn destination(&self, place: usize, live: &Live) -> Option<Waypoint> {
        let member = &live.roster()[place];
        let bodies = &live.scene().bodies;
        let own = live.body(place);
        let ActiveOrder { goal, body, .. } = *self.active_orders.get(&member.id)?;
        let (other, gap) = match goal {
            Goal::Tow { orbit_m, .. } if live.is_towing(place) => {
                return Some(Waypoint {
                    position: bodies.position(own).direction() * orbit_m,
                    velocity: Vec2::ZERO,
                });
            }
            Goal::Dock(DockHost::Station(station)) | Goal::Tow { station, .. } => {
                (live.body(live.place_of(self.stations[station].flying_hull()?)?), HOVERING_GAP_M)
            }
            Goal::Dock(DockHost::Ship(host)) => {
                // Another side's ship shows only while it is a contact.
                let is_known = |&host: &usize| {
                    live.roster()[host].faction == member.faction
                        || live.ships[place].track_table.has_contact(host as u32)
                };
                (live.body(live.place_of(host).filter(is_known)?), HOVERING_GAP_M)
            }
            _ => {
                let (keeps_m, _) = goal.ranges(|| live.ships[place].tools());
                (usize::from(body?), keeps_m - bodies.radius(own))
            }
        };
        Some(Waypoint {
            position: live.scene().spot_facing(other, own, gap),
            velocity: bodies.velocity(other),
        })
    }

    /// What the active order of the ship at `place` asks of its pilot.
    pub(crate) fn task_of(&self, place: usize, live: &Live) -> Option<ShipTask> {
        let ActiveOrder { goal, body, .. } = *self.active_orders.get(&live.roster()[place].id)?;
        Some(match goal {
            Goal::Dock(_) => ShipTask::Dock,
            Goal::Mine | Goal::MineOnly(_) => ShipTask::Mine(body?),
            Goal::Survey => ShipTask::Survey(body?),
            Goal::Tow { .. } if live.is_towing(place) => ShipTask::Tow,
            Goal::Tow { station, .. } => ShipTask::Hook(self.stations[station].flying_hull()?),
            Goal::Patrol => ShipTask::Patrol,
            Goal::Visit => ShipTask::Visit,
        })
    }

    /// Advances every active order by what the ships did in this step.
    pub(crate) fn pursue_active_orders(&mut self, context: &mut ZoneContext) {
        let mut next = self.active_orders.keys().next().copied();
        while let Some(ship) = next {
            let place =
                self.live().place_of(ship).expect("an active order ends when its ship leaves");
            // A dead ship finishes nothing, and is removed later in this step.
            if self.live().ships[place].death().is_none() {
                self.pursue(ship, place, context);
            }
            next = self.active_orders.range(ship..).map(|it| *it.0).find(|&other| other != ship);
        }
    }

    fn pursue(&mut self, ship: Id, place: usize, context: &mut ZoneContext) {
        let goal = self.active_orders[&ship].goal;
        match goal {
            Goal::Dock(host) => {
                let host = self.id_of(host);
                let live = self.live();
                if host
                    .and_then(|it| live.place_of(it))
                    .is_none_or(|host| live.gap(place, host) <= DOCKING_GAP_M)
                {
                    self.dock(ship, context);
                }
            }
            Goal::Tow { station, orbit_m } => {
                self.pursue_tow(ship, place, station, orbit_m, context)
            }
            Goal::Mine | Goal::MineOnly(_) | Goal::Survey => {
                if let Some(result) = self.choose_body(ship, context) {
                    self.end_active_order(ship, result, context);
                }
            }
            Goal::Patrol | Goal::Visit => {
                let live = self.live.as_ref().expect("only a live zone steps");
                let position = live.scene().bodies.position(live.body(place));
                let spot = self.destination(place, live);
                match spot.is_some_and(|spot| (spot.position - position).length() <= NEAR_M) {
                    true if goal == Goal::Visit => self.end_active_order(ship, Ok(0), context),
                    true => {
                        self.active_orders
                            .entry(ship)
                            .and_modify(|active_order| active_order.body = None);
                        self.choose_body(ship, context);
                    }
                    false => {}
                }
            }
        }
    }

    fn pursue_tow(
        &mut self,
        ship: Id,
        place: usize,
        station: usize,
        orbit_m: f64,
        context: &mut ZoneContext,
    ) {
        let hull = self.stations[station].flying_hull();
        let live = self.live();
        let is_there =
            (live.scene().bodies.position(live.body(place)).length() - orbit_m).abs() <= NEAR_M;
        match hull.and_then(|hull| live.place_of(hull)) {
            Some(towed)
                if live.is_towing(place) && live.bearer_of(towed) != live.bearer_of(place) =>
            {
                self.end_active_order(ship, Err(Rejection::Unequipped), context)
            }
            Some(_) if live.is_towing(place) && !is_there => {}
            Some(towed) if !live.is_towing(place) => {
                if let Err(Refusal::NotAdvertised | Refusal::TooHeavy) =
                    live.check_tow(place, towed)
                {
                    self.end_active_order(ship, Err(Rejection::Unequipped), context);
                }
            }
            _ => self.finish_tow(ship, station, context),
        }
    }

    /// Stops the tools and the tow that an order was using. Does nothing off screen, or if the ship
    /// has gone.
    pub(super) fn stop_tools(&mut self, ship: Id, goal: Goal, context: &ZoneContext) {
        let Some(place) = self.live.as_ref().and_then(|live| live.place_of(ship)) else { return };
        if self.live().roster()[place].is_players {
            self.live().ships[place].release_controls();
        }
        match goal {
            Goal::Mine | Goal::MineOnly(_) | Goal::Survey => self.live().ships[place].stop_tools(),
            Goal::Tow { .. } => self.cast_off(|tug| tug == ship, context),
            Goal::Dock(_) | Goal::Patrol | Goal::Visit => return,
        }
        // The brain gave these for the order that has ended, and they would start the tools again.
        self.live().drop_tool_commands(place, context.designs());
    }
}
