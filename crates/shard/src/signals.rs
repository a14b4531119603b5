//! Turns SIGTERM and SIGINT into a drain.

use std::time::{Duration, Instant};

use orrery_cluster::RunError;
use tokio::signal::unix::{SignalKind, signal};

use crate::cannot;

/// A second signal within this time is ignored, since `timeout` and its like signal both a process
/// and its group.
const ECHO_WINDOW: Duration = Duration::from_secs(1);

/// Calls `drain` at the first SIGTERM or SIGINT. A second one ends the process at
/// once, which loses nothing, like any crash.
pub(crate) fn on_stop(drain: impl FnOnce() + Send + 'static) -> Result<(), RunError> {
    let listen = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_io().build()?;
        let signals = runtime.block_on(async {
            std::io::Result::Ok((
                signal(SignalKind::terminate())?,
                signal(SignalKind::interrupt())?,
            ))
        })?;
        std::io::Result::Ok((runtime, signals))
    };
    let (runtime, (mut terminate, mut interrupt)) =
        listen().map_err(cannot("listen for signals"))?;
    std::thread::spawn(move || {
        let mut wait = || {
            runtime.block_on(async {
                tokio::select! { _ = terminate.recv() => {} _ = interrupt.recv() => {} }
            });
            Instant::now()
        };
        let first = wait();
        drain();
        while wait() < first + ECHO_WINDOW {}
        std::process::exit(3);
    });
    Ok(())
}
