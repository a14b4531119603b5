//! The frozen wrapping of every stored value: magic, version, checksum, body.

use orrery_kernel::codec;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;
use zstd::zstd_safe::{self, CCtx, CParameter, DCtx};

use crate::{CheckpointId, Error};

const MAGIC: [u8; 4] = *b"ORRY";
const HEADER: usize = MAGIC.len() + 1 + 8;
/// The envelope's versions, which say how the body is encoded.
const PLAIN: u8 = 1;
const LZ4: u8 = 2;
const ZSTD: u8 = 3;
/// The body is a checkpoint's id, and then Zstandard with that checkpoint's part as its prefix.
const DELTA: u8 = 4;
/// Higher levels save little more, and take several times as long.
const ZSTD_LEVEL: i32 = 6;
/// A busy world writes a checkpoint every few seconds, so its parts are compressed less.
const PART_LEVEL: i32 = 3;
/// At that level, Zstandard finds nothing further back than about this, unless it is told to.
const PART_WINDOW_BYTES: usize = 1 << 20;
const MAX_WINDOW_LOG: u32 = 30;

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

    /// Packs a part of a checkpoint that depends on no other.
    pub(crate) fn whole_part(bytes: &[u8]) -> Packed {
        Packed::wrap(ZSTD, &compress_part(bytes, &[]))
    }

    /// Packs only how `bytes` differ from `earlier`, which is the same part of the checkpoint `base`.
    pub(crate) fn delta(bytes: &[u8], base: CheckpointId, earlier: &[u8]) -> Packed {
        Packed::wrap(DELTA, &[&base.to_le_bytes()[..], &compress_part(bytes, earlier)].concat())
    }

    /// If this is a delta, returns the checkpoint that it depends on.
    pub(crate) fn base(&self) -> Option<CheckpointId> {
        let id = self.0.get(HEADER..)?.first_chunk()?;
        (self.0[MAGIC.len()] == DELTA).then(|| CheckpointId::from_le_bytes(*id))
    }

    /// Undoes [`Self::delta`].
    pub(crate) fn apply_to(&self, earlier: &[u8]) -> Result<Packed, Error> {
        let expand = |frame| {
            let length = zstd_safe::get_frame_content_size(frame).ok()??;
            let mut bytes = Vec::with_capacity(usize::try_from(length).ok()?);
            let mut context = DCtx::create();
            context.ref_prefix(earlier).ok()?;
            context.decompress(&mut bytes, frame).ok()?;
            Some(bytes)
        };
        let bytes = self.checked()?.1.get(size_of::<CheckpointId>()..).and_then(expand);
        Ok(Packed::wrap(PLAIN, &bytes.ok_or_else(|| damaged("does not expand"))?))
    }

    /// Checks the envelope, and returns its version and its body.
    fn checked(&self) -> Result<(u8, &[u8]), Error> {
        let (header, body) =
            self.0.split_at_checked(HEADER).ok_or_else(|| damaged("is cut short"))?;
        let version = header[MAGIC.len()];
        let checksum = &header[MAGIC.len() + 1..];
        if !header.starts_with(&MAGIC)
            || checksum != xxh3_64_with_seed(body, version.into()).to_le_bytes()
        {
            return Err(damaged("does not match its checksum"));
        }
        Ok((version, body))
    }

    /// Checks the envelope, and returns the body with any compression undone.
    pub fn bytes(&self) -> Result<Vec<u8>, Error> {
        match self.checked()? {
            (PLAIN, body) => Ok(body.to_vec()),
            (LZ4, body) => {
                lz4_flex::decompress_size_prepended(body).map_err(|_| damaged("does not expand"))
            }
            (ZSTD, body) => zstd::decode_all(body).map_err(|_| damaged("does not expand")),
            (DELTA, _) => Err(damaged("is a delta where a whole value belongs")),
            _ => Err(damaged("is in an unknown envelope")),
        }
    }

    pub fn open<T: DeserializeOwned>(&self) -> Result<T, Error> {
        codec::from_saved(&self.bytes()?).map_err(|error| Error::Damaged(error.to_string()))
    }
}

fn damaged(how: &str) -> Error {
    Error::Damaged(format!("a stored value {how}"))
}

/// Compresses `bytes` as if `earlier` had come just before them.
fn compress_part(bytes: &[u8], earlier: &[u8]) -> Vec<u8> {
    let compress = || {
        let mut context = CCtx::create();
        context.set_parameter(CParameter::CompressionLevel(PART_LEVEL))?;
        if !earlier.is_empty() {
            // The checksum covers the result, and so shows whether the prefix was the right one.
            context.set_parameter(CParameter::ChecksumFlag(true))?;
            context.ref_prefix(earlier)?;
        }
        if earlier.len() > PART_WINDOW_BYTES {
            let window_log = (earlier.len() + bytes.len()).ilog2() + 1;
            context.set_parameter(CParameter::WindowLog(window_log.min(MAX_WINDOW_LOG)))?;
            context.set_parameter(CParameter::EnableLongDistanceMatching(true))?;
        }
        let mut body = Vec::with_capacity(zstd_safe::compress_bound(bytes.len()));
        context.compress2(&mut body, bytes).map(|_| body)
    };
    compress().expect("any bytes can be compressed")
}

#[cfg(test)]
mod tests {
    use orrery_kernel::{Id, Rng, Tick};

    use super::*;

    #[test]
    fn a_delta_of_any_length_is_small_and_opens_only_with_its_own_base() {
        let mut rng = Rng::new(1, Id::root(0), "bytes", Tick(0));
        for length in [10_000, 5_000_000] {
            let mut earlier = Vec::from_iter((0..length).map(|_| rng.below(256) as u8));
            let bytes = [&earlier[..length / 2], b"news", &earlier[length / 2..]].concat();
            let delta = Packed::delta(&bytes, 7, &earlier);
            assert!(delta.0.len() < length / 100, "{} bytes", delta.0.len());
            assert_eq!(delta.base(), Some(7));
            assert!(delta.apply_to(&earlier).unwrap().bytes().unwrap() == bytes);

            earlier[length / 4] ^= 1;
            assert!(matches!(delta.apply_to(&earlier), Err(Error::Damaged(_))));
        }
    }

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
