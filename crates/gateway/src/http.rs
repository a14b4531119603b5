//! The HTTP API, under `/v1/`.

mod guard;
mod open;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::ws::rejection::WebSocketUpgradeRejection;
use axum::extract::ws::{Message, WebSocketUpgrade};
use axum::extract::{FromRequestParts, Path, Query, Request, State};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get, post};
use axum::{Extension, Json, Router};
use futures_util::{SinkExt, StreamExt};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::time::timeout;

use crate::doors::Admission;
use crate::gateway::Gateway;
use crate::hub::{PATIENCE, unanswered};
use crate::problem::{Result, not_found, problem, too_large};
use crate::reader::{Reader, forbidden};
use crate::reading::{check_name, read};
use crate::schema::QUERIES;
use crate::session::{HELLO_DUE, converse};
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

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct TokenRequest {
    role: Role,
    /// For a pilot, the player's name.
    subject: String,
    /// How long it lasts, if not an hour.
    seconds: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Token {
    token: String,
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
    let queries = QUERIES.iter().fold(open::routes(), |router, it| {
        router.route(it.path, get_as(|reader, parts| query(it.kind, reader, parts)))
    });
    let unknown = async |State(it): State<Arc<Gateway>>, request: Request| {
        refuse(&it, not_found("route", &format!("{} {}", request.method(), request.uri().path())))
    };
    queries
        .route("/v1/socket", get(socket))
        .route("/v1/clients/{client}", get_as(last_sequence))
        .route("/v1/commands", post_as(command))
        .route("/v1/tokens", post_as(token))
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
        Code::Forbidden | Code::Banned | Code::Kicked => StatusCode::FORBIDDEN,
        Code::NotFound => StatusCode::NOT_FOUND,
        Code::TooMany => {
            return (StatusCode::TOO_MANY_REQUESTS, [(header::RETRY_AFTER, "1")], Json(problem))
                .into_response();
        }
        Code::OutOfSequence | Code::Conflict => StatusCode::CONFLICT,
        Code::Forgotten | Code::Pruned => StatusCode::GONE,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
    };
    (status, Json(problem)).into_response()
}

fn bearer(headers: &HeaderMap) -> Option<String> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.to_owned())
}

async fn admit(gateway: &Arc<Gateway>, headers: &HeaderMap) -> Result<Reader> {
    Reader::admit(gateway, &gateway.signet.check(bearer(headers).as_deref())?).await
}

fn get_as<F>(
    handle: impl Fn(Reader, Parts) -> F + Clone + Send + Sync + 'static,
) -> MethodRouter<Arc<Gateway>>
where
    F: Future<Output = Result<Response>> + Send,
{
    get(move |State(gateway): State<Arc<Gateway>>, parts: Parts| async move {
        let result = async { handle(admit(&gateway, &parts.headers).await?, parts).await };
        result.await.unwrap_or_else(|problem| refuse(&gateway, problem))
    })
}

fn post_as<T, F>(handle: fn(Reader, T) -> F) -> MethodRouter<Arc<Gateway>>
where
    T: DeserializeOwned + Send + 'static,
    F: Future<Output = Result<Response>> + Send + 'static,
{
    post(move |State(gateway): State<Arc<Gateway>>, request: Request| async move {
        let (parts, body) = request.into_parts();
        let result = async {
            let reader = admit(&gateway, &parts.headers).await?;
            let bytes = timeout(HELLO_DUE, axum::body::to_bytes(body, MOST_BYTES)).await;
            let body = read(
                &bytes
                    .map_err(|_| problem(Code::Malformed, "the body did not come"))?
                    .map_err(|_| too_large())?,
            )?;
            handle(reader, body).await
        };
        result.await.unwrap_or_else(|problem| refuse(&gateway, problem))
    })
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

async fn query(kind: &'static str, reader: Reader, parts: Parts) -> Result<Response> {
    let mut fields = parameters(parts).await?;
    fields.insert("type".into(), kind.into());
    let query = read(&serde_json::to_vec(&fields).expect("they are all text"))?;
    Ok(Json(reader.answer(query).await?).into_response())
}

async fn last_sequence(reader: Reader, parts: Parts) -> Result<Response> {
    let client = reader.client(&parameters(parts).await?["client"])?;
    Ok(Json(LastSequence { last_sequence: reader.gateway.hub.last_sequence(client).await? })
        .into_response())
}

async fn command(
    reader: Reader,
    CommandRequest { client, sequence, command }: CommandRequest,
) -> Result<Response> {
    let (mut submitted, _) = reader.submit(reader.client(&client)?, sequence, &command)?;
    let ack = timeout(PATIENCE, submitted.acknowledged(None)).await.map_err(|_| unanswered())??;
    Ok(match timeout(RESULT_DUE, submitted.outcome(ack.clone())).await {
        Ok(outcome) => Json(outcome?).into_response(),
        Err(_) => (StatusCode::ACCEPTED, Json(ack)).into_response(),
    })
}

async fn token(
    reader: Reader,
    TokenRequest { role, subject, seconds }: TokenRequest,
) -> Result<Response> {
    // Or else an operator's token would never expire.
    if reader.role != Role::Operator || role == Role::Operator {
        return forbidden("an operator makes tokens, for pilots and observers");
    }
    check_name("subject", &subject)?;
    let token = reader.gateway.signet.sign(
        role,
        &subject,
        Duration::from_secs(seconds.unwrap_or(3600).into()),
    );
    Ok(Json(Token { token }).into_response())
}

async fn clock(reader: Reader, clock: wire::Clock) -> Result<Response> {
    if reader.role != Role::Operator {
        return forbidden("only an operator sets the clock");
    }
    Ok(Json(ClockSet { message: reader.gateway.set_clock(clock).await? }).into_response())
}

async fn socket(
    State(gateway): State<Arc<Gateway>>,
    Extension(admission): Extension<Admission>,
    headers: HeaderMap,
    upgrade: std::result::Result<WebSocketUpgrade, WebSocketUpgradeRejection>,
) -> Response {
    // Past this the connection ends. Short of it, only the message is refused.
    const HOPELESS: usize = 4 * MOST_BYTES;
    let Ok(upgrade) = upgrade else {
        return refuse(&gateway, problem(Code::Malformed, "this route is for a WebSocket"));
    };
    let upgrade = upgrade
        .read_buffer_size(1024)
        .write_buffer_size(8192)
        .max_message_size(HOPELESS)
        .max_frame_size(HOPELESS);
    upgrade.on_upgrade(async move |socket| {
        let (pipe, inlet) = socket.split();
        let inlet = inlet.filter_map(async |message| match message {
            Ok(message @ (Message::Text(_) | Message::Binary(_))) => {
                Some(Ok(message.into_data().into()))
            }
            Ok(_) => None,
            Err(error) if error.to_string().contains("too long") => Some(Err(too_large())),
            Err(error) => Some(Err(problem(Code::Malformed, error))),
        });
        let pipe = pipe
            .sink_map_err(drop)
            .with(|text: String| std::future::ready(Ok(Message::text(text))));
        converse(gateway, bearer(&headers), inlet.fuse().boxed(), Box::pin(pipe)).await;
        drop(admission);
    })
}
