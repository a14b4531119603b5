//! Checks the tokens of an OpenID Connect identity provider.

mod discovery;

use std::sync::Arc;
use std::time::{Duration, Instant};

use discovery::SigningKey;
pub use discovery::check_provider_url;
use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Algorithm, Header};
use orrery_protocol::wire::{Code, Role};
use orrery_store::ShardId;
use orrery_telemetry::log;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};

use crate::auth::tokens::{Claims, explain, unauthorized, validation};
use crate::problem::{Result, problem};
use crate::settings::ProviderSettings;

/// The keys are read this often, so that one which the provider has withdrawn stops working.
const READ_EVERY: Duration = Duration::from_secs(60);
/// Anybody can show a token with an unknown key, and so cause a reading. There is at most one in
/// this time.
const MIN_PAUSE: Duration = Duration::from_secs(2);

pub(crate) struct IdentityProvider {
    settings: ProviderSettings,
    keys: watch::Sender<KeySet>,
    /// This is notified when a token needs a key that is not known.
    is_wanted: Notify,
}

/// The keys of the last reading that succeeded.
#[derive(Clone, Default)]
struct KeySet {
    keys: Arc<[SigningKey]>,
    /// When the last reading began, whether or not it succeeded.
    read_at: Option<Instant>,
    has_failed: bool,
}

impl IdentityProvider {
    pub fn new(settings: ProviderSettings) -> IdentityProvider {
        IdentityProvider { settings, keys: Default::default(), is_wanted: Notify::new() }
    }

    /// Keeps the keys up to date. While the provider is away, the last keys stay in use.
    pub async fn follow_keys(&self, shard: ShardId) {
        loop {
            let began = Instant::now();
            let issuer = self.settings.issuer.clone();
            let reading = tokio::task::spawn_blocking(move || discovery::read_keys(&issuer)).await;
            let reading = reading.unwrap_or_else(|error| Err(error.to_string()));
            if let Err(reason) = &reading {
                let reason = reason.as_str();
                log!(WARN, shard, reason, "the identity provider's keys cannot be read");
            }
            self.keys.send_modify(|set| {
                set.read_at = Some(began);
                set.has_failed = reading.is_err();
                if let Ok(keys) = reading {
                    set.keys = keys.into();
                }
            });
            sleep(MIN_PAUSE).await;
            let _ = timeout(READ_EVERY, self.is_wanted.notified()).await;
        }
    }

    /// Checks everything about a token, except whether it has been revoked.
    pub async fn check(&self, token: &str, header: &Header) -> Result<Claims> {
        if ![Algorithm::RS256, Algorithm::ES256].contains(&header.alg) {
            return Err(unauthorized("the identity provider's tokens must use RS256 or ES256"));
        }
        let came_at = Instant::now();
        let known = self.keys.borrow().clone();
        if let Some(verified) = self.verify(token, header, &known) {
            return self.claims_of(&verified?)?.checked(token);
        }
        // The provider may have a new key, which only a reading from now on is sure to have.
        self.is_wanted.notify_one();
        let mut readings = self.keys.subscribe();
        let fresh = readings.wait_for(|set| set.read_at >= Some(came_at)).await;
        let fresh = fresh.expect("this holds the sender").clone();
        match self.verify(token, header, &fresh) {
            Some(verified) => self.claims_of(&verified?)?.checked(token),
            None if fresh.has_failed => {
                Err(problem(Code::Unavailable, "the identity provider's keys cannot be read"))
            }
            None => {
                Err(unauthorized("the token is not signed with a key of the identity provider"))
            }
        }
    }

    /// Returns `None` if none of these keys has signed the token.
    fn verify(&self, token: &str, header: &Header, set: &KeySet) -> Option<Result<Value>> {
        let mut validation = validation(header.alg, &self.settings.audiences);
        validation.set_issuer(&[&self.settings.issuer]);
        validation.set_required_spec_claims(&["exp", "iss", "aud"]);
        set.keys.iter().filter(|key| key.may_have_signed(header)).find_map(|key| {
            let error = match jsonwebtoken::decode(token, &key.key, &validation) {
                Ok(decoded) => return Some(Ok(decoded.claims)),
                Err(error) => error,
            };
            Some(Err(match error.kind() {
                ErrorKind::InvalidSignature => return None,
                ErrorKind::InvalidIssuer => unauthorized("the token's `iss` is not --oidc-issuer"),
                ErrorKind::InvalidAudience => {
                    unauthorized("the token's `aud` has no --oidc-audience")
                }
                _ => explain(error),
            }))
        })
    }

    /// Takes only the claims that the settings name. So a `role` that the provider's users can set
    /// for themselves means nothing here.
    fn claims_of(&self, given: &Value) -> Result<Claims> {
        let ProviderSettings { name_claim, role_claim, .. } = &self.settings;
        let Some(name) = claim(given, name_claim).as_str() else {
            return Err(unauthorized(&format!("the token has no text in `{name_claim}`")));
        };
        let roles = role_claim.as_ref().map_or(&Value::Null, |name| claim(given, name));
        let roles = roles.as_array().map_or(std::slice::from_ref(roles), Vec::as_slice);
        let is_granted = |role: &Role| roles.contains(&json!(role));
        let role = [Role::Operator, Role::Observer].into_iter().find(is_granted);
        let role = role.unwrap_or(Role::Pilot);
        let own = json!({"sub": name, "role": role, "exp": given["exp"], "iat": given["iat"]});
        Claims::deserialize(own).map_err(|error| explain(error.into()))
    }
}

/// Finds a claim by its name, or by a JSON pointer such as `/realm_access/roles`.
fn claim<'a>(claims: &'a Value, name: &str) -> &'a Value {
    claims.pointer(name).unwrap_or(&claims[name])
}
