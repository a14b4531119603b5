//! The HTTP API, under `/v1/`.

mod guard;
mod open;
mod socket;
pub(crate) mod tokens;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{FromRequestParts, Path, Query, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Json, Router};
pub(crate) use open::metrics_route;
use orrery_store::StallKind;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tokio::time::timeout;

use crate::gateway::Gateway;
use crate::lobby::Visitor;
use crate::parse::read;
use crate::principal::{Principal, forbidden};
use crate::problem::{Result, not_found, problem, too_large};
use crate::schema::{QUERIES, QueryRoute};
use crate::session::HELLO_DUE;
use crate::shard_client::{PATIENCE, unanswered};
use crate::tokens::Claims;
use crate::wire::{self, Code, MOST_BYTES, Problem, Role};

/// After this a command that is durable is answered without its result.
const RESULT_DUE: Duration = Duration::from_secs(5);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct CommandRequest {
    /// Names one sequence of commands. Up to 64 characters.
    client: String,
    /// One more than the client's last. Send the same again if there is no answer.
    sequence: u64,
    command: wire::Command,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct LastSequence {
    /// Of the client's last durable command, or 0.
    last_sequence: u64,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct ClockSet {
    message: String,
}

pub(crate) fn router(gateway: &Arc<Gateway>) -> Router {
    let mut router = open::routes();
    if gateway.settings.metrics_listen.is_none() {
        router = router.merge(metrics_route());
    }
    for route in QUERIES {
        let handler = match route.kind {
            "status" => get(status),
            _ => get_as(move |principal, parts| query(route, principal, parts)),
        };
        router = router.route(route.path, handler);
    }
    let unknown = async |State(it): State<Arc<Gateway>>, request: Request| {
        refuse(&it, not_found("route", &format!("{} {}", request.method(), request.uri().path())))
    };
    router
        .route("/v1/socket", get(socket::upgrade))
        .route("/v1/clients/{client}", get_as(last_sequence))
        .route("/v1/commands", post_as(command))
        .route("/v1/tokens", post_as(tokens::sign))
        .route("/v1/revocations", post_as(tokens::revoke))
        .route("/v1/clock", post_as(clock))
        .fallback(unknown)
        .layer(axum::middleware::from_fn_with_state(gateway.clone(), guard::guard))
        .with_state(gateway.clone())
}

fn refuse(gateway: &Gateway, problem: Problem) -> Response {
    gateway.telemetry.metrics.refusals.inc();
    let status = match problem.code {
        Code::Malformed | Code::Other => StatusCode::BAD_REQUEST,
        Code::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
        Code::Unauthorized => {
            return (
                StatusCode::UNAUTHORIZED,
                [(header::WWW_AUTHENTICATE, "Bearer")],
                Json(problem),
            )
                .into_response();
        }
        Code::Forbidden | Code::Banned | Code::Kicked | Code::Replaced => StatusCode::FORBIDDEN,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::TooMany => {
            return (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, "1")], Json(problem))
                .into_response();
        }
        Code::OutOfSequence | Code::Conflict => StatusCode::CONFLICT,
        Code::Forgotten | Code::Pruned | Code::WentBack => StatusCode::GONE,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
    };
    (status, Json(problem)).into_response()
}

fn bearer(headers: &HeaderMap) -> Option<String> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.to_owned())
}

/// Checks the request's token, and counts the request towards the limits while `handle` runs.
async fn serve<F>(
    gateway: &Gateway,
    parts: Parts,
    handle: impl FnOnce(Claims, Parts) -> F,
) -> Response
where
    F: Future<Output = Result<Response>>,
{
    let work = async {
        let claims = gateway.authenticate(bearer(&parts.headers).as_deref()).await?;
        let _request = gateway.limits.of_token(&claims).take_request()?;
        let visitor: &Arc<Visitor> = parts.extensions.get().expect("each connection has one");
        let _admission = visitor.admit()?;
        handle(claims, parts).await
    };
    let result = gateway.unless_gone_back(work).await.flatten();
    result.unwrap_or_else(|problem| refuse(gateway, problem))
}

fn get_as<F>(
    handle: impl Fn(Principal, Parts) -> F + Clone + Send + Sync + 'static,
) -> MethodRouter<Arc<Gateway>>
where
    F: Future<Output = Result<Response>> + Send,
{
    get(move |State(gateway): State<Arc<Gateway>>, parts: Parts| async move {
        let gateway = &gateway;
        let admit_and_handle = |claims: Claims, parts| async move {
            handle(Principal::admit(gateway, &claims).await?, parts).await
        };
        serve(gateway, parts, admit_and_handle).await
    })
}

fn post_as<T, F>(handle: fn(Principal, T) -> F) -> MethodRouter<Arc<Gateway>>
where
    T: DeserializeOwned + Send + 'static,
    F: Future<Output = Result<Response>> + Send + 'static,
{
    post(move |State(gateway): State<Arc<Gateway>>, request: Request| async move {
        let gateway = &gateway;
        let (parts, body) = request.into_parts();
        let admit_and_handle = |claims: Claims, _| async move {
            let principal = Principal::admit(gateway, &claims).await?;
            let bytes = timeout(HELLO_DUE, axum::body::to_bytes(body, MOST_BYTES)).await;
            let bytes = bytes.map_err(|_| problem(Code::Malformed, "the body did not come"))?;
            handle(principal, read(&bytes.map_err(|_| too_large())?)?).await
        };
        serve(gateway, parts, admit_and_handle).await
    })
}

/// It must answer when the galaxy does not, so it waits for no actor while that stands still.
async fn status(State(gateway): State<Arc<Gateway>>, parts: Parts) -> Response {
    let gateway = &gateway;
    let answer = |claims: Claims, _| async move {
        let is_responsive = gateway.stall().is_none_or(|stall| stall.kind == StallKind::Paused);
        if claims.role == Role::Pilot && is_responsive {
            Principal::admit(gateway, &claims).await?;
        } else {
            gateway.limits.of_token(&claims).take_message()?;
        }
        Ok(Json(gateway.status(claims.role)?).into_response())
    };
    serve(gateway, parts, answer).await
}

/// Those of the path and those after it.
async fn parameters(mut parts: Parts) -> Result<BTreeMap<String, String>> {
    let malformed = |why: String| problem(Code::Malformed, why);
    let Query(mut all): Query<BTreeMap<_, _>> =
        Query::try_from_uri(&parts.uri).map_err(|it| malformed(it.body_text()))?;
    let path = Path::<BTreeMap<String, String>>::from_request_parts(&mut parts, &()).await;
    all.extend(path.map_err(|it| malformed(it.body_text()))?.0);
    Ok(all)
}

async fn query(route: &QueryRoute, principal: Principal, parts: Parts) -> Result<Response> {
    let mut fields = parameters(parts).await?;
    fields.insert("type".into(), route.kind.into());
    let query = match route.is_paged().then(|| fields.remove("from")).flatten() {
        Some(from) => json!({"type": "page", "query": fields, "from": from}),
        None => json!(fields),
    };
    Ok(Json(principal.answer(read(query.to_string().as_bytes())?).await?).into_response())
}

async fn last_sequence(principal: Principal, parts: Parts) -> Result<Response> {
    let client = principal.client(&parameters(parts).await?["client"])?;
    Ok(Json(LastSequence {
        last_sequence: principal.gateway.shard_client.last_sequence(client).await?,
    })
    .into_response())
}

async fn command(
    principal: Principal,
    CommandRequest { client, sequence, command }: CommandRequest,
) -> Result<Response> {
    let (mut submitted, _) = principal.submit(principal.client(&client)?, sequence, &command)?;
    let ack = timeout(PATIENCE, submitted.acknowledged(None)).await.map_err(|_| unanswered())??;
    Ok(match timeout(RESULT_DUE, submitted.outcome(ack.clone())).await {
        Ok(outcome) => Json(outcome?).into_response(),
        Err(_) => (StatusCode::ACCEPTED, Json(ack)).into_response(),
    })
}

async fn clock(principal: Principal, clock: wire::Clock) -> Result<Response> {
    if principal.role != Role::Operator {
        return forbidden("only an operator sets the clock");
    }
    Ok(Json(ClockSet { message: principal.gateway.set_clock(clock).await? }).into_response())
}
