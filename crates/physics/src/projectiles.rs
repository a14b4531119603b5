use orrery_model::Vec2;
use serde::{Deserialize, Serialize};

use crate::Bodies;
use crate::broad_phase::BroadPhase;
use crate::sweep::first_touch;

/// A point that flies straight until it hits a body or runs out of range.
#[derive(Clone, Copy, Debug)]
pub struct Projectile<T> {
    pub position: Vec2,
    /// Not zero.
    pub velocity: Vec2,
    pub range_m: f64,
    /// The body that it passes through.
    pub shooter: Option<usize>,
    pub payload: T,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit<T> {
    pub body: usize,
    /// From the body's centre to the impact.
    pub offset: Vec2,
    pub velocity: Vec2,
    pub range_left_m: f64,
    pub payload: T,
}

const NOBODY: u32 = u32::MAX;

/// In the order launched.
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
        let (position, velocity, seconds_left, shooter, payload) = Default::default();
        Projectiles { position, velocity, seconds_left, shooter, payload }
    }

    pub fn len(&self) -> usize {
        self.position.len()
    }

    pub fn push(&mut self, projectile: Projectile<T>) {
        self.position.push(projectile.position);
        self.velocity.push(projectile.velocity);
        self.seconds_left.push(projectile.range_m / projectile.velocity.length());
        self.shooter.push(projectile.shooter.map_or(NOBODY, |body| body as u32));
        self.payload.push(projectile.payload);
    }

    pub fn renumber_shooters(&mut self, new_index: &[Option<u32>]) {
        for shooter in self.shooter.iter_mut().filter(|shooter| **shooter != NOBODY) {
            *shooter = new_index[*shooter as usize].unwrap_or(NOBODY);
        }
    }

    /// Before the bodies advance. Those that hit or expire are removed.
    pub fn fly(&mut self, bodies: &Bodies, broad: &BroadPhase, dt: f64, hits: &mut Vec<Hit<T>>) {
        let mut kept = 0;
        for i in 0..self.len() {
            let (start, velocity, left) =
                (self.position[i], self.velocity[i], self.seconds_left[i]);
            let (flight, shooter) = (if left < dt { left } else { dt }, self.shooter[i]);
            let mut first = (f64::INFINITY, NOBODY);
            let relative = |body: usize| {
                (start - bodies.position(body), (velocity - bodies.velocity(body)) * flight)
            };
            broad.along(start, velocity * flight, |body| {
                let (offset, travel) = relative(body as usize);
                if body != shooter
                    && let Some(time) = first_touch(offset, travel, bodies.radius(body as usize))
                    && (time, body) < first
                {
                    first = (time, body);
                }
            });
            if first.1 != NOBODY {
                let (time, body) = (first.0, first.1 as usize);
                let (offset, travel) = relative(body);
                let range_left_m = (left - time * flight) * velocity.length();
                let (offset, payload) = (offset + travel * time, self.payload[i]);
                hits.push(Hit { body, offset, velocity, range_left_m, payload });
            } else if left > dt {
                self.position[kept] = start + velocity * dt;
                self.velocity[kept] = velocity;
                self.seconds_left[kept] = left - dt;
                self.shooter[kept] = shooter;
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
