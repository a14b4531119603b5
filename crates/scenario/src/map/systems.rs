//! Reads the table of systems, and looks systems up by id or by name.

use std::collections::{BTreeMap, BTreeSet};

use orrery_kernel::Digest;
use orrery_model::{Atlas, ConfigError, Name, ZoneId};

use super::{FaultyLines, Hints};
use crate::BadInput;
use crate::limits::{Limits, check_name};
use crate::table::Table;

/// Telling whether a column's cells are distinct reads the table. With more than this many columns
/// that could be the one, the user is asked instead.
const MAX_GUESSED_COLUMNS: usize = 32;
/// The words that a heading may use for a system, in their folded form.
pub(super) const NOUNS: [&str; 7] = ["solarsystem", "system", "star", "zone", "node", "sector", ""];

/// The ids and the names of a map's systems.
pub(super) struct Directory {
    pub file: String,
    /// The column of ids and the column of names.
    pub columns: [usize; 2],
    /// The name of each zone.
    names: Vec<Name>,
    ids: BTreeMap<String, ZoneId>,
    /// The zones whose names differ at most in case. Each list is sorted by the exact names.
    by_lowercase_name: BTreeMap<String, Vec<ZoneId>>,
}

/// What is kept of a system's row.
struct Listing {
    line: usize,
    name: Name,
    /// A hash of all the row's cells, which tells a repeated row from another with the same id.
    digest: Digest,
}

/// A system's id as the table gives it. Ids that are numbers sort as numbers.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SystemId {
    number: Option<u64>,
    text: String,
}

impl Directory {
    /// Reads the systems, and also returns the line of each zone's row. Zones are numbered in
    /// the order of their ids, so sorting the file changes nothing.
    pub fn read(
        table: &Table,
        hints: &Hints,
        limits: Limits,
        warnings: &mut Vec<String>,
    ) -> Result<(Directory, Vec<usize>), BadInput> {
        if !(1..=Atlas::MAX_SYSTEMS).contains(&table.row_count()) {
            let problem = format!("there are {} systems", table.row_count());
            let fix = format!("list 1 to {} under the header", Atlas::MAX_SYSTEMS);
            return Err(BadInput::new(table.place(&table.header), problem, fix));
        }
        let columns = columns(table, hints)?.into();
        let mut directory = Directory {
            file: table.file().into(),
            columns,
            names: Vec::new(),
            ids: BTreeMap::new(),
            by_lowercase_name: BTreeMap::new(),
        };
        let mut lines = Vec::new();
        let mut namesakes = FaultyLines::default();
        for (id, Listing { line, name, .. }) in list(table, columns, limits, warnings)? {
            let zone = ZoneId(lines.len() as u32);
            let alike = directory.by_lowercase_name.entry(name.to_lowercase()).or_default();
            if !alike.is_empty() {
                namesakes.add(line);
            }
            alike.push(zone);
            directory.ids.insert(id.text, zone);
            directory.names.push(name);
            lines.push(line);
        }
        for alike in directory.by_lowercase_name.values_mut() {
            alike.sort_by_key(|zone| &directory.names[zone.index()]);
        }
        let fault = "another system has this name, so events look alike";
        warnings.extend(namesakes.warning(table, fault));
        Ok((directory, lines))
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.names.iter()
    }

    pub fn knows(&self, text: &str) -> bool {
        self.ids.contains_key(plain_id(text))
            || self.by_lowercase_name.contains_key(&text.to_lowercase())
    }

    /// Finds a system by id or by name. With `names_first`, a name wins over an equal id.
    pub fn resolve(&self, text: &str, names_first: bool) -> Result<ZoneId, ConfigError> {
        let by_id = self.ids.get(plain_id(text)).copied();
        if let Some(zone) = by_id.filter(|_| !names_first) {
            return Ok(zone);
        }
        let alike = self.by_lowercase_name.get(&text.to_lowercase()).map_or(&[][..], Vec::as_slice);
        let name_of = |zone: &ZoneId| &*self.names[zone.index()];
        let first = alike.partition_point(|zone| name_of(zone) < text);
        let end = alike.partition_point(|zone| name_of(zone) <= text);
        match (alike, &alike[first..end]) {
            (&[zone], _) | (_, &[zone]) => Ok(zone),
            ([], _) => by_id.ok_or_else(|| self.unknown(text)),
            _ => Err(ConfigError::new(
                "",
                format!("several systems are called `{text}`"),
                "use its id",
            )),
        }
    }

    fn unknown(&self, text: &str) -> ConfigError {
        let near = ConfigError::nearest(text, self.names.iter().map(|name| &**name));
        let fix = match near.filter(|_| text.parse::<u64>().is_err()) {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!("use an id or a name from {}, or add the system there", self.file),
        };
        ConfigError::new("", format!("unknown system `{text}`"), fix)
    }
}

/// Reads each system's row, and refuses two different rows with the same id.
fn list(
    table: &Table,
    [id_column, name_column]: [usize; 2],
    limits: Limits,
    warnings: &mut Vec<String>,
) -> Result<BTreeMap<SystemId, Listing>, BadInput> {
    let has_numbers =
        table.rows().next().is_some_and(|row| row.cell(id_column).parse::<u64>().is_ok());
    let mut listings = BTreeMap::new();
    let mut repeats = FaultyLines::default();
    let mut nameless = FaultyLines::default();
    for row in table.rows() {
        let refuse = |problem: &str, fix: &str| BadInput::new(table.place(&row), problem, fix);
        let id = plain_id(row.cell(id_column));
        // A spreadsheet's closing sum is no system.
        if has_numbers && id.eq_ignore_ascii_case("total") {
            continue;
        }
        if id.is_empty() {
            let problem = format!("the system has no `{}`", table.header.cell(id_column));
            return Err(refuse(&problem, "fill it in, or drop the row"));
        }
        let mut name = row.cell(name_column);
        if name.is_empty() {
            nameless.add(row.line);
            name = id;
        }
        if limits == Limits::Enforced {
            check_name(name).map_err(|error| refuse(&error.problem, &error.fix).past_limit())?;
        }
        let digest = Digest::of(&Vec::from_iter(row.cells()));
        let listing = Listing { line: row.line, name: name.into(), digest };
        match listings.insert(SystemId { number: id.parse().ok(), text: id.to_owned() }, listing) {
            Some(earlier) if earlier.digest == digest => repeats.add(row.line),
            Some(earlier) => {
                let problem = format!("system `{id}` is also on line {}", earlier.line);
                return Err(refuse(&problem, "keep one of the two"));
            }
            None => {}
        }
    }
    warnings.extend(repeats.warning(table, "a repeated row counts once"));
    warnings.extend(nameless.warning(table, "the name is blank, so the system goes by its id"));
    Ok(listings)
}

/// Strips an id's zero decimals. Tools that read ids as floats write `17` back as `17.0`.
fn plain_id(cell: &str) -> &str {
    match cell.split_once(['.', ',']) {
        Some((whole, "0" | "00")) if whole.parse::<i64>().is_ok() => whole,
        _ => cell,
    }
}

/// Finds the columns of ids and of names. If only one is found, it serves as both.
fn columns(table: &Table, hints: &Hints) -> Result<(usize, usize), BadInput> {
    let usual = |endings: &[&str]| {
        let names = endings.iter().flat_map(|ending| NOUNS.map(|noun| format!("{noun}{ending}")));
        table.column(names.filter(|name| !name.is_empty()))
    };
    let only_distinct = |ending: &str| {
        let is_distinct = |column: usize| {
            let mut seen = BTreeSet::new();
            table.rows().all(|row| seen.insert(row.cell(column).to_owned()))
        };
        let candidates = table.headings().filter(|(_, heading)| heading.ends_with(ending));
        let candidates = Vec::from_iter(candidates.map(|(column, _)| column));
        if candidates.len() > MAX_GUESSED_COLUMNS {
            return None;
        }
        let mut fitting = candidates.into_iter().filter(|&column| is_distinct(column));
        fitting.next().filter(|_| fitting.next().is_none())
    };
    let id = table.hinted(&hints.id)?.or_else(|| usual(&["id", "key", "code", "number"]));
    let name = table.hinted(&hints.name)?.or_else(|| usual(&["name", "label", "title", ""]));
    let (id, name) = match (id, name) {
        (None, None) => (only_distinct("id"), only_distinct("name")),
        (id, name) => (id, name.or_else(|| only_distinct("name"))),
    };
    id.or(name).zip(name.or(id)).ok_or_else(|| {
        table.unclear("the systems' ids or names", "--set map.id=COLUMN --set map.name=COLUMN")
    })
}
