use orrery_kernel::Panicked;
use serde::{Deserialize, Serialize};

/// Why a run ended early.
#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
pub enum Failure {
    #[error(transparent)]
    Actor(#[from] Panicked),
    #[error("shard {shard} (process {pid}) ended before the run did: {how}")]
    ShardEnded { shard: usize, pid: u32, how: String },
    #[error("shard {shard} lost its connection to shard {peer}: {cause}")]
    PeerLost { shard: usize, peer: usize, cause: String },
    #[error("cannot {doing}: {cause}")]
    System { doing: String, cause: String },
}

impl Failure {
    /// For `map_err`.
    pub(crate) fn to<E: ToString>(doing: &str) -> impl FnOnce(E) -> Failure {
        move |cause| Failure::System { doing: doing.to_owned(), cause: cause.to_string() }
    }
}
