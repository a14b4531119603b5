//! Tries each address of each server in libpq's order, until one gives the session asked for.

use std::future::poll_fn;
use std::hash::{BuildHasher, RandomState};

use tokio_postgres::config::SslMode;
use tokio_postgres::error::DbError;
use tokio_postgres::tls::MakeTlsConnect;
use tokio_postgres::{AsyncMessage, Client, Config, Connection, SimpleQueryMessage, Socket};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::PostgresAddress;
use super::failure::{ConnectFailure, FailureKind};
use super::servers::PostgresServer;
use super::session::SessionTarget;
use super::tls::TlsMode;
use crate::Error;

/// A connection that has logged in, and that nothing drives yet.
struct Login {
    client: Client,
    connection: Connection<Socket, <MakeRustlsConnect as MakeTlsConnect<Socket>>::Stream>,
}

impl PostgresAddress {
    /// The connection runs on the current runtime, while it is driven.
    ///
    /// A notice reaches `on_notice` before the statement that caused it returns.
    ///
    /// Every error is one that may pass. A certificate or a password can be put right while a
    /// shard waits, and the galaxy should pause for that, not stop.
    pub async fn connect(
        &self,
        on_notice: impl Fn(DbError) + Send + 'static,
    ) -> Result<Client, Error> {
        let tls = self.tls.connector().map_err(|error| Error::Unreachable(error.to_string()))?;
        let login = match self.session.target {
            SessionTarget::PreferStandby => match self.search(SessionTarget::Standby, &tls).await {
                Err(failure) if failure.kind == FailureKind::Unavailable => {
                    self.search(SessionTarget::Any, &tls).await
                }
                result => result,
            },
            target => self.search(target, &tls).await,
        };
        let Login { client, mut connection } = login.map_err(|it| Error::Unreachable(it.text))?;
        tokio::spawn(async move {
            while let Some(Ok(message)) = poll_fn(|cx| connection.poll_message(cx)).await {
                if let AsyncMessage::Notice(notice) = message {
                    on_notice(notice);
                }
            }
        });
        Ok(client)
    }

    async fn search(
        &self,
        target: SessionTarget,
        tls: &MakeRustlsConnect,
    ) -> Result<Login, ConnectFailure> {
        let mut reports = Vec::new();
        let mut kind = FailureKind::Unavailable;
        for server in self.in_order(self.servers.iter().collect()) {
            let failure = match self.try_server(server, target, tls).await {
                Ok(login) => return Ok(login),
                Err(failure) => failure,
            };
            kind = failure.kind;
            reports.push(match self.servers.len() {
                1 => failure.text,
                _ => format!("{server}: {}", failure.text),
            });
            if kind != FailureKind::Unavailable {
                break;
            }
        }
        Err(ConnectFailure { kind, text: reports.join("; ") })
    }

    fn in_order<T>(&self, mut items: Vec<T>) -> Vec<T> {
        if self.session.shuffles_servers {
            items.sort_by_cached_key(|_| RandomState::new().hash_one(()));
        }
        items
    }

    async fn try_server(
        &self,
        server: &PostgresServer,
        target: SessionTarget,
        tls: &MakeRustlsConnect,
    ) -> Result<Login, ConnectFailure> {
        let config = self.session.config_for(server);
        let Some(host) = server.network_host() else {
            return self.try_address(config, TlsMode::Disable, target, tls).await;
        };
        let addresses = tokio::net::lookup_host((host, server.port)).await;
        let addresses = addresses.map_err(ConnectFailure::unavailable)?.collect();
        let mut last_failure = ConnectFailure::unavailable("the host has no address");
        for address in self.in_order(addresses) {
            let mut config = config.clone();
            // `hostaddr` has no room for the zone of a link-local address, so that stays a name.
            if !host.contains('%') {
                config.hostaddr(address.ip());
            }
            match self.try_address(config, self.tls.mode, target, tls).await {
                Err(failure) if failure.kind == FailureKind::Unavailable => last_failure = failure,
                result => return result,
            }
        }
        Err(last_failure)
    }

    async fn try_address(
        &self,
        config: Config,
        mode: TlsMode,
        target: SessionTarget,
        tls: &MakeRustlsConnect,
    ) -> Result<Login, ConnectFailure> {
        let attempt = async {
            let mut login = self.log_in(config, mode, tls).await?;
            login.check(target).await?;
            Ok(login)
        };
        let Some(limit) = self.session.connect_timeout else { return attempt.await };
        let result = tokio::time::timeout(limit, attempt).await;
        result.unwrap_or_else(|_| {
            Err(ConnectFailure::unavailable("no answer within connect_timeout"))
        })
    }

    /// Under `prefer`, libpq also falls back to plain text when the handshake or the password
    /// fails. We do not: rustls refuses some servers that libpq would have reached with TLS.
    async fn log_in(
        &self,
        mut config: Config,
        mode: TlsMode,
        tls: &MakeRustlsConnect,
    ) -> Result<Login, ConnectFailure> {
        let mut attempt =
            async |ssl_mode| match config.ssl_mode(ssl_mode).connect(tls.clone()).await {
                Ok((client, connection)) => Ok(Login { client, connection }),
                Err(error) => {
                    Err(ConnectFailure::explain(&error, self.session.password_file.as_deref()))
                }
            };
        let first = match mode {
            TlsMode::Disable | TlsMode::Allow => SslMode::Disable,
            TlsMode::Prefer => SslMode::Prefer,
            TlsMode::Require | TlsMode::VerifyCa | TlsMode::VerifyFull => SslMode::Require,
        };
        let failure = match attempt(first).await {
            Ok(login) => return Ok(login),
            Err(failure) => failure,
        };
        match mode {
            TlsMode::Allow if failure.kind != FailureKind::Unavailable => {
                attempt(SslMode::Prefer).await
            }
            TlsMode::Prefer if failure.kind == FailureKind::NotAuthorized => {
                attempt(SslMode::Disable).await.map_err(|second| match second.kind {
                    // Of two refusals, the one with TLS says more.
                    FailureKind::NotAuthorized => failure,
                    _ => second,
                })
            }
            _ => Err(failure),
        }
    }
}

impl Login {
    async fn check(&mut self, target: SessionTarget) -> Result<(), ConnectFailure> {
        const IS_STANDBY: &str = "pg_catalog.pg_is_in_recovery()";
        const IS_READ_ONLY: &str = "pg_catalog.current_setting('transaction_read_only')::bool";
        let (condition, otherwise) = match target {
            SessionTarget::Any | SessionTarget::PreferStandby => return Ok(()),
            SessionTarget::ReadWrite => (format!("NOT {IS_READ_ONLY}"), "the session is read-only"),
            SessionTarget::ReadOnly => (IS_READ_ONLY.to_owned(), "the session is not read-only"),
            SessionTarget::Primary => (format!("NOT {IS_STANDBY}"), "the server is a standby"),
            SessionTarget::Standby => (IS_STANDBY.to_owned(), "the server is not a standby"),
        };
        let sql = format!("SELECT 1 WHERE {condition}");
        let messages = tokio::select! {
            messages = self.client.simple_query(&sql) => messages.map_err(ConnectFailure::unavailable)?,
            _ = &mut self.connection => return Err(ConnectFailure::unavailable("the connection closed")),
        };
        if messages.iter().any(|it| matches!(it, SimpleQueryMessage::Row(_))) {
            return Ok(());
        }
        Err(ConnectFailure::unavailable(format!(
            "{otherwise}, which target_session_attrs rules out"
        )))
    }
}
