//! The viewer and the TypeScript client, which are compiled into the program.

use axum::Router;
use axum::http::header::CONTENT_TYPE;
use axum::response::Html;
use axum::routing::get;

/// Pairs each file's route with its text. `client` is a link to the TypeScript client's build.
macro_rules! files {
    ($($path:literal,)*) => {
        &[$((concat!("/", $path), include_str!(concat!("../../../", $path)))),*]
    };
}

const FILES: &[(&str, &str)] = files![
    "client/bits.js",
    "client/client.js",
    "client/commands.js",
    "client/decoder.js",
    "client/errors.js",
    "client/flight.js",
    "client/index.js",
    "client/json.js",
    "client/link.js",
    "client/pilot.js",
    "client/playback.js",
    "client/prediction.js",
    "client/reads.js",
    "client/scene.js",
    "client/tokens.js",
    "client/track.js",
    "viewer/camera.js",
    "viewer/console/console.css",
    "viewer/console/console.js",
    "viewer/console/event_log.js",
    "viewer/console/inside.js",
    "viewer/dom.js",
    "viewer/galaxy.js",
    "viewer/game/banner.js",
    "viewer/game/chart.js",
    "viewer/game/equipment.js",
    "viewer/game/game.css",
    "viewer/game/game.js",
    "viewer/game/helm.js",
    "viewer/game/hud.js",
    "viewer/game/jobs.js",
    "viewer/game/markers.js",
    "viewer/game/news.js",
    "viewer/game/parts.js",
    "viewer/game/player.js",
    "viewer/game/station.js",
    "viewer/main.js",
    "viewer/reasons.js",
    "viewer/session.js",
    "viewer/space/craft.js",
    "viewer/space/dice.js",
    "viewer/space/effects.js",
    "viewer/space/scenery.js",
    "viewer/space/sky.js",
    "viewer/space/space.js",
    "viewer/style.css",
];

pub(super) fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let mut router =
        Router::new().route("/", get(Html(include_str!("../../../viewer/index.html"))));
    for &(path, text) in FILES {
        let is_style = path.ends_with(".css");
        let kind =
            if is_style { "text/css; charset=utf-8" } else { "text/javascript; charset=utf-8" };
        router = router.route(path, get(([(CONTENT_TYPE, kind)], text)));
    }
    router
}
