//! Systems and gates. `growth.rs` has the ways in which they change.

mod growth;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use orrery_kernel::{Digest, Id};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::unionfind::UnionFind;
use serde::{Deserialize, Serialize};

use super::shortest_routes::RouteCache;
use crate::{ADDED_ZONE_ROOTS, ConfigError, Name, Vec2};

/// Names a system. The id of a system that the world was founded with is its slot in the atlas. A
/// later system has the root of its slot's actor in the low bits, and in the high bits a count of
/// the systems that had the slot before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ZoneId(pub u32);

impl ZoneId {
    /// The slot of a system that the world was founded with. [`Atlas::slot`] works for any system.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub fn actor(self) -> Id {
        Id::root(1 + self.0 % Id::MAX_ROOTS)
    }

    /// The id of the first system in the slot that has this number among the added slots.
    pub fn added(number: u32) -> ZoneId {
        ZoneId(ADDED_ZONE_ROOTS.start - 1 + number)
    }

    /// The id of the next system in the same slot.
    pub fn successor(self) -> ZoneId {
        ZoneId(self.0.wrapping_add(Id::MAX_ROOTS))
    }

    /// The slot's number among the added slots, unless the world was founded with the system.
    #[inline]
    fn added_number(self) -> Option<usize> {
        (self.0 % Id::MAX_ROOTS).checked_sub(ZoneId::added(0).0).map(|number| number as usize)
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
    /// A system that has been removed keeps its slot until another system takes it.
    #[serde(default)]
    pub is_removed: bool,
}

impl System {
    fn new(name: Name, position: Vec2) -> System {
        let exits = Vec::new();
        let entrances = Vec::new();
        System { name, position, exits, entrances, cluster: 0, is_removed: false }
    }
}

/// The map: every system, and the gates between them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Atlas {
    /// The slots: first those that the world was founded with, and then the added ones.
    systems: Vec<System>,
    core: Vec<ZoneId>,
    #[serde(default)]
    added: Vec<AddedSlot>,
    /// The added systems that exist, by their names in lower case.
    #[serde(default)]
    added_names: BTreeMap<Name, ZoneId>,
    /// The jumps between the scenario's own systems that a game has opened or closed against the
    /// scenario's map.
    #[serde(default)]
    changed_jumps: BTreeSet<(ZoneId, ZoneId)>,
    /// A copy of the atlas shares these until a gate changes.
    #[serde(skip)]
    pub(super) routes: Arc<RouteCache>,
    /// These cover only the systems that the world was founded with.
    #[serde(skip)]
    names: Arc<NameIndex>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
struct AddedSlot {
    zone: ZoneId,
    /// Whether an upgrade of the scenario added the system, and not a game's command.
    is_from_scenario: bool,
}

/// The systems sorted by name. Of several with the same name, the first in the atlas comes first.
#[derive(Default)]
struct NameIndex {
    exact: OnceLock<Vec<(Name, ZoneId)>>,
    lowercase: OnceLock<Vec<(Name, ZoneId)>>,
}

fn lower_case(name: &str) -> Name {
    name.to_lowercase().into()
}

impl Atlas {
    pub const MAX_SYSTEMS: usize = 1_000_000;

    /// Each of `jumps` is one-way, so a two-way gate is listed twice. A repeated jump counts once.
    pub fn new(sites: Vec<(Name, Vec2)>, mut jumps: Vec<(ZoneId, ZoneId)>) -> Atlas {
        jumps.sort_unstable();
        jumps.dedup();
        let systems = sites.into_iter().map(|(name, position)| System::new(name, position));
        let mut atlas = Atlas {
            systems: systems.collect(),
            core: Vec::new(),
            added: Vec::new(),
            added_names: BTreeMap::new(),
            changed_jumps: BTreeSet::new(),
            routes: Arc::default(),
            names: Arc::default(),
        };
        for (from, to) in jumps {
            atlas.systems[from.index()].exits.push(to);
            atlas.systems[to.index()].entrances.push(from);
        }
        atlas.follow_gates();
        atlas
    }

    /// Works out the clusters and the core from the gates, and forgets the routes.
    fn follow_gates(&mut self) {
        let slots = self.systems.len();
        let mut clusters = UnionFind::<u32>::new(slots);
        let mut graph = DiGraph::<(), ()>::with_capacity(slots, slots);
        for _ in 0..slots {
            graph.add_node(());
        }
        for (from, system) in (0..).zip(&self.systems) {
            for &exit in &system.exits {
                let to = self.slot(exit) as u32;
                clusters.union(from, to);
                graph.add_edge(NodeIndex::from(from), NodeIndex::from(to), ());
            }
        }
        // A cluster is labelled by its first member, so that the library's choice of root does not
        // show.
        let mut labels = vec![None; slots];
        for (slot, system) in (0..).zip(&mut self.systems) {
            system.cluster = *labels[clusters.find_mut(slot) as usize].get_or_insert(slot);
        }
        let groups = petgraph::algo::kosaraju_scc(&graph).into_iter();
        let groups = groups.filter(|group| !self.systems[group[0].index()].is_removed);
        let largest = groups.min_by_key(|g| (usize::MAX - g.len(), g.iter().min().copied()));
        self.core = largest.iter().flatten().map(|node| self.zone_in(node.index())).collect();
        self.core.sort_unstable();
        self.routes = Arc::default();
    }

    /// What is in each slot, which may be a system that has been removed.
    pub fn systems(&self) -> &[System] {
        &self.systems
    }

    /// The number of systems that the world was founded with.
    #[inline]
    pub fn founded_count(&self) -> usize {
        self.systems.len() - self.added.len()
    }

    /// The system's position in [`Self::systems`].
    #[inline]
    pub fn slot(&self, zone: ZoneId) -> usize {
        zone.added_number().map_or(zone.index(), |number| self.founded_count() + number)
    }

    /// The system that is in a slot, or was last in it.
    #[inline]
    pub fn zone_in(&self, slot: usize) -> ZoneId {
        let added = slot.checked_sub(self.founded_count());
        added.map_or(ZoneId(slot as u32), |number| self.added[number].zone)
    }

    /// The system that an actor runs or last ran, if the actor is a zone.
    pub fn zone_of_actor(&self, actor: Id) -> Option<ZoneId> {
        let first = ZoneId(actor.root_index().checked_sub(1)?);
        let slot = Some(self.slot(first)).filter(|&slot| slot < self.systems.len())?;
        Some(self.zone_in(slot)).filter(|zone| zone.actor() == actor)
    }

    /// Whether there is such a system now.
    #[inline]
    pub fn has(&self, zone: ZoneId) -> bool {
        let slot = self.slot(zone);
        self.systems.get(slot).is_some_and(|it| !it.is_removed) && self.zone_in(slot) == zone
    }

    #[inline]
    pub fn has_jump(&self, from: ZoneId, to: ZoneId) -> bool {
        self.system(from).exits.binary_search(&to).is_ok()
    }

    /// For a system that has been removed, this is whatever is in its slot now.
    #[inline]
    pub fn system(&self, zone: ZoneId) -> &System {
        &self.systems[self.slot(zone)]
    }

    /// Finds the system that has just this name.
    pub fn named(&self, name: &str) -> Option<ZoneId> {
        let founded = self.founded_named(&self.names.exact, |name| name.into(), name);
        founded
            .filter(|&zone| self.has(zone))
            .or_else(|| self.added_named(name).filter(|&zone| *self.system(zone).name == *name))
    }

    /// Finds a system by name, in any letter case.
    pub fn named_in_any_case(&self, name: &str) -> Option<ZoneId> {
        let founded = || self.founded_named(&self.names.lowercase, lower_case, name);
        let inexact =
            || founded().filter(|&zone| self.has(zone)).or_else(|| self.added_named(name));
        self.named(name).or_else(inexact)
    }

    /// Works as [`Self::named_in_any_case`] does. `key` is the setting that named the system, for
    /// the error.
    pub fn find(&self, key: impl std::fmt::Display, name: &str) -> Result<ZoneId, ConfigError> {
        self.named_in_any_case(name)
            .ok_or_else(|| ConfigError::unknown(key, "system", name, self.names()))
    }

    fn added_named(&self, name: &str) -> Option<ZoneId> {
        self.added_names.get(&lower_case(name)).copied()
    }

    fn founded_named(
        &self,
        index: &OnceLock<Vec<(Name, ZoneId)>>,
        spell: fn(&str) -> Name,
        name: &str,
    ) -> Option<ZoneId> {
        let index = index.get_or_init(|| {
            let names = self.systems[..self.founded_count()].iter().map(|it| spell(&it.name));
            let mut sorted = Vec::from_iter(names.zip((0..).map(ZoneId)));
            sorted.sort_unstable();
            sorted
        });
        let wanted = spell(name);
        let (found, zone) = index.get(index.partition_point(|(name, _)| *name < wanted))?;
        (*found == wanted).then_some(*zone)
    }

    /// The systems that exist, in the order of their slots.
    pub fn zones(&self) -> impl Iterator<Item = ZoneId> + Clone {
        let slots = (0..self.systems.len()).filter(|&slot| !self.systems[slot].is_removed);
        slots.map(|slot| self.zone_in(slot))
    }

    /// The names of the systems that exist.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.zones().map(|zone| &*self.system(zone).name)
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
        for zone in self.zones() {
            sizes[self.system(zone).cluster as usize] += 1;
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
