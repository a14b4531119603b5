//! One ship's pilot: its states, the transitions between them, and what it does in each.

use orrery_kernel::Id;
use orrery_model::{Contact, OwnShip, PilotCommand, PilotView, ShipTask, Vec2, Waypoint};
use serde::{Deserialize, Serialize};

use super::combat::{Gunnery, choose_enemy, nearest_station, reach};
use super::gear::{GearState, GearWishes};
use super::navigation::head_for;
use super::search::Search;
use super::{Situation, is_warship};
use crate::steering::match_velocity;
use crate::tactics::{StepPlan, fly_to, is_armed};

/// A warship that comes into space this near an unarmed ship of its side escorts it.
const CONVOY_M: f64 = 400.0;
/// An escort keeps this far from its ward.
const ESCORT_M: f64 = 120.0;
/// A squadron searches for an armed enemy at this speed, from which it can still choose its range.
const SEARCH_M_S: f64 = 40.0;
/// A ship that is fleeing sets its course by a point this far ahead.
const LOOKAHEAD_M: f64 = 1500.0;
/// A pilot counts on this many times its top speed from an afterburner.
const BURNER_GAIN: f64 = 1.4;
/// A tractor is switched on this near loose cargo.
const TRACTOR_M: f64 = 75.0;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Pilot {
    pub ship: Id,
    state: PilotState,
    /// The ship that this one escorts whenever it has nothing else to do.
    ward: Option<Id>,
    /// The ship's hull when the last enemy ship had gone. If that falls, a station is shooting at it.
    calm_hull: f64,
    gunnery: Gunnery,
    gear: GearState,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
enum PilotState {
    /// The pilot does its task, gathers loose cargo, or waits.
    Cruise,
    Escort,
    /// It knows of an enemy in the zone, and looks for it.
    Search,
    /// It flies to where its side last saw an enemy.
    Pursue,
    Engage,
    /// It runs on this course until it has got away.
    Withdraw(Vec2),
}

impl Pilot {
    /// `workers` are the side's unarmed ships.
    pub fn new(ship: &OwnShip, workers: &[&OwnShip], view: &PilotView) -> Pilot {
        let is_in_convoy =
            |worker: &&&OwnShip| (worker.position - ship.position).length() <= CONVOY_M;
        let ward =
            if is_warship(ship) { workers.iter().find(is_in_convoy).map(|it| it.id) } else { None };
        let gear = GearState::of(ship, view);
        Pilot {
            ship: ship.id,
            state: PilotState::Cruise,
            ward,
            calm_hull: ship.hull,
            gunnery: Gunnery::default(),
            gear,
        }
    }

    #[inline]
    pub fn fly(
        &mut self,
        ship: &OwnShip,
        is_lookout: bool,
        situation: &Situation,
        search: &mut Search,
        commands: &mut Vec<PilotCommand>,
    ) {
        let view = situation.view;
        let is_beaten = situation.is_beaten && !self.gear.is_players;
        let is_willing = is_armed(ship) && !ship.is_routed && !is_beaten;
        // A station looks out for its side even if it cannot fight.
        let enemy = if is_willing || ship.is_carried {
            choose_enemy(ship, self.chase_m_s(ship), situation)
        } else {
            None
        };
        if enemy.is_some() || situation.alarm.is_some() {
            self.calm_hull = ship.hull;
        }
        let is_provoked = is_willing && ship.hull < self.calm_hull;
        let enemy = enemy.or_else(|| is_provoked.then(|| nearest_station(ship, view)).flatten());
        if let Some(enemy) = &enemy {
            search.note_sighting(enemy, view.seconds);
        }
        self.state = match enemy {
            Some(_) if is_armed(ship) => PilotState::Engage,
            _ if ship.is_carried => PilotState::Cruise,
            _ if self.gear.is_players => players_state(ship, view),
            _ if is_willing => self.without_enemy(ship, situation, search),
            _ => self.without_fight(ship, situation),
        };

        let mut wishes = GearWishes::default();
        let plan = match (self.state, enemy) {
            (PilotState::Engage, Some(enemy)) => self.engage(ship, enemy, situation, &mut wishes),
            (PilotState::Pursue, _) => pursue(ship, situation, search),
            (PilotState::Search, _) => {
                // Unarmed ships would run at the sight of a hunter, so it creeps up on where they were.
                wishes.darkness =
                    situation.alarm.is_some_and(|it| !it.is_armed) && search.is_at_first_stop();
                look_for_enemy(ship, situation, search)
            }
            (PilotState::Withdraw(course), _) => {
                wishes.afterburner = self.gear.can_burn(ship);
                wishes.darkness = true;
                wishes.withdrawal = !ship.is_routed;
                head_for(ship.position + course * LOOKAHEAD_M, f64::INFINITY, ship, situation)
            }
            (PilotState::Escort, _) => self.escort(ship, view),
            (PilotState::Cruise | PilotState::Engage, _) => self.cruise(ship, view, &mut wishes),
        };
        plan.send(view, ship, commands);
        let wants_ping = is_lookout
            && matches!(self.state, PilotState::Search | PilotState::Pursue)
            && !wishes.darkness;
        self.gear.work(wishes, wants_ping, ship, view, commands);
    }

    /// The speed at which the ship could give chase.
    fn chase_m_s(&self, ship: &OwnShip) -> f64 {
        let has_reserve = self.gear.can_burn(ship) && !self.gear.is_burning();
        ship.handling.top_speed * if has_reserve { BURNER_GAIN } else { 1.0 }
    }

    /// The next state of a warship that has nothing to shoot at.
    fn without_enemy(&self, ship: &OwnShip, situation: &Situation, search: &Search) -> PilotState {
        // Only a patrol is a task to be dropped for a hunt.
        let is_free = matches!(ship.task, None | Some(ShipTask::Patrol | ShipTask::Depart));
        match situation.alarm.filter(|_| is_free) {
            Some(_) if search.trail(situation.view.seconds).is_some() => PilotState::Pursue,
            Some(_) => PilotState::Search,
            None if ship.task.is_none() && self.ward.is_some() => PilotState::Escort,
            None => PilotState::Cruise,
        }
    }

    /// The next state of a ship that is unarmed, beaten or routed.
    fn without_fight(&self, ship: &OwnShip, situation: &Situation) -> PilotState {
        let is_in_fight = !ship.is_routed && situation.alarm.is_some_and(|it| it.is_armed);
        // A dock is as safe as anywhere, and so is a gate for a ship that is free to leave.
        let has_refuge = ship.task == Some(ShipTask::Dock)
            || (ship.is_routed && ship.task == Some(ShipTask::Depart));
        if has_refuge || !(is_in_fight || ship.is_routed) {
            return PilotState::Cruise;
        }
        match (course_from_hunters(ship, situation.view), self.state, situation.alarm) {
            (Some(course), _, _) => PilotState::Withdraw(course),
            (None, PilotState::Withdraw(_), _) if is_in_fight => self.state,
            (None, _, Some(alarm)) if is_in_fight && situation.is_beaten => {
                PilotState::Withdraw((ship.position - alarm.position).direction())
            }
            (None, _, _) => PilotState::Cruise,
        }
    }

    #[inline]
    fn engage(
        &mut self,
        ship: &OwnShip,
        enemy: Contact,
        situation: &Situation,
        wishes: &mut GearWishes,
    ) -> StepPlan {
        let distance = (enemy.position - ship.position).length();
        wishes.afterburner = self.gear.can_burn(ship) && distance > reach(ship, situation.view);
        wishes.boost = distance < ship.handling.optimum_range;
        self.gunnery.attack(ship, enemy, self.gear.is_too_hot_to_fire(ship), situation)
    }

    fn escort(&mut self, ship: &OwnShip, view: &PilotView) -> StepPlan {
        let ships = view.ships();
        let ward = self
            .ward
            .and_then(|ward| ships.binary_search_by_key(&ward, |it| it.id).ok())
            .map(|place| &ships[place]);
        self.ward = ward.map(|it| it.id);
        let post = |ward: &OwnShip| {
            let position = ward.position + (ship.position - ward.position).direction() * ESCORT_M;
            Waypoint { position, velocity: ward.velocity }
        };
        fly_to(ship, ward.map(post))
    }

    fn cruise(&self, ship: &OwnShip, view: &PilotView, wishes: &mut GearWishes) -> StepPlan {
        if ship.task.is_some() || !self.gear.has_tractor {
            return fly_to(ship, ship.destination);
        }
        let loose = view
            .loose_near(ship)
            .into_iter()
            .map(|it| Waypoint { position: it.position, velocity: it.velocity });
        let away = |lot: &Waypoint| (lot.position - ship.position).length();
        let Some(lot) = loose.min_by(|a, b| away(a).total_cmp(&away(b))) else {
            return fly_to(ship, None);
        };
        wishes.tractor = away(&lot) <= TRACTOR_M;
        StepPlan { aim: Some(lot.position - ship.position), ..fly_to(ship, Some(lot)) }
    }
}

/// The next state of a player's ship that has nothing to shoot at.
///
/// It does not search or pursue, since its course would show the player what only its side knows. It
/// does not flee from an order, or from an enemy that it has lost sight of, since it is never routed
/// and so would never stop.
fn players_state(ship: &OwnShip, view: &PilotView) -> PilotState {
    let may_flee = ship.task.is_none() && !is_armed(ship);
    let course = may_flee.then(|| course_from_hunters(ship, view)).flatten();
    course.map_or(PilotState::Cruise, PilotState::Withdraw)
}

/// The direction away from the hostile ships that a ship detects, of which the nearest count most.
fn course_from_hunters(ship: &OwnShip, view: &PilotView) -> Option<Vec2> {
    let hunters = view.contacts_of(ship).filter(|it| it.hostile && !it.is_carried);
    let away = hunters
        .map(|it| ship.position - it.position)
        .map(|it| it * (1.0 / it.length_squared().max(1.0)));
    away.reduce(|sum, it| sum + it).map(Vec2::direction)
}

fn pursue(ship: &OwnShip, situation: &Situation, search: &Search) -> StepPlan {
    let trail =
        search.trail(situation.view.seconds).expect("a pilot pursues only while there is one");
    head_for(trail.position, f64::INFINITY, ship, situation)
}

fn look_for_enemy(ship: &OwnShip, situation: &Situation, search: &mut Search) -> StepPlan {
    /// A ship that waits at a stop stays within this distance of it.
    const WAITING_M: f64 = 200.0;

    let stop = search.next_stop(ship.position, situation.view.seconds);
    if (stop - ship.position).length() < WAITING_M {
        return StepPlan::steer(match_velocity(ship, Vec2::ZERO));
    }
    let is_wary = situation.alarm.is_some_and(|it| it.is_armed);
    head_for(stop, if is_wary { SEARCH_M_S } else { f64::INFINITY }, ship, situation)
}
