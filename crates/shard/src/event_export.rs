//! Exports the event log to a sink, such as the events file, from blocks that are durable already.

use std::sync::mpsc::{
    Receiver, RecvTimeoutError, Sender, SyncSender, TryRecvError, channel, sync_channel,
};
use std::thread::JoinHandle;
use std::time::Duration;

use orrery_cluster::RunError;
use orrery_kernel::{Logged, Protocol, Tick};
use orrery_store::{Block, Store, events_of};

use crate::cannot;
use crate::store_client::RETRY_AFTER;
use crate::supervisor::SupervisorEvent;

const POLL: Duration = Duration::from_millis(50);
/// How often a failing store is tried again once the run has ended.
const LAST_TRIES: u32 = 20;

/// A callback that is given every event from tick 0 on, in the order of the event log.
pub type EventSink<P> =
    Box<dyn FnMut(&[Logged<<P as Protocol>::Event>]) -> std::io::Result<()> + Send>;

type ExportThread = JoinHandle<Result<(), RunError>>;

pub(crate) struct EventExporter {
    /// The queue of blocks to write, in which `None` marks the end. It holds only one block, so a
    /// slow sink holds back whatever feeds the queue.
    pub blocks: SyncSender<Option<Block>>,
    writer: ExportThread,
    /// The thread that reads blocks from the store. Dropping the sender tells it to stop at the end
    /// of the event log.
    follower: Option<(Sender<()>, ExportThread)>,
}

impl EventExporter {
    /// Starts exporting. Given a store, the exporter follows the event log there. Otherwise it must
    /// be sent the blocks.
    pub fn start<P: Protocol>(
        mut sink: EventSink<P>,
        store: Option<Store>,
        supervisor: &Sender<SupervisorEvent>,
    ) -> EventExporter {
        let (blocks, arriving) = sync_channel(1);
        let writer = spawn(supervisor, move || {
            for block in arriving.iter().map_while(|block| block) {
                sink(&events_of::<P>(&block)?).map_err(cannot("write the events"))?;
            }
            Ok(())
        });
        let follower = store.map(|store| {
            let (running, stopped) = channel();
            let blocks = blocks.clone();
            (running, spawn(supervisor, move || follow(store, &blocks, &stopped)))
        });
        EventExporter { blocks, writer, follower }
    }

    pub fn finish(self) -> Result<(), RunError> {
        let join = |thread: JoinHandle<_>| thread.join().expect("the exporter does not panic");
        let followed = match self.follower {
            Some((running, thread)) => {
                drop(running);
                join(thread)
            }
            None => Ok(()),
        };
        let _ = self.blocks.send(None);
        join(self.writer).and(followed)
    }
}

/// Runs `work` on a new thread, and tells the supervisor if it fails.
fn spawn(
    supervisor: &Sender<SupervisorEvent>,
    work: impl FnOnce() -> Result<(), RunError> + Send + 'static,
) -> ExportThread {
    let supervisor = supervisor.clone();
    std::thread::spawn(move || {
        work()
            .inspect_err(|failure| drop(supervisor.send(SupervisorEvent::Failed(failure.clone()))))
    })
}

fn follow(
    mut store: Store,
    blocks: &SyncSender<Option<Block>>,
    stopped: &Receiver<()>,
) -> Result<(), RunError> {
    let mut from = Tick(0);
    let mut is_last_pass = false;
    let mut tries_left = LAST_TRIES;
    loop {
        let read =
            store.history().and_then(|mut it| Ok((it.view()?.event_range.from, it.blocks(from)?)));
        match read {
            // While the shards run, they report the store's trouble and wait for it to pass, so no
            // try is used up.
            Err(error) if error.may_pass() && tries_left > 0 => {
                tries_left -= u32::from(stopped.try_recv() == Err(TryRecvError::Disconnected));
                std::thread::sleep(RETRY_AFTER);
            }
            Err(error) => return Err(error.into()),
            Ok((kept_from, _)) if kept_from > from => {
                let cause = format!("the store keeps only those from tick {kept_from} on");
                return Err(cannot("write all the events")(cause));
            }
            Ok((_, found)) if found.is_empty() && is_last_pass => return Ok(()),
            Ok((_, found)) if found.is_empty() => {
                is_last_pass = stopped.recv_timeout(POLL) == Err(RecvTimeoutError::Disconnected);
            }
            Ok((_, found)) => {
                from = found[found.len() - 1].until;
                if found.into_iter().any(|block| blocks.send(Some(block)).is_err()) {
                    return Ok(());
                }
            }
        }
    }
}
