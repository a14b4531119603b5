//! Compares the model with the strength ratio, on compositions that neither was fitted on.

use orrery_model::FightStart;
use orrery_zone::{Forecast, Matchup, Predictor, StrengthRatio};
use serde::Serialize;

use super::Fight;
use super::regression::{Family, Parameter, regress};
use crate::Field;
use crate::ratings::wilson_interval;

/// How well the two predictors do on the held-out fights from one start. A composition is a choice
/// of ships for both sides, and is flown several times.
#[derive(Serialize)]
pub struct Accuracy {
    pub start: FightStart,
    pub compositions: usize,
    pub fights: usize,
    /// How many of the fights were not decided within `fights.longest`. Each counts as half a win.
    pub undecided: usize,
    /// How many compositions each side won at least a fifth of the time.
    pub close_compositions: usize,
    pub model: Errors,
    /// The errors of the strength ratio, given the decisiveness that best suits the training
    /// fights, and their mean losses.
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
    /// The most by which any composition's predicted chance lies outside the 95% interval of its flown one.
    pub worst_chance: f64,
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
    mean(fights.iter().map(Fight::score))
}

fn is_close(fights: &[Fight]) -> bool {
    (0.2..=0.8).contains(&chance(fights))
}

/// The strength ratio that best suits the fights.
fn fitted_ratio(field: &Field, training: &[Fight]) -> StrengthRatio {
    let sides = training.iter().map(|fight| (fight.combatants(field), fight));
    let battles = Vec::from_iter(
        sides.filter(|(sides, _)| sides.iter().flatten().all(|it| it.damage_hp_s > 0.0)),
    );
    let losses = |is_winner: bool| {
        mean(battles.iter().filter_map(|(_, fight)| {
            Some(fight.losses[if is_winner { fight.winner? } else { 1 - fight.winner? }])
        }))
    };
    let usual = field.galaxy.settings().fights.strength_ratio.clone();
    let mut ratio =
        StrengthRatio { winner_losses: losses(true), loser_losses: losses(false), ..usual };
    regress(
        &mut ratio,
        |it| vec![Parameter { value: &mut it.decisiveness, deviation: 1.0 }],
        Family::Binomial,
        |ratio| {
            battles
                .iter()
                .map(|([first, second], fight)| {
                    [ratio.predict([first, second], fight.start).first_wins, fight.score()]
                })
                .collect()
        },
    );
    ratio
}

impl Accuracy {
    /// `held_out` has `repeats` fights of each composition and start in a row.
    pub(super) fn by_start(
        model: &Matchup,
        field: &Field,
        training: &[Fight],
        held_out: &[Fight],
        repeats: usize,
    ) -> Vec<Accuracy> {
        let ratio = fitted_ratio(field, training);
        let of_start = |start| {
            let runs = Vec::from_iter(held_out.chunks(repeats).filter(|run| run[0].start == start));
            Accuracy::of(start, &runs, model, &ratio, field)
        };
        FightStart::ALL.map(of_start).into()
    }

    fn of(
        start: FightStart,
        runs: &[&[Fight]],
        model: &Matchup,
        ratio: &StrengthRatio,
        field: &Field,
    ) -> Accuracy {
        let by_ratio = |fight: &Fight| {
            let [first, second] = fight.combatants(field);
            ratio.predict([&first, &second], start)
        };
        let fights = runs.iter().copied().flatten();
        // The mean size of a normal error is √(2/π) of its deviation.
        let noise = |run: &&[Fight]| {
            let variance = chance(run) * (1.0 - chance(run)) / (run.len() - 1) as f64;
            (variance * std::f64::consts::FRAC_2_PI).sqrt()
        };
        Accuracy {
            start,
            compositions: runs.len(),
            fights: fights.clone().count(),
            undecided: fights.filter(|it| it.winner.is_none()).count(),
            close_compositions: runs.iter().filter(|it| is_close(it)).count(),
            model: Errors::of(runs, |it| it.forecast(model, field)),
            strength_ratio: Errors::of(runs, by_ratio),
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
        let mut worst_chance: f64 = 0.0;
        for &run in runs {
            let forecast = predict(&run[0]);
            let chance_error = (forecast.first_wins - chance(run)).abs();
            chance_errors.push(chance_error);
            let [low, high] = wilson_interval(chance(run), run.len());
            worst_chance =
                worst_chance.max(low - forecast.first_wins).max(forecast.first_wins - high);
            if is_close(run) {
                close_chance_errors.push(chance_error);
            }
            loss_errors.push(loss_error(run, &forecast));
            duration_errors.push((forecast.seconds - mean(run.iter().map(|it| it.seconds))).abs());
        }
        Errors {
            chance: mean(chance_errors),
            close_chance: Some(mean(close_chance_errors)).filter(|it| it.is_finite()),
            worst_chance,
            losses: mean(loss_errors),
            seconds: mean(duration_errors),
        }
    }
}

/// Returns the error in the share of ships lost, as a mean over the two sides.
fn loss_error(run: &[Fight], forecast: &Forecast) -> f64 {
    mean([0, 1].map(|side| {
        (forecast.expected_losses(side) - mean(run.iter().map(|it| it.losses[side]))).abs()
    }))
}
