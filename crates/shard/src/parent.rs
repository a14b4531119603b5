//! Starts a run's shard processes, listens to them, and ends them.

use std::ffi::OsString;
use std::io::{self, BufReader};
use std::net::SocketAddr;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::mpsc::SyncSender;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use orrery_kernel::World;
use serde::Serialize;

use crate::Failure;
use crate::control::{Assignment, Report, read_message, write_message};
use crate::credentials::Credentials;

/// How long a new shard may take to read its assignment and open its port.
const START_UP: Duration = Duration::from_secs(120);

/// How to start a process that calls [`serve_parent`](crate::serve_parent).
pub struct Launch {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
}

struct Shard {
    number: usize,
    socket: UnixStream,
    process: Mutex<Child>,
}

impl Shard {
    fn spawn(number: usize, launch: &Launch) -> io::Result<Shard> {
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(START_UP))?;
        socket.set_write_timeout(Some(START_UP))?;
        let process = Command::new(&launch.program)
            .args(&launch.arguments)
            .stdin(OwnedFd::from(theirs))
            // Standard output is for the run's result alone.
            .stdout(io::stderr())
            .spawn()?;
        Ok(Shard { number, socket, process: Mutex::new(process) })
    }

    /// Ends the process, unless it has ended, and says how it did.
    fn end(&self) -> (u32, String) {
        let mut process = self.process.lock().unwrap_or_else(PoisonError::into_inner);
        // One that is already exiting keeps its own status.
        let _ = process.kill();
        (process.id(), process.wait().map_or_else(|e| e.to_string(), |status| status.to_string()))
    }

    fn failure(&self, error: io::Error) -> Failure {
        use io::ErrorKind::{BrokenPipe, ConnectionReset, UnexpectedEof, WouldBlock};
        let (pid, status) = self.end();
        let how = match error.kind() {
            BrokenPipe | ConnectionReset | UnexpectedEof => status,
            WouldBlock => format!("it did not start within {} s", START_UP.as_secs()),
            _ => error.to_string(),
        };
        Failure::ShardEnded { shard: self.number, pid, how }
    }
}

/// Ends every shard when dropped.
pub(crate) struct Shards(Vec<Arc<Shard>>);

impl Shards {
    pub fn start<W: World>(
        launch: &Launch,
        rules: &impl Serialize,
        assignments: Vec<Assignment<W>>,
        reports: SyncSender<Report<W>>,
    ) -> Result<Shards, Failure> {
        let credentials = Credentials::generate().map_err(Failure::to("make certificates"))?;
        let mut shards = Shards(Vec::new());
        for number in 0..assignments.len() {
            let shard = Shard::spawn(number, launch).map_err(Failure::to("start a shard"))?;
            shards.0.push(Arc::new(shard));
        }
        for (shard, assignment) in shards.0.iter().zip(assignments) {
            let setup = (rules, &credentials, assignment);
            write_message(&shard.socket, &setup).map_err(|error| shard.failure(error))?;
        }
        let mut addresses: Vec<SocketAddr> = Vec::new();
        for shard in &shards.0 {
            addresses.push(read_message(&shard.socket).map_err(|error| shard.failure(error))?);
        }
        for shard in &shards.0 {
            write_message(&shard.socket, &addresses)
                .and_then(|()| shard.socket.set_read_timeout(None))
                .map_err(|error| shard.failure(error))?;
            let (shard, reports) = (shard.clone(), reports.clone());
            std::thread::spawn(move || relay(&shard, &reports));
        }
        Ok(shards)
    }
}

fn relay<W: World>(shard: &Shard, reports: &SyncSender<Report<W>>) {
    let mut socket = BufReader::new(&shard.socket);
    loop {
        let report = read_message(&mut socket).unwrap_or_else(|e| Report::Failed(shard.failure(e)));
        let failed = matches!(report, Report::Failed(_));
        if reports.send(report).is_err() || failed {
            return;
        }
    }
}

impl Drop for Shards {
    fn drop(&mut self) {
        self.0.iter().for_each(|shard| drop(shard.end()));
    }
}
