//! Systems and gates: the part of the chart that never changes.

use std::sync::OnceLock;

use orrery_kernel::{Digest, Id};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;
use serde::{Deserialize, Serialize};

use super::shortest_routes::RouteCache;
use crate::{ConfigError, Name, Vec2};

/// A system's position in the atlas.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ZoneId(pub u32);

impl ZoneId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn actor(self) -> Id {
        Id::root(1 + self.0)
    }

    /// The zone whose actor has this id. The actor must be a zone.
    pub fn of_actor(actor: Id) -> ZoneId {
        ZoneId(actor.root_index() - 1)
    }
}

/// One star system on the map, with its gates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct System {
    pub name: Name,
    /// The position on the galaxy's map, in any unit. A gate lies in the direction of the system
    /// that it leads to.
    pub position: Vec2,
    /// The systems that gates lead to from here, ascending.
    pub exits: Vec<ZoneId>,
    /// The systems from which gates lead here, ascending.
    pub entrances: Vec<ZoneId>,
    /// A label that is shared by all systems that gates join, whichever way those gates run.
    pub cluster: u32,
}

/// The map: every system, and the gates between them.
#[derive(Serialize, Deserialize)]
pub struct Atlas {
    systems: Vec<System>,
    core: Vec<ZoneId>,
    #[serde(skip)]
    pub(super) routes: RouteCache,
    #[serde(skip)]
    names: NameIndex,
}

/// The systems sorted by name. Of several with the same name, the first in the atlas comes first.
#[derive(Default)]
struct NameIndex {
    exact: OnceLock<Vec<(Name, ZoneId)>>,
    lowercase: OnceLock<Vec<(Name, ZoneId)>>,
}

impl Atlas {
    pub const MAX_SYSTEMS: usize = 1_000_000;

    /// Each of `jumps` is one-way, so a two-way gate is listed twice. A repeated jump counts once.
    pub fn new(sites: Vec<(Name, Vec2)>, mut jumps: Vec<(ZoneId, ZoneId)>) -> Atlas {
        jumps.sort_unstable();
        jumps.dedup();
        let mut clusters = UnionFind::<u32>::new(sites.len());
        let mut graph = DiGraph::<(), ()>::with_capacity(sites.len(), jumps.len());
        let mut systems = Vec::with_capacity(sites.len());
        for (name, position) in sites {
            graph.add_node(());
            systems.push(System { name, position, exits: vec![], entrances: vec![], cluster: 0 });
        }
        for (from, to) in jumps {
            systems[from.index()].exits.push(to);
            systems[to.index()].entrances.push(from);
            clusters.union(from.0, to.0);
            graph.add_edge(NodeIndex::from(from.0), NodeIndex::from(to.0), ());
        }
        // A cluster is labelled by its first member, so that the library's choice of root does not
        // show.
        let mut labels = vec![None; systems.len()];
        for (index, system) in (0..).zip(&mut systems) {
            system.cluster = *labels[clusters.find_mut(index) as usize].get_or_insert(index);
        }
        let groups = petgraph::algo::kosaraju_scc(&graph).into_iter();
        let largest = groups.min_by_key(|g| (usize::MAX - g.len(), g.iter().min().copied()));
        let mut core: Vec<_> = largest.iter().flatten().map(|n| ZoneId(n.index() as u32)).collect();
        core.sort_unstable();
        Atlas { systems, core, routes: RouteCache::default(), names: NameIndex::default() }
    }

    pub fn systems(&self) -> &[System] {
        &self.systems
    }

    #[inline]
    pub fn system(&self, zone: ZoneId) -> &System {
        &self.systems[zone.index()]
    }

    /// Finds a system by name, in any letter case. `key` is the setting that named it, for the
    /// error.
    pub fn find(&self, key: impl std::fmt::Display, name: &str) -> Result<ZoneId, ConfigError> {
        let look_up = |index: &OnceLock<Vec<(Name, ZoneId)>>, spell: fn(&str) -> Name| {
            let index = index.get_or_init(|| self.sorted_names(spell));
            let wanted = spell(name);
            let (found, zone) = index.get(index.partition_point(|(name, _)| *name < wanted))?;
            (*found == wanted).then_some(*zone)
        };
        let names = self.systems.iter().map(|system| &*system.name);
        look_up(&self.names.exact, |name| name.into())
            .or_else(|| look_up(&self.names.lowercase, |name| name.to_lowercase().into()))
            .ok_or_else(|| ConfigError::unknown(key, "system", name, names))
    }

    fn sorted_names(&self, spell: fn(&str) -> Name) -> Vec<(Name, ZoneId)> {
        let names = self.systems.iter().map(|system| spell(&system.name));
        let mut sorted = Vec::from_iter(names.zip(self.zones()));
        sorted.sort_unstable();
        sorted
    }

    pub fn zones(&self) -> impl Iterator<Item = ZoneId> + use<> {
        (0..self.systems.len() as u32).map(ZoneId)
    }

    /// The largest set of systems that can all reach each other, ascending.
    pub fn core(&self) -> &[ZoneId] {
        &self.core
    }

    pub fn is_in_core(&self, zone: ZoneId) -> bool {
        self.core.binary_search(&zone).is_ok()
    }

    /// A digest of the names and the gates. It is frozen, because stores know their map by it.
    pub fn fingerprint(&self) -> Digest {
        Digest::of(&Vec::from_iter(self.systems.iter().map(|it| (&it.name, &it.exits))))
    }

    /// The number of gates. A gate that runs both ways counts once.
    pub fn gate_count(&self) -> usize {
        let counted_here = |from: ZoneId| {
            let System { exits, entrances, .. } = self.system(from);
            exits.iter().filter(|&to| from < *to || entrances.binary_search(to).is_err()).count()
        };
        self.zones().map(counted_here).sum()
    }

    /// The number of systems in each cluster, largest first. A system without gates is a cluster of
    /// one.
    pub fn cluster_sizes(&self) -> Vec<usize> {
        let mut sizes = vec![0; self.systems.len()];
        for system in &self.systems {
            sizes[system.cluster as usize] += 1;
        }
        sizes.retain(|&size| size > 0);
        sizes.sort_unstable_by(|a, b| b.cmp(a));
        sizes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn atlas(names: impl IntoIterator<Item = Name>) -> Atlas {
        Atlas::new(names.into_iter().map(|name| (name, Vec2::ZERO)).collect(), Vec::new())
    }

    #[test]
    fn a_name_finds_its_first_exact_match_or_else_its_first_in_any_case() {
        let atlas = atlas(["vega", "Sol", "Vega", "Vega", "SOL"].map(Name::from));
        let found = ["Vega", "VEGA", "SOL", "sol"].map(|name| atlas.find("", name).unwrap().0);
        assert_eq!(found, [2, 0, 4, 1]);
        assert_eq!(atlas.find("", "Sal").unwrap_err().fix, "did you mean `SOL`?");
    }

    /// A linear search would make 45 billion comparisons here.
    #[test]
    fn every_system_of_a_large_map_can_be_looked_up() {
        let atlas = atlas((0..300_000).map(|number| format!("S{number}").into()));
        for zone in atlas.zones() {
            assert_eq!(atlas.find("", &format!("s{}", zone.0)), Ok(zone));
        }
    }
}
