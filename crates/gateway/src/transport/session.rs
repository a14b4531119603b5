//! One socket's session, which is the same over a WebSocket and over QUIC.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{FutureExt, StreamExt};
use orrery_protocol::wire::{
    ClientMessage, Code, Command, Interest, MOST_UNSETTLED, PlainClientMessage, PlainWelcome,
    Problem, Query, ServerMessage, Topic,
};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{Instant, sleep, sleep_until, timeout};

use crate::auth::principal::Principal;
use crate::auth::tokens::{Claims, expired};
use crate::commands::Predecessor;
use crate::parse::{read, read_client_message};
use crate::problem::{Result, forbidden, problem};
use crate::transport::Server;
use crate::transport::lobby::Visitor;
use crate::transport::writer::{ClientWriter, Pipe, ViewFormat, WriteFailure};
use crate::util::seldom;
use crate::views::{ServedSubscription, ViewLimits, ViewSink};

pub(crate) const HELLO_TIMEOUT: Duration = Duration::from_secs(10);
/// For this long after an action, its ack and its result may wait for a view to take them along.
const PIGGYBACK_WINDOW: Duration = Duration::from_millis(400);
const FAREWELL_TIMEOUT: Duration = Duration::from_secs(1);
/// A session pauses this long after each refusal, so that a flood costs little.
pub(crate) const PENALTY: Duration = Duration::from_millis(5);
const MAX_SUBSCRIPTIONS: usize = 32;
const MAX_QUERIES: usize = 16;

/// The messages from a client. An error ends the session.
pub(crate) type ClientReader = BoxStream<'static, Result<Vec<u8>>>;

/// An open socket of either kind, before its `hello`.
pub(crate) struct Connection {
    pub visitor: Arc<Visitor>,
    /// A token that came in the request's headers. A token in the `hello` takes precedence.
    pub token: Option<String>,
    pub reader: ClientReader,
    pub pipe: Pipe,
    /// A QUIC connection tells afterwards whether it timed out or was closed.
    pub quic: Option<quinn::Connection>,
}

/// The state of a socket whose client has been let in.
struct ClientSession {
    server: Arc<Server>,
    peer: SocketAddr,
    principal: Arc<Principal>,
    /// The claims of the client's latest token.
    claims: Claims,
    client: u64,
    writer: Arc<ClientWriter>,
    view_limits: ViewLimits,
    expires: Instant,
    tasks: JoinSet<()>,
    /// The checks of new tokens that wait for the identity provider's keys.
    token_checks: JoinSet<Result<Claims>>,
    subscriptions: HashMap<u64, AbortHandle>,
    commands: Arc<Semaphore>,
    queries: Arc<Semaphore>,
    last_command: Option<Predecessor>,
    /// The time at which to send whatever still waits for a view.
    flush_at: Option<Instant>,
}

/// Why a session has ended.
enum Ending {
    /// The connection closed, or could not be written to.
    Closed,
    /// The lobby needed the connection's place.
    Evicted,
    /// The client was not let in. The check that refused it has logged why.
    Refused(Problem),
    /// The gateway ends the session, and tells the client this problem.
    Dropped(Problem),
}

/// Serves one connection, from its `hello` until it ends.
pub(crate) async fn serve_connection(server: Arc<Server>, connection: Connection) {
    let Connection { visitor, token, mut reader, pipe, quic } = connection;
    let gateway = &server.gateway;
    let peer = visitor.peer;
    let writer = ClientWriter::new(pipe, gateway.clone());
    // The admission is kept through the farewell, because a shard that stops waits for it.
    let mut admission = None;
    let mut subject = None;
    let serve = async {
        let Some(hello) = read_hello(&mut reader).await.map_err(Ending::Dropped)? else {
            return Ok(());
        };
        writer.set_format(hello.format);
        let token = hello.token.or(token);
        let claims = server.authenticate(token.as_deref(), peer).await.map_err(Ending::Refused)?;
        subject = Some(claims.sub.clone());
        let request = server.take_request(&claims, peer).map_err(Ending::Refused)?;
        admission = Some(server.admit_visitor(&claims, &visitor).map_err(Ending::Refused)?);
        let principal = server.admit_principal(&claims, peer).await.map_err(Ending::Refused)?;
        drop(request);
        let served = greet_and_serve(
            &server,
            peer,
            principal.into(),
            claims,
            &hello.client,
            &mut reader,
            &writer,
        );
        served.await.map_err(Ending::Dropped)
    };
    // A connection that cannot be written to, or that must make room at once, gets no farewell.
    let interruption = seldom(async {
        tokio::select! {
            () = gateway.until_draining() => {
                let leaving = problem(Code::Unavailable, "this shard is leaving; connect again");
                (Ending::Dropped(leaving), true)
            }
            () = writer.keep_pinging() => (Ending::Closed, false),
            () = writer.broken.notified() => (Ending::Closed, false),
            () = visitor.until_evicted() => (Ending::Evicted, false),
        }
    });
    let (ending, gets_farewell) = tokio::select! {
        result = gateway.unless_gone_back(serve) => match result {
            Ok(Ok(())) => (Ending::Closed, true),
            Ok(Err(ending)) => (ending, true),
            Err(gone_back) => (Ending::Dropped(gone_back), true),
        },
        interruption = interruption => interruption,
    };

    let log = server.log(peer).of(&subject);
    let close_reason = quic.and_then(|connection| connection.close_reason());
    match (&ending, writer.failure()) {
        (Ending::Refused(_), _) => {}
        (Ending::Evicted, _) => log.evicted(),
        (_, Some(WriteFailure::Stalled)) => {
            log.dropped_for_fault("it is too slow: it does not read")
        }
        _ if close_reason == Some(quinn::ConnectionError::TimedOut) => {
            log.dropped("it has fallen silent")
        }
        (Ending::Closed, _) | (_, Some(WriteFailure::Closed)) => log.closed(),
        (Ending::Dropped(problem), None) if is_abrupt_close(problem) => log.closed(),
        (Ending::Dropped(problem), None) => log.dropped_with(problem),
    }
    if !gets_farewell {
        return;
    }
    let farewell = async {
        if let Ending::Refused(problem) | Ending::Dropped(problem) = ending {
            let _ = writer.send_last(problem).await;
        }
        writer.close().await;
        // Closing with the client's bytes unread would reset the connection, and lose what was just
        // sent.
        while reader.next().await.is_some() {}
    };
    let _ = timeout(FAREWELL_TIMEOUT, farewell).await;
}

/// Whether a WebSocket's client went away without a closing frame, which the library reports as an
/// error. A page that is closed or a process that ends may do that.
fn is_abrupt_close(problem: &Problem) -> bool {
    problem.code == Code::Malformed
        && (problem.message.starts_with("IO error")
            || problem.message.ends_with("reset without closing handshake"))
}

struct Hello {
    token: Option<String>,
    client: String,
    format: ViewFormat,
}

/// Returns `None` if the connection closes first.
async fn read_hello(reader: &mut ClientReader) -> Result<Option<Hello>> {
    let no_hello = || problem(Code::Unauthorized, "the first message must be `hello`, within 10 s");
    let Some(first) = timeout(HELLO_TIMEOUT, reader.next()).await.map_err(|_| no_hello())? else {
        return Ok(None);
    };
    match read(&first?)? {
        ClientMessage::Hello { token, client, encoding, compression, .. } => {
            Ok(Some(Hello { token, client, format: ViewFormat { encoding, compression } }))
        }
        _ => Err(no_hello()),
    }
}

async fn greet_and_serve(
    server: &Arc<Server>,
    peer: SocketAddr,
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
    let _online_guard = principal.player_id().map(|it| gateway.online_players.add_connection(it));
    let mut session = ClientSession {
        server: server.clone(),
        peer,
        view_limits: ViewLimits::new(),
        principal: principal.clone(),
        expires: Instant::now() + claims.time_left(),
        claims,
        client,
        writer: writer.clone(),
        tasks: JoinSet::new(),
        token_checks: JoinSet::new(),
        subscriptions: HashMap::new(),
        commands: Semaphore::new(MOST_UNSETTLED).into(),
        queries: Semaphore::new(MAX_QUERIES).into(),
        last_command: None,
        flush_at: None,
    };
    let serve = async {
        let welcome = PlainWelcome {
            role: principal.role,
            subject: principal.subject.clone(),
            last_sequence: gateway.shard_client.last_sequence(client).await?,
            tick_rate: gateway.galaxy.settings().tick_rate,
            shard: gateway.shard,
            timeline: gateway.store.latest()?.lease.timeline.id,
            max_rewind: gateway.max_rewind_steps(),
        };
        writer.send(&ServerMessage::Welcome(welcome.build())).await?;
        principal.allowance.metered(session.serve(reader)).await
    };
    let interruption = seldom(async {
        tokio::select! {
            problem = dismissal => problem,
            _ = replaced => {
                problem(Code::Replaced, "a newer connection of this subject has taken this one's place")
            }
        }
    });
    tokio::select! {
        result = serve => result,
        problem = interruption => Err(problem),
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
        while principal.check_not_banned().is_ok() && kicks(&principal) == before {
            let _ = player_state.changed().await;
        }
        principal
            .check_not_banned()
            .err()
            .unwrap_or(problem(Code::Kicked, "the player has been kicked"))
    }
}

impl ClientSession {
    async fn serve(&mut self, reader: &mut ClientReader) -> Result<()> {
        let mut alarm = std::pin::pin!(sleep_until(self.expires));
        let mut revoked = self.principal.gateway.store.revoked.subscribe();
        revoked.mark_changed();
        let changes = stream::unfold(revoked.clone(), async |mut revoked| {
            seldom(revoked.changed()).await.ok().map(|()| ((), revoked))
        });
        let mut revocations = std::pin::pin!(changes.fuse());
        loop {
            alarm.as_mut().reset(self.flush_at.map_or(self.expires, |it| it.min(self.expires)));
            let bytes = tokio::select! {
                biased;
                () = &mut alarm => {
                    self.flush_at.take().ok_or_else(expired)?;
                    self.writer.flush().await;
                    continue;
                }
                Some(()) = revocations.next() => {
                    self.claims.check_not_revoked(&revoked.borrow())?;
                    continue;
                }
                Some(Ok(checked)) = self.token_checks.join_next() => {
                    if let Err(problem) = self.take_token(checked) {
                        self.writer.send(&ServerMessage::Error(problem)).await?;
                    }
                    continue;
                }
                next = reader.next() => match next {
                    Some(bytes) => bytes?,
                    None => return Ok(()),
                },
            };
            while self.tasks.try_join_next().is_some() {}
            let message = read_client_message(&bytes);
            let allowed = match message {
                Ok(ClientMessage::Controls(_)) => self.principal.allowance.take_controls(),
                _ => self.principal.allowance.take_message(),
            };
            let handled = match message {
                Ok(message) => self.handle(message, allowed),
                Err(problem) => Err(problem),
            };
            if let Err(problem) = handled {
                self.writer.send(&ServerMessage::Error(problem)).await?;
                sleep(PENALTY).await;
            }
        }
    }

    /// `allowed` is the rate limit's verdict on this message.
    fn handle(&mut self, message: ClientMessage, allowed: Result<()>) -> Result<()> {
        match message.into_plain() {
            PlainClientMessage::Hello { .. } => {
                Err(problem(Code::Malformed, "`hello` comes only once"))
            }
            PlainClientMessage::Refresh { token } => allowed.and_then(|()| self.refresh(token)),
            PlainClientMessage::Command { sequence, command } => allowed
                .and_then(|()| self.command(sequence, command))
                .map_err(about_command(sequence)),
            PlainClientMessage::Query { id, query } => {
                allowed.and_then(|()| self.query(id, query)).map_err(about(id))
            }
            PlainClientMessage::Subscribe { id, topic, radius, centre, budget } => {
                let mut interest = Interest::default();
                interest.radius = radius;
                interest.centre = centre;
                interest.budget = budget;
                allowed.and_then(|()| self.subscribe(id, topic, interest)).map_err(about(id))
            }
            PlainClientMessage::Controls(controls) => {
                allowed.and_then(|()| self.principal.steer(controls))
            }
            PlainClientMessage::Ping { id } => {
                allowed.and_then(|()| self.ping(id)).map_err(about(id))
            }
            PlainClientMessage::Unsubscribe { id } => {
                self.unsubscribe(id);
                allowed
            }
        }
    }

    fn query(&mut self, id: u64, query: Query) -> Result<()> {
        let permit = take_permit(&self.queries, MAX_QUERIES, "queries")?;
        let principal = self.principal.clone();
        let feeds = self.server.feeds.clone();
        let writer = self.writer.clone();
        self.tasks.spawn(async move {
            let message = match principal.answer(query, &feeds.event_log).await {
                Ok(answer) => ServerMessage::answer(id, answer),
                Err(problem) => ServerMessage::Error(about(id)(problem)),
            };
            let _ = writer.send(&message).await;
            drop(permit);
        });
        Ok(())
    }

    fn ping(&mut self, id: u64) -> Result<()> {
        let permit = take_permit(&self.queries, MAX_QUERIES, "queries")?;
        let gateway = self.principal.gateway.clone();
        let writer = self.writer.clone();
        self.tasks.spawn(async move {
            let pong = gateway.pong(id).await.map_err(about(id));
            let _ = writer.send(&pong.map_or_else(ServerMessage::Error, ServerMessage::Pong)).await;
            drop(permit);
        });
        Ok(())
    }

    /// A token with an unknown key is checked in the background, so that the ship flies on.
    fn refresh(&mut self, token: String) -> Result<()> {
        let permit = take_permit(&self.queries, MAX_QUERIES, "queries")?;
        let server = self.server.clone();
        let mut check = Box::pin(async move {
            let _permit = permit;
            server.auth.check_token(Some(&token)).await
        });
        match check.as_mut().now_or_never() {
            Some(checked) => return self.take_token(checked),
            None => self.token_checks.spawn(check),
        };
        Ok(())
    }

    fn take_token(&mut self, checked: Result<Claims>) -> Result<()> {
        let claims = checked.and_then(|claims| {
            self.principal.check_same(&claims)?;
            claims.check_not_revoked(&self.principal.gateway.store.revoked.borrow())?;
            Ok(claims)
        });
        let log = self.server.log(self.peer).of(&self.principal.subject);
        let claims = claims.inspect_err(|problem| log.refused(problem))?;
        let permit = take_permit(&self.queries, MAX_QUERIES, "queries")?;
        let writer = self.writer.clone();
        self.expires = Instant::now() + claims.time_left();
        self.claims = claims;
        self.tasks.spawn(async move {
            let _ = writer.send(&ServerMessage::Refreshed).await;
            drop(permit);
        });
        Ok(())
    }

    fn command(&mut self, sequence: u64, command: Command) -> Result<()> {
        let permit = take_permit(&self.commands, MOST_UNSETTLED, "commands")?;
        let writer = self.writer.clone();
        let is_action = matches!(command, Command::Act { .. });
        let (mut submitted, predecessor) = self.principal.submit(self.client, sequence, command)?;
        let before = self.last_command.replace(predecessor);
        let piggyback_until = is_action.then(|| Instant::now() + PIGGYBACK_WINDOW);
        self.flush_at = self.flush_at.max(piggyback_until.map(|it| it + PIGGYBACK_WINDOW / 4));
        self.tasks.spawn(async move {
            let is_urgent = || piggyback_until.is_none_or(|it| it < Instant::now());
            let settle = async {
                let ack = submitted.acknowledged(before).await?;
                writer.post(&ServerMessage::Ack(ack.clone()), is_urgent(), ()).await?;
                submitted.outcome(ack).await
            };
            let result = settle.await.map_err(about_command(sequence));
            let is_urgent = is_urgent() || result.is_err();
            let message = result.map_or_else(ServerMessage::Error, ServerMessage::Result);
            // The permit is released just before the write, so that the client can send another
            // command as soon as it reads this result.
            let _ = writer.post(&message, is_urgent, permit).await;
        });
        Ok(())
    }

    fn unsubscribe(&mut self, id: u64) {
        if let Some(task) = self.subscriptions.remove(&id) {
            task.abort();
        }
    }

    /// Starts a subscription, which replaces any that has the same id.
    fn subscribe(&mut self, id: u64, topic: Topic, interest: Interest) -> Result<()> {
        self.unsubscribe(id);
        self.subscriptions.retain(|_, it| !it.is_finished());
        if self.subscriptions.len() >= MAX_SUBSCRIPTIONS {
            return forbidden(&format!("a connection may have {MAX_SUBSCRIPTIONS} subscriptions"));
        }
        let writer = self.writer.clone();
        let mut subscription = ServedSubscription::new(
            id,
            self.client,
            self.principal.clone(),
            self.server.feeds.clone(),
            writer.clone(),
            self.view_limits.clone(),
        );
        let allowance = self.principal.allowance.clone();
        let follow = async move {
            if let Err(problem) = allowance.metered(subscription.follow(topic, interest)).await {
                let _ = writer.send(&ServerMessage::Error(about(id)(problem))).await;
            }
        };
        self.subscriptions.insert(id, self.tasks.spawn(follow));
        Ok(())
    }
}

fn take_permit(permits: &Arc<Semaphore>, max: usize, what: &str) -> Result<OwnedSemaphorePermit> {
    permits.clone().try_acquire_owned().map_err(|_| {
        problem(Code::TooMany, format!("a connection may have {max} {what} unanswered"))
    })
}

fn about(id: u64) -> impl Fn(Problem) -> Problem {
    move |mut problem| {
        problem.id = Some(id);
        problem
    }
}

fn about_command(sequence: u64) -> impl Fn(Problem) -> Problem {
    move |mut problem| {
        problem.sequence = Some(sequence);
        problem
    }
}
