//! The default brain: fight the nearest hostile, or else go where ordered.

use orrery_model::{
    Action, Contact, OwnShip, PilotCommand, PilotView, Vec2, Waypoint, WeaponGroup,
};
use serde::{Deserialize, Serialize};

use crate::Brain;
use crate::steering::{self, Helm};

const ALIGNED_COSINE: f64 = 0.99;
/// Close enough to the rally point to see whoever else is there.
const RALLY_RADIUS_M: f64 = 250.0;
/// Here heatstroke would take over seven minutes to kill.
const HOLD_FIRE_K: f64 = 345.0;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Doctrine {}

enum State {
    Combat(Contact),
    MoveTo(Waypoint),
    Rest,
}

/// The first that applies. A ship's task outlives a fight, since the zone keeps it.
fn state_of(view: &PilotView, ship: &OwnShip) -> State {
    let is_armed = ship.handling.optimum_range > 0.0;
    let rally = Waypoint { position: view.rally, velocity: Vec2::ZERO };
    if is_armed && let Some(enemy) = nearest_hostile(view, ship) {
        State::Combat(enemy)
    } else if let Some(destination) = ship.destination {
        State::MoveTo(destination)
    } else if is_armed && (view.rally - ship.position).length() > RALLY_RADIUS_M {
        State::MoveTo(rally)
    } else {
        State::Rest
    }
}

impl Brain for Doctrine {
    const ID: &'static str = "doctrine.v1";

    fn fly(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>) {
        for ship in view.ships() {
            let mut command = |action| commands.push(PilotCommand { ship: ship.id, action });
            let (helm, enemy, chosen) = match state_of(view, ship) {
                State::Combat(enemy) => {
                    let (helm, chosen) = fight(view, ship, &enemy, &mut command);
                    (helm, Some(enemy.id), chosen)
                }
                State::MoveTo(goal) if steering::has_arrived(ship, goal) => {
                    (steering::match_velocity(ship, goal.velocity), None, None)
                }
                State::MoveTo(goal) => (steering::move_to(ship, goal), None, None),
                State::Rest => (steering::match_velocity(ship, Vec2::ZERO), None, None),
            };
            if !ship.is_carried {
                command(Action::Move(helm.movement));
                command(Action::Turn(helm.turn));
            }
            for (index, group) in view.weapons_of(ship).iter().enumerate() {
                let held = chosen == Some(index)
                    || group.is_charging
                    || (group.needs_lock && group.is_ready);
                if held != group.is_held {
                    command(Action::Fire { group: index as u8, held });
                }
            }
            if enemy != ship.target {
                command(Action::Target(enemy));
            }
        }
    }
}

fn nearest_hostile(view: &PilotView, ship: &OwnShip) -> Option<Contact> {
    // The bits of a positive float sort as it does, and one integer needs no branch.
    const INDEX: u64 = 0xffff;
    let key = |(index, contact): (usize, Contact)| {
        let distance = (contact.position - ship.position).length_squared().to_bits();
        distance & !INDEX | index as u64
    };
    let nearest = view.contacts_of(ship).enumerate().filter(|it| it.1.hostile).map(key).min()?;
    view.contacts_of(ship).nth((nearest & INDEX) as usize)
}

/// Of the groups that reach and are `wanted`, the one that deals most.
fn strongest(
    view: &PilotView,
    ship: &OwnShip,
    distance: f64,
    wanted: fn(&WeaponGroup) -> bool,
) -> Option<usize> {
    let groups = view.weapons_of(ship).iter().enumerate();
    let usable =
        groups.filter(|(_, it)| wanted(it) && (it.min_range..=it.range).contains(&distance));
    let rate = |&group: &usize| view.damage_rate(ship, group, distance);
    usable.map(|it| it.0).max_by(|a, b| rate(a).total_cmp(&rate(b)))
}

/// Also returns the group to fire.
fn fight(
    view: &PilotView,
    ship: &OwnShip,
    enemy: &Contact,
    command: &mut impl FnMut(Action),
) -> (Helm, Option<usize>) {
    let (offset, groups) = (enemy.position - ship.position, view.weapons_of(ship));
    let (distance, towards) = (offset.length(), offset.direction());
    if groups.iter().all(|group| group.range < distance) {
        // Circling out of range would only spiral, so close first.
        let change = towards * ship.handling.top_speed - ship.velocity;
        return (steering::face_and_strafe(ship, offset, change), None);
    }
    let ready = strongest(view, ship, distance, |it| it.is_ready && !it.needs_lock);
    let charging = || groups.iter().position(|it| it.is_held && !it.is_ready);
    let leading =
        ready.or_else(charging).or_else(|| groups.iter().position(|it| it.range >= distance));
    let target = Waypoint { position: enemy.position, velocity: enemy.velocity };
    let aim = target.intercept_from(ship.position, leading.map_or(0.0, |it| groups[it].shot_speed));
    command(Action::Aim(aim));

    let weight = 0.5 * ((distance - ship.handling.optimum_range) / 50.0).clamp(-1.0, 1.0);
    // Half the ships circle each way, so that a melee does not turn as one.
    let around = if ship.id.to_bits().is_multiple_of(2) { towards.left() } else { -towards.left() };
    let course = (towards * weight + around * (1.0 - weight.abs())).direction();
    // No faster than its forward thrust can hold in a circle of the optimum range.
    let speed = (ship.handling.forward * ship.handling.optimum_range).sqrt() / 2.0;
    let change = course * speed.min(ship.handling.top_speed) - ship.velocity;
    let helm = steering::face_and_strafe(ship, aim, change);
    let bears = |&group: &usize| {
        groups[group].is_turret || ship.facing.dot(aim.direction()) > ALIGNED_COSINE
    };
    (helm, ready.filter(|_| ship.temperature_k < HOLD_FIRE_K).filter(bears))
}
