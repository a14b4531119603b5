//! A shard process. Its standard input is a socket to its parent.

use std::net::SocketAddr;
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, PoisonError};

use orrery_kernel::World;
use serde::de::DeserializeOwned;

use crate::Failure;
use crate::control::{Assignment, Report, read_message, write_message};
use crate::credentials::Credentials;
use crate::crew::Crew;
use crate::mesh::Mesh;

/// Runs the shard that the parent process assigns, with the world that `build`
/// makes from the parent's rules. Exits the process as soon as the parent is
/// gone, and returns only if there never was one.
pub fn serve_parent<W: World, Rules: DeserializeOwned>(build: impl FnOnce(Rules) -> W) -> Failure {
    let Err(failure) = serve(build);
    failure
}

fn serve<W: World, Rules: DeserializeOwned>(
    build: impl FnOnce(Rules) -> W,
) -> Result<std::convert::Infallible, Failure> {
    let socket = std::io::stdin().as_fd().try_clone_to_owned().map(UnixStream::from);
    let parent = socket
        .and_then(|socket| socket.local_addr().map(|_| Arc::new(socket)))
        .map_err(Failure::to("reach a parent; shards are started by `run --shards`"))?;
    let (rules, credentials, assignment): (Rules, Credentials, Assignment<W>) =
        read_message(&*parent).unwrap_or_else(orphaned);

    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(Failure::to("start the network thread"))?;
    let mut mesh = runtime.block_on(async { Mesh::bind(assignment.shard, &credentials) })?;
    write_message(&*parent, &mesh.address()?).unwrap_or_else(orphaned);
    let shards: Vec<SocketAddr> = read_message(&*parent).unwrap_or_else(orphaned);

    // The parent says no more. Its socket closes however it ends, `kill -9` included.
    let watched = parent.clone();
    std::thread::spawn(move || read_message::<()>(&*watched).unwrap_or_else(orphaned));

    let parent = Arc::new(Mutex::new(parent));
    let report = move |report: Report<W>| {
        let parent = parent.lock().unwrap_or_else(PoisonError::into_inner);
        write_message(&**parent, &report).unwrap_or_else(orphaned);
    };
    let mut crew = None;
    let failure = match runtime.block_on(mesh.join(&shards)) {
        Ok(outlets) => {
            let crew = crew.insert(Crew::start(&build(rules), assignment, outlets, report.clone()));
            let doors = crew.doors.clone();
            runtime.block_on(mesh.carry(move |frame| doors.deliver(frame)))
        }
        Err(failure) => failure,
    };
    // Exiting here would look to the parent like a second, unexplained failure.
    report(Report::Failed(failure));
    loop {
        std::thread::park();
    }
}

fn orphaned<T>(_: std::io::Error) -> T {
    std::process::exit(0)
}
