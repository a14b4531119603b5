//! The fights of a fit, drawn by seed.

use std::collections::BTreeSet;

use orrery_kernel::{Dice, Id, Tick};
use orrery_model::Name;
use orrery_scenario::BadInput;
use serde::{Deserialize, Serialize};

use super::Lines;
use crate::arena::Venue;

/// Draws for each fight that is wanted, before it is clear that there are too few.
const PATIENCE: usize = 300;
/// One side costs at most this many times the other, or most fights would be foregone.
const WIDEST_PRICE_RATIO: f64 = 2.0;

pub struct Plan {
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
    plan: &'a Plan,
    venue: &'a Venue,
    dice: Dice,
    held_out: Vec<Due>,
    /// Their compositions, which no fight to fit on may have, either way round.
    hidden: BTreeSet<Lines>,
}

fn unordered(mut lines: Lines) -> Lines {
    lines.iter_mut().for_each(|line| line.sort());
    lines.sort();
    lines
}

impl Draw<'_> {
    pub fn training(
        &mut self,
        count: usize,
        is_wanted: impl Fn(&Lines) -> bool,
    ) -> Result<Vec<Due>, BadInput> {
        self.plan.deal(count, self.venue, &mut self.dice, |it| {
            is_wanted(it) && !self.hidden.contains(&unordered(it.clone()))
        })
    }

    /// In a run for each composition, with its ships in other places each time.
    pub fn held_out(&self) -> Vec<Due> {
        let repeat = |(lines, seed): &Due| {
            let (mut dice, mut lines) =
                (Dice::new(*seed, Id::root(0), "places", Tick(0)), lines.clone());
            (*seed..).take(self.plan.repeats).map(move |seed| {
                lines.iter_mut().for_each(|line| dice.shuffle(line));
                (lines.clone(), seed)
            })
        };
        self.held_out.iter().flat_map(repeat).collect()
    }
}

impl Plan {
    /// The scenario's armed designs that can fly.
    pub fn warships(venue: &Venue) -> Vec<Name> {
        let designs = venue.galaxy.designs();
        let ratings = designs.names().map(|name| (name, designs.get(name).rating));
        ratings
            .filter(|(_, it)| it.is_armed() && it.handling.forward > 0.0)
            .map(|it| it.0.clone())
            .collect()
    }

    pub(super) fn draw<'a>(&'a self, venue: &'a Venue) -> Result<Draw<'a>, BadInput> {
        let (dice, mut hidden) =
            (|purpose| Dice::new(self.seed, Id::root(0), purpose, Tick(0)), BTreeSet::new());
        let held_out = self.deal(self.held_out, venue, &mut dice("trial"), |it| {
            hidden.insert(unordered(it.clone()))
        })?;
        Ok(Draw { plan: self, venue, dice: dice("training"), held_out, hidden })
    }

    fn deal(
        &self,
        count: usize,
        venue: &Venue,
        dice: &mut Dice,
        mut is_wanted: impl FnMut(&Lines) -> bool,
    ) -> Result<Vec<Due>, BadInput> {
        let draws =
            std::iter::repeat_with(|| (self.draw_sides(venue, dice), dice.below(1 << 31) as u64));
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
    fn draw_sides(&self, venue: &Venue, dice: &mut Dice) -> Option<Lines> {
        let lines = [(); 2].map(|()| {
            // A fleet draws on a few designs, some of them more than others.
            let pool =
                Vec::from_iter((0..=dice.below(4)).map(|_| dice.pick(&self.designs).clone()));
            Vec::from_iter((0..=dice.below(self.most_ships)).map(|_| dice.pick(&pool).clone()))
        });
        let price = |design: &Name| venue.galaxy.designs().get(design).rating.price.max(1) as f64;
        let [first, second] = lines.each_ref().map(|line| line.iter().map(price).sum::<f64>());
        ((first / second).max(second / first) <= WIDEST_PRICE_RATIO).then_some(lines)
    }
}
