//! Bradley-Terry strengths on the Elo scale, by maximum likelihood.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::matrix::Cholesky;

const ELO_PER_LOGIT: f64 = 400.0 / std::f64::consts::LN_10;
/// The standard deviations on each side of the mean that hold 95% of a normal distribution.
const NORMAL_95: f64 = 1.959_964;
/// A few rounds, or one-sided ones, say little of their own variance. Until they hold as much
/// as about eight even games, games are taken to be independent.
const PRIOR_EVIDENCE: f64 = 2.0;

/// The result of one match, as the ratings see it.
pub struct Game {
    pub players: [usize; 2],
    /// The first player's score: 1 for a win, a half for a draw and 0 for a loss.
    pub score: f64,
    /// Games that share a scenario and a seed are not independent, and have the same round.
    pub round: usize,
}

#[derive(Clone, Copy, Serialize)]
pub struct Rating {
    /// The player's strength in Elo points. The players' strengths average zero.
    pub elo: f64,
    /// Half the width of the 95% interval.
    pub margin: f64,
}

pub struct Ratings {
    /// Each player's rating, or `None` for a player with no game.
    pub all: Vec<Option<Rating>>,
    /// Whether a chain of games connects every two players that have played.
    pub is_linked: bool,
    /// Whether a draw was added to each pairing. That is done when some players never lost to
    /// the rest, and so would have no finite rating.
    pub is_padded: bool,
}

pub(super) fn expected_score(elo_ahead: f64) -> f64 {
    logistic(elo_ahead / ELO_PER_LOGIT)
}

/// The 95% Wilson interval of a chance that was seen as `share` of `count` independent trials.
pub(crate) fn wilson_interval(share: f64, count: usize) -> [f64; 2] {
    let pull = NORMAL_95 * NORMAL_95 / count as f64;
    let middle = (share + pull / 2.0) / (1.0 + pull);
    let margin = (pull * share * (1.0 - share) + pull * pull / 4.0).sqrt() / (1.0 + pull);
    [middle - margin, middle + margin]
}

fn logistic(logit: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-logit))
}

impl Ratings {
    pub fn of(players: usize, games: &[Game]) -> Ratings {
        let has_played = |player: &usize| games.iter().any(|it| it.players.contains(player));
        let rated = Vec::from_iter((0..players).filter(has_played));
        // The matrices have a row only for each player that has played.
        let rows_of =
            |game: &Game| game.players.map(|it| rated.partition_point(|&other| other < it));
        let mut points = Points(vec![vec![0.0; rated.len()]; rated.len()]);
        for game in games {
            let [first, second] = rows_of(game);
            points.0[first][second] += game.score;
            points.0[second][first] += 1.0 - game.score;
        }
        let has_scored = |a: usize, b: usize| points.0[a][b] > 0.0;
        let is_linked = points.reach_all(|a, b| has_scored(a, b) || has_scored(b, a));
        let is_padded =
            !(points.reach_all(has_scored) && points.reach_all(|a, b| has_scored(b, a)));
        if is_padded {
            for taken in points.0.iter_mut().flatten() {
                *taken += 0.5;
            }
        }
        let (strengths, information) = points.maximise();

        // `rounds` holds, for each round, what each player scored above its expected score.
        // `evidence` holds, for each player, the summed variance of its games.
        let mut rounds = BTreeMap::new();
        let mut evidence = vec![0.0; rated.len()];
        for game in games {
            let [first, second] = rows_of(game);
            let chance = logistic(strengths[first] - strengths[second]);
            let surplus = rounds.entry(game.round).or_insert_with(|| vec![0.0; rated.len()]);
            surplus[first] += game.score - chance;
            surplus[second] -= game.score - chance;
            for row in [first, second] {
                evidence[row] += chance * (1.0 - chance);
            }
        }
        let freedom = rounds.len().saturating_sub(1) as f64;
        // A round's pull is how far that round alone moves each strength.
        let pulls = Vec::from_iter(rounds.into_values().map(|it| information.solve(it)));

        let mut all = vec![None; players];
        for (row, &player) in rated.iter().enumerate() {
            let unit = (0..rated.len()).map(|it| f64::from(it == row)).collect();
            let if_independent = information.solve(unit)[row] - 1.0 / rated.len() as f64;
            let as_seen = pulls.iter().map(|it| it[row] * it[row]).sum::<f64>() * (freedom + 1.0)
                / freedom.max(1.0);
            let evidence = evidence[row].min(freedom / 2.0);
            let variance = (evidence * as_seen + PRIOR_EVIDENCE * if_independent)
                / (evidence + PRIOR_EVIDENCE);
            let margin = NORMAL_95 * variance.sqrt() * ELO_PER_LOGIT;
            all[player] = Some(Rating { elo: strengths[row] * ELO_PER_LOGIT, margin });
        }
        Ratings { all, is_padded, is_linked }
    }
}

/// The points that each player (the row) has taken from each other player (the column).
struct Points(Vec<Vec<f64>>);

impl Points {
    /// Whether edges lead from the first player to every other.
    fn reach_all(&self, has_edge: impl Fn(usize, usize) -> bool) -> bool {
        let mut reached = Vec::from_iter(0..self.0.len().min(1));
        let mut next = 0;
        while let Some(&from) = reached.get(next) {
            let new = (0..self.0.len()).filter(|to| has_edge(from, *to) && !reached.contains(to));
            reached.extend(Vec::from_iter(new));
            next += 1;
        }
        reached.len() == self.0.len()
    }

    /// Finds the likeliest strengths by Newton's method, and returns them with their information
    /// matrix. That matrix has 1/n added throughout, which pins the strengths' sum to zero.
    fn maximise(&self) -> (Vec<f64>, Cholesky) {
        let count = self.0.len();
        let mut strengths = vec![0.0; count];
        for round in 0.. {
            let mut information = vec![vec![1.0 / count as f64; count]; count];
            let mut slope = vec![0.0; count];
            for a in 0..count {
                for b in 0..count {
                    let games = self.0[a][b] + self.0[b][a];
                    let chance = logistic(strengths[a] - strengths[b]);
                    slope[a] += self.0[a][b] - games * chance;
                    information[a][a] += games * chance * (1.0 - chance);
                    information[a][b] -= games * chance * (1.0 - chance);
                }
            }
            let information = Cholesky::of(information);
            let step = information.solve(slope);
            let longest = step.iter().fold(0.0, |longest, it| it.abs().max(longest));
            if longest < 1e-10 || round == 200 {
                return (strengths, information);
            }
            for (strength, step) in strengths.iter_mut().zip(step) {
                *strength += step / longest.max(1.0);
            }
        }
        unreachable!("the rounds are limited")
    }
}

#[cfg(test)]
mod tests {
    use orrery_kernel::{Id, Rng, Tick};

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

    #[test]
    fn a_twin_adds_no_certainty() {
        let score = |round: usize| f64::from(!round.is_multiple_of(3));
        let games = |pairs: &'static [[usize; 2]]| {
            let round = move |round| {
                pairs.iter().map(move |&players| Game { players, score: score(round), round })
            };
            Vec::from_iter((0..300).flat_map(round))
        };
        let [alone, twinned] = [games(&[[0, 2]]), games(&[[0, 2], [1, 2]])]
            .map(|it| Ratings::of(3, &it).all[2].unwrap());
        assert!((twinned.margin / twinned.elo * alone.elo / alone.margin - 1.0).abs() < 0.02);
    }

    /// Returns the share of intervals that hold the true rating, over 1,000 tournaments of 30 seeds.
    ///
    /// In the share `draws` of the games, two players draw if they would split two games. In the
    /// share `alike` of the seeds, a game and its mirror have the same winner. Each interval is
    /// scaled by `widening`.
    fn coverage(draws: f64, alike: f64, widening: f64) -> f64 {
        const TRUTH: [f64; 4] = [-130.0, -20.0, 40.0, 110.0];
        let mut covered = 0;
        for tournament in 0..1000 {
            let mut rng = Rng::new(tournament, Id::root(0), "", Tick(0));
            let mut games = Vec::new();
            for (round, a, b) in
                (0..30 * 16).map(|it| (it / 16, it / 4 % 4, it % 4)).filter(|(_, a, b)| a < b)
            {
                let play = |rng: &mut Rng| {
                    let tosses = 1 + usize::from(rng.unit() < draws);
                    let wins =
                        (0..tosses).filter(|_| rng.unit() < expected_score(TRUTH[a] - TRUTH[b]));
                    wins.count() as f64 / tosses as f64
                };
                let score = play(&mut rng);
                let again = if rng.unit() < alike { score } else { play(&mut rng) };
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
            assert!((0.93..=0.965).contains(&share), "draws {draws}, alike {alike}: {share}");
        }
        assert!(coverage(0.0, 0.0, 0.8) < 0.9, "the measure notices intervals that are too narrow");
    }

    #[test]
    fn wilsons_interval_is_right_in_the_middle_and_at_an_end() {
        let percent =
            |share, count| wilson_interval(share, count).map(|it| (it * 1000.0).round() / 10.0);
        assert_eq!(percent(0.5, 100), [40.4, 59.6]);
        assert_eq!(percent(1.0, 10), [72.2, 100.0]);
    }
}
