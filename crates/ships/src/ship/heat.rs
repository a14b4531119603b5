//! The end of a step's equipment: radiators, reactors, the thermal grid and exposure.

use orrery_model::Exposure;

use super::{Ship, ShipState};
use crate::catalog::figures as f;
use crate::graph::{Graph, Slots};
use crate::thermal_grid::{cooled, radiance};
use crate::{max, min};

const TOO_HOT_K: f64 = 330.0;
const TOO_COLD_K: f64 = 273.0;
const EXPOSURE_PER_K2_S: f64 = 1e-5;
const RECOVERY_PER_S: f64 = 0.2;
const SEVERE_RISK: f64 = 0.25;

impl Ship {
    /// Settles the step's energy and heat. Returns the exposure, if any, that has just become a
    /// severe risk.
    #[inline]
    pub fn settle(&mut self, dt: f64) -> Option<Exposure> {
        let (state, graph) = self.parts();
        let panels =
            graph.radiators.iter().fold(0.0, |sum, it| sum + state.run_radiator(graph, it, dt));
        state.settle_reactors(graph, dt);
        state.deposit_heat(graph);
        let hull = graph.thermal.step(&mut state.kelvin);
        state.derived.is_temperate =
            graph.plateau_k[0] < hull.coldest_k && hull.hottest_k < graph.plateau_k[1];
        state.count_down(graph, dt);
        state.sum_up(graph, hull.visibility + panels);
        graph.frame.cockpit.and_then(|_| state.expose(dt))
    }
}

impl ShipState {
    /// Pumps heat into a radiator's panel, and lets the panel radiate. Returns the panel's
    /// visibility.
    #[inline]
    fn run_radiator(&mut self, graph: &Graph, slots: &Slots, dt: f64) -> f64 {
        let radiator = f::Radiator::at(&self.derived.stats, slots.stats);
        let kelvin = self.temperature_of(graph, slots.item);
        let mut panel = self.memory[slots.memory + 1];
        if self.is_set(slots.memory) {
            let ratio = max(panel / max(kelvin, 1e-3), 1.0);
            if ratio * radiator.waste_w <= radiator.pump_w_k
                && self.request(graph, radiator.power_w * ratio * dt)
            {
                let plan = &graph.items[slots.item];
                let taps = graph.taps[plan.taps.clone()].iter();
                let kelvin_per_joule =
                    taps.fold(0.0, |sum, tap| sum + tap.kelvin_per_joule) * plan.share;
                let above_floor = max(kelvin - radiator.floor_k, 0.0);
                let moved = above_floor * min(radiator.pump_w_k * dt, 1.0 / kelvin_per_joule);
                self.derived.heat_j[slots.item] += radiator.waste_w * ratio * dt - moved;
                panel += moved / radiator.thermal_mass_j_k;
            }
        }
        panel = cooled(panel, radiator.emissivity, dt);
        self.memory[slots.memory + 1] = panel;
        radiance(panel, radiator.emissivity)
    }

    #[inline]
    fn deposit_heat(&mut self, graph: &Graph) {
        let kelvin = &mut self.kelvin[..];
        let heat_j = &mut self.derived.heat_j[..];
        for tap in &graph.taps {
            let cell = &mut kelvin[tap.slot as usize];
            *cell = max(*cell + heat_j[tap.item as usize] * tap.kelvin_per_joule, 0.0);
        }
        self.derived.meter.heat_j = heat_j.iter_mut().fold(0.0, |sum, it| sum + std::mem::take(it));
    }

    /// Counts the timers down. They stop at zero, so an idle timer banks no time.
    #[inline]
    fn count_down(&mut self, graph: &Graph, dt: f64) {
        for &timer in &graph.timers {
            self.memory[timer as usize] = max(self.memory[timer as usize] - dt, 0.0);
        }
        for gun in &mut self.guns {
            gun.count_down(dt);
        }
    }

    #[inline]
    fn expose(&mut self, dt: f64) -> Option<Exposure> {
        let grow = |meter: &mut f64, excess: f64| {
            let rate =
                if excess > 0.0 { EXPOSURE_PER_K2_S * excess * excess } else { -RECOVERY_PER_S };
            let before = std::mem::replace(meter, min(max(*meter + rate * dt, 0.0), 1.0));
            before <= SEVERE_RISK && *meter > SEVERE_RISK
        };
        let kelvin = self.derived.temperature_k;
        let is_hot = grow(&mut self.heatstroke, kelvin - TOO_HOT_K);
        let is_cold = grow(&mut self.hypothermia, TOO_COLD_K - kelvin);
        is_hot.then_some(Exposure::Heatstroke).or(is_cold.then_some(Exposure::Hypothermia))
    }
}
