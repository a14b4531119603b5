//! Reads text files, in the encodings that editors and spreadsheets save.

mod csv_text;
mod workbook;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
pub(crate) use csv_text::CsvText;
use encoding_rs::Encoding;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::BadInput;

/// A file's text, with `\n` for every line end.
#[derive(Clone)]
pub struct Source {
    pub(crate) name: String,
    pub(crate) text: String,
    /// Whether the text is built into the program, as the defaults are.
    pub(crate) is_embedded: bool,
    /// The dotted keys that are removed from the earlier files before this one is laid on them.
    pub(crate) drops: Vec<String>,
    /// The way from the scenario's folder to this file's, if the scenario extends this file.
    pub(crate) folder: PathBuf,
    /// Finds a built-in scenario that this one extends.
    pub(crate) find_built_in: fn(&str) -> Option<Source>,
}

impl Source {
    pub fn embedded(name: &str, text: &str) -> Source {
        Source { is_embedded: true, ..Source::of_file(name.to_owned(), text.to_owned()) }
    }

    pub(crate) fn of_file(name: String, text: String) -> Source {
        Source {
            name,
            text,
            is_embedded: false,
            drops: Vec::new(),
            folder: PathBuf::new(),
            find_built_in: |_| None,
        }
    }

    /// Lets the scenario extend those that `find_built_in` knows by name.
    pub fn with_built_ins(self, find_built_in: fn(&str) -> Option<Source>) -> Source {
        Source { find_built_in, ..self }
    }

    pub fn read_scenario(path: &Path) -> Result<Source, BadInput> {
        Source::read(path, 8)
    }

    pub(crate) fn read(path: &Path, max_mib: u64) -> Result<Source, BadInput> {
        let name = path.display().to_string();
        let bytes = read_at_most(path, max_mib << 20).map_err(|error| {
            BadInput::new(&name, format!("cannot read the file: {error}"), "check the path")
        })?;
        let Some(bytes) = bytes else {
            let problem = format!("the file is larger than the limit of {max_mib} MiB");
            return Err(BadInput::new(name, problem, "remove what is not needed"));
        };
        let text = match path.extension().is_some_and(|it| it.eq_ignore_ascii_case("xlsx")) {
            true => Some(workbook::to_csv(&name, bytes, (max_mib << 20) as usize)?),
            false => decode(bytes),
        };
        let Some(mut text) = text.filter(|text| !text.contains('\0')) else {
            let problem = "this is not a text file, or it mixes encodings";
            return Err(BadInput::new(name, problem, "save it as UTF-8 text"));
        };
        for line_end in ["\r\n", "\r"] {
            if text.contains(line_end) {
                text = text.replace(line_end, "\n");
            }
        }
        if !text.is_ascii() && !is_nfc(&text) {
            text = composed(&text);
        }
        Ok(Source::of_file(name, text))
    }

    pub fn parse(&self) -> Result<toml::Table, BadInput> {
        self.text.parse().map_err(|error| crate::explain::explain_syntax(self, &error))
    }

    /// Lists the file's top-level keys, each with its value and its `name:line`.
    pub fn entries(&self) -> Result<Vec<(String, toml::Value, String)>, BadInput> {
        let values = self.parse()?;
        let spanned = toml::de::DeTable::parse(&self.text).expect("it has been parsed");
        let places = self.places(spanned.get_ref().keys().map(|key| key.span().start));
        let keys = spanned.get_ref().keys().map(|key| &**key.get_ref());
        let entry = |(key, place): (&str, String)| (key.to_owned(), values[key].clone(), place);
        Ok(keys.zip(places).map(entry).collect())
    }

    /// Returns what identifies this source in a world's origin: its text, or if it is embedded
    /// its name, since a later release may change what an embedded source holds.
    pub(crate) fn identity(&self) -> &str {
        if self.is_embedded { &self.name } else { &self.text }
    }

    /// Returns the `name:line` of a byte offset.
    pub(crate) fn place(&self, offset: usize) -> String {
        let before = &self.text.as_bytes()[..offset.min(self.text.len())];
        format!("{}:{}", self.name, 1 + before.iter().filter(|&&byte| byte == b'\n').count())
    }

    /// Returns the `name:line` of each of many offsets, with one pass over the text.
    pub(crate) fn places(&self, offsets: impl Iterator<Item = usize>) -> Vec<String> {
        let line_ends = Vec::from_iter(self.text.match_indices('\n').map(|(offset, _)| offset));
        let line = |offset: usize| 1 + line_ends.partition_point(|&end| end < offset);
        offsets.map(|offset| format!("{}:{}", self.name, line(offset))).collect()
    }
}

/// Puts text into Unicode's composed form. An accent may be saved as part of its letter or after
/// it, and names must match either way.
pub(crate) fn composed(text: &str) -> String {
    if text.is_ascii() { text.to_owned() } else { text.nfc().collect() }
}

/// Returns the file's bytes, or `None` if there are more than `limit`.
fn read_at_most(path: &Path, limit: u64) -> io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    let mut bytes = Vec::new();
    // A pipe or a device has no length, so the read is bounded too.
    let fits = file.metadata()?.len() <= limit
        && file.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit;
    Ok(fits.then_some(bytes))
}

/// Returns `None` if the bytes are not valid in the encoding that they appear to have.
fn decode(bytes: Vec<u8>) -> Option<String> {
    /// The detector is slow, so it is shown only this much from the first byte that is not ASCII.
    const SAMPLE_BYTES: usize = 16 << 10;
    /// A Western domain makes the detector choose Windows-1252 where a few accents leave it unsure.
    const WESTERN_DOMAIN: &[u8] = b"uk";

    let sample_end = bytes.len().min(Encoding::ascii_valid_up_to(&bytes) + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..sample_end], sample_end == bytes.len());
    // A byte order mark overrules the guess, which is how UTF-16 is known.
    let (text, _, has_errors) =
        detector.guess(Some(WESTERN_DOMAIN), Utf8Detection::Allow).decode(&bytes);
    match text {
        _ if has_errors => None,
        // A map's table may be large, so text that is UTF-8 already is not copied.
        Cow::Borrowed(text) if text.len() == bytes.len() => String::from_utf8(bytes).ok(),
        text => Some(text.into_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_documented_encoding_is_read() {
        for name in ["Orión", "naïve", "Œuvre", "Ýmir ð", "½ °C", "€5 – “x”"] {
            // The accents come long after the start.
            let text = format!("{}name = '{name}'\n", "# padding\n".repeat(5000));
            let marked = format!("\u{feff}{text}");
            let files = [
                text.clone().into_bytes(),
                marked.clone().into_bytes(),
                marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
                encoding_rs::WINDOWS_1252.encode(&text).0.into_owned(),
            ];
            for bytes in files {
                assert!(decode(bytes).unwrap() == text, "{name}");
            }
        }
    }

    #[test]
    fn a_file_that_changes_its_encoding_is_refused() {
        let mut bytes = "Orión\n".repeat(5000).into_bytes();
        bytes.extend(b"Ori\xf3n\n");
        assert_eq!(decode(bytes), None);
    }
}
