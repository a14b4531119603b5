//! A small neural network that corrects the odds of the square law.
//!
//! A real fight has phases: the ships with the longest range may decide it before the rest can fire.
//! No sum over pairs of designs can say that, so the network learns what the sums leave unexplained.

use orrery_model::{ConfigError, FightStart, within};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Fitted, Force, SANE, Squad};

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Correction {
    /// The most ships on a side in the fights that it was fitted on. It fades away beyond that.
    pub ships: u32,
    pub units: Vec<HiddenUnit>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct HiddenUnit {
    /// One for each of the network's inputs.
    pub weights: Vec<f64>,
    /// What its activation adds to the log-odds of a side's winning.
    pub effect: f64,
}

/// What the network is told about a fight, as each side sees it.
pub type NetworkInputs = [Vec<f64>; 2];

impl HiddenUnit {
    /// A sigmoid from -1 to 1. Its slope at an activation `a` is `(1 - a²)^1.5`.
    pub fn activation(&self, inputs: &[f64]) -> f64 {
        let sum: f64 = self.weights.iter().zip(inputs).map(|(weight, input)| weight * input).sum();
        sum / (1.0 + sum * sum).sqrt()
    }
}

impl Correction {
    const MAX_UNITS: usize = 256;

    pub fn input_count(designs: usize) -> usize {
        2 * (2 * designs + 3) + 3
    }

    /// Both sides must have armed ships.
    pub fn inputs(designs: &[Fitted], forces: &[Force; 2], start: FightStart) -> NetworkInputs {
        let [first, second] = forces.each_ref().map(|force| describe(designs, force));
        // A station changes little but that the sides start far apart, so its own input is weak.
        let start = match start {
            FightStart::OneGate => [1.0, 0.0, 0.0],
            FightStart::TwoGates => [0.0, 1.0, 0.0],
            FightStart::Station => [0.0, 1.0, 0.3],
        };
        [[&first[..], &second, &start].concat(), [&second[..], &first, &start].concat()]
    }

    /// What it adds to the log-odds that the first side wins. Changing the sides changes only its sign.
    pub(super) fn log_odds(
        &self,
        designs: &[Fitted],
        forces: &[Force; 2],
        start: FightStart,
    ) -> f64 {
        if self.units.is_empty() {
            return 0.0;
        }
        let [first, second] = Correction::inputs(designs, forces, start);
        let effect =
            |unit: &HiddenUnit| unit.effect * (unit.activation(&first) - unit.activation(&second));
        let coverage = (f64::from(self.ships) / forces[0].armed.max(forces[1].armed)).min(1.0);
        self.units.iter().map(effect).sum::<f64>() * coverage * coverage
    }

    pub(super) fn check(&self, key: &str, designs: usize) -> Result<(), ConfigError> {
        within(format!("{key}.units"), self.units.len(), 0..=Correction::MAX_UNITS)?;
        let inputs = Correction::input_count(designs);
        for (index, unit) in self.units.iter().enumerate() {
            let key = format!("{key}.units.{index}");
            if unit.weights.len() != inputs {
                let problem = format!(
                    "it has {} weights, but {designs} designs need {inputs}",
                    unit.weights.len()
                );
                return Err(ConfigError::new(
                    key,
                    problem,
                    "fit the model again, with `orrery arena fit`",
                ));
            }
            unit.weights.iter().chain([&unit.effect]).try_for_each(|&it| within(&key, it, SANE))?;
        }
        Ok(())
    }
}

/// One side's inputs. Each is shifted so that it is near zero in a usual fight.
fn describe(designs: &[Fitted], force: &Force) -> Vec<f64> {
    const USUAL_SQUAD: f64 = 2.0;
    const USUAL_SIDE: f64 = 5.5;

    let squads = &force.squads[..designs.len()];
    let condition = |which: usize, actual: fn(&Squad) -> f64| {
        let new: f64 =
            designs.iter().zip(squads).map(|(design, it)| design.might[which] * it.ships).sum();
        if new > 0.0 { libm::log(squads.iter().map(actual).sum::<f64>() / new) } else { 0.0 }
    };
    let numbers = squads.iter().map(|it| libm::log((1.0 + it.ships) / USUAL_SQUAD));
    let shares = squads.iter().map(|it| it.ships / force.armed - 1.0 / designs.len() as f64);
    let whole = [
        libm::log(force.armed / USUAL_SIDE),
        condition(0, |it| it.damage_hp_s),
        condition(1, |it| it.endurance_hp),
    ];
    numbers.chain(shares).chain(whole).collect()
}
