//! `arena`: matches and tournaments between brains, and the other verbs.

mod designs;
mod fights;
mod fit;
mod standings;
mod strategies;
mod watchdog;
mod workers;

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use orrery_arena::{
    ArenaScenario, Entrant, Folder, Header, MatchEnding, MatchOutcome, MatchRecord, Replay,
    ReplayForm, ReplayHost, Share, Standings, Tournament, read_records,
};
use orrery_galaxy::Registry;
use orrery_model::ConfigError;
use orrery_scenario::{BadInput, Override};
use serde_json::json;
use tracing::subscriber::NoSubscriber;
use watchdog::Watchdog;
use workers::WorkerPool;

use super::replay::verify_and_film;
use crate::arguments::{ArenaCommand, MatchArgs, RatingsArgs, TournamentArgs, seed_override};
use crate::built_in;
use crate::error::CliError;
use crate::output::{self, OutputFile, counted};

const MAX_MATCHES: usize = 1_000_000;

pub(crate) fn arena(command: &ArenaCommand, registry: Registry) -> Result<(), CliError> {
    print_only_the_first_panic();
    match command {
        ArenaCommand::Brains => output::result(Vec::from_iter(registry.brains()).join("\n")),
        ArenaCommand::Match(options) => play_match(options, registry),
        ArenaCommand::Tournament(options) => hold_tournament(options, registry),
        ArenaCommand::Ratings(options) => rate(options),
        ArenaCommand::Fit(options) => fit::fit(options, registry),
        ArenaCommand::Designs(options) => designs::designs(options, registry),
        ArenaCommand::Strategies(options) => strategies::strategies(options, registry),
    }
}

/// A faulty brain panics in match after match. The first panic shows where, and the results show
/// which matches failed.
fn print_only_the_first_panic() {
    let hook = std::panic::take_hook();
    let has_printed = AtomicBool::new(false);
    std::panic::set_hook(Box::new(move |panic| {
        if !has_printed.swap(true, Ordering::Relaxed) {
            hook(panic);
        }
    }));
}

/// Loads a scenario for matches. If `seed` is given, the scenario need not have a seed of its own.
pub(super) fn load_arena_scenario(
    path: &Path,
    overrides: &[Override],
    seed: Option<u64>,
    registry: Registry,
) -> Result<ArenaScenario, BadInput> {
    // The scenario's own brains never fly, and so need not be in this program.
    let default_brain = |side| Override {
        option: "a match".into(),
        key: format!("factions.{side}.brain"),
        value: "doctrine.v1".into(),
    };
    let given = overrides.iter().cloned().chain(seed.map(seed_override));
    let all = Vec::from_iter(given.chain([0, 1].map(default_brain)));
    let scenario = built_in::load_from(path, None, &all, registry)?;
    output::warn_of(&scenario.warnings);
    let set = overrides.iter().map(|it| (it.key.clone(), it.value.clone())).collect();
    let identity = built_in::identify(path);
    ArenaScenario::of(scenario, identity.name, identity.id, set)
}

/// Describes this program and this machine, for the header of a replay.
fn replay_host() -> ReplayHost {
    ReplayHost {
        release: env!("CARGO_PKG_VERSION").into(),
        revision: env!("ORRERY_REVISION").into(),
        os: std::env::consts::OS.into(),
        arch: std::env::consts::ARCH.into(),
        program: orrery_lab::program_hash().into(),
    }
}

/// Refuses a brain that is not registered. The error names `option`.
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

fn play_match(options: &MatchArgs, registry: Registry) -> Result<(), CliError> {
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
    if options.report.is_some() && options.playing.form() == ReplayForm::ResultOnly {
        return Err(BadInput::new(
            "--report",
            "the page is made from the replay",
            "leave out `--replays none`",
        )
        .into());
    }
    for side in &sides {
        check_brain("--brains", &side.brain, &registry)?;
    }
    let arena_scenario = load_arena_scenario(
        &options.scenario,
        &options.changes.overrides(),
        options.seed,
        registry,
    )?;
    let folder = Folder::create(&options.out, options.playing.form())?;
    let report = reserve_report(options.report.as_deref(), std::slice::from_ref(&arena_scenario))?;
    let header =
        Header::new(&arena_scenario.origin, arena_scenario.seed(), sides.clone(), &replay_host());
    folder.check_fits(&header)?;
    let record = match folder.find_played(&header)? {
        Some(record) => record,
        None => {
            let watchdog = Watchdog::for_command(options.playing.timeout);
            folder.play(
                &arena_scenario.with_brains([&sides[0].brain, &sides[1].brain])?,
                header,
                &|| watchdog.feed(),
            )?
        }
    };
    let outcome = record.result.as_ref();
    let outcome =
        outcome.map_err(|why| CliError::Negative(format!("the match failed, by {why}")))?;
    if let Some(file) = report {
        verify_and_film(Replay::open(&record.path)?, &arena_scenario, Some(file))?;
    }
    print_outcome(&record, outcome, options.json)
}

pub(super) fn print_outcome(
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
    let describe_side = |side: usize| {
        let ships = counted(outcome.ships_left[side], "ship");
        let hull = outcome.points[side] * 100.0;
        format!("  {}: {ships} left, with {hull:.0}% of its hulls", sides[side])
    };
    output::result(format_args!(
        "{}, seed {}: {verdict} {when}\n{}\n{}\nreplay {replay}\ndigest {}",
        header.scenario.name,
        header.seed,
        describe_side(0),
        describe_side(1),
        outcome.digest
    ))
}

fn hold_tournament(options: &TournamentArgs, registry: Registry) -> Result<(), CliError> {
    let plan = || plan_tournament(options, &registry);
    // A worker keeps quiet about the scenario, since the tournament's own process has given the warnings.
    let tournament = if options.worker {
        tracing::subscriber::with_default(NoSubscriber::new(), plan)
    } else {
        plan()
    }?;
    let folder = Folder::create(&options.out, options.playing.form())?;
    if options.worker {
        return workers::serve(&tournament, &folder, options.playing.timeout);
    }
    let report = reserve_report(options.shown.report.as_deref(), &tournament.arena_scenarios)?;
    let bar = output::counting_bar(tournament.matches());
    let threads = options.threads.unwrap_or_else(super::cores);
    let pool = WorkerPool::new(&folder, options.playing.timeout);
    let standings =
        tournament.run(&folder, threads, &|job, header| pool.play(job, header), &|| bar.inc(1))?;
    drop(bar);
    // One part of a tournament writes no standings: they would be incomplete, and other parts may
    // share the folder.
    if options.of.is_none() {
        let path = options.out.join("standings.json");
        let text = json!(standings).to_string() + "\n";
        OutputFile::reserve("standings", &path, &[])?.write(&text)?;
    }
    standings::show(&standings, report, options.shown.json)
}

/// Checks the options of a tournament, and loads its scenarios.
fn plan_tournament(options: &TournamentArgs, registry: &Registry) -> Result<Tournament, BadInput> {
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
    if pairs == 0 {
        let problem = "a tournament needs two brains or more";
        return Err(BadInput::new("--brains", problem, "write them as A,B"));
    }
    if pairs > 2 && options.sprt.is_some() {
        return Err(BadInput::new("--sprt", "the test is between two brains", "enter only two"));
    }
    if share.index >= share.of {
        return Err(BadInput::new("--index", "there is no such part", "count them from 0"));
    }
    if overrides.iter().any(|it| it.key == "seed") {
        return Err(BadInput::new("--set", "a tournament sets the seed itself", "use --seeds"));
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
    Ok(Tournament {
        arena_scenarios,
        entrants,
        seeds,
        share,
        sprt: options.sprt,
        host: replay_host(),
    })
}

fn rate(options: &RatingsArgs) -> Result<(), CliError> {
    let report = reserve_report(options.shown.report.as_deref(), &[])?;
    let mut records = Vec::new();
    for folder in &options.folders {
        records.extend(read_records(folder)?);
    }
    standings::show(&Standings::of(records, None)?, report, options.shown.json)
}
