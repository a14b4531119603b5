//! `arena`: matches and tournaments between brains, and the fit of the matchup model.

mod fit;
mod standings;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use orrery_arena::{
    ArenaScenario, Entrant, Folder, Header, MatchEnding, MatchOutcome, MatchRecord, Replay,
    ReplayHost, Share, Standings, Tournament, read_records,
};
use orrery_galaxy::Registry;
use orrery_model::ConfigError;
use orrery_scenario::{BadInput, Override};
use serde_json::json;

use super::replay::watch;
use crate::arguments::{self, ArenaCommand};
use crate::built_in;
use crate::error::CliError;
use crate::output::{self, OutputFile, counted};

const MAX_MATCHES: usize = 1_000_000;

pub(crate) fn arena(command: &ArenaCommand, registry: Registry) -> Result<(), CliError> {
    // A faulty brain panics in match after match. The first says where, and the results say the rest.
    let hook = std::panic::take_hook();
    let has_spoken = AtomicBool::new(false);
    std::panic::set_hook(Box::new(move |panic| {
        if !has_spoken.swap(true, Ordering::Relaxed) {
            hook(panic);
        }
    }));
    match command {
        ArenaCommand::Brains => output::result(Vec::from_iter(registry.brains()).join("\n")),
        ArenaCommand::Match(options) => play_match(options, registry),
        ArenaCommand::Tournament(options) => hold_tournament(options, registry),
        ArenaCommand::Ratings(options) => rate(options),
        ArenaCommand::Fit(options) => fit::fit(options, registry),
    }
}

/// `seed` stands in for the scenario's, which it then need not have.
pub(super) fn load_arena_scenario(
    path: &Path,
    overrides: &[Override],
    seed: Option<u64>,
    registry: Registry,
) -> Result<ArenaScenario, BadInput> {
    // The scenario's own brains never fly, and so need not be in this program.
    let usual_brain = |side| Override {
        option: "a match".into(),
        key: format!("factions.{side}.brain"),
        value: "doctrine.v1".into(),
    };
    let given = overrides.iter().cloned().chain(seed.map(arguments::seed_override));
    let all = Vec::from_iter(given.chain([0, 1].map(usual_brain)));
    let scenario = built_in::load_from(path, None, &all, registry)?;
    let set = overrides.iter().map(|it| (it.key.clone(), it.value.clone())).collect();
    let (name, id) = built_in::identify(path);
    ArenaScenario::of(scenario, name, id, set)
}

fn host() -> ReplayHost {
    let [release, revision] =
        [env!("CARGO_PKG_VERSION"), env!("ORRERY_REVISION")].map(String::from);
    let [os, arch] = [std::env::consts::OS, std::env::consts::ARCH].map(String::from);
    ReplayHost { release, revision, os, arch, program: orrery_lab::program_hash().into() }
}

fn check_brain(option: &str, brain: &str, registry: &Registry) -> Result<(), BadInput> {
    if registry.brains().any(|id| id == brain) {
        return Ok(());
    }
    let error = ConfigError::unknown("", "brain", brain, registry.brains().map(|it| it as &str));
    Err(BadInput::new(option, error.problem, error.fix))
}

fn reserve_report(
    path: Option<&Path>,
    arena_scenarios: &[ArenaScenario],
) -> Result<Option<OutputFile>, BadInput> {
    let taken = Vec::from_iter(
        arena_scenarios.iter().flat_map(|it| &it.files).map(|it| ("scenario", &**it)),
    );
    path.map(|path| OutputFile::reserve("report", path, &taken)).transpose()
}

fn play_match(options: &arguments::MatchArgs, registry: Registry) -> Result<(), CliError> {
    let Ok(sides) = <[Entrant; 2]>::try_from(options.brains.clone()) else {
        let problem = format!("a match is between two brains, not {}", options.brains.len());
        return Err(BadInput::new("--brains", problem, "write them as A,B").into());
    };
    if sides[0].name == sides[1].name && sides[0] != sides[1] {
        return Err(BadInput::new(
            "--brains",
            format!("two brains are called `{}`", sides[0].name),
            "rename one",
        )
        .into());
    }
    sides.iter().try_for_each(|it| check_brain("--brains", &it.brain, &registry))?;
    let arena_scenario = load_arena_scenario(
        &options.scenario,
        &options.changes.overrides(),
        options.seed,
        registry,
    )?;
    let folder = Folder::create(&options.out)?;
    let report = reserve_report(options.report.as_deref(), std::slice::from_ref(&arena_scenario))?;
    let header = Header::new(&arena_scenario.origin, arena_scenario.seed(), sides.clone(), &host());
    folder.check_fits(&header)?;
    let record =
        folder.play(&arena_scenario.with_brains([&sides[0].brain, &sides[1].brain])?, header)?;
    let outcome = record.result.as_ref();
    let outcome =
        outcome.map_err(|why| CliError::Negative(format!("the match failed, by {why}")))?;
    if let Some(file) = report {
        watch(Replay::open(&record.path)?, &arena_scenario, Some(file))?;
    }
    tell_outcome(&record, outcome, options.json)
}

pub(super) fn tell_outcome(
    record: &MatchRecord,
    outcome: &MatchOutcome,
    as_json: bool,
) -> Result<(), CliError> {
    let header = &record.header;
    let replay = record.path.display().to_string();
    let sides = header.sides.each_ref().map(|it| &it.name);
    if as_json {
        let mut result = json!({"scenario": header.scenario.name, "seed": header.seed, "sides": sides, "replay": replay});
        let fields = json!(outcome).as_object_mut().map(std::mem::take).unwrap_or_default();
        result.as_object_mut().expect("it is an object").extend(fields);
        return output::result(result);
    }
    let verdict = match outcome.winner {
        Some(side) => format!("{} beats {}", sides[side], sides[1 - side]),
        None => format!("{} draws with {}", sides[0], sides[1]),
    };
    let when = match outcome.ending {
        MatchEnding::Destruction => format!("after {:.1} s", outcome.seconds),
        MatchEnding::Time => "as the time runs out".into(),
    };
    let side = |it: usize| {
        let ships = counted(outcome.ships_left[it], "ship");
        let hull = outcome.points[it] * 100.0;
        format!("  {}: {ships} left, with {hull:.0}% of its hulls", sides[it])
    };
    output::result(format_args!(
        "{}, seed {}: {verdict} {when}\n{}\n{}\nreplay {replay}\ndigest {}",
        header.scenario.name,
        header.seed,
        side(0),
        side(1),
        outcome.digest
    ))
}

fn hold_tournament(
    options: &arguments::TournamentArgs,
    registry: Registry,
) -> Result<(), CliError> {
    let tournament = plan(options, &registry)?;
    let folder = Folder::create(&options.out)?;
    let report = reserve_report(options.shown.report.as_deref(), &tournament.arena_scenarios)?;
    let bar = output::counting_bar(tournament.matches());
    let threads = options.threads.unwrap_or_else(super::cores);
    let standings = tournament.run(&folder, threads, &|| bar.inc(1))?;
    drop(bar);
    // A part's standings are not the tournament's, and parts may share a folder.
    if options.of.is_none() {
        let path = options.out.join("standings.json");
        let text = json!(standings).to_string() + "\n";
        OutputFile::reserve("standings", &path, &[])?.write(&text)?;
    }
    standings::show(&standings, report, options.shown.json)
}

fn plan(options: &arguments::TournamentArgs, registry: &Registry) -> Result<Tournament, BadInput> {
    let entrants = options.brains.clone();
    let seeds = options.seeds.0.clone();
    for (index, Entrant { name, brain }) in entrants.iter().enumerate() {
        check_brain("--brains", brain, registry)?;
        if entrants[..index].iter().any(|it| it.name == *name) {
            let fix = format!("to play a brain against itself, name each: a={brain},b={brain}");
            return Err(BadInput::new("--brains", format!("duplicate brain `{name}`"), fix));
        }
    }
    let pairs = entrants.len() * (entrants.len() - 1);
    let share = Share { index: options.index.unwrap_or(0), of: options.of.unwrap_or(1) };
    let overrides = options.changes.overrides();
    let faults = [
        (pairs == 0, "--brains", "a tournament needs two brains or more", "write them as A,B"),
        (
            pairs > 2 && options.sprt.is_some(),
            "--sprt",
            "the test is between two brains",
            "enter only two",
        ),
        (share.index >= share.of, "--index", "there is no such part", "count them from 0"),
        (
            overrides.iter().any(|it| it.key == "seed"),
            "--set",
            "a tournament sets the seed itself",
            "use --seeds",
        ),
    ];
    if let Some((_, option, problem, fix)) = faults.into_iter().find(|it| it.0) {
        return Err(BadInput::new(option, problem, fix));
    }
    if pairs * seeds.len() * options.scenario.len() > MAX_MATCHES {
        let problem = format!("that is more than {MAX_MATCHES} matches");
        return Err(BadInput::new("--seeds", problem, "use fewer seeds, brains or scenarios"));
    }
    let mut arena_scenarios = Vec::<ArenaScenario>::new();
    for path in &options.scenario {
        let arena_scenario =
            load_arena_scenario(path, &overrides, Some(seeds[0]), registry.clone())?;
        if arena_scenarios.iter().any(|it| it.origin.name == arena_scenario.origin.name) {
            let problem = format!("two scenarios are called `{}`", arena_scenario.origin.name);
            return Err(BadInput::new("--scenario", problem, "rename one, or leave it out"));
        }
        arena_scenarios.push(arena_scenario);
    }
    Ok(Tournament { arena_scenarios, entrants, seeds, share, sprt: options.sprt, host: host() })
}

fn rate(options: &arguments::RatingsArgs) -> Result<(), CliError> {
    let report = reserve_report(options.shown.report.as_deref(), &[])?;
    let mut records = Vec::new();
    for folder in &options.folders {
        records.extend(read_records(folder)?);
    }
    standings::show(&Standings::of(records, None)?, report, options.shown.json)
}
