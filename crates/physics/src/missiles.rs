//! Projectiles that steer.

use orrery_model::{Vec2, Waypoint};
use serde::{Deserialize, Serialize};

use crate::Bodies;
use crate::projectiles::{Flight, Hit, NOBODY, Projectile, Targets, renumbered};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum MissileTarget {
    Body(u32),
    Point(Vec2),
    /// The target has vanished, so the missile flies straight.
    Lost,
}

/// What a missile chases, and how hard.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Guidance {
    #[serde(rename = "quarry")]
    pub target: MissileTarget,
    /// The missile's acceleration in m/s².
    pub thrust: f64,
    pub top_speed: f64,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Missile<T> {
    position: Vec2,
    velocity: Vec2,
    range_left_m: f64,
    shooter: u32,
    guidance: Guidance,
    payload: T,
}

/// A missile that is kept turning on the spot would never use up its range, so it is charged for at
/// least this share of its top speed.
const MIN_SPEED_SHARE: f64 = 0.1;

impl<T: Copy> Missile<T> {
    pub fn new(projectile: Projectile<T>, guidance: Guidance) -> Self {
        let Projectile { position, velocity, range_m, payload, .. } = projectile;
        let shooter = projectile.shooter_index();
        Missile { position, velocity, range_left_m: range_m, shooter, guidance, payload }
    }

    pub fn state(&self) -> (&T, Vec2, Vec2) {
        (&self.payload, self.position, self.velocity)
    }

    pub fn renumber(&mut self, new_index: &[Option<u32>]) {
        self.shooter = renumbered(self.shooter, new_index);
        if let MissileTarget::Body(body) = self.guidance.target {
            self.guidance.target =
                new_index[body as usize].map_or(MissileTarget::Lost, MissileTarget::Body);
        }
    }

    pub fn follow_aim(&mut self, aim_of: impl Fn(&T) -> Option<Vec2>) {
        if let MissileTarget::Point(_) = self.guidance.target {
            self.guidance.target =
                aim_of(&self.payload).map_or(MissileTarget::Lost, MissileTarget::Point);
        }
    }

    fn steer(&mut self, bodies: &Bodies, dt: f64) {
        let Guidance { target, thrust, top_speed } = self.guidance;
        let goal = match target {
            MissileTarget::Body(body) => bodies.motion(body as usize),
            MissileTarget::Point(position) => Waypoint { position, velocity: Vec2::ZERO },
            MissileTarget::Lost => return,
        };
        let course = goal.intercept_from(self.position, top_speed).direction();
        let change = course * top_speed - self.velocity;
        self.velocity += change * (thrust * dt / change.length().max(1e-12)).min(1.0);
    }

    /// Steers and flies for one step. Returns false once the missile has hit or expired.
    pub fn fly(&mut self, targets: Targets<'_>, hits: &mut Vec<Hit<T>>) -> bool {
        let dt = targets.dt;
        self.steer(targets.bodies, dt);
        let speed = self.velocity.length().max(MIN_SPEED_SHARE * self.guidance.top_speed);
        let seconds = dt.min(self.range_left_m / speed);
        let Missile { position: start, velocity, shooter, payload, .. } = *self;
        let flight = Flight { start, travel: velocity * seconds, seconds, shooter, rewind: 0 };
        let (time, body) = flight.first_hit(targets);
        if body != NOBODY {
            let range_left_m = self.range_left_m - time * seconds * speed;
            hits.push(flight.hit(time, body, targets, range_left_m, payload));
        }
        self.position += flight.travel;
        self.range_left_m -= speed * dt;
        body == NOBODY && self.range_left_m > 0.0
    }
}
