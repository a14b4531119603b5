//! What needs no token: the viewer, the API's description, and the probes.

use std::fmt::Write;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use axum::{Json, Router};

use crate::gateway::Gateway;
use crate::schema;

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
                ([(CONTENT_TYPE, "text/plain; version=0.0.4")], metrics(&it))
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

fn metrics(gateway: &Gateway) -> String {
    let (meters, open) = (
        &gateway.meters,
        gateway.settings.most_connections - gateway.connections.available_permits(),
    );
    let figures = [
        (
            "tick",
            "The first tick whose events are not yet stored.",
            gateway.chronicle.latest().map_or(0, |it| it.chronicled.until.0),
        ),
        ("connections", "Open connections of clients to this shard.", open as u64),
        ("players", "Players connected to this shard.", gateway.roll.players().len() as u64),
        ("commands_total", "Commands sent on to the journal.", meters.commands.load(Relaxed)),
        ("refusals_total", "Errors sent to clients.", meters.refusals.load(Relaxed)),
        (
            "sent_bytes_total",
            "Bytes of messages sent over sockets.",
            meters.bytes_sent.load(Relaxed),
        ),
    ];
    figures.iter().fold(String::new(), |mut text, (name, help, value)| {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        let _ = writeln!(
            text,
            "# HELP orrery_{name} {help}\n# TYPE orrery_{name} {kind}\norrery_{name} {value}"
        );
        text
    })
}
