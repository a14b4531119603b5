//! Rates strategies by how they do in whole galaxies. On each seed the strategies move round the
//! factions, so that each has had every seat.

use orrery_lab::{Failed, FigureSubject, Interval, Sweep, SweepCell, SweepRow, Trial};
use serde::Serialize;

use crate::{Game, Rating, Ratings};

/// The figures of a faction whose shares make up its success.
const SUCCESS_FIGURES: [&str; 3] = ["systems", "ships", "wealth"];
/// The figures that are reported of each strategy, with their meanings. The first is worked out here.
const FIGURES: [(&str, &str); 6] = [
    ("success", "its share of the systems, ships and wealth, against an equal share"),
    ("character", "1 if it acted just as its seat's temperament says"),
    ("survival", "1 if it is still there at the end"),
    ("systems", "at the end"),
    ("ships", "at the end"),
    ("wealth", "its credits and its corporations', at the end"),
];

/// Which entrant sits where in each run of a seed.
pub struct Seating {
    pub entrants: Vec<String>,
    /// The names of the scenario's factions.
    pub seats: Vec<String>,
}

/// One galaxy of the tournament.
pub struct SeatedRun {
    pub seed: u64,
    pub rotation: usize,
    pub trial: Result<Trial, String>,
}

#[derive(Serialize)]
pub struct StrategyStandings {
    /// The best first.
    pub ratings: Vec<StrategyStanding>,
    /// Each figure on each seed, with an entrant for each variant.
    pub figures: Sweep,
}

#[derive(Serialize)]
pub struct StrategyStanding {
    pub name: String,
    #[serde(flatten)]
    pub rating: Option<Rating>,
    pub success: Option<Interval>,
    pub character: Option<Interval>,
}

/// One seat's value of each of the [`FIGURES`] in one run.
type SeatScores = [Option<f64>; FIGURES.len()];

impl Seating {
    /// Each seed has as many runs as there are entrants.
    pub fn entrant_at(&self, seat: usize, rotation: usize) -> usize {
        (seat + rotation) % self.entrants.len()
    }

    fn scores(&self, trial: &Trial) -> Vec<SeatScores> {
        let figure = |seat: &String, name: &str| {
            let subject = FigureSubject::Faction(seat.clone());
            trial
                .figures
                .iter()
                .find(|it| it.subject == subject && it.name == name)
                .map(|it| it.value)
        };
        let share = |seat, name| {
            let total: f64 = self.seats.iter().filter_map(|other| figure(other, name)).sum();
            figure(seat, name)
                .filter(|_| total > 0.0)
                .map(|own| own / total * self.seats.len() as f64)
        };
        let score = |seat| {
            let shares =
                Vec::from_iter(SUCCESS_FIGURES.into_iter().filter_map(|name| share(seat, name)));
            let mut scores = FIGURES.map(|(name, _)| figure(seat, name));
            scores[0] = Interval::of(&shares).map(|it| it.mean);
            scores
        };
        self.seats.iter().map(score).collect()
    }

    /// Rates the entrants. `runs` has each seed's rotations in a row. A seed counts only if all its runs finished.
    pub fn rate(&self, scenario: String, runs: Vec<SeatedRun>) -> StrategyStandings {
        let mut sweep = self.blank_sweep(scenario, &runs);
        let mut games = Vec::new();
        for (round, runs) in runs.chunks(self.entrants.len()).enumerate() {
            let Ok(trials) =
                runs.iter().map(|run| run.trial.as_ref()).collect::<Result<Vec<_>, _>>()
            else {
                continue;
            };
            let mut by_entrant = vec![Vec::new(); self.entrants.len()];
            for (rotation, trial) in trials.into_iter().enumerate() {
                let scores = self.scores(trial);
                games.extend(self.games(&scores, rotation, round));
                for (seat, scores) in scores.into_iter().enumerate() {
                    by_entrant[self.entrant_at(seat, rotation)].push(scores);
                }
            }
            for (figure, row) in sweep.rows.iter_mut().enumerate() {
                for (cell, scores) in row.variants.iter_mut().zip(&by_entrant) {
                    let values =
                        Vec::from_iter(scores.iter().filter_map(|it: &SeatScores| it[figure]));
                    cell.values[round] = Interval::of(&values).map(|it| it.mean);
                }
            }
        }
        sweep.rows.iter_mut().for_each(SweepRow::compute_intervals);
        sweep.rows.retain(|row| row.variants.iter().any(|cell| cell.interval.is_some()));
        let interval = |figure: &str, entrant: usize| {
            sweep.rows.iter().find(|row| row.figure == figure)?.variants[entrant].interval
        };
        let standing = |(entrant, rating): (usize, Option<Rating>)| StrategyStanding {
            name: self.entrants[entrant].clone(),
            rating,
            success: interval("success", entrant),
            character: interval("character", entrant),
        };
        let mut ratings = Vec::from_iter(
            Ratings::of(self.entrants.len(), &games).all.into_iter().enumerate().map(standing),
        );
        let elo = |it: &StrategyStanding| it.rating.map_or(f64::MIN, |it| it.elo);
        ratings.sort_by(|a, b| elo(b).total_cmp(&elo(a)));
        StrategyStandings { ratings, figures: sweep }
    }

    /// Each two seats of different entrants make a game, which the more successful wins.
    fn games(&self, scores: &[SeatScores], rotation: usize, round: usize) -> Vec<Game> {
        let mut games = Vec::new();
        for later in 0..scores.len() {
            for earlier in 0..later {
                let players = [earlier, later].map(|seat| self.entrant_at(seat, rotation));
                let Some((first, second)) = scores[earlier][0].zip(scores[later][0]) else {
                    continue;
                };
                if players[0] != players[1] {
                    games.push(Game {
                        players,
                        score: 0.5 + f64::from(first.total_cmp(&second) as i8) / 2.0,
                        round,
                    });
                }
            }
        }
        games
    }

    fn blank_sweep(&self, scenario: String, runs: &[SeatedRun]) -> Sweep {
        let seeds = Vec::from_iter(runs.iter().filter(|run| run.rotation == 0).map(|run| run.seed));
        let cell = |_| SweepCell { values: vec![None; seeds.len()], interval: None, change: None };
        let row = |(figure, meaning): (&str, &str)| SweepRow {
            subject: FigureSubject::Faction("Each strategy".into()),
            figure: figure.into(),
            meaning: meaning.into(),
            variants: self.entrants.iter().map(cell).collect(),
        };
        let failure = |run: &SeatedRun| {
            let why = run.trial.as_ref().err()?.clone();
            Some(Failed { variant: format!("rotation {}", run.rotation), seed: run.seed, why })
        };
        let digest = |run: &SeatedRun| run.trial.as_ref().ok().map(|it| it.digest.clone());
        let digests =
            |rotation| runs.iter().filter(|run| run.rotation == rotation).map(digest).collect();
        Sweep {
            scenario,
            variants: self.entrants.clone(),
            digests: (0..self.entrants.len()).map(digests).collect(),
            rows: FIGURES.map(row).into(),
            failed: runs.iter().filter_map(failure).collect(),
            seeds,
        }
    }
}

impl StrategyStandings {
    /// Renders the standings as one self-contained HTML file.
    pub fn to_page(&self) -> String {
        let mut data = serde_json::json!(self.figures);
        data["ratings"] = serde_json::json!(self.ratings);
        orrery_pages::render(orrery_pages::Page::Sweep, &data)
    }
}
