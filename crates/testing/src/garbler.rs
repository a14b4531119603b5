//! A WebSocket proxy on loopback that damages one of the server's messages when it is told to.

use std::net::SocketAddr;
use std::sync::{Arc, Mutex};

use futures_util::StreamExt;
use tokio::net::{TcpListener, TcpStream};
use tokio_tungstenite::tungstenite::{Error, Message};

/// Returns the damaged form of a message, or `None` to wait for another.
pub type Damage = fn(&Message) -> Option<Message>;

pub const DAMAGES: [Damage; 5] = [
    |message| binary(message).map(|bytes| Message::binary(bytes[..bytes.len() - 1].to_vec())),
    |message| binary(message).map(|bytes| Message::binary([&[9], bytes].concat())),
    |message| binary(message).map(|_| Message::binary(Vec::new())),
    |message| result(message).map(|text| Message::text(&text[..text.len() / 2])),
    |message| result(message).map(|text| Message::text(text.replace("sequence", "seqvence"))),
];

fn binary(message: &Message) -> Option<&[u8]> {
    if let Message::Binary(bytes) = message { Some(bytes) } else { None }
}

fn result(message: &Message) -> Option<&str> {
    message.to_text().ok().filter(|text| text.starts_with(r#"{"type":"result""#))
}

pub struct Garbler {
    pub address: SocketAddr,
    due: Arc<Mutex<Option<Damage>>>,
}

impl Garbler {
    pub async fn start(server: SocketAddr) -> Garbler {
        let listener = TcpListener::bind("127.0.0.1:0").await.expect("a port is free");
        let address = listener.local_addr().expect("it is bound");
        let garbler = Garbler { address, due: Arc::default() };
        let due = garbler.due.clone();
        tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay(client, server, due.clone()));
            }
        });
        garbler
    }

    /// Damages the next message that this damage fits.
    pub fn damage(&self, damage: Damage) {
        *self.due.lock().expect("nothing panics") = Some(damage);
    }
}

async fn relay(
    client: TcpStream,
    server: SocketAddr,
    due: Arc<Mutex<Option<Damage>>>,
) -> Result<(), Error> {
    let url = format!("ws://{server}/v1/socket");
    let server = TcpStream::connect(server).await?;
    client.set_nodelay(true)?;
    server.set_nodelay(true)?;
    let (to_client, from_client) = tokio_tungstenite::accept_async(client).await?.split();
    let (to_server, from_server) = tokio_tungstenite::client_async(url, server).await?.0.split();
    let damage = |message: Message| {
        let mut due = due.lock().expect("nothing panics");
        let damaged = due.and_then(|damage| damage(&message));
        due.take_if(|_| damaged.is_some());
        damaged.unwrap_or(message)
    };
    tokio::select! {
        ended = from_client.forward(to_server) => ended,
        ended = from_server.map(|message| message.map(damage)).forward(to_client) => ended,
    }
}
