//! Reads the systems' positions in the plane, where the table gives them.

use std::collections::BTreeMap;

use orrery_model::{Vec2, ZoneId};

use super::Hints;
use crate::BadInput;
use crate::table::{Table, fold};

/// Beyond this coordinate, squared distances would overflow.
const MAX_COORDINATE: f64 = 1e100;

/// Returns each zone's position, if it has one. Of three axes, the one along which the systems
/// with gates spread least is dropped. `lines` has the line of each zone's row.
pub(super) fn read(
    table: &Table,
    lines: &[usize],
    jumps: &[(ZoneId, ZoneId)],
    hints: &Hints,
) -> Result<Vec<Option<Vec2>>, BadInput> {
    let usual = |axis: &str| {
        let affixes = ["", "pos", "position", "coord", "coordinate", "coords", "center"];
        table.column(affixes.iter().flat_map(|it| [format!("{it}{axis}"), format!("{axis}{it}")]))
    };
    let x = table.hinted(&hints.x)?;
    let y = table.hinted(&hints.y)?;
    let z = usual("z").filter(|_| x.is_none() && y.is_none());
    let columns = [x.or_else(|| usual("x")), y.or_else(|| usual("y")), z].into_iter().flatten();
    let columns = Vec::from_iter(columns);
    let mut axes = Vec::new();
    for (&column, cells) in columns.iter().zip(read_cells(table, lines, &columns)) {
        axes.push(read_axis(table, lines, column, &cells)?);
    }
    if axes.len() == 3 {
        let flattest = (0..3).min_by(|&a, &b| {
            spread(&axes[a], jumps).total_cmp(&spread(&axes[b], jumps)).then(b.cmp(&a))
        });
        axes.remove(flattest.expect("there are three"));
    }
    Ok(match &axes[..] {
        [xs, ys] => xs.iter().zip(ys).map(|(&x, &y)| Some(Vec2::new(x?, y?))).collect(),
        _ => vec![None; lines.len()],
    })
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
    let decimal_mark = cells.iter().find_map(|cell| decimal_mark(cell));
    // With no other clue, a comma is decimal: thousands are seldom grouped in coordinates.
    let has_commas = cells.iter().any(|cell| cell.contains(','));
    let decimal_mark = decimal_mark.unwrap_or(if has_commas { ',' } else { '.' });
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

/// Tells which mark a cell uses for decimals. Returns `None` if it is unclear, as in `12` or `1,234`.
fn decimal_mark(cell: &str) -> Option<char> {
    let (head, tail) = cell.split_at(cell.rfind(['.', ','])?);
    let (mark, other) = if tail.starts_with('.') { ('.', ',') } else { (',', '.') };
    if head.contains(mark) {
        return Some(other);
    }
    (head.contains(other) || tail.len() != 4).then_some(mark)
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
