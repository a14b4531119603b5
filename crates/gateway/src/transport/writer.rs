//! Writes to one client. Whoever writes waits for the client, so nothing piles up.

use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use futures_util::{Sink, SinkExt};
use miniz_oxide::deflate::compress_to_vec_zlib;
use orrery_protocol::binary::DEFLATED;
use orrery_protocol::wire::{
    Code, Compression, Encoding, PlainCompression, Problem, ServerMessage,
};
use orrery_replication::Message;
use tokio::sync::{Mutex, Notify};
use tokio::time::{sleep, timeout};

use crate::problem::{Result, problem};
use crate::state::Gateway;
use crate::views::ViewSink;

/// A client that takes nothing for this long is given up.
const MAX_STALL: Duration = Duration::from_secs(30);

/// While views come closer together than this, other messages may wait to go with one.
const MAX_VIEW_GAP: Duration = Duration::from_millis(150);

/// A ping is sent this often, because proxies close a socket that has been silent for a minute.
pub(crate) const PING_EVERY: Duration = Duration::from_secs(20);

/// A view that is shorter than this is not worth compressing.
const MIN_COMPRESSED_BYTES: usize = 256;
/// The levels above this one take much longer, and save little more.
const COMPRESSION_LEVEL: u8 = 1;

/// A WebSocket's closing frame has no room for more.
const MAX_CLOSE_REASON_BYTES: usize = 123;

/// The form in which a client has asked for its views.
#[derive(Clone, Copy, Default)]
pub(crate) struct ViewFormat {
    pub encoding: Encoding,
    pub compression: Option<Compression>,
}

pub(crate) enum OutgoingFrame {
    Message(Message),
    Ping,
    /// Begins to close a WebSocket, with this reason.
    Close(String),
}

/// Whether a message is flushed at once, or may wait to share a packet with the next view.
#[derive(Clone, Copy, PartialEq)]
enum Urgency {
    View,
    Urgent,
    /// The message is flushed once the other tasks that are ready have written theirs.
    Soon,
    CanWait,
}

/// The sending half of a WebSocket or a QUIC stream.
pub(crate) type Pipe = Pin<Box<dyn Sink<OutgoingFrame, Error = ()> + Send>>;

struct PipeState {
    /// A pipe that has failed is dropped, since it may not be used again.
    pipe: Option<Pipe>,
    last_view_at: Option<Instant>,
}

/// Why a writer has given up.
#[derive(Clone, Copy)]
pub(crate) enum WriteFailure {
    /// The connection has closed.
    Closed,
    /// The client has taken nothing for [`MAX_STALL`].
    Stalled,
}

pub(crate) struct ClientWriter {
    state: Mutex<PipeState>,
    /// Whether something has been left in the pipe for the next message to take along.
    has_unflushed: AtomicBool,
    /// This is notified when a write fails.
    pub broken: Notify,
    first_failure: OnceLock<WriteFailure>,
    /// It is set by the client's `hello`.
    format: OnceLock<ViewFormat>,
    gateway: Arc<Gateway>,
}

impl ViewSink for ClientWriter {
    fn encoding(&self) -> Encoding {
        self.format().encoding
    }

    async fn send_view(&self, message: Message) -> Result<()> {
        let message = match (message, self.format().compression.map(Compression::into_plain)) {
            (Message::Text(text), Some(PlainCompression::Deflate))
                if text.len() >= MIN_COMPRESSED_BYTES =>
            {
                let compressed = compress_to_vec_zlib(text.as_bytes(), COMPRESSION_LEVEL);
                Message::Binary([&[DEFLATED], &compressed[..]].concat())
            }
            (message, _) => message,
        };
        self.write(Some(OutgoingFrame::Message(message)), Urgency::View, ()).await
    }

    async fn send(&self, message: &ServerMessage) -> Result<()> {
        self.write(self.encode(message), Urgency::Urgent, ()).await
    }
}

impl ClientWriter {
    pub fn new(pipe: Pipe, gateway: Arc<Gateway>) -> Arc<ClientWriter> {
        Arc::new(ClientWriter {
            state: Mutex::new(PipeState { pipe: Some(pipe), last_view_at: None }),
            has_unflushed: false.into(),
            broken: Notify::new(),
            first_failure: OnceLock::new(),
            format: OnceLock::new(),
            gateway,
        })
    }

    pub fn set_format(&self, format: ViewFormat) {
        let _ = self.format.set(format);
    }

    fn format(&self) -> ViewFormat {
        self.format.get().copied().unwrap_or_default()
    }

    pub fn failure(&self) -> Option<WriteFailure> {
        self.first_failure.get().copied()
    }

    /// Pings the client regularly. It ends only when a write fails.
    pub async fn keep_pinging(&self) {
        loop {
            sleep(PING_EVERY).await;
            if self.write(Some(OutgoingFrame::Ping), Urgency::Urgent, ()).await.is_err() {
                return;
            }
        }
    }

    /// Writes a frame, or only flushes if there is none. `held` is dropped just before the write.
    async fn write(
        &self,
        frame: Option<OutgoingFrame>,
        urgency: Urgency,
        held: impl Send,
    ) -> Result<()> {
        if let Some(OutgoingFrame::Message(message)) = &frame {
            self.gateway.telemetry.metrics.sent_bytes.inc_by(message.bytes().len() as u64);
        }
        let write = async {
            let PipeState { pipe: slot, last_view_at } = &mut *self.state.lock().await;
            if urgency == Urgency::View {
                *last_view_at = Some(Instant::now());
            }
            let flushes = match urgency {
                Urgency::View | Urgency::Urgent => true,
                Urgency::Soon => false,
                Urgency::CanWait => last_view_at.is_none_or(|it| it.elapsed() > MAX_VIEW_GAP),
            };
            drop(held);
            let Some(pipe) = slot.as_mut() else { return Err(()) };
            let mut written = Ok(());
            if let Some(frame) = frame {
                written = pipe.feed(frame).await;
            }
            self.has_unflushed.store(!flushes, Relaxed);
            if flushes && written.is_ok() {
                written = pipe.flush().await;
            }
            if written.is_err() {
                *slot = None;
            }
            written
        };
        let failure = match timeout(MAX_STALL, write).await {
            Ok(Ok(())) => return Ok(()),
            Ok(Err(())) => WriteFailure::Closed,
            Err(_) => WriteFailure::Stalled,
        };
        let _ = self.first_failure.set(failure);
        self.broken.notify_one();
        Err(problem(Code::Unavailable, "the client does not read"))
    }

    fn encode(&self, message: &ServerMessage) -> Option<OutgoingFrame> {
        if let ServerMessage::Error(_) = message {
            self.gateway.telemetry.metrics.refusals.inc();
        }
        let text = serde_json::to_string(message).expect("a message is JSON");
        Some(OutgoingFrame::Message(Message::Text(text)))
    }

    /// Sends a message that, unless it `is_urgent`, may wait to go with the next view, which saves
    /// a packet. [`Self::flush`] must follow.
    pub async fn post(
        &self,
        message: &ServerMessage,
        is_urgent: bool,
        held: impl Send,
    ) -> Result<()> {
        if !is_urgent {
            return self.write(self.encode(message), Urgency::CanWait, held).await;
        }
        // The answers to a client's commands come in batches, and one system call sends a batch.
        self.write(self.encode(message), Urgency::Soon, held).await?;
        tokio::task::yield_now().await;
        self.flush().await;
        Ok(())
    }

    pub async fn flush(&self) {
        if self.has_unflushed.load(Relaxed) {
            let _ = self.write(None, Urgency::Urgent, ()).await;
        }
    }

    /// Sends the problem that ends the session, and repeats it as the reason for closing. Some
    /// libraries, such as Godot's, drop a message that arrives together with the closing frame.
    pub async fn send_last(&self, problem: Problem) -> Result<()> {
        let code = serde_json::to_value(problem.code).expect("a code is JSON");
        let mut reason = format!("{}: {}", code.as_str().unwrap_or_default(), problem.message);
        reason.truncate(reason.floor_char_boundary(MAX_CLOSE_REASON_BYTES));
        self.send(&ServerMessage::Error(problem)).await?;
        self.write(Some(OutgoingFrame::Close(reason)), Urgency::Urgent, ()).await
    }

    pub async fn close(&self) {
        let pipe = self.state.lock().await.pipe.take();
        if let Some(mut pipe) = pipe {
            let _ = pipe.close().await;
        }
    }
}
