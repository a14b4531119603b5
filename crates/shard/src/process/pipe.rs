//! What a parent and its shards say to each other. Mail never goes this way.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, PoisonError};

use orrery_cluster::{ShardEnd, ShardNotice};
use orrery_kernel::codec;
use orrery_store::{Error, StoreReply, StoreRequest};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// A message from a shard to its parent. `R` is a store request, or a reference to one.
#[derive(Serialize, Deserialize)]
pub(crate) enum ToParent<R = StoreRequest> {
    /// Shards use the store through their parent, so that a frozen shard holds no lock.
    Ask {
        lane: usize,
        request: R,
    },
    Notice(ShardNotice),
    Ended(ShardEnd),
}

/// A message from a parent to one of its shards.
#[derive(Serialize, Deserialize)]
pub(crate) enum ToChild {
    Stored { lane: usize, result: Result<StoreReply, Error> },
    Drain,
}

/// The writing half of the socket, which many threads can share.
#[derive(Clone)]
pub(crate) struct PipeWriter(Arc<Mutex<UnixStream>>);

impl PipeWriter {
    pub fn of(socket: &UnixStream) -> io::Result<PipeWriter> {
        Ok(PipeWriter(Arc::new(Mutex::new(socket.try_clone()?))))
    }

    // The rules are saved state, so messages use the encoding of saved state.
    pub fn send(&self, message: &impl Serialize) -> io::Result<()> {
        let mut bytes = vec![0; 8];
        codec::append_saved(message, &mut bytes);
        let length = bytes.len() as u64 - 8;
        bytes[..8].copy_from_slice(&length.to_le_bytes());
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write_all(&bytes)
    }
}

pub(crate) fn receive<T: DeserializeOwned>(mut from: impl Read) -> io::Result<T> {
    let mut length = [0; 8];
    from.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    let mut bytes = Vec::new();
    if (from.take(length).read_to_end(&mut bytes)? as u64) < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    codec::from_saved(&bytes).map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))
}
