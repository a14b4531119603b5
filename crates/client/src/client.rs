//! The handles that a game holds. A [`Connection`] does the work, on a task of its own.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use tokio::sync::{mpsc, oneshot};

use crate::connection::{Connection, Request};
use crate::wire::{
    Command, Controls, Encoding, Events, Interest, Outcome, Problem, Query, Topic, View, Welcome,
};

/// While this many of a subscription's updates are unread, nothing more is taken from the server.
const MAX_UNREAD: usize = 256;

/// Why a command, a query or a subscription failed.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The server said no.
    #[error(transparent)]
    Refused(#[from] Problem),
    /// No shard could be reached for as long as the options allow.
    #[error("cannot reach the galaxy: {0}")]
    Unreachable(String),
    /// The answer is not of the type that was asked for.
    #[error("cannot read the server's answer: {0}")]
    Unreadable(String),
}

/// Where to connect, and as whom.
#[derive(Clone)]
pub struct Options {
    pub(crate) addresses: Vec<SocketAddr>,
    pub(crate) token: String,
    pub(crate) client: String,
    pub(crate) server_name: String,
    pub(crate) certificate: Option<String>,
    pub(crate) patience: Duration,
    pub(crate) encoding: Encoding,
}

impl Options {
    /// The addresses are tried in turn. No two clients of one subject may use the same `client` at
    /// once.
    pub fn new(
        addresses: impl IntoIterator<Item = SocketAddr>,
        token: impl Into<String>,
        client: impl Into<String>,
    ) -> Options {
        let addresses = addresses.into_iter().collect();
        let patience = Duration::from_secs(60);
        Options {
            addresses,
            token: token.into(),
            client: client.into(),
            server_name: "localhost".into(),
            certificate: None,
            patience,
            encoding: Encoding::Json,
        }
    }

    /// Sets the name to expect in the server's certificate. The default is `localhost`.
    pub fn server_name(self, name: impl Into<String>) -> Options {
        Options { server_name: name.into(), ..self }
    }

    /// Trusts this PEM certificate, such as `orrery ctl certificate` prints, instead of the
    /// system's authorities.
    pub fn trust(self, certificate: impl Into<String>) -> Options {
        Options { certificate: Some(certificate.into()), ..self }
    }

    /// Sets how long to keep trying when no shard answers. The default is a minute. Once connected,
    /// a client waits for a galaxy that has paused for as long as a shard tells it so.
    pub fn patience(self, patience: Duration) -> Options {
        Options { patience, ..self }
    }

    /// Asks for the views of zones in binary. They are far smaller and a little less precise, and
    /// have a budget of 32 kB a second unless an [`Interest`] gives another.
    pub fn binary(self) -> Options {
        Options { encoding: Encoding::Binary, ..self }
    }
}

/// What one ping has found out about the server's clock.
#[derive(Clone, Copy, Debug)]
pub struct ServerClock {
    round_trip: Duration,
    tick: u64,
    ticks_per_s: f64,
    heard_at: Instant,
}

impl ServerClock {
    /// The time from sending the ping to reading its answer.
    pub fn round_trip(&self) -> Duration {
        self.round_trip
    }

    /// Estimates the first tick that the server has not run yet, as of now.
    pub fn tick(&self) -> f64 {
        let age = self.round_trip / 2 + self.heard_at.elapsed();
        self.tick as f64 + age.as_secs_f64() * self.ticks_per_s
    }
}

/// A connection that reconnects by itself. It closes when it and all its subscriptions are dropped.
#[derive(Clone)]
pub struct Client {
    requests: mpsc::UnboundedSender<Request>,
    welcome: Welcome,
    /// Why the connection has ended, once it has.
    end_reason: std::sync::Arc<std::sync::OnceLock<Error>>,
}

/// What a subscription brings.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Update {
    /// A whole view, even if it came in parts. The first view after a reconnection is a snapshot.
    View(View),
    /// The next part of the event log.
    Events(Events),
}

/// A stream of updates, which ends when it is dropped. A subscription that is not read holds up its
/// client.
pub struct Subscription {
    updates: mpsc::Receiver<Result<Update, Error>>,
    client: Client,
}

impl Client {
    /// Connects to the first shard that answers. It must be called within a tokio runtime.
    pub async fn connect(options: Options) -> Result<Client, Error> {
        let (connection, welcome) = Connection::open(options).await?;
        let (requests, inbox) = mpsc::unbounded_channel();
        let client = Client { requests, welcome, end_reason: Default::default() };
        tokio::spawn(connection.serve(inbox, client.end_reason.clone()));
        Ok(client)
    }

    /// Returns the welcome of the first connection.
    pub fn welcome(&self) -> &Welcome {
        &self.welcome
    }

    fn end_reason(&self) -> Error {
        self.end_reason
            .get()
            .cloned()
            .unwrap_or(Error::Unreachable("the client has stopped".into()))
    }

    fn start<T>(
        &self,
        request: Request,
        answer: oneshot::Receiver<Result<T, Error>>,
    ) -> impl Future<Output = Result<T, Error>> + use<T> {
        let _ = self.requests.send(request);
        let client = self.clone();
        async move { answer.await.unwrap_or_else(|_| Err(client.end_reason())) }
    }

    /// Sends a command. Commands go in the order of these calls, whether or not their outcomes are
    /// awaited.
    pub fn send(&self, command: Command) -> impl Future<Output = Result<Outcome, Error>> + use<> {
        let (reply, outcome) = oneshot::channel();
        self.start(Request::Command(command, reply), outcome)
    }

    /// Asks a query. `T` is the type that the query's documentation names, or a
    /// `serde_json::Value`.
    pub async fn query<T: DeserializeOwned>(&self, query: Query) -> Result<T, Error> {
        let (reply, answer) = oneshot::channel();
        let answer = self.start(Request::Query(query, reply), answer).await?;
        serde_json::from_value(answer).map_err(|error| Error::Unreadable(error.to_string()))
    }

    /// Follows a topic, through reconnections, until the subscription is dropped.
    pub fn subscribe(&self, topic: Topic) -> Subscription {
        self.subscribe_with(topic, Interest::default())
    }

    /// Follows a zone or a ship's surroundings, within a radius or a budget.
    pub fn subscribe_with(&self, topic: Topic, interest: Interest) -> Subscription {
        let (sender, updates) = mpsc::channel(MAX_UNREAD);
        let _ = self.requests.send(Request::Subscribe(topic, interest, sender));
        Subscription { updates, client: self.clone() }
    }

    /// Sets a ship's controls. They have no outcome. If the connection breaks, their latest setting
    /// is sent again. Controls that can never be right, because the client is not a pilot or the
    /// ship's id is no id at all, end the client with the server's refusal.
    pub fn controls(&self, controls: Controls) {
        let _ = self.requests.send(Request::Controls(controls, Instant::now()));
    }

    /// Measures the round trip to the server, and reads its clock.
    pub async fn ping(&self) -> Result<ServerClock, Error> {
        let (reply, answer) = oneshot::channel();
        let (pong, round_trip) = self.start(Request::Ping(reply), answer).await?;
        let ticks_per_s = pong.speed * f64::from(self.welcome.tick_rate);
        Ok(ServerClock { round_trip, tick: pong.tick, ticks_per_s, heard_at: Instant::now() })
    }

    /// Replaces the token, which must be done before it expires. The new one must have the same
    /// subject and role.
    pub fn refresh(&self, token: impl Into<String>) {
        let _ = self.requests.send(Request::Refresh(token.into()));
    }
}

impl Subscription {
    /// Waits for the next update. After an error there are no more updates.
    pub async fn next(&mut self) -> Result<Update, Error> {
        self.updates.recv().await.unwrap_or_else(|| Err(self.client.end_reason()))
    }

    /// Returns the next update if there is one. It is for a game's own loop, which cannot wait.
    pub fn try_next(&mut self) -> Result<Option<Update>, Error> {
        match self.updates.try_recv() {
            Ok(update) => update.map(Some),
            Err(mpsc::error::TryRecvError::Empty) => Ok(None),
            Err(mpsc::error::TryRecvError::Disconnected) => Err(self.client.end_reason()),
        }
    }
}
