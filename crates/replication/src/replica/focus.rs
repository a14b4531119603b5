//! The places from which a subscription's distances count.

use orrery_model::Vec2;
use orrery_model::sight::{LOOSE_SIGHT_M, Viewpoint};

use super::Scope;
use crate::sight::Sight;

/// A pilot with more ships than this in a zone is sent what is near only the first of them.
const MAX_FOCUSED_SHIPS: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Focus {
    pub centre: Vec2,
    /// Within this distance, things come at every step.
    pub near_m: f64,
}

/// Returns the subscription's centre, or else the ship that it follows, or else the pilot's ships.
pub(super) fn foci(scope: &Scope, sight: &Sight) -> Vec<Focus> {
    let focus = |centre: Vec2, range_m: f32| {
        let near_m = LOOSE_SIGHT_M.max(range_m.into());
        Focus { centre, near_m: near_m.min(scope.radius_m.unwrap_or(near_m)) }
    };
    if let Some(centre) = scope.centre {
        return vec![focus(centre, 0.0)];
    }
    let Sight::Pilot(pilot) = sight else { return Vec::new() };
    let of_ship = |ship: &Viewpoint| focus(ship.position, ship.range_m);
    // A ship that has just died or left is still looked from, so that its last moments are seen.
    let followed = pilot.both().flat_map(|it| &it.ships).find(|it| Some(it.ship) == scope.ship);
    let ships = pilot.both().map(|it| &it.ships[..]).find(|it| !it.is_empty()).unwrap_or_default();
    match followed {
        Some(ship) => vec![of_ship(ship)],
        None => ships.iter().take(MAX_FOCUSED_SHIPS).map(of_ship).collect(),
    }
}

/// Whether a point is within a distance of any focus.
#[inline]
pub(super) fn is_within(foci: &[Focus], point: Vec2, distance_m: f64) -> bool {
    foci.iter().any(|focus| (focus.centre - point).length_squared() <= distance_m * distance_m)
}

/// A point's distance from the nearest focus, over the distance that counts as near there. It is 0
/// if there is no focus.
#[inline]
pub(super) fn remoteness(foci: &[Focus], point: Vec2) -> f64 {
    let each = foci.iter().map(|focus| (focus.centre - point).length() / focus.near_m);
    each.reduce(f64::min).unwrap_or(0.0)
}
