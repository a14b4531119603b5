use orrery_model::Vec2;
use serde::{Deserialize, Serialize};

/// A disc to add. Units are m, s and kg.
#[derive(Clone, Copy, Debug)]
pub struct Body {
    pub position: Vec2,
    pub velocity: Vec2,
    pub radius: f64,
    /// `None` for one that nothing can push, such as a planet on rails.
    pub mass: Option<f64>,
    /// Speed decays by `exp(-drag · t)`.
    pub drag: f64,
    pub top_speed: f64,
}

/// One array for each field, so that the loops over them vectorise.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Bodies {
    pub(crate) x: Vec<f64>,
    pub(crate) y: Vec<f64>,
    pub(crate) vx: Vec<f64>,
    pub(crate) vy: Vec<f64>,
    /// Acceleration for the coming step only.
    pub(crate) ax: Vec<f64>,
    pub(crate) ay: Vec<f64>,
    pub(crate) radius: Vec<f64>,
    pub(crate) inverse_mass: Vec<f64>,
    /// The share of its speed that a body keeps over a step.
    retention: Vec<f64>,
    top_speed: Vec<f64>,
}

impl Bodies {
    #[inline]
    pub fn len(&self) -> usize {
        self.x.len()
    }

    pub fn is_empty(&self) -> bool {
        self.x.is_empty()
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
    pub fn radius(&self, body: usize) -> f64 {
        self.radius[body]
    }

    /// For the coming step.
    #[inline]
    pub fn accelerate(&mut self, body: usize, acceleration: Vec2) {
        self.ax[body] += acceleration.x;
        self.ay[body] += acceleration.y;
    }

    #[inline]
    pub fn set_motion(&mut self, body: usize, position: Vec2, velocity: Vec2) {
        (self.x[body], self.y[body]) = (position.x, position.y);
        (self.vx[body], self.vy[body]) = (velocity.x, velocity.y);
    }

    pub fn set_top_speed(&mut self, body: usize, top_speed: f64) {
        self.top_speed[body] = top_speed;
    }

    pub(crate) fn push(&mut self, body: Body, dt: f64) {
        let Body { position, velocity, radius, mass, drag, top_speed } = body;
        let (inverse_mass, retention) = (mass.map_or(0.0, |m| 1.0 / m), libm::exp(-drag * dt));
        let (Vec2 { x, y }, Vec2 { x: vx, y: vy }) = (position, velocity);
        let values = [x, y, vx, vy, 0.0, 0.0, radius, inverse_mass, retention, top_speed];
        self.columns().into_iter().zip(values).for_each(|(column, value)| column.push(value));
    }

    pub(crate) fn select(&mut self, order: &[u32]) {
        for column in self.columns() {
            *column = order.iter().map(|&old| column[old as usize]).collect();
        }
    }

    fn columns(&mut self) -> [&mut Vec<f64>; 10] {
        let Bodies { x, y, vx, vy, ax, ay, radius, inverse_mass, retention, top_speed } = self;
        [x, y, vx, vy, ax, ay, radius, inverse_mass, retention, top_speed]
    }

    /// Gains acceleration, loses to drag, then obeys the speed cap.
    pub(crate) fn integrate_velocities(&mut self, dt: f64) {
        let count = self.len();
        let (vx, vy) = (&mut self.vx[..count], &mut self.vy[..count]);
        let (ax, ay) = (&mut self.ax[..count], &mut self.ay[..count]);
        let (retention, top_speed) = (&self.retention[..count], &self.top_speed[..count]);
        for i in 0..count {
            let (x, y) = ((vx[i] + ax[i] * dt) * retention[i], (vy[i] + ay[i] * dt) * retention[i]);
            let speed = (x * x + y * y).sqrt();
            let scale = if speed > top_speed[i] { top_speed[i] / speed } else { 1.0 };
            (vx[i], vy[i], ax[i], ay[i]) = (x * scale, y * scale, 0.0, 0.0);
        }
    }

    pub(crate) fn advance(&mut self, dt: f64) {
        self.x.iter_mut().zip(&self.vx).for_each(|(x, vx)| *x += vx * dt);
        self.y.iter_mut().zip(&self.vy).for_each(|(y, vy)| *y += vy * dt);
    }
}
