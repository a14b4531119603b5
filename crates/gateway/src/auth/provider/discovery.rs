//! Reads an identity provider's signing keys, by way of its discovery document.

use std::time::Duration;

use axum::http::Uri;
use jsonwebtoken::jwk::{AlgorithmParameters, EllipticCurve, Jwk, KeyAlgorithm, PublicKeyUse};
use jsonwebtoken::{Algorithm, DecodingKey, Header};
use orrery_protocol::framing;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::Agent;
use ureq::tls::{Certificate, RootCerts, TlsConfig};

use crate::util::is_loopback;

const TIMEOUT: Duration = Duration::from_secs(3);
const MAX_BYTES: u64 = 1 << 20;

pub(super) struct SigningKey {
    id: Option<String>,
    algorithm: Algorithm,
    pub key: DecodingKey,
}

#[derive(Deserialize)]
struct Discovery {
    issuer: String,
    jwks_uri: String,
}

#[derive(Deserialize)]
struct PublishedKeys {
    keys: Vec<Value>,
}

impl SigningKey {
    /// Returns `None` for a key that is not for signing by RS256 or ES256.
    fn of(published: &Value) -> Option<SigningKey> {
        let jwk = Jwk::deserialize(published).ok()?;
        let (algorithm, named) = match &jwk.algorithm {
            AlgorithmParameters::RSA(_) => (Algorithm::RS256, KeyAlgorithm::RS256),
            AlgorithmParameters::EllipticCurve(point) if point.curve == EllipticCurve::P256 => {
                (Algorithm::ES256, KeyAlgorithm::ES256)
            }
            _ => return None,
        };
        let common = &jwk.common;
        let signs = common.public_key_use.as_ref().is_none_or(|it| *it == PublicKeyUse::Signature);
        if !signs || common.key_algorithm.as_ref().is_some_and(|it| *it != named) {
            return None;
        }
        let key = DecodingKey::from_jwk(&jwk).ok()?;
        Some(SigningKey { id: common.key_id.clone(), algorithm, key })
    }

    pub fn may_have_signed(&self, header: &Header) -> bool {
        self.algorithm == header.alg && (header.kid.is_none() || header.kid == self.id)
    }
}

/// Refuses an address from which keys could be changed on their way.
pub fn check_provider_url(url: &str) -> Result<(), &'static str> {
    let url: Uri = url.parse().map_err(|_| "it is not a URL")?;
    match (url.scheme_str(), url.host()) {
        (Some("https"), Some(_)) => Ok(()),
        (Some("http"), Some(host)) if is_loopback(host) => Ok(()),
        _ => Err("it must begin with https://, unless it is on loopback"),
    }
}

/// This blocks while it waits for the provider.
pub(super) fn read_keys(issuer: &str) -> Result<Vec<SigningKey>, String> {
    let agent = agent();
    let url = format!("{}/.well-known/openid-configuration", issuer.trim_end_matches('/'));
    let discovery: Discovery = get(&agent, &url)?;
    if discovery.issuer != issuer {
        return Err(format!("{url} gives the issuer as `{}`", discovery.issuer));
    }
    let published: PublishedKeys = get(&agent, &discovery.jwks_uri)?;
    Ok(published.keys.iter().filter_map(SigningKey::of).collect())
}

fn agent() -> Agent {
    let authorities = rustls_native_certs::load_native_certs().certs;
    let roots = RootCerts::from(authorities.iter().map(|it| Certificate::from_der(it).to_owned()));
    let tls = TlsConfig::builder().root_certs(roots);
    Agent::config_builder()
        .tls_config(tls.unversioned_rustls_crypto_provider(framing::provider()).build())
        .timeout_global(Some(TIMEOUT))
        // A redirect could lead to plain HTTP.
        .max_redirects(0)
        .build()
        .into()
}

fn get<T: DeserializeOwned>(agent: &Agent, url: &str) -> Result<T, String> {
    let read = || -> Result<T, Box<dyn std::error::Error>> {
        check_provider_url(url)?;
        let mut response = agent.get(url).call()?;
        if !response.status().is_success() {
            return Err(format!("its status is {}", response.status()).into());
        }
        let body = response.body_mut().with_config().limit(MAX_BYTES).read_to_vec()?;
        Ok(serde_json::from_slice(&body)?)
    };
    read().map_err(|error| format!("{url}: {error}"))
}
