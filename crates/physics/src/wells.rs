//! Gravity wells, which pull free bodies down the slope of a height field.

use orrery_model::Vec2;
use serde::{Deserialize, Serialize};

use crate::Bodies;

/// A dip of `depth · (1 − (r/radius)²)^exponent` in the height field.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Well {
    /// The body at the well's centre.
    pub body: u32,
    pub radius: f64,
    pub depth: f64,
    /// The exponent must be at least 2, so that the slope fades out at the rim.
    pub exponent: u32,
}

impl Well {
    #[inline]
    fn slope_at(&self, point: Vec2, bodies: &Bodies) -> Option<Vec2> {
        let offset = point - bodies.position(self.body as usize);
        let rim = self.radius * self.radius;
        (offset.length_squared() < rim).then(|| {
            let inside = 1.0 - offset.length_squared() / rim;
            let power = (1..self.exponent).fold(1.0, |product, _| product * inside);
            offset * (2.0 * self.depth * f64::from(self.exponent) * power / rim)
        })
    }
}

/// Accelerates free bodies downhill by `strength · slope²`.
pub(crate) fn pull(wells: &[Well], strength: f64, bodies: &mut Bodies) {
    let rim = |well: &Well| bodies.position(well.body as usize).length() + well.radius + 1.0;
    let farthest = wells.iter().map(rim).fold(0.0, f64::max);
    for body in 0..bodies.len() {
        let position = bodies.position(body);
        if position.length_squared() > farthest * farthest {
            continue;
        }
        let slope =
            wells.iter().filter_map(|well| well.slope_at(position, bodies)).reduce(|a, b| a + b);
        if let Some(slope) = slope.filter(|_| bodies.inverse_mass[body] > 0.0) {
            bodies.accelerate(body, slope * (-strength * slope.length()));
        }
    }
}
