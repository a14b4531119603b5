//! Tests of the mesh, between endpoints on the loopback address.

use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use super::frames::MAX_FRAME_BYTES;
use super::*;
use crate::WatchUpdate;

const PATIENCE: Duration = Duration::from_secs(20);

/// One shard's mesh, with the channels on which its events and its mail arrive.
struct TestShard {
    mesh: Mesh,
    inbound: UnboundedReceiver<Inbound>,
    mail: UnboundedReceiver<(ShardId, Vec<u8>)>,
    log: Vec<LogRecord>,
}

fn endpoint(credentials: &Credentials) -> Endpoint {
    bind("127.0.0.1:0".parse().unwrap(), credentials, PATIENCE).unwrap()
}

impl TestShard {
    /// Makes the mesh of a shard that has one worker.
    fn new(me: ShardId, credentials: &Credentials) -> TestShard {
        let (inbox, inbound) = unbounded_channel();
        let (queue, mail) = unbounded_channel();
        let deliver =
            Arc::new(move |thread, from, bytes| thread == 0 && queue.send((from, bytes)).is_ok());
        TestShard {
            mesh: Mesh::new(
                me,
                endpoint(credentials),
                PATIENCE,
                PeerQueues::default(),
                deliver,
                inbox,
            ),
            inbound,
            mail,
            log: Vec::new(),
        }
    }

    /// Waits until a link is made or lost, and returns `+` or `-` with the peer's number.
    async fn next_change(&mut self) -> String {
        loop {
            let Some(Inbound::Mesh(event)) = self.inbound.recv().await else {
                panic!("not the mesh's")
            };
            let is_failed_handshake = matches!(event, MeshEvent::HandshakeFailed(..));
            match self.mesh.take(event, &mut self.log)[..] {
                [] if is_failed_handshake => {}
                [NodeEvent::Linked(peer)] => return format!("+{peer}"),
                [NodeEvent::Unlinked(peer)] => return format!("-{peer}"),
                _ => panic!("no link has changed"),
            }
        }
    }
}

#[tokio::test]
async fn strangers_and_bad_frames_are_refused_and_disturb_no_other_link() {
    let cluster = Credentials::generate().unwrap();
    let mut first = TestShard::new(1, &cluster);
    let mut second = TestShard::new(2, &cluster);
    let address = second.mesh.endpoint.local_addr().unwrap().to_string();
    first.mesh.dial(2, address.clone());
    assert_eq!([first.next_change().await, second.next_change().await], ["+2", "+1"]);

    let noise = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
    for first_byte in [0x00, 0x43, 0xc3, 0xff] {
        noise.send_to(&[first_byte; 1200], &address).unwrap();
    }
    for credentials in [Credentials::forged_for(&cluster), Credentials::generate().unwrap()] {
        let refusal = dial(endpoint(&credentials), 1, 2, address.clone()).await.err().unwrap();
        assert!(format!("{refusal:?}").contains("certificate"), "{refusal:?}");
    }
    assert!(dial(endpoint(&cluster), 1, 7, address.clone()).await.is_err(), "it is not shard 7");

    let oversized = [0, MAX_FRAME_BYTES as u32 + 1];
    let for_no_worker = [5, 1];
    let garbled = [FOR_THE_NODE, 1];
    for header in [oversized, for_no_worker, garbled] {
        let mut link = dial(endpoint(&cluster), 9, 2, address.clone()).await.unwrap();
        link.send
            .write_all(&[header.map(u32::to_le_bytes).concat(), vec![0xff]].concat())
            .await
            .unwrap();
        assert_eq!([second.next_change().await, second.next_change().await], ["+9", "-9"]);
        link.connection.closed().await;
    }

    let large: String = (0..3_000_000).map(|n| char::from(b'a' + (n % 23) as u8)).collect();
    first.mesh.peer_queues.send(2, Some(0), &large);
    let (from, bytes) = second.mail.recv().await.unwrap();
    assert!(from == 1 && codec::from_frame::<String>(&bytes).unwrap() == large);
    first.mesh.close().await;
    assert_eq!(second.next_change().await, "-1");

    let warnings = Vec::from_iter(second.log.iter().filter(|it| it.level == LogLevel::Warn));
    assert_eq!(warnings.len(), 1, "{:?}", second.log);
    assert!(warnings[0].message.contains("certificate"), "{warnings:?}");
}

#[tokio::test]
async fn answers_that_nobody_reads_stop_coming_and_hold_up_no_mail() {
    const SENT: usize = 4 * WatchBatch::MAX_UNREAD;
    let cluster = Credentials::generate().unwrap();
    let mut first = TestShard::new(1, &cluster);
    let mut second = TestShard::new(2, &cluster);
    first.mesh.dial(2, second.mesh.endpoint.local_addr().unwrap().to_string());
    assert_eq!([first.next_change().await, second.next_change().await], ["+2", "+1"]);

    for epoch in 0..SENT as u64 {
        let updates = vec![WatchUpdate { key: 0, edition: 0, answer: vec![7; 100_000] }];
        let batch =
            WatchBatch { shard: 1, epoch, tick: Default::default(), updates, _permit: None };
        first.mesh.peer_queues.answer(2, batch);
    }
    let mut unread = Vec::new();
    while unread.len() < WatchBatch::MAX_UNREAD {
        unread.push(second.inbound.recv().await.unwrap());
    }
    for round in 0..50 {
        first.mesh.peer_queues.send(2, Some(0), &round);
        let (_, bytes) = second.mail.recv().await.unwrap();
        assert_eq!(codec::from_frame::<i32>(&bytes).unwrap(), round);
    }
    assert!(second.inbound.is_empty());

    drop(unread);
    for epoch in WatchBatch::MAX_UNREAD..SENT {
        let Some(Inbound::Mesh(MeshEvent::Answers(1, _, batch))) = second.inbound.recv().await
        else {
            panic!("only answers were sent");
        };
        assert_eq!(batch.epoch, epoch as u64);
    }
}
