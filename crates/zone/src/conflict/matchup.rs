//! The fitted model of a fight: Lanchester's law, with what each design really does to each other.
//!
//! The law's square is not fitted. That fixes the scale of an edge, so that a damaged ship, which
//! no fight of a fit has, counts for as much as the law says.

use orrery_model::{ConfigError, Name, within};
use orrery_ships::Catalog;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Combatant, Forecast, Predictor, StrengthRatio};

/// A scenario's `[fights.matchup]`, as `orrery arena fit` writes it. Its numbers are natural logarithms.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Matchup {
    pub version: u32,
    /// What flew the fights that it was fitted on, and under which rules.
    pub brain: Name,
    pub rules: u32,
    /// How surely an edge wins: in a duel, and with the number of ships.
    pub certainty: [f64; 2],
    /// The log-odds of losing a ship, by 1, by the side's edge, and by its number of ships.
    pub winner_losses: [f64; 3],
    pub loser_losses: [f64; 3],
    /// By 1, by the time that the quicker side needs to kill, by the edge, and by the number of ships.
    pub seconds: [f64; 4],
    pub designs: Vec<Fitted>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Fitted {
    pub name: Name,
    /// Of its combat fields, when it was fitted.
    pub fingerprint: String,
    /// Scales its endurance.
    pub toughness: f64,
    /// Scales its damage against each design, in the order of the list.
    pub against: Vec<f64>,
    /// What it adds to its side when mixed with each design up to itself in the list, against each design.
    pub beside: Vec<Vec<f64>>,
    /// Adds to the certainty of the fights that it is in.
    pub certainty: f64,
}

/// A side's armed ships, summed by the model's designs.
#[derive(Clone, Copy, Default)]
pub struct Force([Squad; Matchup::MAX_DESIGNS]);

#[derive(Clone, Copy, Default)]
struct Squad {
    ships: f64,
    damage_hp_s: f64,
    endurance_hp: f64,
}

impl Matchup {
    pub const VERSION: u32 = 1;
    pub const MAX_DESIGNS: usize = 12;

    pub(crate) fn check(&self, key: &str) -> Result<(), ConfigError> {
        const SANE: std::ops::RangeInclusive<f64> = -30.0..=30.0;
        within(format!("{key}.version"), self.version, 1..=Matchup::VERSION)?;
        within(format!("{key}.designs"), self.designs.len(), 0..=Matchup::MAX_DESIGNS)?;
        let lists: [&[f64]; 4] =
            [&self.certainty, &self.winner_losses, &self.loser_losses, &self.seconds];
        lists.concat().iter().try_for_each(|&it| within(key, it, SANE))?;
        for (index, design) in self.designs.iter().enumerate() {
            let key = format!("{key}.designs.{index}");
            let rows = design.beside.iter().chain([&design.against]);
            if design.beside.len() != index + 1
                || rows.clone().any(|it| it.len() != self.designs.len())
            {
                let problem =
                    format!("`{}` lacks numbers for some designs, or has too many", design.name);
                return Err(ConfigError::new(
                    key,
                    problem,
                    "fit the model again, with `orrery arena fit`",
                ));
            }
            let mut numbers = rows.flatten().chain([&design.toughness, &design.certainty]);
            numbers.try_for_each(|&it| within(&key, it, SANE))?;
        }
        Ok(())
    }

    /// Whether the catalog has the design as it was fitted.
    pub fn knows(&self, design: &str, catalog: &Catalog) -> bool {
        let fitted = self.designs.iter().find(|it| &*it.name == design);
        fitted
            .is_some_and(|it| catalog.combat_fingerprint(design).as_ref() == Some(&it.fingerprint))
    }

    /// Sums up a side for the model. Returns `None` if the side has no armed ship, or has one whose
    /// design the model lacks.
    pub fn muster(&self, side: &[Combatant]) -> Option<Force> {
        let mut force = None;
        for ship in side.iter().filter(|it| it.damage_hp_s > 0.0) {
            let place = self.designs.iter().position(|it| it.name == ship.design)?;
            let squad = &mut force.get_or_insert_with(Force::default).0[place];
            squad.ships += 1.0;
            squad.damage_hp_s += ship.damage_hp_s;
            squad.endurance_hp += ship.endurance_hp;
        }
        force
    }

    /// Predicts a fight to the end.
    pub fn forecast(&self, forces: &[Force; 2]) -> Forecast {
        let squads =
            |side: usize| self.designs.iter().zip(&forces[side].0).filter(|it| it.1.ships > 0.0);
        let ships = [0, 1].map(|side| squads(side).map(|it| it.1.ships).sum::<f64>());
        // This gives the mean of a row over a side's enemies.
        let against = |row: &[f64], side: usize| {
            row.iter().zip(&forces[1 - side].0).map(|(effect, it)| effect * it.ships).sum::<f64>()
                / ships[1 - side]
        };
        let damage = [0, 1].map(|side| {
            let dealt = squads(side)
                .map(|(design, it)| it.damage_hp_s * libm::exp(against(&design.against, side)));
            libm::log(dealt.sum())
        });
        let endurance = [0, 1].map(|side| {
            libm::log(
                squads(side)
                    .map(|(design, it)| it.endurance_hp * libm::exp(design.toughness))
                    .sum(),
            )
        });
        let size = ships.map(libm::log);
        let all = ships[0] + ships[1];
        let strength = [0, 1].map(|side| {
            let bonus = |(design, squad): (&Fitted, &Squad)| {
                let mates = design.beside.iter().zip(&forces[side].0).filter(|it| it.1.ships > 0.0);
                let teamwork =
                    mates.map(|(row, mate)| against(row, side) * mate.ships).sum::<f64>();
                squad.ships * teamwork / ships[side]
            };
            damage[side] + endurance[side] + squads(side).map(bonus).sum::<f64>() / ships[side]
        });
        let edge = strength[0] - strength[1];
        let scale = libm::log(all / 2.0);
        let mix =
            squads(0).chain(squads(1)).map(|(design, it)| design.certainty * it.ships).sum::<f64>();
        let certainty = libm::exp(self.certainty[0] + self.certainty[1] * scale + mix / all);
        let losses = |[base, by_edge, by_size]: [f64; 3]| {
            [(edge, size[0]), (-edge, size[1])]
                .map(|(edge, size)| logistic(base + by_edge * edge + by_size * size))
        };
        let killing = (endurance[0] - damage[1]).min(endurance[1] - damage[0]);
        let [base, by_killing, by_edge, by_scale] = self.seconds;
        Forecast {
            first_wins: logistic(edge * certainty),
            losses_winning: losses(self.winner_losses),
            losses_losing: losses(self.loser_losses),
            seconds: libm::exp(
                base + by_killing * killing + by_edge * edge.abs() + by_scale * scale,
            ),
        }
    }
}

fn logistic(logit: f64) -> f64 {
    1.0 / (1.0 + libm::exp(-logit))
}

/// Predicts by the fitted model where that knows every armed ship, and otherwise by the strength
/// ratio.
pub(crate) struct Modelled {
    model: Matchup,
    /// The designs whose combat fields have changed since the fit.
    stale: Vec<Name>,
    rout: f64,
    fallback: StrengthRatio,
}

impl Modelled {
    pub fn new(
        model: &Matchup,
        catalog: &Catalog,
        rout: f64,
        fallback: &StrengthRatio,
    ) -> Modelled {
        let names = model.designs.iter().map(|it| it.name.clone());
        let stale = names.filter(|it| !model.knows(it, catalog)).collect();
        Modelled { model: model.clone(), stale, rout, fallback: fallback.clone() }
    }
}

impl Predictor for Modelled {
    fn predict(&self, sides: [&[Combatant]; 2]) -> Forecast {
        let is_fresh = |side: &&[Combatant]| side.iter().all(|it| !self.stale.contains(&it.design));
        let [Some(first), Some(second)] =
            sides.map(|it| self.model.muster(Some(it).filter(is_fresh)?))
        else {
            return self.fallback.predict(sides);
        };
        let whole = self.model.forecast(&[first, second]);
        Forecast {
            losses_winning: whole.losses_winning.map(|it| it * self.rout),
            losses_losing: whole.losses_losing.map(|it| it * self.rout),
            ..whole
        }
    }
}
