//! The way out to one client. Whoever writes waits for the client, so nothing piles up.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use futures_util::{Sink, SinkExt};
use tokio::sync::{Mutex, Notify, OwnedSemaphorePermit, Semaphore};
use tokio::time::{sleep, timeout};

use crate::gateway::Gateway;
use crate::problem::{Result, problem};
use crate::wire::{Code, ServerMessage};

/// A client that takes nothing for this long is given up.
const MAX_STALL: Duration = Duration::from_secs(30);

/// While views come closer together than this, other messages may wait to go with one.
const FLOWING: Duration = Duration::from_millis(150);

/// Proxies close a socket that has been silent for a minute.
pub(crate) const PING_EVERY: Duration = Duration::from_secs(20);

/// What one connection's subscriptions may keep of their last views, to send only what has changed.
const MAX_BASELINE_BYTES: usize = 32 << 20;

pub(crate) enum OutgoingFrame {
    Text(String),
    Ping,
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    View,
    Urgent,
    CanWait,
}

pub(crate) type Pipe = Pin<Box<dyn Sink<OutgoingFrame, Error = ()> + Send>>;

pub(crate) struct ClientWriter {
    /// With when a view last went through it. A pipe that has failed is dropped: it may not be used again.
    pipe: Mutex<(Option<Pipe>, Option<Instant>)>,
    /// Whether something has been left in the pipe for the next message to take along.
    is_owed: AtomicBool,
    pub broken: Notify,
    /// Held while a view is drawn and sent, so that a client that is slow holds only one.
    pub view_turn: Arc<Mutex<()>>,
    baseline_bytes: Arc<Semaphore>,
    gateway: Arc<Gateway>,
}

impl ClientWriter {
    pub fn new(pipe: Pipe, gateway: Arc<Gateway>) -> Arc<ClientWriter> {
        Arc::new(ClientWriter {
            pipe: Mutex::new((Some(pipe), None)),
            is_owed: false.into(),
            broken: Notify::new(),
            view_turn: Default::default(),
            baseline_bytes: Semaphore::new(MAX_BASELINE_BYTES).into(),
            gateway,
        })
    }

    /// `None` if the connection keeps too much already. Any three views may be kept, however large.
    pub fn room_for_baseline(&self, bytes: usize) -> Option<OwnedSemaphorePermit> {
        let bytes = bytes.min(MAX_BASELINE_BYTES / 3) as u32;
        self.baseline_bytes.clone().try_acquire_many_owned(bytes).ok()
    }

    /// Ends only if the client does not read.
    pub async fn keep_pinging(&self) {
        loop {
            sleep(PING_EVERY).await;
            if self.write(Some(OutgoingFrame::Ping), Class::Urgent, ()).await.is_err() {
                return;
            }
        }
    }

    /// `held` is let go just before the message is written.
    async fn write(
        &self,
        frame: Option<OutgoingFrame>,
        class: Class,
        held: impl Send,
    ) -> Result<()> {
        if let Some(OutgoingFrame::Text(text)) = &frame {
            self.gateway.telemetry.metrics.sent_bytes.inc_by(text.len() as u64);
        }
        let write = async {
            let (slot, last_view) = &mut *self.pipe.lock().await;
            if class == Class::View {
                *last_view = Some(Instant::now());
            }
            let flushes =
                class != Class::CanWait || last_view.is_none_or(|it| it.elapsed() > FLOWING);
            drop(held);
            let Some(pipe) = slot.as_mut() else { return Err(()) };
            let mut written = Ok(());
            if let Some(frame) = frame {
                written = pipe.feed(frame).await;
            }
            self.is_owed.store(!flushes, Relaxed);
            if flushes && written.is_ok() {
                written = pipe.flush().await;
            }
            if written.is_err() {
                *slot = None;
            }
            written
        };
        if timeout(MAX_STALL, write).await == Ok(Ok(())) {
            return Ok(());
        }
        self.broken.notify_one();
        Err(problem(Code::Unavailable, "the client does not read"))
    }

    fn text_of(&self, message: &ServerMessage) -> Option<OutgoingFrame> {
        if let ServerMessage::Error(_) = message {
            self.gateway.telemetry.metrics.refusals.inc();
        }
        Some(OutgoingFrame::Text(serde_json::to_string(message).expect("a message is JSON")))
    }

    pub async fn send_view(&self, text: String) -> Result<()> {
        self.write(Some(OutgoingFrame::Text(text)), Class::View, ()).await
    }

    pub async fn send(&self, message: &ServerMessage) -> Result<()> {
        self.write(self.text_of(message), Class::Urgent, ()).await
    }

    /// It may wait to go with the next view, which saves a packet, unless it `is_urgent`. [`Self::flush`] must follow.
    pub async fn post(
        &self,
        message: &ServerMessage,
        is_urgent: bool,
        held: impl Send,
    ) -> Result<()> {
        self.write(
            self.text_of(message),
            if is_urgent { Class::Urgent } else { Class::CanWait },
            held,
        )
        .await
    }

    pub async fn flush(&self) {
        if self.is_owed.load(Relaxed) {
            let _ = self.write(None, Class::Urgent, ()).await;
        }
    }

    pub async fn close(&self) {
        let pipe = self.pipe.lock().await.0.take();
        if let Some(mut pipe) = pipe {
            let _ = pipe.close().await;
        }
    }
}
