//! Draws the fights of a fit at random, from the plan's seed.

use std::collections::BTreeSet;

use orrery_kernel::{Id, Rng, Tick};
use orrery_model::Name;
use orrery_scenario::BadInput;
use serde::{Deserialize, Serialize};

use super::Lines;
use crate::ArenaScenario;

/// After this many draws for each fight that is wanted, there are taken to be too few such fights.
const MAX_DRAWS_PER_FIGHT: usize = 300;
/// One side costs at most this many times the other, or else most results would be foregone.
const MAX_PRICE_RATIO: f64 = 2.0;

/// Which designs to fit the model for, and how many fights to fly.
pub struct FitPlan {
    pub designs: Vec<Name>,
    pub brain: String,
    pub seed: u64,
    /// The largest number of ships on one side.
    pub max_ships: usize,
    /// How many fights to fit the model on. The sides of each are drawn afresh.
    pub fights: usize,
    /// How many compositions to try the model on.
    pub held_out: usize,
    /// How many times each held-out composition is flown.
    pub repeats: usize,
}

/// A fight that has been flown, and its result.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Fight {
    pub lines: Lines,
    pub seed: u64,
    /// The first side's score: 1 for a win, a half for a draw and 0 for a loss.
    pub score: f64,
    /// For each side, the share of its ships that it lost.
    pub losses: [f64; 2],
    pub seconds: f64,
}

impl Fight {
    pub fn winner(&self) -> Option<usize> {
        (self.score != 0.5).then_some(usize::from(self.score < 0.5))
    }
}

/// A fight that is still to be flown.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct FightSetup {
    pub lines: Lines,
    pub seed: u64,
}

/// Draws the fights of one plan, and keeps the training fights apart from the held-out ones.
pub(super) struct FightSampler<'a> {
    plan: &'a FitPlan,
    scenario: &'a ArenaScenario,
    rng: Rng,
    held_out: Vec<FightSetup>,
    /// The held-out compositions, which no training fight may have, either way round.
    hidden: BTreeSet<Lines>,
}

/// Sorts the ships and the sides, so that equal compositions compare equal.
fn unordered(mut lines: Lines) -> Lines {
    for line in &mut lines {
        line.sort();
    }
    lines.sort();
    lines
}

impl FightSampler<'_> {
    /// Draws `count` fights to fit on, from those that `is_wanted` accepts.
    pub fn training(
        &mut self,
        count: usize,
        is_wanted: impl Fn(&Lines) -> bool,
    ) -> Result<Vec<FightSetup>, BadInput> {
        self.plan.draw_fights(count, self.scenario, &mut self.rng, |it| {
            is_wanted(it) && !self.hidden.contains(&unordered(it.clone()))
        })
    }

    /// Lists the held-out fights. The repeats of a composition follow each other, and each has
    /// the ships in other places.
    pub fn held_out(&self) -> Vec<FightSetup> {
        let mut fights = Vec::new();
        for composition in &self.held_out {
            let mut rng = Rng::new(composition.seed, Id::root(0), "places", Tick(0));
            let mut lines = composition.lines.clone();
            for seed in (composition.seed..).take(self.plan.repeats) {
                for line in &mut lines {
                    rng.shuffle(line);
                }
                fights.push(FightSetup { lines: lines.clone(), seed });
            }
        }
        fights
    }
}

impl FitPlan {
    /// Lists the scenario's designs that are armed and can fly.
    pub fn warships(scenario: &ArenaScenario) -> Vec<Name> {
        let designs = scenario.galaxy.designs();
        let ratings = designs.names().map(|name| (name, designs.get(name).rating));
        ratings
            .filter(|(_, it)| it.is_armed() && it.handling.forward > 0.0)
            .map(|(name, _)| name.clone())
            .collect()
    }

    /// Draws the held-out compositions, and returns the source of the training fights.
    pub(super) fn sampler<'a>(
        &'a self,
        scenario: &'a ArenaScenario,
    ) -> Result<FightSampler<'a>, BadInput> {
        let rng = |purpose| Rng::new(self.seed, Id::root(0), purpose, Tick(0));
        let mut hidden = BTreeSet::new();
        let held_out = self.draw_fights(self.held_out, scenario, &mut rng("trial"), |it| {
            hidden.insert(unordered(it.clone()))
        })?;
        Ok(FightSampler { plan: self, scenario, rng: rng("training"), held_out, hidden })
    }

    fn draw_fights(
        &self,
        count: usize,
        scenario: &ArenaScenario,
        rng: &mut Rng,
        mut is_wanted: impl FnMut(&Lines) -> bool,
    ) -> Result<Vec<FightSetup>, BadInput> {
        let mut fights = Vec::new();
        for _ in 0..MAX_DRAWS_PER_FIGHT * count {
            if fights.len() == count {
                break;
            }
            let lines = self.draw_sides(scenario, rng);
            let seed = rng.below(1 << 31) as u64;
            if let Some(lines) = lines
                && is_wanted(&lines)
            {
                fights.push(FightSetup { lines, seed });
            }
        }
        if fights.len() < count {
            let problem =
                format!("these designs make too few compositions to hold {} out", self.held_out);
            return Err(BadInput::new("--held-out", problem, "hold fewer out, or raise --ships"));
        }
        Ok(fights)
    }

    /// Draws the ships of both sides. Returns `None` if the sides' prices are too uneven.
    fn draw_sides(&self, scenario: &ArenaScenario, rng: &mut Rng) -> Option<Lines> {
        let lines = [(); 2].map(|()| {
            // A fleet draws on a few designs, some of them more than others.
            let pool = Vec::from_iter((0..=rng.below(4)).map(|_| rng.pick(&self.designs).clone()));
            Vec::from_iter((0..=rng.below(self.max_ships)).map(|_| rng.pick(&pool).clone()))
        });
        let price =
            |design: &Name| scenario.galaxy.designs().get(design).rating.price.max(1) as f64;
        let [first, second] = lines.each_ref().map(|line| line.iter().map(price).sum::<f64>());
        ((first / second).max(second / first) <= MAX_PRICE_RATIO).then_some(lines)
    }
}
