//! Piecewise linear curves, such as a weapon's falloff with distance.

use serde::{Deserialize, Serialize};

use crate::cpu::{SENSING_LANES, SensingLanes, each_sensing as each};

/// Straight lines through evenly spaced values, over the range 0 to 1. The fields are the number of
/// points and the points. A curve is kept small, since every shot carries one.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Curve(u8, [f32; Curve::MAX_POINTS]);

impl Curve {
    pub const MAX_POINTS: usize = 7;
    pub const ONE: Curve = Curve(1, [1.0; Curve::MAX_POINTS]);

    pub fn through(values: &[f64]) -> Option<Curve> {
        let mut points = [*values.last()? as f32; Curve::MAX_POINTS];
        for (point, &value) in points.iter_mut().zip(values) {
            *point = value as f32;
        }
        (values.len() <= Curve::MAX_POINTS).then_some(Curve(values.len() as u8, points))
    }

    #[inline]
    pub fn is_flat(&self) -> bool {
        self.0 == 1
    }

    #[inline]
    pub fn peak(&self) -> f64 {
        self.1[..self.0.into()].iter().fold(0.0, |peak, &point| crate::max(peak, point.into()))
    }

    /// Evaluates the curve in each lane. It uses no table lookup, so that it vectorises.
    #[inline(always)]
    pub fn at_each(&self, shares: SensingLanes) -> SensingLanes {
        let points = &self.1[..self.0.into()];
        let mut values = [self.1[0]; SENSING_LANES];
        let mut left = each(|i| shares[i] * f32::from(self.0 - 1));
        for pair in points.windows(2) {
            let rise = pair[1] - pair[0];
            values = each(|i| values[i] + rise * crate::min(crate::max(left[i], 0.0), 1.0));
            left = each(|i| left[i] - 1.0);
        }
        values
    }

    #[inline]
    pub fn at(&self, share: f64) -> f64 {
        let position = crate::min(crate::max(share, 0.0), 1.0) * f64::from(self.0 - 1);
        let before = (position as u32).min(Curve::MAX_POINTS as u32 - 2);
        let [from, to] = [before, before + 1].map(|point| f64::from(self.1[point as usize]));
        from + (to - from) * (position - f64::from(before))
    }
}

#[cfg(test)]
mod tests {
    use super::Curve;

    #[test]
    fn a_curve_passes_through_its_values_and_holds_beyond_its_ends() {
        let curve = Curve::through(&[1.0, 1.0, 0.5]).unwrap();
        assert_eq!([-1.0, 0.5, 0.75, 1.0, 2.0].map(|x| curve.at(x)), [1.0, 1.0, 0.75, 0.5, 0.5]);
        let shares = [0.0, 0.25, 0.5, 0.625, 0.75, 0.875, 1.0, 1.0];
        assert_eq!(curve.at_each(shares), [1.0, 1.0, 1.0, 0.875, 0.75, 0.625, 0.5, 0.5]);
        assert_eq!(Curve::through(&[0., 1., 2., 3., 4., 5., 6.]).unwrap().at(1.0), 6.0);
        assert_eq!([Curve::through(&[]), Curve::through(&[1.0; 8])], [None, None]);
    }
}
