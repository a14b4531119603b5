//! How a pilot picks an enemy, and fights it.

use orrery_model::{Contact, OwnShip, PilotView, Vec2};
use serde::{Deserialize, Serialize};

use super::Situation;
use crate::tactics::{Engagement, StepPlan};

/// How far a ship looks from its squadron's centre, and not from itself, for the nearest enemy.
const FOCUS: f64 = 0.6;
/// A ship keeps its target unless another is nearer by this factor.
const LOYALTY: f64 = 0.7;
/// The distance that a ship keeps, as a share of the range of its strongest weapons: for beams, for
/// guns whose shots can be dodged, and for weapons that are useless close by.
const BEAM_SHARE: f64 = 0.4;
const GUN_SHARE: f64 = 0.85;
const STANDOFF_SHARE: f64 = 0.95;
/// A ship aims to close an error in its distance in about this long.
const RESPONSE_S: f64 = 2.5;
/// A ship reverses its sidestep this often, which spoils the lead of slow shots.
const WEAVE_S: f64 = 1.5;
const WEAVE_M_S: f64 = 15.0;
/// A ship holds its fire while a friend is this near the line of its shots.
const FRIENDLY_M: f64 = 10.0;
/// An enemy that is out of range and recedes at this share of a ship's top speed cannot be caught.
const ESCAPE_SHARE: f64 = 0.9;

/// What a pilot remembers of its target from the last step.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct Gunnery {
    last_velocity: Vec2,
}

pub(super) fn reach(ship: &OwnShip, view: &PilotView) -> f64 {
    view.weapons_of(ship).iter().fold(0.0, |reach, it| it.range.max(reach))
}

/// The hostile ship to attack. A ship that is getting away is let go.
#[inline]
pub(super) fn choose_enemy(
    ship: &OwnShip,
    chase_m_s: f64,
    situation: &Situation,
) -> Option<Contact> {
    let view = situation.view;
    let reach = reach(ship, view);
    let centre = situation.centre.filter(|_| !ship.is_carried).unwrap_or(ship.position);
    let from = ship.position + (centre - ship.position) * FOCUS;
    let mut best = None;
    let mut best_cost = f64::INFINITY;
    for contact in view.contacts_of(ship) {
        let loyalty = if ship.target == Some(contact.id) { LOYALTY * LOYALTY } else { 1.0 };
        let cost = (contact.position - from).length_squared() * loyalty;
        if cost >= best_cost || !contact.hostile || contact.is_carried {
            continue;
        }
        let offset = contact.position - ship.position;
        let is_escaping = (situation.is_weary || offset.length_squared() > reach * reach)
            && !ship.is_carried
            && contact.velocity.dot(offset.direction()) >= ESCAPE_SHARE * chase_m_s;
        if !is_escaping {
            best = Some(contact);
            best_cost = cost;
        }
    }
    best
}

/// Stations take no part in a fight off screen, so a pilot attacks one only in self-defence.
pub(super) fn nearest_station(ship: &OwnShip, view: &PilotView) -> Option<Contact> {
    let stations = view.contacts_of(ship).filter(|it| it.hostile && it.is_carried);
    stations.min_by_key(|it| (it.position - ship.position).length_squared().to_bits())
}

impl Gunnery {
    /// Keeps the range, weaves, leads the enemy, and fires every weapon that can hit it.
    #[inline]
    pub fn attack(
        &mut self,
        ship: &OwnShip,
        enemy: Contact,
        holds_fire: bool,
        situation: &Situation,
    ) -> StepPlan {
        let view = situation.view;
        let fight = Engagement::of(view, ship, self.anticipate(ship, enemy, view));
        let closing = (fight.distance - fighting_range(ship, view)) / RESPONSE_S;
        let weave = if ((view.seconds / WEAVE_S) as u64).is_multiple_of(2) {
            WEAVE_M_S
        } else {
            -WEAVE_M_S
        };
        let velocity = enemy.velocity + fight.towards * closing + fight.around() * weave;
        let mut plan = fight.barrage(velocity, f64::INFINITY);
        if plan.fire != 0
            && (holds_fire || plan.aim.is_some_and(|aim| is_friend_in_line(ship, aim, situation)))
        {
            plan.fire = 0;
        }
        plan
    }

    /// Gives the enemy the mean velocity that it is expected to have while a shot flies to it.
    fn anticipate(&mut self, ship: &OwnShip, mut enemy: Contact, view: &PilotView) -> Contact {
        let change = enemy.velocity - std::mem::replace(&mut self.last_velocity, enemy.velocity);
        let shot_speed =
            view.weapons_of(ship).iter().fold(0.0, |fastest, it| it.shot_speed.max(fastest));
        if ship.target == Some(enemy.id) && shot_speed > 0.0 {
            let flight_s = (enemy.position - ship.position).length() / shot_speed;
            enemy.velocity += change * (flight_s / (2.0 * view.dt));
        }
        enemy
    }
}

#[inline]
fn fighting_range(ship: &OwnShip, view: &PilotView) -> f64 {
    // The groups are in the order of their ranges.
    let Some(group) =
        view.weapons_of(ship).iter().find(|it| it.range >= ship.handling.optimum_range)
    else {
        return ship.handling.optimum_range;
    };
    let share = if group.min_range > 0.0 {
        STANDOFF_SHARE
    } else if group.shot_speed > 0.0 {
        GUN_SHARE
    } else {
        BEAM_SHARE
    };
    share * group.range
}

fn is_friend_in_line(ship: &OwnShip, aim: Vec2, situation: &Situation) -> bool {
    let is_in_line = |friend: &OwnShip| {
        let offset = friend.position - ship.position;
        let along = offset.dot(aim);
        along > 0.0
            && along < aim.length_squared()
            && offset.cross(aim).abs() < FRIENDLY_M * aim.length()
    };
    situation.centre.is_some() && situation.view.ships().iter().any(is_in_line)
}
