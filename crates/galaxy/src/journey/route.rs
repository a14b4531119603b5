//! The route that a journey follows, kept in little memory however long it is.

use orrery_model::{Atlas, ZoneId};
use serde::{Deserialize, Serialize};

/// A route lists this many of the jumps to a waypoint, and looks up more when they have been made.
const MAX_LISTED_JUMPS: usize = 256;
/// The limit on the searches that are spent on finding a detour's waypoints.
const MAX_LEGS: usize = 16;

/// The systems still to enter, last first.
///
/// A system that is written twice is a waypoint. It stands for the atlas's shortest route to it from
/// the system before, which is looked up when it is needed. No route enters a system twice, so a
/// saved list needs no other mark. The next system is never a waypoint.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct RemainingRoute(Vec<ZoneId>);

impl RemainingRoute {
    /// The route through `systems`, which are in the order of travel.
    pub fn through(mut systems: Vec<ZoneId>, atlas: &Atlas) -> RemainingRoute {
        if systems.len() <= MAX_LISTED_JUMPS {
            systems.reverse();
            return RemainingRoute(systems);
        }
        let (near, far) = systems.split_at(MAX_LISTED_JUMPS);
        let min_jumps = far.len().div_ceil(MAX_LEGS).max(MAX_LISTED_JUMPS);
        let mut route = RemainingRoute::default();
        route.prepend_abridged(near[near.len() - 1], far, min_jumps, atlas);
        route.prepend(near);
        route
    }

    /// The atlas's route of the fewest jumps, if there is one.
    pub fn shortest(from: ZoneId, to: ZoneId, atlas: &Atlas) -> Option<RemainingRoute> {
        let mut route = RemainingRoute::default();
        route.prepend_shortest(&atlas.route(from, to)?);
        Some(route)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn next(&self) -> Option<ZoneId> {
        self.0.last().copied()
    }

    pub fn destination(&self) -> Option<ZoneId> {
        self.0.first().copied()
    }

    /// Every system still to enter, in the order of travel.
    pub fn systems(&self, atlas: &Atlas) -> Vec<ZoneId> {
        let mut systems = Vec::new();
        for entry in self.0.chunk_by(ZoneId::eq).rev() {
            match (entry, systems.last()) {
                (&[waypoint, _], Some(&from)) => systems.extend(leg_to(waypoint, from, atlas)),
                _ => systems.push(entry[0]),
            }
        }
        systems
    }

    /// Removes the next system, and returns it.
    pub fn advance(&mut self, atlas: &Atlas) -> Option<ZoneId> {
        let entered = self.0.pop()?;
        if let [.., waypoint, repeat] = self.0[..]
            && waypoint == repeat
        {
            self.0.truncate(self.0.len() - 2);
            self.prepend_shortest(&leg_to(waypoint, entered, atlas));
        }
        Some(entered)
    }

    fn prepend(&mut self, leg: &[ZoneId]) {
        self.0.reserve_exact(leg.len());
        self.0.extend(leg.iter().rev());
    }

    /// Puts `leg` before the route. The leg must be one of the atlas's shortest routes, so that its
    /// every tail is one too.
    fn prepend_shortest(&mut self, leg: &[ZoneId]) {
        let (near, far) = leg.split_at(leg.len().min(MAX_LISTED_JUMPS));
        if let Some(&waypoint) = far.last() {
            self.prepend(&[waypoint; 2]);
        }
        self.prepend(near);
    }

    /// Halves `leg` until each part is a shortest route, or is too short to be worth a search.
    fn prepend_abridged(&mut self, from: ZoneId, leg: &[ZoneId], min_jumps: usize, atlas: &Atlas) {
        let end = leg[leg.len() - 1];
        if leg.len() <= min_jumps {
            self.prepend(leg);
        } else if leg_to(end, from, atlas) == leg {
            self.prepend(&[end; 2]);
        } else {
            let (first, second) = leg.split_at(leg.len() / 2);
            self.prepend_abridged(first[first.len() - 1], second, min_jumps, atlas);
            self.prepend_abridged(from, first, min_jumps, atlas);
        }
    }
}

/// If gates have closed and no route is left, the leg is one jump that has no gate. The journey
/// notices that when it gets there.
fn leg_to(waypoint: ZoneId, from: ZoneId, atlas: &Atlas) -> Vec<ZoneId> {
    atlas.route(from, waypoint).unwrap_or(vec![waypoint])
}

#[cfg(test)]
mod tests {
    use orrery_kernel::codec::{from_saved, to_saved};
    use orrery_model::Vec2;

    use super::*;

    const SYSTEMS: u32 = 20_000;

    /// A ring in which each system has gates to those that are `strides` away on either side.
    fn ring(strides: &[u32]) -> Atlas {
        let sites = (0..SYSTEMS).map(|n| (n.to_string().into(), Vec2::ZERO)).collect();
        let mut jumps = Vec::new();
        for from in 0..SYSTEMS {
            for stride in strides {
                let to = (from + stride) % SYSTEMS;
                jumps.extend([(ZoneId(from), ZoneId(to)), (ZoneId(to), ZoneId(from))]);
            }
        }
        Atlas::new(sites, jumps)
    }

    /// Travels `route`, which must be `expected`. Returns the most systems that it held.
    #[track_caller]
    fn follow(route: RemainingRoute, expected: &[ZoneId], atlas: &Atlas) -> usize {
        let mut route: RemainingRoute = from_saved(&to_saved(&route)).unwrap();
        let mut max_held = 0;
        for (jump, &system) in expected.iter().enumerate() {
            if jump % 255 == 0 {
                assert_eq!(route.systems(atlas), expected[jump..]);
            }
            max_held = max_held.max(route.0.len());
            assert_eq!(route.destination(), expected.last().copied());
            assert_eq!(route.next(), Some(system));
            assert_eq!(route.advance(atlas), Some(system));
        }
        assert!(route.is_empty());
        max_held
    }

    #[test]
    fn a_shortest_route_of_any_length_holds_few_systems() {
        // Two strides give many routes of the same length, of which the fleet must keep to one.
        let atlas = ring(&[2, 3]);
        for to in [0, 1, 768, 769, 771, 1536, 1539, 9001].map(ZoneId) {
            let whole = atlas.route(ZoneId(0), to).unwrap();
            let shortest = RemainingRoute::shortest(ZoneId(0), to, &atlas).unwrap();
            for route in [shortest, RemainingRoute::through(whole.clone(), &atlas)] {
                assert!(route.0.capacity() <= 2 * MAX_LISTED_JUMPS);
                assert!(follow(route, &whole, &atlas) <= 2 * MAX_LISTED_JUMPS);
            }
        }
    }

    #[test]
    fn a_detour_the_long_way_round_holds_few_systems() {
        let atlas = ring(&[1]);
        let whole = Vec::from_iter((1..SYSTEMS).map(ZoneId));
        let route = RemainingRoute::through(whole.clone(), &atlas);
        assert!(route.0.capacity() <= 2 * MAX_LISTED_JUMPS);
        assert!(follow(route, &whole, &atlas) <= 2 * MAX_LISTED_JUMPS);
    }

    #[test]
    fn a_detour_is_listed_only_where_it_is_not_the_shortest_way() {
        let atlas = ring(&[1, 2]);
        let systems = (1..6000).filter(|n| n % 2 == 0 || (3000..3100).contains(n));
        let whole = Vec::from_iter(systems.map(ZoneId));
        let route = RemainingRoute::through(whole.clone(), &atlas);
        assert!(follow(route, &whole, &atlas) < whole.len() / 3);
    }

    #[test]
    fn a_route_that_was_saved_without_waypoints_is_followed_to_its_end() {
        let whole = Vec::from_iter((1..=1000).map(ZoneId));
        let last_first = Vec::from_iter(whole.iter().rev());
        let route = from_saved(&to_saved(&last_first)).unwrap();
        assert_eq!(follow(route, &whole, &ring(&[1])), 1000);
    }
}
