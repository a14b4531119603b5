//! Who a client is, what it may know, and how much it may ask.

pub(crate) mod limits;
pub(crate) mod principal;
pub(crate) mod provider;
pub(crate) mod revocations;
pub(crate) mod tokens;

use std::sync::Arc;

use jsonwebtoken::Algorithm;
use limits::RateLimits;
use provider::IdentityProvider;
use tokens::{Claims, TokenKeys};
use tokio::time::timeout;

use crate::problem::Result;
use crate::state::Gateway;
use crate::state::shard_client::ANSWER_TIMEOUT;
use crate::state::store_link::store_away;

/// Checks tokens, and keeps the rate limits of their subjects.
pub(crate) struct Authenticator {
    pub gateway: Arc<Gateway>,
    pub token_keys: TokenKeys,
    provider: Option<IdentityProvider>,
    pub limits: RateLimits,
}

impl Authenticator {
    pub fn new(gateway: Arc<Gateway>) -> Authenticator {
        let settings = &gateway.settings;
        let token_keys =
            TokenKeys::new(&settings.secrets.secret).also_taking(settings.second_secret.as_deref());
        let limits = RateLimits::new(settings.rate);
        let provider = settings.provider.clone().map(IdentityProvider::new);
        Authenticator { gateway, token_keys, provider, limits }
    }

    /// Keeps the identity provider's keys up to date, if there is a provider.
    pub async fn follow_provider(&self) {
        if let Some(provider) = &self.provider {
            provider.follow_keys(self.gateway.shard).await;
        }
    }

    /// Checks everything about a token, except whether it has been revoked. The galaxy's own tokens
    /// are those that use HS256, so no public key is ever taken for a secret.
    pub async fn check_token(&self, token: Option<&str>) -> Result<Claims> {
        if let Some((provider, token)) = self.provider.as_ref().zip(token.map(str::trim))
            && let Ok(header) = jsonwebtoken::decode_header(token)
            && header.alg != Algorithm::HS256
        {
            return provider.check(token, &header).await;
        }
        self.token_keys.check(token)
    }

    /// Refuses a token that has been revoked, or whose revocations cannot be read.
    pub async fn check_not_revoked(&self, claims: &Claims) -> Result<()> {
        let store = &self.gateway.store;
        // The revocations are known once the store has given a view.
        timeout(ANSWER_TIMEOUT, store.wait_for(|_| true)).await.map_err(|_| store_away())?;
        claims.check_not_revoked(&store.revoked.borrow())
    }
}
