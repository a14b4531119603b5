//! What a pilot's client is told of its own ship, so that it can predict the ship's flight and fire.

use orrery_model::sight::{CockpitView, ControlsView, FlightModel, GunFigures, ThrusterView};

use super::propulsion::TURN_PER_M;
use super::summary::shot_speed;
use super::{Gun, Ship};
use crate::catalog::behaviours::{Firing, Rule};
use crate::catalog::figures::{self as f, AFTER_AIMING};
use crate::graph::GunPlan;

impl Ship {
    /// Describes the ship, without what only its zone knows: whether it is in tow, and the timing
    /// of its controls.
    pub fn cockpit_view(&self) -> CockpitView {
        let state = &self.state;
        CockpitView {
            flight: self.flight_model(),
            armament: self.graph().guns.iter().map(|plan| self.gun_figures(plan)).collect(),
            guns: state.guns.iter().map(Gun::state).collect(),
            controls: ControlsView {
                axes: self.axes().map(|axis| axis as f32),
                triggers: state.controls.triggers,
                ..ControlsView::default()
            },
        }
    }

    fn flight_model(&self) -> FlightModel {
        let state = &self.state;
        let graph = self.graph();
        let stats = &state.derived.stats;
        let per_kg = 1.0 / state.mass_kg();
        let thruster = |response: [f64; 3], output: [f64; 3]| ThrusterView {
            response: response.map(|it| it as f32),
            output: output.map(|it| (it * per_kg) as f32),
        };
        let mut model =
            FlightModel { drag_per_s: graph.frame.drag_per_s() as f32, ..FlightModel::default() };
        for (index, node) in graph.nodes.iter().enumerate() {
            let at = node.slots.stats;
            let is_on = || state.is_switched_on(graph, index);
            match &node.rule {
                Rule::Thruster if is_on() => {
                    let plan = node.thruster_plan();
                    let push = plan.direction;
                    let thrust_n = f::Thruster::at(stats, at).thrust_n;
                    let output = [push.x, push.y, TURN_PER_M * plan.lever].map(|it| it * thrust_n);
                    model.thrusters.push(thruster([push.x, push.y, plan.steer], output));
                }
                // Each way of each rotor is given as a thruster, with the push that it can keep up.
                Rule::AetherDrive(curve) if is_on() => {
                    let drive = f::AetherDrive::at(stats, at);
                    let gains = [drive.efficiency, drive.efficiency, TURN_PER_M];
                    for (axis, flow) in drive.steady_flows(curve).into_iter().enumerate() {
                        for way in [1.0, -1.0] {
                            let mut response = [0.0; 3];
                            response[axis] = way;
                            let output = response.map(|it| it * flow * gains[axis]);
                            model.thrusters.push(thruster(response, output));
                        }
                    }
                }
                Rule::VelocityLimit if is_on() => {
                    let limit = f::VelocityLimit::at(stats, at).top_speed_m_s as f32;
                    model.top_speed_m_s =
                        Some(model.top_speed_m_s.map_or(limit, |it| it.min(limit)));
                }
                Rule::VelocityConversion if is_on() => {
                    model.keel_per_s += f::VelocityConversion::at(stats, at).rate_per_s as f32;
                }
                _ => {}
            }
        }
        model
    }

    fn gun_figures(&self, plan: &GunPlan) -> GunFigures {
        let stats = &self.state.derived.weapon_stats;
        let aiming = f::Aiming::at(stats, plan.slots.stats);
        let cooldown_s = match plan.weapon.firing {
            Firing::Constant => 0.0,
            _ => f::Burst::at(stats, plan.slots.stats + AFTER_AIMING).cooldown,
        };
        GunFigures {
            fitting: self.state.numbering.fittings().nth(plan.slots.item).unwrap_or_default(),
            group: plan.group as u8,
            offset: plan.offset.to_f32(),
            direction: plan.direction.to_f32(),
            arc_cosine: plan.arc_edge.x as f32,
            min_range_m: aiming.min_range_m as f32,
            range_m: aiming.range_m as f32,
            speed_m_s: shot_speed(stats, plan) as f32,
            cooldown_s: cooldown_s as f32,
            magazine: plan.weapon.magazine,
        }
    }
}
