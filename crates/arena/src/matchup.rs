//! Fits the matchup model to fights in the arena, and tries it on others.

mod accuracy;
mod fight;
mod fitting;
mod live_fights;
mod log;
mod network;
mod regression;
mod sampler;

use std::path::{Path, PathBuf};

pub use accuracy::{Accuracy, Errors};
pub(crate) use fight::{Fight, Lines};
use fitting::{blank_model, fit};
pub use live_fights::Residuals;
pub(crate) use log::FightLog;
pub use log::Flying;
use orrery_galaxy::Galaxy;
use orrery_model::Name;
use orrery_scenario::BadInput;
use orrery_zone::{Combatant, Matchup};
use sampler::FightSampler;
pub use sampler::FitPlan;
use serde::Serialize;

use crate::field::FightSetup;
use crate::{Error, Field};

/// A fight is in doubt if the first side's chance of winning lies in this range.
const IN_DOUBT: std::ops::Range<f64> = 0.03..0.97;
/// Of the fights of a fit, one in this many is against unarmed ships.
const FIGHTS_PER_HUNT: usize = 20;

/// A fitted matchup model, and how well it predicts.
#[derive(Serialize)]
pub struct Fit {
    pub model: Matchup,
    /// How many fights the model was fitted on, live ones included.
    pub fights: usize,
    /// How the model did from each start, on fights that it was not fitted on.
    pub held_out: Vec<Accuracy>,
    /// How the earlier predictions of the live fights did, if any events were given.
    pub live: Option<Residuals>,
}

impl Fit {
    /// Flies the fights that the folder lacks, and fits the model to them.
    /// `events` are files of events, whose live fights are added to the fit.
    pub fn run(
        field: &Field,
        plan: &FitPlan,
        folder: &Path,
        events: &[PathBuf],
        flying: Flying,
    ) -> Result<Fit, Error> {
        if !(1..=Matchup::MAX_DESIGNS).contains(&plan.designs.len()) {
            let problem = format!("there are {} designs to fit", plan.designs.len());
            return Err(BadInput::new(
                "--designs",
                problem,
                format!("name 1 to {}", Matchup::MAX_DESIGNS),
            )
            .into());
        }
        field.check_warships(&plan.designs)?;
        let mut model = blank_model(&plan.designs, field);
        let (live, residuals) = live_fights::read(events, &model, field)?;
        let mut sampler = FightSampler::new(plan, field)?;
        let log = FightLog::open(field, Some(folder), flying)?;
        let mut training = log.fly(&sampler.hunts(plan.fights / FIGHTS_PER_HUNT))?;
        training.extend(log.fly(&sampler.battles(plan.fights.div_ceil(3), |_| true)?)?);
        fit(&mut model, &training, field, flying.on_second);
        // A fight with a foregone result teaches little, so the rest are those that the model of the
        // first fights leaves in doubt.
        let is_in_doubt = |setup: &FightSetup| {
            (flying.on_second)();
            let forces = setup.lines.each_ref().map(|line| {
                model.muster(&combatants(&field.galaxy, line)).expect("its designs are the model's")
            });
            model.forecast(&forces, setup.start).is_some_and(|it| IN_DOUBT.contains(&it.first_wins))
        };
        let rest = plan.fights - training.len();
        let doubtful =
            sampler.battles(rest, is_in_doubt).or_else(|_| sampler.battles(rest, |_| true))?;
        training.extend(log.fly(&doubtful)?.into_iter().chain(live));
        fit(&mut model, &training, field, flying.on_second);
        model.correction =
            network::fit_correction(&model, &training, plan.max_ships, field, flying)?;
        let held_out = Accuracy::by_start(
            &model,
            field,
            &training,
            &log.fly(&sampler.held_out())?,
            plan.repeats,
        );
        Ok(Fit { model, fights: training.len(), held_out, live: residuals })
    }

    /// Writes the model as a file for a scenario to include.
    pub fn to_toml(&self) -> String {
        let nest =
            |key: &str, value| toml::Value::from(toml::Table::from_iter([(key.to_owned(), value)]));
        let model = toml::Value::try_from(&self.model).expect("a model is TOML");
        let text = toml::to_string(&nest("fights", nest("matchup", model))).expect("it is a table");
        format!(
            "# Written by `orrery arena fit`, from {} fights. It settles fights off screen.\n\n{text}",
            self.fights
        )
    }
}

/// Describes an undamaged ship of each design in `line`, as a predictor sees it.
pub fn combatants(galaxy: &Galaxy, line: &[Name]) -> Vec<Combatant> {
    let enlist = |design: &Name| {
        let rating = &galaxy.designs().get(design).rating;
        Combatant {
            design: design.clone(),
            damage_hp_s: rating.damage_hp_s,
            endurance_hp: rating.endurance_hp,
        }
    };
    line.iter().map(enlist).collect()
}
