//! Signs and checks the galaxy's own tokens, which are JWTs signed with HS256.

mod algorithms;

use std::time::Duration;

use jsonwebtoken::errors::{Error, ErrorKind};
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use orrery_kernel::Id;
use orrery_model::sight::Registration;
use orrery_protocol::wire::{Code, Problem, Role};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::parse::check_name;
use crate::problem::{Result, problem};
use crate::util::{fingerprint, unix_ms};

/// How far the clock of whoever signs tokens may be ahead of this machine's.
const MAX_SKEW_S: u64 = 60;
/// A time beyond this was given in milliseconds by mistake, and would never come.
const MAX_TIME_S: f64 = 1e11;

/// What a token says of its holder.
#[derive(Clone, Deserialize)]
pub(crate) struct Claims {
    pub sub: String,
    pub role: Role,
    /// The time when the token expires, in seconds since 1970.
    exp: f64,
    #[serde(default)]
    iat: Value,
    /// The id of the only player that the token fits.
    orrery_player: Option<String>,
    #[serde(skip)]
    pub token_id: u64,
}

impl Claims {
    /// Checks what the library does not, of a token whose signature is good.
    pub(super) fn checked(mut self, token: &str) -> Result<Claims> {
        self.token_id = token_id(token).expect("it has been decoded");
        check_name("sub", &self.sub).map_err(|it| unauthorized(&it.message))?;
        if self.exp > MAX_TIME_S {
            return Err(unauthorized("the token's `exp` must be in seconds, not milliseconds"));
        }
        // A token that is dated in the future would outlast a revocation that is made before that
        // date.
        if self.is_issued_after(unix_ms() + 1000 * MAX_SKEW_S) {
            return Err(too_early("iat"));
        }
        // The library's leeway applies to `exp` too, where none is wanted.
        if self.time_left().is_zero() { Err(expired()) } else { Ok(self) }
    }

    pub fn is_for_one_player(&self) -> bool {
        self.orrery_player.is_some()
    }

    pub fn time_left(&self) -> Duration {
        Duration::from_secs_f64((self.exp - unix_ms() as f64 / 1000.0).clamp(0.0, 1e8))
    }

    /// Returns `None` if `iat` is missing, or is not a time in seconds.
    fn issued_at_ms(&self) -> Option<u64> {
        let seconds = self.iat.as_f64().filter(|&seconds| seconds <= MAX_TIME_S)?;
        Some((seconds * 1000.0).round() as u64)
    }

    /// Returns false for a token that does not say when it was issued, since it may be of any age.
    pub fn is_issued_after(&self, time_ms: u64) -> bool {
        self.issued_at_ms() > Some(time_ms)
    }

    /// Refuses a pilot's token that was made for an earlier player of the same name.
    pub fn check_player(&self, registration: &Registration) -> Result<()> {
        let times_ms = self.issued_at_ms().zip(registration.went_back_at_ms);
        let is_of_lost_timeline = times_ms.is_some_and(|(issued, went_back)| issued <= went_back);
        let fits = match &self.orrery_player {
            _ if is_of_lost_timeline => false,
            Some(id) => Id::parse(id) == Some(registration.player),
            None => registration.name_reused_at_ms.is_none_or(|at| self.is_issued_after(at)),
        };
        let why = "the token may be that of an earlier player of this name; \
                   make a new one with POST /v1/tokens, or one with a later `iat`";
        if fits { Ok(()) } else { Err(unauthorized(why)) }
    }
}

/// Makes and checks tokens.
pub struct TokenKeys {
    signing: EncodingKey,
    own: DecodingKey,
    second: Option<DecodingKey>,
}

const NOT_EMPTY: &str = "a secret is never empty";

impl TokenKeys {
    pub fn new(secret: &str) -> TokenKeys {
        algorithms::install();
        TokenKeys {
            signing: EncodingKey::from_secret(secret.as_bytes()).expect(NOT_EMPTY),
            own: DecodingKey::from_secret(secret.as_bytes()).expect(NOT_EMPTY),
            second: None,
        }
    }

    pub(crate) fn also_taking(self, secret: Option<&str>) -> TokenKeys {
        let second = secret.map(|it| DecodingKey::from_secret(it.as_bytes()).expect(NOT_EMPTY));
        TokenKeys { second, ..self }
    }

    /// Makes a token. The role is a `wire::Role`, or anything that serializes as one.
    pub fn sign(&self, role: impl Serialize, subject: &str, lasts: Duration) -> String {
        self.sign_for(role, subject, None, lasts)
    }

    /// Makes a token. With a `player`, the token fits no other player who has that name.
    pub(crate) fn sign_for(
        &self,
        role: impl Serialize,
        subject: &str,
        player: Option<Id>,
        lasts: Duration,
    ) -> String {
        let now_ms = unix_ms();
        let exp = (now_ms / 1000).saturating_add(lasts.as_secs_f64().ceil() as u64);
        let mut claims = json!({
            "sub": subject,
            "role": role,
            "exp": exp.min(MAX_TIME_S as u64),
            // The fraction tells a token that follows a revocation at once from those before it.
            "iat": now_ms as f64 / 1000.0,
        });
        if let Some(player) = player {
            claims["orrery_player"] = player.to_string().into();
        }
        jsonwebtoken::encode(&Header::default(), &claims, &self.signing)
            .expect("HS256 takes any secret")
    }

    /// Checks everything about a token, except whether it has been revoked.
    pub(crate) fn check(&self, token: Option<&str>) -> Result<Claims> {
        let missing = || unauthorized("a token is needed; `orrery ctl token` makes one");
        let token = token.ok_or_else(missing)?.trim();
        let validation = validation(Algorithm::HS256, &["orrery"]);
        let decode = |key| jsonwebtoken::decode(token, key, &validation);
        let decoded = decode(&self.own).or_else(|error| match (error.kind(), &self.second) {
            (ErrorKind::InvalidSignature, Some(second)) => decode(second),
            _ => Err(error),
        });
        let claims: Claims = decoded.map_err(explain)?.claims;
        claims.checked(token)
    }
}

/// The checks that every token gets, whoever has signed it.
pub(super) fn validation(algorithm: Algorithm, audiences: &[impl ToString]) -> Validation {
    let mut validation = Validation::new(algorithm);
    validation.leeway = MAX_SKEW_S;
    validation.validate_nbf = true;
    validation.set_audience(audiences);
    validation
}

/// Returns the number that stands for a token in the store, or `None` if the text is not a JWT.
pub(crate) fn token_id(token: &str) -> Option<u64> {
    let token = token.trim();
    jsonwebtoken::decode_header(token).ok()?;
    let (signed, _signature) = token.rsplit_once('.')?;
    Some(fingerprint(signed))
}

fn too_early(claim: &str) -> Problem {
    unauthorized(&format!(
        "the token's `{claim}` is more than {MAX_SKEW_S} s ahead of this server's clock"
    ))
}

pub(super) fn explain(error: Error) -> Problem {
    match error.kind() {
        ErrorKind::ExpiredSignature => expired(),
        ErrorKind::ImmatureSignature => too_early("nbf"),
        ErrorKind::InvalidSignature | ErrorKind::InvalidAlgorithm => {
            unauthorized("the token is not signed with this galaxy's secret, by HS256")
        }
        ErrorKind::Json(error) => {
            unauthorized(&format!("the token's claims are not valid: {error}"))
        }
        _ => unauthorized(&format!("the token is not valid: {error}")),
    }
}

pub(crate) fn unauthorized(why: &str) -> Problem {
    problem(Code::Unauthorized, why)
}

pub(crate) fn expired() -> Problem {
    unauthorized("the token has expired")
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    pub(crate) fn now_s() -> f64 {
        unix_ms() as f64 / 1000.0
    }

    /// Checks a token of the pilot `ada` that has these claims too.
    pub(crate) fn check(more: Value) -> Result<Claims> {
        let token_keys = TokenKeys::new("secret");
        let mut claims = json!({"sub": "ada", "role": "pilot", "exp": now_s() + 100.0});
        claims.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let token = jsonwebtoken::encode(&Header::default(), &claims, &token_keys.signing).unwrap();
        token_keys.check(Some(&token))
    }

    #[test]
    fn a_fresh_token_is_taken_from_a_clock_that_is_a_little_ahead() {
        for ahead_s in [0.0, 0.9, 55.0] {
            assert!(check(json!({"nbf": now_s() + ahead_s, "iat": now_s() + ahead_s})).is_ok());
        }
    }

    #[test]
    fn claims_that_are_wrong_or_of_the_wrong_type_are_refused() {
        for (claims, cause) in [
            (json!({"nbf": now_s() + 120.0}), "ahead"),
            (json!({"iat": now_s() + 120.0}), "ahead"),
            (json!({"nbf": "99999999999"}), "nbf"),
            (json!({"aud": 5}), "aud"),
            (json!({"exp": now_s() - 1.0}), "expired"),
            (json!({"exp": now_s() * 1000.0}), "milliseconds"),
        ] {
            let message = check(claims).err().unwrap().message;
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn a_reused_name_takes_only_tokens_that_are_known_to_be_the_new_players() {
        let player = Id::root(7);
        let reused = Registration {
            player,
            name_reused_at_ms: Some(unix_ms() - 5000),
            went_back_at_ms: None,
        };
        let fits = |claims| check(claims).unwrap().check_player(&reused).is_ok();
        assert!(fits(json!({"iat": now_s()})));
        assert!(fits(json!({"orrery_player": player.to_string()})));
        assert!(!fits(json!({})));
        assert!(!fits(json!({"iat": now_s() - 10.0})));
        assert!(!fits(json!({"iat": now_s() * 1000.0})));
        assert!(!fits(json!({"iat": now_s(), "orrery_player": Id::root(6).to_string()})));
    }
}
