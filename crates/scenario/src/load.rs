//! From files and options to a galaxy at tick 0.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use orrery_galaxy::Registry;
use orrery_galaxy::{Galaxy, generate_with_rim};
use orrery_kernel::{Digest, Snapshot};
use orrery_model::{Atlas, ConfigError};

use crate::bad_input::sanitise;
use crate::document::Document;
use crate::expectation::UncheckedExpectations;
use crate::layers::{Links, with_included};
use crate::limits::{self, Limits};
use crate::lints::unused::Changes;
use crate::lints::{Lint, twins};
use crate::map::{Hints, chains};
use crate::scripts::Scripts;
use crate::warnings::MAX_SHOWN;
use crate::{ArenaSettings, BadInput, Expectation, Map, Measure, Override, Source, TestSettings};

/// A scenario that has been loaded and checked.
pub struct Scenario {
    pub galaxy: Galaxy,
    /// The world at tick 0.
    pub start: Snapshot<Galaxy>,
    pub measures: BTreeMap<String, Measure>,
    pub arena: ArenaSettings,
    pub expectations: Vec<Expectation>,
    pub test: TestSettings,
    /// The scenario's own file, the files that it includes, its scripts and its map's tables.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
    /// A digest of all that the user gave, except the length. Stores know their world by it, so
    /// the way that it is worked out must never change.
    pub origin: Digest,
    /// This is false if the scenario was loaded by [`load_for_stored_world`].
    pub is_within_limits: bool,
}

/// A scenario's rules, without its map or its ships.
pub struct Rules {
    pub galaxy: Galaxy,
    pub warnings: Vec<String>,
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
    enforce(limits, &document, || limits::check_written(document.table()))?;
    let hints: Hints = document.take("map")?;
    let named = hints.folder.as_ref().map(|named| folder.join(named));
    let map_folder = map.or(named.as_deref());
    let imported_map = map_folder.map(|it| Map::import(it, &hints, limits)).transpose()?;
    if let Some(map) = &imported_map {
        map.claims.add_to(&mut document)?;
    }
    let (galaxy, Sections { measures, arena, expectations, test, scripts }) =
        read(&mut document, folder, registry, limits)?;
    let settings = galaxy.settings();
    let defaults = Document::merge(&layers[..layers.len().saturating_sub(1)], &[])?;
    let changes = Changes { given: document.table(), defaults: defaults.table(), settings };
    let mut lints = twins::find(document.table());
    // A twin is seldom used, and one warning about it is enough.
    let twin_paths = BTreeSet::from_iter(lints.iter().map(|it| it.path.clone()));
    lints.extend(changes.find_unused().into_iter().filter(|it| !twin_paths.contains(&it.path)));
    let expectations = expectations.check(settings.length, &document)?;
    let mut files =
        Vec::from_iter(all.iter().filter(|it| !it.is_embedded).map(|it| PathBuf::from(&it.name)));
    files.extend(scripts.files());
    let has_chains = !hints.chains.is_empty();
    if (map_folder.is_some() || has_chains) && document.is_overridden("galaxy.zones") {
        warnings.push("the number of zones is ignored, since the map sets it".to_owned());
    }
    if named.is_some() && has_chains {
        let message = "`map.chains` has no effect, since `map.folder` is set".to_owned();
        lints.push(Lint::new("map", "chains", message));
    }
    let atlas = match imported_map {
        Some(map) => {
            warnings.extend(map.warnings);
            files.extend(map.files);
            map.atlas
        }
        None if has_chains => {
            lints.extend(twins::find_in_chains(&hints.chains));
            chains::atlas_of(&hints.chains).map_err(|it| document.blame(it))?
        }
        None => {
            let galaxy = &settings.galaxy;
            generate_with_rim(
                settings.seed,
                settings.zones_to_generate(),
                galaxy.gates_per_zone,
                galaxy.added_zones,
            )
        }
    };
    lints.extend(lint_measures(&measures, &galaxy, &atlas));
    let given =
        overrides.iter().filter(|set| set.key != "length").map(|set| (&set.key, &set.value));
    let imported = (map.is_some() || named.is_some()).then(|| atlas.fingerprint());
    let own =
        all[layers.len().saturating_sub(1)..].iter().map(Source::identity).chain(scripts.texts());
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
    warnings.extend(document.added_stores());
    warnings.extend(document.place_lints(&lints));
    warnings.extend(galaxy.lints(&start.shared.chart));
    Ok(Scenario {
        galaxy,
        start,
        measures,
        arena,
        expectations,
        test,
        files,
        warnings: warnings.iter().map(sanitise).collect(),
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
) -> Result<Rules, BadInput> {
    let mut warnings = Vec::new();
    let all = with_included(layers, folder, overrides, Limits::Enforced, &mut warnings)?;
    let mut document = Document::merge(&all, overrides)?;
    enforce(Limits::Enforced, &document, || limits::check_written(document.table()))?;
    document.take::<Hints>("map")?;
    let (galaxy, _) = read(&mut document, folder, registry, Limits::Enforced)?;
    warnings.extend(document.added_stores());
    warnings.extend(document.place_lints(&twins::find(document.table())));
    Ok(Rules { galaxy, warnings: warnings.iter().map(sanitise).collect() })
}

/// Finds the measures that ask for a name which this galaxy lacks. That is no error, since another
/// seed's galaxy may have it.
fn lint_measures(
    measures: &BTreeMap<String, Measure>,
    galaxy: &Galaxy,
    atlas: &Atlas,
) -> Vec<Lint> {
    let lint = |(name, measure): (&String, &Measure)| {
        let ConfigError { key, problem, fix } = measure.check_names(galaxy, atlas).err()?;
        let message = format!("the measure `{name}` counts nothing: {problem} for `{key}`; {fix}");
        Some(Lint::new("measures", name, message))
    };
    // Each suggestion searches all the systems' names.
    measures.iter().filter_map(lint).take(MAX_SHOWN).collect()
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

/// What a scenario has besides the galaxy's settings.
struct Sections {
    measures: BTreeMap<String, Measure>,
    arena: ArenaSettings,
    expectations: UncheckedExpectations,
    test: TestSettings,
    scripts: Scripts,
}

/// Reads and checks the galaxy's settings and the other sections.
fn read(
    document: &mut Document<'_>,
    folder: &Path,
    registry: Registry,
    limits: Limits,
) -> Result<(Galaxy, Sections), BadInput> {
    let mut sections = Sections {
        measures: document.take("measures")?,
        arena: document.take("arena")?,
        expectations: UncheckedExpectations::take(document)?,
        test: document.take("test")?,
        scripts: Scripts::default(),
    };
    Links::take(document)?;
    let mut settings = document.read_settings()?;
    sections.scripts = Scripts::read_into(&mut settings, folder, document)?;
    enforce(limits, document, || settings.catalog.check_size())?;
    let galaxy =
        Galaxy::new(settings, registry).map_err(|error| sections.scripts.blame(error, document))?;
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
