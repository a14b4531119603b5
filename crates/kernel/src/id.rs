//! Ids, and the frozen function that maps them to partitions.

use std::fmt;

use serde::de::{Error, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// How many partitions actors fall into. Frozen: stored worlds depend on it.
pub const PARTITIONS: usize = 1024;

const COUNTER_BITS: u32 = 40;

/// Names an actor, or anything else that an actor creates.
///
/// Each actor present at tick 0 is a root, written `12`. What it creates is
/// written `12.1`, `12.2` and so on, so ids never collide and are never reused.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(pub(crate) u64);

impl Id {
    #[doc(hidden)]
    pub const MAX_ROOTS: u32 = 1 << (64 - COUNTER_BITS);
    pub(crate) const IDS_PER_ROOT: u64 = (1 << COUNTER_BITS) - 1;

    #[doc(hidden)]
    pub const fn root(index: u32) -> Id {
        assert!(index < Id::MAX_ROOTS, "too many root actors");
        Id((index as u64) << COUNTER_BITS)
    }

    /// The index of the root that this id descends from.
    #[inline]
    #[doc(hidden)]
    pub fn root_index(self) -> u32 {
        (self.0 >> COUNTER_BITS) as u32
    }

    #[inline]
    #[doc(hidden)]
    pub fn counter(self) -> u64 {
        self.0 & Id::IDS_PER_ROOT
    }

    #[inline]
    #[doc(hidden)]
    pub fn to_bits(self) -> u64 {
        self.0
    }

    #[doc(hidden)]
    pub fn from_bits(bits: u64) -> Id {
        Id(bits)
    }

    /// The partition that the actor falls into. This function is frozen. Neighbouring roots never
    /// share a partition, so that live zones can be placed apart, and the actors of one creator are
    /// spread over all partitions.
    #[inline]
    #[doc(hidden)]
    pub fn partition(self) -> usize {
        let scatter = self.counter().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32;
        ((u64::from(self.root_index()) + scatter) % PARTITIONS as u64) as usize
    }

    /// Reads what `Display` writes.
    pub fn parse(text: &str) -> Option<Id> {
        let (root, counter) = text.split_once('.').unwrap_or((text, "0"));
        Id::of(root.parse().ok()?, counter.parse().ok()?)
    }

    #[doc(hidden)]
    pub fn of(root: u32, counter: u64) -> Option<Id> {
        (root < Id::MAX_ROOTS && counter <= Id::IDS_PER_ROOT)
            .then(|| Id(Id::root(root).0 + counter))
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.counter() {
            0 => write!(f, "{}", self.root_index()),
            counter => write!(f, "{}.{counter}", self.root_index()),
        }
    }
}

impl fmt::Debug for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

// In JSON an id is a string, because many JSON readers lose the low bits of a u64.
impl Serialize for Id {
    #[inline]
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            serializer.serialize_u64(self.0)
        }
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Id, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(TextOrBits)
        } else {
            deserializer.deserialize_u64(TextOrBits)
        }
    }
}

impl schemars::JsonSchema for Id {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Id".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        String::json_schema(generator)
    }
}

/// Reads an id in either form, because inside a tagged enum serde calls every format
/// human-readable.
struct TextOrBits;

impl Visitor<'_> for TextOrBits {
    type Value = Id;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an id")
    }

    fn visit_u64<E: Error>(self, bits: u64) -> Result<Id, E> {
        Ok(Id(bits))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Id, E> {
        Id::parse(text).ok_or_else(|| E::custom(format!("`{text}` is not an id")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_read_back_as_written() {
        for text in ["0", "12", "12.1", "16777215.1099511627775"] {
            assert_eq!(Id::parse(text).unwrap().to_string(), text);
        }
        for text in ["", "a", "1.", "-1", "16777216", "1.1099511627776"] {
            assert_eq!(Id::parse(text), None, "{text}");
        }
    }

    #[test]
    fn the_partition_function_is_frozen() {
        let partitions = ["0", "5", "1029", "5.1"].map(|id| Id::parse(id).unwrap().partition());
        assert_eq!(partitions, [0, 5, 5, (5 + 0x9e37_79b9) % 1024]);
    }
}
