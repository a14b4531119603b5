//! Turns a spreadsheet of goods or of recipes into TOML. Each row stays on the line that it had,
//! so that every later error points at the right row.

mod blanks;
mod cells;
pub(crate) mod numbers;

use std::collections::BTreeSet;

use cells::CellKind;
use numbers::{NumberReader, Precision};
use orrery_model::ConfigError;
use toml::Value;

use crate::limits::Limits;
use crate::lints::value_at;
use crate::table::{Row, Table, fold};
use crate::warnings::CappedWarnings;
use crate::{BadInput, Source};

/// One kind of spreadsheet.
struct Layout {
    /// The section of the scenario that the rows go into.
    section: &'static str,
    /// What the column of names may be called, besides `name`.
    noun: &'static str,
    /// The fields that a row may set, each with what its cells hold.
    columns: &'static [(&'static str, CellKind)],
}

/// A column of a spreadsheet that sets a field.
struct FieldColumn {
    column: usize,
    field: &'static str,
    kind: CellKind,
}

const WHOLE: CellKind = CellKind::Number(Precision::Whole);
const FRACTIONAL: CellKind = CellKind::Number(Precision::Fractional);

const GOODS: Layout = Layout {
    section: "catalog.goods",
    noun: "good",
    columns: &[("price", WHOLE), ("mass_kg", FRACTIONAL), ("max_stack", WHOLE)],
};

const RECIPES: Layout = Layout {
    section: "recipes",
    noun: "recipe",
    columns: &[
        ("time", CellKind::Duration),
        ("inputs", CellKind::Goods),
        ("outputs", CellKind::Goods),
        ("pays", WHOLE),
        ("builds", CellKind::Name),
        ("makes", CellKind::Name),
        ("quality", FRACTIONAL),
    ],
};

/// `earlier` is what the defaults and the files before this one say.
pub(crate) fn to_toml(
    source: Source,
    earlier: &toml::Table,
    limits: Limits,
    warnings: &mut Vec<String>,
) -> Result<Source, BadInput> {
    let table = Table::of(source, limits)?;
    let known = |layout: &&Layout| {
        layout.columns.iter().filter(|(field, _)| table.column([fold(field)]).is_some()).count()
    };
    let layout = [&GOODS, &RECIPES].into_iter().filter(|it| known(it) > 0).max_by_key(known);
    let layout = layout.ok_or_else(|| {
        let fix =
            "give goods the columns name and price, and recipes name, time, inputs and outputs";
        BadInput::new(
            table.place(&table.header),
            "this is a table neither of goods nor of recipes",
            fix,
        )
    })?;
    let names = table
        .column(["name", layout.noun, &format!("{}name", layout.noun), "id"])
        .ok_or_else(|| {
            let problem = format!("this table of {}s has no column `name`", layout.noun);
            BadInput::new(table.place(&table.header), problem, "add it")
        })?;
    let columns = find_columns(&table, layout, names, warnings)?;
    let mut reader = RowReader::new(&table, columns, value_at(earlier, layout.section));

    let mut text = String::new();
    let mut line = 1;
    let mut seen = BTreeSet::new();
    let width = table.header.cells().count();
    for row in table.rows() {
        let name = row.cell(names);
        let refuse = |problem: String, fix: &str| BadInput::new(table.place(&row), problem, fix);
        if name.is_empty() || name.contains(['.', '\n']) {
            return Err(refuse(
                format!("the {} has no usable name", layout.noun),
                "give it one, without dots",
            ));
        }
        if ["total", "totals", "sum"].contains(&&*fold(name)) {
            let fix = "drop the row, or give it another name";
            return Err(refuse(format!("`{name}` looks like a row of sums"), fix));
        }
        if !seen.insert(name.to_owned()) {
            return Err(refuse(format!("`{name}` is listed twice"), "keep one of the two rows"));
        }
        if let Some(extra) = row.cells().skip(width).find(|it| !it.is_empty()) {
            return Err(refuse(
                format!("`{extra}` is past the last column"),
                "put quotes around a cell that holds a comma",
            ));
        }
        let entry = reader.read(&row, name)?;
        while line < row.line {
            text.push('\n');
            line += 1;
        }
        text += &format!("{}.{} = {}", layout.section, Value::from(name), Value::Table(entry));
    }
    warnings.extend(reader.warnings.finish(table.file()));
    Ok(Source::of_file(table.file().to_owned(), text))
}

/// Reads the fields of a sheet's rows.
struct RowReader<'a> {
    table: &'a Table,
    columns: Vec<FieldColumn>,
    /// The goods or the recipes that there are before this sheet.
    earlier: Option<&'a Value>,
    numbers: NumberReader,
    warnings: CappedWarnings,
}

impl<'a> RowReader<'a> {
    fn new(table: &'a Table, columns: Vec<FieldColumn>, earlier: Option<&'a Value>) -> Self {
        let numeric = columns.iter().filter(|it| it.kind.may_be_number());
        let cells = table
            .rows()
            .flat_map(|row| numeric.clone().map(move |it| row.cell(it.column).to_owned()));
        let numbers = NumberReader::new(cells, table.delimiter());
        RowReader { table, columns, earlier, numbers, warnings: CappedWarnings::default() }
    }

    fn read(&mut self, row: &Row, name: &str) -> Result<toml::Table, BadInput> {
        let place = self.table.place(row);
        let mut entry = toml::Table::new();
        for &FieldColumn { column, field, kind } in &self.columns {
            let cell = row.cell(column);
            // An empty list of goods replaces the default one.
            if cell.is_empty() && kind != CellKind::Goods {
                continue;
            }
            let value = kind.read(cell, &mut self.numbers).map_err(|fix| {
                BadInput::new(&place, format!("the {field} of `{name}` cannot be `{cell}`"), fix)
            })?;
            entry.insert(field.into(), value);
            for doubt in self.numbers.doubts.drain(..) {
                self.warnings.add(format!("{place}: in the {field} of `{name}`, {doubt}"));
            }
        }
        let earlier = self.earlier.and_then(|entries| entries.get(name)?.as_table());
        let blank = self.columns.iter().filter(|it| row.cell(it.column).is_empty());
        for &FieldColumn { field, .. } in blank {
            if let Some(surprise) = blanks::surprise(field, &entry, earlier) {
                self.warnings.add(format!("{place}: `{field}` is blank for `{name}`, {surprise}"));
            }
        }
        Ok(entry)
    }
}

/// Matches the headings to the layout's fields. A heading that is nearly a known one is refused as
/// a slip. Any other is taken for somebody's notes, and gets a warning.
fn find_columns(
    table: &Table,
    layout: &Layout,
    names: usize,
    warnings: &mut Vec<String>,
) -> Result<Vec<FieldColumn>, BadInput> {
    let mut columns: Vec<FieldColumn> = Vec::new();
    let mut unread = CappedWarnings::default();
    let is_filled = table.filled_columns();
    for (column, heading) in table.header.cells().enumerate() {
        let place = table.place(&table.header);
        if heading.is_empty() && is_filled[column] {
            unread.add(format!("{place}: column {} has no heading, and is not read", column + 1));
        }
        if column == names || heading.is_empty() {
            continue;
        }
        let fields = layout.columns.iter().map(|&(field, _)| field);
        match layout.columns.iter().find(|(field, _)| fold(field) == fold(heading)) {
            Some(&(field, _)) if columns.iter().any(|it| it.field == field) => {
                return Err(BadInput::new(
                    place,
                    format!("two columns are called `{field}`"),
                    "keep one",
                ));
            }
            Some(&(field, kind)) => columns.push(FieldColumn { column, field, kind }),
            None => match ConfigError::nearest(heading, fields) {
                Some(field) => {
                    return Err(BadInput::new(
                        place,
                        format!("unknown column `{heading}`"),
                        format!("did you mean `{field}`?"),
                    ));
                }
                None => unread.add(format!("{place}: the column {heading:?} is not read")),
            },
        }
    }
    warnings.extend(unread.finish(table.file()));
    Ok(columns)
}
