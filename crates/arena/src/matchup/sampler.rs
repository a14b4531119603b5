//! Draws the fights of a fit at random, from the plan's seed.

use std::collections::BTreeSet;

use orrery_kernel::{Id, Rng, Tick};
use orrery_model::{FightStart, Name, Trade};
use orrery_scenario::BadInput;

use super::Lines;
use crate::Field;
use crate::field::{FightSetup, Wear};

/// After this many draws for each fight that is wanted, there are taken to be too few such fights.
const MAX_DRAWS_PER_FIGHT: usize = 300;
/// One side costs at most this many times the other, or else most results would be foregone.
const MAX_PRICE_RATIO: f64 = 2.0;
/// The chance that a side is damaged, and the chance that it is refitted.
const WEAR_CHANCE: f64 = 0.15;
/// A hunt has at most this many unarmed ships.
const MAX_PREY: usize = 3;

/// Which designs to fit the model for, and how many fights to fly.
pub struct FitPlan {
    pub designs: Vec<Name>,
    pub seed: u64,
    /// The largest number of ships on one side.
    pub max_ships: usize,
    /// How many fights to fit the model on. The sides of each are drawn afresh.
    pub fights: usize,
    /// How many compositions to try the model on. Each is flown from every start.
    pub held_out: usize,
    /// How many times each held-out composition is flown from each start.
    pub repeats: usize,
}

/// Draws the fights of one plan, and keeps the training fights apart from the held-out ones.
pub(super) struct FightSampler<'a> {
    plan: &'a FitPlan,
    field: &'a Field,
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

impl<'a> FightSampler<'a> {
    pub fn new(plan: &'a FitPlan, field: &'a Field) -> Result<FightSampler<'a>, BadInput> {
        let rng = Rng::new(plan.seed, Id::root(0), "fights", Tick(0));
        let mut sampler =
            FightSampler { plan, field, rng, held_out: Vec::new(), hidden: BTreeSet::new() };
        for _ in 0..plan.held_out {
            let setup = sampler.battles(1, |_| true)?.remove(0);
            sampler.hidden.insert(unordered(setup.lines.clone()));
            sampler.held_out.push(setup);
        }
        Ok(sampler)
    }

    /// Draws `count` fights between warships, from those that `is_wanted` accepts.
    pub fn battles(
        &mut self,
        count: usize,
        is_wanted: impl Fn(&FightSetup) -> bool,
    ) -> Result<Vec<FightSetup>, BadInput> {
        let mut fights = Vec::new();
        for _ in 0..MAX_DRAWS_PER_FIGHT * count {
            let lines = [self.draw_fleet(), self.draw_fleet()];
            let [first, second] = lines
                .each_ref()
                .map(|line| line.iter().map(|it| self.field.price_of(it)).sum::<f64>());
            if (first / second).max(second / first) > MAX_PRICE_RATIO
                || self.hidden.contains(&unordered(lines.clone()))
            {
                continue;
            }
            let wear = [self.draw_wear(), self.draw_wear()];
            fights.extend(Some(self.stage(lines, wear)).filter(&is_wanted));
            if fights.len() == count {
                break;
            }
        }
        if fights.len() < count {
            let problem = format!(
                "these designs make too few compositions to hold {} out",
                self.plan.held_out
            );
            return Err(BadInput::new("--held-out", problem, "hold fewer out, or raise --ships"));
        }
        Ok(fights)
    }

    /// Draws `count` fights in which warships meet haulers. There are none if the haulers are armed.
    pub fn hunts(&mut self, count: usize) -> Vec<FightSetup> {
        let galaxy = &self.field.galaxy;
        let hauler = &galaxy.settings().trades[Trade::Haul].design;
        if galaxy.designs().get(hauler).rating.is_armed() {
            return Vec::new();
        }
        let hunt = |_| {
            let mut lines = [self.draw_fleet(), vec![hauler.clone(); 1 + self.rng.below(MAX_PREY)]];
            self.rng.shuffle(&mut lines);
            self.stage(lines, Default::default())
        };
        (0..count).map(hunt).collect()
    }

    /// Lists the held-out fights. The repeats of a composition from one start follow each other.
    pub fn held_out(&self) -> Vec<FightSetup> {
        let mut fights = Vec::new();
        for composition in &self.held_out {
            for start in FightStart::ALL {
                let seeds = (composition.seed..).take(self.plan.repeats);
                fights.extend(seeds.map(|seed| FightSetup { start, seed, ..composition.clone() }));
            }
        }
        fights
    }

    fn stage(&mut self, lines: Lines, wear: [Wear; 2]) -> FightSetup {
        let start = *self.rng.pick(&FightStart::ALL);
        FightSetup { lines, start, wear, seed: self.rng.below(1 << 31) as u64 }
    }

    /// A fleet draws on a few designs, some of them more than others.
    fn draw_fleet(&mut self) -> Vec<Name> {
        let rng = &mut self.rng;
        let pool = Vec::from_iter((0..=rng.below(4)).map(|_| rng.pick(&self.plan.designs).clone()));
        Vec::from_iter((0..=rng.below(self.plan.max_ships)).map(|_| rng.pick(&pool).clone()))
    }

    fn draw_wear(&mut self) -> Wear {
        let mut percent = |lowest: u8, highest: u8| {
            let is_worn = self.rng.unit() < WEAR_CHANCE;
            is_worn.then(|| lowest + self.rng.below((highest - lowest).into()) as u8)
        };
        Wear { hull_percent: percent(40, 95), quality_percent: percent(20, 90) }
    }
}
