//! Who a client is, what it may know, and how much it may ask.

pub(crate) mod limits;
pub(crate) mod principal;
pub(crate) mod revocations;
pub(crate) mod tokens;

use std::sync::Arc;

use limits::RateLimits;
use tokens::{Claims, TokenKeys};
use tokio::time::timeout;

use crate::problem::Result;
use crate::state::Gateway;
use crate::state::shard_client::ANSWER_TIMEOUT;
use crate::state::store_link::store_away;

/// Checks tokens, and keeps the rate limits of their subjects.
pub(crate) struct Authenticator {
    gateway: Arc<Gateway>,
    pub token_keys: TokenKeys,
    pub limits: RateLimits,
}

impl Authenticator {
    pub fn new(gateway: Arc<Gateway>) -> Authenticator {
        let settings = &gateway.settings;
        let token_keys =
            TokenKeys::new(&settings.secrets.secret).also_taking(settings.second_secret.as_deref());
        let limits = RateLimits::new(settings.rate);
        Authenticator { gateway, token_keys, limits }
    }

    /// Refuses a token that has been revoked, or whose revocations cannot be read.
    pub async fn check_not_revoked(&self, claims: &Claims) -> Result<()> {
        let store = &self.gateway.store;
        // The revocations are known once the store has given a view.
        timeout(ANSWER_TIMEOUT, store.wait_for(|_| true)).await.map_err(|_| store_away())?;
        claims.check_not_revoked(&store.revoked.borrow())
    }
}
