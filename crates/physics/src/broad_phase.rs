//! Finds the bodies that may touch something during a step.

use orrery_model::Vec2;

use crate::{Bodies, Grid, Spot};

/// A body that sweeps a wider circle stays out of the grid, whose cells would
/// otherwise all have to be its size.
const LARGE_RADIUS_M: f64 = 32.0;
/// A margin that covers rounding in the bounding circles.
const SLACK_M: f64 = 1e-3;

/// An index of the bodies, each as the circle that it sweeps in this step.
#[derive(Clone, Default)]
pub(crate) struct BroadPhase {
    grid: Grid,
    small: Vec<Spot>,
    large: Vec<Spot>,
    widest_small: f64,
}

impl BroadPhase {
    pub fn rebuild(&mut self, bodies: &Bodies, dt: f64) {
        self.small.clear();
        self.large.clear();
        let mut widest = 1.0;
        for body in (0..bodies.len()).filter(|&body| bodies.is_solid(body)) {
            let half = bodies.velocity(body) * (0.5 * dt);
            let radius = bodies.radius(body) + half.length() + SLACK_M;
            let spot = Spot { centre: bodies.position(body) + half, radius, index: body as u32 };
            if radius > LARGE_RADIUS_M {
                self.large.push(spot);
            } else {
                widest = if radius > widest { radius } else { widest };
                self.small.push(spot);
            }
        }
        self.widest_small = widest;
        // Cells are twice the least size that would do, so that most projectiles span two rows
        // instead of three.
        self.grid.rebuild(4.0 * widest, &self.small);
    }

    /// Visits each pair whose circles overlap, once.
    #[inline]
    pub fn pairs(&self, mut visit: impl FnMut(u32, u32)) {
        self.grid.overlaps(&mut visit);
        for (place, spot) in self.large.iter().enumerate() {
            let Spot { centre, radius, index } = *spot;
            let rest = &self.large[place + 1..];
            self.touching(centre, Vec2::new(radius, radius), radius, rest, |b| visit(index, b));
        }
    }

    /// Visits at least the bodies that a point may come within `margin` of, on its way by `travel`.
    #[inline]
    pub fn along(&self, start: Vec2, travel: Vec2, margin: f64, visit: impl FnMut(u32)) {
        let half = travel * 0.5;
        let extent = Vec2::new(half.x.abs() + margin, half.y.abs() + margin);
        self.touching(start + half, extent, half.length() + margin, &self.large, visit);
    }

    /// Visits the bodies that may touch a shape. The shape lies within both a box, which reaches
    /// `extent` each way from `centre`, and a circle of `radius`.
    #[inline]
    fn touching(
        &self,
        centre: Vec2,
        extent: Vec2,
        radius: f64,
        large: &[Spot],
        mut visit: impl FnMut(u32),
    ) {
        let mut test = |spots: &[Spot]| {
            for spot in spots.iter().filter(|spot| spot.overlaps(centre, radius)) {
                visit(spot.index);
            }
        };
        let extent = extent + Vec2::new(self.widest_small, self.widest_small);
        self.grid.within(centre - extent, centre + extent, &mut test);
        test(large);
    }
}
