//! Bradley-Terry strengths on the Elo scale, by maximum likelihood.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::matrix::Factored;

const ELO_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;
const NORMAL_95: f64 = 1.959_964;
/// Holds the dispersion near 1 until there is more evidence than in about eight even games.
const DISPERSION_PRIOR: f64 = 2.0;

pub struct Game {
    pub players: [usize; 2],
    /// The first player's. A draw is a half.
    pub score: f64,
    /// The same for games that share a scenario and a seed, and so are not independent.
    pub round: usize,
}

#[derive(Clone, Copy, Serialize)]
pub struct Rating {
    /// They average zero.
    pub elo: f64,
    /// Half the width of the 95% interval.
    pub margin: f64,
}

pub struct Ratings {
    /// By player. `None` for one that has no game.
    pub all: Vec<Option<Rating>>,
    /// The variance of the results, against that of independent wins and losses.
    pub dispersion: f64,
    /// Whether a draw was added to each pairing, since some never lost to the rest and had no finite rating.
    pub is_padded: bool,
}

pub(super) fn expected_score(elo_ahead: f64) -> f64 {
    logistic(elo_ahead / ELO_PER_LOGIT)
}

fn logistic(logit: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-logit))
}

impl Ratings {
    pub fn of(players: usize, games: &[Game]) -> Ratings {
        let has_played = |player: &usize| games.iter().any(|it| it.players.contains(player));
        let rated = Vec::from_iter((0..players).filter(has_played));
        let seats = |game: &Game| game.players.map(|it| rated.partition_point(|&other| other < it));
        let mut points = Points(vec![vec![0.0; rated.len()]; rated.len()]);
        for game in games {
            let [first, second] = seats(game);
            points.0[first][second] += game.score;
            points.0[second][first] += 1.0 - game.score;
        }
        let is_padded = !points.are_connected();
        points.0.iter_mut().flatten().filter(|_| is_padded).for_each(|it| *it += 0.5);
        let (strengths, information) = points.maximise();

        // By round and pairing: what the lower player scored over expectation, and the variance of that.
        let mut rounds = BTreeMap::<_, (f64, f64)>::new();
        for game in games {
            let [first, second] = seats(game);
            let chance = logistic(strengths[first] - strengths[second]);
            let sums =
                rounds.entry((game.round, first.min(second), first.max(second))).or_default();
            sums.0 += (game.score - chance) * if first < second { 1.0 } else { -1.0 };
            sums.1 += chance * (1.0 - chance);
        }
        let freedom =
            (rounds.len() + 1).saturating_sub(rated.len()) as f64 / rounds.len().max(1) as f64;
        let dispersion = (DISPERSION_PRIOR + rounds.values().map(|it| it.0 * it.0).sum::<f64>())
            / (DISPERSION_PRIOR + freedom * rounds.values().map(|it| it.1).sum::<f64>());

        let mut all = vec![None; players];
        for (seat, &player) in rated.iter().enumerate() {
            let unit = (0..rated.len()).map(|it| f64::from(it == seat)).collect();
            let variance = information.solve(unit)[seat] - 1.0 / rated.len() as f64;
            let margin = NORMAL_95 * (variance * dispersion).sqrt() * ELO_PER_LOGIT;
            all[player] = Some(Rating { elo: strengths[seat] * ELO_PER_LOGIT, margin });
        }
        Ratings { all, dispersion, is_padded }
    }
}

/// What each player has taken from each other.
struct Points(Vec<Vec<f64>>);

impl Points {
    /// Whether a chain of points taken leads from each player to each other.
    fn are_connected(&self) -> bool {
        let count = self.0.len();
        let reaches_all = |has_edge: &dyn Fn(usize, usize) -> bool| {
            let (mut reached, mut next) = (Vec::from_iter(0..count.min(1)), 0);
            while let Some(&from) = reached.get(next) {
                let new = (0..count).filter(|to| has_edge(from, *to) && !reached.contains(to));
                reached.extend(Vec::from_iter(new));
                next += 1;
            }
            reached.len() == count
        };
        reaches_all(&|a, b| self.0[a][b] > 0.0) && reaches_all(&|a, b| self.0[b][a] > 0.0)
    }

    /// By Newton's method. The information has 1/n added throughout, which pins the strengths' sum to zero.
    fn maximise(&self) -> (Vec<f64>, Factored) {
        let count = self.0.len();
        let mut strengths = vec![0.0; count];
        for round in 0.. {
            let mut information = vec![vec![1.0 / count as f64; count]; count];
            let mut slope = vec![0.0; count];
            for (a, b) in (0..count).flat_map(|a| (0..count).map(move |b| (a, b))) {
                let (games, chance) =
                    (self.0[a][b] + self.0[b][a], logistic(strengths[a] - strengths[b]));
                slope[a] += self.0[a][b] - games * chance;
                information[a][a] += games * chance * (1.0 - chance);
                information[a][b] -= games * chance * (1.0 - chance);
            }
            let information = Factored::of(information);
            let step = information.solve(slope);
            let longest = step.iter().fold(0.0, |longest, it| it.abs().max(longest));
            if longest < 1e-10 || round == 200 {
                return (strengths, information);
            }
            strengths.iter_mut().zip(step).for_each(|(it, step)| *it += step / longest.max(1.0));
        }
        unreachable!("the rounds are limited")
    }
}

#[cfg(test)]
mod tests {
    use orrery_kernel::{Dice, Id, Tick};

    use super::*;

    fn series(scores: &[f64]) -> Ratings {
        let game = |(round, &score)| Game { players: [0, 2], score, round };
        Ratings::of(3, &Vec::from_iter(scores.iter().enumerate().map(game)))
    }

    #[test]
    fn ten_to_one_is_400_points_and_a_clean_sweep_is_finite() {
        let odds = series(&[[1.0; 10].as_slice(), &[0.0]].concat());
        let [first, second] = [0, 2].map(|it| odds.all[it].unwrap().elo);
        assert!((first - 200.0).abs() < 1e-6 && (second + 200.0).abs() < 1e-6);
        assert!(!odds.is_padded && odds.all[1].is_none());
        let sweep = series(&[1.0; 49]);
        let rating = sweep.all[0].unwrap();
        assert!(sweep.is_padded && (rating.elo - 200.0 * 99f64.log10()).abs() < 1e-6);
        assert!(rating.margin > 150.0);
        assert!(series(&[]).all.iter().all(Option::is_none));
    }

    /// The share of intervals that hold the truth, over 1,000 tournaments of 30 seeds. In a share of
    /// the games the two draw if they would split two games, and in a share of the seeds both games go alike.
    fn coverage(draws: f64, alike: f64, widening: f64) -> f64 {
        const TRUTH: [f64; 4] = [-130.0, -20.0, 40.0, 110.0];
        let mut covered = 0;
        for tournament in 0..1000 {
            let (mut dice, mut games) =
                (Dice::new(tournament, Id::root(0), "", Tick(0)), Vec::new());
            for (round, a, b) in
                (0..30 * 16).map(|it| (it / 16, it / 4 % 4, it % 4)).filter(|it| it.1 < it.2)
            {
                let play = |dice: &mut Dice| {
                    let tosses = 1 + usize::from(dice.unit() < draws);
                    let wins =
                        (0..tosses).filter(|_| dice.unit() < expected_score(TRUTH[a] - TRUTH[b]));
                    wins.count() as f64 / tosses as f64
                };
                let score = play(&mut dice);
                let again = if dice.unit() < alike { score } else { play(&mut dice) };
                games.push(Game { players: [a, b], score, round });
                games.push(Game { players: [b, a], score: 1.0 - again, round });
            }
            let ratings = Ratings::of(4, &games).all.into_iter().flatten().zip(TRUTH);
            covered += ratings
                .filter(|(it, truth)| (it.elo - truth).abs() <= it.margin * widening)
                .count();
        }
        covered as f64 / 4000.0
    }

    #[test]
    fn intervals_cover_the_truth_19_times_in_20() {
        for (draws, alike) in [(0.0, 0.0), (0.8, 0.0), (0.0, 0.8)] {
            let share = coverage(draws, alike, 1.0);
            println!("draws {draws}, alike {alike}: {share}");
            assert!((0.935..=0.965).contains(&share), "draws {draws}, alike {alike}: {share}");
        }
        assert!(coverage(0.0, 0.0, 0.8) < 0.9, "the measure notices intervals that are too narrow");
    }
}
