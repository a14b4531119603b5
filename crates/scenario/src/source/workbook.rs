//! Reads the first sheet of an .xlsx file as comma-separated text, in which each row keeps its number.

use std::io::Cursor;

use super::CsvText;
use calamine::{DataRef, Reader, Xlsx, XlsxError};

use crate::BadInput;
use crate::spreadsheet::numbers::spell_clearly;

/// Two quotes, and a comma or a line end.
const BYTES_AROUND_CELL: usize = 3;

pub(super) fn to_csv(name: &str, bytes: Vec<u8>, max_bytes: usize) -> Result<String, BadInput> {
    let unreadable = |error: XlsxError| {
        BadInput::new(
            name,
            format!("cannot read the workbook: {error}"),
            "save it again, as .xlsx or as CSV",
        )
    };
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let sheet = workbook.sheet_names().into_iter().next().unwrap_or_default();
    // The cells are streamed, since a stray one far from the rest would make a whole grid huge.
    let mut cells = workbook.worksheet_cells_reader(&sheet).map_err(unreadable)?;
    let mut csv = CsvText::default();
    let mut row = 0;
    let mut row_cells = Vec::new();
    let mut size = 0;
    while let Some(cell) = cells.next_cell().map_err(unreadable)? {
        let Some(text) = text_of(cell.get_value()) else { continue };
        let (cell_row, cell_column) = cell.get_position();
        while row < cell_row && size <= max_bytes {
            csv.push_row(row_cells.drain(..));
            row += 1;
            size += BYTES_AROUND_CELL;
        }
        let blanks = (cell_column as usize).saturating_sub(row_cells.len());
        size += (blanks + 1) * BYTES_AROUND_CELL + text.len();
        if size > max_bytes {
            let problem = format!("the sheet holds more than the limit of {} MiB", max_bytes >> 20);
            return Err(BadInput::new(name, problem, "remove what is not needed"));
        }
        row_cells.resize(row_cells.len() + blanks, String::new());
        row_cells.push(text);
    }
    csv.push_row(row_cells);
    Ok(csv.finish())
}

fn text_of(value: &DataRef<'_>) -> Option<String> {
    Some(match value {
        DataRef::Empty => return None,
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => spell_clearly(*number),
        DataRef::Bool(is_so) => is_so.to_string(),
        DataRef::SharedString(text) => (*text).to_owned(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        // A cell that shows a time holds a number of days.
        DataRef::DateTime(time) => format!("{}s", (time.as_f64() * 86_400.0).round()),
        DataRef::Error(error) => error.to_string(),
    })
}
