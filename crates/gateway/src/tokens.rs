//! JWTs, signed with HS256.

use std::time::Duration;

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{
    Algorithm, DecodingKey, EncodingKey, Header, Validation, get_current_timestamp,
};
use serde::{Deserialize, Serialize};

use crate::problem::{Result, problem};
use crate::reading::check_name;
use crate::wire::{Code, Role};

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Claims {
    pub sub: String,
    pub role: Role,
    /// In seconds since 1970. Some libraries write a fraction.
    pub exp: serde_json::Number,
}

impl Claims {
    pub fn time_left(&self) -> Duration {
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        Duration::from_secs_f64((self.exp.as_f64().unwrap_or(0.0) - now).clamp(0.0, 1e8))
    }
}

/// Makes and checks tokens.
pub struct Signet {
    signing: EncodingKey,
    own: DecodingKey,
    second: Option<DecodingKey>,
}

impl Signet {
    pub fn new(secret: &str) -> Signet {
        let secret = secret.as_bytes();
        let (signing, own) = (EncodingKey::from_secret(secret), DecodingKey::from_secret(secret));
        Signet { signing, own, second: None }
    }

    pub(crate) fn also_taking(self, secret: Option<&str>) -> Signet {
        Signet { second: secret.map(|it| DecodingKey::from_secret(it.as_bytes())), ..self }
    }

    /// The role is this crate's or the client's.
    pub fn sign(&self, role: impl Serialize, subject: &str, lasts: Duration) -> String {
        let exp = get_current_timestamp().saturating_add(lasts.as_secs_f64().ceil() as u64);
        let claims = serde_json::json!({"sub": subject, "role": role, "exp": exp});
        jsonwebtoken::encode(&Header::default(), &claims, &self.signing)
            .expect("HS256 takes any secret")
    }

    pub(crate) fn check(&self, token: Option<&str>) -> Result<Claims> {
        let refuse = |why: &str| problem(Code::Unauthorized, why);
        let token =
            token.ok_or_else(|| refuse("a token is needed; `orrery ctl token` makes one"))?;
        let mut validation = Validation::new(Algorithm::HS256);
        (validation.leeway, validation.validate_nbf) = (0, true);
        validation.set_audience(&["orrery"]);
        let decode = |key| jsonwebtoken::decode(token.trim(), key, &validation);
        let decoded = decode(&self.own).or_else(|error| match (error.kind(), &self.second) {
            (ErrorKind::InvalidSignature, Some(second)) => decode(second),
            _ => Err(error),
        });
        let claims: Claims = match decoded {
            Ok(token) => token.claims,
            Err(error) => {
                return Err(match error.kind() {
                    ErrorKind::ExpiredSignature => expired(),
                    ErrorKind::InvalidSignature | ErrorKind::InvalidAlgorithm => {
                        refuse("the token is not signed with this galaxy's secret, by HS256")
                    }
                    ErrorKind::Json(error) => {
                        refuse(&format!("the token's claims are not valid: {error}"))
                    }
                    _ => refuse(&format!("the token is not valid: {error}")),
                });
            }
        };
        check_name("sub", &claims.sub).map_err(|it| refuse(&it.message))?;
        if claims.time_left().is_zero() { Err(expired()) } else { Ok(claims) }
    }
}

pub(crate) fn expired() -> crate::wire::Problem {
    problem(Code::Unauthorized, "the token has expired")
}
