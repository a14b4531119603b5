//! What needs no token: the viewer, the API's description, and the probes.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use axum::{Json, Router};

use crate::gateway::Gateway;
use crate::{metrics, schema};

macro_rules! scripts {
    ($($name:literal),*) => {
        [$((concat!("/viewer/", $name), "text/javascript; charset=utf-8", include_str!(concat!("../../viewer/", $name)))),*]
    };
}

pub(super) fn routes() -> Router<Arc<Gateway>> {
    let page = [
        ("/", "text/html; charset=utf-8", include_str!("../../viewer/index.html")),
        ("/viewer/style.css", "text/css; charset=utf-8", include_str!("../../viewer/style.css")),
    ];
    let scripts = scripts!(
        "main.js",
        "line.js",
        "dom.js",
        "camera.js",
        "galaxy.js",
        "zone.js",
        "ship.js",
        "chronology.js",
        "helm.js"
    );
    let serve = |router: Router<_>, (path, kind, text)| {
        router.route(path, get(async move || ([(CONTENT_TYPE, kind)], text)))
    };
    page.into_iter()
        .chain(scripts)
        .fold(Router::new(), serve)
        .route("/openapi.json", get(async || Json(schema::open_api())))
        .route("/schema.json", get(async || Json(schema::messages())))
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(readiness))
        .route(
            "/metrics",
            get(async |State(it): State<Arc<Gateway>>| {
                ([(CONTENT_TYPE, "text/plain; version=0.0.4")], metrics::render(&it))
            }),
        )
}

async fn readiness(State(gateway): State<Arc<Gateway>>) -> (StatusCode, &'static str) {
    if gateway.is_ready() {
        (StatusCode::OK, "ok\n")
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, "not ready\n")
    }
}
