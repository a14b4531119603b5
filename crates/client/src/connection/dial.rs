//! One QUIC connection, from its handshake to its welcome.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;

use orrery_protocol::binary::{DecodeError, Decoder, is_binary_view};
use orrery_protocol::framing;
use quinn::crypto::rustls::QuicClientConfig;
use quinn::{Endpoint, SendStream};
use rustls::RootCertStore;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use tokio::sync::mpsc;

use crate::wire::{ClientMessage, ServerMessage, Welcome};
use crate::{Error, Options};

type BoxedError = Box<dyn std::error::Error + Send + Sync>;

pub(super) struct Link {
    stream: SendStream,
    /// This channel closes when the connection does.
    incoming: mpsc::Receiver<Vec<u8>>,
    /// There is none until the welcome has told the tick rate.
    decoder: Option<Decoder>,
    connection: quinn::Connection,
}

pub(super) fn config(options: &Options) -> Result<quinn::ClientConfig, BoxedError> {
    let mut roots = RootCertStore::empty();
    match &options.certificate {
        Some(pem) => roots.add(CertificateDer::from_pem_slice(pem.as_bytes())?)?,
        None => _ = roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs),
    }
    let builder = rustls::ClientConfig::builder_with_provider(framing::provider());
    let mut tls = builder
        .with_protocol_versions(&[&rustls::version::TLS13])?
        .with_root_certificates(roots)
        .with_no_client_auth();
    tls.alpn_protocols = vec![framing::PROTOCOL.into()];
    let mut config = quinn::ClientConfig::new(Arc::new(QuicClientConfig::try_from(tls)?));
    config.transport_config(framing::transport());
    Ok(config)
}

impl Link {
    pub async fn dial(
        address: SocketAddr,
        options: &Options,
        config: quinn::ClientConfig,
    ) -> Result<(Link, Welcome), Error> {
        let link = Link::connect(address, &options.server_name, config).await;
        let mut link = link.map_err(|cause| Error::Unreachable(format!("{address}: {cause}")))?;
        let token = Some(options.token.clone());
        link.send(&ClientMessage::hello(token, options.client.clone(), options.encoding)).await;
        match link.receive().await {
            Some(ServerMessage::Welcome(welcome)) => {
                link.decoder = Some(Decoder::new(welcome.tick_rate));
                Ok((link, welcome))
            }
            Some(ServerMessage::Error(problem)) => Err(problem.into()),
            _ => Err(Error::Unreachable(format!("{address} hung up"))),
        }
    }

    async fn connect(
        address: SocketAddr,
        name: &str,
        config: quinn::ClientConfig,
    ) -> Result<Link, BoxedError> {
        let any = if address.is_ipv4() {
            (Ipv4Addr::UNSPECIFIED, 0).into()
        } else {
            (Ipv6Addr::UNSPECIFIED, 0).into()
        };
        let connection = Endpoint::client(any)?.connect_with(config, address, name)?.await?;
        let (stream, mut receive) = connection.open_bi().await?;
        let (sender, incoming) = mpsc::channel(16);
        tokio::spawn(async move {
            while let Ok(bytes) = framing::read(&mut receive).await {
                if sender.send(bytes).await.is_err() {
                    return;
                }
            }
        });
        Ok(Link { stream, incoming, decoder: None, connection })
    }

    /// Returns `None` once the link is of no more use. No message is lost if this is cancelled.
    pub async fn receive(&mut self) -> Option<ServerMessage> {
        loop {
            let bytes = self.incoming.recv().await?;
            if is_binary_view(&bytes) {
                match self.decoder.as_mut()?.read(&bytes) {
                    Ok(Some(view)) => return Some(ServerMessage::View(view)),
                    // Views of a subscription that has ended may still be on their way.
                    Ok(None) | Err(DecodeError::NoSnapshot) => {}
                    Err(_) => return None,
                }
            } else if let Ok(message) = serde_json::from_slice(&bytes) {
                return Some(message);
            } else if !is_of_later_release(&bytes) {
                // Skipping it could leave a command waiting for ever. A new link asks again.
                return None;
            }
        }
    }

    /// Frees what is kept to decode the views of a subscription that has ended.
    pub fn forget(&mut self, subscription: u64) {
        if let Some(decoder) = &mut self.decoder {
            decoder.forget(subscription);
        }
    }

    /// Sends a message. A failure is not returned, because it closes `incoming` too.
    pub async fn send(&mut self, message: &ClientMessage) {
        let bytes = serde_json::to_vec(message).expect("a message is JSON");
        let _ = framing::write(&mut self.stream, &bytes).await;
    }
}

/// Whether a message is of a type that this release does not know, and so is not garbled.
fn is_of_later_release(bytes: &[u8]) -> bool {
    const KNOWN: [&str; 9] =
        ["welcome", "refreshed", "ack", "result", "answer", "view", "events", "pong", "error"];
    let message: serde_json::Value = serde_json::from_slice(bytes).unwrap_or_default();
    message["type"].as_str().is_some_and(|kind| !KNOWN.contains(&kind))
}

impl Drop for Link {
    fn drop(&mut self) {
        self.connection.close(0u32.into(), b"");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_garbled_message_is_told_from_one_of_a_later_release() {
        assert!(is_of_later_release(br#"{"type": "rumour"}"#));
        for garbled in [r#"{"type": "result", "sequ"#, r#"{"type": "result"}"#, "{}", "5", ""] {
            assert!(!is_of_later_release(garbled.as_bytes()), "{garbled}");
        }
    }
}
