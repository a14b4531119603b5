//! `arena strategies`: runs a galaxy on each seed with the strategies in each order, and rates them.

use std::convert::Infallible;

use orrery_arena::{Entrant, SeatedRun, Seating, StrategyStandings};
use orrery_galaxy::{Registry, Settings};
use orrery_lab::{Trial, in_parallel};
use orrery_model::ConfigError;
use orrery_scenario::{BadInput, Override};
use serde_json::json;

use crate::arguments::{StrategiesArgs, SweepArgs, seed_override};
use crate::built_in;
use crate::commands::sweep::{ResultCache, format_interval};
use crate::error::CliError;
use crate::output::{self, OutputFile, counted};

pub(super) fn strategies(options: &StrategiesArgs, registry: Registry) -> Result<(), CliError> {
    let entrants = &options.strategies;
    let seeds = &options.seeds.0;
    let load = |seed: u64, seats: Vec<Override>| {
        let overrides = [options.changes.overrides(), seats, vec![seed_override(seed)]].concat();
        built_in::load_from(&options.scenario, None, &overrides, registry.clone())
    };
    let first = load(seeds[0], Vec::new())?;
    // The scenario need give the entrants to no faction, since they are seated here.
    let is_of_entrant = |warning: &String| {
        entrants.iter().any(|it| warning.ends_with(&format!("the strategy `{}`", it.brain)))
    };
    output::warn_of(&Vec::from_iter(
        first.warnings.iter().filter(|it| !is_of_entrant(it)).cloned(),
    ));
    let settings = first.galaxy.settings();
    check(options, settings)?;
    let seating = Seating {
        entrants: entrants.iter().map(|it| it.name.clone()).collect(),
        seats: settings.factions.iter().map(|it| it.name.to_string()).collect(),
    };
    let taken = Vec::from_iter(first.files.iter().map(|file| ("scenario", &**file)));
    let report = options
        .shown
        .report
        .as_deref()
        .map(|path| OutputFile::reserve("report", path, &taken))
        .transpose()?;
    let cache = options.out.as_deref().map(|it| ResultCache::open(it, &registry)).transpose()?;

    let bar = output::counting_bar(seeds.len() * entrants.len());
    let run = |job: usize| {
        let seed = seeds[job / entrants.len()];
        let rotation = job % entrants.len();
        let seat = |seat| Override {
            option: "--strategies".into(),
            key: format!("factions.{seat}.strategy"),
            value: toml::Value::from(&*entrants[seating.entrant_at(seat, rotation)].brain)
                .to_string(),
        };
        let scenario = load(seed, (0..seating.seats.len()).map(seat).collect())
            .map_err(|error| error.to_string());
        let trial = scenario.and_then(|scenario| match &cache {
            Some(cache) => cache.find_or_run(scenario, &|_| {}),
            None => Trial::run(scenario, &|_| {}),
        });
        bar.inc(1);
        Ok::<_, Infallible>(SeatedRun { seed, rotation, trial })
    };
    let Ok(runs) = in_parallel(
        seeds.len() * entrants.len(),
        options.threads.unwrap_or_else(crate::commands::cores),
        run,
    );
    drop(bar);

    let standings = seating.rate(options.scenario.display().to_string(), runs);
    output::result(if options.shown.json {
        json!(standings).to_string()
    } else {
        table(&standings)
    })?;
    report.map(|file| file.write(&standings.to_page())).transpose()?;
    cache.map(ResultCache::close).transpose()?;
    let failed = &standings.figures.failed;
    let Some(first) = failed.first() else { return Ok(()) };
    Err(CliError::Negative(format!(
        "{} failed, and their seeds count in no figure. Seed {}: {}",
        counted(failed.len(), "run"),
        first.seed,
        first.why
    )))
}

fn check(options: &StrategiesArgs, settings: &Settings) -> Result<(), BadInput> {
    let entrants = &options.strategies;
    if entrants.len() < 2 {
        return Err(BadInput::new(
            "--strategies",
            "there must be two strategies or more",
            "write them as A,B",
        ));
    }
    for (index, Entrant { name, brain: strategy }) in entrants.iter().enumerate() {
        if !settings.strategies.contains_key(&**strategy) {
            let error = ConfigError::unknown(
                "",
                "strategy",
                strategy,
                settings.strategies.keys().map(|it| &**it),
            );
            return Err(BadInput::new("--strategies", error.problem, error.fix));
        }
        if entrants[..index].iter().any(|it| it.name == *name) {
            let fix =
                format!("to play a strategy against itself, name each: a={strategy},b={strategy}");
            return Err(BadInput::new("--strategies", format!("duplicate strategy `{name}`"), fix));
        }
    }
    if settings.factions.len() < 2 || settings.economy.ships == 0 {
        let problem = "strategies need an economy, and two factions or more";
        return Err(BadInput::new(
            options.scenario.display(),
            problem,
            "set `economy.ships`, or use the built-in `marches`",
        ));
    }
    if options.changes.overrides().iter().any(|it| it.key == "seed") {
        return Err(BadInput::new("--set", "the arena sets the seed itself", "use --seeds"));
    }
    if options.seeds.0.len() * entrants.len() > SweepArgs::MAX_RUNS {
        return Err(BadInput::new(
            "--seeds",
            format!("that is more than {} runs", SweepArgs::MAX_RUNS),
            "use fewer seeds or strategies",
        ));
    }
    Ok(())
}

fn table(standings: &StrategyStandings) -> String {
    let mut rows = vec![["", "Elo", "95%", "success", "character"].map(String::from).to_vec()];
    for standing in &standings.ratings {
        let mut row = vec![standing.name.clone()];
        row.extend(super::standings::rating_cells(standing.rating));
        row.extend([standing.success, standing.character].map(format_interval));
        rows.push(row);
    }
    let figures = &standings.figures;
    format!(
        "{}, {}: a success of 1 is an equal share.\n\n{}",
        figures.scenario,
        counted(figures.seeds.len(), "seed"),
        output::columns(&rows)
    )
}
