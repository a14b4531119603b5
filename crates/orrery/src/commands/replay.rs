//! `replay`: plays a match, a folder of them or a stored world again, and compares.

mod world;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;
use std::sync::Mutex;

use orrery_arena::{ArenaScenario, Film, MatchOutcome, Mismatch, Replay, find_records, verify};
use orrery_galaxy::Registry;
use orrery_scenario::{BadInput, Override};
use serde_json::json;

use super::arena::{load_arena_scenario, tell_outcome};
use crate::arguments;
use crate::error::CliError;
use crate::output::{self, OutputFile, counted};

/// Of the replays in a folder that fail, so many are named.
const MAX_NAMED: usize = 20;

pub(crate) fn replay(options: &arguments::ReplayArgs, registry: Registry) -> Result<(), CliError> {
    let name = options.path.as_ref().or(options.store.as_ref()).expect("one is required");
    let path = Path::new(name);
    let is_match = options.store.is_none() && is_match(Path::new(name));
    if !is_match && options.report.is_some() {
        return Err(BadInput::new(
            "--report",
            "only a match can be watched",
            "name one .replay file",
        )
        .into());
    }
    let arena_scenarios = ArenaScenarios {
        scenario: options.scenario.as_deref(),
        registry,
        loaded: Mutex::default(),
    };
    if is_match {
        let replay = Replay::open(path)?;
        let report = options
            .report
            .as_ref()
            .map(|it| OutputFile::reserve("report", it, &[("replay", path)]));
        let record = replay.record.clone();
        let arena_scenario = arena_scenarios.of(&replay)?;
        let outcome = watch(replay, &arena_scenario, report.transpose()?)?;
        output::remark(format_args!("all {} replay the same", counted(outcome.ticks, "tick")));
        tell_outcome(&record, &outcome, options.json)
    } else if path.is_dir() {
        verify_folder(path, &arena_scenarios, options.json)
    } else if options.scenario.is_some() {
        let problem = "a stored world replays on the content that it holds";
        Err(BadInput::new("--scenario", problem, "leave the option out").into())
    } else {
        world::replay(name, options.json, arena_scenarios.registry)
    }
}

fn is_match(path: &Path) -> bool {
    let begins_as_json = || {
        let mut first = [0];
        std::fs::File::open(path).and_then(|mut it| it.read_exact(&mut first)).is_ok()
            && first == *b"{"
    };
    !path.is_dir()
        && (path.extension().is_some_and(|it| it == "replay") || path.is_file() && begins_as_json())
}

/// Verifies a replay, and films it if there is a file for that.
pub(super) fn watch(
    replay: Replay,
    arena_scenario: &ArenaScenario,
    report: Option<OutputFile>,
) -> Result<MatchOutcome, CliError> {
    let mut film = report.as_ref().map(|_| Film::of(&replay.record));
    let outcome =
        verify(replay, arena_scenario, film.as_mut()).map_err(|mismatch| match mismatch {
            Mismatch::Refused(why) => CliError::BadInput(why),
            differs => CliError::Negative(differs.to_string()),
        })?;
    report.zip(film).map(|(file, film)| file.write(&film.to_page())).transpose()?;
    Ok(outcome)
}

/// Loads each scenario once.
struct ArenaScenarios<'a> {
    /// Takes the place of the one that a replay names.
    scenario: Option<&'a Path>,
    registry: Registry,
    loaded: Mutex<BTreeMap<Recipe, ArenaScenario>>,
}

/// A scenario's id, and the keys that were set.
type Recipe = (String, Vec<(String, String)>);

impl ArenaScenarios<'_> {
    fn of(&self, replay: &Replay) -> Result<ArenaScenario, BadInput> {
        let header = &replay.record.header;
        let place = replay.record.path.display();
        header.check_rules(&place)?;
        let origin = &header.scenario;
        let mut loaded = self.loaded.lock().expect("loading does not panic");
        let recipe = (origin.id.clone(), origin.set.clone());
        if let Some(arena_scenario) = loaded.get(&recipe) {
            return Ok(arena_scenario.clone());
        }
        let path = self.scenario.unwrap_or(Path::new(&origin.id));
        if path.is_absolute() && !path.exists() {
            let problem = format!("its scenario, {}, is not there", path.display());
            return Err(BadInput::new(place, problem, "say where it is, with --scenario"));
        }
        let set = origin.set.iter().cloned();
        let set = set.map(|(key, value)| Override {
            option: format!("{place}, which sets {key}"),
            key,
            value,
        });
        let arena_scenario =
            load_arena_scenario(path, &Vec::from_iter(set), Some(0), self.registry.clone())?;
        Ok(loaded.entry(recipe).or_insert(arena_scenario).clone())
    }
}

fn verify_folder(
    folder: &Path,
    arena_scenarios: &ArenaScenarios,
    as_json: bool,
) -> Result<(), CliError> {
    let paths = find_records(folder, false)?;
    let bar = output::counting_bar(paths.len());
    let check = |path: &Path| {
        let replay = Replay::open(path)?;
        let arena_scenario = arena_scenarios.of(&replay)?;
        verify(replay, &arena_scenario, None)
    };
    let Ok::<_, std::convert::Infallible>(results) =
        orrery_lab::in_parallel(paths.len(), super::cores(), |it| {
            bar.inc(1);
            Ok(check(&paths[it]))
        });
    drop(bar);
    let faults = Vec::from_iter(
        paths.iter().zip(&results).filter_map(|(path, it)| Some((path, it.as_ref().err()?))),
    );
    for (path, fault) in faults.iter().take(MAX_NAMED) {
        match fault {
            Mismatch::Refused(why) => output::remark(why),
            differs => output::remark(format_args!("{}: {differs}", path.display())),
        }
    }
    let all = counted(paths.len(), "replay");
    let ticks = results.iter().flatten().map(|it| it.ticks).sum::<u64>();
    match faults.iter().filter(|it| matches!(it.1, Mismatch::Refused(_))).count() {
        _ if faults.is_empty() && as_json => {
            output::result(json!({"replays": paths.len(), "ticks": ticks}))
        }
        _ if faults.is_empty() => {
            output::result(format_args!("{all}, {}: all the same", counted(ticks, "tick")))
        }
        0 => Err(CliError::Negative(format!("{} of {all} differ", faults.len()))),
        refused => Err(CliError::Refused(format!(
            "of {all}, {refused} cannot be played and {} differ",
            faults.len() - refused
        ))),
    }
}
