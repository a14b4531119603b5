//! Small helpers that know nothing of the rest of the gateway.

pub(crate) mod weak_cache;

use std::net::IpAddr;
use std::sync::{Mutex, MutexGuard, PoisonError};

use axum::http::uri::Authority;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use ring::digest::{SHA256, digest};

/// Returns the time by this machine's clock, in ms since 1970.
pub(crate) fn unix_ms() -> u64 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64
}

/// Locks a mutex even if it is poisoned, so that a panic in one client's task locks no others out.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Hashes a text with SHA-256, so that a client cannot make its text collide with another's.
pub(crate) fn fingerprint(text: &str) -> u64 {
    let hash = digest(&SHA256, text.as_bytes());
    u64::from_le_bytes(*hash.as_ref().first_chunk().expect("it has 32 bytes"))
}

/// Polls a future only when that future itself has been woken. A task that is woken for each of a
/// client's messages would otherwise poll all the things that may end it, every time.
pub(crate) async fn seldom<T>(future: impl Future<Output = T>) -> T {
    FuturesUnordered::from_iter([future]).next().await.expect("it has one future")
}

/// Whether a host, with or without its port, is this machine.
pub(crate) fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|it| {
        it.host().eq_ignore_ascii_case("localhost")
            || it.host().trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
    })
}
