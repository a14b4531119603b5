//! The numbers that every program can write without defining them.

use std::collections::BTreeMap;
use std::f64::consts::{PI, TAU};
use std::sync::LazyLock;

pub(crate) const FIELDS: &str = "LogicType";
pub(crate) const SLOT_FIELDS: &str = "LogicSlotType";
pub(super) const BATCH_MODES: &str = "LogicBatchMethod";
pub(super) const REAGENT_MODES: &str = "LogicReagentMode";
/// The names of these groups can be written without the group. The first group that has a name wins.
const BARE_GROUPS: [&str; 5] =
    [FIELDS, SLOT_FIELDS, BATCH_MODES, REAGENT_MODES, "ConditionOperation"];
/// The most characters that `STR` can pack into the 53 bits of a number.
const MAX_PACKED: usize = 6;

const CONSTANTS: [(&str, f64); 9] = [
    ("nan", f64::NAN),
    ("pinf", f64::INFINITY),
    ("ninf", f64::NEG_INFINITY),
    ("pi", PI),
    ("tau", TAU),
    ("deg2rad", PI / 180.0),
    ("rad2deg", 180.0 / PI),
    ("epsilon", f64::from_bits(1)),
    ("rgas", 8.31446261815324),
];

/// Each group's names, with their numbers in ascending order.
static GROUPS: LazyLock<BTreeMap<&str, Vec<(&str, u32)>>> = LazyLock::new(|| {
    let lines = include_str!("enumerations.txt").lines().filter(|line| !line.starts_with('#'));
    let mut groups: Vec<(&str, Vec<(&str, u32)>)> = Vec::new();
    for word in lines.flat_map(str::split_whitespace) {
        if let Some(group) = word.strip_suffix(':') {
            groups.push((group, Vec::new()));
            continue;
        }
        let (_, names) = groups.last_mut().expect("the file begins with a group");
        let next = names.last().map_or(0, |(_, number)| number + 1);
        names.push(match word.split_once('=') {
            Some((name, number)) => (name, number.parse().expect("it is a number")),
            None => (word, next),
        });
    }
    groups.into_iter().collect()
});

/// What `HASH("text")` stands for: the text's CRC-32, as a signed number.
pub(crate) fn hash(text: &str) -> i32 {
    crc32fast::hash(text.as_bytes()).cast_signed()
}

pub(super) fn number_in(group: &str, name: &str) -> Option<f64> {
    GROUPS.get(group)?.iter().find(|it| it.0 == name).map(|it| it.1.into())
}

pub(crate) fn name_of(group: &str, number: f64) -> Option<&'static str> {
    let names = GROUPS.get(group)?;
    let place = names.binary_search_by(|it| f64::from(it.1).total_cmp(&(number + 0.0))).ok()?;
    Some(names[place].0)
}

/// Reads a number, a macro such as `HASH("x")`, or a built-in name.
pub(super) fn literal(word: &str) -> Option<f64> {
    let argument = |name: &str| word.strip_prefix(name)?.strip_prefix("(\"")?.strip_suffix("\")");
    let whole = |digits: &str, radix| {
        u64::from_str_radix(&digits.replace('_', ""), radix).ok().map(|it| it.cast_signed() as f64)
    };
    if let Some(text) = argument("HASH") {
        Some(hash(text).into())
    } else if let Some(text) = argument("STR") {
        let packed = || text.bytes().fold(0.0, |packed, byte| packed * 256.0 + f64::from(byte));
        (text.is_ascii() && text.len() <= MAX_PACKED).then(packed)
    } else if let Some(digits) = word.strip_prefix('$') {
        whole(digits, 16)
    } else if let Some(digits) = word.strip_prefix('%') {
        whole(digits, 2)
    } else if !word.starts_with(char::is_alphabetic) {
        word.parse().ok()
    } else if let Some((group, name)) = word.split_once('.') {
        number_in(group, name)
    } else {
        let constant = CONSTANTS.iter().find(|it| it.0 == word).map(|it| it.1);
        constant.or_else(|| BARE_GROUPS.iter().find_map(|group| number_in(group, word)))
    }
}
