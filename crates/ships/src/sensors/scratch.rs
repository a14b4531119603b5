//! Works out how much information one observer's sensors gain about other ships.

use std::f32::consts::{FRAC_PI_2, PI};

use orrery_model::Vec2;

use super::{CONTACT_INFORMATION, Signature};
use crate::cpu::{SENSING_LANES as LANES, SensingLanes, each_sensing as each, with_simd};
use crate::curve::Curve;
use crate::{max, min};

/// A visibility or a sensitivity counts for no more than this, so that no `f32` overflows.
const MAX_STRENGTH: f64 = 1e15;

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
    directional: Vec<DirectionalSensor>,
}

struct DirectionalSensor {
    /// The sensor's axis, in the zone's frame.
    axis: [f32; 2],
    sensitivity: f32,
    curve: Curve,
}

/// An angle over π, from its cosine, to within 1e-6 (Abramowitz and Stegun, 4.4.46).
/// Unlike `libm`'s it has no branches, so it vectorises.
#[inline(always)]
fn half_turns(cosine: f32) -> f32 {
    const TERMS: [f32; 8] = [
        -0.001_262_491,
        0.006_670_09,
        -0.017_088_126,
        0.030_891_88,
        -0.050_174_303,
        0.088_978_99,
        -0.214_598_8,
        FRAC_PI_2,
    ];
    let size = cosine.abs();
    let acute =
        max(1.0 - size, 0.0).sqrt() * TERMS.iter().fold(0.0, |sum, term| sum * size + term / PI);
    0.5 - (0.5 - acute).copysign(cosine)
}

impl SensorScratch {
    /// The least steady gain that would ever make a contact.
    pub const FAINTEST_GAIN: f32 = CONTACT_INFORMATION / 2.0;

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
        let sensitivity = min(sensitivity, MAX_STRENGTH / max(curve.peak(), 1.0));
        let best = sensitivity * curve.peak();
        self.best += best * best;
        if curve.is_flat() {
            self.even += best * best;
        } else {
            self.directional.push(DirectionalSensor {
                axis: [axis.x as f32, axis.y as f32],
                sensitivity: sensitivity as f32,
                curve: *curve,
            });
        }
    }

    /// How far off a visibility of 1 can give `gain`, on the best bearing.
    #[inline]
    pub fn reach(&self, gain: f32) -> f64 {
        self.best.sqrt() / f64::from(gain)
    }

    /// Replaces `gains` with the gain for each ship in `places`, which are indices into
    /// `signatures`.
    pub fn gains(&self, places: &[u32], signatures: &[Signature], gains: &mut Vec<f32>) {
        gains.resize(places.len().next_multiple_of(LANES), 0.0);
        let (whole, rest) = places.as_chunks::<LANES>();
        let padded = rest
            .first()
            .map(|&first| std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(first)));
        with_simd(
            #[inline(always)]
            || {
                let even = self.even.sqrt() as f32;
                let out = gains.as_chunks_mut().0;
                for (index, out) in out.iter_mut().enumerate() {
                    let Some(places) = whole.get(index).or(padded.as_ref()) else { break };
                    let of = |lane: usize| &signatures[places[lane] as usize];
                    *out = self
                        .gains_of([of(0), of(1), of(2), of(3), of(4), of(5), of(6), of(7)], even);
                }
            },
        );
        gains.truncate(places.len());
    }

    #[inline(always)]
    fn gains_of(&self, of: [&Signature; LANES], even: f32) -> SensingLanes {
        // Only the offsets are rounded, so sensing is as exact at a zone's edge as at its centre.
        let x = each(|i| (of[i].position.x - self.position.x) as f32);
        let y = each(|i| (of[i].position.y - self.position.y) as f32);
        let visibility = each(|i| min(of[i].visibility as f32, MAX_STRENGTH as f32));
        let nearness = each(|i| 1.0 / max(x[i] * x[i] + y[i] * y[i], 1.0).sqrt());
        let mut sensitivity = [even; LANES];
        if !self.directional.is_empty() {
            let mut squares = [self.even as f32; LANES];
            for DirectionalSensor { axis, sensitivity: best, curve } in &self.directional {
                let shares = curve
                    .at_each(each(|i| half_turns((axis[0] * x[i] + axis[1] * y[i]) * nearness[i])));
                squares = each(|i| squares[i] + (best * shares[i]) * (best * shares[i]));
            }
            sensitivity = each(|i| squares[i].sqrt());
        }
        each(|i| visibility[i] * sensitivity[i] * nearness[i])
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_bearing_agrees_with_libm() {
        for cosine in (-1000..=1000).map(|n| n as f32 / 1000.0) {
            assert!(
                (super::half_turns(cosine) - libm::acosf(cosine) / super::PI).abs() < 1e-6,
                "{cosine}"
            );
        }
    }
}
