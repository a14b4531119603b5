//! Finds the files under a folder.

use std::path::{Path, PathBuf};

use orrery_scenario::BadInput;

const MAX_DEPTH: usize = 8;

/// Lists the files in a folder and its subfolders, sorted by path. Hidden files and folders are
/// left out, since editors and archivers leave them beside the real ones.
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
            if entry.file_name().as_encoded_bytes().starts_with(b".") {
                continue;
            }
            let path = entry.path();
            if !path.is_dir() {
                found.push(path);
            } else if depth < MAX_DEPTH {
                folders.push((path, depth + 1));
            }
        }
    }
    found.sort();
    Ok(found)
}
