//! The defaults and the scenarios that the binary carries.

use std::path::Path;

use orrery_galaxy::{Galaxy, Registry};
use orrery_model::Flaw;
use orrery_scenario::{BadInput, Override, Scenario, Source};

use crate::arguments::ScenarioOptions;

macro_rules! embed {
    ($($path:expr),+) => {
        (concat!($($path),+), include_str!(concat!("../../../", $($path),+)))
    };
}

const DEFAULTS: [(&str, &str); 2] = [embed!("config/defaults.toml"), embed!("config/catalog.toml")];

const SCENARIOS: [(&str, (&str, &str)); 4] = [
    ("frontier", embed!("scenarios/frontier.toml")),
    ("traffic", embed!("scenarios/traffic.toml")),
    ("battle", embed!("scenarios/battle.toml")),
    ("duel", embed!("scenarios/duel.toml")),
];

/// Reads the scenario that the options name, on top of the defaults.
pub(crate) fn load(options: &ScenarioOptions, registry: Registry) -> Result<Scenario, BadInput> {
    let layers = layers(Some(&options.scenario))?;
    let folder = options.scenario.parent().unwrap_or(Path::new(""));
    orrery_scenario::load(&layers, folder, options.map.as_deref(), &options.overrides(), registry)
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
    orrery_scenario::load_rules(&layers, overrides, registry)
}

fn layers(scenario: Option<&Path>) -> Result<Vec<Source>, BadInput> {
    let defaults = DEFAULTS.into_iter().map(|(name, text)| Ok(Source::embedded(name, text)));
    defaults.chain(scenario.map(find)).collect()
}

fn find(path: &Path) -> Result<Source, BadInput> {
    if let Some((_, (name, text))) = SCENARIOS.iter().find(|(name, _)| path.as_os_str() == *name) {
        return Ok(Source::embedded(name, text));
    }
    if path.exists() {
        return Source::read_scenario(path);
    }
    let names = SCENARIOS.map(|(name, _)| name);
    let with_extension = path.with_extension("toml");
    let fix = match Flaw::nearest(&path.to_string_lossy(), names.into_iter()) {
        _ if with_extension.is_file() => format!("did you mean `{}`?", with_extension.display()),
        Some(name) => format!("did you mean the built-in `{name}`?"),
        None => format!("check the path, or use a built-in: {}", names.join(", ")),
    };
    Err(BadInput::new(path.display(), "there is no such file or built-in scenario", fix))
}
