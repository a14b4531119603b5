//! Stock, which is computed from its recipes when read.
//!
//! A recipe's batches fall on the multiples of its time, so the result is the same
//! however often it is read.

use orrery_kernel::Tick;
use orrery_model::{Goods, Ledger, Name};
use serde::{Deserialize, Serialize};

use super::size::Size;
use crate::{GoodStore, Market, Plant, Recipe};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Stock {
    pub goods: Goods,
    /// When `goods` was true, by the economy's clock.
    pub settled: Tick,
    #[serde(default)]
    pub size: Size,
}

impl Stock {
    /// Runs the batches that are due by `now`, and returns the credits that they pay.
    pub fn settle(&mut self, now: Tick, plant: &Plant, ledger: &mut Ledger) -> u64 {
        let mut paid = 0;
        while self.settled < now {
            // Lines that share no good can each run all their batches at once.
            let in_turn = plant.is_entangled && self.can_run_any(plant);
            let next = plant.lines.iter().map(|line| self.batch_after(1, line));
            let until = next.filter(|_| in_turn).fold(now, Tick::min);
            for line @ (_, recipe) in &plant.lines {
                let period = self.size.period(line);
                let due = until.0 / period - self.settled.0 / period;
                let batches =
                    if due > 0 { due.min(self.batches_possible(recipe, plant)) } else { 0 };
                self.size.count_batches(recipe, due, batches);
                if batches > 0 {
                    paid += self.run(batches, recipe, ledger);
                }
            }
            self.settled = until;
        }
        paid
    }

    /// What the prices of its inputs make of the price of a store's good, as a factor.
    pub fn markup(&self, store: &GoodStore, plant: &Plant, market: &Market) -> f64 {
        market.markup(&store.made_from, |input| self.goods.of(input) as f64 / plant.capacity as f64)
    }

    fn batch_after(&self, batches: u64, line: &(u64, Recipe)) -> Tick {
        let period = self.size.period(line);
        Tick((self.settled.0 / period).saturating_add(batches).saturating_mul(period))
    }

    fn batches_possible(&self, recipe: &Recipe, plant: &Plant) -> u64 {
        let fed = recipe.inputs.iter().map(|(good, units)| self.goods.of(good) / units);
        let room = |(good, units): (&Name, &u64)| {
            plant.capacity.saturating_sub(self.goods.of(good)) / units
        };
        fed.chain(recipe.outputs.iter().map(room)).min().unwrap_or(u64::MAX)
    }

    fn can_run_any(&self, plant: &Plant) -> bool {
        plant.lines.iter().any(|(_, recipe)| self.batches_possible(recipe, plant) > 0)
    }

    /// Whether a recipe can run again if nothing is traded. Another line may yet supply it.
    fn may_run(&self, recipe: &Recipe, plant: &Plant) -> bool {
        match plant.is_entangled {
            true => self.can_run_any(plant),
            false => self.batches_possible(recipe, plant) > 0,
        }
    }

    /// The tick of the next batch that may pay credits.
    pub fn next_pay(&self, plant: &Plant) -> Tick {
        let pays = |(_, recipe): &&(u64, Recipe)| recipe.pays > 0 && self.may_run(recipe, plant);
        let lines = plant.lines.iter().filter(pays);
        lines.map(|line| self.batch_after(1, line)).fold(Tick::NEVER, Tick::min)
    }

    pub fn has_inputs(&self, recipe: &Recipe) -> bool {
        recipe.inputs.iter().all(|(good, &units)| self.goods.of(good) >= units)
    }

    /// Runs batches of a recipe, and returns the credits that they pay.
    pub fn run(&mut self, batches: u64, recipe: &Recipe, ledger: &mut Ledger) -> u64 {
        for (good, units) in &recipe.inputs {
            self.goods.take(good, batches * units);
            ledger.goods_consumed.put(good, batches * units);
        }
        for (good, units) in &recipe.outputs {
            self.goods.put(good, batches * units);
            ledger.goods_produced.put(good, batches * units);
        }
        batches * recipe.pays
    }

    /// The tick of the next batch that may make any of what `recipe` needs.
    pub fn next_supply(&self, recipe: &Recipe, plant: &Plant) -> Tick {
        let makes =
            |line: &&(u64, Recipe)| line.1.outputs.keys().any(|it| recipe.inputs.contains_key(it));
        let lines = plant.lines.iter().filter(makes).filter(|_| self.can_run_any(plant));
        lines.map(|line| self.batch_after(1, line)).fold(Tick::NEVER, Tick::min)
    }

    /// A tick no later than the one at which `good`, now above `level`, will be down to that level
    /// if nothing is traded.
    pub fn falls_to(&self, level: u64, good: &Name, plant: &Plant) -> Tick {
        let users = plant.lines.iter().filter_map(|line| Some((line, *line.1.inputs.get(good)?)));
        let each = (self.goods.of(good) - level).div_ceil(users.clone().count().max(1) as u64);
        let running = users.filter(|((_, recipe), _)| self.may_run(recipe, plant));
        running
            .map(|(line, units)| self.batch_after(each.div_ceil(units), line))
            .fold(Tick::NEVER, Tick::min)
    }
}
