//! Mutual TLS: each end of a connection shows a certificate from the cluster's authority.

use std::error::Error;
use std::sync::Arc;

use quinn::crypto::rustls::{QuicClientConfig, QuicServerConfig};
use rcgen::{BasicConstraints, CertificateParams, DnType, IsCa, Issuer, KeyPair};
use ring::hmac;
use rustls::RootCertStore;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use serde::{Deserialize, Serialize};

/// The name in every shard's certificate. Shards are told apart by number, not by name.
pub(crate) const SHARD_NAME: &str = "shard.orrery.internal";
/// The ALPN protocol. It names the release, since frames pass only between equal builds.
const PROTOCOL: &str = concat!("orrery-shard/", env!("CARGO_PKG_VERSION"));

/// What comes before an Ed25519 key's 32 bytes: see RFC 8410, section 7.
const ED25519_PKCS8_HEAD: [u8; 16] =
    [0x30, 0x2e, 2, 1, 0, 0x30, 5, 6, 3, 0x2b, 0x65, 0x70, 4, 0x22, 4, 0x20];

fn hash(purpose: &str, secret: &[u8]) -> [u8; 32] {
    let tag = hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret), purpose.as_bytes());
    *tag.as_ref().first_chunk().expect("it has 32 bytes")
}

fn number(hash: [u8; 32]) -> u64 {
    u64::from_le_bytes(*hash.first_chunk().expect("it has 32 bytes"))
}

/// Returns a number that tells one peer secret from another, and reveals nothing about the keys
/// that are derived from the secret. It is never 0.
pub fn fingerprint_of(peer_secret: &str) -> u64 {
    number(hash("fingerprint", peer_secret.as_bytes())).max(1)
}

/// The cluster authority's certificate, and a shard's certificate and key, all in DER.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Credentials {
    authority: Vec<u8>,
    certificate: Vec<u8>,
    key: Vec<u8>,
}

impl Credentials {
    /// Makes the credentials of a new cluster. The authority's key is dropped, so nobody else can
    /// be let in.
    pub fn generate() -> Result<Credentials, rcgen::Error> {
        Credentials::issued_by(KeyPair::generate()?)
    }

    /// Makes credentials from a secret. All shards that know the secret derive the same authority.
    pub fn derive(secret: &str) -> Result<Credentials, rcgen::Error> {
        let der = [&ED25519_PKCS8_HEAD[..], &hash("authority", secret.as_bytes())].concat();
        Credentials::issued_by(KeyPair::try_from(der)?)
    }

    /// Returns a number that is the same for all shards of a cluster, from which they derive trace
    /// ids.
    pub fn salt(&self) -> u64 {
        number(hash("salt", &self.authority))
    }

    fn issued_by(authority_key: KeyPair) -> Result<Credentials, rcgen::Error> {
        let key = KeyPair::generate()?;
        let mut params = CertificateParams::default();
        params.is_ca = IsCa::Ca(BasicConstraints::Constrained(0));
        params.distinguished_name.push(DnType::CommonName, "Orrery cluster");
        let authority = params.self_signed(&authority_key)?;
        let issuer = Issuer::new(params, authority_key);
        let certificate = CertificateParams::new([SHARD_NAME.into()])?.signed_by(&key, &issuer)?;
        Ok(Credentials {
            authority: authority.der().to_vec(),
            certificate: certificate.der().to_vec(),
            key: key.serialize_der(),
        })
    }

    pub fn configs(&self) -> Result<(quinn::ServerConfig, quinn::ClientConfig), Box<dyn Error>> {
        let mut roots = RootCertStore::empty();
        roots.add(CertificateDer::from(self.authority.clone()))?;
        let chain = vec![CertificateDer::from(self.certificate.clone())];
        let key = PrivateKeyDer::try_from(self.key.clone())?;
        // The provider is named, since a program that embeds Orrery may link a second one.
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but needs no CMake")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let versions = [&rustls::version::TLS13];

        let verifier =
            WebPkiClientVerifier::builder_with_provider(roots.clone().into(), provider.clone());
        let mut server = rustls::ServerConfig::builder_with_provider(provider.clone())
            .with_protocol_versions(&versions)?
            .with_client_cert_verifier(verifier.build()?)
            .with_single_cert(chain.clone(), key.clone_key())?;
        let mut client = rustls::ClientConfig::builder_with_provider(provider)
            .with_protocol_versions(&versions)?
            .with_root_certificates(roots)
            .with_client_auth_cert(chain, key)?;
        server.alpn_protocols = vec![PROTOCOL.into()];
        client.alpn_protocols = vec![PROTOCOL.into()];
        Ok((
            quinn::ServerConfig::with_crypto(Arc::new(QuicServerConfig::try_from(server)?)),
            quinn::ClientConfig::new(Arc::new(QuicClientConfig::try_from(client)?)),
        ))
    }

    /// Credentials that trust `cluster`, but that it did not issue.
    #[cfg(test)]
    pub fn forged_for(cluster: &Credentials) -> Credentials {
        Credentials { authority: cluster.authority.clone(), ..Credentials::generate().unwrap() }
    }
}
