//! Plays designs against each other at equal cost.

use std::path::Path;

use orrery_kernel::{Id, Rng, Tick};
use orrery_model::{FightStart, Name};
use orrery_scenario::BadInput;
use serde::Serialize;

use crate::field::FightSetup;
use crate::matchup::{Fight, FightLog, Flying};
use crate::ratings::wilson_interval;
use crate::{Error, Field};

/// Two fleets cost the same if their prices are within this factor.
const EQUAL_COST: f64 = 1.05;
/// An error suggests fleets of at most this many ships.
const MOST_SUGGESTED: usize = 100;

pub struct DesignPlan {
    pub designs: Vec<Name>,
    pub seed: u64,
    /// The largest number of ships on one side.
    pub max_ships: usize,
    /// How many fights each two designs have. They take the starts and the sides in turn.
    pub fights: usize,
}

/// Who beats whom.
#[derive(Serialize)]
pub struct DesignTable {
    pub designs: Vec<DesignRow>,
}

#[derive(Serialize)]
pub struct DesignRow {
    pub name: Name,
    pub price: u64,
    /// The share of all its fights that the design has won. A fight that was not decided counts as half.
    pub wins: f64,
    pub against: Vec<Pairing>,
}

/// How a design has done against one other.
#[derive(Serialize)]
pub struct Pairing {
    pub enemy: Name,
    pub wins: f64,
    /// The 95% interval of `wins`.
    pub interval: [f64; 2],
    /// The share of wins by one gate, by two gates and at a station.
    pub by_start: [f64; 3],
}

impl Pairing {
    fn of(enemy: &Name, fights: &[Fight]) -> Pairing {
        let wins = share_won(fights.iter());
        let by_start =
            FightStart::ALL.map(|start| share_won(fights.iter().filter(|it| it.start == start)));
        Pairing {
            enemy: enemy.clone(),
            wins,
            interval: wilson_interval(wins, fights.len()),
            by_start,
        }
    }

    pub fn is_clearly_lost(&self) -> bool {
        self.interval[1] < 0.5
    }
}

fn share_won<'a>(fights: impl Iterator<Item = &'a Fight> + Clone) -> f64 {
    fights.clone().map(Fight::score).sum::<f64>() / fights.count() as f64
}

impl DesignPlan {
    fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        (0..self.designs.len()).flat_map(|later| (0..later).map(move |earlier| [earlier, later]))
    }

    pub fn total_fights(&self) -> usize {
        self.pairs().count() * self.fights
    }

    /// Flies the fights that the folder lacks.
    pub fn run(
        &self,
        field: &Field,
        folder: Option<&Path>,
        flying: Flying,
    ) -> Result<DesignTable, Error> {
        field.check_warships(&self.designs)?;
        if self.designs.len() < 2 {
            return Err(BadInput::new(
                "--designs",
                "there must be two designs or more",
                "name them as A,B",
            )
            .into());
        }
        let setups: Vec<_> =
            self.pairs().map(|pair| self.draw_fights(pair, field)).collect::<Result<_, _>>()?;
        let log = FightLog::open(field, folder, flying)?;
        let row = |name: &Name| DesignRow {
            name: name.clone(),
            price: field.price_of(name) as u64,
            wins: 0.0,
            against: Vec::new(),
        };
        let mut rows = Vec::from_iter(self.designs.iter().map(row));
        for (pair, setups) in self.pairs().zip(setups) {
            let fights = log.fly(&setups)?;
            for [own, enemy] in [pair, [pair[1], pair[0]]] {
                let as_first = |fight: &Fight| {
                    if fight.lines[0][0] == self.designs[own] {
                        fight.clone()
                    } else {
                        fight.clone().reversed()
                    }
                };
                let pairing =
                    Pairing::of(&self.designs[enemy], &Vec::from_iter(fights.iter().map(as_first)));
                rows[own].wins += pairing.wins / (self.designs.len() - 1) as f64;
                rows[own].against.push(pairing);
            }
        }
        Ok(DesignTable { designs: rows })
    }

    fn draw_fights(&self, pair: [usize; 2], field: &Field) -> Result<Vec<FightSetup>, BadInput> {
        let names = pair.map(|it| &self.designs[it]);
        let prices = names.map(|it| field.price_of(it));
        let even = even_fleets(prices, self.max_ships);
        if even.is_empty() {
            let problem = format!(
                "`{}` costs {:.0} and `{}` {:.0}, so no two of their fleets within `--ships {}` cost the same",
                names[0], prices[0], names[1], prices[1], self.max_ships
            );
            let enough = (self.max_ships..=MOST_SUGGESTED)
                .find(|&ships| !even_fleets(prices, ships).is_empty());
            let fix =
                enough.map_or("leave one of them out".into(), |it| format!("pass `--ships {it}`"));
            return Err(BadInput::new("--ships", problem, fix));
        }
        let mut rng = Rng::new(self.seed, Id::root(0), "designs", Tick(0));
        let draw = |number: usize| {
            let counts = even[number / 6 % even.len()];
            let mut lines = [0, 1].map(|side| vec![names[side].clone(); counts[side]]);
            lines.swap(0, number % 2);
            FightSetup {
                lines,
                start: FightStart::ALL[number % 3],
                wear: Default::default(),
                seed: rng.below(1 << 31) as u64,
            }
        };
        Ok((0..self.fights).map(draw).collect())
    }
}

/// The numbers of ships, of two designs with these prices, that make fleets of equal cost.
fn even_fleets([first_price, second_price]: [f64; 2], max_ships: usize) -> Vec<[usize; 2]> {
    let counts =
        (1..=max_ships).flat_map(|first| (1..=max_ships).map(move |second| [first, second]));
    let is_even = |[first, second]: &[usize; 2]| {
        let ratio = *first as f64 * first_price / (*second as f64 * second_price);
        ratio.max(1.0 / ratio) <= EQUAL_COST
    };
    counts.filter(is_even).collect()
}
