//! Works out how much information one observer's sensors gain about other ships.

use std::f64::consts::PI;

use orrery_model::Vec2;

use super::{CONTACT_INFORMATION, Signature};
use crate::cpu::{FloatLanes, LANES, each, with_simd};
use crate::curve::Curve;
use crate::max;

/// One observer's working sensors, gathered for a step. It is reused from ship to ship.
#[derive(Default)]
pub struct SensorScratch {
    pub position: Vec2,
    /// How many contacts the observer can hold.
    pub track_limit: usize,
    /// The sum of the squared sensitivities of the sensors that hear equally all round.
    even: f64,
    /// The sum of the squared sensitivities of all sensors, each on its best bearing.
    best: f64,
    /// The axis in the zone's frame, the sensitivity and the curve of each directional sensor.
    directional: Vec<(Vec2, f64, Curve)>,
}

/// An angle over π, from its cosine, to within 1e-8 (Abramowitz and Stegun, 4.4.46).
/// Unlike `libm`'s it has no branches, so it vectorises.
#[inline(always)]
fn half_turns(cosine: f64) -> f64 {
    const TERMS: [f64; 8] = [
        -0.001_262_491_1,
        0.006_670_090_1,
        -0.017_088_125_6,
        0.030_891_881_0,
        -0.050_174_304_6,
        0.088_978_987_4,
        -0.214_598_801_6,
        1.570_796_305_0,
    ];
    let size = cosine.abs();
    let acute =
        max(1.0 - size, 0.0).sqrt() * TERMS.iter().fold(0.0, |sum, term| sum * size + term / PI);
    0.5 - (0.5 - acute).copysign(cosine)
}

impl SensorScratch {
    /// The least steady gain that would ever make a contact.
    pub const FAINTEST_GAIN: f64 = CONTACT_INFORMATION / 2.0;

    #[inline]
    pub(crate) fn reset(&mut self, position: Vec2) {
        self.position = position;
        self.track_limit = 0;
        self.even = 0.0;
        self.best = 0.0;
        self.directional.clear();
    }

    #[inline]
    pub(crate) fn add(&mut self, axis: Vec2, sensitivity: f64, curve: &Curve) {
        let best = sensitivity * curve.peak();
        self.best += best * best;
        if curve.is_flat() {
            self.even += best * best;
        } else {
            self.directional.push((axis, sensitivity, *curve));
        }
    }

    /// How far off a visibility of 1 can give `gain`, on the best bearing.
    #[inline]
    pub fn reach(&self, gain: f64) -> f64 {
        self.best.sqrt() / gain
    }

    /// Replaces `gains` with the gain for each ship in `places`, which are indices into
    /// `signatures`.
    pub fn gains(&self, places: &[u32], signatures: &[Signature], gains: &mut Vec<f64>) {
        gains.resize(places.len().next_multiple_of(LANES), 0.0);
        let (whole, rest) = places.as_chunks::<LANES>();
        let padded = rest
            .first()
            .map(|&first| std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(first)));
        with_simd(
            #[inline(always)]
            || {
                let even = self.even.sqrt();
                let out = gains.as_chunks_mut().0;
                for (index, out) in out.iter_mut().enumerate() {
                    let Some(places) = whole.get(index).or(padded.as_ref()) else { break };
                    let of = |lane: usize| &signatures[places[lane] as usize];
                    *out = self.gains_of([of(0), of(1), of(2), of(3)], even);
                }
            },
        );
        gains.truncate(places.len());
    }

    #[inline(always)]
    fn gains_of(&self, of: [&Signature; LANES], even: f64) -> FloatLanes {
        let x = each(|i| of[i].position.x - self.position.x);
        let y = each(|i| of[i].position.y - self.position.y);
        let nearness = each(|i| 1.0 / max(x[i] * x[i] + y[i] * y[i], 1.0).sqrt());
        let mut sensitivity = [even; LANES];
        if !self.directional.is_empty() {
            let mut squares = [self.even; LANES];
            for (axis, best, curve) in &self.directional {
                let shares = curve
                    .at_each(each(|i| half_turns((axis.x * x[i] + axis.y * y[i]) * nearness[i])));
                squares = each(|i| squares[i] + (best * shares[i]) * (best * shares[i]));
            }
            sensitivity = each(|i| squares[i].sqrt());
        }
        each(|i| of[i].visibility * sensitivity[i] * nearness[i])
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_bearing_agrees_with_libm() {
        for cosine in (-1000..=1000).map(|n| f64::from(n) / 1000.0) {
            assert!(
                (super::half_turns(cosine) - libm::acos(cosine) / super::PI).abs() < 1e-8,
                "{cosine}"
            );
        }
    }
}
