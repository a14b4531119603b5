//! Reads the first sheet of an .xlsx file as comma-separated text, in which each row keeps its number.

use std::io::Cursor;

use calamine::{DataRef, Reader, Xlsx, XlsxError};

use crate::BadInput;
use crate::spreadsheet::numbers::spell_clearly;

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
    let mut csv = String::new();
    let mut row = 0;
    let mut column = 0;
    while let Some(cell) = cells.next_cell().map_err(unreadable)? {
        let Some(text) = text_of(cell.get_value()) else { continue };
        let (cell_row, cell_column) = cell.get_position();
        let line_ends = cell_row.saturating_sub(row) as usize;
        let commas = cell_column.saturating_sub(if line_ends > 0 { 0 } else { column }) as usize;
        if csv.len() + line_ends + commas + text.len() > max_bytes {
            let problem = format!("the sheet holds more than the limit of {} MiB", max_bytes >> 20);
            return Err(BadInput::new(name, problem, "remove what is not needed"));
        }
        csv += &"\n".repeat(line_ends);
        csv += &",".repeat(commas);
        csv += &format!("\"{}\"", text.replace('"', "\"\""));
        row = cell_row;
        column = cell_column;
    }
    Ok(csv)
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
