//! What every request passes first: a page from elsewhere gets nothing, unless its origin is allowed.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::*;
use axum::http::uri::Authority;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::refuse;
use crate::Settings;
use crate::doors::Admission;
use crate::gateway::Gateway;
use crate::problem::{Result, problem};
use crate::reader::forbidden;
use crate::wire::Code;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; frame-ancestors 'none'";

pub(super) async fn guard(
    State(gateway): State<Arc<Gateway>>,
    request: Request,
    next: Next,
) -> Response {
    let is_admitted = request.extensions().get::<Admission>().is_some_and(|it| it.0.is_some());
    let allowed = allowed_origin(request.headers(), &gateway.settings);
    let mut response = match &allowed {
        Err(problem) => refuse(&gateway, problem.clone()),
        _ if request.method() == Method::OPTIONS => StatusCode::NO_CONTENT.into_response(),
        _ if !is_admitted && request.uri().path().starts_with("/v1/") => refuse(
            &gateway,
            problem(
                Code::TooMany,
                format!("this shard takes {} connections", gateway.settings.most_connections),
            ),
        ),
        _ => next.run(request).await,
    };
    let headers = response.headers_mut();
    let always = [
        (CONTENT_SECURITY_POLICY, POLICY),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (CACHE_CONTROL, "no-store"),
        (VARY, "Origin"),
    ];
    headers.extend(always.map(|(name, value)| (name, HeaderValue::from_static(value))));
    if let Ok(Some(origin)) = allowed {
        headers.insert(ACCESS_CONTROL_ALLOW_ORIGIN, origin);
        headers.insert(
            ACCESS_CONTROL_ALLOW_HEADERS,
            HeaderValue::from_static("authorization, content-type"),
        );
    }
    response
}

/// The request's origin, if it is another that the settings allow.
fn allowed_origin(headers: &HeaderMap, settings: &Settings) -> Result<Option<HeaderValue>> {
    let host = headers.get(HOST).and_then(|it| it.to_str().ok()).unwrap_or("localhost");
    let is_allowed = |origin: &str| {
        settings.origins.iter().any(|it| it == "*" || it.eq_ignore_ascii_case(origin))
    };
    // A name of somebody else's can be pointed at loopback, and would then be its own origin.
    if settings.listen.ip().is_loopback()
        && !is_loopback(host)
        && !["http", "https"].iter().any(|it| is_allowed(&format!("{it}://{host}")))
    {
        return forbidden(
            "this server is on loopback, and answers only to a loopback name; see --allow-origin",
        );
    }
    let Some(origin) = headers.get(ORIGIN) else { return Ok(None) };
    match origin.to_str().unwrap_or_default() {
        text if text.split_once("://").is_some_and(|it| it.1.eq_ignore_ascii_case(host)) => {
            Ok(None)
        }
        text if is_allowed(text) => Ok(Some(origin.clone())),
        _ => forbidden("pages of this origin are not allowed; see --allow-origin"),
    }
}

fn is_loopback(host: &str) -> bool {
    host.parse::<Authority>().is_ok_and(|it| {
        it.host().eq_ignore_ascii_case("localhost")
            || it.host().trim_matches(['[', ']']).parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
    })
}
