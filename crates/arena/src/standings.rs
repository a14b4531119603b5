//! What a set of results comes to. It can be worked out again from the replays at any time.

use std::collections::{BTreeMap, BTreeSet};

use orrery_scenario::BadInput;
use serde::Serialize;

use crate::{Game, MatchOutcome, MatchRecord, Rating, Ratings, SprtResult};

#[derive(Serialize)]
pub struct Standings {
    pub scenarios: Vec<String>,
    /// The best first.
    pub ratings: Vec<Standing>,
    pub is_padded: bool,
    /// Results whose mirror, with the sides changed, is missing.
    pub unmirrored: usize,
    pub sprt: Option<SprtResult>,
    /// By scenario, seed and sides.
    pub results: Vec<Listed<MatchOutcome>>,
    /// They count in no figure.
    pub failed: Vec<Listed<FailedMatch>>,
}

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
    /// A match that is there twice counts once.
    pub fn of(records: Vec<MatchRecord>, sprt: Option<SprtResult>) -> Result<Standings, BadInput> {
        check_alike(&records)?;
        let entrants = BTreeSet::from_iter(records.iter().flat_map(|it| it.header.sides.clone()));
        let mut results = Vec::new();
        let mut failed = Vec::new();
        for ((scenario, seed, sides), record) in without_repeats(records)? {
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

        let mut ratings =
            Vec::from_iter(entrants.iter().zip(all).enumerate().map(|(player, (it, rating))| {
                let count = |score: f64| {
                    let scored = |it: &&Game| {
                        it.players
                            .into_iter()
                            .zip([it.score, 1.0 - it.score])
                            .any(|it| it == (player, score))
                    };
                    games.iter().filter(scored).count()
                };
                let name = it.name.clone();
                let brain = it.brain.clone();
                Standing {
                    name,
                    brain,
                    rating,
                    wins: count(1.0),
                    draws: count(0.5),
                    losses: count(0.0),
                }
            }));
        let elo = |it: &Standing| it.rating.map_or(f64::MIN, |it| it.elo);
        ratings.sort_by(|a, b| elo(b).total_cmp(&elo(a)));
        let scenarios =
            results.iter().map(|it| &it.scenario).chain(failed.iter().map(|it| &it.scenario));
        let scenarios = Vec::from_iter(BTreeSet::from_iter(scenarios.cloned()));
        Ok(Standings { scenarios, ratings, is_padded, unmirrored, sprt, results, failed })
    }

    /// One self-contained HTML file.
    pub fn to_page(&self) -> String {
        orrery_pages::render(orrery_pages::Page::Tournament, self)
    }
}

fn mixed(one: &MatchRecord, other: &MatchRecord, how: &str) -> BadInput {
    let problem = format!("it cannot be rated with {}, which has {how}", other.path.display());
    BadInput::new(one.path.display(), problem, "keep each tournament in folders of its own")
}

/// Compares each with the first of its scenario, and of each of its entrants.
fn check_alike(records: &[MatchRecord]) -> Result<(), BadInput> {
    let mut firsts = BTreeMap::new();
    for record in records {
        let header = &record.header;
        let [first, second] = &record.header.sides;
        for key in [
            None,
            Some((0, &header.scenario.name)),
            Some((1, &first.name)),
            Some((1, &second.name)),
        ] {
            let other: &MatchRecord = firsts.entry(key).or_insert(record);
            if let Some(clash) = header.clash_with(&other.header) {
                return Err(mixed(record, other, clash));
            }
        }
    }
    Ok(())
}

type Key = (String, u64, [String; 2]);

fn without_repeats(records: Vec<MatchRecord>) -> Result<BTreeMap<Key, MatchRecord>, BadInput> {
    let mut matches = BTreeMap::<Key, MatchRecord>::new();
    for record in records {
        let header = &record.header;
        let key =
            (header.scenario.name.clone(), header.seed, header.sides.clone().map(|it| it.name));
        match matches.get(&key).filter(|it| it.result.is_ok()) {
            Some(other) if record.result.is_ok() && record.result != other.result => {
                return Err(mixed(&record, other, "another result for the same match"));
            }
            Some(_) => {}
            None => drop(matches.insert(key, record)),
        }
    }
    Ok(matches)
}
