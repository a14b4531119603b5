//! `orrery serve`, inside another program.

use std::ffi::OsString;
use std::net::SocketAddr;
use std::sync::mpsc::{Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use orrery_client::wire::Role;
use orrery_galaxy::Registry;
use orrery_gateway::{GatewaySettings, TokenKeys};

use crate::arguments::{self, ArgumentError, CliCommand};
use crate::commands::{self, Embedding};
use crate::error::CliError;

type Thread = JoinHandle<Result<(), CliError>>;

/// One shard of a served galaxy, on threads of this process. It drains when it is dropped.
pub struct Server {
    gateway: GatewaySettings,
    running: Option<(Sender<()>, Thread)>,
}

/// Why a [`Server`] could not start, or did not end well. It reads as the command line's errors do.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct ServerError(String);

impl Server {
    /// Takes what follows `orrery serve` on a command line, and returns once clients can connect.
    /// It leaves signals alone, and logs to your own `tracing` subscriber.
    /// For more shards, start more programs on one PostgreSQL store.
    pub fn start(
        registry: Registry,
        options: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Result<Server, ServerError> {
        let line = ["orrery".into(), "serve".into()]
            .into_iter()
            .chain(options.into_iter().map(Into::into));
        let options = match arguments::parse(line.collect()).map(|it| it.command) {
            Ok(CliCommand::Serve(options)) if options.hosting.shards == 1 => options,
            Ok(_) => {
                return Err(ServerError(
                    "an embedded server is one shard, so it takes no --shards".into(),
                ));
            }
            Err(ArgumentError::Usage(error)) => return Err(ServerError(error.to_string())),
            Err(ArgumentError::File(error)) => return Err(ServerError(error.to_string())),
        };
        let (opened, gateway) = channel();
        let (running, stop) = channel();
        let thread = std::thread::spawn(move || {
            commands::serve(&options, registry, Some(Embedding { opened, stop }))
        });
        match gateway.recv() {
            Ok(gateway) => Ok(Server { gateway, running: Some((running, thread)) }),
            Err(_) => Err(join(thread)
                .err()
                .unwrap_or(ServerError("the galaxy has reached its end".into()))),
        }
    }

    /// Where this machine reaches it, by HTTP, WebSocket and QUIC.
    pub fn address(&self) -> SocketAddr {
        crate::listen::reachable(self.gateway.listen)
    }

    /// A pilot's subject is its player's name.
    pub fn token(&self, role: Role, subject: &str, lasts: Duration) -> String {
        TokenKeys::new(&self.gateway.secrets.secret).sign(role, subject, lasts)
    }

    /// In PEM, for QUIC clients to trust.
    pub fn certificate(&self) -> &str {
        &self.gateway.secrets.identity.certificates
    }

    /// Drains it, and waits until that is done.
    pub fn stop(mut self) -> Result<(), ServerError> {
        self.drain()
    }

    fn drain(&mut self) -> Result<(), ServerError> {
        self.running.take().map(|(_, thread)| thread).map_or(Ok(()), join)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.drain();
    }
}

fn join(thread: Thread) -> Result<(), ServerError> {
    thread
        .join()
        .map_err(|_| ServerError("the server panicked".into()))?
        .map_err(|error| ServerError(error.to_string()))
}
