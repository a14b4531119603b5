//! Courses that keep clear of the star and the planets.

use orrery_model::{BodyKind, OwnShip, Vec2};

use super::Situation;
use crate::steering::match_velocity;
use crate::tactics::StepPlan;

/// A ship passes a body at this many of its radii from the centre, where its gravity is weak.
const CLEARANCE_RADII: f64 = 3.0;

/// Heads for a point at a steady speed, round whatever lies in the way.
pub(super) fn head_for(goal: Vec2, speed: f64, ship: &OwnShip, situation: &Situation) -> StepPlan {
    let course = (next_turn(ship.position, goal, situation) - ship.position).direction();
    StepPlan::steer(match_velocity(ship, course * speed.min(ship.handling.top_speed)))
}

/// The point beside the first body in the way, or else the goal. Two ships that fly towards each
/// other get the same point, and so do not miss each other round the star.
fn next_turn(from: Vec2, goal: Vec2, situation: &Situation) -> Vec2 {
    let ahead = (goal - from).direction();
    let mut nearest = (goal - from).length();
    let mut turn = goal;
    for body in situation.bodies().iter().filter(|it| it.kind != BodyKind::Asteroid) {
        let along = (body.position - from).dot(ahead);
        let miss = from + ahead * along - body.position;
        let clearance = CLEARANCE_RADII * body.radius;
        if !(body.radius..nearest).contains(&along) || miss.length() >= clearance {
            continue;
        }
        let left = ahead.left();
        let head_on = if left.x + left.y >= 0.0 { left } else { left * -1.0 };
        let side = if miss.length() > body.radius / 2.0 { miss.direction() } else { head_on };
        nearest = along;
        turn = body.position + side * clearance;
    }
    turn
}
