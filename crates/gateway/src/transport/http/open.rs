//! What needs no token: the viewer, the API's description, and the probes.

use std::sync::{Arc, OnceLock};

use axum::Router;
use axum::body::Bytes;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderName, StatusCode};
use axum::routing::{MethodRouter, get};
use orrery_galaxy::{Galaxy, ServiceCatalog};
use serde_json::Value;

use super::{files, metrics, schema};
use crate::transport::Server;

const JSON: [(HeaderName, &str); 1] = [(CONTENT_TYPE, "application/json")];

pub(super) fn routes(galaxy: &Galaxy) -> Router<Arc<Server>> {
    files::routes()
        .route("/openapi.json", document(galaxy, schema::open_api))
        .route("/schema.json", document(galaxy, schema::messages))
        .route("/healthz", get(async || "ok\n"))
        .route(
            "/readyz",
            get(async |State(server): State<Arc<Server>>| readiness(server.gateway.is_ready())),
        )
        .route(
            "/readyz/rollout",
            get(async |State(server): State<Arc<Server>>| {
                readiness(server.gateway.is_ready_for_rollout())
            }),
        )
}

/// Serves a description of the API, which is made when it is first asked for.
fn document(galaxy: &Galaxy, describe: fn(&ServiceCatalog) -> Value) -> MethodRouter<Arc<Server>> {
    let galaxy = galaxy.clone();
    let text = Arc::new(OnceLock::new());
    get(async move || {
        let text = text.get_or_init(|| Bytes::from(describe(galaxy.services()).to_string()));
        (JSON, text.clone())
    })
}

pub(crate) fn metrics_route() -> Router<Arc<Server>> {
    let render = async |State(server): State<Arc<Server>>| {
        ([(CONTENT_TYPE, "text/plain; version=0.0.4")], metrics::render(&server))
    };
    Router::new().route("/metrics", get(render))
}

fn readiness(is_ready: bool) -> (StatusCode, &'static str) {
    if is_ready {
        (StatusCode::OK, "ok\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "not ready\n")
    }
}
