//! Trains the network that corrects the model's odds.

use orrery_kernel::{Id, Rng, Tick};
use orrery_zone::{Correction, HiddenUnit, Matchup, NetworkInputs};

use super::fitting::rounded;
use super::{Fight, Flying};
use crate::{Error, Field};
use orrery_lab::in_parallel;

/// One network overfits in its own way, so several are trained, and their mean is used.
const NETWORKS: usize = 6;
const UNITS: usize = 14;
const EPOCHS: usize = 800;
const LEARNING_RATE: f64 = 0.05;
/// The precisions of the normal priors that hold the weights and the effects near zero.
const WEIGHT_PRECISION: f64 = 0.6;
const EFFECT_PRECISION: f64 = 0.08;

/// A decided fight between armed sides.
struct Example {
    inputs: NetworkInputs,
    /// The log-odds of the first side by the rest of the model.
    log_odds: f64,
    score: f64,
}

/// Fits a correction to a model that has none. Most of the fights have at most `ships` on a side.
pub(super) fn fit_correction(
    model: &Matchup,
    fights: &[Fight],
    ships: usize,
    field: &Field,
    flying: Flying,
) -> Result<Correction, Error> {
    let is_armed = |side: &Vec<orrery_zone::Combatant>| side.iter().any(|it| it.damage_hp_s > 0.0);
    let battles =
        fights.iter().filter(|it| it.winner.is_some() && it.combatants(field).iter().all(is_armed));
    let example = |fight: &Fight| {
        let chance = fight.forecast(model, field).first_wins.clamp(1e-12, 1.0 - 1e-12);
        Example {
            inputs: Correction::inputs(&model.designs, &fight.forces(model, field), fight.start),
            log_odds: libm::log(chance / (1.0 - chance)),
            score: fight.score(),
        }
    };
    let examples = Vec::from_iter(battles.map(example));
    let inputs = Correction::input_count(model.designs.len());
    let networks = in_parallel(NETWORKS, flying.threads, |seed| {
        Ok::<_, Error>(train(&examples, inputs, seed as u64, flying.on_second))
    })?;
    let averaged = |unit: HiddenUnit| HiddenUnit {
        weights: unit.weights.into_iter().map(rounded).collect(),
        effect: rounded(unit.effect / NETWORKS as f64),
    };
    let units = networks.into_iter().flatten().map(averaged).filter(|unit| unit.effect != 0.0);
    Ok(Correction { ships: ships as u32, units: units.collect() })
}

/// Descends the gradient of the whole set by Adam, with steps that shrink to nothing in the second half.
fn train(examples: &[Example], inputs: usize, seed: u64, on_epoch: &dyn Fn()) -> Vec<HiddenUnit> {
    let mut rng = Rng::new(seed, Id::root(0), "network", Tick(0));
    let mut draw = || rng.unit() - 0.5;
    let mut unit =
        |_| HiddenUnit { weights: (0..inputs).map(|_| draw()).collect(), effect: draw() };
    let mut units = Vec::from_iter((0..UNITS).map(&mut unit));
    let mut moments = vec![Moments::default(); UNITS * (inputs + 1)];
    for epoch in 0..EPOCHS {
        on_epoch();
        let rate = LEARNING_RATE * (2.0 * (1.0 - epoch as f64 / EPOCHS as f64)).min(1.0);
        let mut slopes = gradient(&units, examples);
        for ((number, slope), moments) in
            numbers(&mut units).zip(numbers(&mut slopes)).zip(&mut moments)
        {
            *number -= rate * moments.step(*slope);
        }
    }
    units
}

fn numbers(units: &mut [HiddenUnit]) -> impl Iterator<Item = &mut f64> {
    units.iter_mut().flat_map(|unit| unit.weights.iter_mut().chain([&mut unit.effect]))
}

/// The slope of the negative log-posterior by each of the units' numbers.
fn gradient(units: &[HiddenUnit], examples: &[Example]) -> Vec<HiddenUnit> {
    let prior = |unit: &HiddenUnit| HiddenUnit {
        weights: unit.weights.iter().map(|it| it * WEIGHT_PRECISION).collect(),
        effect: unit.effect * EFFECT_PRECISION,
    };
    let mut slopes = Vec::from_iter(units.iter().map(prior));
    let mut activations = Vec::new();
    for Example { inputs, log_odds, score } in examples {
        activations.clear();
        activations
            .extend(units.iter().map(|unit| inputs.each_ref().map(|it| unit.activation(it))));
        let effects = units
            .iter()
            .zip(&activations)
            .map(|(unit, [first, second])| unit.effect * (first - second));
        let error = 1.0 / (1.0 + libm::exp(-log_odds - effects.sum::<f64>())) - score;
        for ((unit, slope), activations) in units.iter().zip(&mut slopes).zip(&activations) {
            slope.effect += error * (activations[0] - activations[1]);
            let [first, second] = activations.map(|it| {
                let flatness = 1.0 - it * it;
                error * unit.effect * flatness * flatness.sqrt()
            });
            for ((slope, own), other) in slope.weights.iter_mut().zip(&inputs[0]).zip(&inputs[1]) {
                *slope += first * own - second * other;
            }
        }
    }
    slopes
}

/// The running means of one number's slope, and of its square.
#[derive(Clone, Default)]
struct Moments {
    slope: f64,
    square: f64,
}

impl Moments {
    /// Both means start at zero, and these two rates make the errors of that cancel in the first step.
    fn step(&mut self, slope: f64) -> f64 {
        self.slope += 0.1 * (slope - self.slope);
        self.square += 0.01 * (slope * slope - self.square);
        self.slope / (self.square.sqrt() + 1e-8)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_learns_a_counter_that_no_sum_of_strengths_can_say() {
        // Rock, paper and scissors, as the rest of the model thinks all three even.
        let hand = |which: usize| [0, 1, 2].map(|it| f64::from(it == which));
        let example = |game: usize| {
            let (first, second) = (hand(game % 3), hand((game + 1) % 3));
            Example {
                inputs: [[first, second].concat(), [second, first].concat()],
                log_odds: 0.0,
                score: 0.0,
            }
        };
        let examples = Vec::from_iter((0..90).map(example));
        let units = train(&examples, 6, 1, &|| ());
        for Example { inputs: [first, second], .. } in &examples[..3] {
            let effect = |unit: &HiddenUnit| {
                unit.effect * (unit.activation(first) - unit.activation(second))
            };
            assert!(units.iter().map(effect).sum::<f64>() < -2.0);
        }
    }
}
