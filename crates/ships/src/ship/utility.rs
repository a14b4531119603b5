//! Tractors, mining and scanners.

use orrery_kernel::Rng;
use orrery_model::{Goods, Name, Origin, Vec2, player_behind};

use super::execute::Pass;
use super::{Ship, ShipState};
use crate::catalog::behaviours::Rule;
use crate::catalog::figures as f;
use crate::graph::BehaviourNode;
use crate::{Designs, Drill, Scanner, TOLERANCE_S, Tools};

const TRACTOR_RAMP_PER_S: f64 = 2.0;
/// The damage times density that yields one unit of ore.
const WORK_PER_ORE: f64 = 500.0;

/// Work that the zone does for a ship once physics has moved everything.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ToolEffect {
    /// A tractor beam is on. `power` is from 0 to 1, and `aim` is a unit vector.
    Tractor {
        power: f64,
        aim: Vec2,
    },
    Mine {
        body: u16,
        hp: f64,
        dig: Dig,
    },
    Survey {
        body: u16,
        floor: f64,
    },
}

/// Says which behaviour is mining, by where its stats and memory are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dig {
    stats: u32,
    memory: usize,
}

impl ShipState {
    /// Ramps a tractor's power towards its switch. Returns true while the tractor has any power.
    pub(super) fn ramp_tractor(&mut self, node: &BehaviourNode, pass: &mut Pass<'_>) -> bool {
        let switch = self.memory[node.slots.memory];
        let max_change = TRACTOR_RAMP_PER_S * pass.dt;
        let power = &mut self.memory[node.slots.memory + 1];
        *power += (switch - *power).clamp(-max_change, max_change);
        let power = *power;
        let aim = self.controls.aim(pass.situation.facing);
        if power > 0.0 {
            pass.step_context.yielded.tool_effects.push(ToolEffect::Tractor { power, aim });
        }
        power > 0.0
    }

    pub(super) fn drill(&mut self, node: &BehaviourNode, pass: &mut Pass<'_>) -> bool {
        let mining = f::Mining::at(&self.derived.stats, node.slots.stats);
        let Some(site) = pass.situation.site.filter(|site| site.distance_m <= mining.range_m)
        else {
            return false;
        };
        let has_room = |ore: &(Name, f64)| {
            pass.step_context.designs.has_room(&pass.graph.frame, &self.hold, &ore.0)
        };
        if !site.deposits.is_some_and(|deposits| deposits.iter().any(has_room)) {
            return false;
        }
        let dig = Dig { stats: node.slots.stats, memory: node.slots.memory };
        pass.step_context.yielded.tool_effects.push(ToolEffect::Mine {
            body: site.body,
            hp: mining.rate_hp_s * pass.dt,
            dig,
        });
        true
    }

    pub(super) fn scan(&mut self, node: &BehaviourNode, pass: &mut Pass<'_>) -> bool {
        let scanner = f::Scanner::at(&self.derived.stats, node.slots.stats);
        let site = pass.situation.site.filter(|site| site.distance_m <= scanner.range_m);
        let [scanned, seconds] =
            self.memory[node.slots.memory..].first_chunk_mut().expect("it has both");
        // Bodies are counted from 1 here, so that 0 means none.
        let body = site.map_or(0.0, |site| f64::from(site.body) + 1.0);
        let before = if std::mem::replace(scanned, body) == body { *seconds } else { 0.0 };
        let Some(site) = site else { return false };
        *seconds = before + pass.dt;
        if *seconds >= scanner.duration - TOLERANCE_S {
            pass.step_context
                .yielded
                .tool_effects
                .push(ToolEffect::Survey { body: site.body, floor: scanner.minimum_density });
        }
        true
    }
}

/// How often a drill draws an ore of this density, against the richest of the deposits.
pub(crate) fn ore_weight(density: f64, deposits: &[(Name, f64)], penetration: f64) -> f64 {
    let richest = deposits.iter().fold(0.0, |most, it| it.1.max(most));
    libm::pow(density / richest, 1.0 / penetration)
}

impl Ship {
    /// Switches off the drills and the scanners.
    pub fn stop_tools(&mut self) {
        self.state.controls.body = None;
        let (state, graph) = self.parts();
        for node in graph.nodes.iter().filter(|it| matches!(it.rule, Rule::Mining | Rule::Scanner))
        {
            for &switch in &node.switches {
                state.memory[switch] = 0.0;
            }
        }
    }

    /// The ship's drills and scanner, leaving out those that are broken.
    pub fn tools(&self) -> Tools {
        let stats = &self.state.derived.stats;
        let mut drill = None::<Drill>;
        let mut scanner = None;
        for node in &self.graph().nodes {
            match node.rule {
                Rule::Mining | Rule::Scanner if self.state.items[node.slots.item].is_broken => {}
                Rule::Mining => {
                    let it = f::Mining::at(stats, node.slots.stats);
                    drill = Some(Drill {
                        range_m: it.range_m,
                        rate_hp_s: it.rate_hp_s + drill.map_or(0.0, |other| other.rate_hp_s),
                        units_per_hp: it.efficiency / WORK_PER_ORE,
                        penetration: it.penetration,
                    })
                }
                Rule::Scanner => {
                    let f::Scanner { range_m, duration, minimum_density } =
                        f::Scanner::at(stats, node.slots.stats);
                    scanner = Some(Scanner { range_m, seconds: duration, floor: minimum_density })
                }
                _ => {}
            }
        }
        Tools { drill, scanner }
    }

    /// Stows the ore from `hp` of an asteroid, and adds it to `mined`. Ore with no room is lost.
    pub fn stow_ore(
        &mut self,
        dig: Dig,
        hp: f64,
        deposits: &[(Name, f64)],
        designs: &Designs,
        rng: &mut Rng,
        mined: &mut Goods,
    ) {
        let mining = f::Mining::at(&self.state.derived.stats, dig.stats);
        let density: f64 = deposits.iter().map(|it| it.1).sum();
        let in_hand = &mut self.state.memory[dig.memory];
        *in_hand += hp * mining.efficiency * density / WORK_PER_ORE;
        let units = (*in_hand + TOLERANCE_S).floor();
        *in_hand -= units;
        let weight = |ore: &(Name, f64)| ore_weight(ore.1, deposits, mining.penetration);
        for _ in 0..units as u64 {
            let mut roll = rng.unit() * deposits.iter().map(weight).sum::<f64>();
            let drawn = deposits.iter().find(|ore| {
                roll -= weight(ore);
                roll < 0.0
            });
            let (ore, _) = drawn.unwrap_or(&deposits[0]);
            if self.with_hold(designs, |frame, hold| designs.stow_up_to(frame, hold, ore, 1)) == 0 {
                return;
            }
            mined.put(ore, 1);
            if self.owner.and_then(player_behind).is_some() {
                self.state.hold.note_origin(ore, Origin::Mined, 1);
            }
        }
    }
}
