//! Orders that take time: docking, mining, surveying, towing and patrolling.
//!
//! What to do next is chosen here, for both levels. A live zone has it [flown], and one
//! off screen has it [timed].

mod flown;
mod timed;

use std::sync::Arc;

use orrery_kernel::{Id, Tick};
use orrery_model::{BodyKind, Hold, Rejection, Ticket, Timer, Vec2};
use orrery_ships::{Frame, Rating};
use serde::{Deserialize, Serialize};
use timed::Leg;

use crate::Zone;
use crate::belt::Surveyor;
use crate::berths::Host;
use crate::moment::Moment;

/// From the surface of a body that is only visited.
const VISITING_M: f64 = 60.0;
/// How near a point counts as reached.
const NEAR_M: f64 = 10.0;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Errand {
    pub goal: Goal,
    /// The charted body that it is making for, or working on.
    body: Option<u16>,
    ticket: Ticket,
    serial: u32,
    /// The end of our patience, or of a patrol's shift.
    lapses: Tick,
    /// Only off screen.
    leg: Option<Leg>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) enum Goal {
    Dock(Host),
    Mine,
    Survey,
    Tow { station: usize, orbit_m: f64 },
    Patrol,
    Visit,
}

impl Goal {
    /// How far from a body's surface the ship keeps, and from how far it can work.
    fn ranges(self, rating: &Rating) -> (f64, f64) {
        let range_m = match self {
            Goal::Mine => rating.drill.map(|it| it.range_m),
            Goal::Survey => rating.scanner.map(|it| it.range_m),
            _ => None,
        };
        range_m.map_or((VISITING_M, VISITING_M + NEAR_M), |range_m| (range_m / 2.0, range_m))
    }
}

/// A ship in space, at either level.
struct Glance<'a> {
    position: Vec2,
    rating: &'a Rating,
    frame: Arc<Frame>,
    hold: &'a Hold,
    surveyor: Surveyor,
}

impl Zone {
    pub(crate) fn begin_errand(
        &mut self,
        ship: Id,
        (goal, seconds): (Goal, f64),
        ticket: Ticket,
        moment: &mut Moment,
    ) {
        self.end_errand(ship, Err(Rejection::Superseded), moment);
        self.undock(ship, moment);
        let lapses = moment.in_seconds(seconds);
        self.errands
            .insert(ship, Errand { goal, body: None, ticket, serial: 0, lapses, leg: None });
        self.set_about(ship, moment);
    }

    /// Does nothing to a ship that has none.
    pub(crate) fn end_errand(
        &mut self,
        ship: Id,
        result: Result<u64, Rejection>,
        moment: &mut Moment,
    ) {
        if let Some(errand) = self.errands.remove(&ship) {
            self.lay_down_tools(ship, errand.goal, moment);
            moment.answer(errand.ticket, result, 0);
        }
    }

    /// For when the zone has changed between live and off screen.
    pub(crate) fn resume_errands(&mut self, moment: &mut Moment) {
        for ship in Vec::from_iter(self.errands.keys().copied()) {
            self.set_about(ship, moment);
        }
    }

    /// Takes the next step of an errand, and sets its timer.
    fn set_about(&mut self, ship: Id, moment: &mut Moment) {
        if let Some(result) = self.choose_body(ship, moment) {
            return self.end_errand(ship, result, moment);
        }
        let leg = if self.live.is_none() { self.plan_leg(ship, moment) } else { None };
        self.errands_timed = self.errands_timed.wrapping_add(1);
        let (serial, errand) =
            (self.errands_timed, self.errands.get_mut(&ship).expect("it goes on"));
        (errand.serial, errand.leg) = (serial, leg);
        let due = leg.map_or(errand.lapses, |leg| leg.ends.min(errand.lapses));
        moment.record.timers.push((due.max(moment.now.after(1)), Timer::Errand { ship, serial }));
    }

    pub(crate) fn errand_ran_its_time(&mut self, ship: Id, serial: u32, moment: &mut Moment) {
        let Some(errand) = self.errands.get_mut(&ship).filter(|it| it.serial == serial) else {
            return;
        };
        let (goal, ends_leg) = (errand.goal, errand.leg.is_some_and(|leg| leg.ends <= moment.now));
        if let Some(until) =
            moment.chart.downtime.live_zones_wait(moment.now).filter(|_| self.live.is_some())
        {
            // It could not fly in the outage, so it gets more time.
            errand.lapses = moment.tempo.later(until, moment.rules.stations.longest_approach.0);
            return self.set_about(ship, moment);
        }
        self.follow_leg(ship, moment);
        let result = match goal {
            Goal::Dock(_) if ends_leg => return self.dock(ship, moment),
            Goal::Tow { station, .. } if ends_leg => return self.finish_tow(ship, station, moment),
            Goal::Mine | Goal::Survey if ends_leg => return self.set_about(ship, moment),
            Goal::Visit if ends_leg => Ok(0),
            Goal::Patrol => Ok(0),
            Goal::Mine => self.ore_aboard(ship, moment).ok_or(Rejection::TooSlow),
            _ => Err(Rejection::TooSlow),
        };
        self.end_errand(ship, result, moment);
    }

    fn finish_tow(&mut self, ship: Id, station: usize, moment: &mut Moment) {
        if self.find_in_space(Host::Station(station), moment).is_none() {
            return self.end_errand(ship, Err(Rejection::NoSuchStation), moment);
        }
        moment.emit(|zone| orrery_model::Event::StationTowed { ship, zone });
        self.end_errand(ship, Ok(0), moment);
    }

    fn glance<'a>(&'a self, id: Id, moment: &Moment<'a>) -> Glance<'a> {
        if let Some(parked) = self.parked.get(&id) {
            let (ship, designs) = (&parked.ship, moment.designs());
            let position = parked.position().expect("an errand undocks its ship");
            let (rating, frame) = (&designs.get(&ship.design).rating, designs.frame_of(ship));
            return Glance {
                position,
                rating,
                frame,
                hold: &ship.hold,
                surveyor: (ship.faction, ship.corporation),
            };
        }
        let live = self.live.as_ref().expect("what is not parked is flying");
        let place = live.place_of(id).expect("an errand ends when its ship leaves");
        let ship = &live.ships[place];
        Glance {
            position: live.scene.bodies.position(live.body(place)),
            rating: &moment.designs().get(ship.design()).rating,
            frame: ship.frame().clone(),
            hold: ship.belongings().hold,
            surveyor: (ship.faction, ship.corporation),
        }
    }

    fn ore_aboard(&self, ship: Id, moment: &Moment) -> Option<u64> {
        let hold = self.glance(ship, moment).hold;
        Some(moment.rules.systems.ores.iter().map(|ore| hold.units_of(ore)).sum())
            .filter(|&it| it > 0)
    }

    /// Keeps the errand's body while there is work on it, or else picks another.
    /// Returns the errand's result if there is no more to do.
    fn choose_body(&mut self, id: Id, moment: &mut Moment) -> Option<Result<u64, Rejection>> {
        let Errand { goal, body, .. } = self.errands[&id];
        if matches!(goal, Goal::Dock(_) | Goal::Tow { .. }) {
            return None;
        }
        if self.live.is_none() {
            self.belt.respawn(moment.now).for_each(drop);
        }
        let (layout, moment) = (self.layout(moment), &*moment);
        let (ship, bodies) = (self.glance(id, moment), &layout.bodies);
        let has_work = |&body: &u16| match (goal, bodies[usize::from(body)].kind) {
            (Goal::Mine, kind) => kind == BodyKind::Asteroid && !self.belt.is_depleted(body),
            (Goal::Survey, _) => self.belt.floor(body, ship.surveyor).is_none(),
            _ => true,
        };
        let open = (1..bodies.len() as u16).filter(has_work);
        let nearest = || {
            // A body that another is working on comes last.
            let is_taken =
                |body| self.errands.values().any(|it| it.goal == goal && it.body == Some(body));
            let away = |body: u16| {
                (bodies[usize::from(body)].position(moment.seconds()) - ship.position)
                    .length_squared()
            };
            open.clone().min_by_key(|&body| (is_taken(body), away(body).to_bits()))
        };
        let any = || open.clone().nth(moment.dice(id, "stroll").below(bodies.len() - 1));
        let chosen = match goal {
            Goal::Mine if ship.rating.drill.is_none() => return Some(Err(Rejection::Unequipped)),
            Goal::Survey if ship.rating.scanner.is_none() => {
                return Some(Err(Rejection::Unequipped));
            }
            Goal::Mine | Goal::Survey => body.filter(has_work).or_else(nearest),
            _ => body.or_else(any),
        };
        let is_full = |body: u16| {
            moment.designs().is_full_of(&ship.frame, ship.hold, &bodies[usize::from(body)].deposits)
        };
        match (goal, chosen) {
            (Goal::Mine, None) => {
                return Some(self.ore_aboard(id, moment).ok_or(Rejection::OutOfStock));
            }
            (Goal::Mine, Some(body)) if is_full(body) => {
                return Some(self.ore_aboard(id, moment).ok_or(Rejection::NoRoom));
            }
            (Goal::Survey | Goal::Visit, None) => return Some(Ok(0)),
            _ => self.errands.get_mut(&id).expect("it was just read").body = chosen,
        }
        None
    }
}
