//! Which files of a folder are tests.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use orrery_scenario::{BadInput, Source};

/// In the order given, and by name within a folder.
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

/// What another file includes is a part of that test, unless it expects something itself.
fn without_parts(files: Vec<PathBuf>) -> Vec<PathBuf> {
    let read = |file: &PathBuf| Source::read_scenario(file).and_then(|it| it.parse()).ok();
    let tables: Vec<Option<toml::Table>> = files.iter().map(read).collect();
    let included = files.iter().zip(&tables).flat_map(|(file, table)| {
        let names = table.iter().filter_map(|it| it.get("include")?.as_array()).flatten();
        names.filter_map(|it| file.with_file_name(it.as_str()?).canonicalize().ok())
    });
    let parts = BTreeSet::from_iter(included);
    // A file that cannot be read is reported when it is loaded. It may include any that has no seed.
    let needs_seed = tables.iter().any(Option::is_none);
    let is_test = |file: &Path, table: &Option<toml::Table>| {
        let has = |key| table.as_ref().is_some_and(|it| it.contains_key(key));
        let is_part = file.canonicalize().is_ok_and(|it| parts.contains(&it));
        (!needs_seed || table.is_none() || has("seed")) && (has("expect") || !is_part)
    };
    let tests = files.iter().zip(&tables).filter(|(file, table)| is_test(file, table));
    tests.map(|(file, _)| file.clone()).collect()
}
