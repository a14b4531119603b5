//! Tells which names a reader would take for one another.
//!
//! A name's **look** is what is left of it without the differences that a reader overlooks. Two
//! names that share a look are **twins**.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use caseless::Caseless;
use orrery_model::Name;
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use unicode_security::skeleton;
use xxhash_rust::xxh3::xxh3_64;

/// Raise this, and `RULES`, when a look changes, as it may with a new version of a Unicode crate.
/// A stored registrar then works out its looks again.
const VERSION: u32 = 1;
const DOT_ABOVE: char = '\u{307}';

/// The looks of the players' names.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct TakenLooks {
    /// The [`VERSION`] that the looks were worked out by.
    version: u32,
    /// How many players have each look, by its hash. Only players from an earlier version can share
    /// a look.
    holders: BTreeMap<u64, u32>,
}

impl TakenLooks {
    pub fn rebuild_if_outdated<'a>(&mut self, names: impl Iterator<Item = &'a Name>) {
        if self.version == VERSION {
            return;
        }
        *self = TakenLooks { version: VERSION, holders: BTreeMap::new() };
        for name in names {
            self.add(name);
        }
    }

    pub fn has_twin_of(&self, name: &str) -> bool {
        looks_of(name).iter().any(|look| self.holders.contains_key(look))
    }

    pub fn add(&mut self, name: &str) {
        for look in looks_of(name) {
            *self.holders.entry(look).or_default() += 1;
        }
    }

    pub fn remove(&mut self, name: &str) {
        for look in looks_of(name) {
            if let Entry::Occupied(mut holders) = self.holders.entry(look) {
                *holders.get_mut() -= 1;
                if *holders.get() == 0 {
                    holders.remove();
                }
            }
        }
    }
}

/// Whether a name shows something, and shows it in the order in which it is spelled.
pub(crate) fn is_legible(name: &str) -> bool {
    let shows_something = look(name).chars().any(|it| it != ' ' && !is_combining_mark(it));
    shows_something && !name.chars().any(|it| controls_layout(it) || is_filler(it))
}

/// Returns the hashes of a name's looks, of which there are one or two. A capital may resemble
/// another letter than its small form does: `Ian` passes both for `ian` and for `lan`. With one look
/// for both, every `i` would be an `l`.
fn looks_of(name: &str) -> BTreeSet<u64> {
    let as_drawn = String::from_iter(skeleton(name));
    BTreeSet::from([name, &as_drawn].map(|text| xxh3_64(look(text).as_bytes())))
}

/// Folds compatibility forms and letter case, takes the skeleton of UTS #39, and evens out the
/// spaces. The skeleton leaves out the invisible characters.
fn look(name: &str) -> String {
    let folded = String::from_iter(name.nfkd().default_case_fold().nfkd());
    let mut letters = Vec::from_iter(skeleton(&folded));
    letters.dedup_by(|letter, before| is_hidden_by(*letter, *before));
    let text = String::from_iter(letters);
    let words = text.split(is_blank).filter(|word| !word.is_empty());
    Vec::from_iter(words).join(" ")
}

/// Whether a mark is drawn just where the character before it has the same mark already.
fn is_hidden_by(mark: char, before: char) -> bool {
    let is_repeated = mark == before && is_combining_mark(mark);
    is_repeated || (mark == DOT_ABOVE && matches!(before, 'i' | 'j'))
}

/// Whether a character is drawn as a space. Unicode counts the blank Braille pattern and the null
/// notehead as symbols.
fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\u{2800}' | '\u{1d159}')
}

/// Whether a character is a Hangul filler. Some fonts draw it as a space and others as nothing, so a
/// name that has one has no single look.
fn is_filler(letter: char) -> bool {
    matches!(letter, '\u{115f}' | '\u{1160}' | '\u{3164}' | '\u{ffa0}')
}

fn controls_layout(letter: char) -> bool {
    let is_bidi_control = matches!(
        letter,
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
    );
    let breaks_line = matches!(letter, '\u{2028}' | '\u{2029}');
    let marks_embedding = matches!(letter, '\u{fff9}'..='\u{fffc}');
    letter.is_control() || is_bidi_control || breaks_line || marks_embedding
}

#[cfg(test)]
mod tests {
    use orrery_kernel::codec::{from_saved, to_saved};
    use orrery_model::{FactionId, player_id};

    use super::*;
    use crate::registrar::Registrar;

    #[test]
    fn stored_twins_hold_their_look_until_the_last_of_them_is_deleted() {
        let twins = [(0, "ada"), (1, "Ada")]
            .map(|(number, name)| (name, (player_id(number).unwrap(), FactionId(0))));
        let stored = BTreeMap::from([("players", BTreeMap::from(twins))]);
        let Registrar { players, mut taken_looks, .. } = from_saved(&to_saved(&stored)).unwrap();
        taken_looks.rebuild_if_outdated(players.keys());
        assert_eq!(players.len(), 2);

        taken_looks.remove("ada");
        assert!(taken_looks.has_twin_of("ada"));
        taken_looks.remove("Ada");
        assert!(taken_looks.holders.is_empty());
    }

    #[test]
    fn no_two_numbered_names_are_twins() {
        let mut taken_looks = TakenLooks::default();
        for number in 0..2000 {
            let name = format!("pilot{number}");
            assert!(!taken_looks.has_twin_of(&name), "{name}");
            taken_looks.add(&name);
        }
    }

    #[test]
    fn the_unicode_tables_are_those_of_this_version() {
        assert_eq!(VERSION, 1);
        assert_eq!(caseless::UNICODE_VERSION, (16, 0, 0));
        assert_eq!(unicode_normalization::UNICODE_VERSION, (18, 0, 0));
        assert_eq!(unicode_security::UNICODE_VERSION, (18, 0, 0));
    }
}
