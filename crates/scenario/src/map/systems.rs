//! The table of systems: who is who.

use std::collections::{BTreeMap, BTreeSet};

use orrery_model::{Atlas, Flaw, Name, ZoneId};

use super::{Hints, warn_of};
use crate::BadInput;
use crate::table::{Row, Table};

/// What a table may call a system, folded.
pub(super) const NOUNS: [&str; 7] = ["solarsystem", "system", "star", "zone", "node", "sector", ""];

pub(super) struct Directory {
    pub file: String,
    /// By zone.
    names: Vec<Name>,
    ids: BTreeMap<String, ZoneId>,
    by_lowercase_name: BTreeMap<String, Vec<ZoneId>>,
}

impl Directory {
    /// Also returns each zone's row. Zones go by id, so sorting the file changes nothing.
    pub fn read<'t>(
        table: &'t Table,
        hints: &Hints,
        warnings: &mut Vec<String>,
    ) -> Result<(Directory, Vec<&'t Row>), BadInput> {
        if !(1..=Atlas::MAX_SYSTEMS).contains(&table.rows.len()) {
            let problem = format!("there are {} systems", table.rows.len());
            let fix = format!("list 1 to {} under the header", Atlas::MAX_SYSTEMS);
            return Err(BadInput::new(table.place(&table.header), problem, fix));
        }
        let (id_column, name_column) = columns(table, hints)?;
        // A spreadsheet's closing sum, under ids that are numbers.
        let is_total = |row: &Row| {
            row.cell(id_column).eq_ignore_ascii_case("total")
                && table.rows[0].cell(id_column).parse::<u64>().is_ok()
        };
        let (mut by_id, mut repeats) = (BTreeMap::<_, &Row>::new(), Vec::new());
        for row in table.rows.iter().filter(|row| !is_total(row)) {
            let id = plain_id(row.cell(id_column));
            if id.is_empty() {
                let problem = format!("the system has no `{}`", table.header.cell(id_column));
                return Err(BadInput::new(
                    table.place(row),
                    problem,
                    "fill it in, or drop the row",
                ));
            }
            match by_id.insert((id.parse::<u64>().ok(), id), row) {
                Some(first) if first.repeats(row) => repeats.push(table.place(row)),
                Some(first) => {
                    let problem = format!("system `{id}` is also on line {}", first.line);
                    return Err(BadInput::new(table.place(row), problem, "keep one of the two"));
                }
                None => {}
            }
        }
        warn_of(warnings, &repeats, "a repeated row counts once");

        let (names, ids, by_lowercase_name) = Default::default();
        let mut directory = Directory { file: table.file().into(), names, ids, by_lowercase_name };
        let mut namesakes = Vec::new();
        for (zone, (&(_, id), row)) in (0..).map(ZoneId).zip(&by_id) {
            let name = Some(row.cell(name_column)).filter(|name| !name.is_empty()).unwrap_or(id);
            directory.names.push(name.into());
            directory.ids.insert(id.to_owned(), zone);
            let alike = directory.by_lowercase_name.entry(name.to_lowercase()).or_default();
            alike.push(zone);
            namesakes.extend((alike.len() > 1).then(|| table.place(row)));
        }
        warn_of(warnings, &namesakes, "another system has this name, so events look alike");
        Ok((directory, by_id.into_values().collect()))
    }

    pub fn names(&self) -> impl Iterator<Item = &Name> {
        self.names.iter()
    }

    pub fn knows(&self, text: &str) -> bool {
        self.ids.contains_key(plain_id(text))
            || self.by_lowercase_name.contains_key(&text.to_lowercase())
    }

    pub fn resolve(&self, text: &str, names_first: bool) -> Result<ZoneId, Flaw> {
        let by_id = self.ids.get(plain_id(text)).copied();
        if let Some(zone) = by_id.filter(|_| !names_first) {
            return Ok(zone);
        }
        let alike = self.by_lowercase_name.get(&text.to_lowercase()).map_or(&[][..], Vec::as_slice);
        let exact: Vec<_> =
            alike.iter().filter(|zone| *self.names[zone.index()] == *text).collect();
        match (alike, &exact[..]) {
            (&[zone], _) | (_, &[&zone]) => Ok(zone),
            ([], _) => by_id.ok_or_else(|| self.unknown(text)),
            _ => Err(Flaw::new("", format!("several systems are called `{text}`"), "use its id")),
        }
    }

    fn unknown(&self, text: &str) -> Flaw {
        let near = Flaw::nearest(text, self.names.iter().map(|name| &**name));
        let fix = match near.filter(|_| text.parse::<u64>().is_err()) {
            Some(name) => format!("did you mean `{name}`?"),
            None => format!("use an id or a name from {}, or add the system there", self.file),
        };
        Flaw::new("", format!("unknown system `{text}`"), fix)
    }
}

/// Tools that read a column of ids as floats write `17` back as `17.0`.
fn plain_id(cell: &str) -> &str {
    match cell.split_once(['.', ',']) {
        Some((whole, "0" | "00")) if whole.parse::<i64>().is_ok() => whole,
        _ => cell,
    }
}

/// The columns of ids and of names. Either stands in for the other.
fn columns(table: &Table, hints: &Hints) -> Result<(usize, usize), BadInput> {
    let usual = |endings: &[&str]| {
        let names = endings.iter().flat_map(|ending| NOUNS.map(|noun| format!("{noun}{ending}")));
        table.column(names.filter(|name| !name.is_empty()))
    };
    let only_distinct = |ending: &str| {
        let is_distinct = |column: usize| {
            let mut seen = BTreeSet::new();
            table.rows.iter().all(|row| seen.insert(row.cell(column)))
        };
        let mut fitting = table.headings().filter(|(c, h)| h.ends_with(ending) && is_distinct(*c));
        fitting.next().filter(|_| fitting.next().is_none()).map(|(column, _)| column)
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
