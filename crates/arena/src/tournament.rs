//! A round robin over brains, scenarios and seeds.

use orrery_lab::in_parallel;
use orrery_scenario::BadInput;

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
struct Fixture {
    scenario: ArenaScenario,
    sides: [Entrant; 2],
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

    /// Plays the matches that the folder lacks. The result does not depend on `threads`.
    pub fn run(
        &self,
        folder: &Folder,
        threads: usize,
        progress: &(dyn Fn() + Sync),
    ) -> Result<Standings, Error> {
        let fixtures = self.fixtures()?;
        let mut records = Vec::<MatchRecord>::new();
        let mut sprt_result = None;
        for Fixture { scenario, sides } in &fixtures {
            folder.check_fits(&Header::new(&scenario.origin, 0, sides.clone(), &self.host))?;
        }
        let batch = if self.sprt.is_some() { SEEDS_PER_BATCH } else { self.seeds.len() };
        for seeds in self.seeds.chunks(batch) {
            let pairs = seeds.iter().flat_map(|&seed| fixtures.chunks(2).map(move |it| (seed, it)));
            let own = pairs.skip(self.share.index).step_by(self.share.of);
            let due =
                Vec::from_iter(own.flat_map(|(seed, pair)| pair.iter().map(move |it| (seed, it))));
            records.extend(in_parallel(due.len(), threads, |job| {
                let (seed, Fixture { scenario, sides }) = due[job];
                let header = Header::new(&scenario.origin, seed, sides.clone(), &self.host);
                folder.play(scenario, header).inspect(|_| progress())
            })?);
            sprt_result = self.sprt.map(|sprt| sprt.judge(&self.scores_by_seed(&records)));
            if sprt_result.as_ref().is_some_and(|it| it.accepted.is_some()) {
                break;
            }
        }
        Ok(Standings::of(records, sprt_result)?)
    }

    /// Lists the fixtures. Each is followed by its mirror, so that a share is fair by itself.
    fn fixtures(&self) -> Result<Vec<Fixture>, BadInput> {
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
