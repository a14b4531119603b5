//! The forms in which a replay's text lies on disk.

use std::fs::File;
use std::io::{self, BufRead, BufReader, BufWriter, Write};
use std::path::Path;

/// The bytes with which a Zstandard frame begins.
const ZSTD_MAGIC: [u8; 4] = [0x28, 0xb5, 0x2f, 0xfd];
/// The last line lies within this many bytes of the text's end.
const TAIL_BYTES: usize = 16 << 10;

/// What is kept of each match.
#[derive(Clone, Copy, PartialEq)]
pub enum ReplayForm {
    Compressed,
    Plain,
    /// Only the first line and the last, as plain text.
    ResultOnly,
}

/// Creates a file of the text that `write` gives.
pub(crate) fn write_file<T>(
    path: &Path,
    form: ReplayForm,
    write: impl FnOnce(&mut dyn Write) -> io::Result<T>,
) -> io::Result<T> {
    let mut file = File::create(path)?;
    let buffered = |out: &mut dyn Write| {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        let result = write(&mut out)?;
        out.flush().map(|()| result)
    };
    if form != ReplayForm::Compressed {
        return buffered(&mut file);
    }
    let mut encoder = zstd::Encoder::new(file, zstd::DEFAULT_COMPRESSION_LEVEL)?;
    encoder.include_checksum(true)?;
    let result = buffered(&mut encoder)?;
    encoder.finish().map(|_| result)
}

pub(super) fn open_text(path: &Path) -> io::Result<Box<dyn BufRead>> {
    let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
    Ok(match file.fill_buf()?.starts_with(&ZSTD_MAGIC) {
        true => Box::new(BufReader::with_capacity(1 << 16, zstd::Decoder::with_buffer(file)?)),
        false => Box::new(file),
    })
}

/// Reads the whole text, so a compressed file that is cut short or damaged gives an error.
pub(super) fn last_line(path: &Path) -> io::Result<Vec<u8>> {
    if !path.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let mut text = open_text(path)?;
    let mut tail = Vec::new();
    while let chunk @ [_, ..] = text.fill_buf()? {
        let length = chunk.len();
        tail.extend_from_slice(&chunk[length.saturating_sub(TAIL_BYTES)..]);
        tail.drain(..tail.len().saturating_sub(TAIL_BYTES));
        text.consume(length);
    }
    Ok(tail.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default().to_vec())
}
