//! What a run's parent and its shards say to each other. Mail never goes this way.

use std::io::{self, Read, Write};

use orrery_kernel::{Placement, Snapshot, Summary, Tick, World, codec};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Failure;
use crate::chronology::Lines;

/// One shard's part of a run.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) struct Assignment<W: World> {
    pub shard: usize,
    /// Shard `s` has the workers from `s * threads` on.
    pub threads: usize,
    pub placement: Placement,
    pub share: Snapshot<W>,
    pub until: Tick,
    pub wants_events: bool,
    pub wants_snapshot: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub(crate) enum Report<W: World> {
    Progress { worker: usize, reached: Tick, lines: Lines },
    Finished { summary: Box<Summary<W>>, snapshot: Option<Box<Snapshot<W>>> },
    Failed(Failure),
}

// Messages hold saved state, so they use the encoding of saved state.
pub(crate) fn write_message<T: Serialize>(mut to: impl Write, message: &T) -> io::Result<()> {
    let bytes = codec::to_saved(message);
    to.write_all(&(bytes.len() as u64).to_le_bytes())?;
    to.write_all(&bytes)
}

pub(crate) fn read_message<T: DeserializeOwned>(mut from: impl Read) -> io::Result<T> {
    let mut length = [0; 8];
    from.read_exact(&mut length)?;
    let (length, mut bytes) = (u64::from_le_bytes(length), Vec::new());
    if (from.take(length).read_to_end(&mut bytes)? as u64) < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    codec::from_saved(&bytes).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
}
