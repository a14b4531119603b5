//! The discs in a scene, and the integration of their motion.

use orrery_model::{Vec2, Waypoint};
use serde::{Deserialize, Serialize};

/// A disc to add. Units are m, s and kg.
#[derive(Clone, Copy, Debug)]
pub struct Body {
    pub position: Vec2,
    pub velocity: Vec2,
    /// The direction of the body's nose, as a unit vector.
    pub facing: Vec2,
    pub radius: f64,
    /// The mass, or `None` for a body that nothing can push, such as a planet.
    pub mass: Option<f64>,
    /// Speed decays by `exp(-drag · t)`.
    pub drag: f64,
    pub top_speed: f64,
}

impl Body {
    /// Describes a body that is at rest and that nothing can push.
    pub fn fixed(position: Vec2, radius: f64) -> Body {
        let velocity = Vec2::ZERO;
        let facing = Vec2::new(1.0, 0.0);
        Body { position, velocity, facing, radius, mass: None, drag: 0.0, top_speed: f64::MAX }
    }
}

/// All the bodies of a scene. Each field has an array of its own, so that loops over the bodies
/// vectorise.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Bodies {
    pub(crate) x: Vec<f64>,
    pub(crate) y: Vec<f64>,
    pub(crate) vx: Vec<f64>,
    pub(crate) vy: Vec<f64>,
    /// The acceleration, which applies for the coming step only.
    pub(crate) ax: Vec<f64>,
    pub(crate) ay: Vec<f64>,
    facing_x: Vec<f64>,
    facing_y: Vec<f64>,
    /// The rate of turn in rad/s. It applies for the coming step only, as there is no angular
    /// inertia.
    spin: Vec<f64>,
    pub(crate) radius: Vec<f64>,
    pub(crate) inverse_mass: Vec<f64>,
    /// The share of its speed that a body keeps over a step.
    retention: Vec<f64>,
    top_speed: Vec<f64>,
    solid: Vec<bool>,
    #[serde(skip)]
    revision: u64,
}

impl Bodies {
    #[inline]
    pub fn len(&self) -> usize {
        self.x.len()
    }

    pub fn is_empty(&self) -> bool {
        self.x.is_empty()
    }

    /// A number that rises whenever a spot that was taken may have become free, or the reverse.
    /// Adding a body does not raise it.
    pub(crate) fn revision(&self) -> u64 {
        self.revision
    }

    #[inline]
    pub fn position(&self, body: usize) -> Vec2 {
        Vec2::new(self.x[body], self.y[body])
    }

    #[inline]
    pub fn velocity(&self, body: usize) -> Vec2 {
        Vec2::new(self.vx[body], self.vy[body])
    }

    #[inline]
    pub fn motion(&self, body: usize) -> Waypoint {
        Waypoint { position: self.position(body), velocity: self.velocity(body) }
    }

    #[inline]
    pub fn facing(&self, body: usize) -> Vec2 {
        Vec2::new(self.facing_x[body], self.facing_y[body])
    }

    #[inline]
    pub fn radius(&self, body: usize) -> f64 {
        self.radius[body]
    }

    /// The distance between the surfaces of two bodies.
    pub fn gap(&self, a: usize, b: usize) -> f64 {
        (self.position(a) - self.position(b)).length() - self.radius[a] - self.radius[b]
    }

    /// Whether anything can touch the body.
    #[inline]
    pub fn is_solid(&self, body: usize) -> bool {
        self.solid[body]
    }

    pub fn set_solid(&mut self, body: usize, is_solid: bool) {
        self.solid[body] = is_solid;
        self.revision += 1;
    }

    /// Adds to a body's acceleration for the coming step.
    #[inline]
    pub fn accelerate(&mut self, body: usize, acceleration: Vec2) {
        self.ax[body] += acceleration.x;
        self.ay[body] += acceleration.y;
    }

    /// Adds to a body's counter-clockwise rate of turn for the coming step.
    #[inline]
    pub fn spin(&mut self, body: usize, rad_per_s: f64) {
        self.spin[body] += rad_per_s;
    }

    /// Blends the velocity, by `share`, toward the same speed along the nose.
    pub fn redirect(&mut self, body: usize, share: f64) {
        let velocity = self.velocity(body);
        let change = (self.facing(body) * velocity.length() - velocity) * share;
        self.set_motion(body, self.position(body), velocity + change);
    }

    #[inline]
    pub fn set_motion(&mut self, body: usize, position: Vec2, velocity: Vec2) {
        self.x[body] = position.x;
        self.y[body] = position.y;
        self.vx[body] = velocity.x;
        self.vy[body] = velocity.y;
        self.revision += 1;
    }

    #[inline]
    pub(crate) fn set_facing(&mut self, body: usize, facing: Vec2) {
        self.facing_x[body] = facing.x;
        self.facing_y[body] = facing.y;
    }

    /// Sets the inverse mass and the top speed of a body that is free to move.
    #[inline]
    pub fn set_limits(&mut self, body: usize, inverse_mass: f64, top_speed: f64) {
        self.inverse_mass[body] = inverse_mass;
        self.top_speed[body] = top_speed;
    }

    pub(crate) fn push(&mut self, body: Body, dt: f64) {
        let Body { position: at, velocity: v, facing: f, radius, mass, drag, top_speed } = body;
        let inverse = mass.map_or(0.0, |m| 1.0 / m);
        let retention = libm::exp(-drag * dt);
        let values =
            [at.x, at.y, v.x, v.y, 0.0, 0.0, f.x, f.y, 0.0, radius, inverse, retention, top_speed];
        for (column, value) in self.columns().into_iter().zip(values) {
            column.push(value);
        }
        self.solid.push(true);
    }

    /// Keeps only the bodies that `order` lists, in that order.
    pub(crate) fn select(&mut self, order: &[u32]) {
        if order.len() < self.len() {
            self.revision += 1;
        }
        let ascends = order.is_sorted();
        for column in self.columns() {
            select(column, order, ascends);
        }
        select(&mut self.solid, order, ascends);
    }

    fn columns(&mut self) -> [&mut Vec<f64>; 13] {
        [
            &mut self.x,
            &mut self.y,
            &mut self.vx,
            &mut self.vy,
            &mut self.ax,
            &mut self.ay,
            &mut self.facing_x,
            &mut self.facing_y,
            &mut self.spin,
            &mut self.radius,
            &mut self.inverse_mass,
            &mut self.retention,
            &mut self.top_speed,
        ]
    }

    /// Applies each body's acceleration, then its drag, and then its top speed.
    pub(crate) fn integrate_velocities(&mut self, dt: f64) {
        let count = self.len();
        let vx = &mut self.vx[..count];
        let vy = &mut self.vy[..count];
        let ax = &mut self.ax[..count];
        let ay = &mut self.ay[..count];
        let retention = &self.retention[..count];
        let top_speed = &self.top_speed[..count];
        for i in 0..count {
            let x = (vx[i] + ax[i] * dt) * retention[i];
            let y = (vy[i] + ay[i] * dt) * retention[i];
            let speed = (x * x + y * y).sqrt();
            let scale = if speed > top_speed[i] { top_speed[i] / speed } else { 1.0 };
            vx[i] = x * scale;
            vy[i] = y * scale;
            ax[i] = 0.0;
            ay[i] = 0.0;
        }
    }

    pub(crate) fn advance(&mut self, dt: f64) {
        self.revision += 1;
        for (x, vx) in self.x.iter_mut().zip(&self.vx) {
            *x += vx * dt;
        }
        for (y, vy) in self.y.iter_mut().zip(&self.vy) {
            *y += vy * dt;
        }
        for body in 0..self.len() {
            let spin = std::mem::take(&mut self.spin[body]);
            if spin != 0.0 {
                let facing = Vec2::from_angle(spin * dt).out_of_frame(self.facing(body));
                // One step of Newton's method keeps rounding from changing the length of `facing`.
                self.set_facing(body, facing * (1.5 - 0.5 * facing.length_squared()));
            }
        }
    }
}

fn select<T: Copy>(column: &mut Vec<T>, order: &[u32], ascends: bool) {
    if ascends {
        for (new, &old) in order.iter().enumerate() {
            column[new] = column[old as usize];
        }
        column.truncate(order.len());
    } else {
        *column = order.iter().map(|&old| column[old as usize]).collect();
    }
}
