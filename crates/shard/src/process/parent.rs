//! The parent's side of a shard process: it starts the child, and makes the child's store requests
//! for it.

use std::ffi::OsString;
use std::io::{self, BufReader};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};

use orrery_cluster::Lane;
use orrery_store::StoreRequest;
use serde::Serialize;

use crate::process::pipe::{PipeWriter, ToChild, ToParent, receive};
use crate::shard_loop::ShardConfig;
use crate::store_client::StoreClient;
use crate::supervisor::SupervisorEvent;

/// How to start a process that calls [`serve_parent`](crate::serve_parent).
#[derive(Default)]
pub struct ChildCommand {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
}

/// A shard's process, which is killed when this value is dropped.
pub(crate) struct Process {
    child: Arc<Mutex<Child>>,
    writer: PipeWriter,
}

impl Process {
    /// Starts the process. The last event that the supervisor gets about it is
    /// [`SupervisorEvent::Gone`].
    pub fn start(
        launch: &ChildCommand,
        rules: impl Serialize + Send + 'static,
        mut config: ShardConfig,
        store_clients: Vec<StoreClient>,
        supervisor: Sender<SupervisorEvent>,
    ) -> io::Result<Process> {
        let (socket, theirs) = UnixStream::pair()?;
        let writer = PipeWriter::of(&socket)?;
        // Standard output is for the run's result alone.
        let child = Command::new(&launch.program)
            .args(&launch.arguments)
            .stdin(OwnedFd::from(theirs))
            .stdout(io::stderr())
            .spawn()?;
        config.me.pid = child.id();
        let process = Process { child: Arc::new(Mutex::new(child)), writer: writer.clone() };
        let child = process.child.clone();
        std::thread::spawn(move || {
            let shard = config.me.id;
            let pid = config.me.pid;
            // If this write fails, so does the first read.
            let _ = writer.send(&(rules, config));
            relay(&socket, &writer, shard, store_clients, &supervisor);
            let _ = supervisor.send(SupervisorEvent::Gone {
                shard,
                how: format!("shard {shard} (process {pid}) ended: {}", end(&child)),
            });
        });
        Ok(process)
    }

    pub fn drain(&self) {
        let writer = self.writer.clone();
        // A frozen shard's socket may be full, so the write gets a thread of its own.
        std::thread::spawn(move || writer.send(&ToChild::Drain));
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        end(&self.child);
    }
}

/// Kills the process unless it has ended already, and returns its exit status as text.
fn end(child: &Mutex<Child>) -> String {
    let mut child = child.lock().unwrap_or_else(PoisonError::into_inner);
    // A process that is already exiting keeps its own status.
    let _ = child.kill();
    child.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
}

/// Carries out the shard's store requests and passes on its notices, until its socket closes.
fn relay(
    socket: &UnixStream,
    writer: &PipeWriter,
    shard: u64,
    store_clients: Vec<StoreClient>,
    supervisor: &Sender<SupervisorEvent>,
) {
    let serve = |(lane, mut store_client): (usize, StoreClient)| {
        let writer = writer.clone();
        let (queue, requests) = channel::<StoreRequest>();
        let thread = std::thread::spawn(move || {
            for request in requests {
                let _ = writer.send(&ToChild::Stored { lane, result: store_client(&request) });
            }
        });
        (queue, thread)
    };
    let (queues, threads): (Vec<_>, Vec<_>) =
        store_clients.into_iter().enumerate().map(serve).unzip();
    let mut socket = BufReader::new(socket);
    while let Ok(up) = receive(&mut socket) {
        match up {
            ToParent::Ask { lane, request } => drop(queues[lane].send(request)),
            ToParent::Notice(notice) => drop(supervisor.send(SupervisorEvent::Notice(notice))),
            ToParent::Ended(end) => drop(supervisor.send(SupervisorEvent::Ended { shard, end })),
        }
    }
    // The dead shard's row is removed, so that the other shards need not wait for its lease to
    // lapse.
    let _ = queues[Lane::Heartbeat as usize].send(StoreRequest::Leave(shard));
    drop(queues);
    for thread in threads {
        let _ = thread.join();
    }
}
