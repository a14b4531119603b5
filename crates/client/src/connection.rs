//! Keeps a client's commands, queries and subscriptions going, from one connection to the next.

mod controls;
mod dial;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use controls::LatestControls;
use dial::Link;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::wire::{
    ClientMessage, Code, Command, Controls, Interest, MOST_BYTES, MOST_UNSETTLED, Outcome, Pong,
    Problem, Query, ServerMessage, Topic, View, Welcome,
};
use crate::{Error, Options, Update};

const RETRY_AFTER: Duration = Duration::from_millis(200);
/// This is longer than a shard waits for the galaxy, so that the shard's refusal is heard.
const DIAL_TIMEOUT: Duration = Duration::from_secs(20);

type Reply<T> = oneshot::Sender<Result<T, Error>>;
type Updates = mpsc::Sender<Result<Update, Error>>;

/// What a `Client` asks its connection to do.
pub(crate) enum Request {
    Command(Command, Reply<Outcome>),
    Query(Query, Reply<Value>),
    Subscribe(Topic, Interest, Updates),
    /// Controls, and the time at which the game gave them.
    Controls(Controls, std::time::Instant),
    /// The reply has the round trip too.
    Ping(Reply<(Pong, Duration)>),
    Refresh(String),
}

/// Everything that a client has asked for and not yet got, and the link on which it is asked.
pub(crate) struct Connection {
    options: Options,
    config: quinn::ClientConfig,
    link: Link,
    last_sequence: u64,
    last_id: u64,
    /// The commands that have no result yet, by sequence number.
    commands: BTreeMap<u64, Outgoing<PendingCommand>>,
    /// The queries, pings and subscriptions, by id.
    reads: BTreeMap<u64, Outgoing<PendingRead>>,
    controls: LatestControls,
    /// Nothing is sent before this time, because the server has asked for a pause.
    paused_until: Option<Instant>,
    refresh: TokenRefresh,
}

/// How far the latest token has come on its way to the server.
#[derive(PartialEq)]
enum TokenRefresh {
    Done,
    Unsent,
    Sent,
}

/// A request, and whether it has been sent on the present link.
struct Outgoing<T> {
    request: T,
    is_sent: bool,
}

struct PendingCommand {
    command: Command,
    reply: Option<Reply<Outcome>>,
}

/// A query or a ping that awaits its answer, or a subscription that is open.
enum PendingRead {
    Query(Query, Reply<Value>),
    Ping {
        reply: Reply<(Pong, Duration)>,
        sent_at: Instant,
    },
    Subscription {
        topic: Topic,
        interest: Interest,
        updates: Updates,
        /// The parts of a view that have come so far, joined into one.
        partial_view: Option<Box<View>>,
    },
}

impl Connection {
    pub async fn open(mut options: Options) -> Result<(Connection, Welcome), Error> {
        let config = dial::config(&options)
            .map_err(|cause| Error::Unreachable(format!("cannot set up TLS: {cause}")))?;
        let (link, welcome) = dial_any(&mut options, &config, false).await?;
        let connection = Connection {
            options,
            config,
            link,
            last_sequence: welcome.last_sequence,
            last_id: 0,
            commands: BTreeMap::new(),
            reads: BTreeMap::new(),
            controls: LatestControls::default(),
            paused_until: None,
            refresh: TokenRefresh::Done,
        };
        Ok((connection, welcome))
    }

    pub async fn serve(
        mut self,
        mut requests: mpsc::UnboundedReceiver<Request>,
        end_reason: Arc<OnceLock<Error>>,
    ) {
        loop {
            self.send_due_messages().await;
            // Controls that have piled up are all read before their latest setting is sent.
            if requests.is_empty() {
                for controls in self.controls.take_unsent() {
                    self.link.send(&ClientMessage::Controls(controls)).await;
                }
            }
            let result = tokio::select! {
                request = requests.recv() => match request {
                    Some(request) => {
                        self.accept(request).await;
                        Ok(())
                    }
                    None => return,
                },
                message = self.link.receive() => match message {
                    Some(message) => self.handle_message(message).await,
                    None => self.reconnect().await,
                },
                () = sleep_until(self.paused_until.unwrap_or_else(Instant::now)), if self.paused_until.is_some() => {
                    self.paused_until = None;
                    Ok(())
                }
            };
            if let Err(error) = result {
                let _ = end_reason.set(error);
                return;
            }
        }
    }

    async fn accept(&mut self, request: Request) {
        match request {
            Request::Command(command, reply) => {
                self.last_sequence += 1;
                let request = PendingCommand { command, reply: Some(reply) };
                self.commands.insert(self.last_sequence, Outgoing { request, is_sent: false });
            }
            Request::Refresh(token) => {
                self.options.token = token;
                self.refresh = TokenRefresh::Unsent;
            }
            Request::Query(query, reply) => self.enqueue_read(PendingRead::Query(query, reply)),
            Request::Ping(reply) => {
                self.enqueue_read(PendingRead::Ping { reply, sent_at: Instant::now() })
            }
            Request::Subscribe(topic, interest, updates) => {
                self.enqueue_read(PendingRead::Subscription {
                    topic,
                    interest,
                    updates,
                    partial_view: None,
                });
            }
            Request::Controls(controls, given_at) => {
                if let Some(controls) = self.controls.note(controls, given_at) {
                    self.link.send(&ClientMessage::Controls(controls)).await;
                }
            }
        }
    }

    fn enqueue_read(&mut self, request: PendingRead) {
        self.last_id += 1;
        self.reads.insert(self.last_id, Outgoing { request, is_sent: false });
    }

    async fn send_due_messages(&mut self) {
        if self.paused_until.is_some() {
            return;
        }
        let mut due = Vec::new();
        let is_dropped = |_: &u64, read: &mut Outgoing<PendingRead>| match &read.request {
            PendingRead::Subscription { updates, .. } => updates.is_closed(),
            PendingRead::Query(..) | PendingRead::Ping { .. } => false,
        };
        for (id, _) in self.reads.extract_if(.., is_dropped) {
            self.link.forget(id);
            due.push(ClientMessage::Unsubscribe { id });
        }
        for (&sequence, pending) in self.commands.iter_mut().take(MOST_UNSETTLED) {
            if !pending.is_sent {
                pending.is_sent = true;
                let command = pending.request.command.clone();
                due.push(ClientMessage::Command { sequence, command });
            }
        }
        for (&id, read) in &mut self.reads {
            if !read.is_sent {
                read.is_sent = true;
                due.push(match &mut read.request {
                    PendingRead::Query(query, _) => {
                        ClientMessage::Query { id, query: query.clone() }
                    }
                    PendingRead::Ping { sent_at, .. } => {
                        *sent_at = Instant::now();
                        ClientMessage::Ping { id }
                    }
                    PendingRead::Subscription { topic, interest, .. } => {
                        ClientMessage::subscribe(id, topic.clone(), *interest)
                    }
                });
            }
        }
        if self.refresh == TokenRefresh::Unsent {
            self.refresh = TokenRefresh::Sent;
            due.push(ClientMessage::Refresh { token: self.options.token.clone() });
        }
        for message in due {
            // The server hangs up on a message that is too large, which would then be sent again
            // for ever. So such a message is refused here.
            if serde_json::to_vec(&message).is_ok_and(|bytes| bytes.len() <= MOST_BYTES) {
                self.link.send(&message).await;
            } else {
                let _ = self.handle_problem(too_large(&message)).await;
            }
        }
    }

    async fn reconnect(&mut self) -> Result<(), Error> {
        self.controls.note_broken_connection();
        let (link, welcome) = dial_any(&mut self.options, &self.config, true).await?;
        self.link = link;
        self.renumber(welcome.last_sequence);
        for it in self.commands.values_mut() {
            it.is_sent = false;
        }
        for it in self.reads.values_mut() {
            it.is_sent = false;
            if let PendingRead::Subscription { partial_view, .. } = &mut it.request {
                *partial_view = None;
            }
        }
        Ok(())
    }

    /// Numbers the commands that the galaxy lacks so that they follow on from the last that it has.
    /// Their numbers change only if the galaxy has gone back, or has forgotten this client.
    fn renumber(&mut self, last_durable: u64) {
        let lacking = self.commands.split_off(&(last_durable + 1));
        self.last_sequence = last_durable + lacking.len() as u64;
        self.commands.extend((last_durable + 1..).zip(lacking.into_values()));
    }

    /// Whether the galaxy waits for a command that this client is done with.
    fn reveals_a_gap(&self, problem: &Problem) -> bool {
        let is_ours = problem.sequence.is_some_and(|it| self.commands.contains_key(&it));
        is_ours
            && problem.last_sequence.is_some_and(|last| !self.commands.contains_key(&(last + 1)))
    }

    async fn handle_message(&mut self, message: ServerMessage) -> Result<(), Error> {
        match message {
            ServerMessage::Result(outcome) => {
                let reply = self.commands.remove(&outcome.sequence).and_then(|it| it.request.reply);
                if let Some(reply) = reply {
                    let _ = reply.send(Ok(outcome));
                }
            }
            ServerMessage::Answer { id, answer, .. } => {
                if let Some(PendingRead::Query(_, reply)) =
                    self.reads.remove(&id).map(|it| it.request)
                {
                    let _ = reply.send(Ok(answer));
                }
            }
            ServerMessage::Pong(pong) => {
                if let Some(PendingRead::Ping { reply, sent_at }) =
                    self.reads.remove(&pong.id).map(|it| it.request)
                {
                    let _ = reply.send(Ok((pong, sent_at.elapsed())));
                }
            }
            ServerMessage::View(mut view) => {
                let Some(PendingRead::Subscription { updates, partial_view, .. }) =
                    self.reads.get_mut(&view.id).map(|it| &mut it.request)
                else {
                    self.link.forget(view.id);
                    return Ok(());
                };
                if let Some(mut first) = partial_view.take().filter(|_| !view.snapshot) {
                    first.removed.append(&mut view.removed);
                    first.removals.append(&mut view.removals);
                    first.changed.append(&mut view.changed);
                    first.effects.append(&mut view.effects);
                    first.more = view.more;
                    view = *first;
                }
                if view.more {
                    *partial_view = Some(Box::new(view));
                } else {
                    let _ = updates.send(Ok(Update::View(view))).await;
                }
            }
            ServerMessage::Events { id, page, .. } => {
                if let Some(PendingRead::Subscription { topic, updates, .. }) =
                    self.reads.get_mut(&id).map(|it| &mut it.request)
                {
                    *topic = Topic::Events { cursor: Some(page.cursor.clone()) };
                    let _ = updates.send(Ok(Update::Events(page))).await;
                }
            }
            // A new connection leaves no answer on its way that could be taken for another
            // command's.
            ServerMessage::Error(problem) if self.reveals_a_gap(&problem) => {
                return self.reconnect().await;
            }
            ServerMessage::Error(problem) => return self.handle_problem(problem).await,
            ServerMessage::Refreshed if self.refresh == TokenRefresh::Sent => {
                self.refresh = TokenRefresh::Done
            }
            // No other message needs handling, such as an `ack`.
            _ => {}
        }
        Ok(())
    }

    fn resend_token(&mut self) {
        if self.refresh == TokenRefresh::Sent {
            self.refresh = TokenRefresh::Unsent;
        }
    }

    async fn handle_problem(&mut self, problem: Problem) -> Result<(), Error> {
        let is_temporary =
            matches!(problem.code, Code::TooMany | Code::OutOfSequence | Code::Unavailable);
        if is_temporary {
            self.paused_until.get_or_insert(Instant::now() + RETRY_AFTER);
        }
        match (problem.sequence, problem.id) {
            (Some(sequence), _) => {
                let Some(it) = self.commands.get_mut(&sequence) else { return Ok(()) };
                it.is_sent = false;
                if !is_temporary {
                    if let Some(reply) = it.request.reply.take() {
                        let _ = reply.send(Err(problem.clone().into()));
                    }
                    // Later commands may be on their way, so the refused command's number must
                    // still be used up.
                    let leaves_a_gap =
                        matches!(problem.code, Code::Malformed | Code::TooLarge | Code::Other);
                    it.request.command = Command::Noop {};
                    self.commands.retain(|&other, _| other != sequence || leaves_a_gap);
                }
            }
            (_, Some(id)) if is_temporary => {
                if let Some(it) = self.reads.get_mut(&id) {
                    it.is_sent = false;
                }
            }
            (_, Some(id)) => match self.reads.remove(&id).map(|it| it.request) {
                Some(PendingRead::Query(_, reply)) => drop(reply.send(Err(problem.into()))),
                Some(PendingRead::Ping { reply, .. }) => drop(reply.send(Err(problem.into()))),
                Some(PendingRead::Subscription { updates, .. }) => {
                    drop(updates.send(Err(problem.into())).await)
                }
                None => {}
            },
            _ if is_temporary => self.resend_token(),
            _ => return Err(problem.into()),
        }
        Ok(())
    }
}

fn too_large(message: &ClientMessage) -> Problem {
    let mut problem =
        Problem::new(Code::TooLarge, format!("a message may have {MOST_BYTES} bytes"));
    match *message {
        ClientMessage::Command { sequence, .. } => problem.sequence = Some(sequence),
        ClientMessage::Query { id, .. } | ClientMessage::Subscribe { id, .. } => {
            problem.id = Some(id)
        }
        _ => {}
    }
    problem
}

/// Tries the addresses in turn. The one that answers goes to the back of the list, since the next
/// call will be because it has failed.
async fn dial_any(
    options: &mut Options,
    config: &quinn::ClientConfig,
    waits_out_pauses: bool,
) -> Result<(Link, Welcome), Error> {
    let mut began = Instant::now();
    loop {
        let address =
            *options.addresses.first().ok_or(Error::Unreachable("no address is given".into()))?;
        options.addresses.rotate_left(1);
        let result = timeout(DIAL_TIMEOUT, Link::dial(address, options, config.clone())).await;
        match result.unwrap_or(Err(Error::Unreachable(format!("{address} does not answer")))) {
            // A shard that answers `unavailable` is there, and the galaxy has only paused.
            Err(Error::Refused(Problem { code: Code::Unavailable, .. })) if waits_out_pauses => {
                began = Instant::now();
                sleep(RETRY_AFTER).await
            }
            Err(
                Error::Unreachable(_)
                | Error::Refused(Problem { code: Code::Unavailable | Code::TooMany, .. }),
            ) if began.elapsed() < options.patience => sleep(RETRY_AFTER).await,
            result => return result,
        }
    }
}
