//! Messages on a QUIC stream: four bytes of length, big-endian, and then the message.

use std::sync::Arc;
use std::time::Duration;

use quinn::{RecvStream, SendStream};

use crate::wire::MOST_BYTES;

/// The name by which both ends agree on this protocol in the TLS handshake (ALPN).
pub const PROTOCOL: &[u8] = b"orrery/1";

pub enum ReadError {
    Closed,
    TooLarge,
}

/// Reads the next message.
pub async fn read(stream: &mut RecvStream) -> Result<Vec<u8>, ReadError> {
    let mut length = [0; 4];
    stream.read_exact(&mut length).await.map_err(|_| ReadError::Closed)?;
    let length = u32::from_be_bytes(length) as usize;
    if length > MOST_BYTES {
        return Err(ReadError::TooLarge);
    }
    let mut bytes = vec![0; length];
    stream.read_exact(&mut bytes).await.map_err(|_| ReadError::Closed)?;
    Ok(bytes)
}

pub async fn write(stream: &mut SendStream, message: &[u8]) -> Result<(), quinn::WriteError> {
    stream.write_chunk([&(message.len() as u32).to_be_bytes(), message].concat().into()).await
}

/// Returns the QUIC settings of both ends. They give up on a silent peer soon, so that a client
/// finds another shard.
pub fn transport() -> Arc<quinn::TransportConfig> {
    let mut transport = quinn::TransportConfig::default();
    transport
        .max_idle_timeout(Duration::from_secs(4).try_into().ok())
        .keep_alive_interval(Some(Duration::from_millis(500)));
    transport
        .initial_rtt(Duration::from_millis(100))
        .send_window(256 << 10)
        .stream_receive_window((256u32 << 10).into());
    transport
        .max_concurrent_bidi_streams(1u32.into())
        .max_concurrent_uni_streams(0u32.into())
        .datagram_receive_buffer_size(None);
    transport.into()
}

/// Returns the cryptography provider. It is chosen explicitly, because a program that embeds Orrery
/// may link a second one.
#[allow(deprecated, reason = "ring has no post-quantum key exchange, but needs no CMake")]
pub fn provider() -> Arc<rustls::crypto::CryptoProvider> {
    rustls::crypto::ring::default_provider().into()
}
