//! Shots that fly straight, and the search for the first body that a shot hits.

use orrery_model::Vec2;
use serde::{Deserialize, Serialize};

use crate::Bodies;
use crate::broad_phase::BroadPhase;
use crate::sweep::first_touch;

/// A point that flies until it hits a body or runs out of range.
#[derive(Clone, Copy, Debug)]
pub struct Projectile<T> {
    pub position: Vec2,
    /// The velocity, which must not be zero. A ray uses only its direction.
    pub velocity: Vec2,
    pub range_m: f64,
    /// The body that fired the projectile, and that it passes through.
    pub shooter: Option<usize>,
    pub payload: T,
}

/// A projectile's impact on a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit<T> {
    pub body: usize,
    /// The offset from the body's centre to the impact.
    pub offset: Vec2,
    /// The direction of flight, as a unit vector.
    pub direction: Vec2,
    pub range_left_m: f64,
    pub payload: T,
}

/// Stands for no body, where an `Option` would cost room or time.
pub(crate) const NOBODY: u32 = u32::MAX;

pub(crate) fn renumbered(shooter: u32, new_index: &[Option<u32>]) -> u32 {
    new_index.get(shooter as usize).copied().flatten().unwrap_or(NOBODY)
}

/// The share of a [`Flight`] that is flown before its first hit, and the body that is hit, which is
/// [`NOBODY`] if there is no hit.
pub(crate) type FirstHit = (f64, u32);

/// One step's stretch of a flight, during which the bodies move too.
pub(crate) struct Flight {
    pub start: Vec2,
    pub travel: Vec2,
    pub seconds: f64,
    pub shooter: u32,
}

impl Flight {
    #[inline]
    fn relative_to(&self, body: u32, bodies: &Bodies) -> (Vec2, Vec2) {
        let motion = bodies.motion(body as usize);
        (self.start - motion.position, self.travel - motion.velocity * self.seconds)
    }

    #[inline]
    pub fn first_hit(&self, bodies: &Bodies, broad: &BroadPhase) -> FirstHit {
        let mut first = (f64::INFINITY, NOBODY);
        broad.along(self.start, self.travel, |body| {
            let (offset, travel) = self.relative_to(body, bodies);
            if body != self.shooter
                && let Some(time) = first_touch(offset, travel, bodies.radius(body as usize))
                && (time, body) < first
            {
                first = (time, body);
            }
        });
        first
    }

    #[inline]
    pub fn hit<T>(
        &self,
        time: f64,
        body: u32,
        bodies: &Bodies,
        range_left_m: f64,
        payload: T,
    ) -> Hit<T> {
        let (offset, travel) = self.relative_to(body, bodies);
        let offset = offset + travel * time;
        let direction = self.travel.direction();
        Hit { body: body as usize, offset, direction, range_left_m, payload }
    }
}

impl<T: Copy> Projectile<T> {
    pub(crate) fn shooter_index(&self) -> u32 {
        self.shooter.map_or(NOBODY, |body| body as u32)
    }

    /// The projectile's flight as a ray, which crosses its whole range in no time.
    #[inline]
    pub(crate) fn as_ray(&self) -> Flight {
        let travel = self.velocity.direction() * self.range_m;
        Flight { start: self.position, travel, seconds: 0.0, shooter: self.shooter_index() }
    }

    pub(crate) fn hit_as_ray(&self, (time, body): FirstHit, bodies: &Bodies) -> Option<Hit<T>> {
        let range_left_m = (1.0 - time) * self.range_m;
        (body != NOBODY).then(|| self.as_ray().hit(time, body, bodies, range_left_m, self.payload))
    }
}

/// The projectiles that fly straight, in the order that they were launched.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Projectiles<T> {
    position: Vec<Vec2>,
    velocity: Vec<Vec2>,
    seconds_left: Vec<f64>,
    shooter: Vec<u32>,
    payload: Vec<T>,
}

impl<T: Copy> Projectiles<T> {
    pub fn new() -> Self {
        Projectiles {
            position: Vec::new(),
            velocity: Vec::new(),
            seconds_left: Vec::new(),
            shooter: Vec::new(),
            payload: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.position.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&T, Vec2, Vec2)> {
        (0..self.len()).map(|i| (&self.payload[i], self.position[i], self.velocity[i]))
    }

    pub fn push(&mut self, projectile: Projectile<T>) {
        self.position.push(projectile.position);
        self.velocity.push(projectile.velocity);
        self.seconds_left.push(projectile.range_m / projectile.velocity.length());
        self.shooter.push(projectile.shooter_index());
        self.payload.push(projectile.payload);
    }

    pub fn renumber_shooters(&mut self, new_index: &[Option<u32>]) {
        for shooter in &mut self.shooter {
            *shooter = renumbered(*shooter, new_index);
        }
    }

    /// The stretch that a projectile flies in the coming step.
    #[inline]
    pub fn flight(&self, i: usize, dt: f64) -> Flight {
        let left = self.seconds_left[i];
        let seconds = if left < dt { left } else { dt };
        let travel = self.velocity[i] * seconds;
        Flight { start: self.position[i], travel, seconds, shooter: self.shooter[i] }
    }

    /// Flies every projectile for one step, and removes those that hit or expire. This must run
    /// before the bodies advance.
    pub fn fly(
        &mut self,
        first_hits: &[FirstHit],
        bodies: &Bodies,
        dt: f64,
        hits: &mut Vec<Hit<T>>,
    ) {
        let mut kept = 0;
        for (i, &(time, body)) in first_hits.iter().enumerate() {
            let flight = self.flight(i, dt);
            let velocity = self.velocity[i];
            let left = self.seconds_left[i];
            if body != NOBODY {
                let range_left_m = (left - time * flight.seconds) * velocity.length();
                hits.push(flight.hit(time, body, bodies, range_left_m, self.payload[i]));
            } else if left > dt {
                self.position[kept] = flight.start + flight.travel;
                self.velocity[kept] = velocity;
                self.seconds_left[kept] = left - dt;
                self.shooter[kept] = flight.shooter;
                self.payload[kept] = self.payload[i];
                kept += 1;
            }
        }
        self.position.truncate(kept);
        self.velocity.truncate(kept);
        self.seconds_left.truncate(kept);
        self.shooter.truncate(kept);
        self.payload.truncate(kept);
    }
}
