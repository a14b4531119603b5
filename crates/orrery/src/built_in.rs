//! Loads scenarios, using the defaults and the built-in scenarios that are compiled into the
//! binary.

use std::path::Path;

use orrery_galaxy::{Galaxy, Registry};
use orrery_model::ConfigError;
use orrery_scenario::{BadInput, Override, Scenario, Source};

use crate::arguments::ScenarioArgs;
use crate::output;

/// A file of the repository that is compiled into the binary.
pub(crate) struct EmbeddedFile {
    path: &'static str,
    pub text: &'static str,
}

impl EmbeddedFile {
    /// Returns the file's name without its folder.
    pub fn name(&self) -> &'static str {
        self.path.rsplit('/').next().unwrap_or(self.path)
    }

    fn to_source(&self) -> Source {
        Source::embedded(self.path, self.text)
    }
}

macro_rules! embed {
    ($path:expr) => {
        EmbeddedFile { path: $path, text: include_str!(concat!("../../../", $path)) }
    };
}

static DEFAULTS: [EmbeddedFile; 5] = [
    embed!("config/defaults.toml"),
    embed!("config/economy.toml"),
    embed!("config/politics.toml"),
    embed!("config/catalog.toml"),
    embed!("config/matchup.toml"),
];

/// The built-in scenarios, each with the name by which the command line knows it.
const SCENARIOS: [(&str, EmbeddedFile); 11] = [
    ("haven", embed!("scenarios/haven.toml")),
    ("frontier", embed!("scenarios/frontier.toml")),
    ("marches", embed!("scenarios/marches.toml")),
    ("traffic", embed!("scenarios/traffic.toml")),
    ("battle", embed!("scenarios/battle.toml")),
    ("duel", embed!("scenarios/duel.toml")),
    ("depot", embed!("scenarios/depot.toml")),
    ("foreman", embed!("scenarios/foreman.toml")),
    ("pursuit", embed!("scenarios/pursuit.toml")),
    ("skirmish", embed!("scenarios/skirmish.toml")),
    ("fleets", embed!("scenarios/fleets.toml")),
];

static TEMPLATE: [EmbeddedFile; 3] = [
    embed!("config/new/scenario.toml"),
    embed!("config/new/goods.csv"),
    embed!("config/new/recipes.csv"),
];

/// Returns the files that `new` writes: the template, and all the defaults except `defaults.toml`.
pub(crate) fn template() -> impl Iterator<Item = &'static EmbeddedFile> {
    TEMPLATE.iter().chain(&DEFAULTS[1..])
}

/// Reads the scenario that the options name, on top of the defaults.
pub(crate) fn load(options: &ScenarioArgs, registry: Registry) -> Result<Scenario, BadInput> {
    load_with(options, &[], registry)
}

/// Works like [`load`], and applies the overrides in `more` after those of the options.
pub(crate) fn load_with(
    options: &ScenarioArgs,
    more: &[Override],
    registry: Registry,
) -> Result<Scenario, BadInput> {
    let overrides = [&options.overrides(), more].concat();
    load_from(&options.scenario, options.map.as_deref(), &overrides, registry)
}

/// Reads a scenario's file, its folder or a built-in, on top of the defaults.
pub(crate) fn load_from(
    scenario: &Path,
    map: Option<&Path>,
    overrides: &[Override],
    registry: Registry,
) -> Result<Scenario, BadInput> {
    orrery_scenario::load(&layers(Some(scenario))?, folder_of(scenario), map, overrides, registry)
}

/// Works like [`load`], but without the limits that apply only to new worlds.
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

pub(crate) struct ScenarioIdentity {
    /// The short name that people are shown.
    pub name: String,
    /// A built-in's name or an absolute path, which finds the scenario again from any folder.
    pub id: String,
}

pub(crate) fn identify(scenario: &Path) -> ScenarioIdentity {
    let absolute = scenario.canonicalize().ok().filter(|_| !is_built_in(scenario));
    let id = absolute.as_deref().unwrap_or(scenario);
    ScenarioIdentity {
        name: id.file_stem().unwrap_or_default().display().to_string(),
        id: id.display().to_string(),
    }
}

/// Returns the folder to which the paths inside a scenario are relative.
fn folder_of(scenario: &Path) -> &Path {
    if scenario.is_dir() && !is_built_in(scenario) {
        scenario
    } else {
        scenario.parent().unwrap_or(Path::new(""))
    }
}

/// Loads a scenario's rules without generating its world, and prints their warnings. With no
/// scenario, it loads the defaults.
pub(crate) fn load_rules(
    scenario: Option<&Path>,
    overrides: &[Override],
    registry: Registry,
) -> Result<Galaxy, BadInput> {
    let mut layers = layers(scenario)?;
    // Nothing is run, so a file that holds only a catalog will do.
    layers.insert(0, Source::embedded("the defaults", "seed = 0\nlength = 0"));
    let folder = scenario.map_or(Path::new(""), folder_of);
    let rules = orrery_scenario::load_rules(&layers, folder, overrides, registry)?;
    output::warn_of(&rules.warnings);
    Ok(rules.galaxy)
}

/// Returns the sources to merge, in order: the defaults, and then the scenario if there is one.
fn layers(scenario: Option<&Path>) -> Result<Vec<Source>, BadInput> {
    let mut layers = Vec::from_iter(DEFAULTS.iter().map(EmbeddedFile::to_source));
    if let Some(scenario) = scenario {
        let find_built_in =
            |name: &str| Some(SCENARIOS.iter().find(|it| it.0 == name)?.1.to_source());
        layers.push(find_scenario(scenario)?.with_built_ins(find_built_in));
    }
    Ok(layers)
}

/// Reads the scenario that `path` names. A built-in wins over a file or a folder of the same name.
fn find_scenario(path: &Path) -> Result<Source, BadInput> {
    if let Some((_, file)) = SCENARIOS.iter().find(|(name, _)| path.as_os_str() == *name) {
        return Ok(file.to_source());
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
