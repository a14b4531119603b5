//! Reads the event log out, from blocks that are durable already.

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
const LAST_TRIES: u32 = 20;

/// Is given the events from tick 0, in event log order.
pub type EventSink<P> =
    Box<dyn FnMut(&[Logged<<P as Protocol>::Event>]) -> std::io::Result<()> + Send>;

type ExportThread = JoinHandle<Result<(), RunError>>;

pub(crate) struct EventExporter {
    /// `None` ends the file. It holds few, so a slow file holds back what feeds it.
    pub blocks: SyncSender<Option<Block>>,
    writer: ExportThread,
    /// Dropping the sender tells the follower to stop at the store's end.
    follower: Option<(Sender<()>, ExportThread)>,
}

impl EventExporter {
    /// With a store, it follows the event log there. Without, it must be sent the blocks.
    pub fn start<P: Protocol>(
        mut sink: EventSink<P>,
        store: Option<Store>,
        event: &Sender<SupervisorEvent>,
    ) -> EventExporter {
        let (blocks, arriving) = sync_channel(1);
        let writer = spawn(event, move || {
            for block in arriving.iter().map_while(|block| block) {
                sink(&events_of::<P>(&block)?).map_err(cannot("write the events"))?;
            }
            Ok(())
        });
        let follower = store.map(|store| {
            let (running, stopped) = channel();
            let blocks = blocks.clone();
            (running, spawn(event, move || follow(store, &blocks, &stopped)))
        });
        EventExporter { blocks, writer, follower }
    }

    pub fn finish(self) -> Result<(), RunError> {
        let join = |thread: JoinHandle<_>| thread.join().expect("the scribe does not panic");
        let followed = self.follower.map(|(_, thread)| thread).map_or(Ok(()), join);
        let _ = self.blocks.send(None);
        join(self.writer).and(followed)
    }
}

fn spawn(
    event: &Sender<SupervisorEvent>,
    work: impl FnOnce() -> Result<(), RunError> + Send + 'static,
) -> ExportThread {
    let event = event.clone();
    std::thread::spawn(move || {
        work().inspect_err(|failure| drop(event.send(SupervisorEvent::Failed(failure.clone()))))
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
            // While shards run, they tell of the trouble and wait for its end.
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
