//! Reads one cell of a sheet.

use toml::Value;

use super::numbers::{NumberReader, Precision, continues_number};

/// What a column's cells hold.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum CellKind {
    Number(Precision),
    Duration,
    Goods,
    Name,
}

impl CellKind {
    /// Reads a cell, or says how to fix it.
    pub fn read(self, cell: &str, numbers: &mut NumberReader) -> Result<Value, &'static str> {
        match self {
            CellKind::Number(precision) => numbers.read(cell, precision).ok_or("write a number"),
            CellKind::Duration => Ok(duration(cell, numbers)),
            CellKind::Goods => goods(cell, numbers),
            CellKind::Name => Ok(cell.into()),
        }
    }

    pub fn may_be_number(self) -> bool {
        match self {
            CellKind::Number(_) | CellKind::Duration => true,
            CellKind::Goods | CellKind::Name => false,
        }
    }
}

/// Reads a duration as a scenario writes it, or as a spreadsheet shows a time, such as `0:10:00`.
fn duration(cell: &str, numbers: &mut NumberReader) -> Value {
    match Vec::from_iter(cell.split(':').map(str::parse::<u32>))[..] {
        [Ok(h), Ok(m), Ok(s)] => format!("{h}h{m}m{s}s").into(),
        _ => numbers.read(cell, Precision::Fractional).unwrap_or_else(|| cell.into()),
    }
}

/// Reads a list of goods, such as `2 ore + 1 fuel` or `ore: 2; fuel`.
fn goods(cell: &str, numbers: &mut NumberReader) -> Result<Value, &'static str> {
    const FIX: &str = "write each good once, such as `2 ore + 1 fuel`";
    let mut list = toml::Table::new();
    let cell = cell.replace(", ", "+");
    let parts = cell.split(['+', ';', '|', '&', '\n']).map(str::trim);
    for part in parts.filter(|it| !matches!(*it, "" | "-")) {
        let (name, count) = good_and_count(part, numbers).ok_or(FIX)?;
        if name.is_empty() || list.insert(name, count).is_some() {
            return Err(FIX);
        }
    }
    Ok(Value::Table(list))
}

/// The count is what follows a colon, or else the first word, or else the last. So a name may have
/// numbers in it, as in `2 Helium 3`.
fn good_and_count(part: &str, numbers: &mut NumberReader) -> Option<(String, Value)> {
    let mut count_in = |word: &str| numbers.read(word.trim_matches('x'), Precision::Whole);
    if let Some((name, count)) = part.split_once([':', '='])
        && let Some(count) = count_in(count.trim())
    {
        return Some((name.trim().to_owned(), count));
    }
    let words = words(part);
    let (first, after) = words.split_first()?;
    if let Some(count) = count_in(first) {
        return Some((after.join(" "), count));
    }
    let (last, before) = words.split_last()?;
    Some(
        count_in(last)
            .map_or_else(|| (words.join(" "), 1.into()), |count| (before.join(" "), count)),
    )
}

/// Splits one good and its count into words. A count such as `2 000` is one word.
fn words(part: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let pieces = part.split(|c: char| c.is_whitespace() || ":=*×".contains(c));
    for piece in pieces.filter(|it| !matches!(*it, "" | "x")) {
        match words.last_mut() {
            Some(previous) if continues_number(previous, piece) => previous.push_str(piece),
            _ => words.push(piece.to_owned()),
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_are_read_as_people_write_them() {
        let read = |kind: CellKind, cell: &str| {
            kind.read(cell, &mut NumberReader::new(std::iter::empty(), b','))
        };
        let number = |cell| read(CellKind::Number(Precision::Fractional), cell);
        for (cell, expected) in [
            ("4", 4.0),
            ("4,5", 4.5),
            ("0,125", 0.125),
            (",125", 0.125),
            ("1,200", 1200.0),
            ("1.200", 1.2),
            ("1 200.5", 1200.5),
            ("1'200", 1200.0),
            ("1,234.5", 1234.5),
            ("1.234,5", 1234.5),
            ("1.234.567", 1_234_567.0),
            ("1,234,567", 1_234_567.0),
            ("1E+03", 1e3),
            ("1,5E+03", 1500.0),
        ] {
            let read = number(cell).unwrap();
            let read = read.as_float().or(read.as_integer().map(|it| it as f64));
            assert_eq!(read, Some(expected), "{cell}");
        }
        for cell in ["", "four", "NaN", "inf", "1,2,3", "1.2.3", "1 2", "1.23,4", "1,5.000,0"] {
            assert!(number(cell).is_err(), "{cell}");
        }
        assert_eq!(
            ["0:10:00", "90", "2 h"].map(|it| read(CellKind::Duration, it).unwrap()),
            ["0h10m0s".into(), 90.into(), "2 h".into()]
        );
        let goods = |cell| read(CellKind::Goods, cell);
        for cell in ["2 ore + 1 flux", "ore: 2; flux", "2x ore, flux=1", "ore x 2 & 1×flux"] {
            assert_eq!(goods(cell).unwrap().to_string(), "{ ore = 2, flux = 1 }", "{cell}");
        }
        assert_eq!(goods("2 000 ore").unwrap().to_string(), "{ ore = 2000 }");
        for cell in ["2 Helium 3", "Helium 3: 2", "Helium 3 x 2"] {
            assert_eq!(goods(cell).unwrap().to_string(), r#"{ "Helium 3" = 2 }"#, "{cell}");
        }
        assert!(["ore + ore", "7"].iter().all(|cell| goods(cell).is_err()));
    }
}
