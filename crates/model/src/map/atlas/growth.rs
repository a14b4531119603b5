//! How systems and gates come and go, and how that compares with a scenario's map.

use super::{AddedSlot, Atlas, System, ZoneId, lower_case};
use crate::{Name, Vec2};

/// Puts a zone into an ascending list, or takes it out. Returns whether the list has changed.
fn set_listed(list: &mut Vec<ZoneId>, zone: ZoneId, is_listed: bool) -> bool {
    match (list.binary_search(&zone), is_listed) {
        (Err(place), true) => list.insert(place, zone),
        (Ok(place), false) => _ = list.remove(place),
        _ => return false,
    }
    true
}

impl Atlas {
    /// Adds a system without gates. Its slot must be free, or be the next new one.
    pub(crate) fn add_system(
        &mut self,
        zone: ZoneId,
        name: Name,
        position: Vec2,
        is_from_scenario: bool,
    ) {
        let slot = self.slot(zone);
        self.added_names.insert(lower_case(&name), zone);
        let system = System { cluster: slot as u32, ..System::new(name, position) };
        let added = AddedSlot { zone, is_from_scenario };
        if slot == self.systems.len() {
            self.systems.push(system);
            self.added.push(added);
        } else {
            self.systems[slot] = system;
            self.added[zone.added_number().expect("only added slots are used again")] = added;
        }
    }

    /// Removes a system, with the gates that lead to it and from it.
    pub(crate) fn remove_system(&mut self, zone: ZoneId) {
        let slot = self.slot(zone);
        let system = &mut self.systems[slot];
        system.is_removed = true;
        let name = lower_case(&system.name);
        let exits = system.exits.iter().map(|&to| (zone, to));
        let jumps = Vec::from_iter(exits.chain(system.entrances.iter().map(|&from| (from, zone))));
        if self.added_names.get(&name) == Some(&zone) {
            self.added_names.remove(&name);
        }
        self.set_jumps(&jumps, false, false);
        if self.is_in_core(zone) {
            self.follow_gates();
        }
    }

    /// Opens or closes one-way jumps. A jump that leads to no system is not opened.
    pub(crate) fn set_jumps(
        &mut self,
        jumps: &[(ZoneId, ZoneId)],
        is_open: bool,
        is_from_scenario: bool,
    ) {
        let mut has_changed = false;
        for &(from, to) in jumps {
            if is_open && !(self.has(from) && self.has(to)) {
                continue;
            }
            let [here, there] = [from, to].map(|zone| self.slot(zone));
            let is_change = set_listed(&mut self.systems[here].exits, to, is_open);
            set_listed(&mut self.systems[there].entrances, from, is_open);
            has_changed |= is_change;
            if is_from_scenario {
                self.changed_jumps.remove(&(from, to));
            } else if is_change
                && self.is_from_scenario(from)
                && self.is_from_scenario(to)
                && !self.changed_jumps.remove(&(from, to))
            {
                self.changed_jumps.insert((from, to));
            }
        }
        if has_changed {
            self.follow_gates();
        }
    }

    /// Whether a scenario's map gave the system, and not a game's command. The slot of such a
    /// system is never used again, so that an upgrade can tell that the system has been removed.
    pub fn is_from_scenario(&self, zone: ZoneId) -> bool {
        zone.added_number().is_none_or(|number| self.added[number].is_from_scenario)
    }

    /// Whether the scenario's map has a jump, whatever a game has since done to it.
    fn scenario_has_jump(&self, from: ZoneId, to: ZoneId) -> bool {
        self.has_jump(from, to) != self.changed_jumps.contains(&(from, to))
    }

    /// Describes a system or a gate that the scenario's map has had so far, and that `map` lacks.
    pub fn first_missing_from(&self, map: &Atlas) -> Option<String> {
        let name = |zone| &self.system(zone).name;
        let mut given = self.zones().filter(|&zone| self.is_from_scenario(zone));
        if let Some(zone) = given.find(|&zone| map.named(name(zone)).is_none()) {
            return Some(format!("the system `{}`", name(zone)));
        }
        let is_given = |zone| self.has(zone) && self.is_from_scenario(zone);
        let is_missing = |&(from, to): &(ZoneId, ZoneId)| {
            let ends = map.named(name(from)).zip(map.named(name(to)));
            is_given(from)
                && is_given(to)
                && self.scenario_has_jump(from, to)
                && !ends.is_some_and(|(from, to)| map.has_jump(from, to))
        };
        let (from, to) = self.jumps().chain(self.changed_jumps.iter().copied()).find(is_missing)?;
        Some(format!("the gate from `{}` to `{}`", name(from), name(to)))
    }

    /// The systems of `map` that this atlas has never had from a scenario, and does not have now.
    pub fn new_systems_in<'m>(&self, map: &'m Atlas) -> Vec<&'m System> {
        let is_lost = |&slot: &usize| {
            self.systems[slot].is_removed && self.is_from_scenario(self.zone_in(slot))
        };
        let lost = (0..self.systems.len()).filter(is_lost).map(|slot| &self.systems[slot].name);
        let lost = std::collections::BTreeSet::from_iter(lost);
        let is_new = |it: &&System| !lost.contains(&it.name) && self.named(&it.name).is_none();
        map.systems.iter().filter(is_new).collect()
    }

    /// The jumps of `map` between systems of this atlas, which the scenario's map has not had so far.
    pub fn new_jumps_in(&self, map: &Atlas) -> Vec<(ZoneId, ZoneId)> {
        let here = Vec::from_iter(map.systems.iter().map(|system| self.named(&system.name)));
        let jumps = map.jumps().filter_map(|(from, to)| here[from.index()].zip(here[to.index()]));
        jumps.filter(|&(from, to)| !self.scenario_has_jump(from, to)).collect()
    }

    /// Every one-way jump.
    pub fn jumps(&self) -> impl Iterator<Item = (ZoneId, ZoneId)> {
        self.zones().flat_map(|from| self.system(from).exits.iter().map(move |&to| (from, to)))
    }
}
