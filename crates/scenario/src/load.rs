//! From files and options to a galaxy at tick 0.

use std::path::Path;

use orrery_galaxy::Registry;
use orrery_galaxy::{Galaxy, Settings, generate};
use orrery_kernel::{Digest, Snapshot};

use crate::document::Document;
use crate::map::Hints;
use crate::{BadInput, Map, Override, Source};

pub struct Scenario {
    pub galaxy: Galaxy,
    pub start: Snapshot<Galaxy>,
    pub warnings: Vec<String>,
    /// Of all that the user gave, but the length. Frozen: stores know their world by it.
    pub origin: Digest,
}

/// `layers` are the defaults, then the scenario, whose own paths start from `folder`.
/// `map` takes the place of any that the scenario names.
pub fn load(
    layers: &[Source],
    folder: &Path,
    map: Option<&Path>,
    overrides: &[Override],
    registry: Registry,
) -> Result<Scenario, BadInput> {
    let mut document = Document::merge(layers, overrides)?;
    let (galaxy, hints) = read(&mut document, registry)?;
    let (settings, mut warnings) = (galaxy.settings(), Vec::new());
    let named = hints.folder.as_ref().map(|named| folder.join(named));
    let atlas = match map.or(named.as_deref()) {
        Some(folder) => {
            if document.is_overridden("galaxy.zones") {
                warnings.push("the number of zones is ignored, since the map sets it".to_owned());
            }
            let map = Map::import(folder, &hints)?;
            warnings.extend(map.warnings);
            map.atlas
        }
        None => {
            generate(settings.seed, settings.zones_to_generate(), settings.galaxy.gates_per_zone)
        }
    };
    let given =
        overrides.iter().filter(|set| set.key != "length").map(|set| (&set.key, &set.value));
    let imported = (map.is_some() || named.is_some()).then(|| atlas.fingerprint());
    let origin =
        Digest::of(&(layers.last().map(Source::identity), Vec::from_iter(given), imported));
    let start = galaxy.found(atlas).map_err(|mut flaw| {
        // The galaxy is too small for something. Point at whichever of the two the user set.
        if imported.is_none()
            && document.is_overridden("galaxy.zones")
            && !document.is_overridden(&flaw.key)
        {
            flaw.key = "galaxy.zones".into();
        }
        document.blame(flaw)
    })?;
    Ok(Scenario { galaxy, start, warnings, origin })
}

/// The checked rules of a scenario, without its map or its ships.
pub fn load_rules(
    layers: &[Source],
    overrides: &[Override],
    registry: Registry,
) -> Result<Galaxy, BadInput> {
    Ok(read(&mut Document::merge(layers, overrides)?, registry)?.0)
}

fn read(document: &mut Document<'_>, registry: Registry) -> Result<(Galaxy, Hints), BadInput> {
    let hints: Hints = document.take("map")?;
    let settings: Settings = document.read_rest()?;
    Ok((Galaxy::new(settings, registry).map_err(|flaw| document.blame(flaw))?, hints))
}

/// A map alone. Only `map.*` keys can be overridden.
pub fn load_map(folder: &Path, overrides: &[Override]) -> Result<Map, BadInput> {
    if let Some(other) = overrides.iter().find(|set| !set.key.starts_with("map.")) {
        let problem = "only the map's keys apply here";
        return Err(BadInput::new(&other.option, problem, "use a key such as `map.from`"));
    }
    Map::import(folder, &Document::merge(&[], overrides)?.take("map")?)
}
