//! Decides which file in a map's folder is the table of systems, and which the table of gates.

use std::path::{Path, PathBuf};

use super::Hints;
use crate::BadInput;
use crate::table::fold;

const EXTENSIONS: [&str; 5] = ["csv", "tsv", "tab", "txt", "xlsx"];
const GATE_WORDS: [&str; 7] = ["jump", "gate", "link", "edge", "connection", "lane", "route"];
const SYSTEM_WORDS: [&str; 6] = ["system", "star", "node", "zone", "sector", "vertices"];
/// These names are preferred, the first most, in a folder that holds a whole database's tables.
const BEST_NAMES: [&str; 8] = [
    "mapsolarsystems",
    "mapsolarsystemjumps",
    "solarsystems",
    "solarsystemjumps",
    "systems",
    "gates",
    "jumps",
    "stargates",
];

pub(super) struct Files {
    /// A map may be a list of gates alone.
    pub systems: Option<PathBuf>,
    pub gates: PathBuf,
    /// Whether the files' names gave no clue, so that the two may be the other way round.
    pub guessed: bool,
}

pub(super) fn find(folder: &Path, hints: &Hints) -> Result<Files, BadInput> {
    let mut tables = list(folder)?;
    let hinted = |name: &Option<String>| name.as_ref().map(|name| folder.join(name));
    let is_gates = |stem: &str| GATE_WORDS.iter().any(|word| stem.contains(word));
    let is_systems = |stem: &str| SYSTEM_WORDS.iter().any(|word| stem.contains(word));
    let gates = hinted(&hints.gates).or_else(|| pick(&tables, is_gates));
    let systems = hinted(&hints.systems)
        .or_else(|| pick(&tables, |stem| is_systems(stem) && !is_gates(stem)));
    let seen: Vec<_> = tables.iter().map(|path| name_of(path)).collect();
    tables.retain(|path| ![&systems, &gates].iter().any(|known| known.as_ref() == Some(path)));
    let files = |systems, gates, guessed| Ok(Files { systems: Some(systems), gates, guessed });
    match (systems, gates, &tables[..]) {
        (Some(systems), Some(gates), _) => files(systems, gates, false),
        (Some(systems), None, [other]) => files(systems, other.clone(), false),
        (None, Some(gates), [other]) => files(other.clone(), gates, false),
        (None, None, [first, second]) => files(first.clone(), second.clone(), true),
        (None, Some(gates), []) => Ok(Files { systems: None, gates, guessed: false }),
        _ if seen.len() < 2 => {
            let found = seen.first().map_or("none".to_owned(), |only| format!("only {only}"));
            let problem = format!("a map needs a table of gates; found {found}");
            let fix =
                "save it in this folder as gates.csv, and any table of systems as systems.csv";
            Err(BadInput::new(folder.display(), problem, fix))
        }
        _ => {
            let problem = format!("cannot tell the systems and the gates in {}", seen.join(", "));
            let fix = "name them with --set map.systems=FILE --set map.gates=FILE";
            Err(BadInput::new(folder.display(), problem, fix))
        }
    }
}

/// Lists the files in a folder that could be tables, sorted by name.
fn list(folder: &Path) -> Result<Vec<PathBuf>, BadInput> {
    let entries = std::fs::read_dir(folder).map_err(|error| {
        let fix = "give the folder that holds the table of systems and the table of gates";
        BadInput::new(folder.display(), format!("cannot read the map's folder: {error}"), fix)
    })?;
    let is_table = |path: &PathBuf| {
        let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        // macOS and Office leave hidden twins, and maps come with notes.
        let clutter = [".", "~$", "readme", "licen"];
        EXTENSIONS.contains(&extension.as_str())
            && !clutter.iter().any(|start| name_of(path).to_lowercase().starts_with(start))
    };
    let mut tables: Vec<_> = entries.flatten().map(|entry| entry.path()).filter(is_table).collect();
    tables.sort();
    Ok(tables)
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// Picks the best-named table among those whose folded stem `fits`. A tie picks none.
fn pick(tables: &[PathBuf], fits: impl Fn(&str) -> bool) -> Option<PathBuf> {
    let stem = |path: &PathBuf| fold(&path.file_stem().unwrap_or_default().to_string_lossy());
    let rank = |path: &PathBuf| {
        BEST_NAMES.iter().position(|name| *name == stem(path)).unwrap_or(BEST_NAMES.len())
    };
    let mut fitting: Vec<_> = tables.iter().filter(|path| fits(&stem(path))).collect();
    fitting.sort_by_key(|path| rank(path));
    match fitting[..] {
        [best, second, ..] if rank(best) == rank(second) => None,
        _ => fitting.first().map(|&best| best.clone()),
    }
}
