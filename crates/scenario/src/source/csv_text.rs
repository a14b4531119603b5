//! Writes rows as comma-separated text, for a table that no text file holds.

use csv::{QuoteStyle, Writer, WriterBuilder};

pub(crate) struct CsvText(Writer<Vec<u8>>);

impl Default for CsvText {
    /// Every cell is quoted, so that a semicolon in one is not taken for the delimiter.
    fn default() -> CsvText {
        CsvText(
            WriterBuilder::new()
                .flexible(true)
                .quote_style(QuoteStyle::Always)
                .from_writer(Vec::new()),
        )
    }
}

impl CsvText {
    pub fn push_row(&mut self, cells: impl IntoIterator<Item = impl AsRef<[u8]>>) {
        self.0.write_record(cells).expect("it writes to memory");
    }

    pub fn finish(self) -> String {
        let bytes = self.0.into_inner().expect("it writes to memory");
        String::from_utf8(bytes).expect("the cells are text")
    }
}
