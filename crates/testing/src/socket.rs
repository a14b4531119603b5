//! A plain WebSocket client, with no more cleverness than a game engine's.

use std::net::SocketAddr;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{Bytes, Message, Utf8Bytes};

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(120);
/// Godot's, unless a game raises it.
const RECEIVE_LIMIT: usize = 65_535;

pub struct Socket(WebSocketStream<TcpStream>);

impl Socket {
    pub async fn open(address: SocketAddr) -> Socket {
        let stream = TcpStream::connect(address).await.expect("the server listens");
        stream.set_nodelay(true).expect("it is TCP");
        let config =
            WebSocketConfig::default().read_buffer_size(4096).max_message_size(Some(RECEIVE_LIMIT));
        let opened = tokio_tungstenite::client_async_with_config(
            format!("ws://{address}/v1/socket"),
            stream,
            Some(config),
        );
        Socket(opened.await.expect("it is a WebSocket").0)
    }

    /// With the answer to its hello.
    pub async fn greet(address: SocketAddr, token: &str, client: &str) -> (Socket, Value) {
        let mut socket = Socket::open(address).await;
        socket.send(json!({"type": "hello", "token": token, "client": client})).await;
        let answer = socket.next().await;
        (socket, answer)
    }

    /// A failure shows when it is next read.
    pub async fn send(&mut self, message: impl ToString) {
        let _ = self.0.send(Message::text(message.to_string())).await;
    }

    /// Reads nothing else, and so sends no pong until it is next used.
    pub async fn expect_ping(&mut self) {
        let frame = tokio::time::timeout(PATIENCE, self.0.next()).await.expect("a frame comes");
        assert!(matches!(frame, Some(Ok(Message::Ping(_)))), "{frame:?}");
    }

    /// `None` once it is closed.
    pub async fn next_text(&mut self) -> Option<Utf8Bytes> {
        loop {
            if let Message::Text(text) = self.0.next().await?.ok()? {
                return Some(text);
            }
        }
    }

    /// The bytes of the next message, whether it is text or binary. `None` once it is closed.
    pub async fn next_bytes(&mut self) -> Option<Bytes> {
        loop {
            if let message @ (Message::Text(_) | Message::Binary(_)) = self.0.next().await?.ok()? {
                return Some(message.into_data());
            }
        }
    }

    /// Null once it is closed.
    pub async fn next(&mut self) -> Value {
        let text = tokio::time::timeout(PATIENCE, self.next_text()).await.expect("a message comes");
        text.map_or(Value::Null, |it| serde_json::from_str(&it).expect("it is JSON"))
    }

    /// Skips all others.
    pub async fn next_of(&mut self, kind: &str) -> Value {
        loop {
            match self.next().await {
                Value::Null => panic!("it closed before a `{kind}` came"),
                message if message["type"] == kind => return message,
                _ => {}
            }
        }
    }
}
