//! Reads the table of gates.

use std::collections::BTreeMap;

use crate::source::CsvText;
use orrery_model::{ConfigError, ZoneId};

use super::systems::{Directory, NOUNS};
use super::{FaultyLines, Hints, unread};
use crate::limits::{Limits, check_name};
use crate::table::{Row, Table, fold};
use crate::{BadInput, Source};

/// The words that headings commonly use for a gate's two ends.
const ENDS: [(&str, &str); 8] = [
    ("from", "to"),
    ("source", "target"),
    ("source", "destination"),
    ("origin", "destination"),
    ("src", "dst"),
    ("start", "end"),
    ("a", "b"),
    ("1", "2"),
];

/// Returns the one-way jumps. A gate that runs both ways gives two of them.
pub(super) fn read(
    table: &Table,
    systems: &Directory,
    hints: &Hints,
    warnings: &mut Vec<String>,
) -> Result<Vec<(ZoneId, ZoneId)>, BadInput> {
    let direction = Direction::find(table, hints)?;
    let EndColumns { ends, header_is_a_gate } =
        find_ends(table, systems, hints, direction.as_ref())?;
    let read = Vec::from_iter(ends.into_iter().chain(direction.as_ref().map(|it| it.column)));
    let ends = ends.map(|column| (column, fold(table.header.cell(column)).contains("name")));
    let mut jumps = Vec::new();
    let mut loops = FaultyLines::default();
    let mut directions = DirectionTally::default();
    for row in header_is_a_gate.then(|| table.header.clone()).into_iter().chain(table.rows()) {
        let row = &row;
        let [from, to] = ends.map(|(column, names_first)| match row.cell(column) {
            "" => {
                let problem = format!("the gate has no `{}`", table.header.cell(column));
                Err(BadInput::new(table.place(row), problem, "fill it in, or drop the row"))
            }
            cell => systems.resolve(cell, names_first).map_err(|error| {
                BadInput::new(table.place(row), format!("bad gate: {}", error.problem), error.fix)
            }),
        });
        let from = from?;
        let to = to?;
        if from == to {
            loops.add(row.line);
            continue;
        }
        jumps.push((from, to));
        let is_one_way = match &direction {
            Some(direction) => {
                let is_one_way = direction.is_one_way(table, row)?;
                directions.add(direction, row, (from, to), is_one_way);
                is_one_way
            }
            None => false,
        };
        if !is_one_way {
            jumps.push((to, from));
        }
    }
    warnings.extend(loops.warning(table, "a gate from a system to itself is ignored"));
    warnings.extend(directions.warnings(table));
    warnings.extend(unread::warnings(table, !header_is_a_gate, &read, hints));
    Ok(jumps)
}

/// Notes the gates' directions, to find those that may not come out as they were meant.
#[derive(Default)]
struct DirectionTally {
    /// The line of each one-way gate.
    one_way: BTreeMap<(ZoneId, ZoneId), usize>,
    two_way: Vec<(ZoneId, ZoneId)>,
    /// The rows that are blank in a column such as `two_way`, where a blank could stand for no.
    blanks: FaultyLines,
}

impl DirectionTally {
    fn add(&mut self, direction: &Direction, row: &Row, gate: (ZoneId, ZoneId), is_one_way: bool) {
        if is_one_way {
            self.one_way.insert(gate, row.line);
        } else {
            self.two_way.push(gate);
        }
        if !direction.yes_is_one_way && row.cell(direction.column).is_empty() {
            self.blanks.add(row.line);
        }
    }

    fn warnings(mut self, table: &Table) -> impl Iterator<Item = String> + use<> {
        // A table that says no somewhere does not say it with blanks.
        let fault = "a blank direction means two-way; write `no` for a gate that is not";
        let of_blanks = self.blanks.warning(table, fault).filter(|_| self.one_way.is_empty());

        let jumps = self.two_way.iter().flat_map(|&(from, to)| [(from, to), (to, from)]);
        let mut lines = Vec::from_iter(jumps.filter_map(|jump| self.one_way.remove(&jump)));
        lines.sort_unstable();
        let mut overruled = FaultyLines::default();
        lines.into_iter().for_each(|line| overruled.add(line));
        let fault = "another row makes this one-way gate two-way; keep one of the two";
        of_blanks.into_iter().chain(overruled.warning(table, fault))
    }
}

/// Where a table has the two ends of each gate.
struct EndColumns {
    /// The column that a gate leads from, and the one that it leads to.
    ends: [usize; 2],
    /// Whether the table has no header, so that its first row is a gate like the others.
    header_is_a_gate: bool,
}

/// Finds the columns of a gate's two ends by the hints or the headings.
fn named_ends(table: &Table, hints: &Hints) -> Result<(Option<usize>, Option<usize>), BadInput> {
    let usual = ENDS.iter().find_map(|(from, to)| usual_end(table, from).zip(usual_end(table, to)));
    let (usual_from, usual_to) = usual.unzip();
    Ok((table.hinted(&hints.from)?.or(usual_from), table.hinted(&hints.to)?.or(usual_to)))
}

/// Makes the table of systems for a map that has only gates. Names that differ only in letter case
/// are one system.
pub(super) fn list_systems(
    table: &Table,
    hints: &Hints,
    limits: Limits,
) -> Result<Table, BadInput> {
    let (Some(from), Some(to)) = named_ends(table, hints)? else {
        return Err(table.unclear("a gate's two ends", "--set map.from=COLUMN --set map.to=COLUMN"));
    };
    let mut names = BTreeMap::<String, String>::new();
    for row in table.rows() {
        for name in [row.cell(from), row.cell(to)].into_iter().filter(|it| !it.is_empty()) {
            if limits == Limits::Enforced {
                let refuse =
                    |error: ConfigError| BadInput::new(table.place(&row), error.problem, error.fix);
                check_name(name).map_err(|error| refuse(error).past_limit())?;
            }
            let spelling = names.entry(name.to_lowercase()).or_insert_with(|| name.to_owned());
            // The order of the rows must not decide the spelling.
            if name < spelling.as_str() {
                name.clone_into(spelling);
            }
        }
    }
    let mut csv = CsvText::default();
    for name in ["name"].into_iter().chain(names.values().map(String::as_str)) {
        // The second column shows the reader which delimiter is meant.
        csv.push_row([name, ""]);
    }
    Table::of(Source::of_file(table.file().to_owned(), csv.finish()), limits)
}

/// Finds the columns by the hints or the headings, or else by which cells name systems.
fn find_ends(
    table: &Table,
    systems: &Directory,
    hints: &Hints,
    direction: Option<&Direction>,
) -> Result<EndColumns, BadInput> {
    let (from, to) = named_ends(table, hints)?;
    let is_gate = |ends: [usize; 2]| ends.iter().all(|&c| systems.knows(table.header.cell(c)));
    if let Some(ends) = from.zip(to).map(<[usize; 2]>::from) {
        // `A,B` may be a header or a gate; `a,b` above other systems' names is a header.
        let spelt_out = |c: &usize| systems.names().any(|name| **name == *table.header.cell(*c));
        let numbered = |c: &usize| table.header.cell(*c).parse::<u64>().is_ok();
        let header_is_a_gate = is_gate(ends) && ends.iter().all(|c| spelt_out(c) || numbered(c));
        return Ok(EndColumns { ends, header_is_a_gate });
    }
    // Small numbers in these columns would pass for the ids of systems.
    let unlikely = ["id", "gateid", "jumpid", "distance", "length", "cost", "toll", "weight"];
    let candidates = table.headings().filter(|(column, heading)| {
        !unlikely.contains(&heading.as_str()) && direction.is_none_or(|it| it.column != *column)
    });
    let mut known = vec![0; table.header.cells().count()];
    for row in table.rows() {
        for (count, cell) in known.iter_mut().zip(row.cells()) {
            *count += usize::from(systems.knows(cell));
        }
    }
    let candidates: Vec<_> = candidates.map(|(column, _)| (column, known[column])).collect();
    // Look for two columns in which every cell is a system, and failing that at least half of them.
    // A gate to an unknown system can then be reported by its line.
    for least in [table.row_count(), table.row_count().div_ceil(2)] {
        let fitting: Vec<_> = candidates.iter().filter(|(_, known)| *known >= least).collect();
        if let [&(first, _), &(second, _)] = fitting[..] {
            let swapped = from == Some(second) || to == Some(first);
            let ends = if swapped { [second, first] } else { [first, second] };
            return Ok(EndColumns { ends, header_is_a_gate: is_gate(ends) });
        }
    }
    Err(table.unclear("a gate's two ends", "--set map.from=COLUMN --set map.to=COLUMN"))
}

/// Finds a column whose heading is a usual spelling of `end`, such as `fromSystemID`.
fn usual_end(table: &Table, end: &str) -> Option<usize> {
    let spellings = |tail: &'static str| {
        NOUNS.into_iter().flat_map(move |noun| {
            [
                format!("{end}{noun}{tail}"),
                format!("{noun}{end}{tail}"),
                format!("{noun}{tail}{end}"),
            ]
        })
    };
    table.column(["id", "", "name"].into_iter().flat_map(spellings))
}

/// A column that says which gates are one-way.
struct Direction {
    column: usize,
    yes_is_one_way: bool,
}

impl Direction {
    fn find(table: &Table, hints: &Hints) -> Result<Option<Direction>, BadInput> {
        let one_way = ["oneway", "isoneway", "directed", "unidirectional", "direction"];
        let two_way = ["twoway", "istwoway", "bidirectional", "isbidirectional", "bothways"];
        let one_way = table.hinted(&hints.one_way)?.or_else(|| table.column(one_way));
        let column = one_way.or_else(|| table.column(two_way));
        Ok(column.map(|column| Direction { column, yes_is_one_way: one_way.is_some() }))
    }

    fn is_one_way(&self, table: &Table, row: &Row) -> Result<bool, BadInput> {
        let cell = row.cell(self.column);
        match fold(cell).as_str() {
            _ if cell.is_empty() => Ok(false),
            "both" | "twoway" | "bidirectional" | "none" | "null" | "na" => Ok(false),
            "oneway" | "forward" | "unidirectional" => Ok(true),
            "1" | "true" | "t" | "yes" | "y" | "x" => Ok(self.yes_is_one_way),
            "0" | "false" | "f" | "no" | "n" => Ok(!self.yes_is_one_way),
            _ => {
                let problem = format!("`{}` is `{cell}`", table.header.cell(self.column));
                Err(BadInput::new(table.place(row), problem, "write yes, no, one-way or two-way"))
            }
        }
    }
}
