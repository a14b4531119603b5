//! Searches for the shortest routes over the gates. They are pure functions of the atlas: the cache
//! changes only their speed.

use std::collections::{BTreeSet, VecDeque};
use std::sync::OnceLock;

use rustc_hash::FxHashSet;

use crate::{Atlas, ZoneId};

/// The cache's limit, which is 128 MiB of tables. That covers every destination in a galaxy of up
/// to 5,792 systems.
const CACHED_ENTRIES: usize = 1 << 25;
const UNREACHED: u32 = u32::MAX;

/// What searches of the atlas have found so far. It is never saved.
#[derive(Default)]
pub(super) struct RouteCache {
    /// For some destinations, each system's next step towards it. Systems go by their slots here.
    tables: OnceLock<Vec<OnceLock<Vec<u32>>>>,
    /// Every system's entrances in one list, and the index at which each system's begin. This keeps
    /// a search within the processor's cache.
    entrances: OnceLock<(Vec<u32>, Vec<usize>)>,
}

impl Atlas {
    /// A route of the fewest jumps: the systems after `from`, up to and including `to`.
    pub fn route(&self, from: ZoneId, to: ZoneId) -> Option<Vec<ZoneId>> {
        if from == to {
            return Some(Vec::new());
        }
        // A system without gates may be newer than the cache.
        let has_gates = self.has(from)
            && self.has(to)
            && !self.system(from).exits.is_empty()
            && !self.system(to).entrances.is_empty();
        if !has_gates {
            return None;
        }
        let [from, to] = [from, to].map(|zone| self.slot(zone) as u32);
        let systems = self.systems().len();
        let tables = self.routes.tables.get_or_init(|| {
            (0..systems.min(CACHED_ENTRIES / systems)).map(|_| OnceLock::new()).collect()
        });
        let uncached;
        let steps = match tables.get(to as usize) {
            Some(table) => table.get_or_init(|| self.steps_towards(to, None)),
            None => {
                uncached = self.steps_towards(to, Some(from));
                &uncached
            }
        };
        let mut route = Vec::with_capacity(8);
        let mut here = from;
        while here != to {
            here = Some(steps[here as usize]).filter(|&step| step != UNREACHED)?;
            route.push(self.zone_in(here as usize));
        }
        Some(route)
    }

    /// The jumps from each of `starts` to `to`, added up, by one search. A start with no route counts 0.
    pub fn total_jumps(&self, starts: &BTreeSet<ZoneId>, to: ZoneId) -> u64 {
        let mut seen = FxHashSet::from_iter([to.0]);
        let mut queue = VecDeque::from([(to, 0)]);
        let mut starts_left = starts.len();
        let mut total = 0;
        while starts_left > 0
            && let Some((here, jumps)) = queue.pop_front()
        {
            if starts.contains(&here) {
                starts_left -= 1;
                total += jumps;
            }
            for &before in &self.system(here).entrances {
                if seen.insert(before.0) {
                    queue.push_back((before, jumps + 1));
                }
            }
        }
        total
    }

    /// Finds each system's next step towards `to`. The search runs backwards, so that stopping
    /// early at `enough` finds the same route.
    fn steps_towards(&self, to: u32, enough: Option<u32>) -> Vec<u32> {
        let (entrances, starts) = self.routes.entrances.get_or_init(|| {
            let mut all = Vec::new();
            let mut starts = vec![0];
            for system in self.systems() {
                all.extend(system.entrances.iter().map(|&zone| self.slot(zone) as u32));
                starts.push(all.len());
            }
            (all, starts)
        });
        let mut steps = vec![UNREACHED; self.systems().len()];
        let mut queue = VecDeque::from([to]);
        steps[to as usize] = to;
        while let Some(here) = queue.pop_front().filter(|&here| Some(here) != enough) {
            for &before in &entrances[starts[here as usize]..starts[here as usize + 1]] {
                if steps[before as usize] == UNREACHED {
                    steps[before as usize] = here;
                    queue.push_back(before);
                }
            }
        }
        steps
    }

    /// Every system that `starts` lead to, nearest first, each with the index
    /// of the start that it is nearest to.
    pub fn spread_from(
        &self,
        starts: &[ZoneId],
    ) -> impl Iterator<Item = (ZoneId, usize)> + use<'_> {
        // Most callers take only the first few, so nothing here has the size of the galaxy.
        let mut seen = FxHashSet::default();
        let mut is_new = move |zone: ZoneId| seen.insert(zone.0);
        let mut queue: VecDeque<_> =
            starts.iter().copied().zip(0..).filter(|it| is_new(it.0)).collect();
        std::iter::from_fn(move || {
            let (here, start) = queue.pop_front()?;
            let fresh = self.system(here).exits.iter().filter(|&&next| is_new(next));
            queue.extend(fresh.map(|&next| (next, start)));
            Some((here, start))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Vec2;

    fn atlas(systems: u32, jumps: impl IntoIterator<Item = (u32, u32)>) -> Atlas {
        let sites = (0..systems).map(|n| (n.to_string().into(), Vec2::ZERO)).collect();
        Atlas::new(sites, jumps.into_iter().map(|(a, b)| (ZoneId(a), ZoneId(b))).collect())
    }

    #[test]
    fn routes_take_the_fewest_jumps_and_respect_one_way_gates() {
        // A one-way ring 0 1 2 3, a two-way chord 0-2, a dead end 4, and 5 alone.
        let atlas = atlas(6, [(0, 1), (1, 2), (2, 3), (3, 0), (0, 2), (2, 0), (3, 4), (3, 4)]);
        let route = |from, to| {
            let route = atlas.route(ZoneId(from), ZoneId(to))?;
            Some(route.iter().map(|zone| zone.0).collect::<Vec<_>>())
        };
        assert_eq!(route(0, 0), Some(vec![]));
        assert_eq!(route(0, 4), Some(vec![2, 3, 4]));
        assert_eq!(route(1, 0), Some(vec![2, 0]));
        assert_eq!((route(4, 0), route(0, 5)), (None, None));
        assert_eq!(atlas.total_jumps(&[0, 1, 3, 4, 5].map(ZoneId).into(), ZoneId(4)), 3 + 3 + 1);
        assert_eq!(atlas.core(), [0, 1, 2, 3].map(ZoneId));
        assert_eq!((atlas.gate_count(), atlas.cluster_sizes()), (6, vec![5, 1]));
    }

    #[test]
    fn a_search_that_stops_early_agrees_with_the_cached_one() {
        let torus = (0..100).flat_map(|n| [1, 10, 90, 99].map(|step| (n, (n + step) % 100)));
        let atlas = atlas(100, torus);
        let to = ZoneId(37);
        for from in atlas.zones() {
            let steps = atlas.steps_towards(to.0, Some(from.0));
            let mut here = from;
            for next in atlas.route(from, to).unwrap() {
                assert_eq!(steps[here.index()], next.0);
                here = next;
            }
        }
    }
}
