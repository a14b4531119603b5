//! Reads the systems' positions in the plane, where the table gives them.

use std::collections::BTreeMap;

use orrery_model::{Vec2, ZoneId};

use super::{FaultyLines, Hints};
use crate::BadInput;
use crate::marks::{decimal_mark, proven_decimal_mark, reads_both_ways};
use crate::table::{Table, fold};

/// Beyond this coordinate, squared distances would overflow.
const MAX_COORDINATE: f64 = 1e100;

/// Finds the columns of the axes, of which there may be up to three.
pub(super) fn columns(table: &Table, hints: &Hints) -> Result<Vec<usize>, BadInput> {
    let usual = |axis: &str| {
        let affixes = ["", "pos", "position", "coord", "coordinate", "coords", "center"];
        table.column(affixes.iter().flat_map(|it| [format!("{it}{axis}"), format!("{axis}{it}")]))
    };
    let x = table.hinted(&hints.x)?;
    let y = table.hinted(&hints.y)?;
    let z = usual("z").filter(|_| x.is_none() && y.is_none());
    Ok([x.or_else(|| usual("x")), y.or_else(|| usual("y")), z].into_iter().flatten().collect())
}

/// Returns each zone's position, if it has one. Of three axes, the one along which the systems
/// with gates spread least is dropped. `lines` has the line of each zone's row.
pub(super) fn read(
    table: &Table,
    columns: &[usize],
    lines: &[usize],
    jumps: &[(ZoneId, ZoneId)],
    warnings: &mut Vec<String>,
) -> Result<Vec<Option<Vec2>>, BadInput> {
    let cells = read_cells(table, lines, columns);
    let mut axes = Vec::new();
    for (&column, of_axis) in columns.iter().zip(&cells) {
        axes.push(read_axis(table, lines, column, of_axis)?);
        warnings.extend(doubt_of_mark(table, lines, of_axis, &cells));
    }
    if axes.len() == 3 {
        let flattest = (0..3).min_by(|&a, &b| {
            spread(&axes[a], jumps).total_cmp(&spread(&axes[b], jumps)).then(b.cmp(&a))
        });
        axes.remove(flattest.expect("there are three"));
    }
    let [xs, ys] = &axes[..] else { return Ok(vec![None; lines.len()]) };
    let mut positions = Vec::new();
    let mut halves = FaultyLines::default();
    for ((x, y), &line) in xs.iter().zip(ys).zip(lines) {
        if x.is_some() != y.is_some() {
            halves.add(line);
        }
        positions.push(x.zip(*y).map(|(x, y)| Vec2::new(x, y)));
    }
    let fault = "one coordinate is blank, so the other is not read; give both or neither";
    warnings.extend(halves.warning(table, fault));
    Ok(positions)
}

/// Measures how far apart the systems with gates lie along one axis.
fn spread(axis: &[Option<f64>], jumps: &[(ZoneId, ZoneId)]) -> f64 {
    let values = jumps.iter().filter_map(|(from, _)| axis[from.index()]);
    values.clone().fold(-MAX_COORDINATE, f64::max) - values.fold(MAX_COORDINATE, f64::min)
}

/// Returns the cells of `columns`, by column and then by zone.
fn read_cells(table: &Table, lines: &[usize], columns: &[usize]) -> Vec<Vec<String>> {
    if columns.is_empty() {
        return Vec::new();
    }
    let zones_by_line = BTreeMap::from_iter(lines.iter().zip(0..));
    let mut cells = vec![vec![String::new(); lines.len()]; columns.len()];
    for row in table.rows() {
        let Some(&zone) = zones_by_line.get(&row.line) else { continue };
        for (by_zone, &column) in cells.iter_mut().zip(columns) {
            by_zone[zone] = row.cell(column).to_owned();
        }
    }
    cells
}

fn read_axis(
    table: &Table,
    lines: &[usize],
    column: usize,
    cells: &[String],
) -> Result<Vec<Option<f64>>, BadInput> {
    let decimal_mark = decimal_mark_of_axis(cells);
    let read = |(cell, &line): (&String, &usize)| {
        if ["", "none", "null", "na", "nan"].contains(&fold(cell).as_str()) {
            return Ok(None);
        }
        number(cell, decimal_mark).map(Some).ok_or_else(|| {
            let problem =
                format!("`{}` is `{cell}`, which is not a coordinate", table.header.cell(column));
            BadInput::new(table.place_of_line(line), problem, "write a number, or leave it empty")
        })
    };
    cells.iter().zip(lines).map(read).collect()
}

fn decimal_mark_of_axis(cells: &[String]) -> char {
    // With no other clue, a comma is decimal: thousands are seldom grouped in coordinates.
    let has_commas = cells.iter().any(|cell| cell.contains(','));
    let guess = if has_commas { ',' } else { '.' };
    cells.iter().find_map(|cell| decimal_mark(cell)).unwrap_or(guess)
}

/// Warns if an axis has numbers such as `2.000`, and the rest of the table speaks against the way
/// in which they are read.
fn doubt_of_mark(
    table: &Table,
    lines: &[usize],
    of_axis: &[String],
    all: &[Vec<String>],
) -> Option<String> {
    let zone = of_axis.iter().position(|cell| reads_both_ways(cell))?;
    let mark = decimal_mark_of_axis(of_axis);
    // Spreadsheets save with semicolons where the comma is the decimal mark.
    let usual = if table.delimiter() == b';' { ',' } else { '.' };
    let mut clues = of_axis.iter().chain(all.iter().flatten());
    let likely = clues.find_map(|cell| proven_decimal_mark(cell)).unwrap_or(usual);
    let cell = &of_axis[zone];
    let value = number(cell, mark)?;
    (mark != likely).then(|| {
        let place = table.place_of_line(lines[zone]);
        format!(
            "{place}: `{cell}` is read as {value}; write coordinates without a mark for thousands"
        )
    })
}

fn number(cell: &str, decimal_mark: char) -> Option<f64> {
    let group_mark = if decimal_mark == '.' { ',' } else { '.' };
    let whole = cell.split(decimal_mark).next()?;
    if whole.split(group_mark).skip(1).any(|group| group.len() != 3) {
        return None;
    }
    let digits = cell.chars().filter(|&c| c != group_mark && c != '\'' && !c.is_whitespace());
    let plain = digits.map(|c| match c {
        '−' | '–' => '-',
        ',' => '.',
        other => other,
    });
    plain.collect::<String>().parse().ok().filter(|value: &f64| value.abs() < MAX_COORDINATE)
}
