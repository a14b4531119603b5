//! Fits the matchup model to fights in the arena, and tries it on others.

mod accuracy;
mod fights;
mod flown;
mod log;
mod regression;

use std::path::Path;

pub use accuracy::{Accuracy, Errors};
use fights::Fight;
pub use fights::FitPlan;
pub use flown::Residuals;
use log::Log;
use orrery_galaxy::{Galaxy, RULES};
use orrery_model::Name;
use orrery_scenario::BadInput;
use orrery_zone::{Combatant, Fitted, Force, Forecast, Matchup};
use regression::{Family, regress};
use serde::Serialize;

use crate::{ArenaScenario, Error};

const DOUBT: std::ops::Range<f64> = 0.03..0.97;

/// Each side's ships.
type Lines = [Vec<Name>; 2];

#[derive(Serialize)]
pub struct Fit {
    pub model: Matchup,
    /// How many it was fitted on, live ones included.
    pub fights: usize,
    pub held_out: Accuracy,
    pub live: Option<Residuals>,
}

impl Fit {
    /// Flies the fights that the folder lacks. `events` are files with live fights to add.
    pub fn run(
        arena_scenario: &ArenaScenario,
        plan: &FitPlan,
        folder: &Path,
        events: &[std::path::PathBuf],
        threads: usize,
        progress: &(dyn Fn() + Sync),
    ) -> Result<Fit, Error> {
        let galaxy = &arena_scenario.galaxy;
        let mut model = blank(galaxy, plan)?;
        let (live, residuals) = flown::read(events, &plan.designs)?;
        let mut draw = plan.draw(arena_scenario)?;
        let log = Log::open(arena_scenario, &plan.brain, folder)?;
        let mut training =
            log.fly(draw.training(plan.fights.div_ceil(2), |_| true)?, threads, progress)?;
        fit(&mut model, &training, galaxy);
        // A foregone fight teaches little, so the other half are those that the first leaves in doubt.
        let is_in_doubt = |lines: &Lines| {
            DOUBT.contains(&model.forecast(&forces(&model, galaxy, lines)).first_wins)
        };
        let doubtful = draw
            .training(plan.fights / 2, is_in_doubt)
            .or_else(|_| draw.training(plan.fights / 2, |_| true))?;
        training.extend(log.fly(doubtful, threads, progress)?.into_iter().chain(live));
        fit(&mut model, &training, galaxy);
        let held_out =
            Accuracy::of(&model, galaxy, &training, &log.fly(draw.held_out(), threads, progress)?);
        Ok(Fit { model, fights: training.len(), held_out, live: residuals })
    }

    /// A file for a scenario to include.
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

/// One that is no more than the square law.
fn blank(galaxy: &Galaxy, plan: &FitPlan) -> Result<Matchup, BadInput> {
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

/// New ships of these designs.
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

/// The chance of winning comes first, since the rest is fitted to the edge that it finds.
fn fit(model: &mut Matchup, fights: &[Fight], galaxy: &Galaxy) {
    let all = Vec::from_iter(fights.iter().map(|it| (forces(model, galaxy, &it.lines), it)));
    type Numbers = fn(&mut Matchup) -> Vec<&mut f64>;
    type Reading = fn(&Forecast, &Fight) -> Option<[f64; 2]>;
    let parts: [(Numbers, Family, Reading); 4] = [
        (strength_numbers, Family::Share, |it, fight| Some([it.first_wins, fight.score])),
        (
            |it| it.winner_losses.iter_mut().collect(),
            Family::Share,
            |it, fight| fight.winner().map(|side| [it.losses_winning[side], fight.losses[side]]),
        ),
        (
            |it| it.loser_losses.iter_mut().collect(),
            Family::Share,
            |it, fight| {
                fight.winner().map(|side| [it.losses_losing[1 - side], fight.losses[1 - side]])
            },
        ),
        (
            |it| it.seconds.iter_mut().collect(),
            Family::Plain,
            |it, fight| Some([it.seconds, fight.seconds].map(libm::log)),
        ),
    ];
    for (numbers, family, read) in parts {
        regress(model, numbers, family, |model| {
            all.iter().filter_map(|(forces, fight)| read(&model.forecast(forces), fight)).collect()
        });
        // So that the file is short, and holds just what was tried.
        for it in numbers(model) {
            *it = (*it * 1e4).round() / 1e4;
        }
    }
}

fn strength_numbers(model: &mut Matchup) -> Vec<&mut f64> {
    let designs = model.designs.iter_mut().flat_map(|it| {
        let rows = it.beside.iter_mut().flatten().chain(&mut it.against);
        rows.chain([&mut it.toughness, &mut it.certainty])
    });
    designs.chain(&mut model.certainty).collect()
}
