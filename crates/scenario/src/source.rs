//! Text files, in the encodings that editors and spreadsheets save.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::BadInput;

/// A file's text, with `\n` for every line end.
#[derive(Clone)]
pub struct Source {
    pub(crate) name: String,
    pub(crate) text: String,
    pub(crate) is_embedded: bool,
}

impl Source {
    pub fn embedded(name: &str, text: &str) -> Source {
        Source { name: name.to_owned(), text: text.to_owned(), is_embedded: true }
    }

    pub fn read_scenario(path: &Path) -> Result<Source, BadInput> {
        Source::read(path, 8)
    }

    pub(crate) fn read(path: &Path, most_mib: u64) -> Result<Source, BadInput> {
        let name = path.display().to_string();
        let bytes = read_at_most(path, most_mib << 20).map_err(|error| {
            BadInput::new(&name, format!("cannot read the file: {error}"), "check the path")
        })?;
        let Some(bytes) = bytes else {
            let problem = format!("the file is larger than the limit of {most_mib} MiB");
            return Err(BadInput::new(name, problem, "remove what is not needed"));
        };
        // Each step takes the text over where it can, since a map's table may be large.
        let mut text = decode(bytes);
        if text.contains('\0') {
            return Err(BadInput::new(name, "this is not a text file", "save it as UTF-8 text"));
        }
        for line_end in ["\r\n", "\r"] {
            if text.contains(line_end) {
                text = text.replace(line_end, "\n");
            }
        }
        if !text.is_ascii() && !is_nfc(&text) {
            text = composed(&text);
        }
        Ok(Source { name, text, is_embedded: false })
    }

    pub fn parse(&self) -> Result<toml::Table, BadInput> {
        self.text.parse().map_err(|error| crate::explain::explain_syntax(self, &error))
    }

    /// Its top-level keys, each with its value and its `name:line`.
    pub fn entries(&self) -> Result<Vec<(String, toml::Value, String)>, BadInput> {
        let values = self.parse()?;
        let spanned = toml::de::DeTable::parse(&self.text).expect("it has been parsed");
        let places = self.places(spanned.get_ref().keys().map(|key| key.span().start));
        let keys = spanned.get_ref().keys().map(|key| &**key.get_ref());
        let entry = |(key, place): (&str, String)| (key.to_owned(), values[key].clone(), place);
        Ok(keys.zip(places).map(entry).collect())
    }

    /// What the user chose by it. A later release may change what an embedded one holds.
    pub(crate) fn identity(&self) -> &str {
        if self.is_embedded { &self.name } else { &self.text }
    }

    /// `name:line` for a byte offset.
    pub(crate) fn place(&self, offset: usize) -> String {
        let before = &self.text.as_bytes()[..offset.min(self.text.len())];
        format!("{}:{}", self.name, 1 + before.iter().filter(|&&byte| byte == b'\n').count())
    }

    /// The same for many offsets, with one pass over the text.
    pub(crate) fn places(&self, offsets: impl Iterator<Item = usize>) -> Vec<String> {
        let line_ends = Vec::from_iter(self.text.match_indices('\n').map(|(offset, _)| offset));
        let line = |offset: usize| 1 + line_ends.partition_point(|&end| end < offset);
        offsets.map(|offset| format!("{}:{}", self.name, line(offset))).collect()
    }
}

/// An accent may be saved as part of its letter or after it. Names must match either way.
pub(crate) fn composed(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}

fn read_at_most(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    let mut bytes = Vec::new();
    // A pipe or a device has no length, so the read is bounded too.
    let fits = file.metadata()?.len() <= limit
        && file.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit;
    Ok(fits.then_some(bytes))
}

fn decode(bytes: Vec<u8>) -> String {
    match encoding_of(&bytes).decode(&bytes).0 {
        Cow::Borrowed(text) if text.len() == bytes.len() => {
            String::from_utf8(bytes).expect("the decoder took it as it is")
        }
        text => text.into_owned(),
    }
}

/// A byte order mark overrules this when decoding.
fn encoding_of(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..=127, 0, 1..=127, 0, ..] => UTF_16LE,
        [0, 1..=127, 0, 1..=127, ..] => UTF_16BE,
        _ if std::str::from_utf8(bytes).is_ok() => UTF_8,
        _ => WINDOWS_1252,
    }
}
