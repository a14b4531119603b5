//! Vectors in the plane.

use std::ops::{Add, AddAssign, Mul, Neg, Sub};

use serde::{Deserialize, Serialize};

/// A point or a direction in the plane. Every method gives the same bits on
/// every platform. Counter-clockwise is positive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Vec2 {
    pub x: f64,
    pub y: f64,
}

impl Vec2 {
    /// The golden angle, as a share of a whole turn. Any number of steps of this size lie evenly
    /// around a circle.
    #[doc(hidden)]
    pub const GOLDEN_TURN: f64 = 0.381_966_011_250_105;
    pub const ZERO: Vec2 = Vec2::new(0.0, 0.0);

    #[inline]
    pub const fn new(x: f64, y: f64) -> Vec2 {
        Vec2 { x, y }
    }

    /// The unit vector at `radians` from the x axis.
    #[inline]
    pub fn from_angle(radians: f64) -> Vec2 {
        let (y, x) = libm::sincos(radians);
        Vec2 { x, y }
    }

    /// The `index`th point of a spiral that fills the plane evenly, about one unit apart.
    #[doc(hidden)]
    pub fn on_spiral(index: usize) -> Vec2 {
        const GOLDEN_ANGLE: f64 = 2.399_963_229_728_653;
        Vec2::from_angle(index as f64 * GOLDEN_ANGLE) * (index as f64).sqrt()
    }

    /// The angle in radians from the x axis, within ±π.
    #[inline]
    pub fn angle(self) -> f64 {
        libm::atan2(self.y, self.x)
    }

    /// The dot product.
    #[inline]
    pub fn dot(self, other: Vec2) -> f64 {
        self.x * other.x + self.y * other.y
    }

    /// The cross product, which is positive if `other` points to the left of this vector.
    #[inline]
    pub fn cross(self, other: Vec2) -> f64 {
        self.x * other.y - self.y * other.x
    }

    /// The square of the length, which is cheaper than the length for comparisons.
    #[inline]
    pub fn length_squared(self) -> f64 {
        self.dot(self)
    }

    #[inline]
    pub fn length(self) -> f64 {
        self.length_squared().sqrt()
    }

    /// The unit vector in this direction, or along x if this vector is too short to have a
    /// direction.
    #[inline]
    pub fn direction(self) -> Vec2 {
        let length = self.length();
        if length > 1e-12 { self * (1.0 / length) } else { Vec2::new(1.0, 0.0) }
    }

    /// This vector after a quarter-turn to the left.
    #[inline]
    pub fn left(self) -> Vec2 {
        Vec2::new(-self.y, self.x)
    }

    /// Converts from the frame whose x axis is the unit vector `facing` into the world's frame.
    #[inline]
    pub fn out_of_frame(self, facing: Vec2) -> Vec2 {
        facing * self.x + facing.left() * self.y
    }

    /// Converts from the world's frame into the frame whose x axis is the unit vector `facing`.
    #[inline]
    pub fn in_frame(self, facing: Vec2) -> Vec2 {
        Vec2::new(facing.dot(self), facing.cross(self))
    }

    /// Whether both coordinates are finite.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.x.is_finite() && self.y.is_finite()
    }
}

#[doc(hidden)]
impl Vec2 {
    /// The vector at the precision that is enough for drawing it.
    #[inline]
    pub fn to_f32(self) -> [f32; 2] {
        [self.x as f32, self.y as f32]
    }
}

impl Add for Vec2 {
    type Output = Vec2;

    #[inline]
    fn add(self, other: Vec2) -> Vec2 {
        Vec2::new(self.x + other.x, self.y + other.y)
    }
}

impl AddAssign for Vec2 {
    #[inline]
    fn add_assign(&mut self, other: Vec2) {
        *self = *self + other;
    }
}

impl Sub for Vec2 {
    type Output = Vec2;

    #[inline]
    fn sub(self, other: Vec2) -> Vec2 {
        Vec2::new(self.x - other.x, self.y - other.y)
    }
}

impl Neg for Vec2 {
    type Output = Vec2;

    #[inline]
    fn neg(self) -> Vec2 {
        Vec2::new(-self.x, -self.y)
    }
}

impl Mul<f64> for Vec2 {
    type Output = Vec2;

    #[inline]
    fn mul(self, factor: f64) -> Vec2 {
        Vec2::new(self.x * factor, self.y * factor)
    }
}
