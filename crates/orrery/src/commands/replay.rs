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

use super::arena::{load_arena_scenario, print_outcome};
use crate::arguments::ReplayArgs;
use crate::error::CliError;
use crate::output::{self, OutputFile, counted};

/// The most failed replays of a folder that are named one by one.
const MAX_NAMED: usize = 20;

pub(crate) fn replay(options: &ReplayArgs, registry: Registry) -> Result<(), CliError> {
    let name = options.path.as_ref().or(options.store.as_ref()).expect("one is required");
    let path = Path::new(name);
    let is_match = options.store.is_none() && is_match(path);
    if !is_match && options.report.is_some() {
        return Err(BadInput::new(
            "--report",
            "only a match can be watched",
            "name one .replay file",
        )
        .into());
    }
    let scenarios =
        ScenarioCache { scenario: options.scenario.as_deref(), registry, loaded: Mutex::default() };
    if is_match {
        let replay = Replay::open(path)?;
        let report = options
            .report
            .as_ref()
            .map(|it| OutputFile::reserve("report", it, &[("replay", path)]));
        let record = replay.record.clone();
        let arena_scenario = scenarios.load_for(&replay)?;
        let outcome = verify_and_film(replay, &arena_scenario, report.transpose()?)?;
        output::remark(format_args!("all {} replay the same", counted(outcome.ticks, "tick")));
        print_outcome(&record, &outcome, options.json)
    } else if path.is_dir() {
        verify_folder(path, &scenarios, options.json)
    } else if options.scenario.is_some() {
        let problem = "a stored world replays on the content that it holds";
        Err(BadInput::new("--scenario", problem, "leave the option out").into())
    } else {
        world::replay(name, options.json, scenarios.registry)
    }
}

/// Returns whether `path` is a match's replay, going by its extension or else by its first byte.
fn is_match(path: &Path) -> bool {
    if path.is_dir() {
        return false;
    }
    if path.extension().is_some_and(|extension| extension == "replay") {
        return true;
    }
    let mut first = [0];
    path.is_file()
        && std::fs::File::open(path).and_then(|mut file| file.read_exact(&mut first)).is_ok()
        && first == *b"{"
}

/// Verifies a replay. If `report` is given, it also writes a page on which to watch the match.
pub(super) fn verify_and_film(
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
    if let Some((file, film)) = report.zip(film) {
        file.write(&film.to_page())?;
    }
    Ok(outcome)
}

/// Loads the scenarios that replays name, each only once.
struct ScenarioCache<'a> {
    /// The path from `--scenario`, which takes the place of the path that a replay names.
    scenario: Option<&'a Path>,
    registry: Registry,
    loaded: Mutex<BTreeMap<ScenarioKey, ArenaScenario>>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ScenarioKey {
    id: String,
    /// The keys that were set for the match, each with its value.
    set: Vec<(String, String)>,
}

impl ScenarioCache<'_> {
    fn load_for(&self, replay: &Replay) -> Result<ArenaScenario, BadInput> {
        let header = &replay.record.header;
        let place = replay.record.path.display();
        header.check_rules(&place)?;
        let origin = &header.scenario;
        let mut loaded = self.loaded.lock().expect("loading does not panic");
        let cache_key = ScenarioKey { id: origin.id.clone(), set: origin.set.clone() };
        if let Some(arena_scenario) = loaded.get(&cache_key) {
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
        Ok(loaded.entry(cache_key).or_insert(arena_scenario).clone())
    }
}

fn verify_folder(folder: &Path, scenarios: &ScenarioCache, as_json: bool) -> Result<(), CliError> {
    let paths = find_records(folder, false)?;
    let bar = output::counting_bar(paths.len());
    let check = |path: &Path| {
        let replay = Replay::open(path)?;
        let arena_scenario = scenarios.load_for(&replay)?;
        verify(replay, &arena_scenario, None)
    };
    let Ok::<_, std::convert::Infallible>(results) =
        orrery_lab::in_parallel(paths.len(), super::cores(), |it| {
            bar.inc(1);
            Ok(check(&paths[it]))
        });
    drop(bar);
    let mut ticks = 0;
    let mut failed = 0;
    let mut refused = 0;
    for (path, result) in paths.iter().zip(&results) {
        let mismatch = match result {
            Ok(outcome) => {
                ticks += outcome.ticks;
                continue;
            }
            Err(mismatch) => mismatch,
        };
        failed += 1;
        if matches!(mismatch, Mismatch::Refused(_)) {
            refused += 1;
        }
        if failed <= MAX_NAMED {
            print_mismatch(path, mismatch);
        }
    }

    let all = counted(paths.len(), "replay");
    if refused > 0 {
        let differing = failed - refused;
        return Err(CliError::Refused(format!(
            "of {all}, {refused} cannot be played and {differing} differ"
        )));
    }
    if failed > 0 {
        return Err(CliError::Negative(format!("{failed} of {all} differ")));
    }
    if as_json {
        return output::result(json!({"replays": paths.len(), "ticks": ticks}));
    }
    output::result(format_args!("{all}, {}: all the same", counted(ticks, "tick")))
}

fn print_mismatch(path: &Path, mismatch: &Mismatch) {
    match mismatch {
        Mismatch::Refused(why) => output::remark(why),
        differs => output::remark(format_args!("{}: {differs}", path.display())),
    }
}
