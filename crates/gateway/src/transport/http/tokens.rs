//! The routes by which a backend makes tokens, and revokes them.
//!
//! Neither route touches operators' tokens. Otherwise a stolen one could renew itself for ever, and
//! lock the other operators out.

use std::sync::Arc;
use std::time::Duration;

use axum::Json;
use axum::http::HeaderMap;
use axum::response::{IntoResponse, Response};
use orrery_protocol::wire::{Code, Role};
use orrery_store::Revocation;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::auth::principal::Principal;
use crate::auth::revocations::revocation_of_subject;
use crate::parse::check_name;
use crate::problem::{Result, forbidden, problem};
use crate::transport::Server;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TokenRequest {
    role: Role,
    /// For a pilot, the player's name.
    subject: String,
    /// How many seconds the token lasts. The default is an hour.
    seconds: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Token {
    token: String,
}

/// Give either one `token`, or a `role` and a `subject` to revoke all their tokens so far.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct RevocationRequest {
    token: Option<String>,
    role: Option<Role>,
    subject: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Revoked {}

pub(super) async fn sign(
    server: Arc<Server>,
    principal: Principal,
    _: HeaderMap,
    request: TokenRequest,
) -> Result<Response> {
    let TokenRequest { role, subject, seconds } = request;
    if principal.role != Role::Operator || role == Role::Operator {
        return forbidden("an operator makes tokens, for pilots and observers");
    }
    check_name("subject", &subject)?;
    let player = match role {
        Role::Pilot => principal.gateway.registration(&subject).await?.map(|it| it.player),
        _ => None,
    };
    let lasts = Duration::from_secs(seconds.unwrap_or(3600).into());
    let token = server.auth.token_keys.sign_for(role, &subject, player, lasts);
    Ok(Json(Token { token }).into_response())
}

pub(super) async fn revoke(
    server: Arc<Server>,
    principal: Principal,
    _: HeaderMap,
    request: RevocationRequest,
) -> Result<Response> {
    const RULE: &str =
        "an operator revokes the tokens of pilots and observers; `orrery ctl revoke` revokes any";
    if principal.role != Role::Operator {
        return forbidden(RULE);
    }
    let (role, revocation) = match request {
        RevocationRequest { token: Some(token), role: None, subject: None } => {
            let claims = server.auth.check_token(Some(&token)).await;
            let claims = claims.map_err(|it| problem(Code::Malformed, format!("`token`: {it}")))?;
            (claims.role, Revocation::Token(claims.token_id))
        }
        RevocationRequest { token: None, role: Some(role), subject: Some(subject) } => {
            check_name("subject", &subject)?;
            (role, revocation_of_subject(role, &subject))
        }
        _ => {
            return Err(problem(
                Code::Malformed,
                "give either a `token`, or a `role` and a `subject`",
            ));
        }
    };
    if role == Role::Operator {
        return forbidden(RULE);
    }
    principal.gateway.store.revoke(revocation).await?;
    Ok(Json(Revoked {}).into_response())
}
