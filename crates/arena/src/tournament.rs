//! A round robin over brains, scenarios and seeds.

use orrery_scenario::BadInput;

use crate::{
    ArenaScenario, Entrant, Error, Folder, Header, MatchRecord, ReplayHost, Sprt, Standings,
};
use orrery_lab::in_parallel;

/// A sequential test is looked at after each so many seeds, whatever the number of threads.
const SEEDS_PER_LOOK: usize = 16;

pub struct Tournament {
    pub arena_scenarios: Vec<ArenaScenario>,
    pub entrants: Vec<Entrant>,
    pub seeds: Vec<u64>,
    pub share: Share,
    pub sprt: Option<Sprt>,
    pub host: ReplayHost,
}

/// One machine's part of the matches.
#[derive(Clone, Copy)]
pub struct Share {
    /// From 0.
    pub index: usize,
    pub of: usize,
}

/// A scenario with a brain on each side.
struct Fixture {
    arena_scenario: ArenaScenario,
    sides: [Entrant; 2],
}

impl Tournament {
    /// In this share, if it is not stopped early.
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
        let mut verdict = None;
        for Fixture { arena_scenario, sides } in &fixtures {
            folder.check_fits(&Header::new(
                &arena_scenario.origin,
                0,
                sides.clone(),
                &self.host,
            ))?;
        }
        let batch = if self.sprt.is_some() { SEEDS_PER_LOOK } else { self.seeds.len() };
        for seeds in self.seeds.chunks(batch) {
            let pairs = seeds.iter().flat_map(|&seed| fixtures.chunks(2).map(move |it| (seed, it)));
            let own = pairs.skip(self.share.index).step_by(self.share.of);
            let due =
                Vec::from_iter(own.flat_map(|(seed, pair)| pair.iter().map(move |it| (seed, it))));
            records.extend(in_parallel(due.len(), threads, |job| {
                let (seed, Fixture { arena_scenario, sides }) = due[job];
                let header = Header::new(&arena_scenario.origin, seed, sides.clone(), &self.host);
                folder.play(arena_scenario, header).inspect(|_| progress())
            })?);
            verdict = self.sprt.map(|sprt| sprt.judge(&self.scores_by_seed(&records)));
            if verdict.as_ref().is_some_and(|it| it.accepted.is_some()) {
                break;
            }
        }
        Ok(Standings::of(records, verdict)?)
    }

    /// Each is followed by its mirror, so that a share is fair by itself.
    fn fixtures(&self) -> Result<Vec<Fixture>, BadInput> {
        let mut fixtures = Vec::new();
        for arena_scenario in &self.arena_scenarios {
            for (index, one) in self.entrants.iter().enumerate() {
                for [first, second] in
                    self.entrants[..index].iter().flat_map(|it| [[it, one], [one, it]])
                {
                    let arena_scenario =
                        arena_scenario.with_brains([&first.brain, &second.brain])?;
                    fixtures
                        .push(Fixture { arena_scenario, sides: [first.clone(), second.clone()] });
                }
            }
        }
        Ok(fixtures)
    }

    /// The first entrant's mean, on each seed where no match failed.
    fn scores_by_seed(&self, records: &[MatchRecord]) -> Vec<f64> {
        let score = |record: &MatchRecord| {
            let score = record.result.as_ref().ok()?.score();
            Some(if record.header.sides[0] == self.entrants[0] { score } else { 1.0 - score })
        };
        let seeds = records.chunk_by(|a, b| a.header.seed == b.header.seed);
        seeds
            .filter_map(|it| Some(it.iter().map(score).sum::<Option<f64>>()? / it.len() as f64))
            .collect()
    }
}
