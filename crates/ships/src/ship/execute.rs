//! Runs the behaviour groups, which yield requests, forces, shots and tool effects.

use orrery_kernel::Id;
use orrery_model::{Lot, Name, Vec2};

use super::{Launch, Ship, ShipState, ToolEffect};
use crate::catalog::behaviours::Rule;
use crate::catalog::figures as f;
use crate::graph::{BehaviourNode, Graph, NodeGroup};
use crate::{Designs, Ping, is_due, min};

/// What the zone tells a ship of its surroundings.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub position: Vec2,
    pub velocity: Vec2,
    /// A unit vector along the nose.
    pub facing: Vec2,
    pub light: f64,
    /// The mass of what is docked in the ship or towed by it.
    pub burden_kg: f64,
    /// The ship's target. It is needed only if [`Ship::needs_target`].
    pub target: Option<TargetInfo>,
    /// The body that [`Ship::target_body`] names.
    pub site: Option<BodySite<'a>>,
}

impl Default for Situation<'_> {
    /// Puts the ship at rest in the dark.
    fn default() -> Self {
        let position = Vec2::ZERO;
        let velocity = Vec2::ZERO;
        let facing = Vec2::new(1.0, 0.0);
        Situation {
            position,
            velocity,
            facing,
            light: 0.0,
            burden_kg: 0.0,
            target: None,
            site: None,
        }
    }
}

/// What a weapon's lock needs to know of the ship's target.
#[derive(Clone, Copy)]
pub struct TargetInfo {
    pub id: Id,
    pub offset: Vec2,
    pub is_hostile: bool,
    pub information: f64,
}

/// What a drill or a scanner needs to know of the celestial body that it is turned on.
#[derive(Clone, Copy)]
pub struct BodySite<'a> {
    pub body: u16,
    /// The distance from the ship's centre to the body's surface.
    pub distance_m: f64,
    /// The ores and their densities, if the body is an asteroid with something left.
    pub deposits: Option<&'a [(Name, f64)]>,
}

/// What the zone lends a ship for a step.
pub struct StepContext<'a> {
    pub designs: &'a Designs,
    /// Draws a random number that is uniform in `[0, 1)`.
    pub roll: &'a mut dyn FnMut() -> f64,
    pub yielded: &'a mut StepOutput,
}

/// What ships produce in a step, for the zone to act on and then empty.
#[derive(Default)]
pub struct StepOutput {
    pub launches: Vec<Launch>,
    pub tool_effects: Vec<ToolEffect>,
    /// The range of each ping.
    pub pings: Vec<f64>,
    /// Cargo that is gone for good.
    pub used_up: Vec<Lot>,
}

/// What physics is to do with the ship in this step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Drive {
    /// The acceleration, in the zone's frame.
    pub acceleration: Vec2,
    /// The rate of turn in rad/s.
    pub spin: f64,
    /// The share of the ship's velocity to turn toward its nose.
    pub redirect: f64,
    pub top_speed: f64,
    pub inverse_mass: f64,
}

/// One ship's pass through its graph.
pub(super) struct Pass<'a> {
    pub graph: &'a Graph,
    pub situation: &'a Situation<'a>,
    pub step_context: StepContext<'a>,
    pub pings: &'a mut Vec<Ping>,
    pub id: Id,
    pub dt: f64,
    /// The sum of the forces so far, in the ship's frame.
    pub force: Vec2,
    /// The rate of turn so far, times the ship's mass.
    pub twist: f64,
    pub redirect: f64,
    pub top_speed: f64,
    /// The product of the analogs so far in the current group.
    pub level: f64,
}

impl Ship {
    #[inline]
    pub fn needs_target(&self) -> bool {
        self.graph().needs_target
    }

    /// Runs the behaviours for one step: first the consumables', and then the fittings'.
    pub fn execute(
        &mut self,
        situation: &Situation<'_>,
        step_context: &mut StepContext<'_>,
    ) -> Drive {
        let graph = self.graph.as_deref().expect("a restored ship is rigged before it flies");
        let state = &mut self.state;
        let dt = step_context.designs.dt;
        state.derived.is_handling_stale |= state.derived.burden_kg != situation.burden_kg;
        state.derived.burden_kg = situation.burden_kg;
        if graph.needs_target {
            state.lock_on(situation.target.map(|target| target.id));
        }
        let id = self.id;
        let pings = &mut self.track_table.pings;
        let force = Vec2::ZERO;
        let top_speed = f64::MAX;
        let step_context = StepContext {
            designs: step_context.designs,
            roll: step_context.roll,
            yielded: step_context.yielded,
        };
        let mut pass = Pass {
            graph,
            situation,
            step_context,
            pings,
            id,
            dt,
            force,
            twist: 0.0,
            redirect: 0.0,
            top_speed,
            level: 1.0,
        };
        if state.derived.reactors_running > 0 {
            state.fire_thrusters(&mut pass);
            state.run(&graph.other_groups, &mut pass);
        } else {
            state.run(&graph.node_groups, &mut pass);
        }
        state.controls.pulls = 0;
        state.controls.ping = false;

        let inverse_mass = 1.0 / state.mass_kg();
        let acceleration = (pass.force * inverse_mass).out_of_frame(situation.facing);
        let Pass { twist, redirect, top_speed, .. } = pass;
        Drive { acceleration, spin: twist * inverse_mass, redirect, top_speed, inverse_mass }
    }
}

impl ShipState {
    fn run(&mut self, node_groups: &[NodeGroup], pass: &mut Pass<'_>) {
        for group in node_groups {
            if self.runs(group.item) {
                pass.level = 1.0;
                for node in &pass.graph.nodes[group.nodes.clone()] {
                    if !self.execute_node(node, pass) {
                        break;
                    }
                }
            }
        }
    }

    /// Executes one behaviour. Returns false to stop its group.
    #[inline(always)]
    fn execute_node(&mut self, node: &BehaviourNode, pass: &mut Pass<'_>) -> bool {
        let stats = &self.derived.stats[..];
        let at = node.slots.stats;
        let memory = node.slots.memory;
        match &node.rule {
            Rule::Thruster => return self.thrust(&node.thruster_plan(), pass),
            Rule::Weapon(_) => return self.work_weapon(node, pass),
            Rule::Switch { .. } => return self.is_set(memory),
            Rule::Trigger => return std::mem::take(&mut self.memory[memory]) > 0.0,
            Rule::Analog(_) => pass.level *= self.memory[memory],
            Rule::Cooldown if !is_due(self.memory[memory], pass.dt) => return false,
            Rule::Cooldown => self.memory[memory] += f::Cooldown::at(stats, at).period,
            Rule::Thermotoggle { is_high_pass, .. } => {
                return (self.temperature_of(pass.graph, node.slots.item) < self.memory[memory])
                    != *is_high_pass;
            }
            Rule::Modifier(modifier) => {
                let value = stats[at as usize];
                let value = match modifier.multiplies {
                    true => crate::max(value * pass.level + (1.0 - pass.level), 0.0),
                    false => value * pass.level,
                };
                self.memory[memory] = 1.0;
                self.memory[memory + 1] = value;
            }
            Rule::EnergyDraw { is_lump: false } => {
                return self.request(
                    pass.graph,
                    pass.level * (f::EnergyDraw::at(stats, at).power_w * pass.dt),
                );
            }
            Rule::EnergyDraw { .. }
            | Rule::Heat { .. }
            | Rule::Wear { .. }
            | Rule::ItemUsage(_) => {
                return self.pay_cost(node, pass);
            }
            Rule::Visibility => {
                self.emit(node.glow, f::Visibility::at(stats, at).visibility * pass.level)
            }
            Rule::Reflector => self
                .emit(node.glow, f::Reflector::at(stats, at).cross_section * pass.situation.light),
            Rule::VelocityLimit => {
                pass.top_speed = min(pass.top_speed, f::VelocityLimit::at(stats, at).top_speed_m_s)
            }
            Rule::VelocityConversion => {
                let kept = libm::exp(-f::VelocityConversion::at(stats, at).rate_per_s * pass.dt);
                pass.redirect = 1.0 - (1.0 - pass.redirect) * kept;
            }
            Rule::FuelConversion(fuel) => return self.convert_fuel(node, fuel, pass),
            Rule::AetherDrive(curve) => self.spin_rotors(node, curve, pass),
            Rule::Radiator | Rule::Shield => self.memory[memory] = 1.0,
            Rule::Sensor { pings, .. } => {
                self.memory[memory] = 1.0;
                if *pings && self.controls.ping {
                    self.ping(node, pass);
                }
            }
            Rule::Tractor => return self.ramp_tractor(node, pass),
            Rule::Mining => return self.drill(node, pass),
            Rule::Scanner => return self.scan(node, pass),
            Rule::Custom(custom) => return self.run_custom(node, *custom, pass),
            Rule::Cockpit
            | Rule::CargoBay(_)
            | Rule::DockingBay { .. }
            | Rule::TowHook { .. }
            | Rule::Heatsink
            | Rule::Capacitor
            | Rule::Reactor => {}
        }
        true
    }

    fn pay_cost(&mut self, node: &BehaviourNode, pass: &mut Pass<'_>) -> bool {
        let stats = &self.derived.stats[..];
        let slots = node.slots;
        let graph = pass.graph;
        if node.is_once && self.memory[slots.memory] != 0.0 {
            return self.is_set(slots.memory);
        }
        let amount =
            |is_lump, flow: f64, lump| pass.level * if is_lump { lump } else { flow * pass.dt };
        let mut is_paid = true;
        match &node.rule {
            Rule::EnergyDraw { .. } => {
                is_paid = self
                    .request(graph, pass.level * f::EnergyDraw::at(stats, slots.stats).energy_j);
            }
            &Rule::Heat { is_lump } => {
                let f::Heat { heat_w, heat_j } = f::Heat::at(stats, slots.stats);
                self.derived.heat_j[slots.item] += amount(is_lump, heat_w, heat_j);
            }
            &Rule::Wear { is_lump } => {
                let f::Wear { uses_per_s, uses } = f::Wear::at(stats, slots.stats);
                self.wear(graph, slots.item, amount(is_lump, uses_per_s, uses));
            }
            Rule::ItemUsage(kind) => is_paid = self.use_cargo(kind, pass),
            _ => unreachable!("only costs are paid"),
        }
        if node.is_once {
            self.memory[slots.memory] = if is_paid { 1.0 } else { -1.0 };
        }
        is_paid
    }

    /// Uses up one unit of a good, or one item of a kind.
    pub(super) fn use_cargo(&mut self, kind: &str, pass: &mut Pass<'_>) -> bool {
        let Some(place) = self.hold.0.iter().rposition(|stowed| **stowed.lot.kind() == *kind)
        else {
            return false;
        };
        let stowed = &mut self.hold.0[place];
        let used = match &mut stowed.lot {
            Lot::Stack { good, units } if *units > 1 => {
                *units -= 1;
                stowed.origins.trim_to(*units);
                Lot::Stack { good: good.clone(), units: 1 }
            }
            _ => self.hold.0.remove(place).lot,
        };
        pass.step_context.yielded.used_up.push(used);
        self.reweigh(pass.graph, pass.step_context.designs);
        true
    }

    fn ping(&mut self, node: &BehaviourNode, pass: &mut Pass<'_>) {
        let stats = &self.derived.stats;
        let wait = node.slots.memory + 1;
        let sensitivity = f::Sensor::at(stats, node.slots.stats).sensitivity;
        let ping = f::Ping::at(stats, node.slots.stats + f::Sensor::FIGURES.len() as u32);
        if is_due(self.memory[wait], pass.dt) && self.request(pass.graph, ping.ping_energy_j) {
            self.memory[wait] += ping.ping_cooldown;
            self.emit(node.glow, ping.ping_visibility);
            pass.step_context.yielded.pings.push(ping.ping_range_m);
            pass.pings.push(Ping::new(
                pass.situation.position,
                ping.ping_range_m,
                sensitivity * ping.ping_boost,
            ));
        }
    }
}
