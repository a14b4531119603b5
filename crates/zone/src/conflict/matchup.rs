//! The fitted model of a fight: Lanchester's square law, with terms for what each design really does
//! to each other from each start.

mod correction;
mod forecast;

pub use correction::{Correction, HiddenUnit, NetworkInputs};

use orrery_model::{ConfigError, FightStart, Name, within};
use orrery_ships::Catalog;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Combatant, Forecast, Predictor, StrengthRatio};

const SANE: std::ops::RangeInclusive<f64> = -30.0..=30.0;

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
    #[serde(default)]
    pub correction: Correction,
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
    /// The damage rate and the endurance of a new ship.
    #[serde(default)]
    pub might: [f64; 2],
    /// What a change in each of those counts for, beyond what the square law says.
    #[serde(default)]
    pub wear: [f64; 2],
    /// One for each start: by one gate, by two, and at a station. With none, all starts are alike.
    #[serde(default)]
    pub starts: Vec<StartTerms>,
}

/// What one start adds to a design's numbers.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct StartTerms {
    pub against: Vec<f64>,
    pub beside: Vec<Vec<f64>>,
    pub certainty: f64,
    /// Adds to its side's strength, by the side's number of ships.
    pub swarm: f64,
    /// Adds to its side's strength beside the side's own station.
    pub defence: f64,
    /// Adds to the log-odds of its own side's losses, when that wins and when it loses.
    pub suffers: [f64; 2],
    /// Adds to those of the other side's, when that wins and when it loses.
    pub inflicts: [f64; 2],
    pub seconds: f64,
    /// The log-odds that it destroys an unarmed ship: by 1, and by the ratio of the sides' numbers.
    pub hunting: [f64; 2],
    /// The time that it takes to hunt them down or lose them.
    pub hunting_seconds: f64,
}

impl StartTerms {
    fn numbers(&self) -> impl Iterator<Item = f64> {
        let pairs = [self.suffers, self.inflicts, self.hunting].into_iter().flatten();
        let single = [self.certainty, self.swarm, self.defence, self.seconds, self.hunting_seconds];
        self.beside.iter().flatten().chain(&self.against).copied().chain(pairs).chain(single)
    }
}

/// A side's ships, summed by the model's designs.
#[derive(Clone, Copy, Default)]
pub struct Force {
    squads: [Squad; Matchup::MAX_DESIGNS],
    armed: f64,
    unarmed: f64,
}

#[derive(Clone, Copy, Default)]
struct Squad {
    ships: f64,
    damage_hp_s: f64,
    endurance_hp: f64,
}

impl Matchup {
    pub const VERSION: u32 = 2;
    pub const MAX_DESIGNS: usize = 12;

    pub(crate) fn check(&self, key: &str) -> Result<(), ConfigError> {
        within(format!("{key}.version"), self.version, 1..=Matchup::VERSION)?;
        within(format!("{key}.designs"), self.designs.len(), 0..=Matchup::MAX_DESIGNS)?;
        let lists: [&[f64]; 4] =
            [&self.certainty, &self.winner_losses, &self.loser_losses, &self.seconds];
        lists.concat().iter().try_for_each(|&it| within(key, it, SANE))?;
        for (index, design) in self.designs.iter().enumerate() {
            let key = format!("{key}.designs.{index}");
            let is_whole = |against: &Vec<f64>, beside: &Vec<Vec<f64>>| {
                beside.len() == index + 1
                    && beside.iter().chain([against]).all(|it| it.len() == self.designs.len())
            };
            if !is_whole(&design.against, &design.beside)
                || ![0, FightStart::ALL.len()].contains(&design.starts.len())
                || !design.starts.iter().all(|it| is_whole(&it.against, &it.beside))
            {
                let problem =
                    format!("`{}` lacks numbers for some designs, or has too many", design.name);
                return Err(ConfigError::new(
                    key,
                    problem,
                    "fit the model again, with `orrery arena fit`",
                ));
            }
            let shared = design.beside.iter().flatten().chain(&design.against).chain(&design.wear);
            let shared = shared.copied().chain([design.toughness, design.certainty]);
            shared
                .chain(design.starts.iter().flat_map(StartTerms::numbers))
                .try_for_each(|it| within(&key, it, SANE))?;
            design
                .might
                .iter()
                .try_for_each(|&it| within(format!("{key}.might"), it, 0.0..=f64::MAX))?;
        }
        self.correction.check(&format!("{key}.correction"), self.designs.len())
    }

    /// Whether the catalog has the design as it was fitted.
    pub fn knows(&self, design: &str, catalog: &Catalog) -> bool {
        let fitted = self.designs.iter().find(|it| &*it.name == design);
        fitted
            .is_some_and(|it| catalog.combat_fingerprint(design).as_ref() == Some(&it.fingerprint))
    }

    /// Sums up a side for the model. Returns `None` if it has an armed ship whose design the model lacks.
    pub fn muster(&self, side: &[Combatant]) -> Option<Force> {
        let mut force = Force::default();
        for ship in side {
            if ship.damage_hp_s <= 0.0 {
                force.unarmed += 1.0;
                continue;
            }
            let squad =
                &mut force.squads[self.designs.iter().position(|it| it.name == ship.design)?];
            squad.ships += 1.0;
            squad.damage_hp_s += ship.damage_hp_s;
            squad.endurance_hp += ship.endurance_hp;
            force.armed += 1.0;
        }
        Some(force)
    }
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
    fn predict(&self, sides: [&[Combatant]; 2], start: FightStart) -> Forecast {
        let is_fresh = |side: &&[Combatant]| side.iter().all(|it| !self.stale.contains(&it.design));
        let forces = sides.map(|it| self.model.muster(Some(it).filter(is_fresh)?));
        let whole =
            forces[0].zip(forces[1]).and_then(|forces| self.model.forecast(&forces.into(), start));
        let Some(whole) = whole else { return self.fallback.predict(sides, start) };
        Forecast {
            losses_winning: whole.losses_winning.map(|it| it * self.rout),
            losses_losing: whole.losses_losing.map(|it| it * self.rout),
            ..whole
        }
    }
}
