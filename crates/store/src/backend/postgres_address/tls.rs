//! `sslmode` and the other keywords of TLS, and the files that they name.

use std::path::PathBuf;
use std::sync::Arc;

use rustls::sign::SingleCertAndKey;
use rustls::version::{TLS12, TLS13};
use rustls::{ClientConfig, SupportedProtocolVersion};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::certificate::{self, Certificate};
use super::client_certificate::ClientCertificate;
use super::parameters::Parameters;
use super::servers::{Host, PostgresServer};
use super::verifier::Verifier;
use crate::Error;

const ROOTS_FIX: &str = "set sslrootcert to a PEM file with the server's root authority";
const REVOCATION_FIX: &str = "remove it; to stop trusting a certificate, replace its authority in \
                              sslrootcert, or connect through a local proxy that checks the list";

#[derive(Clone, Copy, PartialEq)]
pub enum TlsMode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

const MODES: &[(&str, TlsMode)] = &[
    ("verify-full", TlsMode::VerifyFull),
    ("verify-ca", TlsMode::VerifyCa),
    ("require", TlsMode::Require),
    ("prefer", TlsMode::Prefer),
    ("allow", TlsMode::Allow),
    ("disable", TlsMode::Disable),
];

#[derive(Clone)]
pub struct Tls {
    pub mode: TlsMode,
    /// The trusted authorities. Without any, the server's certificate is not checked.
    roots: Option<Roots>,
    client_certificate: Option<ClientCertificate>,
    versions: Vec<&'static SupportedProtocolVersion>,
    sends_server_name: bool,
}

#[derive(Clone)]
enum Roots {
    System,
    File(PathBuf),
}

impl Tls {
    pub fn new(parameters: &Parameters, servers: &[PostgresServer]) -> Result<Tls, Error> {
        let mut tls = Tls {
            mode: mode(parameters)?,
            roots: None,
            client_certificate: None,
            versions: versions(parameters)?,
            sends_server_name: parameters.get("sslsni").is_none_or(|it| it.starts_with('1')),
        };
        // libpq never uses TLS on a Unix socket, and reads no file that it does not need.
        if tls.mode == TlsMode::Disable || servers.iter().all(|it| it.network_host().is_none()) {
            return Ok(tls);
        }

        let lacks_a_name =
            |it: &PostgresServer| matches!(it.host, Host::Address { name: None, .. });
        if tls.mode == TlsMode::VerifyFull && servers.iter().any(lacks_a_name) {
            let fix = "set `host` to the name in the server's certificate";
            return Err(parameters.refuse("hostaddr", "gives verify-full no name to check", fix));
        }
        tls.roots = roots(parameters, tls.mode)?;
        if tls.roots.is_some() {
            refuse_revocation_lists(parameters)?;
        }
        tls.client_certificate = ClientCertificate::locate(parameters)?;
        // A bad file is reported now, and not as a server that cannot be reached.
        tls.connector()?;
        Ok(tls)
    }

    /// Makes a TLS connector. The files are read each time, so that certificates can be renewed
    /// under a running shard.
    pub fn connector(&self) -> Result<MakeRustlsConnect, Error> {
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but needs no CMake")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let verifier = Verifier {
            trusted: self.roots.as_ref().map(Roots::load).transpose()?,
            checks_name: self.mode == TlsMode::VerifyFull,
            algorithms: provider.signature_verification_algorithms,
        };
        let builder = ClientConfig::builder_with_provider(provider.clone())
            .with_protocol_versions(&self.versions)
            .expect("ring supports TLS 1.2 and 1.3")
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match &self.client_certificate {
            Some(files) => {
                let resolver = SingleCertAndKey::from(files.load(&provider)?);
                builder.with_client_cert_resolver(Arc::new(resolver))
            }
            None => builder.with_no_client_auth(),
        };
        config.enable_sni = self.sends_server_name;
        Ok(MakeRustlsConnect::new(config))
    }
}

fn mode(parameters: &Parameters) -> Result<TlsMode, Error> {
    let given = parameters.choice("sslmode", MODES)?;
    if parameters.get("sslrootcert") != Some("system") {
        return Ok(given.unwrap_or(TlsMode::Prefer));
    }
    // Anybody can have a public authority sign a certificate, so only its name proves anything.
    match given {
        None | Some(TlsMode::VerifyFull) => Ok(TlsMode::VerifyFull),
        Some(_) => {
            let problem = "is too weak for sslrootcert=system";
            Err(parameters.refuse("sslmode", problem, "use sslmode=verify-full"))
        }
    }
}

fn roots(parameters: &Parameters, mode: TlsMode) -> Result<Option<Roots>, Error> {
    let default_file = parameters.in_home(".postgresql/root.crt").filter(|it| it.exists());
    match (parameters.get("sslrootcert"), default_file) {
        (Some("system"), _) => Ok(Some(Roots::System)),
        (Some(file), _) => Ok(Some(Roots::File(file.into()))),
        (None, Some(file)) => Ok(Some(Roots::File(file))),
        (None, None) if mode == TlsMode::VerifyFull => Ok(Some(Roots::System)),
        (None, None) if mode == TlsMode::VerifyCa => {
            let problem = "is verify-ca, but there is no sslrootcert or ~/.postgresql/root.crt";
            let fix = format!("{ROOTS_FIX}, or use verify-full with the system's authorities");
            Err(parameters.refuse("sslmode", problem, &fix))
        }
        (None, None) => Ok(None),
    }
}

impl Roots {
    fn load(&self) -> Result<Vec<Certificate>, Error> {
        let encoded = match self {
            Roots::System => rustls_native_certs::load_native_certs().certs,
            Roots::File(file) => certificate::read_pem(file, ROOTS_FIX)?,
        };
        // One odd certificate in a bundle must not make the others useless.
        let trusted: Vec<_> = encoded.iter().filter_map(|it| Certificate::parse(it).ok()).collect();
        if trusted.is_empty() {
            let place = match self {
                Roots::System => "the system".to_owned(),
                Roots::File(file) => file.display().to_string(),
            };
            return Err(Error::refused(format!("{place} has no usable authorities"), ROOTS_FIX));
        }
        Ok(trusted)
    }
}

/// Refuses any certificate revocation list. libpq would refuse a server on such a list, so to
/// ignore the list would be weaker.
fn refuse_revocation_lists(parameters: &Parameters) -> Result<(), Error> {
    let problem = "gives a certificate revocation list, which is not supported";
    for keyword in ["sslcrl", "sslcrldir"] {
        if parameters.get(keyword).is_some() {
            return Err(parameters.refuse(keyword, problem, REVOCATION_FIX));
        }
    }
    match parameters.in_home(".postgresql/root.crl").filter(|it| it.exists()) {
        Some(file) => Err(Error::refused(format!("{} {problem}", file.display()), REVOCATION_FIX)),
        None => Ok(()),
    }
}

fn versions(parameters: &Parameters) -> Result<Vec<&'static SupportedProtocolVersion>, Error> {
    let minor_version = |keyword: &str| {
        let Some(name) = parameters.get(keyword) else { return Ok(None) };
        let names = ["TLSv1", "TLSv1.1", "TLSv1.2", "TLSv1.3"];
        match names.iter().position(|it| it.eq_ignore_ascii_case(name)) {
            None => {
                Err(parameters.refuse(keyword, "has an unknown value", "use TLSv1.2 or TLSv1.3"))
            }
            minor => Ok(minor),
        }
    };
    let oldest = minor_version("ssl_min_protocol_version")?.unwrap_or(2);
    let newest = minor_version("ssl_max_protocol_version")?.unwrap_or(3);
    let mut versions = Vec::new();
    for (minor, version) in [(3, &TLS13), (2, &TLS12)] {
        if (oldest..=newest).contains(&minor) {
            versions.push(version);
        }
    }
    if versions.is_empty() {
        let problem = "is below TLSv1.2, or below the minimum version";
        return Err(parameters.refuse(
            "ssl_max_protocol_version",
            problem,
            "raise it, or remove it",
        ));
    }
    Ok(versions)
}
