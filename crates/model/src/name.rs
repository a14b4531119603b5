use std::borrow::Borrow;
use std::cmp::Ordering;
use std::fmt;
use std::ops::Deref;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A content key or a display name. One word wide, and cheap to clone and to compare,
/// since events and mail are full of them.
#[derive(Clone)]
pub struct Name(Arc<Text>);

struct Text {
    /// Its first seven bytes, and then its length up to eight. It sorts as the text does.
    head: u64,
    whole: String,
}

impl Name {
    /// Whether it is known to equal another that has the same head.
    #[inline]
    fn is_surely(&self, other: &Name) -> bool {
        self.0.head as u8 != 8 || Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: Into<String>> From<T> for Name {
    fn from(text: T) -> Name {
        let (whole, mut head): (String, _) = (text.into(), [0; 8]);
        head.iter_mut().zip(whole.bytes()).for_each(|(byte, own)| *byte = own);
        head[7] = whole.len().min(8) as u8;
        Name(Arc::new(Text { head: u64::from_be_bytes(head), whole }))
    }
}

impl Ord for Name {
    #[inline]
    fn cmp(&self, other: &Name) -> Ordering {
        match self.0.head.cmp(&other.0.head) {
            Ordering::Equal if !self.is_surely(other) => self.0.whole.cmp(&other.0.whole),
            order => order,
        }
    }
}

impl PartialOrd for Name {
    fn partial_cmp(&self, other: &Name) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Name {
    #[inline]
    fn eq(&self, other: &Name) -> bool {
        self.0.head == other.0.head && (self.is_surely(other) || self.0.whole == other.0.whole)
    }
}

impl Eq for Name {}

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

impl Deref for Name {
    type Target = str;

    #[inline]
    fn deref(&self) -> &str {
        &self.0.whole
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        self
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.whole.fmt(f)
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.0.whole, f)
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
            "abcdefg",
            "abcdefg\0",
            "abcdefgh",
            "abcdefgi",
            "abcdefghi",
            "b",
            "é",
        ];
        for (a, b) in texts.iter().flat_map(|a| texts.map(|b| (*a, b))) {
            let [x, y] = [a, b].map(Name::from);
            assert_eq!((x.cmp(&y), x == y), (a.cmp(b), a == b), "{a:?} {b:?}");
        }
    }
}
