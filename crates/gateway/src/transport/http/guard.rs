//! What every request passes first: a page from elsewhere gets nothing, unless its origin is
//! allowed.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::*;
use axum::http::uri::Authority;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::refuse;
use crate::problem::{Result, forbidden};
use crate::settings::GatewaySettings;
use crate::transport::Server;
use crate::util::is_loopback;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; frame-ancestors 'none'";

pub(super) async fn guard(
    State(server): State<Arc<Server>>,
    request: Request,
    next: Next,
) -> Response {
    let allowed = allowed_origin(request.headers(), &server.gateway.settings);
    let mut response = match &allowed {
        Err(problem) => refuse(&server, problem.clone()),
        _ if request.method() == Method::OPTIONS => StatusCode::NO_CONTENT.into_response(),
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
            HeaderValue::from_static(
                "authorization, content-type, traceparent, tracestate, baggage",
            ),
        );
        headers.insert(ACCESS_CONTROL_MAX_AGE, HeaderValue::from_static("7200"));
    }
    response
}

/// Returns the request's origin if it is a foreign one that the settings allow, and refuses any
/// other foreign origin.
fn allowed_origin(headers: &HeaderMap, settings: &GatewaySettings) -> Result<Option<HeaderValue>> {
    let host = headers.get(HOST).and_then(|it| it.to_str().ok()).unwrap_or("localhost");
    let is_allowed = |origin: &str| {
        settings.origins.iter().any(|it| it == "*" || it.eq_ignore_ascii_case(origin))
    };
    // Anybody can point a domain name at loopback, and a page from that name would then count as
    // the gateway's own origin.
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
        text if is_allowed(text) => Ok(Some(origin.clone())),
        text if is_own_origin(text, host) => Ok(None),
        _ => forbidden("pages of this origin are not allowed; see --allow-origin"),
    }
}

/// Some WebSocket libraries make up an origin from the URL, and leave out its scheme or its port.
fn is_own_origin(origin: &str, host: &str) -> bool {
    let given = origin.split_once("://").map_or(origin, |(_, authority)| authority);
    let is_host_alone = |host: Authority| given.eq_ignore_ascii_case(host.host());
    given.eq_ignore_ascii_case(host) || host.parse().is_ok_and(is_host_alone)
}
