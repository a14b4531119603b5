//! Proxies on loopback that delay and lose packets, as the internet does.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use orrery_kernel::{Id, Rng, Tick};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream, UdpSocket};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::time::{Instant, sleep_until};

#[derive(Clone, Copy, Default)]
pub struct Network {
    /// The mean round trip.
    pub round_trip: Duration,
    /// In each direction, the longest delay is this much more than the shortest.
    pub jitter: Duration,
    /// The share of the packets that is lost, in each direction.
    pub loss: f64,
}

struct Packet {
    bytes: Vec<u8>,
    to: SocketAddr,
    due: Instant,
}

/// Starts a proxy for one client, and returns its address. Packets keep their order.
pub async fn udp_proxy(server: SocketAddr, network: Network, seed: u64) -> SocketAddr {
    let socket = Arc::new(UdpSocket::bind("127.0.0.1:0").await.expect("a port is free"));
    let address = socket.local_addr().expect("it is bound");
    let to_server = delay_line(socket.clone());
    let to_client = delay_line(socket.clone());
    tokio::spawn(async move {
        let mut rng = Rng::new(seed, Id::root(0), "proxy", Tick(0));
        let mut client = server;
        let mut buffer = [0; 2048];
        while let Ok((length, from)) = socket.recv_from(&mut buffer).await {
            let (line, to) = if from == server {
                (&to_client, client)
            } else {
                client = from;
                (&to_server, server)
            };
            let shortest = (network.round_trip - network.jitter) / 2;
            let due = Instant::now() + shortest + network.jitter.mul_f64(rng.unit());
            if rng.unit() >= network.loss {
                let _ = line.send(Packet { bytes: buffer[..length].to_vec(), to, due });
            }
        }
    });
    address
}

fn delay_line(socket: Arc<UdpSocket>) -> UnboundedSender<Packet> {
    let (line, mut packets) = unbounded_channel();
    tokio::spawn(async move {
        while let Some(Packet { bytes, to, due }) = packets.recv().await {
            if due > Instant::now() {
                sleep_until(due).await;
            }
            let _ = socket.send_to(&bytes, to).await;
        }
    });
    line
}

/// Starts a proxy that gives any number of connections this round trip, and returns its address.
pub async fn tcp_proxy(server: SocketAddr, round_trip: Duration) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").await.expect("a port is free");
    let address = listener.local_addr().expect("it is bound");
    tokio::spawn(async move {
        while let Ok((client, _)) = listener.accept().await {
            let Ok(server) = TcpStream::connect(server).await else { continue };
            let [(from_client, to_client), (from_server, to_server)] = [client, server].map(|it| {
                it.set_nodelay(true).expect("it is TCP");
                it.into_split()
            });
            tokio::spawn(copy_late(from_client, to_server, round_trip / 2));
            tokio::spawn(copy_late(from_server, to_client, round_trip / 2));
        }
    });
    address
}

async fn copy_late(mut from: OwnedReadHalf, mut to: OwnedWriteHalf, delay: Duration) {
    let (line, mut chunks) = unbounded_channel();
    let read = async move {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(length @ 1..) = from.read(&mut buffer).await {
            let _ = line.send((Instant::now() + delay, buffer[..length].to_vec()));
        }
    };
    let write = async move {
        while let Some((due, bytes)) = chunks.recv().await {
            sleep_until(due).await;
            let _ = to.write_all(&bytes).await;
        }
    };
    tokio::join!(read, write);
}
