//! One shard process, from its parent's side.

use std::ffi::OsString;
use std::io::{self, BufReader};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};

use orrery_cluster::Lane;
use orrery_store::Request;
use serde::Serialize;

use crate::control::{Down, Mouth, Up, hear};
use crate::host::Brief;
use crate::keeper::News;
use crate::lanes::Service;

/// How to start a process that calls [`serve_parent`](crate::serve_parent).
#[derive(Default)]
pub struct Launch {
    pub program: PathBuf,
    pub arguments: Vec<OsString>,
}

/// Kills the process when dropped.
pub(crate) struct Process {
    child: Arc<Mutex<Child>>,
    mouth: Mouth,
}

impl Process {
    /// The last news of it is [`News::Gone`].
    pub fn start(
        launch: &Launch,
        rules: impl Serialize + Send + 'static,
        mut brief: Brief,
        services: Vec<Service>,
        news: Sender<News>,
    ) -> io::Result<Process> {
        let (socket, theirs) = UnixStream::pair()?;
        let mouth = Mouth::of(&socket)?;
        // Standard output is for the run's result alone.
        let child = Command::new(&launch.program)
            .args(&launch.arguments)
            .stdin(OwnedFd::from(theirs))
            .stdout(io::stderr())
            .spawn()?;
        brief.me.pid = child.id();
        let process = Process { child: Arc::new(Mutex::new(child)), mouth: mouth.clone() };
        let child = process.child.clone();
        std::thread::spawn(move || {
            let (shard, pid) = (brief.me.id, brief.me.pid);
            // If this fails, so does the first read.
            let _ = mouth.say(&(rules, brief));
            relay(&socket, &mouth, shard, services, &news);
            let _ = news.send(News::Gone {
                shard,
                how: format!("shard {shard} (process {pid}) ended: {}", end(&child)),
            });
        });
        Ok(process)
    }

    pub fn drain(&self) {
        let mouth = self.mouth.clone();
        // A frozen shard's socket may be full.
        std::thread::spawn(move || mouth.say(&Down::Drain));
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        end(&self.child);
    }
}

/// Ends the process, unless it has ended, and says how it did.
fn end(child: &Mutex<Child>) -> String {
    let mut child = child.lock().unwrap_or_else(PoisonError::into_inner);
    // One that is already exiting keeps its own status.
    let _ = child.kill();
    child.wait().map_or_else(|error| error.to_string(), |status| status.to_string())
}

/// Serves the shard until its socket closes.
fn relay(
    socket: &UnixStream,
    mouth: &Mouth,
    shard: u64,
    services: Vec<Service>,
    news: &Sender<News>,
) {
    let serve = |(lane, mut service): (usize, Service)| {
        let (mouth, (queue, requests)) = (mouth.clone(), channel::<Request>());
        let thread = std::thread::spawn(move || {
            for request in requests {
                let _ = mouth.say(&Down::Stored { lane, result: service(&request) });
            }
        });
        (queue, thread)
    };
    let (queues, threads): (Vec<_>, Vec<_>) = services.into_iter().enumerate().map(serve).unzip();
    let mut socket = BufReader::new(socket);
    while let Ok(up) = hear(&mut socket) {
        match up {
            Up::Ask { lane, request } => drop(queues[lane].send(request)),
            Up::Notice(notice) => drop(news.send(News::Notice(notice))),
            Up::Ended(end) => drop(news.send(News::Ended { shard, end })),
        }
    }
    // The others need not wait for its lease to lapse.
    let _ = queues[Lane::Heartbeat as usize].send(Request::Leave(shard));
    drop(queues);
    threads.into_iter().for_each(|thread| drop(thread.join()));
}
