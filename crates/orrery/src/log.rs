//! Writes log events to standard error, as text or as JSON lines.
//!
//! Every crate only emits `tracing` events. The subscriber is installed here, for [`crate::main`]
//! alone, so a program that embeds the server gets the events in its own.

use std::fmt;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use indicatif::{ProgressBar, WeakProgressBar};
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::registry::LookupSpan;
use tracing_subscriber::util::SubscriberInitExt;

use crate::arguments::LogFormat;

/// The target of what a command itself tells its user, such as why it failed. No filter hides that.
const REMARK: &str = "orrery::remark";

static IS_JSON: AtomicBool = AtomicBool::new(false);
static PROGRESS_BAR: Mutex<Option<WeakProgressBar>> = Mutex::new(None);

pub(crate) fn install(format: LogFormat) {
    let variable = std::env::var("RUST_LOG").unwrap_or_default();
    let asked = parse_filter(&variable);
    let filter = with_defaults(asked.clone().unwrap_or_default());
    let registry = tracing_subscriber::registry().with(filter);
    let lines = tracing_subscriber::fmt::layer().log_internal_errors(false).with_writer(|| Stderr);
    // This fails if the program has a subscriber of its own, which then gets the events.
    let installed = match format {
        LogFormat::Text => registry.with(lines.event_format(TextLine)).try_init(),
        LogFormat::Json => {
            registry.with(lines.json().flatten_event(true).with_target(false)).try_init()
        }
    };
    IS_JSON.store(format == LogFormat::Json && installed.is_ok(), Ordering::Relaxed);
    if let Err(why) = asked {
        tracing::warn!("RUST_LOG is `{variable}`, and is ignored: {why}");
    }
}

/// Reads a list such as `warn,orrery_gateway=debug`.
fn parse_filter(text: &str) -> Result<Targets, String> {
    let directives = Vec::from_iter(text.split(',').map(str::trim).filter(|it| !it.is_empty()));
    if directives.is_empty() {
        return Ok(Targets::new());
    }
    directives.join(",").parse::<Targets>().map_err(|error| error.to_string())
}

/// Orrery's crates log from `info` up, unless the filter says something of them all.
/// So a `RUST_LOG` that is meant for another program does not silence this one.
fn with_defaults(mut filter: Targets) -> Targets {
    if filter.default_level().is_none() && filter.iter().all(|(target, _)| target != "orrery") {
        filter = filter.with_target("orrery", LevelFilter::INFO);
    }
    filter.with_target(REMARK, LevelFilter::INFO)
}

pub(crate) fn is_json() -> bool {
    IS_JSON.load(Ordering::Relaxed)
}

/// Writes a line that no filter hides. In JSON, its level is the word that it begins with.
pub(crate) fn write_remark(text: &str) {
    if !is_json() {
        // There is nowhere left to report a failure to.
        let _ = Stderr.write_all(format!("{text}\n").as_bytes());
        return;
    }
    match text.split_once(": ") {
        Some(("error", text)) => tracing::error!(target: REMARK, "{text}"),
        Some(("warning", text)) => tracing::warn!(target: REMARK, "{text}"),
        _ => tracing::info!(target: REMARK, "{text}"),
    }
}

/// For as long as `bar` lives, it is taken off the terminal while a line is written.
pub(crate) fn write_around(bar: &ProgressBar) {
    *PROGRESS_BAR.lock().unwrap_or_else(PoisonError::into_inner) = Some(bar.downgrade());
}

/// Standard error, shared with the progress bar.
struct Stderr;

impl Write for Stderr {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let bar = PROGRESS_BAR.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let write = || io::stderr().write_all(line);
        match bar.and_then(|bar| bar.upgrade()) {
            Some(bar) => bar.suspend(write)?,
            None => write()?,
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Formats an event as `warning: the message shard=1 tick=30`. A line at `info` has no prefix.
struct TextLine;

impl<S, N> FormatEvent<S, N> for TextLine
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        writer.write_str(match *event.metadata().level() {
            Level::ERROR => "error: ",
            Level::WARN => "warning: ",
            Level::INFO => "",
            Level::DEBUG => "debug: ",
            Level::TRACE => "trace: ",
        })?;
        context.format_fields(writer.by_ref(), event)?;
        writeln!(writer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_shown(rust_log: &str, target: &str, level: Level) -> bool {
        with_defaults(parse_filter(rust_log).unwrap()).would_enable(target, &level)
    }

    #[test]
    fn rust_log_chooses_levels_and_never_hides_a_remark() {
        assert!(is_shown("", "orrery_gateway::auth", Level::INFO));
        assert!(!is_shown("", "orrery_gateway::auth", Level::DEBUG));
        assert!(!is_shown("", "quinn", Level::WARN));
        assert!(is_shown("my_game=trace", "orrery_shard", Level::INFO));
        assert!(!is_shown("warn", "orrery_shard", Level::INFO));
        assert!(!is_shown("orrery=warn", "orrery_shard", Level::INFO));
        assert!(is_shown("warn, orrery_gateway=debug,", "orrery_gateway::auth", Level::DEBUG));
        assert!(is_shown("off", REMARK, Level::ERROR));
        assert!(parse_filter("orrery=loud").is_err());
    }
}
