//! The fights of a fit: drawn by seed, flown in the arena, and kept so that a fit can resume.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::Mutex;

use orrery_kernel::{Dice, Id, Tick};
use orrery_model::Name;
use orrery_scenario::BadInput;
use orrery_ships::fingerprint;
use serde::{Deserialize, Serialize};

use crate::arena::{Bout, Error, Venue};
use crate::pool::in_parallel;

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

type Lines = [Vec<Name>; 2];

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

pub(super) struct Fights {
    pub training: Vec<Fight>,
    /// In a run for each composition. No training fight has one of them, either way round.
    pub held_out: Vec<Fight>,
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

    pub(super) fn fly(
        &self,
        venue: &Venue,
        folder: &Path,
        threads: usize,
        progress: &(dyn Fn() + Sync),
    ) -> Result<Fights, Error> {
        let (due, venue) =
            (self.draw(venue)?, venue.with_brains([&self.brain; 2].map(|it| &**it))?);
        let inputs =
            (orrery_galaxy::RULES, &venue.origin.catalog, &venue.origin.settings, &self.brain);
        let path = folder.join(format!("fights-{}.jsonl", fingerprint(&inputs, &[])));
        // A line that a kill cut short is flown again.
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        let kept = text.lines().filter_map(|it| serde_json::from_str::<Fight>(it).ok());
        let kept = BTreeMap::from_iter(kept.map(|it| ((it.lines.clone(), it.seed), it)));
        let mut file =
            File::options().create(true).append(true).open(&path).map_err(Error::writing(&path))?;
        if !text.is_empty() && !text.ends_with('\n') {
            file.write_all(b"\n").map_err(Error::writing(&path))?;
        }
        let file = Mutex::new(file);
        let mut training = in_parallel(due.len(), threads, |job| {
            progress();
            if let Some(fight) = kept.get(&due[job]) {
                return Ok::<_, Error>(fight.clone());
            }
            let fight = fight(&venue, due[job].clone())?;
            let line = serde_json::to_string(&fight).expect("a fight is JSON") + "\n";
            file.lock()
                .expect("writing does not panic")
                .write_all(line.as_bytes())
                .map_err(Error::writing(&path))?;
            Ok(fight)
        })?;
        let held_out = training.split_off(self.fights);
        Ok(Fights { training, held_out })
    }

    /// The fights to fit on, then those held out.
    fn draw(&self, venue: &Venue) -> Result<Vec<(Lines, u64)>, BadInput> {
        let unordered = |mut lines: Lines| {
            lines.iter_mut().for_each(|line| line.sort());
            lines.sort();
            lines
        };
        let stream = |purpose| {
            let mut dice = Dice::new(self.seed, Id::root(0), purpose, Tick(0));
            let draws = std::iter::repeat_with(move || {
                (self.draw_sides(venue, &mut dice), dice.below(1 << 31) as u64)
            });
            draws
                .take(1000 * (self.fights + self.held_out))
                .filter_map(|(lines, seed)| Some((lines?, seed)))
        };
        let mut hidden = BTreeSet::new();
        let fresh = stream("held out").filter(|it| hidden.insert(unordered(it.0.clone())));
        let held_out = Vec::from_iter(fresh.take(self.held_out));
        let open = stream("training").filter(|it| !hidden.contains(&unordered(it.0.clone())));
        let mut due = Vec::from_iter(open.take(self.fights));
        if due.len() < self.fights || held_out.len() < self.held_out {
            let problem =
                format!("these designs make too few compositions to hold {} out", self.held_out);
            return Err(BadInput::new("--held-out", problem, "hold fewer out, or raise --ships"));
        }
        for (lines, seed) in held_out {
            let mut dice = Dice::new(seed, Id::root(0), "places", Tick(0));
            due.extend((seed..).take(self.repeats).map(|seed| {
                let mut lines = lines.clone();
                lines.iter_mut().for_each(|line| dice.shuffle(line));
                (lines, seed)
            }));
        }
        Ok(due)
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

fn fight(venue: &Venue, (lines, seed): (Lines, u64)) -> Result<Fight, Error> {
    let outcome =
        Bout::new(venue, seed, Some(&lines)).and_then(|it| it.finish().map_err(|it| it.message));
    let outcome =
        outcome.map_err(|why| Error::Failed(format!("{lines:?} on seed {seed}: {why}")))?;
    let losses = [0, 1].map(|it| 1.0 - outcome.ships_left[it] as f64 / lines[it].len() as f64);
    Ok(Fight { lines, seed, score: outcome.score(), losses, seconds: outcome.seconds })
}
