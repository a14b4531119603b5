//! Builds the behaviour graph of a frame.

use std::sync::Arc;

use orrery_model::Vec2;

use super::{
    BehaviourNode, Graph, GunPlan, HeatTap, ItemPlan, MAX_GROUPS, NodeGroup, Offsets, Slots,
    Varying,
};
use crate::catalog::behaviours::Rule;
use crate::catalog::item_kind::ItemKind;
use crate::frame::{Frame, Mount};
use crate::stat::Band;
use crate::thermal_grid::ThermalGrid;

impl Graph {
    pub fn of(frame: Arc<Frame>, dt: f64) -> Graph {
        let thermal = Arc::new(ThermalGrid::new(&frame, dt));
        Graph::build(frame, thermal, &[])
    }

    /// Builds the graph of the same ship with these consumables active.
    pub fn with(&self, consumables: &[Arc<ItemKind>]) -> Graph {
        Graph::build(self.frame.clone(), self.thermal.clone(), consumables)
    }

    fn build(frame: Arc<Frame>, thermal: Arc<ThermalGrid>, consumables: &[Arc<ItemKind>]) -> Graph {
        let mut graph = Graph {
            frame: frame.clone(),
            thermal,
            items: Vec::new(),
            nodes: Vec::new(),
            turns: Vec::new(),
            thruster_plans: Vec::new(),
            other_turns: Vec::new(),
            plateau_k: [f64::MIN, f64::MAX],
            wearing: Vec::new(),
            taps: Vec::new(),
            fixed_stats: Vec::new(),
            usual_stats: Arc::default(),
            fresh_memory: Vec::new(),
            sizes: Offsets::default(),
            marks: Vec::new(),
            timers: Vec::new(),
            capacitors: Vec::new(),
            reactors: Vec::new(),
            radiators: Vec::new(),
            shields: Vec::new(),
            sensors: Vec::new(),
            modifiers: Vec::new(),
            controls: Vec::new(),
            guns: Vec::new(),
            groups: 0,
            needs_target: false,
            reach_varies: false,
        };
        for mount in frame.mounts.iter() {
            graph.add_item(mount);
        }
        for kind in consumables {
            // A consumable's heat spreads over the whole hull.
            let kind = kind.clone();
            let cells = (0..frame.hull.len()).collect();
            let (at, facing, offset, arc_deg) = Default::default();
            graph.add_item(&Mount { kind, at, facing, cells, offset, arc_deg });
        }
        graph.order_turns();
        graph.wire_stats();
        graph.group_guns();
        graph.usual_stats = graph.fixed_stats[..].into();
        graph
    }

    fn add_item(&mut self, mount: &Mount) {
        let kind = &mount.kind;
        let share = 1.0 / mount.cells.len() as f64;
        let first = self.sizes;
        let first_node = self.nodes.len();
        let first_tap = self.taps.len();
        let thermal = &self.thermal;
        let item = self.items.len();
        self.taps.extend(mount.cells.iter().map(|&cell| HeatTap {
            item: item as u32,
            slot: thermal.slots[cell],
            kelvin_per_joule: share / thermal.capacity_j_k[cell],
        }));
        let mut index = 0;
        for group in kind.specs.chunk_by(|a, b| a.group == b.group) {
            let start = self.nodes.len();
            for spec in group {
                self.add_behaviour(&spec.rule, mount, start, kind.is_ungated_lump(index));
                self.fixed_stats.extend(spec.stats.iter().map(|(_, stat)| stat.hi));
                index += 1;
            }
            self.turns.extend(
                (start < self.nodes.len())
                    .then_some(NodeGroup { item, nodes: start..self.nodes.len() }),
            );
        }
        let has = |wanted: fn(&Rule) -> bool| kind.specs.iter().any(|spec| wanted(&spec.rule));
        let band = if kind.consumable.is_some() { Band::ANY } else { kind.band };
        self.plateau_k = [self.plateau_k[0].max(band.0[1]), self.plateau_k[1].min(band.0[2])];
        self.wearing.extend(
            has(|rule| matches!(rule, Rule::Weapon(_) | Rule::Wear { .. })).then_some(item),
        );
        self.items.push(ItemPlan {
            band,
            nodes: first_node..self.nodes.len(),
            taps: first_tap..self.taps.len(),
            share,
            propels: has(|rule| {
                matches!(rule, Rule::Thruster | Rule::AetherDrive(_) | Rule::VelocityLimit)
            }),
            is_armed: has(|rule| matches!(rule, Rule::Weapon(_))),
            varying: Vec::new(),
            first,
            kind: kind.clone(),
        });
    }

    fn add_behaviour(&mut self, rule: &Rule, mount: &Mount, group_start: usize, is_once: bool) {
        let node = self.nodes.len();
        let memory = self.fresh_memory.len();
        let slots = Slots { item: self.items.len(), stats: self.fixed_stats.len() as u32, memory };
        let glow = self.sizes.glows;
        let mut index = self.sizes.customs;
        self.fresh_memory.extend(if is_once { vec![0.0] } else { fresh_memory(rule) });
        self.sizes.memory = self.fresh_memory.len();
        self.sizes.glows += usize::from(glows(rule));
        self.controls.extend(rule.is_control().then_some(node));
        let is_marked =
            matches!(rule, Rule::Radiator | Rule::Shield | Rule::Sensor { .. } | Rule::Modifier(_));
        self.marks.extend(is_marked.then_some(memory as u32));
        let offset = mount.offset;
        let direction = mount.facing.direction();
        match rule {
            Rule::Capacitor => self.capacitors.push(slots),
            Rule::Reactor => self.reactors.push(slots),
            Rule::Radiator => self.radiators.push(slots),
            Rule::Shield => self.shields.push(slots),
            Rule::Modifier(_) => self.modifiers.push(node),
            Rule::Cooldown => self.timers.push(memory as u32),
            Rule::Custom(_) => self.sizes.customs += 1,
            Rule::Sensor { pings, .. } => {
                self.sensors.push(node);
                self.timers.extend(pings.then_some(memory as u32 + 1));
            }
            Rule::Weapon(weapon) => {
                index = self.guns.len();
                self.needs_target |= weapon.firing.needs_lock();
                let arc_edge = Vec2::from_angle(mount.arc_deg.to_radians() / 2.0);
                let weapon = weapon.clone();
                let is_turret = mount.arc_deg >= 360.0;
                self.guns.push(GunPlan {
                    weapon,
                    slots,
                    node,
                    group: 0,
                    offset,
                    direction,
                    arc_edge,
                    is_turret,
                });
            }
            _ => {}
        }
        if !rule.is_passive() {
            let switches = self.nodes[group_start..]
                .iter()
                .filter(|it| matches!(it.rule, Rule::Switch { .. }));
            let rule = rule.clone();
            let switches = switches.map(|it| it.slots.memory).collect();
            self.nodes.push(BehaviourNode {
                rule,
                slots,
                glow,
                index,
                switches,
                is_once,
                offset,
                direction,
            });
        }
    }

    fn order_turns(&mut self) {
        self.turns.sort_by_key(|turn| turn.item < self.frame.mounts.len());
        // Fuel conversion refills what has been drawn so far, so in a ship that has it the
        // thrusters must keep their order.
        let converts_fuel =
            self.nodes.iter().any(|node| matches!(node.rule, Rule::FuelConversion(_)));
        for turn in &self.turns {
            match &self.nodes[turn.nodes.clone()] {
                [only @ BehaviourNode { rule: Rule::Thruster, .. }] if !converts_fuel => {
                    self.thruster_plans.push(only.thruster_plan())
                }
                _ => self.other_turns.push(turn.clone()),
            }
        }
    }

    /// Finds the stats that can change, and the modifiers of each.
    fn wire_stats(&mut self) {
        let modifiers = self.modifiers.iter().map(|&node| match &self.nodes[node].rule {
            Rule::Modifier(modifier) => modifier,
            _ => unreachable!("only modifiers are listed"),
        });
        let mut slot = 0;
        for item in &mut self.items {
            let stats =
                item.kind.specs.iter().flat_map(|spec| spec.stats.iter().map(move |it| (spec, it)));
            for (spec, &(figure, stat)) in stats {
                let acting = |multiplies: bool| {
                    let acts = modifiers.clone().enumerate().filter(|(_, it)| {
                        it.multiplies == multiplies
                            && it.behaviour == spec.name
                            && *it.stat == *figure.key
                            && it.requires.as_ref().is_none_or(|wanted| item.kind.carries(wanted))
                    });
                    Vec::from_iter(acts.map(|it| it.0))
                };
                let multipliers = acting(true);
                let additions = acting(false);
                if stat.lo != stat.hi || multipliers.len() + additions.len() > 0 {
                    let is_of_weapon = matches!(spec.rule, Rule::Weapon(_));
                    self.reach_varies |= is_of_weapon
                        && ["range_m", "speed"].iter().any(|it| figure.key.contains(it));
                    item.varying.push(Varying {
                        slot,
                        stat,
                        figure,
                        is_of_weapon,
                        multipliers,
                        additions,
                    });
                }
                slot += 1;
            }
        }
    }

    /// Makes one weapon group for each kind of weapon, shortest range first. Kinds beyond the limit
    /// join the last group.
    fn group_guns(&mut self) {
        let kind = |gun: &GunPlan| {
            let item = &self.items[gun.slots.item];
            let range = self.fixed_stats[gun.slots.stats as usize];
            (range.to_bits(), item.kind.name.clone(), gun.node - item.nodes.start)
        };
        let own_kinds = Vec::from_iter(self.guns.iter().map(kind));
        let kinds = std::collections::BTreeSet::from_iter(&own_kinds);
        for (gun, kind) in self.guns.iter_mut().zip(&own_kinds) {
            gun.group = kinds.iter().take(MAX_GROUPS - 1).take_while(|&&it| it != kind).count();
        }
        self.groups = kinds.len().min(MAX_GROUPS);
    }
}

/// A behaviour's memory when its ship is activated. Stored ships depend on these layouts.
fn fresh_memory(rule: &Rule) -> Vec<f64> {
    match rule {
        Rule::Switch { starts_on } => vec![f64::from(*starts_on)],
        Rule::Analog(dial) | Rule::Thermotoggle { setpoint: dial, .. } => vec![dial.start],
        // Pulled; seconds to wait; charge; joules left of a unit; working; ore in hand.
        Rule::Trigger
        | Rule::Cooldown
        | Rule::Capacitor
        | Rule::FuelConversion(_)
        | Rule::Shield
        | Rule::Mining => vec![0.0],
        // Working, and the panel's temperature or the ping's wait; executed, and its value;
        // the switch, and the power; the body, and the seconds spent on it.
        Rule::Radiator
        | Rule::Sensor { .. }
        | Rule::Modifier(_)
        | Rule::Tractor
        | Rule::Scanner => vec![0.0; 2],
        // The rotors' speeds.
        Rule::AetherDrive(_) => vec![0.0; 3],
        _ => Vec::new(),
    }
}

fn glows(rule: &Rule) -> bool {
    use Rule::*;
    matches!(
        rule,
        Visibility | Reflector | Thruster | Weapon(_) | Custom(_) | Sensor { pings: true, .. }
    )
}
