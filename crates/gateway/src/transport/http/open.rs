//! What needs no token: the viewer, the API's description, and the probes.

use std::sync::{Arc, LazyLock};

use axum::Router;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderName, StatusCode};
use axum::routing::get;

use super::{metrics, schema};
use crate::transport::Server;

const JSON: [(HeaderName, &str); 1] = [(CONTENT_TYPE, "application/json")];

static OPEN_API: LazyLock<String> = LazyLock::new(|| schema::open_api().to_string());
static MESSAGES: LazyLock<String> = LazyLock::new(|| schema::messages().to_string());

macro_rules! scripts {
    ($($name:literal),*) => {
        [$((concat!("/viewer/", $name), "text/javascript; charset=utf-8", include_str!(concat!("../../../viewer/", $name)))),*]
    };
}

pub(super) fn routes() -> Router<Arc<Server>> {
    let page = [
        ("/", "text/html; charset=utf-8", include_str!("../../../viewer/index.html")),
        ("/viewer/style.css", "text/css; charset=utf-8", include_str!("../../../viewer/style.css")),
    ];
    let scripts = scripts!(
        "main.js",
        "line.js",
        "dom.js",
        "camera.js",
        "galaxy.js",
        "zone.js",
        "effects.js",
        "ship.js",
        "event_log.js",
        "helm.js"
    );
    let mut router = Router::new();
    for (path, content_type, text) in page.into_iter().chain(scripts) {
        router = router.route(path, get(async move || ([(CONTENT_TYPE, content_type)], text)));
    }
    router
        .route("/openapi.json", get(async || (JSON, OPEN_API.as_str())))
        .route("/schema.json", get(async || (JSON, MESSAGES.as_str())))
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
