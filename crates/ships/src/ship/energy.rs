//! The energy network: capacitors first, then reactors.

use orrery_model::Name;

use super::execute::Pass;
use super::{Ship, ShipState};
use crate::catalog::figures as f;
use crate::graph::{BehaviourNode, Graph, Slots};
use crate::{max, min};

/// One step's flows, in joules.
#[derive(Clone, Copy, Debug, Default)]
pub struct Meter {
    /// The energy drawn by requests that were granted.
    pub drawn_j: f64,
    /// The energy made by reactors and from fuel.
    pub generated_j: f64,
    /// The heat that items put into the hull, less what they took out.
    pub heat_j: f64,
}

impl Ship {
    /// The flows of the last step.
    pub fn meter(&self) -> Meter {
        self.state.derived.meter
    }
}

impl ShipState {
    /// Asks for energy. Returns false, and takes nothing, if there is not enough.
    #[inline]
    pub(super) fn request(&mut self, graph: &Graph, joules: f64) -> bool {
        // Draining the sum later leaves each capacitor as draining each request would.
        if self.derived.reactors_running > 0 {
            self.derived.demand_j += max(joules, 0.0);
            return true;
        }
        joules <= 0.0 || self.request_of_capacitors(graph, joules)
    }

    #[cold]
    fn request_of_capacitors(&mut self, graph: &Graph, joules: f64) -> bool {
        let is_granted = self.charge_j(graph) >= joules;
        if is_granted {
            self.derived.demand_j = joules;
            self.meet_demand(graph);
        }
        is_granted
    }

    #[inline]
    fn meet_demand(&mut self, graph: &Graph) {
        let joules = std::mem::take(&mut self.derived.demand_j);
        self.derived.load_j +=
            joules - self.share_out(graph, joules, -1.0, |state, it| state.memory[it.memory]);
        self.derived.meter.drawn_j += joules;
    }

    /// Charges the capacitors, and returns the energy that they had room for.
    #[inline]
    fn recharge(&mut self, graph: &Graph, joules: f64) -> f64 {
        self.share_out(graph, joules, 1.0, ShipState::room_in)
    }

    #[inline]
    fn room_in(&self, capacitor: &Slots) -> f64 {
        let capacity = f::Capacitor::at(&self.derived.stats, capacitor.stats).capacity_j;
        max(capacity - self.memory[capacitor.memory], 0.0)
    }

    #[inline]
    fn running<'a>(&'a self, all: &'a [Slots]) -> impl Iterator<Item = &'a Slots> {
        all.iter().filter(|it| self.runs(it.item))
    }

    #[inline]
    pub(super) fn charge_j(&self, graph: &Graph) -> f64 {
        self.running(&graph.capacitors).fold(0.0, |sum, it| sum + self.memory[it.memory])
    }

    /// Moves energy into (`sign` 1) or out of (-1) the running capacitors in equal shares, each up
    /// to its `limit`. Returns the energy moved.
    #[inline(always)]
    fn share_out(
        &mut self,
        graph: &Graph,
        joules: f64,
        sign: f64,
        limit: impl Fn(&ShipState, &Slots) -> f64,
    ) -> f64 {
        let shift = |state: &mut ShipState, it: &Slots, most: f64| {
            let moved = if state.runs(it.item) { min(most, limit(state, it)) } else { 0.0 };
            let efficiency = f::Capacitor::at(&state.derived.stats, it.stats).efficiency;
            state.memory[it.memory] += sign * moved;
            state.derived.heat_j[it.item] += moved * (1.0 - efficiency);
            moved
        };
        if let [only] = &graph.capacitors[..] {
            return shift(self, only, joules);
        }
        // Each round either moves all the energy, or brings a capacitor to its limit.
        let mut total = 0.0;
        for _ in 0..graph.capacitors.len() {
            let open = self.running(&graph.capacitors).filter(|it| limit(self, it) > 0.0).count();
            if open == 0 || total >= joules {
                break;
            }
            let share = (joules - total) / open as f64;
            let mut whole_shares = 0;
            for capacitor in &graph.capacitors {
                let moved = shift(self, capacitor, share);
                total += moved;
                whole_shares += usize::from(moved == share);
            }
            if whole_shares == open {
                return joules;
            }
        }
        min(total, joules)
    }

    /// Burns fuel to charge the capacitors. Returns false if nothing was converted.
    pub(super) fn convert_fuel(
        &mut self,
        node: &BehaviourNode,
        fuel: &Name,
        pass: &mut Pass<'_>,
    ) -> bool {
        let graph = pass.graph;
        let in_hand = node.slots.memory;
        let stats = f::FuelConversion::at(&self.derived.stats, node.slots.stats);
        self.meet_demand(graph);
        let room = self.running(&graph.capacitors).map(|it| self.room_in(it)).sum();
        let wanted = min(stats.rate_w * pass.dt, room);
        while self.memory[in_hand] < wanted && self.use_cargo(fuel, pass) {
            self.memory[in_hand] += stats.energy_j;
        }
        let made = min(wanted, self.memory[in_hand]);
        self.memory[in_hand] -= made;
        self.derived.meter.generated_j += self.recharge(graph, made);
        self.derived.heat_j[node.slots.item] += made * (1.0 - stats.efficiency);
        made > 0.0
    }

    #[inline]
    pub(super) fn settle_reactors(&mut self, graph: &Graph, dt: f64) {
        self.meet_demand(graph);
        for capacitor in &graph.capacitors {
            // The capacitor's capacity may have shrunk.
            let capacity = f::Capacitor::at(&self.derived.stats, capacitor.stats).capacity_j;
            self.memory[capacitor.memory] = min(self.memory[capacitor.memory], capacity);
        }
        let load = self.derived.load_j / f64::from(self.derived.reactors_running.max(1));
        for slots in &graph.reactors {
            if !self.runs(slots.item) {
                continue;
            }
            let reactor = f::Reactor::at(&self.derived.stats, slots.stats);
            let base = reactor.output_w * dt;
            let (generated, heat) = if load > base {
                (load, base / reactor.efficiency + (load - base) / reactor.overload_efficiency)
            } else {
                let used = load + self.recharge(graph, base - load);
                (used, (used + (base - used) / reactor.throttling) / reactor.efficiency)
            };
            self.derived.meter.generated_j += generated;
            self.derived.heat_j[slots.item] += heat;
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Behaviours, Designs, Ship};

    /// Builds a ship with one item on each cell of a row, and a step of one second.
    fn ship(behaviours: &[&str]) -> Ship {
        let each =
            |entry: &dyn Fn(usize) -> String| String::from_iter((0..behaviours.len()).map(entry));
        let catalog = format!(
            "hulls.h = {{ grid = ['####'], mass_kg = 1, durability_hp = 1, armour_hp = 0, hardpoints = [{}] }}
             designs.d = {{ hull = 'h', fittings = [{}] }}\n{}",
            each(&|n| format!("{{ type = 'any', at = [{n}, 0] }},")),
            each(&|n| format!("{{ item = '{n}', at = [{n}, 0] }},")),
            each(&|n| format!("items.{n} = {{ mass_kg = 1, durability_hp = 100, resilience = 2, hardpoint = 'any', behaviours = [{{ {} }}] }}\n", behaviours[n])),
        );
        let designs =
            Designs::compile(&toml::from_str(&catalog).unwrap(), &Behaviours::default(), 1.0);
        designs.unwrap().specimen(&"d".into())
    }

    const CAPACITOR: &str = "capacitor = { capacity_j = 50, efficiency = 0.75 }";
    const REACTOR: &str =
        "reactor = { output_w = 100, efficiency = 2, overload_efficiency = 0.5, throttling = 4 }";

    #[test]
    fn example_7_wear() {
        let mut ship = ship(&[CAPACITOR]);
        let (state, graph) = ship.parts();
        state.items[0].performance = 0.5;
        state.items[0].warming_k_s = -6.0;
        state.wear(graph, 0, 1.0);
        assert_eq!(format!("{:.6}", 100.0 - state.fittings[0].item.durability_hp), "0.309256");
    }

    #[test]
    fn example_8_requests_drain_equal_shares_and_the_rest_is_load() {
        let weak = "reactor = { output_w = 0, efficiency = 1, overload_efficiency = 1 }";
        let mut ship = ship(&[CAPACITOR, CAPACITOR, weak, weak]);
        let (state, graph) = ship.parts();
        state.memory = vec![10.0, 50.0];
        assert!(state.request(graph, 40.0));
        state.meet_demand(graph);
        assert!(state.memory == [0.0, 20.0] && state.request(graph, 50.0));
        state.settle_reactors(graph, 1.0);
        assert_eq!(state.memory, [0.0, 0.0]);
        // The heat is a quarter of what each capacitor gave, and all of each reactor's load.
        assert_eq!(state.derived.heat_j, [2.5, 12.5, 15.0, 15.0]);
    }

    #[test]
    fn example_9_a_reactors_heat() {
        for (load, heat) in [(150.0, 150.0), (40.0, 27.5)] {
            let mut ship = ship(&[REACTOR]);
            let (state, graph) = ship.parts();
            assert!(state.request(graph, load));
            state.settle_reactors(graph, 1.0);
            assert_eq!(state.derived.heat_j[0], heat);
        }
    }

    #[test]
    fn a_surplus_refills_evenly_and_a_request_without_a_reactor_takes_all_or_nothing() {
        let mut ship = ship(&[CAPACITOR, CAPACITOR, REACTOR]);
        let (state, graph) = ship.parts();
        state.memory = vec![45.0, 0.0];
        state.derived.load_j = 70.0;
        state.settle_reactors(graph, 1.0);
        assert_eq!(state.memory, [50.0, 25.0]);
        state.derived.reactors_running = 0;
        assert!(!state.request(graph, 75.1) && state.memory == [50.0, 25.0]);
        assert!(state.request(graph, 75.0) && state.memory == [0.0, 0.0]);
    }
}
