//! Collisions between bodies. They are frictionless, and do no damage.

use orrery_model::Vec2;

use crate::Bodies;
use crate::sweep::first_touch;

const RESTITUTION: f64 = 0.5;
/// How fast overlapping bodies are eased apart, in m/s.
const SEPARATION_SPEED: f64 = 30.0;

/// Two bodies that touched during a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collision {
    /// The share of the step that had passed when the bodies touched.
    pub time: f64,
    /// The two bodies' indices, the lower first.
    pub bodies: [u32; 2],
}

impl Collision {
    #[inline]
    pub(crate) fn between(a: u32, b: u32, bodies: &Bodies, dt: f64) -> Option<Collision> {
        let pair = [a.min(b), a.max(b)];
        let [a, b] = pair.map(|body| body as usize);
        if bodies.inverse_mass[a] + bodies.inverse_mass[b] == 0.0 {
            return None;
        }
        let offset = bodies.position(b) - bodies.position(a);
        let travel = (bodies.velocity(b) - bodies.velocity(a)) * dt;
        let time = first_touch(offset, travel, bodies.radius(a) + bodies.radius(b))?;
        Some(Collision { time, bodies: pair })
    }

    /// Bounces the pair, before the bodies advance.
    pub(crate) fn resolve(&self, bodies: &mut Bodies, dt: f64) {
        let [a, b] = self.bodies.map(|body| body as usize);
        let closing = bodies.velocity(b) - bodies.velocity(a);
        let before = self.time * dt;
        let offset = bodies.position(b) - bodies.position(a) + closing * before;
        let normal = offset.direction();
        let bounce = (1.0 + RESTITUTION) * (-closing.dot(normal)).max(0.0);
        let overlap = bodies.radius(a) + bodies.radius(b) - offset.length();
        let ease = overlap.clamp(0.0, SEPARATION_SPEED * dt);
        let total = bodies.inverse_mass[a] + bodies.inverse_mass[b];
        for (body, away) in [(a, -normal), (b, normal)] {
            let share: Vec2 = away * (bodies.inverse_mass[body] / total);
            // The new velocity will be applied to the whole step, so take back its first part.
            let position = bodies.position(body) + share * (ease - bounce * before);
            bodies.set_motion(body, position, bodies.velocity(body) + share * bounce);
        }
    }
}
