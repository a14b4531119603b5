//! One QUIC stream between each pair of shards.

use std::error::Error;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use orrery_kernel::codec::MAX_FRAME_BYTES;
use quinn::{Endpoint, Incoming, RecvStream, SendStream, TransportConfig, VarInt};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::task::JoinSet;

use crate::Failure;
use crate::credentials::{Credentials, SHARD_NAME};

/// A peer that is silent for this long, keep-alives included, is lost.
const PATIENCE_MS: u32 = 20_000;
const KEEP_ALIVE: Duration = Duration::from_secs(1);

type Fault = Box<dyn Error + Send + Sync>;

/// An encoded batch.
pub(crate) struct Frame {
    pub worker: usize,
    pub bytes: Vec<u8>,
}

/// Leads to one other shard. The rounds bound what it can hold.
pub(crate) type Outlet = UnboundedSender<Frame>;

struct Link {
    peer: usize,
    send: SendStream,
    receive: RecvStream,
}

pub(crate) struct Mesh {
    shard: usize,
    endpoint: Endpoint,
    links: Vec<(Link, UnboundedReceiver<Frame>)>,
}

impl Mesh {
    /// Listens on a free loopback port. Needs a tokio runtime.
    pub fn bind(shard: usize, credentials: &Credentials) -> Result<Mesh, Failure> {
        let (mut server, mut client) = credentials.configs().map_err(Failure::to("set up TLS"))?;
        let mut transport = TransportConfig::default();
        transport.max_idle_timeout(Some(VarInt::from_u32(PATIENCE_MS).into()));
        transport.keep_alive_interval(Some(KEEP_ALIVE));
        let transport = Arc::new(transport);
        server.transport_config(transport.clone());
        client.transport_config(transport);
        let mut endpoint = Endpoint::server(server, (Ipv4Addr::LOCALHOST, 0).into())
            .map_err(Failure::to("open a UDP port on 127.0.0.1"))?;
        endpoint.set_default_client_config(client);
        Ok(Mesh { shard, endpoint, links: Vec::new() })
    }

    pub fn address(&self) -> Result<SocketAddr, Failure> {
        self.endpoint.local_addr().map_err(Failure::to("read the UDP port"))
    }

    /// Dials the shards with lower numbers and waits for the others. Returns
    /// an outlet for each shard but this one.
    pub async fn join(&mut self, shards: &[SocketAddr]) -> Result<Vec<Option<Outlet>>, Failure> {
        let mut outlets = vec![None; shards.len()];
        let mut meetings = JoinSet::new();
        for (peer, &address) in shards.iter().enumerate().take(self.shard) {
            meetings.spawn(dial(self.endpoint.clone(), self.shard, peer, address));
        }
        let mut deadline = Box::pin(tokio::time::sleep(Duration::from_millis(PATIENCE_MS.into())));
        while let Some(peer) = (0..shards.len()).find(|&s| s != self.shard && outlets[s].is_none())
        {
            tokio::select! {
                Some(incoming) = self.endpoint.accept() => drop(meetings.spawn(answer(incoming))),
                Some(meeting) = meetings.join_next() => {
                    // A failed meeting may be a stranger's, so only the deadline gives up.
                    if let Ok(Ok(link)) = meeting
                        && let Some(slot @ None) = outlets.get_mut(link.peer)
                    {
                        let (outlet, frames) = unbounded_channel();
                        *slot = Some(outlet);
                        self.links.push((link, frames));
                    }
                }
                () = &mut deadline => {
                    let cause = "it never answered".to_owned();
                    return Err(Failure::PeerLost { shard: self.shard, peer, cause });
                }
            }
        }
        Ok(outlets)
    }

    /// Carries frames both ways until a link fails. Receiving never waits on a worker.
    pub async fn carry(self, deliver: impl Fn(Frame) -> bool + Clone + Send + 'static) -> Failure {
        // The mesh is complete, so later callers are turned away unheard.
        self.endpoint.set_server_config(None);
        let mut pumps = JoinSet::new();
        for (Link { peer, send, receive }, frames) in self.links {
            let deliver = deliver.clone();
            pumps.spawn(async move { (peer, pump_out(frames, send).await) });
            pumps.spawn(async move { (peer, pump_in(receive, deliver).await) });
        }
        match pumps.join_next().await.expect("a mesh has a peer") {
            Ok((peer, Err(fault))) => {
                let cause = fault.source().unwrap_or(&*fault).to_string();
                Failure::PeerLost { shard: self.shard, peer, cause }
            }
            Ok((_, Ok(never))) => match never {},
            Err(panic) => Failure::to("carry mail")(panic),
        }
    }
}

async fn dial(endpoint: Endpoint, me: usize, peer: usize, at: SocketAddr) -> Result<Link, Fault> {
    let (mut send, receive) = endpoint.connect(at, SHARD_NAME)?.await?.open_bi().await?;
    send.write_all(&(me as u32).to_le_bytes()).await?;
    Ok(Link { peer, send, receive })
}

async fn answer(incoming: Incoming) -> Result<Link, Fault> {
    let (send, mut receive) = incoming.await?.accept_bi().await?;
    Ok(Link { peer: read_number(&mut receive).await?, send, receive })
}

async fn read_number(stream: &mut RecvStream) -> Result<usize, Fault> {
    let mut bytes = [0; 4];
    stream.read_exact(&mut bytes).await?;
    Ok(u32::from_le_bytes(bytes) as usize)
}

type Never = std::convert::Infallible;

async fn pump_out(
    mut frames: UnboundedReceiver<Frame>,
    mut stream: SendStream,
) -> Result<Never, Fault> {
    while let Some(Frame { worker, bytes }) = frames.recv().await {
        stream.write_all(&(worker as u32).to_le_bytes()).await?;
        stream.write_all(&u32::try_from(bytes.len())?.to_le_bytes()).await?;
        stream.write_all(&bytes).await?;
    }
    // Our workers are done, but the peer may still be reading: keep the stream open.
    std::future::pending().await
}

async fn pump_in(mut stream: RecvStream, deliver: impl Fn(Frame) -> bool) -> Result<Never, Fault> {
    loop {
        let (worker, length) = (read_number(&mut stream).await?, read_number(&mut stream).await?);
        if length > MAX_FRAME_BYTES {
            return Err(format!("it sent a frame of {length} bytes").into());
        }
        let mut bytes = vec![0; length];
        stream.read_exact(&mut bytes).await?;
        if !deliver(Frame { worker, bytes }) {
            return Err(format!("it sent mail for worker {worker}, which is not here").into());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn strangers_are_refused_and_a_large_frame_arrives_whole() {
        let cluster = Credentials::generate().unwrap();
        let [mut first, mut second] = [0, 1].map(|shard| Mesh::bind(shard, &cluster).unwrap());
        let addresses = [first.address().unwrap(), second.address().unwrap()];
        let bytes: Vec<u8> = (0..3_000_000u32).map(|n| (n % 251) as u8).collect();

        let strangers_then_second = async {
            let garbage = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
            garbage.send_to(&[0xc3; 1200], addresses[0]).unwrap();
            for credentials in [Credentials::forged_for(&cluster), Credentials::generate().unwrap()]
            {
                let stranger = Mesh::bind(1, &credentials).unwrap();
                let heard = async {
                    let mut link = dial(stranger.endpoint, 1, 0, addresses[0]).await?;
                    read_number(&mut link.receive).await
                };
                let refusal = format!("{:?}", heard.await.unwrap_err());
                assert!(refusal.contains("certificate"), "{refusal}");
            }
            second.join(&addresses).await.unwrap()
        };
        let (_outlets, outlets) = tokio::join!(first.join(&addresses), strangers_then_second);

        let (arrivals, mut arrived) = unbounded_channel();
        tokio::spawn(first.carry(move |frame| arrivals.send(frame).is_ok()));
        tokio::spawn(second.carry(|_| false));
        outlets[0].as_ref().unwrap().send(Frame { worker: 7, bytes: bytes.clone() }).unwrap();
        let frame = arrived.recv().await.unwrap();
        assert!(frame.worker == 7 && frame.bytes == bytes);
    }
}
