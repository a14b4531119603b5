//! Compares the model with the strength ratio, on compositions that neither was fitted on.

use orrery_galaxy::Galaxy;
use orrery_zone::{Forecast, Matchup, Predictor, StrengthRatio};
use serde::Serialize;

use super::regression::{Family, regress};
use super::{Fight, combatants, forces};

/// How well the two predictors do on the held-out fights. A composition is a choice of ships for
/// both sides, and is flown several times.
#[derive(Serialize)]
pub struct Accuracy {
    pub compositions: usize,
    pub fights: usize,
    /// How many compositions each side won at least a fifth of the time.
    pub close_compositions: usize,
    pub model: Errors,
    /// The errors of the strength ratio, given the decisiveness that best suits the training
    /// fights, and the losses of a fight to the end.
    pub strength_ratio: Errors,
    /// The error in `chance` that even the true chances would show, since each composition's
    /// chance is measured from only a few fights.
    pub noise: f64,
}

/// Mean absolute errors over the compositions.
#[derive(Serialize)]
pub struct Errors {
    /// The error in the chance of winning, from 0 to 1.
    pub chance: f64,
    /// The error in the chance of winning over the close compositions, if there are any.
    pub close_chance: Option<f64>,
    /// The error in the share of its ships that a side loses.
    pub losses: f64,
    /// The error in a fight's duration.
    pub seconds: f64,
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut count = 0.0;
    let mut sum = 0.0;
    for value in values {
        count += 1.0;
        sum += value;
    }
    sum / count
}

/// Returns the first side's mean score in these fights.
fn chance(fights: &[Fight]) -> f64 {
    mean(fights.iter().map(|it| it.score))
}

fn is_close(fights: &[Fight]) -> bool {
    (0.2..=0.8).contains(&chance(fights))
}

impl Accuracy {
    pub(super) fn of(
        model: &Matchup,
        galaxy: &Galaxy,
        training: &[Fight],
        held_out: &[Fight],
    ) -> Accuracy {
        let composition = |fight: &Fight| {
            fight.lines.clone().map(|mut line| {
                line.sort();
                line
            })
        };
        let runs = Vec::from_iter(held_out.chunk_by(|a, b| composition(a) == composition(b)));
        let by_ratio = |ratio: &StrengthRatio, fight: &Fight| {
            let [first, second] = fight.lines.each_ref().map(|line| combatants(galaxy, line));
            ratio.predict([&first, &second])
        };
        let usual = galaxy.settings().fights.strength_ratio.clone();
        let mut ratio = StrengthRatio { winner_losses: 0.5, loser_losses: 1.0, ..usual };
        regress(
            &mut ratio,
            |it| vec![&mut it.decisiveness],
            Family::Binomial,
            |ratio| training.iter().map(|it| [by_ratio(ratio, it).first_wins, it.score]).collect(),
        );
        // The mean size of a normal error is √(2/π) of its deviation.
        let noise = |run: &&[Fight]| {
            let variance = chance(run) * (1.0 - chance(run)) / (run.len() - 1) as f64;
            (variance * std::f64::consts::FRAC_2_PI).sqrt()
        };
        Accuracy {
            compositions: runs.len(),
            fights: held_out.len(),
            close_compositions: runs.iter().filter(|it| is_close(it)).count(),
            model: Errors::of(&runs, |it| model.forecast(&forces(model, galaxy, &it.lines))),
            strength_ratio: Errors::of(&runs, |it| by_ratio(&ratio, it)),
            noise: mean(runs.iter().map(noise)),
        }
    }
}

impl Errors {
    /// Each of `runs` holds the fights of one composition.
    fn of(runs: &[&[Fight]], predict: impl Fn(&Fight) -> Forecast) -> Errors {
        let mut chance_errors = Vec::new();
        let mut close_chance_errors = Vec::new();
        let mut loss_errors = Vec::new();
        let mut duration_errors = Vec::new();
        for &run in runs {
            let forecast = predict(&run[0]);
            let chance_error = (forecast.first_wins - chance(run)).abs();
            chance_errors.push(chance_error);
            if is_close(run) {
                close_chance_errors.push(chance_error);
            }
            loss_errors.push(loss_error(run, &forecast));
            duration_errors.push((forecast.seconds - mean(run.iter().map(|it| it.seconds))).abs());
        }
        Errors {
            chance: mean(chance_errors),
            close_chance: Some(mean(close_chance_errors)).filter(|it| it.is_finite()),
            losses: mean(loss_errors),
            seconds: mean(duration_errors),
        }
    }
}

/// Returns the error in the share of ships lost, as a mean over the two sides.
fn loss_error(run: &[Fight], forecast: &Forecast) -> f64 {
    let chances = [forecast.first_wins, 1.0 - forecast.first_wins];
    mean([0, 1].map(|side| {
        let wins = chances[side];
        let expected =
            wins * forecast.losses_winning[side] + (1.0 - wins) * forecast.losses_losing[side];
        (expected - mean(run.iter().map(|it| it.losses[side]))).abs()
    }))
}
