//! Thrusters and aether drives, and the handling that they give.

use orrery_model::{Handling, Vec2};

use super::ShipState;
use super::execute::Pass;
use crate::catalog::behaviours::Rule;
use crate::catalog::figures as f;
use crate::curve::Curve;
use crate::graph::{BehaviourNode, Graph, ThrusterPlan};
use crate::{max, min};

const IDLE_THROTTLE: f64 = 0.01;
/// Turns a push that is all leverage, over the ship's mass, into rad/s.
pub(super) const TURN_PER_M: f64 = 0.1;
/// The top speed that a pilot is told when nothing limits the ship.
const CRUISE_M_S: f64 = 100.0;

#[inline]
fn throttle(thruster_plan: &ThrusterPlan, movement: Vec2, turn: f64) -> f64 {
    let throttle = min(movement.dot(thruster_plan.direction) + turn * thruster_plan.steer, 1.0);
    if throttle > IDLE_THROTTLE { throttle } else { 0.0 }
}

impl f::AetherDrive {
    /// The masses of the forward, sideways and yaw rotors.
    fn masses(&self) -> [f64; 3] {
        [self.forward_kg, self.sideways_kg, self.yaw_kg]
    }

    /// The momentum that each rotor can keep giving in a second, to a ship that starts from rest.
    pub(super) fn steady_flows(&self, curve: &Curve) -> [f64; 3] {
        let flow = min(self.spin_up(curve, self.max_rpm / 2.0), self.max_rpm * self.coupling_per_s);
        self.masses().map(|kg| flow * kg)
    }

    /// How fast the rotors gain speed, in rpm a second.
    fn spin_up(&self, curve: &Curve, rpm: f64) -> f64 {
        let inertia = self.masses().iter().map(|kg| kg * kg).sum::<f64>().sqrt();
        self.torque * curve.at(rpm / self.max_rpm) / inertia
    }
}

impl ShipState {
    pub(super) fn thrust(&mut self, thruster_plan: &ThrusterPlan, pass: &mut Pass<'_>) -> bool {
        let throttle = throttle(thruster_plan, self.controls.movement, self.controls.turn);
        let power_w = f::Thruster::at(&self.derived.stats, thruster_plan.slots.stats).power_w;
        let is_paid = throttle > 0.0 && self.request(pass.graph, throttle * power_w * pass.dt);
        if is_paid {
            self.burn(thruster_plan, throttle, pass);
        }
        is_paid
    }

    /// Fires the thrusters that are a group by themselves. Call this only while a reactor runs. It
    /// has no branch on a throttle, which no processor could predict.
    #[inline]
    pub(super) fn fire_thrusters(&mut self, pass: &mut Pass<'_>) {
        let mut power_w = 0.0;
        for thruster_plan in &pass.graph.thruster_plans {
            if self.runs(thruster_plan.slots.item) {
                power_w += self.burn(
                    thruster_plan,
                    throttle(thruster_plan, self.controls.movement, self.controls.turn),
                    pass,
                );
            }
        }
        self.request(pass.graph, power_w * pass.dt);
    }

    /// Applies a thruster's force, heat and visibility, and returns the power that it takes.
    #[inline(always)]
    fn burn(&mut self, thruster_plan: &ThrusterPlan, throttle: f64, pass: &mut Pass<'_>) -> f64 {
        let thruster = f::Thruster::at(&self.derived.stats, thruster_plan.slots.stats);
        pass.force += thruster_plan.direction * (throttle * thruster.thrust_n);
        pass.twist += TURN_PER_M * thruster_plan.lever * (throttle * thruster.thrust_n);
        self.derived.heat_j[thruster_plan.slots.item] += throttle * thruster.heat_w * pass.dt;
        self.emit(thruster_plan.glow, throttle * thruster.visibility);
        throttle * thruster.power_w
    }

    pub(super) fn spin_rotors(&mut self, node: &BehaviourNode, curve: &Curve, pass: &mut Pass<'_>) {
        let drive = f::AetherDrive::at(&self.derived.stats, node.slots.stats);
        let dt = pass.dt;
        let inputs = [self.controls.movement.x, self.controls.movement.y, self.controls.turn];
        let velocity = pass.situation.velocity.in_frame(pass.situation.facing);
        for (axis, (input, kg)) in inputs.into_iter().zip(drive.masses()).enumerate() {
            let rpm = self.memory[node.slots.memory + axis];
            let lost =
                rpm * -libm::expm1(-drive.coupling_per_s * max(input.abs(), drive.passive) * dt);
            self.derived.heat_j[node.slots.item] += 0.25 * (1.0 - drive.efficiency) * lost * kg;
            let force = |speed: f64| {
                let grip = 1.0 - input.signum() * speed / max(rpm * drive.diameter_m / 100.0, 1.0);
                input * lost * kg * drive.efficiency * grip.clamp(0.0, 1.0) / dt
            };
            match axis {
                0 => pass.force.x += force(velocity.x),
                1 => pass.force.y += force(velocity.y),
                _ => pass.twist += TURN_PER_M * input * lost * kg / dt,
            }
            let rpm = rpm - lost;
            let offered = drive.spin_up(curve, rpm) * dt;
            let gain = min(offered, max(drive.max_rpm - rpm, 0.0));
            let is_paid =
                gain > 0.0 && self.request(pass.graph, drive.power_w * dt / 3.0 * (gain / offered));
            self.memory[node.slots.memory + axis] = if is_paid { rpm + gain } else { rpm };
        }
    }

    /// Whether a node's item runs, and no switch before the node in its group is off.
    #[inline]
    pub(super) fn is_switched_on(&self, graph: &Graph, node: usize) -> bool {
        let BehaviourNode { slots, switches, .. } = &graph.nodes[node];
        self.runs(slots.item) && switches.iter().all(|&switch| self.is_set(switch))
    }

    pub(super) fn find_handling(&self, graph: &Graph) -> Handling {
        let ways = [(1.0, 0.0), (-1.0, 0.0), (0.0, 1.0), (0.0, -1.0)].map(|(x, y)| Vec2::new(x, y));
        let mut pushes = [0.0; 4];
        let mut twists = [0.0; 2];
        let mut cap = None::<f64>;
        let propelling =
            graph.items.iter().filter(|plan| plan.propels).flat_map(|plan| plan.nodes.clone());
        for node in propelling
            .filter(|&node| self.is_switched_on(graph, node))
            .map(|node| &graph.nodes[node])
        {
            let stats = &self.derived.stats;
            let at = node.slots.stats;
            match &node.rule {
                Rule::Thruster => {
                    let thrust = f::Thruster::at(stats, at).thrust_n;
                    let thruster_plan = &node.thruster_plan();
                    for (push, way) in pushes.iter_mut().zip(ways) {
                        *push += throttle(thruster_plan, way, 0.0) * thrust
                    }
                    for (twist, turn) in twists.iter_mut().zip([1.0, -1.0]) {
                        *twist += throttle(thruster_plan, Vec2::ZERO, turn)
                            * thrust
                            * thruster_plan.lever
                            * turn;
                    }
                }
                Rule::AetherDrive(curve) => {
                    let drive = f::AetherDrive::at(stats, at);
                    let [forward, sideways, yaw] = drive.steady_flows(curve);
                    for (push, it) in pushes.iter_mut().zip([forward, forward, sideways, sideways])
                    {
                        *push += it * drive.efficiency;
                    }
                    for twist in &mut twists {
                        *twist += yaw;
                    }
                }
                Rule::VelocityLimit => {
                    cap = Some(min(
                        cap.unwrap_or(f64::MAX),
                        f::VelocityLimit::at(stats, at).top_speed_m_s,
                    ))
                }
                _ => {}
            }
        }
        let mut handling = Handling::default();
        let per_kg = 1.0 / self.mass_kg();
        handling.forward = pushes[0] * per_kg;
        handling.backward = pushes[1] * per_kg;
        handling.sideways = min(pushes[2], pushes[3]) * per_kg;
        handling.turn_rate = TURN_PER_M * min(twists[0], twists[1]) * per_kg;
        handling.top_speed = cap.unwrap_or(CRUISE_M_S);
        handling
    }
}
