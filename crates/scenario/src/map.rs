//! Imports a galaxy from a folder with a table of systems and a table of gates.

pub(crate) mod chains;
mod claims;
mod coordinates;
mod files;
mod gates;
mod layout;
mod systems;
mod unread;

use std::path::{Path, PathBuf};

use orrery_model::{Atlas, Name, ZoneId};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::BadInput;
use crate::bad_input::sanitise;
use crate::limits::Limits;
use crate::table::Table;
use claims::MapClaims;
use systems::Directory;

/// A scenario's `[map]`: file and column names, for where they cannot be guessed.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, default)]
pub(crate) struct Hints {
    pub folder: Option<PathBuf>,
    /// The map itself, instead of a folder.
    pub chains: Vec<Vec<Name>>,
    systems: Option<String>,
    gates: Option<String>,
    id: Option<String>,
    name: Option<String>,
    x: Option<String>,
    y: Option<String>,
    from: Option<String>,
    to: Option<String>,
    one_way: Option<String>,
    /// Columns that are known not to be read, and so get no warning.
    ignore: Vec<String>,
}

/// A map that has been imported from two tables.
pub struct Map {
    pub atlas: Atlas,
    pub warnings: Vec<String>,
    /// The files of the table of systems and the table of gates.
    pub(crate) files: Vec<PathBuf>,
    pub(crate) claims: MapClaims,
    directory: Directory,
}

impl Map {
    pub(crate) fn import(folder: &Path, hints: &Hints, limits: Limits) -> Result<Map, BadInput> {
        let found = files::find(folder, hints)?;
        let systems = found.systems.as_ref().map(|file| Table::read(file, limits)).transpose()?;
        let gates = Table::read(&found.gates, limits)?;
        let systems = systems.map_or_else(|| gates::list_systems(&gates, hints, limits), Ok)?;
        let map = match Map::from_tables(&systems, &gates, hints, limits) {
            Err(error) if found.guessed => {
                let swapped = Map::from_tables(&gates, &systems, hints, limits);
                // If the swapped tables get as far as a limit, the swap was right, and so is its error.
                swapped.map_err(|other| if other.is_past_limit() { other } else { error })
            }
            result => result,
        }?;
        Ok(Map { files: found.systems.into_iter().chain([found.gates]).collect(), ..map })
    }

    fn from_tables(
        systems: &Table,
        gates: &Table,
        hints: &Hints,
        limits: Limits,
    ) -> Result<Map, BadInput> {
        let mut warnings = Vec::new();
        let (directory, lines) = Directory::read(systems, hints, limits, &mut warnings)?;
        let jumps = gates::read(gates, &directory, hints, &mut warnings)?;
        let axes = coordinates::columns(systems, hints)?;
        let known = coordinates::read(systems, &axes, &lines, &jumps, &mut warnings)?;
        // One axis alone gives no positions.
        let axes = if axes.len() > 1 { &axes[..] } else { &[] };
        let claims = MapClaims::read(systems, &directory, &lines, hints)?;
        let read = [&directory.columns, axes, &claims.columns].concat();
        warnings.extend(unread::warnings(systems, true, &read, hints));
        let sites = directory.names().cloned().zip(layout::complete(known, &jumps)).collect();
        let atlas = Atlas::new(sites, jumps);
        if atlas.core().len() < atlas.systems().len() {
            warnings.push(format!(
                "{} of {} systems are cut off from the largest cluster, where everything starts",
                atlas.systems().len() - atlas.core().len(),
                atlas.systems().len()
            ));
        }
        let warnings = warnings.iter().map(sanitise).collect();
        Ok(Map { atlas, warnings, files: Vec::new(), claims, directory })
    }

    /// Finds the system with this id or name.
    pub fn find(&self, text: &str) -> Result<ZoneId, BadInput> {
        let found = self.directory.resolve(&crate::source::composed(text.trim()), false);
        found.map_err(|error| BadInput::new(&self.directory.file, error.problem, error.fix))
    }
}

/// Counts the lines that have the same fault, so that one warning can cover them all.
#[derive(Default)]
struct FaultyLines {
    first: Option<usize>,
    others: usize,
}

impl FaultyLines {
    fn add(&mut self, line: usize) {
        match self.first {
            None => self.first = Some(line),
            Some(_) => self.others += 1,
        }
    }

    fn warning(&self, table: &Table, fault: &str) -> Option<String> {
        let place = table.place_of_line(self.first?);
        Some(match self.others {
            0 => format!("{place}: {fault}"),
            others => format!("{place} and {others} more: {fault}"),
        })
    }
}
