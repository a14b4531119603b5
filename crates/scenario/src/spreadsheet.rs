//! Turns a spreadsheet of goods or of recipes into TOML. Each row stays on the line that it had,
//! so that every later error points at the right row.

use std::collections::BTreeSet;

use orrery_model::ConfigError;
use toml::Value;

use crate::limits::Limits;
use crate::table::{Table, fold};
use crate::{BadInput, Source};

/// Reads a cell, or says how to fix it.
type CellReader = fn(&str) -> Result<Value, &'static str>;

/// One kind of spreadsheet.
struct Layout {
    /// The section of the scenario that the rows go into.
    section: &'static str,
    /// What the column of names may be called, besides `name`.
    noun: &'static str,
    /// The fields that a row may set, each with the reader of its cells.
    columns: &'static [(&'static str, CellReader)],
}

/// A column of a spreadsheet that sets a field.
struct FieldColumn {
    column: usize,
    field: &'static str,
    read: CellReader,
}

const GOODS: Layout = Layout {
    section: "catalog.goods",
    noun: "good",
    columns: &[("price", number), ("mass_kg", number), ("max_stack", number)],
};

const RECIPES: Layout = Layout {
    section: "recipes",
    noun: "recipe",
    columns: &[
        ("time", duration),
        ("inputs", goods),
        ("outputs", goods),
        ("pays", number),
        ("builds", |name| Ok(name.into())),
        ("quality", number),
    ],
};

pub(crate) fn to_toml(
    source: Source,
    limits: Limits,
    warnings: &mut Vec<String>,
) -> Result<Source, BadInput> {
    let table = Table::of(source, limits)?;
    let known = |layout: &&Layout| {
        layout.columns.iter().filter(|(field, _)| table.column([fold(field)]).is_some()).count()
    };
    let layout = [&GOODS, &RECIPES].into_iter().filter(|it| known(it) > 0).max_by_key(known);
    let found = layout.and_then(|it| {
        Some((it, table.column(["name", it.noun, &format!("{}name", it.noun), "id"])?))
    });
    let (layout, names) = found.ok_or_else(|| {
        let fix =
            "give goods the columns name and price, and recipes name, time, inputs and outputs";
        BadInput::new(
            table.place(&table.header),
            "this is a table neither of goods nor of recipes",
            fix,
        )
    })?;
    let columns = find_columns(&table, layout, names, warnings)?;

    let mut text = String::new();
    let mut line = 1;
    let mut seen = BTreeSet::new();
    let width = table.header.cells().count();
    for row in table.rows() {
        let name = row.cell(names);
        let mut entry = toml::Table::new();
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
        for &FieldColumn { column, field, read } in &columns {
            let cell = row.cell(column);
            // An empty list of goods replaces the default one.
            if !cell.is_empty() || matches!(field, "inputs" | "outputs") {
                let value = read(cell).map_err(|fix| {
                    refuse(format!("the {field} of `{name}` cannot be `{cell}`"), fix)
                })?;
                entry.insert(field.into(), value);
            }
        }
        while line < row.line {
            text.push('\n');
            line += 1;
        }
        text += &format!("{}.{} = {}", layout.section, Value::from(name), Value::Table(entry));
    }
    Ok(Source { name: table.file().to_owned(), text, is_embedded: false })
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
    for (column, heading) in table.header.cells().enumerate() {
        if column == names || heading.is_empty() {
            continue;
        }
        let fields = layout.columns.iter().map(|&(field, _)| field);
        let place = table.place(&table.header);
        match layout.columns.iter().find(|(field, _)| fold(field) == fold(heading)) {
            Some(&(field, _)) if columns.iter().any(|it| it.field == field) => {
                return Err(BadInput::new(
                    place,
                    format!("two columns are called `{field}`"),
                    "keep one",
                ));
            }
            Some(&(field, read)) => columns.push(FieldColumn { column, field, read }),
            None => match ConfigError::nearest(heading, fields) {
                Some(field) => {
                    return Err(BadInput::new(
                        place,
                        format!("unknown column `{heading}`"),
                        format!("did you mean `{field}`?"),
                    ));
                }
                None => warnings.push(format!("{place}: the column {heading:?} is not read")),
            },
        }
    }
    Ok(columns)
}

/// Reads a number with a decimal point or comma. Thousands may be set apart, but not by points.
fn number(cell: &str) -> Result<Value, &'static str> {
    let text: String = cell.chars().filter(|&c| !c.is_whitespace() && !"_'’".contains(c)).collect();
    let (whole, fraction) = text.split_once('.').unwrap_or((&text, ""));
    let has_thousands =
        !whole.starts_with('0') && whole.split(',').skip(1).all(|group| group.len() == 3);
    let plain = if has_thousands {
        format!("{}.{fraction}", whole.replace(',', ""))
    } else {
        text.replace(',', ".")
    };
    let number = text
        .parse()
        .or(plain.parse::<f64>())
        .ok()
        .filter(|it| it.is_finite())
        .ok_or("write a number")?;
    Ok(if number.fract() == 0.0 && number.abs() < 1e15 {
        (number as i64).into()
    } else {
        number.into()
    })
}

/// Reads a duration as a scenario writes it, or as a spreadsheet shows a time, such as `0:10:00`.
fn duration(cell: &str) -> Result<Value, &'static str> {
    match Vec::from_iter(cell.split(':').map(str::parse::<u32>))[..] {
        [Ok(h), Ok(m), Ok(s)] => Ok(format!("{h}h{m}m{s}s").into()),
        _ => Ok(number(cell).unwrap_or_else(|_| cell.into())),
    }
}

/// Reads a list of goods, such as `2 ore + 1 fuel` or `ore: 2; fuel`.
fn goods(cell: &str) -> Result<Value, &'static str> {
    const FIX: &str = "write each good once, such as `2 ore + 1 fuel`";
    let mut list = toml::Table::new();
    let cell = cell.replace(", ", "+");
    for part in
        cell.split(['+', ';', '|', '&', '\n']).map(str::trim).filter(|it| !matches!(*it, "" | "-"))
    {
        let words = part
            .split(|c: char| c.is_whitespace() || ":=*×".contains(c))
            .filter(|it| !matches!(*it, "" | "x"));
        let count_of = |word: &str| {
            number(word.trim_matches('x'))
                .ok()
                .filter(|_| word.contains(|c: char| c.is_ascii_digit()))
        };
        let (counts, name): (Vec<_>, Vec<_>) = words.partition(|word| count_of(word).is_some());
        let count = counts.first().and_then(|word| count_of(word)).unwrap_or(1.into());
        if counts.len() > 1 || name.is_empty() || list.insert(name.join(" "), count).is_some() {
            return Err(FIX);
        }
    }
    Ok(Value::Table(list))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_read_as_people_write_them() {
        for (cell, expected) in [
            ("4", 4.0),
            ("4,5", 4.5),
            ("0,125", 0.125),
            ("1,200", 1200.0),
            ("1 200.5", 1200.5),
            ("1E+03", 1e3),
        ] {
            let read = number(cell).unwrap();
            assert_eq!(
                read.as_float().or(read.as_integer().map(|it| it as f64)),
                Some(expected),
                "{cell}"
            );
        }
        assert!(["", "four", "NaN", "1,2,3"].iter().all(|cell| number(cell).is_err()));
        assert_eq!(
            ["0:10:00", "90", "2 h"].map(|it| duration(it).unwrap()),
            ["0h10m0s".into(), 90.into(), "2 h".into()]
        );
        for cell in ["2 ore + 1 flux", "ore: 2; flux", "2x ore, flux=1", "ore x 2 & 1×flux"] {
            assert_eq!(goods(cell).unwrap().to_string(), "{ ore = 2, flux = 1 }", "{cell}");
        }
        assert!(["2 ore 1 flux", "ore + ore", "7"].iter().all(|cell| goods(cell).is_err()));
    }
}
