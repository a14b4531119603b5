//! The frames that pass between two shards, and the two streams that carry them.
//!
//! The main stream has the rounds' batches and the nodes' messages. The answers to watches have a
//! stream of their own, at a lower priority, so that no amount of them holds up a round.

use std::sync::Arc;

use dashmap::DashMap;
use orrery_kernel::codec;
use orrery_store::ShardId;
use quinn::{Connection, RecvStream, SendStream};
use serde::Serialize;
use tokio::sync::Semaphore;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::MeshError;
use crate::WatchBatch;
use crate::watch::relay::WatchChange;

pub(super) const MAX_FRAME_BYTES: usize = 1 << 30;
/// A frame's header names the thread of the worker that it is for, or else one of these receivers.
pub(super) const FOR_THE_NODE: u32 = u32::MAX;
pub(super) const FOR_THE_RELAY: u32 = u32::MAX - 1;
const FOR_THE_GATEWAY: u32 = u32::MAX - 2;
/// A header holds the receiver and then the length of the content, as little-endian `u32`s.
const HEADER_BYTES: usize = 8;
/// The main stream has the default priority, which is 0.
const ANSWERS_PRIORITY: i32 = -1;

/// What waits to be sent to each linked shard. Workers use the map while links come and go.
#[derive(Clone, Default)]
pub(crate) struct PeerQueues(Arc<DashMap<ShardId, PeerQueue>>);

struct PeerQueue {
    /// Rounds and directives bound what this can hold.
    frames: UnboundedSender<Vec<u8>>,
    /// The batches' permits bound what this can hold.
    answers: UnboundedSender<WatchBatch>,
}

impl PeerQueues {
    /// Sends a frame to the worker on `thread`, or else to the node, and returns its size in bytes.
    /// The frame is lost if there is no link, which the node knows.
    pub fn send(&self, to: ShardId, thread: Option<usize>, content: &impl Serialize) -> usize {
        self.send_frame(to, frame(thread.map_or(FOR_THE_NODE, |it| it as u32), content))
    }

    pub fn relay(&self, to: ShardId, change: &WatchChange) {
        self.send_frame(to, frame(FOR_THE_RELAY, change));
    }

    pub fn answer(&self, to: ShardId, batch: WatchBatch) {
        if let Some(peer_queue) = self.0.get(&to) {
            let _ = peer_queue.answers.send(batch);
        }
    }

    pub fn peers(&self) -> Vec<ShardId> {
        self.0.iter().map(|peer_queue| *peer_queue.key()).collect()
    }

    fn send_frame(&self, to: ShardId, frame: Vec<u8>) -> usize {
        let bytes = frame.len();
        if let Some(peer_queue) = self.0.get(&to) {
            let _ = peer_queue.frames.send(frame);
        }
        bytes
    }

    /// Starts to write what is queued for a peer. A failure to write also fails the reading side,
    /// which reports it.
    pub(super) fn open(&self, peer: ShardId, connection: Connection, main_stream: SendStream) {
        let (frames, queued_frames) = unbounded_channel();
        let (answers, queued_answers) = unbounded_channel();
        self.0.insert(peer, PeerQueue { frames, answers });
        tokio::spawn(write_frames(queued_frames, main_stream));
        tokio::spawn(write_answers(queued_answers, connection));
    }

    /// Ends the streams to a peer, once what is queued has been written.
    pub(super) fn close(&self, peer: ShardId) {
        self.0.remove(&peer);
    }
}

fn frame(receiver: u32, content: &impl Serialize) -> Vec<u8> {
    let mut frame = vec![0; HEADER_BYTES];
    codec::append_frame(content, &mut frame);
    let length = u32::try_from(frame.len() - HEADER_BYTES).unwrap_or(u32::MAX);
    frame[..4].copy_from_slice(&receiver.to_le_bytes());
    frame[4..HEADER_BYTES].copy_from_slice(&length.to_le_bytes());
    frame
}

async fn write_frames(
    mut frames: UnboundedReceiver<Vec<u8>>,
    mut stream: SendStream,
) -> Result<(), MeshError> {
    while let Some(frame) = frames.recv().await {
        stream.write_chunk(frame.into()).await?;
    }
    Ok(stream.finish()?)
}

async fn write_answers(
    mut batches: UnboundedReceiver<WatchBatch>,
    connection: Connection,
) -> Result<(), MeshError> {
    let mut stream = connection.open_uni().await?;
    stream.set_priority(ANSWERS_PRIORITY)?;
    while let Some(batch) = batches.recv().await {
        stream.write_chunk(frame(FOR_THE_GATEWAY, &batch).into()).await?;
    }
    // Only the end of the main stream ends a link.
    connection.closed().await;
    Ok(())
}

/// Passes on a peer's answers, but no faster than the gateway takes them. Returns only on a failure.
pub(super) async fn read_answers(
    connection: &Connection,
    pass_on: impl Fn(WatchBatch),
) -> Result<(), MeshError> {
    let mut stream = connection.accept_uni().await?;
    let permits = Arc::new(Semaphore::new(WatchBatch::MAX_UNREAD));
    loop {
        let permit = permits.clone().acquire_owned().await?;
        let (_, bytes) = read_frame(&mut stream).await?;
        let batch: WatchBatch = codec::from_frame(&bytes)?;
        pass_on(WatchBatch { _permit: Some(permit), ..batch });
    }
}

pub(super) async fn read_frame(stream: &mut RecvStream) -> Result<(u32, Vec<u8>), MeshError> {
    let mut header = [[0; 4]; 2];
    stream.read_exact(header.as_flattened_mut()).await?;
    let [queue, length] = header.map(u32::from_le_bytes);
    if length as usize > MAX_FRAME_BYTES {
        return Err("the frame is too large".into());
    }
    // The buffer grows as the bytes arrive, so a header that claims a great length costs nothing.
    let mut bytes = Vec::with_capacity((length as usize).min(1 << 20));
    while let missing @ 1.. = length as usize - bytes.len() {
        bytes.extend_from_slice(
            &stream.read_chunk(missing, true).await?.ok_or("it is cut short")?.bytes,
        );
    }
    Ok((queue, bytes))
}
