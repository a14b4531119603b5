//! Finds the scenario files that `test` should run.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use orrery_scenario::{BadInput, Source};

/// Lists each test once, in the order of `paths`. The tests within a folder are sorted by name.
pub(super) fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>, BadInput> {
    let mut tests = Vec::new();
    for path in paths {
        if !path.is_dir() {
            tests.push(path.clone());
            continue;
        }
        let mut found = orrery_lab::files_under(path)?;
        found.retain(|it| it.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")));
        let found = without_parts(found);
        if found.is_empty() {
            return Err(BadInput::new(
                path.display(),
                "there is no scenario in it",
                "name a folder with .toml files",
            ));
        }
        tests.extend(found);
    }
    let mut seen = BTreeSet::new();
    tests.retain(|it| seen.insert(it.clone()));
    Ok(tests)
}

/// Leaves out each file that another file includes or extends, unless it has expectations of its own.
fn without_parts(files: Vec<PathBuf>) -> Vec<PathBuf> {
    let read = |file: &PathBuf| Source::read_scenario(file).and_then(|it| it.parse()).ok();
    let tables: Vec<Option<toml::Table>> = files.iter().map(read).collect();
    let mut parts = BTreeSet::new();
    for (file, table) in files.iter().zip(&tables) {
        let names = table.as_ref().and_then(|table| table.get("include")?.as_array());
        let extended = table.as_ref().and_then(|table| table.get("extends"));
        for name in names.into_iter().flatten().chain(extended).filter_map(toml::Value::as_str) {
            if let Ok(part) = file.with_file_name(name).canonicalize() {
                parts.insert(part);
            }
        }
    }
    // A file that cannot be read is kept, so that loading it reports the error. What that file
    // includes is unknown, so every file without a seed is then taken to be a part.
    let needs_seed = tables.iter().any(Option::is_none);
    let is_test = |file: &Path, table: &Option<toml::Table>| {
        let has = |key| table.as_ref().is_some_and(|it| it.contains_key(key));
        let is_part = file.canonicalize().is_ok_and(|it| parts.contains(&it));
        (!needs_seed || table.is_none() || has("seed")) && (has("expect") || !is_part)
    };
    let tests = files.iter().zip(&tables).filter(|(file, table)| is_test(file, table));
    tests.map(|(file, _)| file.clone()).collect()
}
