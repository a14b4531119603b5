//! Runs `orrery serve` inside another program.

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

type ServerThread = JoinHandle<Result<(), CliError>>;

struct RunningServer {
    /// The server drains when this sender is dropped.
    keep_running: Sender<()>,
    thread: ServerThread,
}

/// One shard of a served galaxy, on threads of this process. It drains when it is dropped.
pub struct Server {
    gateway: GatewaySettings,
    /// This is `None` once the server has been drained.
    running: Option<RunningServer>,
}

/// Why a [`Server`] could not start, or failed later. The text is what the command line would
/// print.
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
        let mut command_line: Vec<OsString> = vec!["orrery".into(), "serve".into()];
        command_line.extend(options.into_iter().map(Into::into));
        let options = match arguments::parse(command_line).map(|parsed| parsed.command) {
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
        let (keep_running, stop) = channel();
        let thread = std::thread::spawn(move || {
            commands::serve(&options, registry, Some(Embedding { opened, stop }))
        });
        match gateway.recv() {
            Ok(gateway) => {
                Ok(Server { gateway, running: Some(RunningServer { keep_running, thread }) })
            }
            // The server has ended before clients could connect.
            Err(_) => {
                join(thread)?;
                Err(ServerError("the galaxy has reached its end".into()))
            }
        }
    }

    /// Returns the address at which this machine reaches the server, by HTTP, WebSocket and QUIC.
    pub fn address(&self) -> SocketAddr {
        crate::listen::reachable(self.gateway.listen)
    }

    /// Signs a token for the API. For a pilot, `subject` is the player's name.
    pub fn token(&self, role: Role, subject: &str, lasts: Duration) -> String {
        TokenKeys::new(&self.gateway.secrets.secret).sign(role, subject, lasts)
    }

    /// Returns the server's certificate in PEM, for QUIC clients to trust.
    pub fn certificate(&self) -> &str {
        &self.gateway.secrets.identity.certificates
    }

    /// Drains the server, and waits until it has stopped.
    pub fn stop(mut self) -> Result<(), ServerError> {
        self.drain()
    }

    fn drain(&mut self) -> Result<(), ServerError> {
        let Some(running) = self.running.take() else { return Ok(()) };
        drop(running.keep_running);
        join(running.thread)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.drain();
    }
}

fn join(thread: ServerThread) -> Result<(), ServerError> {
    thread
        .join()
        .map_err(|_| ServerError("the server panicked".into()))?
        .map_err(|error| ServerError(error.to_string()))
}
