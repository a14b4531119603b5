//! The listeners: TCP for HTTP and WebSocket, and UDP with the same number for QUIC.

use std::error::Error;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{StreamExt, sink, stream};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use orrery_client::framing::{self, Unread};
use quinn::crypto::rustls::QuicServerConfig;
use socket2::{Domain, SockRef, Socket, TcpKeepalive, Type};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;
use tokio_rustls::TlsAcceptor;

use crate::gateway::Gateway;
use crate::http;
use crate::problem::too_large;
use crate::session::{HELLO_DUE, converse};

/// Connections beyond the limit that are kept just long enough to be told so, or to be a probe.
const TURNED_AWAY: usize = 64;
/// What the system holds for a client that does not read, and so how stale its views can be.
const SEND_BUFFER: usize = 64 << 10;

/// An address that no other server can reserve, while its own shards start, come and go.
pub struct Reservation {
    pub address: SocketAddr,
    _holder: Socket,
}

/// A connection's place among those allowed, if it has one.
#[derive(Clone)]
pub(crate) struct Admission(pub Option<Arc<OwnedSemaphorePermit>>);

fn bind(address: SocketAddr, kind: Type, is_shared: bool) -> io::Result<Socket> {
    let socket = Socket::new(Domain::for_address(address), kind, None)?;
    // For TCP this only ignores closed connections. For UDP it would let two servers have one port.
    socket.set_reuse_address(kind == Type::STREAM)?;
    socket.set_reuse_port(is_shared)?;
    socket.set_nonblocking(true)?;
    socket.bind(&address.into()).map(|()| socket)
}

pub fn reserve(wanted: SocketAddr) -> io::Result<Reservation> {
    let try_once = || {
        let probe = bind(wanted, Type::STREAM, false)?;
        let address =
            probe.listen(1).and(probe.local_addr())?.as_socket().expect("it is an IP socket");
        // It keeps rivals out between the probe and the holder.
        let _udp = bind(address, Type::DGRAM, false)?;
        drop(probe);
        let holder = bind(address, Type::STREAM, true)?;
        // Now only a socket that asks to share the port can listen on it, and a probe does not ask.
        holder.set_reuse_address(false)?;
        Ok(Reservation { address, _holder: holder })
    };
    // A port that is free for TCP may be taken for UDP.
    (0..if wanted.port() == 0 { 20 } else { 0 })
        .fold(try_once(), |found, _| found.or_else(|_| try_once()))
}

/// Needs a tokio runtime. Both close when the shard drains, so that clients find another.
pub(crate) fn open(gateway: &Arc<Gateway>) -> Result<(), Box<dyn Error>> {
    let (settings, identity) = (&gateway.settings, &gateway.settings.secrets.identity);
    let tcp = bind(settings.listen, Type::STREAM, true)?;
    tcp.listen(4096)?;
    let tls = settings
        .has_tls
        .then(|| identity.tls(b"http/1.1"))
        .transpose()?
        .map(|it| TlsAcceptor::from(Arc::new(it)));
    let mut quic = quinn::ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(
        identity.tls(framing::PROTOCOL)?,
    )?));
    quic.transport_config(framing::transport());
    let udp = bind(settings.listen, Type::DGRAM, settings.shares_port)?;
    let _ = udp.set_recv_buffer_size(4 << 20);
    let endpoint = quinn::Endpoint::new(
        Default::default(),
        Some(quic),
        udp.into(),
        Arc::new(quinn::TokioRuntime),
    )?;
    let (tcp, gateway) = (TcpListener::from_std(tcp.into())?, gateway.clone());
    tokio::spawn(async move {
        tokio::select! {
            () = accept_tcp(&gateway, tcp, tls) => {}
            () = accept_quic(&gateway, &endpoint) => {}
            () = gateway.until_draining() => endpoint.set_server_config(None),
        }
    });
    Ok(())
}

async fn accept_tcp(gateway: &Arc<Gateway>, listener: TcpListener, tls: Option<TlsAcceptor>) {
    let (router, waiting_room) = (http::router(gateway), Arc::new(Semaphore::new(TURNED_AWAY)));
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Most likely the process has no descriptor left.
            tokio::time::sleep(Duration::from_millis(100)).await;
            continue;
        };
        let admission =
            Admission(gateway.connections.clone().try_acquire_owned().ok().map(Arc::new));
        let Ok(chair) =
            admission.0.is_none().then(|| waiting_room.clone().try_acquire_owned()).transpose()
        else {
            continue;
        };
        let (router, tls) = (router.clone().layer(axum::Extension(admission)), tls.clone());
        let _ = tune(&stream);
        tokio::spawn(async move {
            let keeps_alive = chair.is_none();
            match tls {
                None => serve_http(stream, router, keeps_alive).await,
                Some(tls) => {
                    if let Ok(Ok(stream)) = timeout(HELLO_DUE, tls.accept(stream)).await {
                        serve_http(stream, router, keeps_alive).await
                    }
                }
            }
            drop(chair);
        });
    }
}

fn tune(stream: &TcpStream) -> io::Result<()> {
    let (socket, probe) = (SockRef::from(stream), Duration::from_secs(10));
    socket.set_tcp_nodelay(true)?;
    socket.set_send_buffer_size(SEND_BUFFER)?;
    socket.set_tcp_keepalive(
        &TcpKeepalive::new().with_time(probe).with_interval(probe).with_retries(3),
    )
}

async fn serve_http(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    router: axum::Router,
    keeps_alive: bool,
) {
    let mut builder = hyper::server::conn::http1::Builder::new();
    builder
        .timer(TokioTimer::new())
        .header_read_timeout(3 * HELLO_DUE)
        .max_buf_size(32 << 10)
        .keep_alive(keeps_alive);
    let _ = builder
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router))
        .with_upgrades()
        .await;
}

async fn accept_quic(gateway: &Arc<Gateway>, endpoint: &quinn::Endpoint) {
    while let Some(incoming) = endpoint.accept().await {
        // A forged sender must not take up a place.
        if !incoming.remote_address_validated() {
            let _ = incoming.retry();
            continue;
        }
        let (Ok(permit), gateway) =
            (gateway.connections.clone().try_acquire_owned(), gateway.clone())
        else {
            incoming.refuse();
            continue;
        };
        tokio::spawn(async move {
            let open = async { incoming.await?.accept_bi().await };
            let Ok(Ok((send, receive))) = timeout(HELLO_DUE, open).await else { return };
            let inlet = stream::unfold(receive, async |mut stream| {
                match framing::read(&mut stream).await {
                    Ok(bytes) => Some((Ok(bytes), stream)),
                    Err(Unread::TooLarge) => Some((Err(too_large()), stream)),
                    Err(Unread::Closed) => None,
                }
            });
            let pipe = sink::unfold(send, async |mut stream, text: String| {
                framing::write(&mut stream, text.as_bytes()).await.map(|()| stream).map_err(drop)
            });
            converse(gateway, None, inlet.fuse().boxed(), Box::pin(pipe)).await;
            drop(permit);
        });
    }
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
