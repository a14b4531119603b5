//! Fits the matchup model to fights in the arena, and tries it on others.

mod accuracy;
mod fights;
mod live_fights;
mod log;
mod regression;

use std::path::Path;

pub use accuracy::{Accuracy, Errors};
use fights::Fight;
pub use fights::FitPlan;
pub use live_fights::Residuals;
use log::FightLog;
use orrery_galaxy::{Galaxy, RULES};
use orrery_model::Name;
use orrery_scenario::BadInput;
use orrery_zone::{Combatant, Fitted, Force, Forecast, Matchup};
use regression::{Family, regress};
use serde::Serialize;

use crate::{ArenaScenario, Error};

/// A fight is in doubt if the first side's chance of winning lies in this range.
const IN_DOUBT: std::ops::Range<f64> = 0.03..0.97;

/// The design of each ship on each side.
type Lines = [Vec<Name>; 2];

/// A fitted matchup model, and how well it predicts.
#[derive(Serialize)]
pub struct Fit {
    pub model: Matchup,
    /// How many fights the model was fitted on, live ones included.
    pub fights: usize,
    /// How the model did on fights that it was not fitted on.
    pub held_out: Accuracy,
    /// How the earlier predictions of the live fights did, if any events were given.
    pub live: Option<Residuals>,
}

impl Fit {
    /// Flies the fights that the folder lacks, and fits the model to them.
    /// `events` are files of events, whose live fights are added to the fit.
    pub fn run(
        scenario: &ArenaScenario,
        plan: &FitPlan,
        folder: &Path,
        events: &[std::path::PathBuf],
        threads: usize,
        progress: &(dyn Fn() + Sync),
    ) -> Result<Fit, Error> {
        let galaxy = &scenario.galaxy;
        let mut model = blank_model(galaxy, plan)?;
        let (live, residuals) = live_fights::read(events, &plan.designs)?;
        let mut sampler = plan.sampler(scenario)?;
        let log = FightLog::open(scenario, &plan.brain, folder)?;
        let mut training =
            log.fly(sampler.training(plan.fights.div_ceil(2), |_| true)?, threads, progress)?;
        fit(&mut model, &training, galaxy);
        // A fight with a foregone result teaches little, so the second half of the fights are
        // those that the model of the first half leaves in doubt.
        let is_in_doubt = |lines: &Lines| {
            IN_DOUBT.contains(&model.forecast(&forces(&model, galaxy, lines)).first_wins)
        };
        let doubtful = sampler
            .training(plan.fights / 2, is_in_doubt)
            .or_else(|_| sampler.training(plan.fights / 2, |_| true))?;
        training.extend(log.fly(doubtful, threads, progress)?.into_iter().chain(live));
        fit(&mut model, &training, galaxy);
        let held_out = Accuracy::of(
            &model,
            galaxy,
            &training,
            &log.fly(sampler.held_out(), threads, progress)?,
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

/// Makes a model whose numbers are all zero, which is no more than Lanchester's square law.
fn blank_model(galaxy: &Galaxy, plan: &FitPlan) -> Result<Matchup, BadInput> {
    let refuse = |problem: String, fix: String| BadInput::new("--designs", problem, fix);
    if !(1..=Matchup::MAX_DESIGNS).contains(&plan.designs.len()) {
        let problem = format!("there are {} designs to fit", plan.designs.len());
        return Err(refuse(problem, format!("name 1 to {}", Matchup::MAX_DESIGNS)));
    }
    let mut designs = Vec::<Fitted>::new();
    for name in &plan.designs {
        let design = galaxy.designs().find("", name).map_err(|it| refuse(it.problem, it.fix))?;
        if !design.rating.is_armed() || designs.iter().any(|it| it.name == *name) {
            return Err(refuse(
                format!("`{name}` is unarmed, or is named twice"),
                "leave it out".into(),
            ));
        }
        let fingerprint = galaxy.settings().catalog.combat_fingerprint(name).expect("it was found");
        let against = vec![0.0; plan.designs.len()];
        designs.push(Fitted {
            name: name.clone(),
            fingerprint,
            toughness: 0.0,
            beside: vec![against.clone(); designs.len() + 1],
            against,
            certainty: 0.0,
        });
    }
    Ok(Matchup {
        version: Matchup::VERSION,
        brain: plan.brain.as_str().into(),
        rules: RULES,
        certainty: [0.0; 2],
        winner_losses: [0.0; 3],
        loser_losses: [0.0; 3],
        seconds: [0.0; 4],
        designs,
    })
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

fn forces(model: &Matchup, galaxy: &Galaxy, lines: &Lines) -> [Force; 2] {
    let muster = |line: &Vec<Name>| model.muster(&combatants(galaxy, line));
    lines.each_ref().map(|line| muster(line).expect("its designs are the model's"))
}

/// A group of the model's numbers that are fitted together.
struct ModelPart {
    parameters: fn(&mut Matchup) -> Vec<&mut f64>,
    family: Family,
    /// Gives the predicted value and the seen one, or `None` if the fight has no such value.
    compare: fn(&Forecast, &Fight) -> Option<[f64; 2]>,
}

/// Fits each part of the model in turn. The chance of winning comes first, since the other parts
/// are fitted to the edge that it finds.
fn fit(model: &mut Matchup, fights: &[Fight], galaxy: &Galaxy) {
    let all = Vec::from_iter(fights.iter().map(|it| (forces(model, galaxy, &it.lines), it)));
    let parts = [
        ModelPart {
            parameters: strength_parameters,
            family: Family::Binomial,
            compare: |forecast, fight| Some([forecast.first_wins, fight.score]),
        },
        ModelPart {
            parameters: |model| model.winner_losses.iter_mut().collect(),
            family: Family::Binomial,
            compare: |forecast, fight| {
                let winner = fight.winner()?;
                Some([forecast.losses_winning[winner], fight.losses[winner]])
            },
        },
        ModelPart {
            parameters: |model| model.loser_losses.iter_mut().collect(),
            family: Family::Binomial,
            compare: |forecast, fight| {
                let loser = 1 - fight.winner()?;
                Some([forecast.losses_losing[loser], fight.losses[loser]])
            },
        },
        ModelPart {
            parameters: |model| model.seconds.iter_mut().collect(),
            family: Family::Gaussian,
            compare: |forecast, fight| Some([forecast.seconds, fight.seconds].map(libm::log)),
        },
    ];
    for ModelPart { parameters, family, compare } in parts {
        regress(model, parameters, family, |model| {
            all.iter()
                .filter_map(|(forces, fight)| compare(&model.forecast(forces), fight))
                .collect()
        });
        // Rounding now keeps the file short, and makes the model that is tried the one that is written.
        for parameter in parameters(model) {
            *parameter = (*parameter * 1e4).round() / 1e4;
        }
    }
}

/// Lists the numbers that decide the chance of winning.
fn strength_parameters(model: &mut Matchup) -> Vec<&mut f64> {
    let designs = model.designs.iter_mut().flat_map(|it| {
        let rows = it.beside.iter_mut().flatten().chain(&mut it.against);
        rows.chain([&mut it.toughness, &mut it.certainty])
    });
    designs.chain(&mut model.certainty).collect()
}
