//! Reads a sheet's numbers, whichever marks it uses for decimals and for thousands.

use std::collections::BTreeSet;

use toml::Value;

use crate::marks::{is_digits, is_group, proven_decimal_mark, reads_both_ways};

/// Whether a number may have a fraction.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Precision {
    Whole,
    Fractional,
}

/// Reads the numbers of one sheet.
pub(crate) struct NumberReader {
    /// The decimal mark, if the sheet's clear numbers have one and agree on it.
    decimal_mark: Option<char>,
    delimiter: u8,
    /// How each number was read that may have been meant otherwise. The caller takes these.
    pub doubts: Vec<String>,
}

impl NumberReader {
    /// `cells` are all the sheet's cells that may hold a number.
    pub fn new(cells: impl Iterator<Item = String>, delimiter: u8) -> NumberReader {
        let is_numeric = |cell: &String| !cell.contains(char::is_alphabetic);
        let marks = cells.filter(is_numeric).filter_map(|cell| proven_decimal_mark(&cell));
        let marks = BTreeSet::from_iter(marks);
        let decimal_mark = marks.first().copied().filter(|_| marks.len() == 1);
        NumberReader { decimal_mark, delimiter, doubts: Vec::new() }
    }

    /// Returns `None` if the cell is not a number.
    pub fn read(&mut self, cell: &str, precision: Precision) -> Option<Value> {
        let text = without_spacing(cell)?;
        let reading = match text.split_once(['.', ',']) {
            Some((_, tail)) if !tail.contains(['.', ',']) => self.read_sole_mark(&text, precision),
            _ => Reading { decimal_mark: proven_decimal_mark(&text).unwrap_or('.'), is_sure: true },
        };
        let number = parse(&text, reading.decimal_mark)?;
        if !reading.is_sure {
            let other_mark = if reading.decimal_mark == '.' { ',' } else { '.' };
            let other = parse(&text, other_mark)?;
            let choices = format!("{} or {}", spell_clearly(number), spell_clearly(other));
            self.doubts
                .push(format!("`{cell}` is read as {number}, and not as {other}; write {choices}"));
        }
        let is_integer = number.fract() == 0.0 && number.abs() < 1e15;
        Some(if is_integer { (number as i64).into() } else { number.into() })
    }

    /// Decides what the mark means in a number that has just one.
    fn read_sole_mark(&self, text: &str, precision: Precision) -> Reading {
        let is_whole = precision == Precision::Whole;
        // Spreadsheets save with semicolons where the comma is the decimal mark.
        let has_semicolons = self.delimiter == b';';
        let has_commas = self.delimiter == b',';
        let sure = |decimal_mark| Reading { decimal_mark, is_sure: true };
        let unsure = |decimal_mark| Reading { decimal_mark, is_sure: false };
        if let Some((head, tail)) = text.split_once(',') {
            let head = head.trim_start_matches(['+', '-']);
            if !is_group(tail) || head.is_empty() || head.starts_with('0') {
                return sure(',');
            }
            return match self.decimal_mark {
                Some(',') => unsure('.'),
                None if has_semicolons && !is_whole => unsure('.'),
                _ => sure('.'),
            };
        }
        match self.decimal_mark {
            _ if !reads_both_ways(text) => sure('.'),
            Some(',') if is_whole || has_semicolons => sure(','),
            Some(',') => unsure('.'),
            None if is_whole && has_semicolons => unsure(','),
            None if is_whole || !has_commas => unsure('.'),
            _ => sure('.'),
        }
    }
}

/// The decimal mark with which a number is read, and whether the other is out of the question.
struct Reading {
    decimal_mark: char,
    is_sure: bool,
}

/// Writes a number so that it reads only one way.
pub(crate) fn spell_clearly(number: f64) -> String {
    let text = number.to_string();
    if reads_both_ways(&text) { text + "0" } else { text }
}

/// Removes the spaces, underscores and apostrophes that set thousands apart. Returns `None` if one
/// stands elsewhere among the digits, as in `1 2`.
fn without_spacing(cell: &str) -> Option<String> {
    let is_spacing = |c: char| c.is_whitespace() || "_'’".contains(c);
    let mut text = String::new();
    for piece in cell.split(is_spacing) {
        let digits = piece.bytes().take_while(u8::is_ascii_digit).count();
        if text.ends_with(|c: char| c.is_ascii_digit()) && ![0, 3].contains(&digits) {
            return None;
        }
        text += piece;
    }
    Some(text)
}

fn parse(text: &str, decimal_mark: char) -> Option<f64> {
    let group_mark = if decimal_mark == '.' { ',' } else { '.' };
    let whole = text.split(decimal_mark).next()?;
    let mut groups = whole.split(group_mark).skip(1);
    if text[whole.len()..].contains(group_mark) || !groups.all(is_group) {
        return None;
    }
    let plain = text.replace(group_mark, "").replace(',', ".");
    plain.parse().ok().filter(|number: &f64| number.is_finite())
}

/// Whether `word` carries on the number in `previous`, as in `2 000`.
pub(super) fn continues_number(previous: &str, word: &str) -> bool {
    is_digits(previous) && is_group(word.trim_end_matches('x'))
}
