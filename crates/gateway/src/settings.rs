//! What a gateway is started with.

use std::error::Error;
use std::net::SocketAddr;

use orrery_protocol::framing;
use ring::rand::{SecureRandom, SystemRandom};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct GatewaySettings {
    pub scenario: String,
    /// The address to listen on, for TCP and UDP alike.
    pub listen: SocketAddr,
    /// Whether other shards of this machine listen there too.
    pub shares_port: bool,
    /// With this key, any shard that shares the port can end a QUIC connection that another had.
    pub reset_key: [u8; 32],
    /// Where `/metrics` is served, if not at `listen`.
    pub metrics_listen: Option<SocketAddr>,
    pub secrets: Secrets,
    /// Tokens that are signed with this secret are accepted too.
    pub second_secret: Option<String>,
    /// The identity provider whose tokens are accepted too.
    pub provider: Option<ProviderSettings>,
    /// Whether HTTP has TLS too. QUIC always does.
    pub has_tls: bool,
    /// The origins whose pages may use the API, besides the gateway's own.
    pub origins: Vec<String>,
    pub max_connections: usize,
    /// How many messages a pilot may send in a second.
    pub rate: u32,
    /// How many views of zones the gateway may send in a second, beyond those that show a command.
    pub view_budget: u64,
    /// Whether zones that cannot keep real time are slowed.
    pub dilates: bool,
}

/// An OpenID Connect identity provider, and how to read its tokens.
#[derive(Clone, Serialize, Deserialize)]
pub struct ProviderSettings {
    pub issuer: String,
    /// A token must be for one of these.
    pub audiences: Vec<String>,
    /// The claim that has the player's name.
    pub name_claim: String,
    /// The claim that may make the holder an observer or an operator. Without it, all are pilots.
    pub role_claim: Option<String>,
}

/// The keys of a gateway. A store keeps one set, for when none is configured.
#[derive(Clone, Serialize, Deserialize)]
pub struct Secrets {
    /// The secret that signs tokens.
    pub secret: String,
    pub identity: Identity,
}

/// A TLS certificate chain and its private key, both in PEM.
#[derive(Clone, Serialize, Deserialize)]
pub struct Identity {
    pub certificates: String,
    pub key: String,
}

pub fn random_key() -> [u8; 32] {
    let mut key = [0; 32];
    SystemRandom::new().fill(&mut key).expect("the system gives random numbers");
    key
}

impl Secrets {
    /// Makes a random secret, and a self-signed certificate for `localhost`.
    pub fn generate() -> Result<Secrets, Box<dyn Error>> {
        let random = random_key();
        let made = rcgen::generate_simple_self_signed(["localhost".to_owned()])?;
        let identity =
            Identity { certificates: made.cert.pem(), key: made.signing_key.serialize_pem() };
        Ok(Secrets { secret: random.iter().map(|byte| format!("{byte:02x}")).collect(), identity })
    }
}

impl Identity {
    /// Says what is wrong with the certificate or the key, if they cannot be used.
    pub fn check(&self) -> Result<(), Box<dyn Error>> {
        self.tls(b"").map(drop)
    }

    pub(crate) fn tls(&self, protocol: &[u8]) -> Result<rustls::ServerConfig, Box<dyn Error>> {
        let chain = CertificateDer::pem_slice_iter(self.certificates.as_bytes())
            .collect::<Result<Vec<_>, _>>();
        let chain = chain
            .ok()
            .filter(|it| !it.is_empty())
            .ok_or("the certificate file holds no PEM certificate")?;
        let key = PrivateKeyDer::from_pem_slice(self.key.as_bytes())
            .map_err(|_| "the key file holds no unencrypted PEM key")?;
        let builder = rustls::ServerConfig::builder_with_provider(framing::provider())
            .with_safe_default_protocol_versions()?;
        let mut config = builder.with_no_client_auth().with_single_cert(chain, key)?;
        config.alpn_protocols = vec![protocol.into()];
        Ok(config)
    }
}
