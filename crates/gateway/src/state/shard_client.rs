//! The gateway's link to its shard, through which it watches actors and journals commands.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use orrery_cluster::{ClientCommand, JournalAnswer, JournalOutcome};
use orrery_kernel::{Id, Tick, codec};
use orrery_model::sight::ActorQuery;
use orrery_model::{Input, REGISTRAR};
use orrery_protocol::wire::{Code, Problem};
use orrery_shard::{ShardHandle, Watch, WatchBatch};
use orrery_store::{Packed, ShardId};
use serde::de::DeserializeOwned;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use crate::problem::{Result, problem};
use crate::util::lock;

/// The gateway waits this long for the galaxy or the store, which is longer than a recovery takes.
pub(crate) const ANSWER_TIMEOUT: Duration = Duration::from_secs(15);
/// An unanswered command is sent again after this long. A command or its answer is lost only when a
/// shard is.
const RESEND_AFTER: Duration = Duration::from_secs(1);
/// The tick of an answer that came this long ago still counts as the present one.
const FRESH_FOR: Duration = Duration::from_millis(50);
const BUSY_FOR: Duration = Duration::from_millis(50);

/// Sends watches and commands to the shard, and hands each answer to whoever waits for it.
pub(crate) struct ShardClient {
    shard_handle: ShardHandle,
    serial: AtomicU64,
    /// Answers from earlier epochs are ignored, since what they showed was lost when the store went
    /// back.
    first_valid_epoch: AtomicU64,
    /// The latest tick at which any watch was answered, and when its first answer came.
    last_answer: Mutex<Option<(Tick, Instant)>>,
    watches: Mutex<HashMap<u64, WatchSlot>>,
    commands: Mutex<HashMap<CommandKey, Vec<oneshot::Sender<JournalOutcome>>>>,
}

/// Matches an answer from the journal with the command that it is for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct CommandKey {
    client: u64,
    sequence: u64,
    fingerprint: u64,
}

/// An actor's answer to a watch, not yet decoded.
pub(crate) struct RawUpdate {
    pub epoch: u64,
    pub tick: Tick,
    pub shard: ShardId,
    bytes: Vec<u8>,
}

impl RawUpdate {
    /// Returns false if there is no such actor, or the query is not one that the actor answers.
    pub fn is_answer(&self) -> bool {
        !self.bytes.is_empty()
    }

    /// Returns `None` if there is no such actor, or the query is not one that the actor answers.
    pub fn decode<T: DeserializeOwned>(&self) -> Option<T> {
        codec::from_frame(&self.bytes).ok()
    }
}

/// Tells one answer to a watch from another.
#[derive(Clone, Copy, PartialEq)]
struct AnswerVersion {
    tick: Tick,
    shard: ShardId,
    edition: u32,
}

struct WatchSlot {
    last: Option<AnswerVersion>,
    /// This callback runs under the shard client's lock, so it must be quick, and must not start or
    /// end a watch.
    on_update: Box<dyn FnMut(RawUpdate) + Send>,
}

/// Ends its watch when dropped.
pub(crate) struct WatchGuard {
    shard_client: Arc<ShardClient>,
    watch: Watch,
}

impl WatchGuard {
    pub fn set_query(&mut self, query: &ActorQuery) {
        self.watch.question = codec::to_frame(query).into();
        self.watch.edition += 1;
        self.shard_client.shard_handle.watch(self.watch.clone());
    }
}

impl Drop for WatchGuard {
    fn drop(&mut self) {
        lock(&self.shard_client.watches).remove(&self.watch.key);
        self.shard_client.shard_handle.forget(self.watch.key);
    }
}

pub(crate) fn unanswered() -> Problem {
    problem(Code::Unavailable, "the galaxy does not answer; it may be recovering")
}

impl ShardClient {
    pub fn new(shard_handle: ShardHandle) -> Arc<ShardClient> {
        Arc::new(ShardClient {
            shard_handle,
            serial: AtomicU64::new(1),
            first_valid_epoch: AtomicU64::new(0),
            last_answer: Default::default(),
            watches: Default::default(),
            commands: Default::default(),
        })
    }

    /// Keeps asking an actor a query, at most once in each `pause`. `on_update` is never given an
    /// answer that is older than its last.
    pub fn watch(
        self: &Arc<Self>,
        actor: Id,
        query: &ActorQuery,
        pause: Duration,
        on_update: impl FnMut(RawUpdate) + Send + 'static,
    ) -> WatchGuard {
        let key = self.serial.fetch_add(1, Relaxed);
        let is_polled = matches!(query, ActorQuery::Chart);
        let watch = Watch {
            key,
            edition: 0,
            actor,
            question: codec::to_frame(query).into(),
            pause,
            is_polled,
        };
        lock(&self.watches).insert(key, WatchSlot { last: None, on_update: Box::new(on_update) });
        self.shard_handle.watch(watch.clone());
        WatchGuard { shard_client: self.clone(), watch }
    }

    /// Asks an actor a query once, where `watch` would keep asking.
    pub async fn ask<T: DeserializeOwned>(
        self: &Arc<Self>,
        actor: Id,
        query: ActorQuery,
    ) -> Result<Option<(Tick, T)>> {
        let update = self.ask_raw(actor, query).await?;
        Ok(update.decode().map(|it| (update.tick, it)))
    }

    async fn ask_raw(self: &Arc<Self>, actor: Id, query: ActorQuery) -> Result<RawUpdate> {
        let (sender, answer) = oneshot::channel();
        let mut sender = Some(sender);
        let _watch_guard = self.watch(actor, &query, ANSWER_TIMEOUT, move |update| {
            if let Some(sender) = sender.take() {
                let _ = sender.send(update);
            }
        });
        timeout(ANSWER_TIMEOUT, answer).await.ok().and_then(|it| it.ok()).ok_or_else(unanswered)
    }

    /// Returns the time at which this gateway learned of the latest tick.
    pub fn last_tick_at(&self) -> Option<Instant> {
        lock(&self.last_answer).map(|(_, came)| came)
    }

    /// Returns the first tick that the galaxy has not run.
    pub async fn tick(self: &Arc<Self>) -> Result<Tick> {
        let fresh = lock(&self.last_answer).filter(|(_, came)| came.elapsed() < FRESH_FOR);
        match fresh {
            Some((tick, _)) => Ok(tick),
            // The registrar has no name, so it answers with nothing but the tick.
            None => Ok(self.ask_raw(REGISTRAR, ActorQuery::PlayerName).await?.tick),
        }
    }

    /// Like [`Self::ask`], for an actor that always exists and has an answer.
    pub async fn ask_expecting_answer<T: DeserializeOwned>(
        self: &Arc<Self>,
        actor: Id,
        query: ActorQuery,
    ) -> Result<(Tick, T)> {
        self.ask(actor, query).await?.ok_or_else(unanswered)
    }

    pub fn first_valid_epoch(&self) -> u64 {
        self.first_valid_epoch.load(Relaxed)
    }

    /// Takes no more answers from this epoch or earlier ones. Later epochs may begin at an earlier
    /// tick.
    pub fn disown_until(&self, epoch: u64) {
        self.first_valid_epoch.fetch_max(epoch + 1, Relaxed);
        *lock(&self.last_answer) = None;
        for slot in lock(&self.watches).values_mut() {
            slot.last = None;
        }
    }

    pub fn handle_watch_batch(&self, WatchBatch { shard, epoch, tick, updates, .. }: WatchBatch) {
        if epoch < self.first_valid_epoch() {
            return;
        }
        let mut last_answer = lock(&self.last_answer);
        if last_answer.is_none_or(|(last_tick, _)| last_tick < tick) {
            *last_answer = Some((tick, Instant::now()));
        }
        drop(last_answer);
        let mut watches = lock(&self.watches);
        for update in updates {
            let version = AnswerVersion { tick, shard, edition: update.edition };
            if let Some(slot) = watches.get_mut(&update.key)
                && slot.last.is_none_or(|last| last.tick <= tick && last != version)
            {
                slot.last = Some(version);
                (slot.on_update)(RawUpdate { epoch, tick, shard, bytes: update.answer });
            }
        }
    }

    pub fn handle_journal_answer(
        &self,
        JournalAnswer { client, sequence, fingerprint, outcome }: JournalAnswer,
    ) {
        let waiting = lock(&self.commands).remove(&CommandKey { client, sequence, fingerprint });
        for it in waiting.into_iter().flatten() {
            let _ = it.send(outcome);
        }
    }

    /// Sends a command at once, so that commands keep their order, and again until the journal has
    /// answered.
    pub fn submit(
        self: &Arc<Self>,
        command: ClientCommand,
    ) -> impl Future<Output = JournalOutcome> + use<> {
        let shard_client = self.clone();
        let mut attempt = self.attempt(&command);
        async move {
            loop {
                match timeout(RESEND_AFTER, &mut attempt.answer).await {
                    Ok(Ok(JournalOutcome::Busy)) => sleep(BUSY_FOR).await,
                    Ok(Ok(outcome)) => return outcome,
                    _ => {}
                }
                attempt = shard_client.attempt(&command);
            }
        }
    }

    fn attempt(self: &Arc<Self>, command: &ClientCommand) -> Attempt {
        let (sender, answer) = oneshot::channel();
        let ClientCommand { client, sequence, fingerprint, .. } = *command;
        let key = CommandKey { client, sequence, fingerprint };
        let mut commands = lock(&self.commands);
        commands.entry(key).or_default().push(sender);
        self.shard_handle.submit(command.clone());
        Attempt { shard_client: self.clone(), key, answer }
    }

    /// Journals an input that does no harm twice, and returns its tick.
    pub fn journal(
        self: &Arc<Self>,
        target: Id,
        input: &Input,
    ) -> impl Future<Output = Tick> + use<> {
        let client = ClientCommand::REPEATABLE;
        let sequence = self.serial.fetch_add(1, Relaxed);
        let command =
            ClientCommand { client, sequence, fingerprint: 0, target, input: Packed::of(input) };
        let outcome = self.submit(command);
        async move {
            match outcome.await {
                JournalOutcome::Accepted(tick) => tick,
                _ => unreachable!("a repeatable input is never refused"),
            }
        }
    }

    pub async fn last_sequence(self: &Arc<Self>, client: u64) -> Result<u64> {
        // No command has the number 0, so the journal answers with the number that the client has
        // reached.
        let probe = ClientCommand {
            client,
            sequence: 0,
            fingerprint: 0,
            target: Id::root(0),
            input: Packed(Vec::new()),
        };
        match timeout(ANSWER_TIMEOUT, self.submit(probe)).await {
            Ok(JournalOutcome::OutOfSequence { last }) => Ok(last),
            _ => Err(unanswered()),
        }
    }
}

/// One sending of a command. It stops waiting for the answer when it is dropped.
struct Attempt {
    shard_client: Arc<ShardClient>,
    key: CommandKey,
    answer: oneshot::Receiver<JournalOutcome>,
}

impl Drop for Attempt {
    fn drop(&mut self) {
        self.answer.close();
        let mut commands = lock(&self.shard_client.commands);
        if commands.get(&self.key).is_some_and(|waiting| waiting.iter().all(|it| it.is_closed())) {
            commands.remove(&self.key);
        }
    }
}
