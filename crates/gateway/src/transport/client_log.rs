//! Logs what an operator needs to know about clients and their connections.
//!
//! No token, secret or command is ever logged. Text that a client can choose is recorded as a
//! `&str` field, never with `%`, so that the subscriber escapes it.

use std::fmt::Display;
use std::net::SocketAddr;

use orrery_protocol::wire::{Code, Problem};
use orrery_store::ShardId;
use orrery_telemetry::log;

use crate::state::Gateway;

/// The fields that every event about one client has.
#[derive(Clone, Copy)]
pub(super) struct ClientLog<'a> {
    gateway: &'a Gateway,
    shard: ShardId,
    peer: SocketAddr,
    /// The subject of the client's token, once its signature has been checked.
    subject: Option<&'a str>,
}

impl<'a> ClientLog<'a> {
    pub fn new(gateway: &'a Gateway, peer: SocketAddr) -> ClientLog<'a> {
        ClientLog { gateway, shard: gateway.shard, peer, subject: None }
    }

    pub fn of(self, subject: impl Into<Option<&'a String>>) -> ClientLog<'a> {
        ClientLog { subject: subject.into().map(String::as_str), ..self }
    }

    pub fn no_token(self) {
        let ClientLog { shard, peer, .. } = self;
        log!(DEBUG, shard, %peer, "a request had no token");
    }

    /// Logs why a client with a token was not let in.
    pub fn refused(self, problem: &Problem) {
        let ClientLog { shard, peer, subject, .. } = self;
        let reason = problem.message.as_str();
        match problem.code {
            Code::Unauthorized | Code::Forbidden | Code::Banned => {
                log!(WARN, shard, %peer, subject, reason, "a token was refused");
            }
            Code::TooMany => log!(INFO, shard, %peer, subject, reason, "a client is over a limit"),
            _ => log!(DEBUG, shard, %peer, subject, reason, "a client was turned away"),
        }
    }

    pub fn shard_full(self, problem: &Problem) {
        let ClientLog { shard, peer, subject, .. } = self;
        let reason = problem.message.as_str();
        log!(WARN, shard, %peer, subject, reason, "a connection was turned away: the shard is full");
    }

    /// `protocol` is `tls`, `quic` or `websocket`.
    pub fn handshake_failed(self, protocol: &str, error: impl Display) {
        let ClientLog { shard, peer, .. } = self;
        let reason = error.to_string();
        log!(WARN, shard, %peer, protocol, reason = reason.as_str(), "a handshake failed");
    }

    pub fn closed(self) {
        let ClientLog { shard, peer, subject, .. } = self;
        log!(DEBUG, shard, %peer, subject, "a client closed its connection");
    }

    pub fn evicted(self) {
        self.dropped("it was idle, and a newer connection needed its place");
    }

    /// Logs the end of a connection that needs nobody's attention, such as by a kick.
    pub fn dropped(self, reason: &str) {
        let ClientLog { gateway, shard, peer, subject } = self;
        let tick = gateway.stored_tick();
        log!(INFO, shard, %peer, subject, reason, tick, "a client was dropped");
    }

    /// Logs the end of a connection whose client was too slow, or went over a limit.
    pub fn dropped_for_fault(self, reason: &str) {
        let ClientLog { gateway, shard, peer, subject } = self;
        let tick = gateway.stored_tick();
        log!(WARN, shard, %peer, subject, reason, tick, "a client was dropped");
    }

    /// Logs the end of a connection whose client is sent this problem as its last message.
    pub fn dropped_with(self, problem: &Problem) {
        match problem.code {
            Code::TooLarge | Code::TooMany => self.dropped_for_fault(&problem.message),
            // Such a problem may quote the client's message, in which there may be a token.
            Code::Malformed => self.dropped("it sent a malformed message"),
            _ => self.dropped(&problem.message),
        }
    }
}
