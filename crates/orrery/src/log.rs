//! Standard error, as text or as JSON lines.

use std::io::{self, Write};
use std::sync::OnceLock;

use tracing::{Dispatch, dispatcher};

use crate::arguments::LogFormat;

/// Not the global subscriber, which is for a program that embeds the server to set.
static JSON: OnceLock<Dispatch> = OnceLock::new();

pub(crate) fn choose(format: LogFormat) {
    if format == LogFormat::Json {
        let lines = tracing_subscriber::fmt().json().flatten_event(true).with_target(false);
        JSON.get_or_init(|| lines.log_internal_errors(false).with_writer(io::stderr).into());
    }
}

pub(crate) fn is_json() -> bool {
    JSON.get().is_some()
}

/// A line's level is the word that it begins with.
pub(crate) fn write(text: &str, trace_id: Option<&str>) {
    let Some(json) = JSON.get() else {
        let trace = trace_id.map_or(String::new(), |id| format!(" (trace {id})"));
        // There is nowhere left to report a failure to.
        return drop(io::stderr().write_all(format!("{text}{trace}\n").as_bytes()));
    };
    dispatcher::with_default(json, || match text.split_once(": ") {
        Some(("error", text)) => tracing::error!(trace_id, "{text}"),
        Some(("warning", text)) => tracing::warn!(trace_id, "{text}"),
        _ => tracing::info!(trace_id, "{text}"),
    });
}
