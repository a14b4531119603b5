//! Finds the files under a folder.

use std::path::{Path, PathBuf};

use orrery_scenario::BadInput;

const DEEPEST: usize = 8;

/// Sorted, and without hidden ones, which editors and archivers leave beside the real ones.
pub fn files_under(folder: &Path) -> Result<Vec<PathBuf>, BadInput> {
    let mut found = Vec::new();
    let mut folders = vec![(folder.to_owned(), 0)];
    while let Some((folder, depth)) = folders.pop() {
        let unreadable = |error| {
            let problem = format!("cannot read the folder: {error}");
            BadInput::new(folder.display(), problem, "check the path")
        };
        for entry in folder.read_dir().map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            match entry.path() {
                _ if entry.file_name().as_encoded_bytes().starts_with(b".") => {}
                path if !path.is_dir() => found.push(path),
                path => folders.extend((depth < DEEPEST).then_some((path, depth + 1))),
            }
        }
    }
    found.sort();
    Ok(found)
}
