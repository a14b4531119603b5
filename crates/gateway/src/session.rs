//! One connection's conversation, the same over a WebSocket and over QUIC.

use std::collections::HashMap;

use std::sync::Arc;

use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::commands::Predecessor;
use crate::feeds::Subscription;
use crate::gateway::Gateway;
use crate::outlet::{Outlet, Pipe};
use crate::problem::{Result, problem};
use crate::reader::{Reader, forbidden};
use crate::reading::read;
use crate::tokens::{Claims, expired};
use crate::wire::{
    ClientMessage, Code, Command, MOST_UNSETTLED, Problem, ServerMessage, Topic, Welcome,
};

pub(crate) const HELLO_DUE: Duration = Duration::from_secs(10);
/// For so long after an action, its ack and its result may wait for a view to take them along.
const RIDES_FOR: Duration = Duration::from_millis(400);
const FAREWELL: Duration = Duration::from_secs(1);
/// After each refusal, so that a flood costs little.
const PENALTY: Duration = Duration::from_millis(5);
const MOST_SUBSCRIPTIONS: usize = 32;
const MOST_QUERIES: usize = 16;

/// An error ends the conversation.
pub(crate) type Inlet = BoxStream<'static, Result<Vec<u8>>>;

struct Session {
    reader: Arc<Reader>,
    client: u64,
    outlet: Arc<Outlet>,
    expires: Instant,
    tasks: JoinSet<()>,
    subscriptions: HashMap<u64, AbortHandle>,
    commands: Arc<Semaphore>,
    queries: Arc<Semaphore>,
    last_command: Option<Predecessor>,
    /// When to send whatever still waits for a view.
    flush_at: Option<Instant>,
}

/// `token` is one that came with the connection.
pub(crate) async fn converse(
    gateway: Arc<Gateway>,
    token: Option<String>,
    mut inlet: Inlet,
    pipe: Pipe,
) {
    let outlet = Outlet::new(pipe, gateway.clone());
    let ending = tokio::select! {
        result = greet_and_serve(&gateway, token, &mut inlet, &outlet) => result.err(),
        () = gateway.until_draining() => Some(problem(Code::Unavailable, "this shard is leaving; connect again")),
        () = outlet.broken.notified() => return,
    };
    let farewell = async {
        if let Some(problem) = ending {
            let _ = outlet.send(&ServerMessage::Error(problem)).await;
        }
        outlet.close().await;
        // Closing with its bytes unread would reset the connection, and lose what was just said.
        while inlet.next().await.is_some() {}
    };
    let _ = timeout(FAREWELL, farewell).await;
}

async fn greet_and_serve(
    gateway: &Arc<Gateway>,
    token: Option<String>,
    inlet: &mut Inlet,
    outlet: &Arc<Outlet>,
) -> Result<()> {
    let no_hello = || problem(Code::Unauthorized, "the first message must be `hello`, within 10 s");
    let Some(first) = timeout(HELLO_DUE, inlet.next()).await.map_err(|_| no_hello())? else {
        return Ok(());
    };
    let ClientMessage::Hello { token: given, client } = read(&first?)? else {
        return Err(no_hello());
    };
    let claims = gateway.signet.check(given.or(token).as_deref())?;
    let reader = Arc::new(Reader::admit(gateway, &claims).await?);
    let (_socket, client) = (reader.allowance.take_socket()?, reader.client(&client)?);
    let _attendance = reader.player_id().map(|it| gateway.roll.attend(it));
    let welcome = Welcome {
        role: claims.role,
        subject: claims.sub.clone(),
        last_sequence: gateway.hub.last_sequence(client).await?,
        tick_rate: gateway.galaxy.settings().tick_rate,
        shard: gateway.shard,
    };
    let dismissal = dismissal(reader.clone());
    outlet.send(&ServerMessage::Welcome(welcome)).await?;
    let (tasks, subscriptions, last_command, flush_at) = Default::default();
    let [commands, queries] = [MOST_UNSETTLED, MOST_QUERIES].map(|it| Arc::new(Semaphore::new(it)));
    let (outlet, expires) = (outlet.clone(), Instant::now() + claims.time_left());
    let mut session = Session {
        reader,
        client,
        outlet,
        expires,
        tasks,
        subscriptions,
        commands,
        queries,
        last_command,
        flush_at,
    };
    tokio::select! {
        result = session.serve(inlet) => result,
        problem = dismissal => Err(problem),
    }
}

/// Waits until the player is kicked, banned or deleted.
fn dismissal(reader: Arc<Reader>) -> impl Future<Output = Problem> {
    let kicks = |reader: &Reader| reader.player.as_ref().map(|it| it.read(|own| own.kicks));
    let (before, portfolio) =
        (kicks(&reader), reader.player.as_ref().map(|it| it.portfolio.clone()));
    async move {
        let Some(mut portfolio) = portfolio else { return std::future::pending().await };
        while reader.check_standing().is_ok() && kicks(&reader) == before {
            let _ = portfolio.changed().await;
        }
        reader.check_standing().err().unwrap_or(problem(Code::Kicked, "the player has been kicked"))
    }
}

impl Session {
    async fn serve(&mut self, inlet: &mut Inlet) -> Result<()> {
        let mut alarm = std::pin::pin!(sleep_until(self.expires));
        loop {
            alarm.as_mut().reset(self.flush_at.map_or(self.expires, |it| it.min(self.expires)));
            let bytes = tokio::select! {
                biased;
                () = &mut alarm => {
                    self.flush_at.take().ok_or_else(expired)?;
                    self.outlet.flush().await;
                    continue;
                }
                next = inlet.next() => match next {
                    Some(bytes) => bytes?,
                    None => return Ok(()),
                },
            };
            while self.tasks.try_join_next().is_some() {}
            let allowed = self.reader.allowance.take_message();
            if let Err(problem) = read(&bytes).and_then(|message| self.take(message, allowed)) {
                self.outlet.send(&ServerMessage::Error(problem)).await?;
                sleep(PENALTY).await;
            }
        }
    }

    fn take(&mut self, message: ClientMessage, allowed: Result<()>) -> Result<()> {
        match message {
            ClientMessage::Hello { .. } => Err(problem(Code::Malformed, "`hello` comes only once")),
            ClientMessage::Refresh { token } => {
                allowed.and_then(|()| self.refresh(self.reader.gateway.signet.check(Some(&token))?))
            }
            ClientMessage::Command { sequence, command } => allowed
                .and_then(|()| self.command(sequence, &command))
                .map_err(about_command(sequence)),
            ClientMessage::Query { id, query } => {
                let permit = allowed
                    .and_then(|()| take(&self.queries, MOST_QUERIES, "queries"))
                    .map_err(about(id))?;
                let (reader, outlet) = (self.reader.clone(), self.outlet.clone());
                self.tasks.spawn(async move {
                    let answer = reader.answer(query).await.map_err(about(id));
                    let _ = outlet
                        .send(&answer.map_or_else(ServerMessage::Error, |answer| {
                            ServerMessage::Answer { id, answer }
                        }))
                        .await;
                    drop(permit);
                });
                Ok(())
            }
            ClientMessage::Subscribe { id, topic } => {
                allowed.and_then(|()| self.subscribe(id, topic)).map_err(about(id))
            }
            ClientMessage::Unsubscribe { id } => {
                self.subscriptions.remove(&id).iter().for_each(AbortHandle::abort);
                allowed
            }
        }
    }

    fn refresh(&mut self, claims: Claims) -> Result<()> {
        if (claims.role, &claims.sub) != (self.reader.role, &self.reader.subject) {
            return forbidden("a new token must have the same subject and role");
        }
        let (permit, outlet) = (take(&self.queries, MOST_QUERIES, "queries")?, self.outlet.clone());
        self.expires = Instant::now() + claims.time_left();
        self.tasks
            .spawn(async move { drop((outlet.send(&ServerMessage::Refreshed).await, permit)) });
        Ok(())
    }

    fn command(&mut self, sequence: u64, command: &Command) -> Result<()> {
        let (permit, outlet) =
            (take(&self.commands, MOST_UNSETTLED, "commands")?, self.outlet.clone());
        let (mut submitted, predecessor) = self.reader.submit(self.client, sequence, command)?;
        let before = self.last_command.replace(predecessor);
        let rides_until =
            matches!(command, Command::Act { .. }).then(|| Instant::now() + RIDES_FOR);
        self.flush_at = self.flush_at.max(rides_until.map(|it| it + RIDES_FOR / 4));
        self.tasks.spawn(async move {
            let is_urgent = || rides_until.is_none_or(|it| it < Instant::now());
            let settle = async {
                let ack = submitted.acknowledged(before).await?;
                outlet.post(&ServerMessage::Ack(ack.clone()), is_urgent(), ()).await?;
                submitted.outcome(ack).await
            };
            let result = settle.await.map_err(about_command(sequence));
            let (is_urgent, message) = (
                is_urgent() || result.is_err(),
                result.map_or_else(ServerMessage::Error, ServerMessage::Result),
            );
            // The permit goes just before, so that the client can send another as soon as it reads this.
            let _ = outlet.post(&message, is_urgent, permit).await;
        });
        Ok(())
    }

    /// It replaces one with the same id.
    fn subscribe(&mut self, id: u64, topic: Topic) -> Result<()> {
        self.subscriptions.remove(&id).iter().for_each(AbortHandle::abort);
        self.subscriptions.retain(|_, it| !it.is_finished());
        if self.subscriptions.len() >= MOST_SUBSCRIPTIONS {
            return forbidden(&format!("a connection may have {MOST_SUBSCRIPTIONS} subscriptions"));
        }
        let (client, reader, outlet) = (self.client, self.reader.clone(), self.outlet.clone());
        let mut subscription =
            Subscription { id, client, reader, outlet, shown: None, tick: Default::default() };
        let follow = async move {
            if let Err(problem) = subscription.follow(topic).await {
                let _ = subscription.outlet.send(&ServerMessage::Error(about(id)(problem))).await;
            }
        };
        self.subscriptions.insert(id, self.tasks.spawn(follow));
        Ok(())
    }
}

fn take(permits: &Arc<Semaphore>, most: usize, what: &str) -> Result<OwnedSemaphorePermit> {
    permits.clone().try_acquire_owned().map_err(|_| {
        problem(Code::TooMany, format!("a connection may have {most} {what} unanswered"))
    })
}

fn about(id: u64) -> impl Fn(Problem) -> Problem {
    move |problem| Problem { id: Some(id), ..problem }
}

fn about_command(sequence: u64) -> impl Fn(Problem) -> Problem {
    move |problem| Problem { sequence: Some(sequence), ..problem }
}
