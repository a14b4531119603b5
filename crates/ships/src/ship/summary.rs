//! What sensors, pilots and datasheets read off a ship at the end of a step.

use orrery_model::{Handling, OwnShip, Vec2, WeaponGroup};

use super::shot::fall_off;
use super::{Gun, Ship, ShipState};
use crate::catalog::behaviours::{Firing, Rule};
use crate::catalog::figures::{self as f, AFTER_AIMING, AFTER_BURST, AFTER_LOCK};
use crate::graph::{Graph, GunPlan, MAX_GROUPS};
use crate::{Designs, SensorScratch, max, min};

impl Ship {
    #[inline]
    pub fn visibility(&self) -> f64 {
        self.state.derived.visibility
    }

    /// The temperature of the cockpit, or of the first cell if there is no cockpit.
    pub fn temperature_k(&self) -> f64 {
        self.state.derived.temperature_k
    }

    pub fn charge_j(&self) -> f64 {
        self.state.derived.charge_j
    }

    #[inline]
    pub fn handling(&self) -> Handling {
        let mut handling = self.state.derived.handling;
        handling.optimum_range = self.state.optimum_range;
        handling
    }

    /// Fills in those fields of `own` that do not depend on the zone.
    #[inline]
    pub fn describe(&self, own: &mut OwnShip) {
        let derived = &self.state.derived;
        own.hull = self.hull();
        own.handling = self.handling();
        own.visibility = derived.visibility;
        own.temperature_k = derived.temperature_k;
        own.charge_j = derived.charge_j;
        own.target_body = self.state.controls.body;
    }

    /// Returns the share of the hull that is left, the temperature and the charge. They are worked
    /// out from saved state, so they are right just after a restore too.
    pub fn vitals(&self) -> [f64; 3] {
        let state = &self.state;
        let graph = self.graph();
        [self.hull(), state.cabin_k(graph), state.charge_j(graph)]
    }

    /// Gathers the ship's working sensors into `scratch`.
    #[inline]
    pub fn listen(&self, position: Vec2, facing: Vec2, scratch: &mut SensorScratch) {
        let state = &self.state;
        let graph = self.graph();
        scratch.reset(position);
        for node in graph.sensors.iter().map(|&node| &graph.nodes[node]) {
            if let Rule::Sensor { curve, track_limit, .. } = &node.rule
                && state.is_set(node.slots.memory)
            {
                let sensitivity = f::Sensor::at(&state.derived.stats, node.slots.stats).sensitivity;
                scratch.add(node.direction.out_of_frame(facing), sensitivity, curve);
                scratch.track_limit = scratch.track_limit.max(*track_limit as usize);
            }
        }
    }

    #[inline]
    pub fn weapon_groups<'g>(
        &self,
        dt: f64,
        buffer: &'g mut [WeaponGroup; MAX_GROUPS],
    ) -> &'g [WeaponGroup] {
        let state = &self.state;
        let graph = self.graph();
        let groups = &mut buffer[..graph.weapon_groups];
        let stats =
            if graph.reach_varies { &state.derived.weapon_stats } else { &graph.fixed_stats };
        for (index, group) in groups.iter_mut().enumerate() {
            *group = WeaponGroup::default();
            group.is_held = state.controls.is_held(index);
        }
        for (plan, gun) in graph.guns.iter().zip(&state.guns) {
            if state.is_switched_on(graph, plan.node) {
                let aiming = f::Aiming::at(stats, plan.slots.stats);
                let group = &mut groups[plan.group];
                let is_first = group.range == 0.0;
                group.min_range = if is_first {
                    aiming.min_range_m
                } else {
                    min(group.min_range, aiming.min_range_m)
                };
                group.is_turret = plan.is_turret && (is_first || group.is_turret);
                group.range = max(group.range, aiming.range_m);
                group.shot_speed = max(group.shot_speed, shot_speed(stats, plan));
                group.is_ready |= gun.is_ready(plan, group.is_held, dt);
                group.is_charging |= gun.is_charging();
                group.needs_lock |= plan.weapon.firing.needs_lock();
            }
        }
        groups
    }

    /// The damage rate of a weapon group's running weapons at a distance, in hp/s.
    pub fn damage_rate(&self, group: usize, distance: f64) -> f64 {
        let guns = self.state.running_guns(self.graph()).filter(|plan| plan.group == group);
        guns.fold(0.0, |sum, plan| sum + self.state.damage_rate(plan, distance))
    }

    /// The damage rate of all running weapons at the optimum range, in hp/s. Each fitting's weapons
    /// count by its entry in `shares`, or in full if it has none.
    pub(crate) fn weighted_damage_rate(&self, shares: &[f64]) -> f64 {
        let state = &self.state;
        state.running_guns(self.graph()).fold(0.0, |sum, plan| {
            let share = shares.get(plan.slots.item).unwrap_or(&1.0);
            sum + share * state.damage_rate(plan, state.optimum_range)
        })
    }

    /// Whether the ship has a weapon that can fire. One that is switched off or too hot counts, as
    /// it does for a packed ship.
    pub fn is_armed(&self, designs: &Designs) -> bool {
        let state = &self.state;
        let can_fire = |(plan, gun): (&GunPlan, &Gun)| {
            !state.items[plan.slots.item].is_broken
                && (gun.has_round(plan) || plan.weapon.can_reload(&state.hold))
        };
        self.graph().guns.iter().zip(&state.guns).any(can_fire)
            && !designs.has_lost_power(designs.get(&self.design), &state.fittings)
    }

    /// The item behind each of a weapon group's guns.
    pub(crate) fn guns_of(&self, group: usize) -> impl Iterator<Item = usize> {
        self.graph().guns.iter().filter(move |it| it.group == group).map(|it| it.slots.item)
    }

    /// Returns the power that the reactors give without overload, and the energy that the
    /// capacitors can hold.
    pub(crate) fn power_ratings(&self) -> (f64, f64) {
        let stats = &self.state.derived.stats;
        let graph = self.graph();
        let output = graph
            .reactors
            .iter()
            .fold(0.0, |sum, it| sum + f::Reactor::at(stats, it.stats).output_w);
        let capacity = graph
            .capacitors
            .iter()
            .fold(0.0, |sum, it| sum + f::Capacitor::at(stats, it.stats).capacity_j);
        (output, capacity)
    }
}

impl ShipState {
    /// Works out what others read off the ship. `radiance` is that of the hull and the radiators'
    /// panels.
    #[inline]
    pub(super) fn sum_up(&mut self, graph: &Graph, radiance: f64) {
        self.derived.visibility =
            self.glows.iter().fold(radiance + self.afterglow, |sum, it| sum + it);
        self.derived.temperature_k = self.cabin_k(graph);
        self.derived.charge_j = self.charge_j(graph);
        if std::mem::take(&mut self.derived.is_handling_stale) {
            self.derived.handling = self.find_handling(graph);
        }
    }

    #[inline]
    fn cabin_k(&self, graph: &Graph) -> f64 {
        match graph.frame.cockpit {
            Some(cockpit) => self.temperature_of(graph, cockpit),
            None => self.kelvin[graph.thermal.slots[0] as usize],
        }
    }

    fn running_guns<'a>(&'a self, graph: &'a Graph) -> impl Iterator<Item = &'a GunPlan> + Clone {
        graph.guns.iter().filter(|plan| self.runs(plan.slots.item))
    }

    fn damage_rate(&self, plan: &GunPlan, distance: f64) -> f64 {
        let stats = &self.derived.weapon_stats;
        let first = plan.slots.stats;
        let f::Aiming { min_range_m, range_m, .. } = f::Aiming::at(stats, first);
        if !(min_range_m..=range_m).contains(&distance) {
            return 0.0;
        }
        let burst = || f::Burst::at(stats, first + AFTER_AIMING);
        let at_best = match plan.weapon.firing {
            Firing::Constant => f::Beam::at(stats, first + AFTER_AIMING).damage_hp_s,
            Firing::Charged { .. } => {
                let charge = f::Charge::at(stats, first + AFTER_BURST);
                burst().damage_hp * charge.damage_multiplier
                    / (burst().cooldown + charge.charge_time)
            }
            _ => burst().damage_hp / burst().cooldown,
        };
        at_best * fall_off(&plan.weapon.falloff, distance, min_range_m, range_m)
    }

    /// The range that maximises damage rate times its own fourth root.
    pub(super) fn find_optimum_range(&self, graph: &Graph) -> f64 {
        const SLICES: u32 = 32;
        let guns = self.running_guns(graph);
        let bands =
            guns.clone().map(|plan| f::Aiming::at(&self.derived.weapon_stats, plan.slots.stats));
        let span = bands
            .map(|it| (it.min_range_m, it.range_m))
            .reduce(|a, b| (min(a.0, b.0), max(a.1, b.1)));
        let Some((near, far)) = span else { return 0.0 };
        let worth = |r: f64| {
            guns.clone().map(|plan| self.damage_rate(plan, r)).sum::<f64>() * r.sqrt().sqrt()
        };
        let midpoints = (0..SLICES)
            .map(|slice| near + (far - near) * (f64::from(slice) + 0.5) / f64::from(SLICES));
        midpoints
            .map(|r| (worth(r), r))
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .expect("there are slices")
            .1
    }
}

/// The speed of a weapon's shot at full charge, or a missile's top speed.
#[inline]
pub(super) fn shot_speed(stats: &[f64], plan: &GunPlan) -> f64 {
    let first = plan.slots.stats;
    let launch_speed = || f::Burst::at(stats, first + AFTER_AIMING).speed_m_s;
    match plan.weapon.firing {
        Firing::Constant => 0.0,
        Firing::Launcher => f::Missile::at(stats, first + AFTER_LOCK).top_speed_m_s,
        Firing::Guided => f::Missile::at(stats, first + AFTER_BURST).top_speed_m_s,
        Firing::Charged { .. } => {
            launch_speed() * f::Charge::at(stats, first + AFTER_BURST).speed_multiplier
        }
        Firing::Instant | Firing::Automatic | Firing::Lock => launch_speed(),
    }
}
