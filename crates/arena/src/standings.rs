//! The ratings and tallies of a set of matches. They can be worked out again from the replays.

use std::collections::{BTreeMap, BTreeSet};

use orrery_scenario::BadInput;
use serde::Serialize;

use crate::{Game, MatchOutcome, MatchRecord, Rating, Ratings, SprtResult};

/// All that is reported of a tournament.
#[derive(Serialize)]
pub struct Standings {
    pub scenarios: Vec<String>,
    /// One row for each entrant, with the best first.
    pub ratings: Vec<Standing>,
    /// Whether a draw was added to each pairing, as [`Ratings::is_padded`] explains.
    pub is_padded: bool,
    /// How many results lack their mirror, which is the same match with the sides changed.
    pub unmirrored: usize,
    pub sprt: Option<SprtResult>,
    /// The finished matches, sorted by scenario, seed and sides.
    pub results: Vec<Listed<MatchOutcome>>,
    /// The matches that failed, which count in no figure.
    pub failed: Vec<Listed<FailedMatch>>,
}

/// One entrant's row in the standings.
#[derive(Serialize)]
pub struct Standing {
    pub name: String,
    pub brain: String,
    #[serde(flatten)]
    pub rating: Option<Rating>,
    pub wins: usize,
    pub draws: usize,
    pub losses: usize,
}

/// A result, with the match that it belongs to.
#[derive(Serialize)]
pub struct Listed<T> {
    pub scenario: String,
    pub seed: u64,
    pub sides: [String; 2],
    #[serde(flatten)]
    pub result: T,
}

#[derive(Serialize)]
pub struct FailedMatch {
    pub why: String,
}

impl Standings {
    /// Rates the entrants of these matches. A match that is recorded twice counts once.
    pub fn of(records: Vec<MatchRecord>, sprt: Option<SprtResult>) -> Result<Standings, BadInput> {
        check_alike(&records)?;
        let entrants = BTreeSet::from_iter(records.iter().flat_map(|it| it.header.sides.clone()));
        let mut results = Vec::new();
        let mut failed = Vec::new();
        for (MatchKey { scenario, seed, sides }, record) in without_repeats(records)? {
            match record.result {
                Ok(result) => results.push(Listed { scenario, seed, sides, result }),
                Err(why) => {
                    failed.push(Listed { scenario, seed, sides, result: FailedMatch { why } })
                }
            }
        }
        let names = Vec::from_iter(entrants.iter().map(|it| &it.name));
        let rounds = results.chunk_by(|a, b| (&a.scenario, a.seed) == (&b.scenario, b.seed));
        let mut games = Vec::new();
        for (round, matches) in rounds.enumerate() {
            let game = |it: &Listed<MatchOutcome>| {
                let players =
                    it.sides.each_ref().map(|name| names.partition_point(|it| *it < name));
                Game { players, score: it.result.score(), round }
            };
            // A brain's match against itself says nothing of its strength.
            games.extend(matches.iter().map(game).filter(|it| it.players[0] != it.players[1]));
        }
        let Ratings { all, is_padded, is_linked } = Ratings::of(names.len(), &games);
        if !is_linked {
            let problem = "some brains have met none of the others, even by way of a third";
            return Err(BadInput::new(
                "the results",
                problem,
                "rate each group alone, or play them against each other",
            ));
        }
        let played = BTreeSet::from_iter(games.iter().map(|it| (it.round, it.players)));
        let unmirrored =
            played.iter().filter(|&&(round, [a, b])| !played.contains(&(round, [b, a]))).count();

        let mut ratings = Vec::new();
        for (player, (entrant, rating)) in entrants.iter().zip(all).enumerate() {
            ratings.push(Standing {
                name: entrant.name.clone(),
                brain: entrant.brain.clone(),
                rating,
                wins: count_games(&games, player, 1.0),
                draws: count_games(&games, player, 0.5),
                losses: count_games(&games, player, 0.0),
            });
        }
        let elo = |it: &Standing| it.rating.map_or(f64::MIN, |it| it.elo);
        ratings.sort_by(|a, b| elo(b).total_cmp(&elo(a)));
        let scenarios =
            results.iter().map(|it| &it.scenario).chain(failed.iter().map(|it| &it.scenario));
        let scenarios = Vec::from_iter(BTreeSet::from_iter(scenarios.cloned()));
        Ok(Standings { scenarios, ratings, is_padded, unmirrored, sprt, results, failed })
    }

    /// Renders the standings as one self-contained HTML file.
    pub fn to_page(&self) -> String {
        orrery_pages::render(orrery_pages::Page::Tournament, self)
    }
}

/// Counts the games in which `player` got `score`.
fn count_games(games: &[Game], player: usize, score: f64) -> usize {
    let has_score = |game: &&Game| {
        let [first, second] = game.players;
        first == player && game.score == score || second == player && 1.0 - game.score == score
    };
    games.iter().filter(has_score).count()
}

fn clash_error(one: &MatchRecord, other: &MatchRecord, how: &str) -> BadInput {
    let problem = format!("it cannot be rated with {}, which has {how}", other.path.display());
    BadInput::new(one.path.display(), problem, "keep each tournament in folders of its own")
}

/// Refuses matches that cannot be rated together. Each match is compared with the first of all,
/// the first of its scenario, and the first of each of its entrants.
fn check_alike(records: &[MatchRecord]) -> Result<(), BadInput> {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Group<'a> {
        All,
        Scenario(&'a str),
        Entrant(&'a str),
    }

    let mut firsts = BTreeMap::new();
    for record in records {
        let header = &record.header;
        let [first, second] = &record.header.sides;
        for group in [
            Group::All,
            Group::Scenario(&header.scenario.name),
            Group::Entrant(&first.name),
            Group::Entrant(&second.name),
        ] {
            let other: &MatchRecord = firsts.entry(group).or_insert(record);
            if let Some(clash) = header.clash_with(&other.header) {
                return Err(clash_error(record, other, clash));
            }
        }
    }
    Ok(())
}

/// What tells one match from another. The order of the fields is the order of the results.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct MatchKey {
    scenario: String,
    seed: u64,
    sides: [String; 2],
}

/// Keeps one record of each match, and prefers an outcome to a failure.
fn without_repeats(records: Vec<MatchRecord>) -> Result<BTreeMap<MatchKey, MatchRecord>, BadInput> {
    let mut matches = BTreeMap::<MatchKey, MatchRecord>::new();
    for record in records {
        let header = &record.header;
        let key = MatchKey {
            scenario: header.scenario.name.clone(),
            seed: header.seed,
            sides: header.sides.clone().map(|it| it.name),
        };
        match matches.get(&key).filter(|it| it.result.is_ok()) {
            Some(other) if record.result.is_ok() && record.result != other.result => {
                return Err(clash_error(&record, other, "another result for the same match"));
            }
            Some(_) => {}
            None => {
                matches.insert(key, record);
            }
        }
    }
    Ok(matches)
}
