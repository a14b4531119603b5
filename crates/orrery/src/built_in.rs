//! The defaults and the scenarios that the binary carries.

use std::path::Path;

use orrery_galaxy::{Galaxy, Registry};
use orrery_model::ConfigError;
use orrery_scenario::{BadInput, Override, Scenario, Source};

use crate::arguments::ScenarioArgs;

macro_rules! embed {
    ($($path:expr),+) => {
        (concat!($($path),+), include_str!(concat!("../../../", $($path),+)))
    };
}

const DEFAULTS: [(&str, &str); 5] = [
    embed!("config/defaults.toml"),
    embed!("config/economy.toml"),
    embed!("config/politics.toml"),
    embed!("config/catalog.toml"),
    embed!("config/matchup.toml"),
];

const SCENARIOS: [(&str, (&str, &str)); 8] = [
    ("frontier", embed!("scenarios/frontier.toml")),
    ("traffic", embed!("scenarios/traffic.toml")),
    ("battle", embed!("scenarios/battle.toml")),
    ("duel", embed!("scenarios/duel.toml")),
    ("depot", embed!("scenarios/depot.toml")),
    ("pursuit", embed!("scenarios/pursuit.toml")),
    ("skirmish", embed!("scenarios/skirmish.toml")),
    ("fleets", embed!("scenarios/fleets.toml")),
];

/// What `new` writes, besides copies of all the defaults but the first.
const TEMPLATE: [(&str, &str); 3] = [
    embed!("config/new/scenario.toml"),
    embed!("config/new/goods.csv"),
    embed!("config/new/recipes.csv"),
];

/// Each file's name and text.
pub(crate) fn template() -> impl Iterator<Item = (&'static str, &'static str)> {
    TEMPLATE
        .iter()
        .chain(&DEFAULTS[1..])
        .map(|&(path, text)| (path.rsplit('/').next().unwrap_or(path), text))
}

/// Reads the scenario that the options name, on top of the defaults.
pub(crate) fn load(options: &ScenarioArgs, registry: Registry) -> Result<Scenario, BadInput> {
    load_with(options, &[], registry)
}

/// `more` come after the options' own.
pub(crate) fn load_with(
    options: &ScenarioArgs,
    more: &[Override],
    registry: Registry,
) -> Result<Scenario, BadInput> {
    let overrides = [&options.overrides(), more].concat();
    load_from(&options.scenario, options.map.as_deref(), &overrides, registry)
}

pub(crate) fn load_from(
    scenario: &Path,
    map: Option<&Path>,
    overrides: &[Override],
    registry: Registry,
) -> Result<Scenario, BadInput> {
    orrery_scenario::load(&layers(Some(scenario))?, folder_of(scenario), map, overrides, registry)
}

/// As [`load`], but without the limits that apply only to new worlds.
pub(crate) fn load_for_stored_world(
    options: &ScenarioArgs,
    registry: Registry,
) -> Result<Scenario, BadInput> {
    let layers = layers(Some(&options.scenario))?;
    let folder = folder_of(&options.scenario);
    let map = options.map.as_deref();
    orrery_scenario::load_for_stored_world(&layers, folder, map, &options.overrides(), registry)
}

fn is_built_in(scenario: &Path) -> bool {
    SCENARIOS.iter().any(|(name, _)| scenario.as_os_str() == *name)
}

/// A scenario's short name, and what finds it again from any folder.
pub(crate) fn identify(scenario: &Path) -> (String, String) {
    let whole = scenario.canonicalize().ok().filter(|_| !is_built_in(scenario));
    let id = whole.as_deref().unwrap_or(scenario);
    (id.file_stem().unwrap_or_default().display().to_string(), id.display().to_string())
}

fn folder_of(scenario: &Path) -> &Path {
    if scenario.is_dir() && !is_built_in(scenario) {
        scenario
    } else {
        scenario.parent().unwrap_or(Path::new(""))
    }
}

/// The rules alone, of a scenario or else of the defaults.
pub(crate) fn load_rules(
    scenario: Option<&Path>,
    overrides: &[Override],
    registry: Registry,
) -> Result<Galaxy, BadInput> {
    let mut layers = layers(scenario)?;
    // Nothing is run, so a file that holds only a catalog will do.
    layers.insert(0, Source::embedded("the defaults", "seed = 0\nlength = 0"));
    let folder = scenario.map_or(Path::new(""), folder_of);
    orrery_scenario::load_rules(&layers, folder, overrides, registry)
}

fn layers(scenario: Option<&Path>) -> Result<Vec<Source>, BadInput> {
    let defaults = DEFAULTS.into_iter().map(|(name, text)| Ok(Source::embedded(name, text)));
    defaults.chain(scenario.map(find)).collect()
}

fn find(path: &Path) -> Result<Source, BadInput> {
    if let Some((_, (name, text))) = SCENARIOS.iter().find(|(name, _)| path.as_os_str() == *name) {
        return Ok(Source::embedded(name, text));
    }
    if path.is_dir() {
        return Source::read_scenario(&path.join("scenario.toml"));
    }
    if path.exists() {
        return Source::read_scenario(path);
    }
    let names = SCENARIOS.map(|(name, _)| name);
    let with_extension = path.with_extension("toml");
    let fix = match ConfigError::nearest(&path.to_string_lossy(), names.into_iter()) {
        _ if with_extension.is_file() => format!("did you mean `{}`?", with_extension.display()),
        Some(name) => format!("did you mean the built-in `{name}`?"),
        None => format!("check the path, or use a built-in: {}", names.join(", ")),
    };
    Err(BadInput::new(path.display(), "there is no such file or built-in scenario", fix))
}
