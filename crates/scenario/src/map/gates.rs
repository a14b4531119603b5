//! The table of gates.

use orrery_model::ZoneId;

use super::systems::{Directory, NOUNS};
use super::{FaultyLines, Hints};
use crate::BadInput;
use crate::table::{Row, Table, fold};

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

/// One-way jumps: a gate that runs both ways gives two.
pub(super) fn read(
    table: &Table,
    systems: &Directory,
    hints: &Hints,
    warnings: &mut Vec<String>,
) -> Result<Vec<(ZoneId, ZoneId)>, BadInput> {
    let direction = Direction::find(table, hints)?;
    let (ends, header_is_a_gate) = ends(table, systems, hints, direction.as_ref())?;
    let ends = ends.map(|column| (column, fold(table.header.cell(column)).contains("name")));
    let mut jumps = Vec::new();
    let mut loops = FaultyLines::default();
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
        if !direction.as_ref().map_or(Ok(false), |it| it.is_one_way(table, row))? {
            jumps.push((to, from));
        }
    }
    warnings.extend(loops.warning(table, "a gate from a system to itself is ignored"));
    Ok(jumps)
}

/// The two columns, and whether the table has no header.
fn ends(
    table: &Table,
    systems: &Directory,
    hints: &Hints,
    direction: Option<&Direction>,
) -> Result<([usize; 2], bool), BadInput> {
    let usual = ENDS.iter().find_map(|(from, to)| usual_end(table, from).zip(usual_end(table, to)));
    let from = table.hinted(&hints.from)?.or(usual.map(|ends| ends.0));
    let to = table.hinted(&hints.to)?.or(usual.map(|ends| ends.1));
    let is_gate = |ends: [usize; 2]| ends.iter().all(|&c| systems.knows(table.header.cell(c)));
    if let Some(ends) = from.zip(to).map(<[usize; 2]>::from) {
        // `A,B` may be a header or a gate; `a,b` above other systems' names is a header.
        let spelt_out = |c: &usize| systems.names().any(|name| **name == *table.header.cell(*c));
        let numbered = |c: &usize| table.header.cell(*c).parse::<u64>().is_ok();
        return Ok((ends, is_gate(ends) && ends.iter().all(|c| spelt_out(c) || numbered(c))));
    }
    // Small numbers in these would pass for ids.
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
    // Failing all, most: a gate to nowhere should then be reported by its line.
    for least in [table.row_count(), table.row_count().div_ceil(2)] {
        let fitting: Vec<_> = candidates.iter().filter(|(_, known)| *known >= least).collect();
        if let [&(first, _), &(second, _)] = fitting[..] {
            let swapped = from == Some(second) || to == Some(first);
            let ends = if swapped { [second, first] } else { [first, second] };
            return Ok((ends, is_gate(ends)));
        }
    }
    Err(table.unclear("a gate's two ends", "--set map.from=COLUMN --set map.to=COLUMN"))
}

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
