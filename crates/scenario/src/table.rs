//! A delimited text file, as spreadsheets and databases export it.

use std::collections::BTreeMap;
use std::path::Path;

use csv::{ReaderBuilder, StringRecord};
use orrery_model::Flaw;

use crate::{BadInput, Source};

const MOST_MIB: u64 = 256;
/// Enough rows to tell the delimiter and find the header.
const SAMPLE: usize = 100;

pub(crate) struct Table {
    file: String,
    pub header: Row,
    pub rows: Vec<Row>,
}

pub(crate) struct Row {
    pub line: usize,
    cells: StringRecord,
}

impl Row {
    /// Empty past the row's end.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default().trim_matches(is_blank)
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.cells.len()).map(|column| self.cell(column))
    }

    fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    pub fn repeats(&self, other: &Row) -> bool {
        self.cells().eq(other.cells())
    }
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

/// `Solar_System ID` and `solarSystemID` are the same name.
pub(crate) fn fold(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Table {
    pub fn read(path: &Path) -> Result<Table, BadInput> {
        Table::of(Source::read(path, MOST_MIB)?)
    }

    pub fn of(Source { name: file, text, .. }: Source) -> Result<Table, BadInput> {
        let mut rows: Vec<Row> = parse(&text, delimiter(&text)).collect();
        // An open quote would swallow the rows after it without a word.
        let is_run_on = |row: &&Row| row.cells.iter().any(|cell| cell.contains('\n'));
        if let Some(row) = rows.iter().rfind(is_run_on).filter(|_| has_open_quote(&text, &rows)) {
            let place = format!("{file}:{}", row.line);
            return Err(BadInput::new(place, "a quote is never closed", "close it or remove it"));
        }
        // Titles and notes above the header are narrower than the table.
        let widest = rows.iter().take(SAMPLE).map(Row::filled).max().unwrap_or(0);
        let Some(first) = rows.iter().position(|row| 2 * row.filled() > widest) else {
            return Err(BadInput::new(file, "the file is empty", "give it a header and rows"));
        };
        let header = rows.drain(..=first).next_back().expect("the range is not empty");
        rows.retain(|row| !row.repeats(&header));
        Ok(Table { file, header, rows })
    }

    pub fn file(&self) -> &str {
        &self.file
    }

    pub fn place(&self, row: &Row) -> String {
        format!("{}:{}", self.file, row.line)
    }

    /// Each column's number and folded heading.
    pub fn headings(&self) -> impl Iterator<Item = (usize, String)> {
        self.header
            .cells()
            .map(|cell| if cell == "#" { "number".into() } else { fold(cell) })
            .enumerate()
    }

    /// The first column with one of these folded headings, trying them in order.
    pub fn column<S: AsRef<str>>(&self, names: impl IntoIterator<Item = S>) -> Option<usize> {
        let headings: Vec<_> = self.headings().map(|(_, heading)| heading).collect();
        names.into_iter().find_map(|name| headings.iter().position(|h| h == name.as_ref()))
    }

    /// The column that the user named, if they did.
    pub fn hinted(&self, hint: &Option<String>) -> Result<Option<usize>, BadInput> {
        let Some(name) = hint else { return Ok(None) };
        self.column([fold(name)]).map(Some).ok_or_else(|| {
            let fix = Flaw::suggest(name, self.header.cells());
            BadInput::new(self.place(&self.header), format!("there is no column `{name}`"), fix)
        })
    }

    /// For when no column is clearly the one that `what` describes.
    pub fn unclear(&self, what: &str, options: &str) -> BadInput {
        let headings = self.header.cells().collect::<Vec<_>>().join(", ");
        let problem = format!("cannot tell {what} among the columns {headings}");
        BadInput::new(self.place(&self.header), problem, format!("name them with {options}"))
    }
}

/// Whether the last row is still inside quotes at the end of the text.
fn has_open_quote(text: &str, rows: &[Row]) -> bool {
    let last = rows.last().map_or(0, |row| row.line - 1);
    text.lines().skip(last).map(|line| line.matches('"').count()).sum::<usize>() % 2 == 1
}

/// Without blank rows, comments, or Excel's `sep=` line.
fn parse(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut reader = ReaderBuilder::new();
    reader.has_headers(false).flexible(true).delimiter(delimiter);
    let records = reader.from_reader(text.as_bytes()).into_records();
    let rows = records.map(|cells| {
        let cells = cells.expect("flexible records of valid text have no errors");
        let start = cells.position().expect("a read record has a position");
        // The position is from before any empty lines that the reader skipped.
        let skipped = text.bytes().skip(start.byte() as usize).take_while(|&byte| byte == b'\n');
        Row { line: start.line() as usize + skipped.count(), cells }
    });
    rows.filter(|row| {
        let first = row.cell(0);
        let comment = first.starts_with("# ") || first.starts_with(['#', '`']) && row.filled() == 1;
        row.filled() > 0 && !comment && !(row.line == 1 && first.starts_with("sep="))
    })
}

/// The one that gives the most rows the same number of cells, above one.
fn delimiter(text: &str) -> u8 {
    let score = |&delimiter: &u8| {
        let mut rows_by_width = BTreeMap::new();
        for row in parse(text, delimiter).take(SAMPLE).filter(|row| row.cells.len() > 1) {
            *rows_by_width.entry(row.cells.len()).or_insert(0) += 1;
        }
        rows_by_width.into_iter().map(|(width, rows)| (rows, width)).max()
    };
    [b'|', b',', b';', b'\t'].into_iter().max_by_key(score).expect("there are candidates")
}
