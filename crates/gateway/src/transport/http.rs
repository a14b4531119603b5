//! The HTTP API, under `/v1/`.

mod files;
mod guard;
mod metrics;
mod open;
mod schema;
mod socket;
mod tokens;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{FromRequestParts, Path, Query, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router};
pub(crate) use open::metrics_route;
use orrery_protocol::wire::{self, Code, MOST_BYTES, PlainCode, Problem, Role};
use orrery_store::StallKind;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::auth::principal::Principal;
use crate::auth::tokens::Claims;
use crate::parse::read;
use crate::problem::{Result, forbidden, not_found, problem, too_large};
use crate::state::shard_client::{ANSWER_TIMEOUT, unanswered};
use crate::transport::Server;
use crate::transport::http::schema::{QUERIES, QueryRoute};
use crate::transport::lobby::Visitor;
use crate::transport::session::HELLO_TIMEOUT;

/// After this long, a command that is durable is answered without its result.
const RESULT_DUE: Duration = Duration::from_secs(5);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CommandRequest {
    /// Names one sequence of commands. It may have up to 64 characters.
    client: String,
    /// This must be one more than the client's last sequence number. Send the same again if there
    /// is no answer.
    sequence: u64,
    command: wire::Command,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct LastSequence {
    /// The sequence number of the client's last durable command, or 0.
    last_sequence: u64,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct ClockSet {
    message: String,
}

pub(crate) fn router(server: &Arc<Server>) -> Router {
    let mut router = open::routes(&server.gateway.galaxy);
    if server.gateway.settings.metrics_listen.is_none() {
        router = router.merge(metrics_route());
    }
    for route in QUERIES {
        let handler = match route.kind {
            "status" => get(status),
            _ => get_as(move |server, principal, parts| query(route, server, principal, parts)),
        };
        // The address of a service may have a slash in it.
        router = router.route(&route.path.replace("{service}", "{*service}"), handler);
    }
    let unknown = async |State(server): State<Arc<Server>>, request: Request| {
        refuse(
            &server,
            not_found("route", &format!("{} {}", request.method(), request.uri().path())),
        )
    };
    router
        .route("/v1/socket", get(socket::upgrade))
        .route("/v1/clients/{client}", get_as(last_sequence))
        .route("/v1/commands", post_as(command))
        .route("/v1/tokens", post_as(tokens::sign))
        .route("/v1/revocations", post_as(tokens::revoke))
        .route("/v1/clock", post_as(clock))
        .fallback(unknown)
        .layer(axum::middleware::from_fn_with_state(server.clone(), guard::guard))
        .with_state(server.clone())
}

fn refuse(server: &Server, problem: Problem) -> Response {
    server.gateway.telemetry.metrics.refusals.inc();
    let status = match problem.code.into_plain() {
        PlainCode::Malformed | PlainCode::Other => StatusCode::BAD_REQUEST,
        PlainCode::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        PlainCode::Unauthorized => {
            return (
                StatusCode::UNAUTHORIZED,
                [(header::WWW_AUTHENTICATE, "Bearer")],
                Json(problem),
            )
                .into_response();
        }
        PlainCode::Forbidden | PlainCode::Banned | PlainCode::Kicked | PlainCode::Replaced => {
            StatusCode::FORBIDDEN
        }
        PlainCode::NotFound => StatusCode::NOT_FOUND,
        PlainCode::TooMany => {
            return (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, "1")], Json(problem))
                .into_response();
        }
        PlainCode::OutOfSequence | PlainCode::Conflict => StatusCode::CONFLICT,
        PlainCode::Forgotten | PlainCode::Pruned | PlainCode::WentBack => StatusCode::GONE,
        PlainCode::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        PlainCode::ServiceFailed => StatusCode::INTERNAL_SERVER_ERROR,
    };
    (status, Json(problem)).into_response()
}

fn bearer(headers: &HeaderMap) -> Option<String> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.to_owned())
}

/// Checks the request's token, and counts the request towards the limits while `handle` runs.
async fn serve<F>(
    server: &Server,
    parts: Parts,
    handle: impl FnOnce(Claims, SocketAddr, Parts) -> F,
) -> Response
where
    F: Future<Output = Result<Response>>,
{
    let work = async {
        let visitor: &Arc<Visitor> = parts.extensions.get().expect("each connection has one");
        let peer = visitor.peer;
        let claims = server.authenticate(bearer(&parts.headers).as_deref(), peer).await?;
        let _request = server.take_request(&claims, peer)?;
        let _admission = server.admit_visitor(&claims, visitor)?;
        handle(claims, peer, parts).await
    };
    let result = server.gateway.unless_gone_back(work).await.flatten();
    result.unwrap_or_else(|problem| refuse(server, problem))
}

fn get_as<F>(
    handle: impl Fn(Arc<Server>, Principal, Parts) -> F + Clone + Send + Sync + 'static,
) -> MethodRouter<Arc<Server>>
where
    F: Future<Output = Result<Response>> + Send,
{
    get(move |State(server): State<Arc<Server>>, parts: Parts| async move {
        let server = &server;
        let admit_and_handle = |claims: Claims, peer, parts| async move {
            handle(server.clone(), server.admit_principal(&claims, peer).await?, parts).await
        };
        serve(server, parts, admit_and_handle).await
    })
}

fn post_as<T, F>(handle: fn(Arc<Server>, Principal, HeaderMap, T) -> F) -> MethodRouter<Arc<Server>>
where
    T: DeserializeOwned + Send + 'static,
    F: Future<Output = Result<Response>> + Send + 'static,
{
    post(move |State(server): State<Arc<Server>>, request: Request| async move {
        let server = &server;
        let (parts, body) = request.into_parts();
        let admit_and_handle = |claims: Claims, peer, parts: Parts| async move {
            let principal = server.admit_principal(&claims, peer).await?;
            let bytes = timeout(HELLO_TIMEOUT, axum::body::to_bytes(body, MOST_BYTES)).await;
            let bytes = bytes.map_err(|_| problem(Code::Malformed, "the body did not come"))?;
            handle(
                server.clone(),
                principal,
                parts.headers,
                read(&bytes.map_err(|_| too_large())?)?,
            )
            .await
        };
        serve(server, parts, admit_and_handle).await
    })
}

/// Serves `/v1/status`. It must answer even when the galaxy does not, so it waits for no actor
/// while the galaxy stands still.
async fn status(State(server): State<Arc<Server>>, parts: Parts) -> Response {
    let server = &server;
    let answer = |claims: Claims, peer, _| async move {
        let is_responsive =
            server.gateway.stall().is_none_or(|stall| stall.kind == StallKind::Paused);
        if claims.role == Role::Pilot && is_responsive {
            server.admit_principal(&claims, peer).await?;
        } else {
            let allowed = server.auth.limits.of_token(&claims).take_message();
            allowed.inspect_err(|problem| server.log(peer).of(&claims.sub).refused(problem))?;
        }
        Ok(Json(server.gateway.status(claims.role)?).into_response())
    };
    serve(server, parts, answer).await
}

/// Returns the parameters from both the path and the query string.
async fn parameters(mut parts: Parts) -> Result<BTreeMap<String, String>> {
    let malformed = |why: String| problem(Code::Malformed, why);
    let Query(mut all): Query<BTreeMap<_, _>> =
        Query::try_from_uri(&parts.uri).map_err(|it| malformed(it.body_text()))?;
    let path = Path::<BTreeMap<String, String>>::from_request_parts(&mut parts, &()).await;
    all.extend(path.map_err(|it| malformed(it.body_text()))?.0);
    Ok(all)
}

async fn query(
    route: &QueryRoute,
    server: Arc<Server>,
    principal: Principal,
    parts: Parts,
) -> Result<Response> {
    let mut fields = parameters(parts).await?;
    fields.insert("type".into(), route.kind.into());
    let query = match route.is_paged().then(|| fields.remove("from")).flatten() {
        Some(from) => json!({"type": "page", "query": fields, "from": from}),
        None if route.kind == "service" => {
            // A service's query is JSON, where every other parameter is text.
            let query =
                fields.remove("query").map_or(Ok(Value::Null), |it| serde_json::from_str(&it));
            let mut fields = json!(fields);
            fields["query"] = query.map_err(|error| {
                problem(Code::Malformed, format!("`query` is not JSON: {error}"))
            })?;
            fields
        }
        None => json!(fields),
    };
    let query = read(query.to_string().as_bytes())?;
    let answer = principal.answer(query, &server.feeds.event_log).await?;
    Ok(Json(answer).into_response())
}

async fn last_sequence(_: Arc<Server>, principal: Principal, parts: Parts) -> Result<Response> {
    let client = principal.client(&parameters(parts).await?["client"])?;
    Ok(Json(LastSequence {
        last_sequence: principal.gateway.shard_client.last_sequence(client).await?,
    })
    .into_response())
}

async fn command(
    _: Arc<Server>,
    principal: Principal,
    headers: HeaderMap,
    CommandRequest { client, sequence, mut command }: CommandRequest,
) -> Result<Response> {
    if let wire::Command::Call { traceparent: traceparent @ None, .. } = &mut command {
        *traceparent = headers.get("traceparent").and_then(|it| it.to_str().ok()).map(String::from);
    }
    let (mut submitted, _) = principal.submit(principal.client(&client)?, sequence, command)?;
    let ack =
        timeout(ANSWER_TIMEOUT, submitted.acknowledged(None)).await.map_err(|_| unanswered())??;
    Ok(match timeout(RESULT_DUE, submitted.outcome(ack.clone())).await {
        Ok(outcome) => Json(outcome?).into_response(),
        Err(_) => (StatusCode::ACCEPTED, Json(ack)).into_response(),
    })
}

async fn clock(
    server: Arc<Server>,
    principal: Principal,
    _: HeaderMap,
    clock: wire::Clock,
) -> Result<Response> {
    if principal.role != Role::Operator {
        return forbidden("only an operator sets the clock");
    }
    Ok(Json(ClockSet { message: server.gateway.set_clock(clock).await? }).into_response())
}
