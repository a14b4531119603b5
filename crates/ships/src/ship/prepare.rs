//! Fixes, for one step, each item's performance, running state and stats.

use super::{Meter, Ship, ShipState};
use crate::graph::Graph;
use crate::stat::{Fitness, wear_potential};
use crate::{BROKEN_HP, Fading, max};

const ONLINE_PERFORMANCE: f64 = 0.25;

impl Ship {
    #[inline]
    pub fn prepare(&mut self, dt: f64, fading: Fading) {
        let (state, graph) = self.parts();
        state.prepare(graph, dt, fading);
    }
}

impl ShipState {
    pub(super) fn prepare(&mut self, graph: &Graph, dt: f64, fading: Fading) {
        for source in &mut self.glows {
            *source = fading.dim(*source);
        }
        self.afterglow = fading.dim(self.afterglow);
        let is_modified_anew = self.collect_modifiers(graph);
        for &mark in &graph.marks {
            self.memory[mark as usize] = 0.0;
        }

        for &index in &graph.wearing {
            let kelvin = self.temperature_of(graph, index);
            let item = &mut self.items[index];
            item.warming_k_s = (kelvin - item.kelvin) * (1.0 / dt);
            item.kelvin = kelvin;
        }

        // On the plateau, temperature changes nothing.
        let derived = &mut self.derived;
        let is_quiet = std::mem::replace(&mut derived.was_temperate, derived.is_temperate)
            && derived.is_temperate;
        let mut touched = std::mem::take(&mut derived.touched);
        let mut is_rearmed = false;
        if is_quiet && !is_modified_anew {
            while touched != 0 {
                is_rearmed |= self.review(graph, touched.trailing_zeros() as usize, false);
                touched &= touched - 1;
            }
        } else {
            for index in 0..graph.items.len() {
                is_rearmed |= self.review(graph, index, is_modified_anew);
            }
        }
        if is_rearmed {
            self.optimum_range = self.find_optimum_range(graph);
        }
        let running = graph.reactors.iter().filter(|reactor| self.runs(reactor.item));
        self.derived.reactors_running = running.count() as u32;
        self.derived.load_j = 0.0;
        self.derived.meter = Meter::default();
    }

    /// Updates an item's performance, running state and stats. Returns true if the item is a weapon
    /// that has started or stopped running.
    fn review(&mut self, graph: &Graph, index: usize, is_modified_anew: bool) -> bool {
        let plan = &graph.items[index];
        let performance = plan.band.performance(self.temperature_of(graph, index));
        let item = &mut self.items[index];
        let is_running = (performance > ONLINE_PERFORMANCE || item.is_overridden)
            && item.is_enabled
            && !item.is_broken;
        let has_flipped = std::mem::replace(&mut item.is_running, is_running) != is_running;
        let has_changed = std::mem::replace(&mut item.performance, performance) != performance;
        if std::mem::take(&mut item.is_stale) || has_flipped || has_changed || is_modified_anew {
            self.derived.running ^= if index < 64 { u64::from(has_flipped) << index } else { 0 };
            self.refresh_stats(graph, index);
        }
        has_flipped && plan.is_armed
    }

    /// Applies the modifiers that executed in the last step. Returns whether any has changed.
    #[inline]
    fn collect_modifiers(&mut self, graph: &Graph) -> bool {
        let mut has_changed = false;
        for (&node, applied) in graph.modifiers.iter().zip(&mut self.derived.modifiers) {
            let memory = graph.nodes[node].slots.memory;
            let value = (self.memory[memory] > 0.0).then_some(self.memory[memory + 1]);
            has_changed |= std::mem::replace(applied, value) != value;
        }
        has_changed
    }

    /// The mean temperature of an item's cells. Cells take a step's heat only as the step ends, so
    /// the value holds for a whole step.
    #[inline]
    pub(super) fn temperature_of(&self, graph: &Graph, item: usize) -> f64 {
        let plan = &graph.items[item];
        let taps = &graph.taps[plan.taps.clone()];
        taps.iter().fold(0.0, |sum, tap| sum + self.kelvin[tap.slot as usize]) * plan.share
    }

    pub(super) fn refresh_stats(&mut self, graph: &Graph, index: usize) {
        let plan = &graph.items[index];
        self.derived.is_handling_stale |= plan.propels;
        if plan.varying.is_empty() {
            return;
        }
        let item = self.item(index);
        let fitness = match &plan.kind.consumable {
            Some(consumable) => {
                let elapsed =
                    self.effects[index - self.fittings.len()].elapsed_s / consumable.duration_s;
                Fitness::of_consumable(item.quality, consumable.effectiveness.at(elapsed))
            }
            None => {
                let durability = item.durability_hp / plan.kind.durability_hp;
                Fitness::new(item.quality, durability, self.items[index].performance)
            }
        };
        let super::Derived { stats, weapon_stats, modifiers, .. } = &mut self.derived;
        for varying in &plan.varying {
            let multipliers = varying.multipliers.iter().filter_map(|&it| modifiers[it]);
            // The product is kept finite, so that a later zero cannot make a NaN of it.
            let factor = multipliers.fold(1.0, |product, it| crate::min(product * it, 1e100));
            let added = varying
                .additions
                .iter()
                .filter_map(|&it| modifiers[it])
                .fold(0.0, |sum, it| sum + it);
            let value = varying.figure.limit(varying.stat.value(&fitness) * factor + added);
            if varying.is_of_weapon {
                weapon_stats[varying.slot] = value;
            } else if stats[varying.slot] != value {
                std::sync::Arc::make_mut(stats)[varying.slot] = value;
            }
        }
    }

    /// Wears an item by `uses` times its wear potential.
    pub(super) fn wear(&mut self, graph: &Graph, index: usize, uses: f64) {
        let state = &self.items[index];
        let kind = &graph.items[index].kind;
        let potential =
            wear_potential(self.item(index).quality, state.performance, state.warming_k_s);
        self.harm(graph, index, uses * potential * kind.durability_hp / kind.resilience);
    }

    /// Damages an item, and returns the damage that it took. A consumable takes none.
    pub(super) fn harm(&mut self, graph: &Graph, index: usize, hp: f64) -> f64 {
        let Some(fitting) = self.fittings.get_mut(index).filter(|_| hp > 0.0) else { return 0.0 };
        let before = fitting.item.durability_hp;
        let state = &mut self.items[index];
        fitting.item.durability_hp = max(before - hp, 0.0);
        state.is_broken = fitting.item.durability_hp <= BROKEN_HP;
        self.derived.is_cockpit_lost |= state.is_broken && graph.frame.cockpit == Some(index);
        self.touch(index);
        crate::min(before, hp)
    }
}
