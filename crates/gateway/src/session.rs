//! One connection's conversation, the same over a WebSocket and over QUIC.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::BoxStream;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::client_writer::{ClientWriter, Pipe};
use crate::commands::Predecessor;
use crate::feeds::Subscription;
use crate::gateway::Gateway;
use crate::lobby::Visitor;
use crate::parse::read;
use crate::principal::{Principal, forbidden};
use crate::problem::{Result, problem};
use crate::tokens::{Claims, expired};
use crate::wire::{
    ClientMessage, Code, Command, MOST_UNSETTLED, Problem, ServerMessage, Topic, Welcome,
};

pub(crate) const HELLO_DUE: Duration = Duration::from_secs(10);
/// For so long after an action, its ack and its result may wait for a view to take them along.
const RIDES_FOR: Duration = Duration::from_millis(400);
const FAREWELL: Duration = Duration::from_secs(1);
/// After each refusal, so that a flood costs little.
pub(crate) const PENALTY: Duration = Duration::from_millis(5);
const MAX_SUBSCRIPTIONS: usize = 32;
const MAX_QUERIES: usize = 16;

/// An error ends the conversation.
pub(crate) type ClientReader = BoxStream<'static, Result<Vec<u8>>>;

pub(crate) struct Connection {
    pub visitor: Arc<Visitor>,
    /// One that came with the connection, and not in its `hello`.
    pub token: Option<String>,
    pub reader: ClientReader,
    pub pipe: Pipe,
}

struct Session {
    principal: Arc<Principal>,
    /// Of its latest token.
    claims: Claims,
    client: u64,
    writer: Arc<ClientWriter>,
    expires: Instant,
    tasks: JoinSet<()>,
    subscriptions: HashMap<u64, AbortHandle>,
    commands: Arc<Semaphore>,
    queries: Arc<Semaphore>,
    last_command: Option<Predecessor>,
    /// When to send whatever still waits for a view.
    flush_at: Option<Instant>,
}

pub(crate) async fn converse(gateway: Arc<Gateway>, connection: Connection) {
    let Connection { visitor, token, mut reader, pipe } = connection;
    let writer = ClientWriter::new(pipe, gateway.clone());
    // It is kept through the farewell, which a shard that ends waits for.
    let mut admission = None;
    let serve = async {
        let Some(hello) = read_hello(&mut reader).await? else { return Ok(()) };
        let claims = gateway.authenticate(hello.token.or(token).as_deref()).await?;
        let request = gateway.limits.of_token(&claims).take_request()?;
        admission = Some(visitor.admit()?);
        let principal = Arc::new(Principal::admit(&gateway, &claims).await?);
        drop(request);
        greet_and_serve(principal, claims, &hello.client, &mut reader, &writer).await
    };
    let ending = tokio::select! {
        result = gateway.unless_gone_back(serve) => result.flatten().err(),
        () = gateway.until_draining() => Some(problem(Code::Unavailable, "this shard is leaving; connect again")),
        () = writer.keep_pinging() => return,
        () = writer.broken.notified() => return,
        () = visitor.until_evicted() => return,
    };
    let farewell = async {
        if let Some(problem) = ending {
            let _ = writer.send(&ServerMessage::Error(problem)).await;
        }
        writer.close().await;
        // Closing with its bytes unread would reset the connection, and lose what was just said.
        while reader.next().await.is_some() {}
    };
    let _ = timeout(FAREWELL, farewell).await;
}

struct Hello {
    token: Option<String>,
    client: String,
}

/// `None` if the connection closes first.
async fn read_hello(reader: &mut ClientReader) -> Result<Option<Hello>> {
    let no_hello = || problem(Code::Unauthorized, "the first message must be `hello`, within 10 s");
    let Some(first) = timeout(HELLO_DUE, reader.next()).await.map_err(|_| no_hello())? else {
        return Ok(None);
    };
    match read(&first?)? {
        ClientMessage::Hello { token, client } => Ok(Some(Hello { token, client })),
        _ => Err(no_hello()),
    }
}

async fn greet_and_serve(
    principal: Arc<Principal>,
    claims: Claims,
    client: &str,
    reader: &mut ClientReader,
    writer: &Arc<ClientWriter>,
) -> Result<()> {
    let gateway = &principal.gateway;
    let client = principal.client(client)?;
    let replaced = principal.allowance.take_socket();
    let dismissal = dismissal(principal.clone());
    let _online_guard = principal.player_id().map(|it| gateway.online_players.attend(it));
    let mut session = Session {
        principal: principal.clone(),
        expires: Instant::now() + claims.time_left(),
        claims,
        client,
        writer: writer.clone(),
        tasks: JoinSet::new(),
        subscriptions: HashMap::new(),
        commands: Semaphore::new(MOST_UNSETTLED).into(),
        queries: Semaphore::new(MAX_QUERIES).into(),
        last_command: None,
        flush_at: None,
    };
    let serve = async {
        let welcome = Welcome {
            role: principal.role,
            subject: principal.subject.clone(),
            last_sequence: gateway.shard_client.last_sequence(client).await?,
            tick_rate: gateway.galaxy.settings().tick_rate,
            shard: gateway.shard,
            timeline: gateway.store.latest()?.lease.timeline.id,
        };
        writer.send(&ServerMessage::Welcome(welcome)).await?;
        principal.allowance.metered(session.serve(reader)).await
    };
    tokio::select! {
        result = serve => result,
        problem = dismissal => Err(problem),
        _ = replaced => {
            Err(problem(Code::Replaced, "a newer connection of this subject has taken this one's place"))
        }
    }
}

/// Waits until the player is kicked, banned or deleted.
fn dismissal(principal: Arc<Principal>) -> impl Future<Output = Problem> {
    let kicks =
        |principal: &Principal| principal.player.as_ref().map(|it| it.read(|own| own.kicks));
    let before = kicks(&principal);
    let player_state = principal.player.as_ref().map(|it| it.player_state.clone());
    async move {
        let Some(mut player_state) = player_state else { return std::future::pending().await };
        while principal.check_standing().is_ok() && kicks(&principal) == before {
            let _ = player_state.changed().await;
        }
        principal
            .check_standing()
            .err()
            .unwrap_or(problem(Code::Kicked, "the player has been kicked"))
    }
}

impl Session {
    async fn serve(&mut self, reader: &mut ClientReader) -> Result<()> {
        let mut alarm = std::pin::pin!(sleep_until(self.expires));
        let mut revoked = self.principal.gateway.store.revoked.subscribe();
        revoked.mark_changed();
        loop {
            alarm.as_mut().reset(self.flush_at.map_or(self.expires, |it| it.min(self.expires)));
            let bytes = tokio::select! {
                biased;
                () = &mut alarm => {
                    self.flush_at.take().ok_or_else(expired)?;
                    self.writer.flush().await;
                    continue;
                }
                Ok(()) = revoked.changed() => {
                    revoked.borrow_and_update().check(&self.claims)?;
                    continue;
                }
                next = reader.next() => match next {
                    Some(bytes) => bytes?,
                    None => return Ok(()),
                },
            };
            while self.tasks.try_join_next().is_some() {}
            let allowed = self.principal.allowance.take_message();
            if let Err(problem) = read(&bytes).and_then(|message| self.take(message, allowed)) {
                self.writer.send(&ServerMessage::Error(problem)).await?;
                sleep(PENALTY).await;
            }
        }
    }

    fn take(&mut self, message: ClientMessage, allowed: Result<()>) -> Result<()> {
        match message {
            ClientMessage::Hello { .. } => Err(problem(Code::Malformed, "`hello` comes only once")),
            ClientMessage::Refresh { token } => allowed.and_then(|()| {
                self.refresh(self.principal.gateway.token_keys.check(Some(&token))?)
            }),
            ClientMessage::Command { sequence, command } => allowed
                .and_then(|()| self.command(sequence, &command))
                .map_err(about_command(sequence)),
            ClientMessage::Query { id, query } => {
                let permit = allowed
                    .and_then(|()| take(&self.queries, MAX_QUERIES, "queries"))
                    .map_err(about(id))?;
                let principal = self.principal.clone();
                let writer = self.writer.clone();
                self.tasks.spawn(async move {
                    let answer = principal.answer(query).await.map_err(about(id));
                    let _ = writer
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
        self.principal.check_same(&claims)?;
        self.principal.gateway.store.revoked.borrow().check(&claims)?;
        let permit = take(&self.queries, MAX_QUERIES, "queries")?;
        let writer = self.writer.clone();
        self.expires = Instant::now() + claims.time_left();
        self.claims = claims;
        self.tasks
            .spawn(async move { drop((writer.send(&ServerMessage::Refreshed).await, permit)) });
        Ok(())
    }

    fn command(&mut self, sequence: u64, command: &Command) -> Result<()> {
        let permit = take(&self.commands, MOST_UNSETTLED, "commands")?;
        let writer = self.writer.clone();
        let (mut submitted, predecessor) = self.principal.submit(self.client, sequence, command)?;
        let before = self.last_command.replace(predecessor);
        let rides_until =
            matches!(command, Command::Act { .. }).then(|| Instant::now() + RIDES_FOR);
        self.flush_at = self.flush_at.max(rides_until.map(|it| it + RIDES_FOR / 4));
        self.tasks.spawn(async move {
            let is_urgent = || rides_until.is_none_or(|it| it < Instant::now());
            let settle = async {
                let ack = submitted.acknowledged(before).await?;
                writer.post(&ServerMessage::Ack(ack.clone()), is_urgent(), ()).await?;
                submitted.outcome(ack).await
            };
            let result = settle.await.map_err(about_command(sequence));
            let is_urgent = is_urgent() || result.is_err();
            let message = result.map_or_else(ServerMessage::Error, ServerMessage::Result);
            // The permit goes just before, so that the client can send another as soon as it reads this.
            let _ = writer.post(&message, is_urgent, permit).await;
        });
        Ok(())
    }

    /// It replaces one with the same id.
    fn subscribe(&mut self, id: u64, topic: Topic) -> Result<()> {
        self.subscriptions.remove(&id).iter().for_each(AbortHandle::abort);
        self.subscriptions.retain(|_, it| !it.is_finished());
        if self.subscriptions.len() >= MAX_SUBSCRIPTIONS {
            return forbidden(&format!("a connection may have {MAX_SUBSCRIPTIONS} subscriptions"));
        }
        let client = self.client;
        let principal = self.principal.clone();
        let writer = self.writer.clone();
        let mut subscription =
            Subscription { id, client, principal, writer, shown: None, tick: Default::default() };
        let allowance = self.principal.allowance.clone();
        let follow = async move {
            if let Err(problem) = allowance.metered(subscription.follow(topic)).await {
                let _ = subscription.writer.send(&ServerMessage::Error(about(id)(problem))).await;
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
