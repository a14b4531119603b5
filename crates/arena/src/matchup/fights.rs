//! The fights of a fit, drawn by seed.

use std::collections::BTreeSet;

use orrery_kernel::{Id, Rng, Tick};
use orrery_model::Name;
use orrery_scenario::BadInput;
use serde::{Deserialize, Serialize};

use super::Lines;
use crate::ArenaScenario;

/// Draws for each fight that is wanted, before it is clear that there are too few.
const PATIENCE: usize = 300;
/// One side costs at most this many times the other, or most fights would be foregone.
const WIDEST_PRICE_RATIO: f64 = 2.0;

pub struct FitPlan {
    pub designs: Vec<Name>,
    pub brain: String,
    pub seed: u64,
    /// On a side.
    pub most_ships: usize,
    /// To fit on, each between sides drawn afresh.
    pub fights: usize,
    /// Compositions to try the model on, and the fights of each.
    pub held_out: usize,
    pub repeats: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Fight {
    pub lines: Lines,
    pub seed: u64,
    /// The first side's.
    pub score: f64,
    /// By side, the share of its ships that it lost.
    pub losses: [f64; 2],
    pub seconds: f64,
}

impl Fight {
    pub fn winner(&self) -> Option<usize> {
        (self.score != 0.5).then_some(usize::from(self.score < 0.5))
    }
}

/// A fight to be flown, with its seed.
pub(super) type Due = (Lines, u64);

pub(super) struct Draw<'a> {
    plan: &'a FitPlan,
    arena_scenario: &'a ArenaScenario,
    rng: Rng,
    held_out: Vec<Due>,
    /// Their compositions, which no fight to fit on may have, either way round.
    hidden: BTreeSet<Lines>,
}

fn unordered(mut lines: Lines) -> Lines {
    for line in lines.iter_mut() {
        line.sort();
    }
    lines.sort();
    lines
}

impl Draw<'_> {
    pub fn training(
        &mut self,
        count: usize,
        is_wanted: impl Fn(&Lines) -> bool,
    ) -> Result<Vec<Due>, BadInput> {
        self.plan.deal(count, self.arena_scenario, &mut self.rng, |it| {
            is_wanted(it) && !self.hidden.contains(&unordered(it.clone()))
        })
    }

    /// In a run for each composition, with its ships in other places each time.
    pub fn held_out(&self) -> Vec<Due> {
        let repeat = |(lines, seed): &Due| {
            let mut rng = Rng::new(*seed, Id::root(0), "places", Tick(0));
            let mut lines = lines.clone();
            (*seed..).take(self.plan.repeats).map(move |seed| {
                for line in lines.iter_mut() {
                    rng.shuffle(line);
                }
                (lines.clone(), seed)
            })
        };
        self.held_out.iter().flat_map(repeat).collect()
    }
}

impl FitPlan {
    /// The scenario's armed designs that can fly.
    pub fn warships(arena_scenario: &ArenaScenario) -> Vec<Name> {
        let designs = arena_scenario.galaxy.designs();
        let ratings = designs.names().map(|name| (name, designs.get(name).rating));
        ratings
            .filter(|(_, it)| it.is_armed() && it.handling.forward > 0.0)
            .map(|it| it.0.clone())
            .collect()
    }

    pub(super) fn draw<'a>(
        &'a self,
        arena_scenario: &'a ArenaScenario,
    ) -> Result<Draw<'a>, BadInput> {
        let rng = |purpose| Rng::new(self.seed, Id::root(0), purpose, Tick(0));
        let mut hidden = BTreeSet::new();
        let held_out = self.deal(self.held_out, arena_scenario, &mut rng("trial"), |it| {
            hidden.insert(unordered(it.clone()))
        })?;
        Ok(Draw { plan: self, arena_scenario, rng: rng("training"), held_out, hidden })
    }

    fn deal(
        &self,
        count: usize,
        arena_scenario: &ArenaScenario,
        rng: &mut Rng,
        mut is_wanted: impl FnMut(&Lines) -> bool,
    ) -> Result<Vec<Due>, BadInput> {
        let draws = std::iter::repeat_with(|| {
            (self.draw_sides(arena_scenario, rng), rng.below(1 << 31) as u64)
        });
        let wanted = draws
            .take(PATIENCE * count)
            .filter_map(|(lines, seed)| Some((lines.filter(&mut is_wanted)?, seed)));
        Some(Vec::from_iter(wanted.take(count))).filter(|it| it.len() == count).ok_or_else(|| {
            let problem =
                format!("these designs make too few compositions to hold {} out", self.held_out);
            BadInput::new("--held-out", problem, "hold fewer out, or raise --ships")
        })
    }

    /// `None` if they are too uneven.
    fn draw_sides(&self, arena_scenario: &ArenaScenario, rng: &mut Rng) -> Option<Lines> {
        let lines = [(); 2].map(|()| {
            // A fleet draws on a few designs, some of them more than others.
            let pool = Vec::from_iter((0..=rng.below(4)).map(|_| rng.pick(&self.designs).clone()));
            Vec::from_iter((0..=rng.below(self.most_ships)).map(|_| rng.pick(&pool).clone()))
        });
        let price =
            |design: &Name| arena_scenario.galaxy.designs().get(design).rating.price.max(1) as f64;
        let [first, second] = lines.each_ref().map(|line| line.iter().map(price).sum::<f64>());
        ((first / second).max(second / first) <= WIDEST_PRICE_RATIO).then_some(lines)
    }
}
