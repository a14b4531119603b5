//! The model beside the strength ratio, on compositions that neither was fitted on.

use orrery_galaxy::Galaxy;
use orrery_zone::{Forecast, Matchup, Predictor, StrengthRatio};
use serde::Serialize;

use super::regression::{Family, regress};
use super::{Fight, combatants, forces};

#[derive(Serialize)]
pub struct Accuracy {
    pub compositions: usize,
    pub fights: usize,
    /// Those that each side won at least a fifth of the time.
    pub close_compositions: usize,
    pub model: Errors,
    /// With the decisiveness that suits the same fights best, and the losses of a fight to the end.
    pub strength_ratio: Errors,
    /// What `chance` would be for the true chances, since each is measured from a few fights.
    pub noise: f64,
}

/// Mean absolute errors over the compositions.
#[derive(Serialize)]
pub struct Errors {
    /// In the chance of winning, from 0 to 1.
    pub chance: f64,
    pub close_chance: Option<f64>,
    /// In the share of its ships that a side loses.
    pub losses: f64,
    pub seconds: f64,
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (count, sum) =
        values.into_iter().fold((0.0, 0.0), |(count, sum), it| (count + 1.0, sum + it));
    sum / count
}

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
            Family::Share,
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
    fn of(runs: &[&[Fight]], predict: impl Fn(&Fight) -> Forecast) -> Errors {
        let all = Vec::from_iter(runs.iter().map(|&run| (run, predict(&run[0]))));
        let of_chance = |(run, it): &(&[Fight], Forecast)| (it.first_wins - chance(run)).abs();
        let of_losses = |(run, it): &(&[Fight], Forecast)| {
            mean([it.first_wins, 1.0 - it.first_wins].into_iter().enumerate().map(
                |(side, wins)| {
                    let expected =
                        wins * it.losses_winning[side] + (1.0 - wins) * it.losses_losing[side];
                    (expected - mean(run.iter().map(|it| it.losses[side]))).abs()
                },
            ))
        };
        let of_seconds = |(run, it): &(&[Fight], Forecast)| {
            (it.seconds - mean(run.iter().map(|it| it.seconds))).abs()
        };
        Errors {
            chance: mean(all.iter().map(of_chance)),
            close_chance: Some(mean(all.iter().filter(|it| is_close(it.0)).map(of_chance)))
                .filter(|it| it.is_finite()),
            losses: mean(all.iter().map(of_losses)),
            seconds: mean(all.iter().map(of_seconds)),
        }
    }
}
