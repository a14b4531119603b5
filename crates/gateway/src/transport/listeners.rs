//! The listeners: TCP for HTTP and WebSocket, and UDP with the same number for QUIC.

use std::error::Error;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use futures_util::{StreamExt, sink, stream};
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use orrery_protocol::framing::{self, ReadError};
use orrery_telemetry::log;
use quinn::crypto::rustls::QuicServerConfig;
use quinn_proto::HashedConnectionIdGenerator;
use ring::hmac;
use socket2::{Domain, SockRef, Socket, TcpKeepalive, Type};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{Instant, timeout, timeout_at};
use tokio_rustls::TlsAcceptor;
use tokio_rustls::server::TlsStream;

use crate::problem::too_large;
use crate::settings::GatewaySettings;
use crate::state::Gateway;
use crate::transport::client_log::ClientLog;
use crate::transport::lobby::Visitor;
use crate::transport::session::{Connection, HELLO_TIMEOUT, serve_connection};
use crate::transport::writer::OutgoingFrame;
use crate::transport::{Server, http};

/// An idle HTTP connection is kept longer than load balancers keep one, so that they are the ones
/// to close it. Otherwise a request that they send just then fails.
const KEEP_ALIVE: Duration = Duration::from_secs(620);
/// The system holds this much for a client that does not read, which bounds how stale its views can
/// be.
const SEND_BUFFER: usize = 64 << 10;

/// An address that no other server can reserve, while its own shards start, come and go.
pub struct Reservation {
    pub address: SocketAddr,
    _holder: Socket,
}

fn bind(address: SocketAddr, kind: Type, is_shared: bool) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), kind, None)?;
    // For TCP, reusing an address only ignores closed connections. For UDP it would let two servers
    // have one port.
    socket.set_reuse_address(kind == Type::STREAM)?;
    socket.set_reuse_port(is_shared)?;
    socket.set_nonblocking(true)?;
    socket.bind(&address.into()).map(|()| socket)
}

/// Reserves an address for both TCP and UDP. With port 0, it picks a free port.
pub fn reserve(wanted: SocketAddr) -> io::Result<Reservation> {
    let try_once = || {
        let probe = bind(wanted, Type::STREAM, false)?;
        let address =
            probe.listen(1).and(probe.local_addr())?.as_socket().expect("it is an IP socket");
        // The UDP socket keeps other servers out, between the closing of the probe and the binding
        // of the holder.
        let _udp = bind(address, Type::DGRAM, false)?;
        drop(probe);
        let holder = bind(address, Type::STREAM, true)?;
        // Now only a socket that asks to share the port can listen on it, and a probe does not ask.
        holder.set_reuse_address(false)?;
        Ok(Reservation { address, _holder: holder })
    };
    // A port that is free for TCP may be taken for UDP.
    let retries = if wanted.port() == 0 { 20 } else { 0 };
    for _ in 0..retries {
        if let Ok(reservation) = try_once() {
            return Ok(reservation);
        }
    }
    try_once()
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = bind(address, Type::STREAM, true)?;
    socket.listen(4096)?;
    TcpListener::from_std(socket.into())
}

/// Opens the TCP and QUIC listeners, within a tokio runtime. Both close when the shard drains, so
/// that clients find another shard.
pub(crate) fn open(server: &Arc<Server>) -> Result<(), Box<dyn Error>> {
    let settings = &server.gateway.settings;
    let tls = settings.has_tls.then(|| settings.secrets.identity.tls(b"http/1.1")).transpose()?;
    let tls = tls.map(|config| TlsAcceptor::from(Arc::new(config)));
    let tcp = listen(settings.listen)?;
    let endpoint = quic_endpoint(settings)?;
    let server = server.clone();
    tokio::spawn(async move {
        tokio::select! {
            () = accept_tcp(&server, tcp, tls, http::router(&server)) => {}
            () = accept_quic(&server, &endpoint) => {}
            () = server.gateway.until_draining() => endpoint.set_server_config(None),
        }
    });
    Ok(())
}

/// Opens a listener for `/metrics` alone, within a tokio runtime.
pub(crate) fn open_metrics(server: &Arc<Server>, address: SocketAddr) -> io::Result<()> {
    let tcp = listen(address)?;
    let router = http::metrics_route().with_state(server.clone());
    let server = server.clone();
    tokio::spawn(async move { accept_tcp(&server, tcp, None, router).await });
    Ok(())
}

fn quic_endpoint(settings: &GatewaySettings) -> Result<quinn::Endpoint, Box<dyn Error>> {
    let tls = QuicServerConfig::try_from(settings.secrets.identity.tls(framing::PROTOCOL)?)?;
    let mut server_config = quinn::ServerConfig::with_crypto(Arc::new(tls));
    server_config.transport_config(framing::transport());

    // When a shard comes or goes, the system deals out the port's flows anew. With these keys in
    // common, the shard that gets a flow resets it, and its client connects again at once.
    let reset_key = hmac::Key::new(hmac::HMAC_SHA256, &settings.reset_key);
    let id_key = hmac::sign(&reset_key, b"connection ids");
    let id_key = u64::from_le_bytes(*id_key.as_ref().first_chunk().expect("it has 32 bytes"));
    let mut config = quinn::EndpointConfig::new(Arc::new(reset_key));
    config.cid_generator(move || Box::new(HashedConnectionIdGenerator::from_key(id_key)));
    config.min_reset_interval(Duration::ZERO);

    let udp = bind(settings.listen, Type::DGRAM, settings.shares_port)?;
    let _ = udp.set_recv_buffer_size(4 << 20);
    Ok(quinn::Endpoint::new(
        config,
        Some(server_config),
        udp.into(),
        Arc::new(quinn::TokioRuntime),
    )?)
}

async fn accept_tcp(
    server: &Arc<Server>,
    listener: TcpListener,
    tls: Option<TlsAcceptor>,
    router: Router,
) {
    loop {
        let (stream, peer) = match listener.accept().await {
            Ok(accepted) => accepted,
            Err(error) => {
                log!(WARN, shard = server.gateway.shard, reason = %error, "cannot accept a connection");
                // Most likely the process has no descriptor left, so trying at once would not help.
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        let _ = tune(&stream);
        let visitor = server.lobby.enter(peer);
        let server = server.clone();
        let router = router.clone();
        let tls = tls.clone();
        tokio::spawn(async move {
            let serve = async {
                let Some(tls) = tls else {
                    return serve_http(stream, router, &visitor, &server.gateway).await;
                };
                if let Some(stream) = accept_tls(&tls, stream, server.log(peer)).await {
                    serve_http(stream, router, &visitor, &server.gateway).await
                }
            };
            tokio::select! {
                () = serve => {}
                () = visitor.until_evicted() => server.log(peer).evicted(),
            }
        });
    }
}

async fn accept_tls(
    tls: &TlsAcceptor,
    stream: TcpStream,
    log: ClientLog<'_>,
) -> Option<TlsStream<TcpStream>> {
    let deadline = Instant::now() + HELLO_TIMEOUT;
    // A connection that sends nothing, such as a load balancer's probe, has not begun a handshake.
    let Ok(Ok(1..)) = timeout_at(deadline, stream.peek(&mut [0])).await else { return None };
    match timeout_at(deadline, tls.accept(stream)).await {
        Ok(Ok(stream)) => return Some(stream),
        Ok(Err(error)) => log.handshake_failed("tls", error),
        Err(_) => log.handshake_failed("tls", "it was not completed in time"),
    }
    None
}

fn tune(stream: &TcpStream) -> io::Result<()> {
    let socket = SockRef::from(stream);
    let probe = Duration::from_secs(10);
    socket.set_tcp_nodelay(true)?;
    socket.set_send_buffer_size(SEND_BUFFER)?;
    socket.set_tcp_keepalive(
        &TcpKeepalive::new().with_time(probe).with_interval(probe).with_retries(3),
    )
}

async fn serve_http(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    router: Router,
    visitor: &Arc<Visitor>,
    gateway: &Gateway,
) {
    let router = TowerToHyperService::new(router);
    let service = service_fn(|mut request| {
        request.extensions_mut().insert(visitor.clone());
        router.call(request)
    });
    let mut builder = hyper::server::conn::http1::Builder::new();
    // For hyper, the wait for a request's head includes the idle time before it.
    builder.timer(TokioTimer::new()).header_read_timeout(KEEP_ALIVE).max_buf_size(32 << 10);
    let connection = builder.serve_connection(TokioIo::new(stream), service).with_upgrades();
    let mut connection = std::pin::pin!(connection);
    if !gateway.is_draining() {
        tokio::select! {
            _ = &mut connection => return,
            () = gateway.until_draining() => connection.as_mut().graceful_shutdown(),
        }
    }
    let _ = connection.await;
}

async fn accept_quic(server: &Arc<Server>, endpoint: &quinn::Endpoint) {
    while let Some(incoming) = endpoint.accept().await {
        // A client must first prove its address, so that a forged sender takes up no place.
        if !incoming.remote_address_validated() {
            let _ = incoming.retry();
        } else if server.check_room(incoming.remote_address()).is_err() {
            incoming.refuse();
        } else {
            tokio::spawn(serve_quic(server.clone(), incoming));
        }
    }
}

async fn serve_quic(server: Arc<Server>, incoming: quinn::Incoming) {
    let visitor = server.lobby.enter(incoming.remote_address());
    let log = server.log(visitor.peer);
    let open = async {
        let quic = incoming.await.inspect_err(|error| log.handshake_failed("quic", error)).ok()?;
        let streams = quic.accept_bi().await.ok()?;
        Some((quic, streams))
    };
    let (quic, (send, receive)) = tokio::select! {
        Ok(Some(opened)) = timeout(HELLO_TIMEOUT, open) => opened,
        waited = timeout(HELLO_TIMEOUT, visitor.until_evicted()) => {
            if waited.is_ok() {
                log.evicted();
            }
            return;
        }
    };
    let reader =
        stream::unfold(receive, async |mut stream| match framing::read(&mut stream).await {
            Ok(bytes) => Some((Ok(bytes), stream)),
            Err(ReadError::TooLarge) => Some((Err(too_large()), stream)),
            Err(ReadError::Closed) => None,
        });
    let pipe = sink::unfold(send, async |mut stream, frame| {
        // QUIC has pings of its own.
        if let OutgoingFrame::Message(message) = frame {
            framing::write(&mut stream, message.bytes()).await.map_err(drop)?;
        }
        Ok(stream)
    });
    let connection = Connection {
        visitor,
        token: None,
        reader: reader.fuse().boxed(),
        pipe: Box::pin(pipe),
        quic: Some(quic),
    };
    serve_connection(server, connection).await;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_reserved_once_even_before_anybody_listens() {
        let first = reserve(([127, 0, 0, 1], 0).into()).unwrap();
        let refusal = reserve(first.address).err().map(|it| it.kind());
        assert_eq!(refusal, Some(io::ErrorKind::AddrInUse));
        bind(first.address, Type::STREAM, true).unwrap().listen(1).unwrap();
    }
}
