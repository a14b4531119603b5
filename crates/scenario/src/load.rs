//! From files and options to a galaxy at tick 0.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use orrery_galaxy::Registry;
use orrery_galaxy::{Galaxy, Settings, generate};
use orrery_kernel::{Digest, Snapshot};
use orrery_model::ConfigError;

use crate::document::Document;
use crate::expectation::UncheckedExpectations;
use crate::limits::{self, Limits};
use crate::map::{Hints, chains};
use crate::{
    ArenaSettings, BadInput, Expectation, Map, Measure, Override, Source, TestSettings, spreadsheet,
};

const MAX_INCLUDED: usize = 100;
/// Parsed TOML takes many times the memory of its text.
const MAX_INCLUDED_MIB: usize = 32;

/// A scenario that has been loaded and checked.
pub struct Scenario {
    pub galaxy: Galaxy,
    /// The world at tick 0.
    pub start: Snapshot<Galaxy>,
    pub measures: BTreeMap<String, Measure>,
    pub arena: ArenaSettings,
    pub expectations: Vec<Expectation>,
    pub test: TestSettings,
    /// The scenario's own file, the files that it includes, and its map's tables.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
    /// A digest of all that the user gave, except the length. Stores know their world by it, so
    /// the way that it is worked out must never change.
    pub origin: Digest,
    /// This is false if the scenario was loaded by [`load_for_stored_world`].
    pub is_within_limits: bool,
}

/// Loads a scenario for a new world.
///
/// `layers` are the defaults, then the scenario, whose own paths start from `folder`.
/// `map` takes the place of any that the scenario names.
pub fn load(
    layers: &[Source],
    folder: &Path,
    map: Option<&Path>,
    overrides: &[Override],
    registry: Registry,
) -> Result<Scenario, BadInput> {
    load_within(Limits::Enforced, layers, folder, map, overrides, registry)
}

/// Loads a scenario like [`load`], but without the limits behind [`BadInput::is_past_limit`]. It is
/// for going on with a world that an earlier release founded, and must not be used to found one.
pub fn load_for_stored_world(
    layers: &[Source],
    folder: &Path,
    map: Option<&Path>,
    overrides: &[Override],
    registry: Registry,
) -> Result<Scenario, BadInput> {
    load_within(Limits::Waived, layers, folder, map, overrides, registry)
}

fn load_within(
    limits: Limits,
    layers: &[Source],
    folder: &Path,
    map: Option<&Path>,
    overrides: &[Override],
    registry: Registry,
) -> Result<Scenario, BadInput> {
    let mut warnings = Vec::new();
    let all = with_included(layers, folder, overrides, limits, &mut warnings)?;
    let mut document = Document::merge(&all, overrides)?;
    let (galaxy, Sections { hints, measures, arena, expectations, test }) =
        read(&mut document, registry, limits)?;
    let settings = galaxy.settings();
    let expectations = expectations.check(settings.length, &document)?;
    let mut files =
        Vec::from_iter(all.iter().filter(|it| !it.is_embedded).map(|it| PathBuf::from(&it.name)));
    let named = hints.folder.as_ref().map(|named| folder.join(named));
    let atlas = match map.or(named.as_deref()) {
        Some(folder) => {
            if document.is_overridden("galaxy.zones") {
                warnings.push("the number of zones is ignored, since the map sets it".to_owned());
            }
            let map = Map::import(folder, &hints, limits)?;
            warnings.extend(map.warnings);
            files.extend(map.files);
            map.atlas
        }
        None if !hints.chains.is_empty() => {
            chains::atlas_of(&hints.chains).map_err(|it| document.blame(it))?
        }
        None => {
            generate(settings.seed, settings.zones_to_generate(), settings.galaxy.gates_per_zone)
        }
    };
    let given =
        overrides.iter().filter(|set| set.key != "length").map(|set| (&set.key, &set.value));
    let imported = (map.is_some() || named.is_some()).then(|| atlas.fingerprint());
    let own = all[layers.len().saturating_sub(1)..].iter().map(Source::identity);
    let origin = Digest::of(&(Vec::from_iter(own), Vec::from_iter(given), imported));
    let start = galaxy.found(atlas).map_err(|mut error| {
        // The galaxy is too small for something. Blame the number of zones if the user set that,
        // and did not set the key that the error names.
        if imported.is_none()
            && document.is_overridden("galaxy.zones")
            && !document.is_overridden(&error.key)
        {
            error.key = "galaxy.zones".into();
        }
        document.blame(error)
    })?;
    enforce(limits, &document, || limits::check_founded(settings, &start.shared.chart))?;
    warnings.extend(galaxy.lints(&start.shared.chart));
    Ok(Scenario {
        galaxy,
        start,
        measures,
        arena,
        expectations,
        test,
        files,
        warnings,
        origin,
        is_within_limits: limits == Limits::Enforced,
    })
}

/// Loads and checks the rules of a scenario, without its map or its ships.
pub fn load_rules(
    layers: &[Source],
    folder: &Path,
    overrides: &[Override],
    registry: Registry,
) -> Result<Galaxy, BadInput> {
    let all = with_included(layers, folder, overrides, Limits::Enforced, &mut Vec::new())?;
    let mut document = Document::merge(&all, overrides)?;
    let (galaxy, _) = read(&mut document, registry, Limits::Enforced)?;
    Ok(galaxy)
}

/// Runs the check of a limit, unless the limits are waived.
fn enforce(
    limits: Limits,
    document: &Document<'_>,
    check: impl FnOnce() -> Result<(), ConfigError>,
) -> Result<(), BadInput> {
    match limits {
        Limits::Enforced => check().map_err(|error| document.blame(error).past_limit()),
        Limits::Waived => Ok(()),
    }
}

/// Returns `layers`, with the files that the scenario includes put just before the scenario.
fn with_included(
    layers: &[Source],
    folder: &Path,
    overrides: &[Override],
    limits: Limits,
    warnings: &mut Vec<String>,
) -> Result<Vec<Source>, BadInput> {
    // Only the options that set `include` apply yet, since the others may reach into lists that
    // only an included file has.
    let own = Vec::from_iter(
        overrides.iter().filter(|it| it.key.split('.').next() == Some("include")).cloned(),
    );
    let mut document = Document::merge(layers, &own)?;
    let paths: Vec<PathBuf> = document.take("include")?;
    let mut all = layers.to_vec();
    if paths.len() > MAX_INCLUDED {
        let problem = format!("{} files are included", paths.len());
        return Err(document.blame(ConfigError::new(
            "include",
            problem,
            format!("include at most {MAX_INCLUDED}"),
        )));
    }
    let mut included_bytes = 0;
    for (index, path) in paths.iter().enumerate() {
        let mut source = Source::read_scenario(&folder.join(path))?;
        included_bytes += source.text.len();
        if included_bytes > limits.of(MAX_INCLUDED_MIB << 20) {
            let problem =
                format!("the included files pass the limit of {MAX_INCLUDED_MIB} MiB in all");
            let error =
                ConfigError::new(format!("include.{index}"), problem, "remove what is not needed");
            return Err(document.blame(error).past_limit());
        }
        if !path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")) {
            source = spreadsheet::to_toml(source, limits, warnings)?;
        } else if source.parse()?.contains_key("include") {
            return Err(BadInput::new(
                source.name,
                "an included file includes others",
                "list them all in the scenario",
            ));
        }
        all.insert(all.len() - 1, source);
    }
    Ok(all)
}

/// What a scenario has besides the galaxy's settings.
struct Sections {
    hints: Hints,
    measures: BTreeMap<String, Measure>,
    arena: ArenaSettings,
    expectations: UncheckedExpectations,
    test: TestSettings,
}

/// Reads and checks the galaxy's settings and the other sections.
fn read(
    document: &mut Document<'_>,
    registry: Registry,
    limits: Limits,
) -> Result<(Galaxy, Sections), BadInput> {
    enforce(limits, document, || limits::check_written(document.table()))?;
    let sections = Sections {
        hints: document.take("map")?,
        measures: document.take("measures")?,
        arena: document.take("arena")?,
        expectations: UncheckedExpectations::take(document)?,
        test: document.take("test")?,
    };
    document.take::<Vec<PathBuf>>("include")?;
    document.inherit("strategies", "balanced");
    let settings: Settings = document.read_rest()?;
    enforce(limits, document, || settings.catalog.check_size())?;
    let galaxy = Galaxy::new(settings, registry).map_err(|error| document.blame(error))?;
    enforce(limits, document, || limits::check_settings(galaxy.settings()))?;
    for (name, measure) in &sections.measures {
        measure
            .check(&format!("measures.{name}"), &galaxy)
            .map_err(|error| document.blame(error))?;
    }
    Ok((galaxy, sections))
}

/// Loads a map without a scenario. Only `map.*` keys can be overridden.
pub fn load_map(folder: &Path, overrides: &[Override]) -> Result<Map, BadInput> {
    if let Some(other) = overrides.iter().find(|set| !set.key.starts_with("map.")) {
        let problem = "only the map's keys apply here";
        return Err(BadInput::new(&other.option, problem, "use a key such as `map.from`"));
    }
    Map::import(folder, &Document::merge(&[], overrides)?.take("map")?, Limits::Enforced)
}
