//! One QUIC connection between each pair of shards, made and lost as they come and go.

mod frames;

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::{Duration, Instant};

use orrery_cluster::{LogLevel, LogRecord, Message, NodeEvent, RunError};
use orrery_kernel::codec;
use orrery_store::ShardId;
use quinn::{
    Connection, ConnectionError, Endpoint, Incoming, RecvStream, SendStream, TransportConfig,
};
use tokio::time::timeout;

pub(crate) use self::frames::PeerQueues;
use self::frames::{FOR_THE_NODE, FOR_THE_RELAY, read_answers, read_frame};
use crate::credentials::{Credentials, SHARD_NAME};
use crate::log::LogThrottle;
use crate::shard_loop::{Inbound, Inbox};
use crate::watch::relay::WatchChange;
use crate::{WatchBatch, cannot};

/// How long a shard that is ending waits for its peers to read its last frames.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);
/// The QUIC error codes that carry a TLS alert: see RFC 9001, section 4.8.
const TLS_ALERT_CODES: std::ops::Range<u64> = 0x100..0x200;
/// The cause of a failed handshake may quote the caller, so only this much of it is logged.
const MAX_CAUSE_CHARS: usize = 200;

type MeshError = Box<dyn Error + Send + Sync>;

/// Passes a frame from a shard to the worker on a thread. Returns false if there is no such thread.
pub(crate) type Deliver = Arc<dyn Fn(usize, ShardId, Vec<u8>) -> bool + Send + Sync>;

/// What the mesh's tasks tell the mesh, by way of the shard's inbox.
pub(crate) enum MeshEvent {
    Connected(Box<PeerLink>),
    /// This shard has dialled a peer in vain, for the reason given.
    NoAnswer(ShardId, String),
    /// Somebody has dialled this shard from this address, and no link has come of it.
    HandshakeFailed(SocketAddr, MeshError),
    /// This variant and those below carry the connection's id, since a later link may have replaced
    /// it.
    Received(ShardId, usize, Message),
    Watches(ShardId, usize, WatchChange),
    Answers(ShardId, usize, WatchBatch),
    Lost(ShardId, usize),
}

/// A connection to a peer whose handshake has succeeded.
pub(crate) struct PeerLink {
    peer: ShardId,
    connection: Connection,
    send: SendStream,
    receive: RecvStream,
}

/// This shard's links to its peers.
pub(crate) struct Mesh {
    me: ShardId,
    endpoint: Endpoint,
    patience: Duration,
    links: BTreeMap<ShardId, Connection>,
    dialling: BTreeSet<ShardId>,
    /// Since when each unreachable peer has not answered. The time becomes `None` once a warning
    /// has been logged.
    failing: BTreeMap<ShardId, Option<Instant>>,
    handshake_warnings: LogThrottle,
    peer_queues: PeerQueues,
    deliver: Deliver,
    inbox: Inbox,
}

/// Opens a QUIC endpoint, which needs a tokio runtime. A peer that sends nothing for `patience`,
/// not even a keep-alive, is lost.
pub(crate) fn bind(
    at: SocketAddr,
    credentials: &Credentials,
    patience: Duration,
) -> Result<Endpoint, RunError> {
    let (mut server, mut client) = credentials.configs().map_err(cannot("set up TLS"))?;
    let mut transport = TransportConfig::default();
    transport.max_idle_timeout(patience.try_into().ok()).keep_alive_interval(Some(patience / 8));
    // The default of 333 ms would stretch the idle timeout, and a lost first packet's repeat.
    transport.initial_rtt(Duration::from_millis(50));
    let transport = Arc::new(transport);
    server.transport_config(transport.clone());
    client.transport_config(transport);
    let open = || {
        let socket = UdpSocket::bind(at)?;
        // The usual buffer of 200 KB drops packets at every large batch. The system may grant less
        // than this.
        let _ = socket2::SockRef::from(&socket).set_recv_buffer_size(4 << 20);
        Endpoint::new(Default::default(), Some(server), socket, Arc::new(quinn::TokioRuntime))
    };
    let mut endpoint = open().map_err(cannot(&format!("listen on UDP {at}")))?;
    endpoint.set_default_client_config(client);
    Ok(endpoint)
}

impl Mesh {
    pub fn new(
        me: ShardId,
        endpoint: Endpoint,
        patience: Duration,
        peer_queues: PeerQueues,
        deliver: Deliver,
        inbox: Inbox,
    ) -> Mesh {
        let listener = endpoint.clone();
        let listener_inbox = inbox.clone();
        tokio::spawn(async move {
            while let Some(incoming) = listener.accept().await {
                let listener_inbox = listener_inbox.clone();
                tokio::spawn(async move {
                    let address = incoming.remote_address();
                    let event = match timeout(2 * patience, accept(incoming, me)).await {
                        Ok(Ok(link)) => MeshEvent::Connected(Box::new(link)),
                        Ok(Err(cause)) => MeshEvent::HandshakeFailed(address, cause),
                        Err(elapsed) => MeshEvent::HandshakeFailed(address, elapsed.into()),
                    };
                    let _ = listener_inbox.send(Inbound::Mesh(event));
                });
            }
        });
        Mesh {
            me,
            endpoint,
            patience,
            links: BTreeMap::new(),
            dialling: BTreeSet::new(),
            failing: BTreeMap::new(),
            handshake_warnings: LogThrottle::default(),
            peer_queues,
            deliver,
            inbox,
        }
    }

    pub fn dial(&mut self, peer: ShardId, address: String) {
        if self.dialling.insert(peer) {
            let attempt =
                timeout(self.patience, dial(self.endpoint.clone(), self.me, peer, address.clone()));
            let inbox = self.inbox.clone();
            tokio::spawn(async move {
                let event = match attempt.await.unwrap_or_else(|_| Err("it does not answer".into()))
                {
                    Ok(link) => MeshEvent::Connected(Box::new(link)),
                    Err(cause) => MeshEvent::NoAnswer(peer, format!("at UDP {address}: {cause}")),
                };
                let _ = inbox.send(Inbound::Mesh(event));
            });
        }
    }

    /// Whether the connection with this id is still the link to `peer`.
    pub fn is_current(&self, peer: ShardId, id: usize) -> bool {
        self.links.get(&peer).is_some_and(|link| link.stable_id() == id)
    }

    /// Acts on an event, and returns what the node must be told. Log records are added to `log`.
    pub fn take(&mut self, event: MeshEvent, log: &mut Vec<LogRecord>) -> Vec<NodeEvent> {
        match event {
            MeshEvent::Received(peer, id, message) if self.is_current(peer, id) => {
                vec![NodeEvent::Message(peer, message)]
            }
            MeshEvent::Lost(peer, id) if self.is_current(peer, id) => {
                Vec::from_iter(self.cut(peer))
            }
            MeshEvent::Received(..)
            | MeshEvent::Watches(..)
            | MeshEvent::Answers(..)
            | MeshEvent::Lost(..) => Vec::new(),
            MeshEvent::NoAnswer(peer, why) => {
                self.dialling.remove(&peer);
                // A shard that has just died is dialled in vain for a lease, which needs no warning.
                let since = self.failing.entry(peer).or_insert(Some(Instant::now()));
                let has_lasted =
                    since.take_if(|since| since.elapsed() > 2 * self.patience).is_some();
                let level = if has_lasted { LogLevel::Warn } else { LogLevel::Debug };
                log.push(LogRecord::new(
                    level,
                    format!("shard {} cannot reach shard {peer} {why}", self.me),
                ));
                Vec::new()
            }
            MeshEvent::HandshakeFailed(address, cause) => {
                // Other failures are usual while shards start and end, and the caller reports those that last.
                let warns = is_tls_failure(&cause) && self.handshake_warnings.admit();
                let level = if warns { LogLevel::Warn } else { LogLevel::Debug };
                let cause: String =
                    cause.to_string().escape_debug().take(MAX_CAUSE_CHARS).collect();
                let message =
                    format!("a QUIC handshake with a peer at UDP {address} failed: {cause}");
                log.push(LogRecord::new(level, message));
                Vec::new()
            }
            MeshEvent::Connected(link) => {
                let peer = link.peer;
                self.dialling.remove(&peer);
                self.failing.remove(&peer);
                let events = self.cut(peer).into_iter().chain([NodeEvent::Linked(peer)]).collect();
                self.adopt(*link);
                events
            }
        }
    }

    fn cut(&mut self, peer: ShardId) -> Option<NodeEvent> {
        self.peer_queues.close(peer);
        self.links.remove(&peer)?.close(0u32.into(), b"");
        Some(NodeEvent::Unlinked(peer))
    }

    fn adopt(&mut self, PeerLink { peer, connection, send, mut receive }: PeerLink) {
        let id = connection.stable_id();
        self.peer_queues.open(peer, connection.clone(), send);
        self.links.insert(peer, connection.clone());
        let deliver = self.deliver.clone();
        let inbox = self.inbox.clone();
        tokio::spawn(async move {
            let tell = |event| inbox.send(Inbound::Mesh(event)).is_ok();
            // Receiving on the main stream never waits on a worker, or on the gateway.
            let read_main_stream = async {
                while let Ok((receiver, bytes)) = read_frame(&mut receive).await {
                    let is_understood = match receiver {
                        FOR_THE_NODE => codec::from_frame(&bytes)
                            .is_ok_and(|message| tell(MeshEvent::Received(peer, id, message))),
                        FOR_THE_RELAY => codec::from_frame(&bytes)
                            .is_ok_and(|change| tell(MeshEvent::Watches(peer, id, change))),
                        thread => deliver(thread as usize, peer, bytes),
                    };
                    if !is_understood {
                        break;
                    }
                }
            };
            let pass_on = |batch| _ = tell(MeshEvent::Answers(peer, id, batch));
            tokio::select! {
                // What the main stream has brought is read even if the connection has since closed.
                biased;
                () = read_main_stream => {}
                _ = read_answers(&connection, pass_on) => {}
            }
            connection.close(0u32.into(), b"");
            tell(MeshEvent::Lost(peer, id));
        });
    }

    /// Ends each stream. A peer closes the connection once it has read to the end.
    pub async fn close(self) {
        for &peer in self.links.keys() {
            self.peer_queues.close(peer);
        }
        let all_closed = async {
            for connection in self.links.values() {
                connection.closed().await;
            }
        };
        let _ = timeout(CLOSE_TIMEOUT, all_closed).await;
        self.endpoint.close(0u32.into(), b"");
        tokio::task::yield_now().await;
    }
}

/// Whether either end refused the other's certificate or protocol version.
fn is_tls_failure(error: &MeshError) -> bool {
    let code = match error.downcast_ref() {
        Some(ConnectionError::TransportError(error)) => error.code,
        Some(ConnectionError::ConnectionClosed(close)) => close.error_code,
        _ => return false,
    };
    TLS_ALERT_CODES.contains(&u64::from(code))
}

/// Connects to a peer, and says which shard is calling and which shard it wants.
async fn dial(
    endpoint: Endpoint,
    me: ShardId,
    peer: ShardId,
    address: String,
) -> Result<PeerLink, MeshError> {
    let is_v4 = endpoint.local_addr()?.is_ipv4();
    let found = tokio::net::lookup_host(address).await?.min_by_key(|it| it.is_ipv4() != is_v4);
    let connection = endpoint.connect(found.ok_or("no address")?, SHARD_NAME)?.await?;
    let (mut send, mut receive) = connection.open_bi().await?;
    send.write_all(&[me.to_le_bytes(), peer.to_le_bytes()].concat()).await?;
    receive.read_exact(&mut [0]).await?;
    Ok(PeerLink { peer, connection, send, receive })
}

/// Accepts a connection, if the caller wants this shard.
async fn accept(incoming: Incoming, me: ShardId) -> Result<PeerLink, MeshError> {
    let connection = incoming.await?;
    let (mut send, mut receive) = connection.accept_bi().await?;
    let [mut peer, mut wanted] = [[0; 8]; 2];
    receive.read_exact(&mut peer).await?;
    receive.read_exact(&mut wanted).await?;
    if wanted != me.to_le_bytes() {
        return Err("it wants a shard that had this port before".into());
    }
    send.write_all(&[1]).await?;
    Ok(PeerLink { peer: ShardId::from_le_bytes(peer), connection, send, receive })
}

#[cfg(test)]
mod tests;
