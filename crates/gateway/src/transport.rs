//! How clients reach the gateway: listeners, HTTP routes, socket sessions and their writers.

mod client_log;
mod http;
pub(crate) mod listeners;
mod lobby;
mod session;
mod writer;

use std::net::SocketAddr;
use std::sync::Arc;

use client_log::ClientLog;
use lobby::{Admission, Lobby, Visitor};
use tokio::sync::OwnedSemaphorePermit;

use crate::auth::Authenticator;
use crate::auth::principal::Principal;
use crate::auth::tokens::Claims;
use crate::commands::enrolment::admit_or_enrol;
use crate::problem::Result;
use crate::state::Gateway;
use crate::views::Feeds;

/// All that a connection needs in order to serve its client.
pub(crate) struct Server {
    pub gateway: Arc<Gateway>,
    pub auth: Authenticator,
    pub feeds: Arc<Feeds>,
    pub lobby: Arc<Lobby>,
}

// Each of the checks below logs why it refuses a client, so its caller need not.
impl Server {
    pub fn new(gateway: Arc<Gateway>) -> Server {
        Server {
            auth: Authenticator::new(gateway.clone()),
            feeds: Default::default(),
            lobby: Lobby::new(gateway.settings.max_connections),
            gateway,
        }
    }

    fn log(&self, peer: SocketAddr) -> ClientLog<'_> {
        ClientLog::new(&self.gateway, peer)
    }

    /// Checks a token's signature, its claims, and that it has not been revoked.
    async fn authenticate(&self, token: Option<&str>, peer: SocketAddr) -> Result<Claims> {
        let log = self.log(peer);
        let claims = self.auth.check_token(token).await.inspect_err(|problem| match token {
            Some(_) => log.refused(problem),
            None => log.no_token(),
        })?;
        let checked = self.auth.check_not_revoked(&claims).await;
        checked.inspect_err(|problem| log.of(&claims.sub).refused(problem))?;
        Ok(claims)
    }

    /// Counts a request against its token's limit, until the permit is dropped.
    fn take_request(&self, claims: &Claims, peer: SocketAddr) -> Result<OwnedSemaphorePermit> {
        let permit = self.auth.limits.of_token(claims).take_request();
        permit.inspect_err(|problem| self.log(peer).of(&claims.sub).refused(problem))
    }

    /// Counts a connection against the shard's limit, until the admission is dropped.
    fn admit_visitor(&self, claims: &Claims, visitor: &Arc<Visitor>) -> Result<Admission> {
        visitor.admit().inspect_err(|full| self.log(visitor.peer).of(&claims.sub).shard_full(full))
    }

    /// Refuses a new socket early, if the shard could not admit it.
    fn check_room(&self, peer: SocketAddr) -> Result<()> {
        self.lobby.check_room().inspect_err(|full| self.log(peer).shard_full(full))
    }

    async fn admit_principal(&self, claims: &Claims, peer: SocketAddr) -> Result<Principal> {
        let principal = admit_or_enrol(&self.auth, claims).await;
        principal.inspect_err(|problem| self.log(peer).of(&claims.sub).refused(problem))
    }
}
