//! Routes that heed tolls, blockades and enemies. They are pure functions of the chart.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};
use std::sync::Mutex;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Chart, FactionId, Rejection, ZoneId};

/// The limit on the cache of detours, which starts afresh when it is full.
const MAX_DETOUR_BYTES: usize = 16 << 20;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Preference {
    #[default]
    Shortest,
    /// The least in tolls, and of such routes the shortest.
    Cheapest,
    /// The fewest systems of enemies, and of such routes the shortest.
    Safest,
}

/// What a fleet does about a system that is closed to it.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum AtBlockade {
    #[default]
    Reroute,
    /// It keeps to its route, and waits at the gate.
    Halt,
    /// It enters if it is at war with the blockader, and otherwise reroutes.
    Force,
}

/// How a fleet chooses its route.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Routing {
    pub prefer: Preference,
    pub at_blockade: AtBlockade,
    /// Systems never to enter.
    pub avoid: Vec<ZoneId>,
}

impl Routing {
    /// The routing by which traders and workers travel.
    pub const CIVILIAN: Routing =
        Routing { prefer: Preference::Safest, at_blockade: AtBlockade::Reroute, avoid: Vec::new() };
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct RouteQuery {
    from: ZoneId,
    to: ZoneId,
    faction: FactionId,
    routing: Routing,
}

/// The searches made since the chart last changed.
#[derive(Default)]
pub(super) struct Detours(Mutex<DetourCache>);

/// A copy of the chart does not need the cache.
impl Clone for Detours {
    fn clone(&self) -> Detours {
        Detours::default()
    }
}

#[derive(Default)]
struct DetourCache {
    routes: BTreeMap<RouteQuery, Option<Vec<ZoneId>>>,
    bytes: usize,
    /// Each system's next step, during a search. Between searches all are `None`, so that a search
    /// costs only as much as the systems that it reaches.
    next_of: Vec<Option<ZoneId>>,
}

impl DetourCache {
    fn insert(&mut self, query: RouteQuery, route: Option<Vec<ZoneId>>) {
        let systems = query.routing.avoid.len() + route.as_ref().map_or(0, Vec::len);
        // The nodes of the map may be only half full.
        let bytes =
            2 * size_of::<(RouteQuery, Option<Vec<ZoneId>>)>() + systems * size_of::<ZoneId>();
        if self.bytes + bytes > MAX_DETOUR_BYTES {
            self.routes.clear();
            self.bytes = 0;
        }
        self.bytes += bytes;
        self.routes.insert(query, route);
    }
}

impl Chart {
    /// The best route for a faction's fleet: the systems after `from`, up to and including `to`.
    pub fn route(
        &self,
        from: ZoneId,
        to: ZoneId,
        faction: FactionId,
        routing: &Routing,
    ) -> Option<Vec<ZoneId>> {
        let shortest = self.atlas.route(from, to)?;
        let avoided = BTreeSet::from_iter(&routing.avoid);
        let penalty = |left, entered| {
            self.penalty(left, entered, faction, routing).filter(|_| !avoided.contains(&entered))
        };
        if hops(from, &shortest).all(|(left, entered)| penalty(left, entered) == Some(0)) {
            return Some(shortest);
        }
        let mut detours = self.detours.0.lock().expect("a search does not panic");
        let query = RouteQuery { from, to, faction, routing: routing.clone() };
        if let Some(known) = detours.routes.get(&query) {
            return known.clone();
        }
        let route = self.search(from, to, penalty, &mut detours.next_of);
        detours.insert(query, route.clone());
        route
    }

    /// Why [`Self::route`] has found no route.
    pub fn why_no_route(
        &self,
        from: ZoneId,
        to: ZoneId,
        faction: FactionId,
        routing: &Routing,
    ) -> Rejection {
        let waiting = Routing { at_blockade: AtBlockade::Halt, ..routing.clone() };
        match self.route(from, to, faction, &waiting) {
            Some(_) => Rejection::Blockaded,
            None => Rejection::NoRoute,
        }
    }

    /// What one hop costs by the routing's preference. Returns `None` for a hop into a system that
    /// is closed.
    #[inline]
    fn penalty(
        &self,
        left: ZoneId,
        entered: ZoneId,
        faction: FactionId,
        routing: &Routing,
    ) -> Option<u64> {
        let is_closed = routing.at_blockade != AtBlockade::Halt
            && self.is_closed(entered, faction, routing.at_blockade == AtBlockade::Force);
        (!is_closed).then(|| match routing.prefer {
            Preference::Shortest => 0,
            Preference::Cheapest => self.toll(left, faction),
            Preference::Safest => {
                self.owner(entered).is_some_and(|owner| self.are_hostile(owner, faction)).into()
            }
        })
    }

    /// Dijkstra's algorithm, by penalty and then by jumps. The search runs backwards, so a closed
    /// goal fails at once.
    fn search(
        &self,
        from: ZoneId,
        to: ZoneId,
        penalty: impl Fn(ZoneId, ZoneId) -> Option<u64>,
        next_of: &mut Vec<Option<ZoneId>>,
    ) -> Option<Vec<ZoneId>> {
        let slot = |zone| self.atlas.slot(zone);
        next_of.resize(self.atlas.systems().len(), None);
        let mut reached = Vec::new();
        let mut open = BinaryHeap::from([Reverse((0, 0u32, to, to))]);
        while next_of[slot(from)].is_none()
            && let Some(Reverse((cost, jumps, here, next))) = open.pop()
        {
            if next_of[slot(here)].is_some() {
                continue;
            }
            next_of[slot(here)] = Some(next);
            reached.push(here);
            for &before in &self.atlas.system(here).entrances {
                if next_of[slot(before)].is_none()
                    && let Some(penalty) = penalty(before, here)
                {
                    open.push(Reverse((cost + penalty, jumps + 1, before, here)));
                }
            }
        }
        let onward = |&here: &ZoneId| next_of[slot(here)].filter(|_| here != to);
        let route =
            next_of[slot(from)].map(|_| std::iter::successors(onward(&from), onward).collect());
        for system in reached {
            next_of[slot(system)] = None;
        }
        route
    }
}

/// Each hop of a route, as the system that is left and the one that is entered.
pub(super) fn hops(from: ZoneId, route: &[ZoneId]) -> impl Iterator<Item = (ZoneId, ZoneId)> {
    std::iter::once(from).chain(route.iter().copied()).zip(route.iter().copied())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Atlas, ChartUpdate, Standing, Vec2};

    #[test]
    fn a_route_heeds_tolls_enemies_blockades_and_what_it_must_avoid() {
        // From 0 to 2: by 1, by 3 and 4, or by 5, 6 and 7.
        let links = [(0, 1), (1, 2), (0, 3), (3, 4), (4, 2), (0, 5), (5, 6), (6, 7), (7, 2)];
        let sites = (0..8).map(|n| (n.to_string().into(), Vec2::ZERO)).collect();
        let atlas = Atlas::new(sites, links.map(|(a, b)| (ZoneId(a), ZoneId(b))).into());
        let mut chart = Chart::new(atlas.into(), &["us", "toller", "foe"].map(Into::into));
        let [us, toller, foe] = [0, 1, 2].map(FactionId);
        let by = |chart: &Chart, prefer, at_blockade, avoid: &[u32]| {
            let avoid = avoid.iter().copied().map(ZoneId).collect();
            let routing = Routing { prefer, at_blockade, avoid };
            chart.route(ZoneId(0), ZoneId(2), us, &routing).map(|route| route[0].0)
        };
        use {AtBlockade::*, Preference::*};
        chart.amend(ChartUpdate::Owner { zone: ZoneId(1), owner: toller, conquered: None });
        chart.amend(ChartUpdate::Owner { zone: ZoneId(4), owner: foe, conquered: None });
        chart.amend(ChartUpdate::Toll { faction: toller, credits: 5 });
        chart.amend(ChartUpdate::Relations { between: [us, foe], standing: Standing::Hated });
        let choices = [Shortest, Cheapest, Safest].map(|it| by(&chart, it, Reroute, &[]));
        assert_eq!(choices, [1, 3, 1].map(Some));
        assert_eq!(by(&chart, Safest, Reroute, &[1]), Some(5));
        assert_eq!(by(&chart, Shortest, Reroute, &[1, 3, 7]), None);

        chart.amend(ChartUpdate::Blockade { zone: ZoneId(1), by: Some(toller) });
        chart.amend(ChartUpdate::Siege { zone: ZoneId(3), by: Some(foe) });
        let choices = [Reroute, Halt, Force].map(|it| by(&chart, Shortest, it, &[]));
        assert_eq!(choices, [5, 1, 3].map(Some));
        assert_eq!(by(&chart, Cheapest, Reroute, &[]), Some(5), "the cache is not stale");
    }

    #[test]
    fn long_detours_do_not_grow_the_cache_past_its_bound() {
        // With system 1 avoided, the way from 2 to 0 is all round the ring.
        const RING: u32 = 20_000;
        let sites = (0..RING).map(|n| (n.to_string().into(), Vec2::ZERO)).collect();
        let links = (0..RING).map(|n| (ZoneId(n), ZoneId((n + 1) % RING)));
        let atlas = Atlas::new(sites, links.flat_map(|(a, b)| [(a, b), (b, a)]).collect());
        let chart = Chart::new(atlas.into(), &["us".into()]);
        let routing = Routing { avoid: vec![ZoneId(1)], ..Routing::default() };
        for from in 2..300 {
            let route = chart.route(ZoneId(from), ZoneId(0), FactionId(0), &routing).unwrap();
            assert_eq!(route.len() as u32, RING - from);
            let cache = chart.detours.0.lock().unwrap();
            let held: usize = cache.routes.values().flatten().map(Vec::capacity).sum();
            assert!(held > 0 && held * size_of::<ZoneId>() <= MAX_DETOUR_BYTES);
        }
    }
}
