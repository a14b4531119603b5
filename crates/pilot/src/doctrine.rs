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

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Doctrine {}

impl Brain for Doctrine {
    const ID: &'static str = "doctrine.v1";

    fn fly(&mut self, view: &PilotView, commands: &mut Vec<PilotCommand>) {
        for ship in view.ships() {
            let mut command = |action| commands.push(PilotCommand { ship: ship.id, action });
            let (groups, armed) = (view.weapons_of(ship), ship.handling.optimum_range > 0.0);
            let enemy = if armed { nearest_hostile(view, ship) } else { None };
            let (helm, firing) = match enemy {
                Some(enemy) => fight(ship, groups, enemy, &mut command),
                None => (travel(ship, armed.then_some(view.rally)), None),
            };
            command(Action::Move(helm.movement));
            command(Action::Turn(helm.turn));
            for group in 0..groups.len() {
                command(Action::Fire { group: group as u8, held: firing == Some(group) });
            }
            let target = enemy.map(|enemy| enemy.id);
            if target != ship.target {
                command(Action::Target(target));
            }
        }
    }
}

fn nearest_hostile<'v>(view: &'v PilotView, ship: &OwnShip) -> Option<&'v Contact> {
    let mut nearest = (f64::INFINITY, None);
    for contact in view.contacts_of(ship) {
        let distance = (contact.position - ship.position).length_squared();
        if contact.hostile && distance < nearest.0 {
            nearest = (distance, Some(contact));
        }
    }
    nearest.1
}

fn travel(ship: &OwnShip, rally: Option<Vec2>) -> Helm {
    let far = |rally: &Vec2| (*rally - ship.position).length() > RALLY_RADIUS_M;
    let rally = rally.filter(far).map(|position| Waypoint { position, velocity: Vec2::ZERO });
    match ship.destination.or(rally) {
        Some(goal) => steering::move_to(ship, goal),
        None => steering::match_velocity(ship, Vec2::ZERO),
    }
}

/// Also returns the group to fire.
fn fight(
    ship: &OwnShip,
    groups: &[WeaponGroup],
    enemy: &Contact,
    command: &mut impl FnMut(Action),
) -> (Helm, Option<usize>) {
    let offset = enemy.position - ship.position;
    let (distance, towards) = (offset.length(), offset.direction());
    let in_range = groups.iter().enumerate().filter(|(_, group)| group.range >= distance);
    let best = in_range.max_by(|a, b| a.1.damage_rate.total_cmp(&b.1.damage_rate));
    let Some((group, weapons)) = best else {
        // Circling out of range would only spiral, so close first.
        let change = towards * ship.handling.top_speed - ship.velocity;
        let turn = steering::face(ship, offset);
        return (Helm { movement: steering::strafe(ship, change), turn }, None);
    };
    let aim = steering::intercept(offset, enemy.velocity, weapons.shot_speed).direction();
    command(Action::Aim(aim));

    let excess = distance - ship.handling.optimum_range;
    let weight = 0.5 * (excess / 50.0).clamp(-1.0, 1.0);
    // Half the ships circle each way, so that a melee does not turn as one.
    let around = if ship.id.to_bits().is_multiple_of(2) { towards.left() } else { -towards.left() };
    let course = (towards * weight + around * (1.0 - weight.abs())).direction();
    // No faster than its forward thrust can hold in a circle of the optimum range.
    let speed = (ship.handling.forward * ship.handling.optimum_range).sqrt() / 2.0;
    let change = course * speed.min(ship.handling.top_speed) - ship.velocity;
    let helm = Helm { movement: steering::strafe(ship, change), turn: steering::face(ship, aim) };
    (helm, (ship.facing.dot(aim) > ALIGNED_COSINE).then_some(group))
}
