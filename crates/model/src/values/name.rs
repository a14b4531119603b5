//! A string type that is cheap to clone and compare.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A content key or a display name. Events and mail are full of names, so a short name is cloned
/// and compared without following a pointer.
#[derive(Clone, PartialEq, Eq)]
pub struct Name {
    /// The first 15 bytes of the text, and then its length, capped at 16. Heads sort as their texts
    /// do.
    head: [u8; 16],
    /// The whole text, if the head cannot hold it.
    long: Option<Arc<String>>,
}

impl From<&str> for Name {
    fn from(text: &str) -> Name {
        let mut head = [0; 16];
        for (byte, own) in head.iter_mut().zip(text.bytes()) {
            *byte = own;
        }
        head[15] = text.len().min(16) as u8;
        Name { head, long: (text.len() > 15).then(|| Arc::new(text.into())) }
    }
}

impl From<String> for Name {
    fn from(text: String) -> Name {
        text.as_str().into()
    }
}

impl From<&String> for Name {
    fn from(text: &String) -> Name {
        text.as_str().into()
    }
}

impl Default for Name {
    fn default() -> Name {
        "".into()
    }
}

impl Ord for Name {
    #[inline]
    fn cmp(&self, other: &Name) -> Ordering {
        let heads = u128::from_be_bytes(self.head).cmp(&u128::from_be_bytes(other.head));
        heads.then_with(|| self.long.cmp(&other.long))
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Name) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Serialize for Name {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Name, D::Error> {
        String::deserialize(deserializer).map(Name::from)
    }
}

impl schemars::JsonSchema for Name {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Name".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        String::json_schema(generator)
    }
}

impl Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        let short =
            || str::from_utf8(&self.head[..usize::from(self.head[15])]).expect("it is whole");
        self.long.as_deref().map_or_else(short, String::as_str)
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        self
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&**self, f)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&**self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::Name;

    #[test]
    fn names_compare_as_their_text_does() {
        let texts = [
            "",
            "a",
            "a\0",
            "ab",
            "abcdefg12345678",
            "abcdefg12345678\0",
            "abcdefg12345678h",
            "abcdefg12345678i",
            "abcdefg12345678hi",
            "b",
            "é",
        ];
        for (a, b) in texts.iter().flat_map(|a| texts.map(|b| (*a, b))) {
            let [x, y] = [a, b].map(Name::from);
            assert_eq!((x.cmp(&y), x == y), (a.cmp(b), a == b), "{a:?} {b:?}");
            assert_eq!(&*x, a);
        }
    }
}
