//! A scenario means what it says: each input is taken as meant, or named in a message.

mod names;
mod options;
mod sheets;

use std::path::{Path, PathBuf};

use orrery_galaxy::Registry;
use orrery_scenario::{Override, Scenario, Source, load};

fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// A scenario that has loaded.
struct Loaded {
    scenario: Scenario,
    /// The warnings, with files named without their folder.
    warnings: Vec<String>,
}

impl Loaded {
    /// Returns a setting as JSON, by a path such as `catalog/goods/ore/price`.
    fn setting(&self, path: &str) -> serde_json::Value {
        let settings = serde_json::to_value(self.scenario.galaxy.settings()).unwrap();
        settings.pointer(&format!("/{path}")).cloned().unwrap_or_default()
    }

    /// Checks that there is one warning for each of `starts`, and that it begins so.
    #[track_caller]
    fn assert_warns(&self, starts: &[&str]) {
        let fits = self.warnings.iter().zip(starts).all(|(it, start)| it.starts_with(start));
        assert!(fits && self.warnings.len() == starts.len(), "{:#?}", self.warnings);
    }
}

/// Loads a scenario's file over the defaults. Each of `options` is a `KEY=VALUE` for `--set`.
fn load_file(path: &Path, options: &[&str]) -> Result<Loaded, String> {
    let default = |name| {
        let file = format!("config/{name}.toml");
        Source::embedded(&file, &std::fs::read_to_string(repository().join(&file)).unwrap())
    };
    let mut layers =
        Vec::from(["defaults", "economy", "politics", "catalog", "matchup"].map(default));
    layers.push(Source::read_scenario(path).unwrap());
    let overrides = Vec::from_iter(options.iter().map(|option| {
        let (key, value) = option.split_once('=').unwrap();
        Override { option: format!("--set {key}"), key: key.into(), value: value.into() }
    }));
    let folder = path.parent().unwrap();
    let shorten = |text: &str| text.replace(&format!("{}/", folder.display()), "");
    let scenario = load(&layers, folder, None, &overrides, Registry::default())
        .map_err(|error| shorten(&error.to_string()))?;
    let warnings = scenario.warnings.iter().map(|it| shorten(it)).collect();
    Ok(Loaded { scenario, warnings })
}

/// Loads `text` as `my.toml`, from its line 3 on. It may include `sheet` as `x.csv`.
fn load_text(text: &str, sheet: &str, options: &[&str]) -> Result<Loaded, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my.toml");
    std::fs::write(&path, format!("seed = 1\nlength = 60\n{text}")).unwrap();
    std::fs::write(folder.path().join("x.csv"), sheet).unwrap();
    load_file(&path, options)
}
