//! Why an attempt to connect failed, what to try next, and what the operator can do.

use std::error::Error as _;
use std::io;
use std::path::Path;

use rustls::{AlertDescription, CertificateError};
use tokio_postgres::error::{DbError, SqlState};

use super::password_file;

pub struct ConnectFailure {
    pub kind: FailureKind,
    /// What happened, followed by a fix if waiting will not help.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FailureKind {
    /// The server is down, starting, or of the wrong kind, so the next one is tried.
    Unavailable,
    /// `pg_hba.conf` turned the connection away, and may have another rule with or without TLS.
    NotAuthorized,
    /// The server has refused the connection for good. As in libpq, no other server is tried.
    Rejected,
}

impl ConnectFailure {
    pub fn unavailable(text: impl ToString) -> ConnectFailure {
        ConnectFailure { kind: FailureKind::Unavailable, text: text.to_string() }
    }

    fn rejected(problem: impl ToString, fix: &str) -> ConnectFailure {
        ConnectFailure {
            kind: FailureKind::Rejected,
            text: format!("{}\nfix: {fix}", problem.to_string()),
        }
    }

    pub fn explain(error: &tokio_postgres::Error, password_file: Option<&Path>) -> ConnectFailure {
        if let Some(error) = error.as_db_error() {
            return ConnectFailure::from_server(error);
        }
        let Some(source) = error.source() else { return ConnectFailure::unavailable(error) };
        let text = format!("{error}: {source}");
        if let Some(io_error) = source.downcast_ref::<io::Error>() {
            return match io_error.get_ref().and_then(|it| it.downcast_ref()) {
                Some(tls_error) => ConnectFailure::from_tls(tls_error),
                None => ConnectFailure::unavailable(text),
            };
        }

        // tokio-postgres tells these causes apart only in words.
        match source.to_string().as_str() {
            "password missing" => ConnectFailure::no_password(password_file),
            "server does not support TLS" => ConnectFailure::rejected(
                source,
                "give the server a certificate, and set ssl=on there",
            ),
            "server did not use channel binding" => {
                ConnectFailure::rejected(source, "have the server ask for scram-sha-256, over TLS")
            }
            "unsupported authentication method" | "unsupported SASL mechanism" => {
                ConnectFailure::rejected(
                    source,
                    "use scram-sha-256 or cert for this user in pg_hba.conf",
                )
            }
            _ => ConnectFailure { kind: FailureKind::Rejected, text },
        }
    }

    fn from_server(error: &DbError) -> ConnectFailure {
        let message = error.message();
        match *error.code() {
            SqlState::CANNOT_CONNECT_NOW => ConnectFailure::unavailable(message),
            SqlState::INVALID_PASSWORD => {
                ConnectFailure::rejected(message, "check the user and the password")
            }
            SqlState::INVALID_CATALOG_NAME => {
                ConnectFailure::rejected(message, "create the database, or correct its name")
            }
            SqlState::INVALID_AUTHORIZATION_SPECIFICATION => {
                let fix = "check the user, sslmode and sslcert against the server's pg_hba.conf";
                ConnectFailure {
                    kind: FailureKind::NotAuthorized,
                    ..ConnectFailure::rejected(message, fix)
                }
            }
            _ => ConnectFailure { kind: FailureKind::Rejected, text: message.to_owned() },
        }
    }

    fn from_tls(error: &rustls::Error) -> ConnectFailure {
        use AlertDescription::*;
        let fix = match error {
            // The verifier's own errors end with their fix.
            rustls::Error::InvalidCertificate(CertificateError::Other(cause)) => {
                let text = format!("invalid peer certificate: {cause}");
                return ConnectFailure { kind: FailureKind::Rejected, text };
            }
            rustls::Error::AlertReceived(
                UnknownCA
                | BadCertificate
                | CertificateExpired
                | CertificateRevoked
                | CertificateRequired
                | UnsupportedCertificate
                | DecryptError,
            ) => "set sslcert to a current certificate that the server's ssl_ca_file vouches for",
            rustls::Error::AlertReceived(ProtocolVersion) => {
                "set ssl_min_protocol_version and its maximum so that both sides share a version"
            }
            _ => {
                "give the server an RSA key of 2048 bits or more, or a P-256, P-384 or Ed25519 \
                 key, and allow it ECDHE with AES-GCM"
            }
        };
        ConnectFailure::rejected(format!("the TLS handshake failed: {error}"), fix)
    }

    fn no_password(file: Option<&Path>) -> ConnectFailure {
        let problem = "the server asks for a password";
        match file.filter(|it| password_file::is_exposed(it)) {
            Some(file) => ConnectFailure::rejected(
                format!("{problem}, and {} is ignored because others have access", file.display()),
                "give that file mode 0600",
            ),
            None => ConnectFailure::rejected(
                problem,
                "put it in the URL, in PGPASSWORD or in ~/.pgpass",
            ),
        }
    }
}
