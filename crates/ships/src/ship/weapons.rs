//! The seven kinds of weapon.

use std::f64::consts::FRAC_PI_2;

use orrery_kernel::Id;
use orrery_model::sight::GunState;
use orrery_model::{Fitting, Vec2};
use serde::{Deserialize, Serialize};

use super::execute::Pass;
use super::{FlightKind, Launch, ShipState, Shot};
use crate::catalog::behaviours::Firing;
use crate::catalog::figures::{self as f, AFTER_AIMING, AFTER_BURST, AFTER_LOCK};
use crate::graph::{BehaviourNode, Graph, GunPlan};
use crate::{TOLERANCE_S, is_due, max, min};

/// A weapon may fire once its lock is above this.
const LOCKED: f64 = 0.99;

/// The state of one fitted weapon. Times are in seconds from the start of the step.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Gun {
    /// When the cooldown ends, or for a beam, when the current round runs out.
    cool_in: f64,
    loaded_in: f64,
    rounds: u32,
    shots_left: u32,
    next_shot_in: f64,
    /// A charged weapon's charge so far.
    charge: f64,
    /// The charge with which the burst under way was released.
    burst_charge: f64,
    /// How long before this step the charge became full, if that was in the last step. A pilot
    /// cannot release a charge sooner than a step's start, so the cooldown counts from when the
    /// charge was full.
    head_start: f64,
    lock: f64,
    /// Whether the weapon is locked on, with the target inside its range band.
    has_solution: bool,
}

impl Gun {
    pub fn new(plan: &GunPlan) -> Gun {
        Gun { rounds: plan.weapon.magazine, ..Gun::default() }
    }

    #[inline]
    pub fn count_down(&mut self, dt: f64) {
        for timer in [&mut self.cool_in, &mut self.loaded_in, &mut self.next_shot_in] {
            *timer = max(*timer - dt, 0.0);
        }
    }

    #[inline]
    pub fn has_round(&self, plan: &GunPlan) -> bool {
        self.rounds > 0 || plan.weapon.magazine == 0
    }

    #[inline]
    fn ready_in(&self) -> f64 {
        max(self.cool_in, self.loaded_in)
    }

    /// Whether holding the trigger in the next step would fire the weapon, or begin to charge it.
    #[inline]
    pub fn is_ready(&self, plan: &GunPlan, is_held: bool, dt: f64) -> bool {
        let is_due = self.has_round(plan) && self.shots_left == 0 && is_due(self.ready_in(), dt);
        match plan.weapon.firing {
            Firing::Automatic => is_due,
            Firing::Constant => self.cool_in > 0.0 || is_due,
            Firing::Charged { .. } => is_due && self.charge == 0.0,
            Firing::Instant | Firing::Guided => is_due && !is_held,
            Firing::Lock | Firing::Launcher => is_due && !is_held && self.has_solution,
        }
    }

    pub fn state(&self) -> GunState {
        GunState {
            rounds: self.rounds,
            ready_in_s: self.ready_in() as f32,
            charge: self.charge as f32,
            lock: self.lock as f32,
        }
    }

    #[inline]
    pub fn is_charging(&self) -> bool {
        self.charge > 0.0 && self.charge < 1.0 - TOLERANCE_S
    }
}

impl ShipState {
    /// Empties each magazine by the rounds that its item was packed without.
    pub(super) fn unpack_magazines(&mut self, graph: &Graph) {
        for (plan, gun) in graph.guns.iter().zip(&mut self.guns) {
            let fired = &mut self.fittings[plan.slots.item].item.fired;
            if !fired.is_empty() {
                gun.rounds = gun.rounds.saturating_sub(fired.remove(0));
            }
        }
    }

    /// Notes in each item what its magazines lack, so that the count goes wherever the item does.
    pub(super) fn pack_magazines(&mut self, graph: &Graph) {
        for (plan, gun) in graph.guns.iter().zip(&self.guns) {
            let fired = plan.weapon.magazine.saturating_sub(gun.rounds);
            self.fittings[plan.slots.item].item.fired.push(fired);
        }
        for Fitting { item, .. } in &mut self.fittings {
            if item.fired.iter().all(|&fired| fired == 0) {
                item.fired = Vec::new();
            }
        }
    }

    pub(super) fn lock_on(&mut self, target: Option<Id>) {
        if std::mem::replace(&mut self.locked_on, target) != target {
            for gun in &mut self.guns {
                gun.lock = 0.0;
            }
        }
    }

    /// Runs a weapon for a step. Returns true if it fired.
    #[inline]
    pub(super) fn work_weapon(&mut self, node: &BehaviourNode, pass: &mut Pass<'_>) -> bool {
        let plan = &pass.graph.guns[node.index];
        let is_held = self.controls.is_held(plan.group);
        let is_pulled = self.controls.is_pulled(plan.group);
        if !self.guns[node.index].has_round(plan) {
            self.reload(node, 0.0, pass);
        }
        let wants_to_fire = match plan.weapon.firing {
            Firing::Constant => return (is_held || is_pulled) && self.beam(node, pass),
            Firing::Automatic => is_held || is_pulled,
            Firing::Instant | Firing::Guided => is_pulled,
            Firing::Charged { early_fire } => self.charge(node, is_held, early_fire, pass),
            Firing::Lock | Firing::Launcher => self.seek_lock(node, pass) && is_pulled,
        };
        let gun = &self.guns[node.index];
        let has_work = gun.shots_left > 0 || (wants_to_fire && is_due(gun.ready_in(), pass.dt));
        has_work && self.fire(node, wants_to_fire, pass)
    }

    /// Starts a reload, if the magazine is empty and there is something to fill it with.
    #[inline]
    fn reload(&mut self, node: &BehaviourNode, from_s: f64, pass: &mut Pass<'_>) {
        let plan = &pass.graph.guns[node.index];
        if !self.guns[node.index].has_round(plan)
            && plan.weapon.ammo.as_ref().is_none_or(|it| self.use_cargo(it, pass))
        {
            let reload_time =
                f::Aiming::at(&self.derived.weapon_stats, node.slots.stats).reload_time;
            let gun = &mut self.guns[node.index];
            gun.rounds = plan.weapon.magazine;
            gun.loaded_in = from_s + reload_time;
            // A burst does not go on into the next magazine.
            gun.shots_left *= u32::from(plan.weapon.round_per_burst);
        }
    }

    /// Fires every shot that is due in this step. Returns true if there was any.
    fn fire(&mut self, node: &BehaviourNode, mut wants_to_fire: bool, pass: &mut Pass<'_>) -> bool {
        let plan = &pass.graph.guns[node.index];
        let mut has_fired = false;
        loop {
            let gun = &self.guns[node.index];
            let is_first = gun.shots_left == 0;
            let at =
                if is_first { max(gun.ready_in(), gun.next_shot_in) } else { gun.next_shot_in };
            if (is_first && !wants_to_fire) || !is_due(at, pass.dt) {
                return has_fired;
            }
            let (aiming, burst) = self.charged_stats(node, plan);
            let count = max(burst.count.floor(), 1.0);
            let takes_round = is_first || !plan.weapon.round_per_burst;
            if (takes_round && !gun.has_round(plan))
                || !self.request(pass.graph, burst.energy_j / count)
            {
                self.guns[node.index].shots_left = 0;
                return has_fired;
            }
            let gun = &mut self.guns[node.index];
            if is_first {
                gun.shots_left = count as u32;
                gun.cool_in = at + max(burst.cooldown - gun.head_start, 0.0);
            }
            gun.shots_left -= 1;
            gun.next_shot_in = if gun.shots_left > 0 { at + burst.burst_time / count } else { at };
            gun.rounds = gun.rounds.saturating_sub(takes_round.into());
            self.reload(node, at, pass);
            self.derived.heat_j[node.slots.item] += burst.heat_j / count;
            self.wear(pass.graph, node.slots.item, 1.0);
            self.launch(
                node,
                &aiming,
                burst.damage_hp / count,
                self.flight(node, plan, burst.speed_m_s),
                pass,
            );
            has_fired = true;
            wants_to_fire = wants_to_fire && plan.weapon.firing == Firing::Automatic;
        }
    }

    /// A weapon's stats, scaled by the charge of the burst under way.
    #[inline]
    fn charged_stats(&self, node: &BehaviourNode, plan: &GunPlan) -> (f::Aiming, f::Burst) {
        let stats = &self.derived.weapon_stats;
        let first = node.slots.stats;
        let mut aiming = f::Aiming::at(stats, first);
        let mut burst = f::Burst::at(stats, first + AFTER_AIMING);
        if let Firing::Charged { .. } = plan.weapon.firing {
            let by = f::Charge::at(stats, first + AFTER_BURST);
            let charge = self.guns[node.index].burst_charge;
            let scale =
                |value: &mut f64, multiplier: f64| *value *= 1.0 + (multiplier - 1.0) * charge;
            scale(&mut burst.damage_hp, by.damage_multiplier);
            scale(&mut burst.heat_j, by.heat_multiplier);
            scale(&mut burst.count, by.count_multiplier);
            scale(&mut burst.speed_m_s, by.speed_multiplier);
            scale(&mut aiming.scatter_deg, by.scatter_multiplier);
            scale(&mut aiming.visibility, by.visibility_multiplier);
        }
        (aiming, burst)
    }

    fn flight(&self, node: &BehaviourNode, plan: &GunPlan, speed: f64) -> FlightKind {
        let (after, chases_target) = match plan.weapon.firing {
            Firing::Launcher => (AFTER_LOCK, true),
            Firing::Guided => (AFTER_BURST, false),
            _ if speed == 0.0 => return FlightKind::Ray,
            // A slower shot would be in flight for ever.
            _ => return FlightKind::Straight { speed: max(speed, 1.0) },
        };
        let missile = f::Missile::at(&self.derived.weapon_stats, node.slots.stats + after);
        FlightKind::Missile {
            speed,
            thrust: missile.thrust_m_s2,
            top_speed: missile.top_speed_m_s,
            chases_target,
        }
    }

    fn launch(
        &mut self,
        node: &BehaviourNode,
        aiming: &f::Aiming,
        damage_hp: f64,
        flight: FlightKind,
        pass: &mut Pass<'_>,
    ) {
        let plan = &pass.graph.guns[node.index];
        let facing = pass.situation.facing;
        let axis = plan.direction.out_of_frame(facing);
        let aim = self.controls.aim(facing);
        let mut direction = aim;
        if axis.dot(aim) < plan.arc_edge.x {
            direction = Vec2::new(plan.arc_edge.x, plan.arc_edge.y.copysign(axis.cross(aim)))
                .out_of_frame(axis);
        }
        if aiming.scatter_deg > 0.0 {
            let stray = ((pass.step_context.roll)() - 0.5) * aiming.scatter_deg.to_radians();
            direction = Vec2::from_angle(stray).out_of_frame(direction);
        }
        let shot = Shot {
            shooter: pass.id,
            range_m: aiming.range_m,
            min_range_m: aiming.min_range_m,
            damage_hp,
            falloff: plan.weapon.falloff,
            spread_cells: aiming.spread_cells as f32,
            penetration_cells: aiming.penetration_cells as f32,
            is_beam: plan.weapon.firing == Firing::Constant,
            tag: 0,
        };
        let position = pass.situation.position + plan.offset.out_of_frame(facing);
        pass.step_context.yielded.launches.push(Launch { shot, position, direction, flight });
        self.emit(node.glow, aiming.visibility);
    }

    /// Fires a beam for as much of the step as it has rounds for. Returns true if it fired.
    fn beam(&mut self, node: &BehaviourNode, pass: &mut Pass<'_>) -> bool {
        let plan = &pass.graph.guns[node.index];
        let dt = pass.dt;
        let first = node.slots.stats;
        let aiming = f::Aiming::at(&self.derived.weapon_stats, first);
        let beam = f::Beam::at(&self.derived.weapon_stats, first + AFTER_AIMING);
        let gun = &self.guns[node.index];
        let mut seconds = min(gun.cool_in, dt);
        let mut lit_until = gun.cool_in;
        let mut rounds = gun.rounds;
        while (rounds > 0 || plan.weapon.magazine == 0) && is_due(max(lit_until, gun.loaded_in), dt)
        {
            let from = max(lit_until, gun.loaded_in);
            lit_until = from + beam.ammo_interval;
            rounds = rounds.saturating_sub(1);
            seconds += min(lit_until, dt) - from;
        }
        if seconds <= TOLERANCE_S || !self.request(pass.graph, beam.power_w * seconds) {
            return false;
        }
        self.guns[node.index].cool_in = lit_until;
        self.guns[node.index].rounds = rounds;
        self.reload(node, lit_until, pass);
        self.derived.heat_j[node.slots.item] += beam.heat_w * seconds;
        self.wear(pass.graph, node.slots.item, seconds);
        self.launch(node, &aiming, beam.damage_hp_s * seconds, FlightKind::Ray, pass);
        true
    }

    /// Charges a weapon while its trigger is held. Returns true if the trigger's release fires it.
    fn charge(
        &mut self,
        node: &BehaviourNode,
        is_held: bool,
        early_fire: bool,
        pass: &mut Pass<'_>,
    ) -> bool {
        let stats = &self.derived.weapon_stats;
        let gun = &mut self.guns[node.index];
        if !is_held {
            let charge = std::mem::take(&mut gun.charge);
            let fires = charge >= 1.0 - TOLERANCE_S || (early_fire && charge > 0.0);
            gun.burst_charge = if fires { min(charge, 1.0) } else { gun.burst_charge };
            return fires;
        }
        gun.head_start = 0.0;
        if gun.shots_left > 0
            || !gun.has_round(&pass.graph.guns[node.index])
            || !is_due(gun.ready_in(), pass.dt)
        {
            return false;
        }
        let by = f::Charge::at(stats, node.slots.stats + AFTER_BURST);
        let cooldown = f::Burst::at(stats, node.slots.stats + AFTER_AIMING).cooldown;
        let charge = gun.charge + (pass.dt - gun.ready_in()) / by.charge_time;
        let paid_for = min(charge, 1.0) - min(gun.charge, 1.0);
        if self.request(pass.graph, paid_for * by.charge_energy_j) {
            self.derived.heat_j[node.slots.item] += paid_for * by.charge_heat_j;
            let gun = &mut self.guns[node.index];
            if gun.is_charging() || gun.charge == 0.0 {
                gun.head_start = max(charge - 1.0, 0.0) * by.charge_time;
            }
            gun.charge = if by.failure_charge > 1.0 { charge } else { min(charge, 1.0) };
            if by.failure_charge > 1.0 && charge > by.failure_charge + TOLERANCE_S {
                let failed_at = pass.dt - (charge - by.failure_charge) * by.charge_time;
                gun.charge = 0.0;
                gun.cool_in = max(failed_at, 0.0) + cooldown;
                self.harm(pass.graph, node.slots.item, by.failure_damage_hp);
            }
        }
        false
    }

    /// Grows or decays a weapon's lock for a step. Returns true if the weapon may fire.
    fn seek_lock(&mut self, node: &BehaviourNode, pass: &Pass<'_>) -> bool {
        let aiming = f::Aiming::at(&self.derived.weapon_stats, node.slots.stats);
        let lock = f::Lock::at(&self.derived.weapon_stats, node.slots.stats + AFTER_BURST);
        let aim = self.controls.aim(pass.situation.facing);
        let target = pass.situation.target;
        let growth = target.filter(|target| target.is_hostile).and_then(|target| {
            let off_aim = libm::acos(aim.dot(target.offset.direction()).clamp(-1.0, 1.0));
            let by_direction = || libm::pow(1.0 - off_aim / FRAC_PI_2, lock.direction_impact);
            let by_sensors = || libm::pow(target.information, lock.sensor_impact);
            (off_aim < min(lock.lock_angle_deg.to_radians(), FRAC_PI_2))
                .then(|| lock.lock_speed_per_s * by_direction() * by_sensors())
        });
        let gun = &mut self.guns[node.index];
        gun.lock = (gun.lock + growth.unwrap_or(-lock.decay_per_s) * pass.dt).clamp(0.0, 1.0);
        let is_in_band = |target: super::TargetInfo| {
            (aiming.min_range_m..=aiming.range_m).contains(&target.offset.length())
        };
        gun.has_solution = gun.lock > LOCKED && target.is_some_and(is_in_band);
        gun.has_solution
    }
}
