//! A `postgres://` URL, with TLS as libpq's `sslmode` and `sslrootcert` describe it.

use std::fmt;
use std::future::poll_fn;
use std::sync::Arc;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio_postgres::config::{Host, SslMode};
use tokio_postgres::error::DbError;
use tokio_postgres::{AsyncMessage, Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use crate::Error;

/// How long a silent network is waited for.
const SILENCE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(crate) struct PostgresAddress {
    config: Config,
    tls: MakeRustlsConnect,
}

impl PostgresAddress {
    pub fn parse(url: &str) -> Result<PostgresAddress, Error> {
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        let (ours, theirs): (Vec<_>, Vec<_>) = query
            .split('&')
            .partition(|it| it.starts_with("sslmode=") || it.starts_with("sslrootcert="));
        let option = |key: &str| {
            let value = ours.iter().find_map(|pair| pair.strip_prefix(key))?;
            Some(percent_decode_str(value).decode_utf8_lossy())
        };
        let mut config =
            format!("{base}?{}", theirs.join("&")).parse::<Config>().map_err(|error| {
                let cause = std::error::Error::source(&error)
                    .map_or(error.to_string(), ToString::to_string);
                Error::refused(
                    format!("bad PostgreSQL URL: {cause}"),
                    "write postgres://USER:PASSWORD@HOST/DATABASE",
                )
            })?;
        let (mode, roots) = (option("sslmode=").unwrap_or("prefer".into()), option("sslrootcert="));
        config.ssl_mode(match &*mode {
            "disable" => SslMode::Disable,
            "prefer" | "allow" => SslMode::Prefer,
            "require" | "verify-ca" | "verify-full" => SslMode::Require,
            _ => {
                let fix = "use disable, prefer, require, verify-ca or verify-full";
                return Err(Error::refused(format!("unknown sslmode `{mode}`"), fix));
            }
        });
        if let (None, Ok(password)) = (config.get_password(), std::env::var("PGPASSWORD")) {
            config.password(password);
        }
        config.connect_timeout(SILENCE).tcp_user_timeout(SILENCE);
        config.keepalives_idle(SILENCE / 2).keepalives_interval(Duration::from_secs(1));
        if config.get_application_name().is_none() {
            config.application_name("orrery");
        }
        Ok(PostgresAddress { config, tls: MakeRustlsConnect::new(tls(&mode, roots.as_deref())?) })
    }

    /// The connection runs on the current runtime, while it is driven.
    ///
    /// A notice reaches `on_notice` before the statement that caused it returns.
    pub async fn connect(
        &self,
        on_notice: impl Fn(DbError) + Send + 'static,
    ) -> Result<Client, Error> {
        let (client, mut connection) = self.config.connect(self.tls.clone()).await?;
        tokio::spawn(async move {
            while let Some(Ok(message)) = poll_fn(|cx| connection.poll_message(cx)).await {
                if let AsyncMessage::Notice(notice) = message {
                    on_notice(notice);
                }
            }
        });
        Ok(client)
    }

    /// `None` for a Unix socket.
    pub fn host(&self) -> Option<(&str, u16)> {
        let port = self.config.get_ports().first().copied().unwrap_or(5432);
        match self.config.get_hosts().first()? {
            Host::Tcp(name) => Some((name, port)),
            Host::Unix(_) => None,
        }
    }
}

/// Without the password.
impl fmt::Display for PostgresAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let host = self.host().map_or(String::new(), |(name, port)| format!("{name}:{port}"));
        write!(f, "postgres://{host}/{}", self.config.get_dbname().unwrap_or_default())
    }
}

fn tls(mode: &str, roots: Option<&str>) -> Result<rustls::ClientConfig, Error> {
    let bad = |cause: String| {
        let problem =
            format!("cannot use the certificates in {}: {cause}", roots.unwrap_or("the system"));
        Error::refused(problem, "set sslrootcert to a PEM file with the server's authority")
    };
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but needs no CMake")]
    let provider = Arc::new(rustls::crypto::ring::default_provider());
    let mut verifier =
        Verifier { chain: None, checks_name: mode == "verify-full", provider: provider.clone() };
    if roots.is_some() || mode.starts_with("verify") {
        let certificates = match roots {
            None | Some("system") => rustls_native_certs::load_native_certs().certs,
            Some(file) => CertificateDer::pem_file_iter(file)
                .and_then(Iterator::collect)
                .map_err(|error| bad(error.to_string()))?,
        };
        let mut trusted = RootCertStore::empty();
        trusted.add_parsable_certificates(certificates);
        let chain = WebPkiServerVerifier::builder_with_provider(trusted.into(), provider.clone());
        verifier.chain = Some(chain.build().map_err(|error| bad(error.to_string()))?);
    }
    let builder =
        rustls::ClientConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
    let builder = builder.expect("ring supports the default versions").dangerous();
    Ok(builder.with_custom_certificate_verifier(Arc::new(verifier)).with_no_client_auth())
}

/// Checks as much as the mode asks for: nothing, the chain, or the chain and the name.
#[derive(Debug)]
struct Verifier {
    chain: Option<Arc<WebPkiServerVerifier>>,
    checks_name: bool,
    provider: Arc<CryptoProvider>,
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let Some(chain) = &self.chain else { return Ok(ServerCertVerified::assertion()) };
        match chain.verify_server_cert(leaf, intermediates, name, ocsp, now) {
            // The name is checked last, so the chain was good.
            Err(rustls::Error::InvalidCertificate(
                CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. },
            )) if !self.checks_name => Ok(ServerCertVerified::assertion()),
            result => result,
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls12_signature(
            message,
            leaf,
            signed,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        leaf: &CertificateDer<'_>,
        signed: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        verify_tls13_signature(
            message,
            leaf,
            signed,
            &self.provider.signature_verification_algorithms,
        )
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}
