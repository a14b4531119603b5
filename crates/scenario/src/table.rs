//! A delimited text file, as spreadsheets and databases export it.
//!
//! A table keeps only its text. Its rows are parsed one at a time whenever they are read, since
//! a parsed row takes many times the memory of a short line.

use std::collections::BTreeMap;
use std::io::{Read, Take};
use std::path::Path;

use csv::{Reader, ReaderBuilder, StringRecord};
use orrery_model::ConfigError;

use crate::limits::Limits;
use crate::{BadInput, Source};

const MAX_MIB: u64 = 256;
/// This is enough for the largest galaxy with ten gates from each system.
const MAX_LINES: usize = 10_000_000;
const MAX_ROW_BYTES: usize = 1 << 20;
/// A spreadsheet has no more columns than this.
const MAX_COLUMNS: usize = 16_384;
const READ_AHEAD_BYTES: usize = 8 << 10;
/// This many rows are enough to tell the delimiter and find the header.
const SAMPLE_ROWS: usize = 100;

/// A file whose delimiter and header have been found, and whose rows have been checked.
pub(crate) struct Table {
    file: String,
    text: String,
    delimiter: u8,
    pub header: Row,
    row_count: usize,
}

#[derive(Clone, Default)]
pub(crate) struct Row {
    /// The line on which the row begins, counted from 1.
    pub line: usize,
    cells: StringRecord,
}

impl Row {
    /// Returns a cell without the blanks around it. A cell past the row's end is empty.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default().trim_matches(is_blank)
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.cells.len()).map(|column| self.cell(column))
    }

    /// Counts the cells that are not empty.
    fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    fn repeats(&self, other: &Row) -> bool {
        self.cells().eq(other.cells())
    }

    /// Whether the row is blank, a comment, or Excel's `sep=` line.
    fn is_padding(&self) -> bool {
        let first = self.cell(0);
        self.cells().all(str::is_empty)
            || first.starts_with("# ")
            || first.starts_with(['#', '`']) && self.filled() == 1
            || self.line == 1 && first.starts_with("sep=")
    }
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
}

/// Keeps a name's letters and digits in lower case, so `Solar_System ID` matches `solarSystemID`.
pub(crate) fn fold(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

impl Table {
    pub fn read(path: &Path, limits: Limits) -> Result<Table, BadInput> {
        Table::of(Source::read(path, MAX_MIB)?, limits)
    }

    pub fn of(Source { name: file, text, .. }: Source, limits: Limits) -> Result<Table, BadInput> {
        let refuse = |line: usize, problem: &str, fix: &str| {
            BadInput::new(format!("{file}:{line}"), problem, fix)
        };
        if text.lines().nth(limits.of(MAX_LINES)).is_some() {
            let problem = format!("the table has more than {MAX_LINES} lines");
            return Err(refuse(MAX_LINES + 1, &problem, "remove rows that repeat").past_limit());
        }
        let max_row_bytes = limits.of(MAX_ROW_BYTES);
        let delimiter = delimiter(&text, max_row_bytes);
        let parser = || Parser::new(&text, delimiter, max_row_bytes);
        // Titles and notes above the header are narrower than the table.
        let widest = parser().take(SAMPLE_ROWS).map(|row| row.filled()).max().unwrap_or(0);

        let mut header: Option<Row> = None;
        let mut row_count = 0;
        let mut last_line = 1;
        let mut last_multiline_row = None;
        let mut rows = parser();
        while let Some(row) = rows.advance() {
            last_line = row.line;
            if row.cells.as_slice().contains('\n') {
                last_multiline_row = Some(row.line);
            }
            match &header {
                Some(header) => row_count += usize::from(!row.repeats(header)),
                None => header = (2 * row.filled() > widest).then(|| row.clone()),
            }
        }
        if let Some(line) = rows.overlong_line {
            let problem = format!("the row is longer than {} MiB", MAX_ROW_BYTES >> 20);
            return Err(refuse(line, &problem, "close any open quote, or shorten it").past_limit());
        }
        // An open quote would silently swallow the rows after it.
        if let Some(line) = last_multiline_row
            && has_open_quote(&text, last_line)
        {
            return Err(refuse(line, "a quote is never closed", "close it or remove it"));
        }
        let Some(header) = header else {
            return Err(BadInput::new(file, "the file is empty", "give it a header and rows"));
        };
        if header.cells.len() > limits.of(MAX_COLUMNS) {
            let problem = format!("the table has {} columns", header.cells.len());
            let fix = format!("use at most {MAX_COLUMNS}");
            return Err(refuse(header.line, &problem, &fix).past_limit());
        }
        Ok(Table { file, text, delimiter, header, row_count })
    }

    /// Returns the rows under the header. Each call parses the text again.
    pub fn rows(&self) -> impl Iterator<Item = Row> {
        // The rows' lengths have been checked.
        let all = Parser::new(&self.text, self.delimiter, usize::MAX);
        all.filter(|row| row.line > self.header.line && !row.repeats(&self.header))
    }

    /// Tells for each of the header's columns whether any row has something in it.
    pub fn filled_columns(&self) -> Vec<bool> {
        let mut is_filled = vec![false; self.header.cells.len()];
        for row in self.rows() {
            for (is_filled, cell) in is_filled.iter_mut().zip(row.cells()) {
                *is_filled |= !cell.is_empty();
            }
        }
        is_filled
    }

    pub fn delimiter(&self) -> u8 {
        self.delimiter
    }

    pub fn row_count(&self) -> usize {
        self.row_count
    }

    pub fn file(&self) -> &str {
        &self.file
    }

    pub fn place(&self, row: &Row) -> String {
        self.place_of_line(row.line)
    }

    pub fn place_of_line(&self, line: usize) -> String {
        format!("{}:{line}", self.file)
    }

    /// Lists each column's number and folded heading.
    pub fn headings(&self) -> impl Iterator<Item = (usize, String)> {
        self.header
            .cells()
            .map(|cell| if cell == "#" { "number".into() } else { fold(cell) })
            .enumerate()
    }

    /// Finds the first column with one of these folded headings, trying them in order.
    pub fn column<S: AsRef<str>>(&self, names: impl IntoIterator<Item = S>) -> Option<usize> {
        let headings: Vec<_> = self.headings().map(|(_, heading)| heading).collect();
        names.into_iter().find_map(|name| headings.iter().position(|h| h == name.as_ref()))
    }

    /// Finds the column that the user named, if they named one.
    pub fn hinted(&self, hint: &Option<String>) -> Result<Option<usize>, BadInput> {
        let Some(name) = hint else { return Ok(None) };
        self.column([fold(name)]).map(Some).ok_or_else(|| {
            let fix = ConfigError::suggest(name, self.header.cells());
            BadInput::new(self.place(&self.header), format!("there is no column `{name}`"), fix)
        })
    }

    /// Makes the error for when no column is clearly the one that `what` describes.
    pub fn unclear(&self, what: &str, options: &str) -> BadInput {
        let headings = self.header.cells().collect::<Vec<_>>().join(", ");
        let problem = format!("cannot tell {what} among the columns {headings}");
        BadInput::new(self.place(&self.header), problem, format!("name them with {options}"))
    }
}

/// Whether the last row is still inside quotes at the end of the text.
fn has_open_quote(text: &str, last_row_line: usize) -> bool {
    let last_row = text.lines().skip(last_row_line - 1);
    last_row.map(|line| line.matches('"').count()).sum::<usize>() % 2 == 1
}

/// Yields the rows that are not padding. It ends early at a row that is too long.
struct Parser<'t> {
    text: &'t str,
    reader: Reader<Take<&'t [u8]>>,
    max_row_bytes: usize,
    row: Row,
    /// The line of the row that was too long, if one was.
    overlong_line: Option<usize>,
}

impl<'t> Parser<'t> {
    fn new(text: &'t str, delimiter: u8, max_row_bytes: usize) -> Self {
        let reader = ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(delimiter)
            .buffer_capacity(READ_AHEAD_BYTES)
            .from_reader(text.as_bytes().take(0));
        Parser { text, reader, max_row_bytes, row: Row::default(), overlong_line: None }
    }

    /// Moves to the next row like `next`, but only lends the row.
    fn advance(&mut self) -> Option<&Row> {
        loop {
            let start = self.reader.position().clone();
            // The reader is cut off a little past the limit, so that it never builds a huge row.
            let allowance = self.max_row_bytes.saturating_add(2 * READ_AHEAD_BYTES);
            self.reader.get_mut().set_limit(allowance as u64);
            let result = self.reader.read_record(&mut self.row.cells);
            // The position is from before any empty lines that the reader skipped.
            let rest = &self.text.as_bytes()[start.byte() as usize..];
            let skipped = rest.iter().take_while(|&&byte| byte == b'\n').count();
            self.row.line = start.line() as usize + skipped;
            if self.reader.position().byte() - start.byte() > self.max_row_bytes as u64 {
                self.overlong_line = Some(self.row.line);
                return None;
            }
            if !result.expect("flexible records of valid text have no errors") {
                return None;
            }
            if !self.row.is_padding() {
                return Some(&self.row);
            }
        }
    }
}

impl Iterator for Parser<'_> {
    type Item = Row;

    fn next(&mut self) -> Option<Row> {
        self.advance()?;
        // A copy would be as large as the longest row so far, so the row itself is handed over.
        let room =
            StringRecord::with_capacity(self.row.cells.as_slice().len(), self.row.cells.len());
        Some(Row { line: self.row.line, cells: std::mem::replace(&mut self.row.cells, room) })
    }
}

/// Picks the delimiter that splits the most rows into the same number of cells, above one.
fn delimiter(text: &str, max_row_bytes: usize) -> u8 {
    let score = |&delimiter: &u8| {
        let mut rows_by_width = BTreeMap::new();
        let sample = Parser::new(text, delimiter, max_row_bytes).take(SAMPLE_ROWS);
        for row in sample.filter(|row| row.cells.len() > 1) {
            *rows_by_width.entry(row.cells.len()).or_insert(0) += 1;
        }
        rows_by_width.into_iter().map(|(width, rows)| (rows, width)).max()
    };
    [b'|', b',', b';', b'\t'].into_iter().max_by_key(score).expect("there are candidates")
}
