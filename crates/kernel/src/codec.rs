//! The two encodings: bincode for frames, and MessagePack for saved state. bincode is unmaintained,
//! so no other file names it.

use serde::Serialize;
use serde::de::DeserializeOwned;

/// The most memory that decoding one frame may claim.
pub const MAX_FRAME_BYTES: usize = 1 << 31;

#[derive(Debug, thiserror::Error)]
#[error("cannot decode: {0}")]
pub struct DecodeError(String);

/// Appends `value` in the compact form that travels between equal builds and
/// feeds the digest. It cannot evolve, so it is never stored.
pub fn append_frame<T: Serialize + ?Sized>(value: &T, bytes: &mut Vec<u8>) {
    bincode::serde::encode_into_std_write(value, bytes, bincode::config::standard())
        .expect("simulation types have a known length");
}

pub fn to_frame<T: Serialize + ?Sized>(value: &T) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(128);
    append_frame(value, &mut bytes);
    bytes
}

pub fn from_frame<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, DecodeError> {
    // Without a limit, a string that declares a huge length aborts the process.
    let config = bincode::config::standard().with_limit::<MAX_FRAME_BYTES>();
    match bincode::serde::decode_from_slice(bytes, config) {
        Ok((value, used)) if used == bytes.len() => Ok(value),
        Ok((_, used)) => Err(DecodeError(format!("{} bytes left over", bytes.len() - used))),
        Err(error) => Err(DecodeError(error.to_string())),
    }
}

/// Encodes saved state as MessagePack with named fields, so that its types can gain fields.
pub fn to_saved<T: Serialize + ?Sized>(value: &T) -> Vec<u8> {
    rmp_serde::to_vec_named(value).expect("simulation types can be saved")
}

#[inline]
pub fn append_saved<T: Serialize + ?Sized>(value: &T, bytes: &mut Vec<u8>) {
    rmp_serde::encode::write_named(bytes, value).expect("simulation types can be saved");
}

pub fn from_saved<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, DecodeError> {
    rmp_serde::from_slice(bytes).map_err(|error| DecodeError(error.to_string()))
}

/// Writes saved state of any type in another format, for people to read.
pub fn saved_as<S: serde::Serializer>(bytes: &[u8], serializer: S) -> Option<S::Ok> {
    serde_transcode::transcode(&mut rmp_serde::Deserializer::from_read_ref(bytes), serializer).ok()
}

/// Serializes a map whose keys JSON cannot hold. In JSON the map becomes a list of pairs.
pub fn pairs_in_json<K: Serialize, V: Serialize, S: serde::Serializer>(
    map: &std::collections::BTreeMap<K, V>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    if serializer.is_human_readable() {
        serializer.collect_seq(map)
    } else {
        map.serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn damaged_frames_are_errors() {
        let frame = to_frame("hello");
        assert_eq!(from_frame::<String>(&frame).unwrap(), "hello");
        assert!(from_frame::<String>(&frame[..3]).is_err());
        assert!(from_frame::<String>(&[&frame[..], &[0]].concat()).is_err());
        assert!(from_frame::<String>(&to_frame(&(1u64 << 60))).is_err());
    }
}
