//! The swept test of a moving point against a disc.

use orrery_model::Vec2;

/// The share of a step after which a point at `offset` from a disc's centre,
/// moving by `travel` relative to it, first touches it. Zero if it starts inside.
#[inline]
pub(crate) fn first_touch(offset: Vec2, travel: Vec2, radius: f64) -> Option<f64> {
    let outside = offset.length_squared() - radius * radius;
    if outside <= 0.0 {
        return Some(0.0);
    }
    let closing = -offset.dot(travel);
    let discriminant = closing * closing - travel.length_squared() * outside;
    if closing <= 0.0 || discriminant < 0.0 {
        return None;
    }
    // This form of the root does not cancel when the point starts close by.
    Some(outside / (closing + discriminant.sqrt())).filter(|&time| time <= 1.0)
}
