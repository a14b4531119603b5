use orrery_model::Vec2;
use serde::{Deserialize, Serialize};

use crate::Bodies;

/// A dip of `depth · (1 − (r/radius)²)^exponent` in the height field.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Well {
    pub centre: Vec2,
    pub radius: f64,
    pub depth: f64,
    /// At least 2, so that the slope fades out at the rim.
    pub exponent: u32,
}

impl Well {
    #[inline]
    fn slope_at(&self, point: Vec2) -> Option<Vec2> {
        let (offset, rim) = (point - self.centre, self.radius * self.radius);
        (offset.length_squared() < rim).then(|| {
            let inside = 1.0 - offset.length_squared() / rim;
            let power = (1..self.exponent).fold(1.0, |product, _| product * inside);
            offset * (2.0 * self.depth * f64::from(self.exponent) * power / rim)
        })
    }
}

/// Accelerates free bodies downhill by `strength · slope²`.
pub(crate) fn pull(wells: &[Well], strength: f64, bodies: &mut Bodies) {
    for body in 0..bodies.len() {
        let position = bodies.position(body);
        let slope = wells.iter().filter_map(|well| well.slope_at(position)).reduce(|a, b| a + b);
        if let Some(slope) = slope.filter(|_| bodies.inverse_mass[body] > 0.0) {
            bodies.accelerate(body, slope * (-strength * slope.length()));
        }
    }
}
