//! The digest, by which two runs of a world are shown to be the same.

use std::fmt;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use crate::{Sum, codec};

/// A sum of hashes. Addition commutes, so the digest is the same for any placement.
#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
pub struct Digest(u128);

// In JSON a digest is text, because JSON numbers cannot hold 128 bits. It is never read back from
// JSON.
impl Serialize for Digest {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            serializer.serialize_u128(self.0)
        }
    }
}

impl Digest {
    pub fn of<T: Serialize + ?Sized>(value: &T) -> Digest {
        Digest::reusing(&mut Vec::new(), value)
    }

    /// The low 32 bits, which are enough to notice a change where many digests are kept.
    pub fn short(self) -> u32 {
        self.0 as u32
    }

    pub(crate) fn reusing<T: Serialize + ?Sized>(buffer: &mut Vec<u8>, value: &T) -> Digest {
        // Hashing one slice is many times as fast as hashing field by field.
        buffer.clear();
        codec::append_frame(value, buffer);
        Digest(xxh3_128(buffer))
    }
}

impl Sum for Digest {
    #[inline]
    fn add(&mut self, other: &Digest) {
        self.0 = self.0.wrapping_add(other.0);
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
