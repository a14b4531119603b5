//! The frozen wrapping of every stored value: magic, version, checksum, body.

use orrery_kernel::codec;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::Error;

const MAGIC: [u8; 4] = *b"ORRY";
const HEADER: usize = MAGIC.len() + 1 + 8;
/// The envelope's versions, which say how the body is encoded.
const PLAIN: u8 = 1;
const LZ4: u8 = 2;
const ZSTD: u8 = 3;
/// Higher levels save little more, and take several times as long.
const ZSTD_LEVEL: i32 = 6;

/// A value in its envelope, as it is stored or sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Packed(#[serde(with = "serde_bytes")] pub Vec<u8>);

impl Packed {
    /// Packs a value as compressed MessagePack with named fields.
    pub fn of<T: Serialize + ?Sized>(value: &T) -> Packed {
        Packed::compressing(&codec::to_saved(value))
    }

    pub fn compressing(bytes: &[u8]) -> Packed {
        Packed::wrap(LZ4, &lz4_flex::compress_prepend_size(bytes))
    }

    /// Packs bytes that are kept for years. The result is smaller than that of
    /// [`Self::compressing`], but takes longer.
    pub(crate) fn archiving(bytes: &[u8]) -> Packed {
        let body = zstd::bulk::compress(bytes, ZSTD_LEVEL).expect("any bytes can be compressed");
        Packed::wrap(ZSTD, &body)
    }

    /// Packs a value without compression, because it is tiny or its parts are compressed already.
    pub(crate) fn plain<T: Serialize>(value: &T) -> Packed {
        Packed::wrap(PLAIN, &codec::to_saved(value))
    }

    fn wrap(version: u8, body: &[u8]) -> Packed {
        let checksum = xxh3_64_with_seed(body, version.into()).to_le_bytes();
        Packed([&MAGIC[..], &[version], &checksum, body].concat())
    }

    /// Checks the envelope, and returns the body with any compression undone.
    pub fn bytes(&self) -> Result<Vec<u8>, Error> {
        let damaged = |how: &str| Error::Damaged(format!("a stored value {how}"));
        let (header, body) =
            self.0.split_at_checked(HEADER).ok_or_else(|| damaged("is cut short"))?;
        let version = header[MAGIC.len()];
        let checksum = &header[MAGIC.len() + 1..];
        if !header.starts_with(&MAGIC)
            || checksum != xxh3_64_with_seed(body, version.into()).to_le_bytes()
        {
            return Err(damaged("does not match its checksum"));
        }
        match version {
            PLAIN => Ok(body.to_vec()),
            LZ4 => {
                lz4_flex::decompress_size_prepended(body).map_err(|_| damaged("does not expand"))
            }
            ZSTD => zstd::decode_all(body).map_err(|_| damaged("does not expand")),
            _ => Err(damaged("is in an unknown envelope")),
        }
    }

    pub fn open<T: DeserializeOwned>(&self) -> Result<T, Error> {
        codec::from_saved(&self.bytes()?).map_err(|error| Error::Damaged(error.to_string()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_cut_or_flipped_bit_is_noticed() {
        let packed = Packed::of("to be kept, to be kept, to be kept");
        assert_eq!(packed.open::<String>().unwrap(), "to be kept, to be kept, to be kept");
        for place in 0..packed.0.len() {
            assert!(Packed(packed.0[..place].to_vec()).bytes().is_err());
            for bit in 0..8 {
                let mut flipped = packed.clone();
                flipped.0[place] ^= 1 << bit;
                assert!(flipped.bytes().is_err());
            }
        }
    }
}
