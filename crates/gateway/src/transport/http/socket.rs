//! The WebSocket at `/v1/socket`.

use std::sync::Arc;
use std::time::Duration;

use axum::Extension;
use axum::extract::State;
use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use axum::http::HeaderMap;
use axum::response::Response;
use futures_util::stream::{self, SplitStream};
use futures_util::{SinkExt, StreamExt};
use orrery_protocol::wire::{Code, MOST_BYTES};
use orrery_replication::Message as Content;
use tokio::time::{sleep, timeout};

use super::{bearer, refuse};
use crate::problem::{Result, problem, too_large};
use crate::transport::Server;
use crate::transport::lobby::Visitor;
use crate::transport::session::{Connection, PENALTY, serve_connection};
use crate::transport::writer::{OutgoingFrame, PING_EVERY};

/// A frame larger than this ends the connection. A smaller one that is still too large is only
/// refused.
const MAX_FRAME_BYTES: usize = 4 * MOST_BYTES;
/// A client that sends nothing for this long, not even a pong, is gone. A proxy would hide that
/// from TCP.
const MAX_SILENCE: Duration = PING_EVERY.saturating_mul(3);

pub(super) async fn upgrade(
    State(server): State<Arc<Server>>,
    Extension(visitor): Extension<Arc<Visitor>>,
    headers: HeaderMap,
    upgrade: std::result::Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Response {
    let peer = visitor.peer;
    let upgrade = match upgrade {
        Ok(upgrade) => upgrade,
        Err(rejection) => {
            server.log(peer).handshake_failed("websocket", rejection);
            return refuse(&server, problem(Code::Malformed, "this route is for a WebSocket"));
        }
    };
    if let Err(full) = server.check_room(peer) {
        return refuse(&server, full);
    }
    let logger = server.clone();
    let upgrade = upgrade
        .on_failed_upgrade(move |error| logger.log(peer).handshake_failed("websocket", error))
        .read_buffer_size(1024)
        .write_buffer_size(8192)
        .max_message_size(MAX_FRAME_BYTES)
        .max_frame_size(MAX_FRAME_BYTES);
    upgrade.on_upgrade(async move |socket| {
        let (pipe, frames) = socket.split();
        let reader = stream::unfold(frames, async |mut frames| {
            next_message(&mut frames).await.map(|message| (message, frames))
        });
        let pipe = pipe.sink_map_err(drop).with(|frame| {
            std::future::ready(Ok(match frame {
                OutgoingFrame::Message(Content::Text(text)) => Message::text(text),
                OutgoingFrame::Message(Content::Binary(bytes)) => Message::binary(bytes),
                OutgoingFrame::Ping => Message::Ping(Default::default()),
                OutgoingFrame::Close(reason) => Message::Close(Some(CloseFrame {
                    code: close_code::NORMAL,
                    reason: reason.into(),
                })),
            }))
        });
        let connection = Connection {
            visitor,
            token: bearer(&headers),
            reader: reader.fuse().boxed(),
            pipe: Box::pin(pipe),
            quic: None,
        };
        serve_connection(server, connection).await;
    })
}

/// Returns `None` once the socket has closed.
async fn next_message(frames: &mut SplitStream<WebSocket>) -> Option<Result<Vec<u8>>> {
    loop {
        let Ok(frame) = timeout(MAX_SILENCE, frames.next()).await else {
            return Some(Err(problem(Code::Unavailable, "the client has not answered pings")));
        };
        return Some(match frame? {
            Ok(message @ (Message::Text(_) | Message::Binary(_))) => Ok(message.into_data().into()),
            Ok(_) => {
                // No rate limit counts pings and pongs, so this keeps a flood of them cheap.
                sleep(PENALTY).await;
                continue;
            }
            Err(error) if error.to_string().contains("too long") => Err(too_large()),
            Err(error) => Err(problem(Code::Malformed, error)),
        });
    }
}
