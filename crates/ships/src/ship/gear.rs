//! Tells a pilot what each of a ship's controls and consumables is good for, whatever it is called.

use orrery_model::{Action, Gear, Lot, Purpose};

use super::Ship;
use crate::Designs;
use crate::catalog::behaviours::{Rule, Spec};
use crate::catalog::figures as f;
use crate::graph::{BehaviourNode, Graph};

/// The purpose of a switch or a trigger, which follows from the behaviours that it lets act.
fn purpose_of_control(index: usize, graph: &Graph) -> Option<Purpose> {
    let group = graph.node_groups.iter().find(|group| group.nodes.contains(&index))?;
    let gated = &graph.nodes[index + 1..group.nodes.end];
    let cools = |node: &BehaviourNode| {
        matches!(node.rule, Rule::Heat { .. }) && {
            let f::Heat { heat_w, heat_j } = f::Heat::at(&graph.usual_stats, node.slots.stats);
            heat_w + heat_j < 0.0
        }
    };
    let of_switch = |node: &BehaviourNode| match &node.rule {
        Rule::Mining => Some(Purpose::Drill),
        Rule::Scanner => Some(Purpose::Scanner),
        Rule::Modifier(it) if ["thrust_n", "top_speed_m_s"].contains(&&*it.stat) => {
            let neutral = if it.multiplies { 1.0 } else { 0.0 };
            (graph.usual_stats[node.slots.stats as usize] > neutral).then_some(Purpose::Afterburner)
        }
        _ => None,
    };
    let only_shines =
        !gated.is_empty() && gated.iter().all(|node| matches!(node.rule, Rule::Visibility));
    match graph.nodes[index].rule {
        Rule::Tractor => Some(Purpose::Tractor),
        Rule::Trigger => gated.iter().any(cools).then_some(Purpose::Cooling),
        Rule::Switch { .. } if only_shines => Some(Purpose::Lights),
        Rule::Switch { .. } => gated.iter().find_map(of_switch),
        _ => None,
    }
}

fn purpose_of_consumable(spec: &Spec) -> Option<Purpose> {
    match &spec.rule {
        Rule::Heat { .. } if spec.stats.iter().any(|(_, stat)| stat.hi < 0.0) => {
            Some(Purpose::Cooling)
        }
        Rule::Modifier(it) if it.behaviour.ends_with("_weapon") => Some(Purpose::Boost),
        _ => None,
    }
}

impl Ship {
    pub fn gear(&self, designs: &Designs) -> Vec<Gear> {
        let state = &self.state;
        let graph = self.graph();
        let mut gear = Vec::new();
        for (control, &index) in state.numbering.controls().zip(&graph.controls) {
            let Some(purpose) = purpose_of_control(index, graph) else { continue };
            let node = &graph.nodes[index];
            if !matches!(node.rule, Rule::Trigger) {
                let on = state.memory[node.slots.memory] > 0.0;
                gear.push(Gear::new(purpose, Action::Switch { control, on }));
            } else if state.runs(node.slots.item) {
                gear.push(Gear::new(purpose, Action::Pull { control }));
            }
        }
        if self.can_ping(designs.dt) == Some(true) {
            gear.push(Gear::new(Purpose::Ping, Action::Ping));
        }
        for lot in state.hold.lots() {
            if let Lot::Item(item) = lot
                && self.find_consumable(item.id, designs).is_ok()
                && let Some(purpose) =
                    designs.items[&item.kind].specs.iter().find_map(purpose_of_consumable)
            {
                gear.push(Gear::new(purpose, Action::Consume(item.id)));
            }
        }
        gear
    }
}
