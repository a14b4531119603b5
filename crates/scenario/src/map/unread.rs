//! Warns of what a map's table holds that the importer does not read.

use std::collections::BTreeSet;

use super::{FaultyLines, Hints};
use crate::table::{Table, fold};

/// The most columns that a warning names.
const MAX_NAMED: usize = 30;

/// Warns of the columns that hold something and are not among `read`, and of cells past the last
/// column. Without `has_header`, the first row is data like the others.
pub(super) fn warnings(
    table: &Table,
    has_header: bool,
    read: &[usize],
    hints: &Hints,
) -> Vec<String> {
    let width = table.header.cells().count();
    let mut overlong = FaultyLines::default();
    for row in table.rows() {
        if row.cells().skip(width).any(|cell| !cell.is_empty()) {
            overlong.add(row.line);
        }
    }
    // A large table is read again only if it has other columns.
    let mut others = Vec::from_iter((0..width).filter(|column| !read.contains(column)));
    if !others.is_empty() {
        let is_filled = table.filled_columns();
        others.retain(|&it| is_filled[it] || !has_header && !table.header.cell(it).is_empty());
    }

    let ignored = BTreeSet::from_iter(hints.ignore.iter().map(|name| fold(name)));
    let read_headings = Vec::from_iter(read.iter().map(|&it| fold(table.header.cell(it))));
    let mut unread = Vec::new();
    for column in others {
        let heading = if has_header { table.header.cell(column) } else { "" };
        let number = (column + 1).to_string();
        if heading.is_empty() {
            unread.extend((!ignored.contains(&number)).then(|| format!("column {number}")));
        } else if read_headings.contains(&fold(heading)) {
            unread.push(format!("the second `{heading}`"));
        } else if !ignored.contains(&fold(heading)) {
            unread.push(format!("`{heading}`"));
        }
    }

    let fault = "cells past the last column are not read; put quotes around a cell that holds the separator";
    let of_columns = (!unread.is_empty()).then(|| {
        let mut list = unread[..unread.len().min(MAX_NAMED)].join(", ");
        if unread.len() > MAX_NAMED {
            list += &format!(" and {} more", unread.len() - MAX_NAMED);
        }
        let place = table.place(&table.header);
        format!("{place}: these columns are not read: {list}; if that is meant, list them in `map.ignore`")
    });
    of_columns.into_iter().chain(overlong.warning(table, fault)).collect()
}
