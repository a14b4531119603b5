//! A shard's connections to the store. Each lane has a thread, which repeats a request until it has
//! an outcome.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use orrery_cluster::{Deferred, Lane, LogLevel, LogRecord, NodeEvent, RunError, StoreTag};
use orrery_kernel::World;
use orrery_store::{Error, StoreReply, StoreRequest};

use crate::instrument::store_spans;
use crate::instrument::timing::Timing;
use crate::shard_loop::{Inbound, Inbox};

pub(crate) const RETRY_AFTER: Duration = Duration::from_millis(250);

/// One connection to the store, direct or through the parent process.
pub type StoreClient = Box<dyn FnMut(&StoreRequest) -> Result<StoreReply, Error> + Send>;

pub(crate) struct StoreLanes {
    queues: Vec<Sender<(StoreTag, Deferred)>>,
    /// This channel closes once every lane's thread has ended.
    ended: Receiver<()>,
}

/// Which lanes are failing, so that trouble with the store is reported only once.
type FailingLanes = Arc<Mutex<[bool; Lane::ALL.len()]>>;

impl StoreLanes {
    /// `store_clients` are in the order of [`Lane::ALL`].
    pub fn start<W: World>(
        store_clients: Vec<StoreClient>,
        inbox: &Inbox,
        timing: &Timing,
    ) -> StoreLanes {
        let troubled = FailingLanes::default();
        let (alive, ended) = channel();
        let queues = store_clients.into_iter().map(|mut store_client| {
            let (queue, requests) = channel::<(StoreTag, Deferred)>();
            let inbox = inbox.clone();
            let timing = timing.clone();
            let troubled = troubled.clone();
            let alive = alive.clone();
            std::thread::spawn(move || {
                for (tag, request) in requests.iter().take_while(|_| !inbox.is_closed()) {
                    // Packing runs the world's own code.
                    let Ok(request) = catch_unwind(AssertUnwindSafe(request)) else {
                        let _ = inbox.send(Inbound::Abort(RunError::Host(
                            "saving a checkpoint panicked".into(),
                        )));
                        continue;
                    };
                    let began = Instant::now();
                    let result = loop {
                        let result = store_client(&request);
                        let trouble = result.as_ref().err().filter(|error| error.may_pass());
                        note_trouble(&troubled, &tag, trouble, &inbox, &timing);
                        if trouble.is_none() || inbox.is_closed() {
                            break result;
                        }
                        timing.telemetry.metrics.store_failures.inc();
                        std::thread::sleep(RETRY_AFTER);
                    };
                    if let Ok(reply) = &result {
                        store_spans::record::<W>(&timing.telemetry, &tag, &request, reply, began);
                    }
                    let _ = inbox.send(Inbound::Event(NodeEvent::Stored(tag, result)));
                }
                drop((store_client, alive));
            });
            queue
        });
        StoreLanes { queues: queues.collect(), ended }
    }

    pub fn ask(&self, tag: StoreTag, request: Deferred) {
        self.queues[tag.lane() as usize].send((tag, request)).expect("a lane outlives its queue");
    }

    /// Gives the connections a moment to close in good order.
    pub fn close(self) {
        drop(self.queues);
        let _ = self.ended.recv_timeout(Duration::from_secs(1));
    }
}

/// Records how one lane's last attempt went. The node and the log are told when the first lane
/// begins to fail, and when the last one recovers.
fn note_trouble(
    troubled: &FailingLanes,
    tag: &StoreTag,
    trouble: Option<&Error>,
    inbox: &Inbox,
    timing: &Timing,
) {
    let mut lanes = troubled.lock().unwrap_or_else(PoisonError::into_inner);
    let was_troubled = lanes.contains(&true);
    lanes[tag.lane() as usize] = trouble.is_some();
    let log = |level, message: String| {
        let epoch = Some(tag.epoch()).filter(|&epoch| epoch > 0);
        timing.log(LogRecord { epoch, ..LogRecord::new(level, message) });
    };
    let tell_node = |trouble| drop(inbox.send(Inbound::Event(NodeEvent::StoreTrouble(trouble))));
    match trouble {
        Some(error) if !was_troubled => {
            log(LogLevel::Warn, format!("{error}; the galaxy pauses until the store works again"));
            tell_node(Some(error.to_string()));
        }
        None if was_troubled && !lanes.contains(&true) => {
            log(LogLevel::Info, "the store works again".into());
            tell_node(None);
        }
        _ => {}
    }
}
