//! Which files of a folder are tests.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use orrery_scenario::{BadInput, Source};

const DEEPEST: usize = 8;

/// In the order given, and by name within a folder.
pub(super) fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>, BadInput> {
    let mut tests = Vec::new();
    for path in paths {
        if !path.is_dir() {
            tests.push(path.clone());
            continue;
        }
        let mut found = Vec::new();
        search(path, DEEPEST, &mut found)?;
        // What another file includes is a part of that test, unless it expects something itself.
        let parts = BTreeSet::from_iter(found.iter().flat_map(|it| included_by(it)));
        // A file that cannot be read may include any that has no seed.
        let entries = |file: &PathBuf| Source::read_scenario(file).and_then(|it| it.entries());
        if found.iter().any(|it| entries(it).is_err()) {
            found.retain(|it| {
                entries(it).ok().is_none_or(|all| all.iter().any(|it| it.0 == "seed"))
            });
        }
        found.retain(|it| {
            list_in(it, "expect").is_some()
                || !it.canonicalize().is_ok_and(|it| parts.contains(&it))
        });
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

fn search(folder: &Path, depth: usize, found: &mut Vec<PathBuf>) -> Result<(), BadInput> {
    let entries = std::fs::read_dir(folder)
        .and_then(|all| all.map(|it| Ok(it?.path())).collect::<Result<BTreeSet<_>, _>>());
    let entries = entries.map_err(|it| {
        BadInput::new(folder.display(), format!("cannot read the folder: {it}"), "check the path")
    })?;
    // Editors and archivers leave hidden files beside the real ones.
    for path in entries
        .into_iter()
        .filter(|it| !it.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b".")))
    {
        if path.is_dir() && depth > 0 {
            search(&path, depth - 1, found)?;
        } else if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml")) {
            found.push(path);
        }
    }
    Ok(())
}

/// A file that cannot be read is reported when it is loaded.
fn list_in(file: &Path, key: &str) -> Option<Vec<toml::Value>> {
    let entries = Source::read_scenario(file).and_then(|it| it.entries()).ok()?;
    entries.into_iter().find(|it| it.0 == key)?.1.as_array().cloned()
}

fn included_by(file: &Path) -> Vec<PathBuf> {
    let names = list_in(file, "include").unwrap_or_default();
    names.iter().filter_map(|it| file.with_file_name(it.as_str()?).canonicalize().ok()).collect()
}
