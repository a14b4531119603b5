//! Shots that fly straight, and the search for the first body that a shot hits.

use orrery_model::Vec2;
use serde::{Deserialize, Serialize};

use crate::Bodies;
use crate::broad_phase::BroadPhase;
use crate::history::History;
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

/// Where a ray has ended.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayEnd {
    pub length_m: f64,
    pub body: Option<usize>,
}

/// What flights can hit in one step.
#[derive(Clone, Copy)]
pub(crate) struct Targets<'a> {
    pub bodies: &'a Bodies,
    pub broad: &'a BroadPhase,
    pub history: &'a History,
    pub dt: f64,
}

/// One step's stretch of a flight, during which the bodies move too.
pub(crate) struct Flight {
    pub start: Vec2,
    pub travel: Vec2,
    pub seconds: f64,
    pub shooter: u32,
    /// The flight meets the bodies as they were this many steps ago, or as long ago as is known.
    pub rewind: u8,
}

impl Flight {
    #[inline]
    fn steps_ago(&self, targets: Targets<'_>) -> usize {
        usize::from(self.rewind).min(targets.history.len())
    }

    #[inline]
    fn relative_to(&self, body: u32, targets: Targets<'_>) -> (Vec2, Vec2) {
        let motion = match self.steps_ago(targets) {
            0 => targets.bodies.motion(body as usize),
            steps => targets.history.motion(body as usize, steps, targets.bodies, targets.dt),
        };
        (self.start - motion.position, self.travel - motion.velocity * self.seconds)
    }

    #[inline]
    pub fn first_hit(&self, targets: Targets<'_>) -> FirstHit {
        let margin = match self.steps_ago(targets) {
            0 => 0.0,
            steps => targets.history.drift_m(steps),
        };
        let mut first = (f64::INFINITY, NOBODY);
        targets.broad.along(self.start, self.travel, margin, |body| {
            let (offset, travel) = self.relative_to(body, targets);
            if body != self.shooter
                && let Some(time) =
                    first_touch(offset, travel, targets.bodies.radius(body as usize))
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
        targets: Targets<'_>,
        range_left_m: f64,
        payload: T,
    ) -> Hit<T> {
        let (offset, travel) = self.relative_to(body, targets);
        let offset = offset + travel * time;
        let direction = self.travel.direction();
        Hit { body: body as usize, offset, direction, range_left_m, payload }
    }
}

impl<T: Copy> Projectile<T> {
    pub(crate) fn shooter_index(&self) -> u32 {
        self.shooter.map_or(NOBODY, |body| body as u32)
    }
}

/// A projectile that crosses its whole range in no time.
#[derive(Clone)]
pub(crate) struct Ray<T> {
    pub projectile: Projectile<T>,
    pub rewind: u8,
}

impl<T: Copy> Ray<T> {
    #[inline]
    pub fn flight(&self) -> Flight {
        let Ray { projectile, rewind } = *self;
        let travel = projectile.velocity.direction() * projectile.range_m;
        let shooter = projectile.shooter_index();
        Flight { start: projectile.position, travel, seconds: 0.0, shooter, rewind }
    }

    pub fn hit(&self, (time, body): FirstHit, targets: Targets<'_>) -> Option<Hit<T>> {
        let Projectile { range_m, payload, .. } = self.projectile;
        let range_left_m = (1.0 - time) * range_m;
        (body != NOBODY).then(|| self.flight().hit(time, body, targets, range_left_m, payload))
    }

    pub fn end(&self, (time, body): FirstHit) -> RayEnd {
        let body = (body != NOBODY).then_some(body as usize);
        RayEnd { length_m: time.min(1.0) * self.projectile.range_m, body }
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
    /// The list may be shorter than the others, and the projectiles past its end are not rewound.
    #[serde(default)]
    rewind: Vec<u8>,
}

impl<T: Copy> Projectiles<T> {
    pub fn new() -> Self {
        Projectiles {
            position: Vec::new(),
            velocity: Vec::new(),
            seconds_left: Vec::new(),
            shooter: Vec::new(),
            payload: Vec::new(),
            rewind: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.position.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&T, Vec2, Vec2)> {
        (0..self.len()).map(|i| (&self.payload[i], self.position[i], self.velocity[i]))
    }

    pub fn seconds_left(&self) -> &[f64] {
        &self.seconds_left
    }

    pub fn any_is_rewound(&self) -> bool {
        !self.rewind.is_empty()
    }

    pub fn push(&mut self, projectile: Projectile<T>, rewind: u8) {
        if rewind > 0 {
            self.rewind.resize(self.len(), 0);
            self.rewind.push(rewind);
        }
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
        let rewind = self.rewind.get(i).copied().unwrap_or(0);
        Flight { start: self.position[i], travel, seconds, shooter: self.shooter[i], rewind }
    }

    /// Flies every projectile for one step, and removes those that hit or expire. This must run
    /// before the bodies advance.
    pub fn fly(&mut self, first_hits: &[FirstHit], targets: Targets<'_>, hits: &mut Vec<Hit<T>>) {
        let dt = targets.dt;
        let mut kept = 0;
        let mut rewound_until = 0;
        for (i, &(time, body)) in first_hits.iter().enumerate() {
            let flight = self.flight(i, dt);
            let velocity = self.velocity[i];
            let left = self.seconds_left[i];
            if body != NOBODY {
                let range_left_m = (left - time * flight.seconds) * velocity.length();
                hits.push(flight.hit(time, body, targets, range_left_m, self.payload[i]));
            } else if left > dt {
                self.position[kept] = flight.start + flight.travel;
                self.velocity[kept] = velocity;
                self.seconds_left[kept] = left - dt;
                self.shooter[kept] = flight.shooter;
                self.payload[kept] = self.payload[i];
                if let Some(rewind) = self.rewind.get_mut(kept) {
                    *rewind = flight.rewind;
                }
                kept += 1;
                if flight.rewind > 0 {
                    rewound_until = kept;
                }
            }
        }
        self.position.truncate(kept);
        self.velocity.truncate(kept);
        self.seconds_left.truncate(kept);
        self.shooter.truncate(kept);
        self.payload.truncate(kept);
        self.rewind.truncate(rewound_until);
    }
}
