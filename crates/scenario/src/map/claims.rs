//! Reads the owners, the stations and the tolls that a table of systems gives.

use std::collections::{BTreeMap, BTreeSet};

use orrery_model::{ConfigError, Name};
use toml::Value;

use super::Hints;
use super::systems::Directory;
use crate::BadInput;
use crate::document::Document;
use crate::lints::value_at;
use crate::spreadsheet::numbers::{NumberReader, Precision};
use crate::table::{Table, fold};

pub(crate) struct MapClaims {
    /// The columns that have been read.
    pub(super) columns: Vec<usize>,
    /// The systems that have an owner, in the order of their zones.
    held: Vec<HeldSystem>,
}

struct HeldSystem {
    /// The file and the line of the system's row.
    place: String,
    name: Name,
    owner: String,
    stations: Vec<String>,
    toll: Option<i64>,
}

impl MapClaims {
    /// `lines` has the line of each zone's row.
    pub(super) fn read(
        table: &Table,
        systems: &Directory,
        lines: &[usize],
        hints: &Hints,
    ) -> Result<MapClaims, BadInput> {
        let is_wanted = |heading: &&str| !hints.ignore.iter().any(|it| fold(it) == *heading);
        let find = |headings: &[&str]| table.column(headings.iter().copied().filter(is_wanted));
        // Without owners, the other two columns mean nothing, and are reported as unread.
        let Some(owners) = find(&["owner"]) else {
            return Ok(MapClaims { columns: Vec::new(), held: Vec::new() });
        };
        let stations = find(&["station", "stations"]);
        let tolls = find(&["toll"]);
        let zones = BTreeMap::from_iter(lines.iter().zip(systems.names().enumerate()));
        let toll_cells = tolls
            .into_iter()
            .flat_map(|column| table.rows().map(move |row| row.cell(column).to_owned()));
        let mut numbers = NumberReader::new(toll_cells, table.delimiter());
        let mut held = BTreeMap::new();
        for row in table.rows() {
            let Some(&(zone, name)) = zones.get(&row.line) else { continue };
            let place = table.place(&row);
            let cell = |column: Option<usize>| column.map_or("", |it| row.cell(it));
            let kinds =
                cell(stations).split(['+', ';', ',']).map(str::trim).filter(|it| !it.is_empty());
            let stations = Vec::from_iter(kinds.map(str::to_owned));
            let toll = Some(cell(tolls))
                .filter(|it| !it.is_empty())
                .map(|toll| read_toll(toll, &mut numbers, &place));
            let toll = toll.transpose()?;
            let owner = row.cell(owners).to_owned();
            if !owner.is_empty() {
                held.insert(zone, HeldSystem { place, name: name.clone(), owner, stations, toll });
            } else if !stations.is_empty() || toll.is_some_and(|it| it > 0) {
                return Err(BadInput::new(
                    place,
                    format!("`{name}` has a station or a toll, but no owner"),
                    "give it one",
                ));
            }
        }
        let columns = [Some(owners), stations, tolls].into_iter().flatten().collect();
        Ok(MapClaims { columns, held: held.into_values().collect() })
    }

    /// Adds to the scenario's `claims` and `sites`. A system that those name is left to them.
    pub(crate) fn add_to(&self, document: &mut Document<'_>) -> Result<(), BadInput> {
        let texts = |list: &str, key: &str| {
            let entries =
                value_at(document.table(), list).and_then(Value::as_array).into_iter().flatten();
            Vec::from_iter(entries.filter_map(|entry| Some(entry.get(key)?.as_str()?.to_owned())))
        };
        let factions = texts("factions", "name");
        let placed = [texts("claims", "system"), texts("sites", "system")].concat();
        let placed = BTreeSet::from_iter(placed.iter().map(|it| it.to_lowercase()));
        let kinds = value_at(document.table(), "station_kinds").and_then(Value::as_table);
        let kinds = Vec::from_iter(kinds.into_iter().flat_map(|it| it.keys().cloned()));
        for system in self.held.iter().filter(|it| !placed.contains(&it.name.to_lowercase())) {
            system.check("faction", &system.owner, &factions)?;
            let entry = |more: Option<(&str, Value)>| {
                let fields =
                    [("system", (*system.name).into()), ("owner", system.owner.as_str().into())];
                fields.into_iter().chain(more).map(|(key, value)| (key.to_owned(), value)).collect()
            };
            document.append("claims", entry(system.toll.map(|toll| ("toll", toll.into()))));
            for kind in &system.stations {
                system.check("kind of station", kind, &kinds)?;
                document.append("sites", entry(Some(("kind", kind.as_str().into()))));
            }
        }
        Ok(())
    }
}

fn read_toll(cell: &str, numbers: &mut NumberReader, place: &str) -> Result<i64, BadInput> {
    let toll = numbers.read(cell, Precision::Whole).and_then(|it| it.as_integer());
    toll.filter(|&it| it >= 0 && numbers.doubts.is_empty()).ok_or_else(|| {
        BadInput::new(
            place,
            format!("the toll cannot be `{cell}`"),
            "write a whole number, in digits alone",
        )
    })
}

impl HeldSystem {
    fn check(&self, what: &str, name: &String, known: &[String]) -> Result<(), BadInput> {
        if known.contains(name) {
            return Ok(());
        }
        let error = ConfigError::unknown("", what, name, known.iter().map(String::as_str));
        let fix = format!("{}\nnote: to leave a column unread, list it in `map.ignore`", error.fix);
        Err(BadInput::new(&self.place, error.problem, fix))
    }
}
