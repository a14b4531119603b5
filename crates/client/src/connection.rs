//! Keeps a client's commands, queries and subscriptions going, from one connection to the next.

mod dial;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use dial::Link;
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::wire::{
    ClientMessage, Code, Command, MOST_BYTES, MOST_UNSETTLED, Outcome, Problem, Query,
    ServerMessage, Topic, View, Welcome,
};
use crate::{Error, Options, Update};

const RETRY_AFTER: Duration = Duration::from_millis(200);
/// Longer than a shard waits for the galaxy, so that its refusal is heard.
const DIALLING: Duration = Duration::from_secs(20);

type Reply<T> = oneshot::Sender<Result<T, Error>>;
type Updates = mpsc::Sender<Result<Update, Error>>;

pub(crate) enum Request {
    Command(Command, Reply<Outcome>),
    Query(Query, Reply<Value>),
    Subscribe(Topic, Updates),
    Refresh(String),
}

pub(crate) struct Line {
    options: Options,
    config: quinn::ClientConfig,
    link: Link,
    last_sequence: u64,
    last_id: u64,
    /// Those without a result, by sequence number.
    commands: BTreeMap<u64, Sent<Unsettled>>,
    /// By id.
    asked: BTreeMap<u64, Sent<Asked>>,
    /// Nothing is sent before this, since the server has asked for a pause.
    hold: Option<Instant>,
    /// Whether the server has yet to take the latest token, and whether it has been sent.
    refresh: Option<bool>,
}

struct Sent<T> {
    what: T,
    is_sent: bool,
}

struct Unsettled {
    command: Command,
    reply: Option<Reply<Outcome>>,
}

enum Asked {
    Query(Query, Reply<Value>),
    /// With the parts of a view that have come.
    Topic(Topic, Updates, Option<View>),
}

impl Line {
    pub async fn open(mut options: Options) -> Result<(Line, Welcome), Error> {
        let config = dial::config(&options)
            .map_err(|cause| Error::Unreachable(format!("cannot set up TLS: {cause}")))?;
        let (link, welcome) = reach(&mut options, &config, false).await?;
        let (last_id, commands, asked, hold, refresh) = Default::default();
        Ok((
            Line {
                options,
                config,
                link,
                last_sequence: welcome.last_sequence,
                last_id,
                commands,
                asked,
                hold,
                refresh,
            },
            welcome,
        ))
    }

    pub async fn serve(
        mut self,
        mut requests: mpsc::UnboundedReceiver<Request>,
        end: Arc<OnceLock<Error>>,
    ) {
        loop {
            self.send_what_is_due().await;
            let result = tokio::select! {
                request = requests.recv() => match request {
                    Some(request) => {
                        self.take(request);
                        Ok(())
                    }
                    None => return,
                },
                message = self.link.heard.recv() => match message {
                    Some(message) => self.hear(message).await,
                    None => self.reconnect().await,
                },
                () = sleep_until(self.hold.unwrap_or_else(Instant::now)), if self.hold.is_some() => {
                    self.hold = None;
                    Ok(())
                }
            };
            if let Err(error) = result {
                return drop(end.set(error));
            }
        }
    }

    fn take(&mut self, request: Request) {
        let asked = match request {
            Request::Command(command, reply) => {
                self.last_sequence += 1;
                let what = Unsettled { command, reply: Some(reply) };
                return drop(
                    self.commands.insert(self.last_sequence, Sent { what, is_sent: false }),
                );
            }
            Request::Refresh(token) => {
                self.options.token = token;
                self.refresh = Some(false);
                return;
            }
            Request::Query(query, reply) => Asked::Query(query, reply),
            Request::Subscribe(topic, updates) => Asked::Topic(topic, updates, None),
        };
        self.last_id += 1;
        self.asked.insert(self.last_id, Sent { what: asked, is_sent: false });
    }

    async fn send_what_is_due(&mut self) {
        if self.hold.is_some() {
            return;
        }
        let is_dropped = |_: &u64, it: &mut Sent<Asked>| matches!(&it.what, Asked::Topic(_, updates, _) if updates.is_closed());
        let mut due = Vec::from_iter(
            self.asked.extract_if(.., is_dropped).map(|(id, _)| ClientMessage::Unsubscribe { id }),
        );
        for (&sequence, it) in
            self.commands.iter_mut().take(MOST_UNSETTLED).filter(|it| !it.1.is_sent)
        {
            it.is_sent = true;
            due.push(ClientMessage::Command { sequence, command: it.what.command.clone() });
        }
        for (&id, it) in self.asked.iter_mut().filter(|it| !it.1.is_sent) {
            it.is_sent = true;
            due.push(match &it.what {
                Asked::Query(query, _) => ClientMessage::Query { id, query: query.clone() },
                Asked::Topic(topic, ..) => ClientMessage::Subscribe { id, topic: topic.clone() },
            });
        }
        if self.refresh == Some(false) {
            self.refresh = Some(true);
            due.push(ClientMessage::Refresh { token: self.options.token.clone() });
        }
        for message in due {
            // The server would hang up, and be sent it again for ever.
            match serde_json::to_vec(&message).is_ok_and(|it| it.len() <= MOST_BYTES) {
                true => self.link.say(&message).await,
                false => drop(self.face(too_large(&message)).await),
            }
        }
    }

    async fn reconnect(&mut self) -> Result<(), Error> {
        let (link, welcome) = reach(&mut self.options, &self.config, true).await?;
        self.link = link;
        self.renumber(welcome.last_sequence);
        for it in self.commands.values_mut() {
            it.is_sent = false;
        }
        for it in self.asked.values_mut() {
            it.is_sent = false;
            if let Asked::Topic(_, _, parts) = &mut it.what {
                *parts = None;
            }
        }
        Ok(())
    }

    /// Has the commands that the galaxy lacks follow on from the last that it has. That changes
    /// their numbers only if it has gone back, or has forgotten this client.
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

    async fn hear(&mut self, message: ServerMessage) -> Result<(), Error> {
        match message {
            ServerMessage::Result(outcome) => {
                let reply = self.commands.remove(&outcome.sequence).and_then(|it| it.what.reply);
                reply.map(|it| it.send(Ok(outcome)));
            }
            ServerMessage::Answer { id, answer } => {
                if let Some(Asked::Query(_, reply)) = self.asked.remove(&id).map(|it| it.what) {
                    let _ = reply.send(Ok(answer));
                }
            }
            ServerMessage::View(mut view) => {
                let Some(Asked::Topic(_, updates, parts)) =
                    self.asked.get_mut(&view.id).map(|it| &mut it.what)
                else {
                    return Ok(());
                };
                if let Some(mut first) = parts.take().filter(|_| !view.snapshot) {
                    first.removed.append(&mut view.removed);
                    first.changed.append(&mut view.changed);
                    view = View { more: view.more, ..first };
                }
                match view.more {
                    true => *parts = Some(view),
                    false => drop(updates.send(Ok(Update::View(view))).await),
                }
            }
            ServerMessage::Events { id, page } => {
                if let Some(Asked::Topic(topic, updates, _)) =
                    self.asked.get_mut(&id).map(|it| &mut it.what)
                {
                    *topic = Topic::Events { cursor: Some(page.cursor.clone()) };
                    let _ = updates.send(Ok(Update::Events(page))).await;
                }
            }
            // A new connection leaves no answer on its way that could be taken for another command's.
            ServerMessage::Error(problem) if self.reveals_a_gap(&problem) => {
                return self.reconnect().await;
            }
            ServerMessage::Error(problem) => return self.face(problem).await,
            ServerMessage::Refreshed => self.refresh = self.refresh.filter(|is_sent| !is_sent),
            ServerMessage::Welcome(_) | ServerMessage::Ack(_) => {}
        }
        Ok(())
    }

    async fn face(&mut self, problem: Problem) -> Result<(), Error> {
        let may_pass =
            matches!(problem.code, Code::TooMany | Code::OutOfSequence | Code::Unavailable);
        if may_pass {
            self.hold.get_or_insert(Instant::now() + RETRY_AFTER);
        }
        match (problem.sequence, problem.id) {
            (Some(sequence), _) => {
                let Some(it) = self.commands.get_mut(&sequence) else { return Ok(()) };
                it.is_sent = false;
                if !may_pass {
                    it.what.reply.take().map(|reply| reply.send(Err(problem.clone().into())));
                    // Later commands may be on their way, so its number must still be used up.
                    let leaves_a_gap =
                        matches!(problem.code, Code::Malformed | Code::TooLarge | Code::Other);
                    it.what.command = Command::Noop {};
                    self.commands.retain(|&other, _| other != sequence || leaves_a_gap);
                }
            }
            (_, Some(id)) if may_pass => {
                if let Some(it) = self.asked.get_mut(&id) {
                    it.is_sent = false;
                }
            }
            (_, Some(id)) => match self.asked.remove(&id).map(|it| it.what) {
                Some(Asked::Query(_, reply)) => drop(reply.send(Err(problem.into()))),
                Some(Asked::Topic(_, updates, _)) => drop(updates.send(Err(problem.into())).await),
                None => {}
            },
            _ if may_pass => self.refresh = self.refresh.and(Some(false)),
            _ => return Err(problem.into()),
        }
        Ok(())
    }
}

fn too_large(message: &ClientMessage) -> Problem {
    let (sequence, id) = match *message {
        ClientMessage::Command { sequence, .. } => (Some(sequence), None),
        ClientMessage::Query { id, .. } | ClientMessage::Subscribe { id, .. } => (None, Some(id)),
        _ => (None, None),
    };
    Problem {
        code: Code::TooLarge,
        message: format!("a message may have {MOST_BYTES} bytes"),
        sequence,
        id,
        last_sequence: None,
    }
}

/// The address that answers goes to the back, since the next call will be because it has failed.
async fn reach(
    options: &mut Options,
    config: &quinn::ClientConfig,
    waits_out_pauses: bool,
) -> Result<(Link, Welcome), Error> {
    let mut began = Instant::now();
    loop {
        let address =
            *options.addresses.first().ok_or(Error::Unreachable("no address is given".into()))?;
        options.addresses.rotate_left(1);
        let result = timeout(DIALLING, Link::dial(address, options, config.clone())).await;
        match result.unwrap_or(Err(Error::Unreachable(format!("{address} does not answer")))) {
            // A shard that says so is there, and the galaxy has only paused.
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
