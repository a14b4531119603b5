//! A round robin over brains, scenarios and seeds.

use orrery_lab::in_parallel;
use orrery_scenario::BadInput;
use serde::{Deserialize, Serialize};

use crate::{
    ArenaScenario, Entrant, Error, Folder, Header, MatchRecord, ReplayHost, Sprt, Standings,
};

/// A sequential test is judged after each batch of this many seeds, on any number of threads.
const SEEDS_PER_BATCH: usize = 16;

/// The plan of a tournament: every two entrants meet on each side, in each scenario and seed.
pub struct Tournament {
    pub arena_scenarios: Vec<ArenaScenario>,
    pub entrants: Vec<Entrant>,
    pub seeds: Vec<u64>,
    pub share: Share,
    /// A test that ends the tournament as soon as it is settled.
    pub sprt: Option<Sprt>,
    pub host: ReplayHost,
}

/// One machine's part of the matches.
#[derive(Clone, Copy)]
pub struct Share {
    /// Which of the shares this is, counted from 0.
    pub index: usize,
    /// How many shares there are.
    pub of: usize,
}

/// A scenario with a brain on each side.
pub struct Fixture {
    pub scenario: ArenaScenario,
    sides: [Entrant; 2],
}

/// One match of a tournament.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct MatchJob {
    /// The match's place among the [fixtures](Tournament::fixtures).
    pub fixture: usize,
    pub seed: u64,
}

impl Tournament {
    /// Counts the matches that this share plays if the tournament is not stopped early.
    pub fn matches(&self) -> usize {
        let pairs = self.seeds.len()
            * self.arena_scenarios.len()
            * self.entrants.len()
            * (self.entrants.len() - 1)
            / 2;
        2 * ((pairs + self.share.of - 1 - self.share.index) / self.share.of)
    }

    pub fn header(&self, fixture: &Fixture, seed: u64) -> Header {
        Header::new(&fixture.scenario.origin, seed, fixture.sides.clone(), &self.host)
    }

    /// Calls `play` for each match that the folder lacks. The result does not depend on `threads`.
    pub fn run(
        &self,
        folder: &Folder,
        threads: usize,
        play: &(dyn Fn(MatchJob, Header) -> Result<MatchRecord, Error> + Sync),
        progress: &(dyn Fn() + Sync),
    ) -> Result<Standings, Error> {
        let fixtures = self.fixtures()?;
        let mut records = Vec::<MatchRecord>::new();
        let mut sprt_result = None;
        for fixture in &fixtures {
            folder.check_fits(&self.header(fixture, 0))?;
        }
        let batch = if self.sprt.is_some() { SEEDS_PER_BATCH } else { self.seeds.len() };
        for seeds in self.seeds.chunks(batch) {
            let pairs = seeds
                .iter()
                .flat_map(|&seed| (0..fixtures.len()).step_by(2).map(move |first| (seed, first)));
            let own = pairs.skip(self.share.index).step_by(self.share.of);
            let due = Vec::from_iter(own.flat_map(|(seed, first)| {
                [first, first + 1].map(|fixture| MatchJob { fixture, seed })
            }));
            records.extend(in_parallel(due.len(), threads, |number| {
                let job = due[number];
                let header = self.header(&fixtures[job.fixture], job.seed);
                let record = folder.find_played(&header)?.map_or_else(|| play(job, header), Ok);
                record.inspect(|_| progress())
            })?);
            sprt_result = self.sprt.map(|sprt| sprt.judge(&self.scores_by_seed(&records)));
            if sprt_result.as_ref().is_some_and(|it| it.accepted.is_some()) {
                break;
            }
        }
        Ok(Standings::of(records, sprt_result)?)
    }

    /// Lists the fixtures. Each is followed by its mirror, so that a share is fair by itself.
    pub fn fixtures(&self) -> Result<Vec<Fixture>, BadInput> {
        let mut fixtures = Vec::new();
        for scenario in &self.arena_scenarios {
            for (index, later) in self.entrants.iter().enumerate() {
                for earlier in &self.entrants[..index] {
                    for [first, second] in [[earlier, later], [later, earlier]] {
                        let scenario = scenario.with_brains([&first.brain, &second.brain])?;
                        let sides = [first.clone(), second.clone()];
                        fixtures.push(Fixture { scenario, sides });
                    }
                }
            }
        }
        Ok(fixtures)
    }

    /// Returns the first entrant's mean score on each seed where no match failed.
    fn scores_by_seed(&self, records: &[MatchRecord]) -> Vec<f64> {
        let score = |record: &MatchRecord| {
            let score = record.result.as_ref().ok()?.score();
            Some(if record.header.sides[0] == self.entrants[0] { score } else { 1.0 - score })
        };
        let mut means = Vec::new();
        for matches in records.chunk_by(|a, b| a.header.seed == b.header.seed) {
            if let Some(total) = matches.iter().map(score).sum::<Option<f64>>() {
                means.push(total / matches.len() as f64);
            }
        }
        means
    }
}
