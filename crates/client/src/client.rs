//! The handles that a game holds. A [`Connection`] does the work, on a task of its own.

use std::net::SocketAddr;

use serde::de::DeserializeOwned;
use tokio::sync::{mpsc, oneshot};

use crate::connection::{Connection, Request};
use crate::wire::{Command, Events, Outcome, Problem, Query, Topic, View, Welcome};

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
    pub(crate) patience: std::time::Duration,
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
        let patience = std::time::Duration::from_secs(60);
        Options {
            addresses,
            token: token.into(),
            client: client.into(),
            server_name: "localhost".into(),
            certificate: None,
            patience,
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
    pub fn patience(self, patience: std::time::Duration) -> Options {
        Options { patience, ..self }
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
        let (sender, updates) = mpsc::channel(MAX_UNREAD);
        let _ = self.requests.send(Request::Subscribe(topic, sender));
        Subscription { updates, client: self.clone() }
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
