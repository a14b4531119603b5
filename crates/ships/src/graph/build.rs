//! Builds the behaviour graph of a frame.

use std::sync::Arc;

use orrery_model::{Facing, Vec2};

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
            node_groups: Vec::new(),
            thruster_plans: Vec::new(),
            other_groups: Vec::new(),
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
            weapon_groups: 0,
            needs_target: false,
            reach_varies: false,
        };
        for mount in &frame.mounts {
            graph.add_item(mount);
        }
        for kind in consumables {
            // A consumable's heat spreads over the whole hull.
            graph.add_item(&Mount {
                kind: kind.clone(),
                at: [0, 0],
                facing: Facing::default(),
                cells: (0..frame.hull.len()).collect(),
                offset: Vec2::ZERO,
                arc_deg: 0.0,
            });
        }
        graph.order_groups();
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
            if start < self.nodes.len() {
                self.node_groups.push(NodeGroup { item, nodes: start..self.nodes.len() });
            }
        }
        let has = |wanted: fn(&Rule) -> bool| kind.specs.iter().any(|spec| wanted(&spec.rule));
        let band = if kind.consumable.is_some() { Band::ANY } else { kind.band };
        self.plateau_k = [self.plateau_k[0].max(band.0[1]), self.plateau_k[1].min(band.0[2])];
        if has(|rule| matches!(rule, Rule::Weapon(_) | Rule::Wear { .. })) {
            self.wearing.push(item);
        }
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
        if rule.is_control() {
            self.controls.push(node);
        }
        let is_marked =
            matches!(rule, Rule::Radiator | Rule::Shield | Rule::Sensor { .. } | Rule::Modifier(_));
        if is_marked {
            self.marks.push(memory as u32);
        }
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
                if *pings {
                    self.timers.push(memory as u32 + 1);
                }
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

    fn order_groups(&mut self) {
        self.node_groups.sort_by_key(|group| group.item < self.frame.mounts.len());
        // Fuel conversion refills what has been drawn so far, so in a ship that has it the
        // thrusters must keep their order.
        let converts_fuel =
            self.nodes.iter().any(|node| matches!(node.rule, Rule::FuelConversion(_)));
        for group in &self.node_groups {
            match &self.nodes[group.nodes.clone()] {
                [only @ BehaviourNode { rule: Rule::Thruster, .. }] if !converts_fuel => {
                    self.thruster_plans.push(only.thruster_plan())
                }
                _ => self.other_groups.push(group.clone()),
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
        self.weapon_groups = kinds.len().min(MAX_GROUPS);
    }
}

/// A behaviour's memory when its ship is activated. Stored ships depend on these layouts.
fn fresh_memory(rule: &Rule) -> Vec<f64> {
    match rule {
        Rule::Switch { starts_on } => vec![f64::from(*starts_on)],
        Rule::Analog(adjustable) | Rule::Thermotoggle { setpoint: adjustable, .. } => {
            vec![adjustable.start]
        }
        // Whether the trigger has been pulled.
        Rule::Trigger => vec![0.0],
        // The seconds left to wait.
        Rule::Cooldown => vec![0.0],
        // The charge.
        Rule::Capacitor => vec![0.0],
        // The joules that are left of the last unit of fuel.
        Rule::FuelConversion(_) => vec![0.0],
        // Whether the shield is working in this step.
        Rule::Shield => vec![0.0],
        // The fraction of a unit of ore that has been dug.
        Rule::Mining => vec![0.0],
        // Whether the radiator is working in this step, and its panel's temperature.
        Rule::Radiator => vec![0.0; 2],
        // Whether the sensor is working in this step, and the seconds until it can ping.
        Rule::Sensor { .. } => vec![0.0; 2],
        // Whether the modifier has executed in this step, and its value.
        Rule::Modifier(_) => vec![0.0; 2],
        // The tractor's switch, and its power.
        Rule::Tractor => vec![0.0; 2],
        // The body that is being scanned, and the seconds spent on it.
        Rule::Scanner => vec![0.0; 2],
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
