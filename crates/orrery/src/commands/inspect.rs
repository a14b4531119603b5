//! `inspect`: runs a scenario, or a stored world from a checkpoint, up to a tick. Nothing is
//! written.

use std::io::Read;
use std::path::Path;

use orrery_engine::GalaxyReplay;
use orrery_galaxy::{Galaxy, Registry};
use orrery_kernel::Tick;
use orrery_lab::debugger::{DebugError, Debugger};
use orrery_lab::inspection::{Field, HistoryEntry, Inspection, Inspector};
use orrery_scenario::BadInput;
use orrery_worlds::{CheckpointChoice, StoredWorld};
use serde_json::{Value, json};

use crate::arguments::InspectArgs;
use crate::error::CliError;
use crate::{built_in, output};

/// The most items of a list that the text shows.
const MAX_LISTED: usize = 30;

/// A world that is ready to be run up to the time at which it is inspected.
struct PreparedWorld {
    galaxy: Galaxy,
    replay: GalaxyReplay,
    /// The first tick that will not be run.
    end: Tick,
}

pub(crate) fn inspect(options: &InspectArgs, registry: Registry) -> Result<(), CliError> {
    let PreparedWorld { galaxy, mut replay, end } = if is_store(&options.world.scenario) {
        from_store(options, registry)?
    } else {
        from_scenario(options, registry)?
    };
    let asked = options.thing.as_deref().unwrap_or_default().trim();
    let refuse = |error: orrery_model::ConfigError| BadInput::new(asked, error.problem, error.fix);
    if options.interactive {
        let mut debugger = Debugger::new(&galaxy, replay, end, asked).map_err(refuse)?;
        debugger.skip_to(time_asked(options, &galaxy).unwrap_or(Tick(0)))?;
        return converse(&mut debugger);
    }
    let has_journal = replay.next_entry() < end;
    let mut inspector =
        Inspector::new(&galaxy, replay.worker(), asked, options.history, has_journal)
            .map_err(refuse)?;
    let bar = output::progress_bar(end, galaxy.settings().tick_rate());
    while replay.worker().reached() < end {
        let limit = end.min(replay.next_entry().after(1));
        let stop = inspector.next_stop(replay.worker(), limit);
        let events = replay.run_until(stop, true)?;
        inspector.watch(replay.worker(), &events);
        bar.set_position(stop.0);
    }
    drop(bar);
    let inspection = inspector.finish(replay.worker()).map_err(refuse)?;
    output::result(if options.json { json!(inspection).to_string() } else { describe(&inspection) })
}

/// Obeys the lines of standard input until one ends the session, or there are no more.
fn converse(debugger: &mut Debugger) -> Result<(), CliError> {
    output::result(format!("Type `help` for the commands.\n{}", debugger.position()))?;
    for line in std::io::stdin().lines() {
        let line = line.map_err(|error| {
            BadInput::new("standard input", error.to_string(), "give lines of UTF-8 text")
        })?;
        match debugger.obey(&line) {
            Ok(Some(answer)) => output::result(answer)?,
            Ok(None) => break,
            Err(DebugError::Command(error)) => {
                output::result(format!("{}: {}", error.problem, error.fix))?
            }
            Err(DebugError::Run(error)) => return Err(error.into()),
        }
    }
    Ok(())
}

/// Returns whether `path` is an SQLite file or a database's URL, and so is not a scenario.
fn is_store(path: &Path) -> bool {
    let mut start = [0; 15];
    let is_read = path.is_file()
        && std::fs::File::open(path).and_then(|mut it| it.read_exact(&mut start)).is_ok();
    let is_sqlite = is_read && start == *b"SQLite format 3";
    is_sqlite || orrery_store::Location::names_a_server(&path.to_string_lossy())
}

/// Returns the first tick that is not to be run, if the options give a time.
fn time_asked(options: &InspectArgs, galaxy: &Galaxy) -> Option<Tick> {
    let at = options.at.map(|it| galaxy.settings().tick_rate().ticks(it.as_secs_f64()));
    options.tick.or(at).map(|tick| Tick(tick + 1))
}

/// An interactive session only starts at the time that is asked for, and can go on from there.
fn end_asked(options: &InspectArgs, galaxy: &Galaxy) -> Option<Tick> {
    time_asked(options, galaxy).filter(|_| !options.interactive)
}

fn from_scenario(options: &InspectArgs, registry: Registry) -> Result<PreparedWorld, CliError> {
    let scenario = built_in::load(&options.world, registry)?;
    output::warn_of(&scenario.warnings);
    let galaxy = scenario.galaxy.clone();
    let settings = scenario.galaxy.settings();
    let end = end_asked(options, &galaxy)
        .unwrap_or(Tick(settings.tick_rate().ticks(settings.length.0) + 1));
    let replay = GalaxyReplay::from_snapshot(&scenario.galaxy, scenario.start);
    Ok(PreparedWorld { galaxy, replay, end })
}

fn from_store(options: &InspectArgs, registry: Registry) -> Result<PreparedWorld, CliError> {
    let set = options.world.overrides().into_iter().map(|it| it.option).next();
    if let Some(option) = set.or(options.world.map.as_ref().map(|_| "--map".into())) {
        let problem = "a stored world cannot be changed";
        return Err(BadInput::new(option, problem, "leave the option out").into());
    }
    let mut stored = StoredWorld::open(&options.world.scenario.to_string_lossy())?;
    let build = orrery_worlds::build_of(&registry);
    let galaxy = stored.content.galaxy(&stored.location, registry)?;
    // Only a single thing is shown with its history, for which an older start gives more.
    let choice =
        if options.thing.is_some() { CheckpointChoice::Oldest } else { CheckpointChoice::Newest };
    let prepared = stored.with(|store| {
        let mut history = store.history()?;
        let last = history.view()?.event_range.until;
        // The tick at which a run stopped has not run, so asking for it shows the tick before it.
        let end = end_asked(options, &galaxy).filter(|it| *it != last.after(1)).unwrap_or(last);
        let replay = orrery_worlds::restore_before(end, choice, &galaxy, &build, &mut history)?;
        Ok(PreparedWorld { galaxy, replay, end })
    })?;
    Ok(prepared)
}

fn format_value(value: &Value) -> String {
    match value {
        Value::Null => "none".into(),
        Value::String(text) => text.clone(),
        Value::Array(all) => {
            let more =
                (all.len() > MAX_LISTED).then(|| format!("and {} more", all.len() - MAX_LISTED));
            Vec::from_iter(all.iter().take(MAX_LISTED).map(format_value).chain(more)).join(", ")
        }
        other => format!("{other:#}"),
    }
}

fn describe(inspection: &Inspection) -> String {
    let title = format!("{} {}", inspection.kind, inspection.name);
    let mut text = format!("{} at tick {} ({})", title.trim(), inspection.tick, inspection.time);
    let sections = [
        ("", about_rows(inspection)),
        ("\n", field_rows(inspection)),
        ("\n\nLatest:", history_rows(inspection)),
    ];
    for (heading, rows) in sections {
        if !rows.is_empty() {
            text += &format!("{heading}\n{}", output::columns(&rows));
        }
    }
    let from = inspection.history_from_tick;
    if from > 0 && inspection.kind != "galaxy" {
        text += &format!("\n\nThe store knows nothing of the ticks before {from}.");
    }
    text
}

fn about_rows(inspection: &Inspection) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for (key, value) in &inspection.about {
        let value = format_value(value);
        if !value.is_empty() && value != "none" {
            rows.push(vec![format!("  {key}"), value]);
        }
    }
    rows
}

fn field_rows(inspection: &Inspection) -> Vec<Vec<String>> {
    let mut rows = Vec::new();
    for field in &inspection.fields {
        // A hold or a station has none of most goods, and most of a chip's stack is never written.
        // Such a field is shown only if asked for.
        let is_chip = inspection.about.get("chip").is_some_and(|it| !it.is_null());
        let is_unused = is_chip && field.value == 0 && field.name.starts_with("memory.");
        if (is_absent_good(field) || is_unused) && inspection.fields.len() > 1 {
            continue;
        }
        let mut row = vec![format!("  {}", field.name), format_value(&field.value)];
        if let Some(change) = &field.last_change {
            row.push(format!("{}: {}", when(change), what_and_why(change)));
        }
        rows.push(row);
    }
    rows
}

fn is_absent_good(field: &Field) -> bool {
    field.value == 0 && (field.name.starts_with("cargo.") || field.name.starts_with("stock."))
}

fn history_rows(inspection: &Inspection) -> Vec<Vec<String>> {
    let row = |entry| vec![format!("  {}", when(entry)), what_and_why(entry)];
    inspection.history.iter().map(row).collect()
}

fn when(entry: &HistoryEntry) -> String {
    format!("tick {} ({})", entry.tick, entry.time)
}

fn what_and_why(entry: &HistoryEntry) -> String {
    match &entry.cause {
        Some(cause) => format!("{}, by {cause}", entry.what),
        None => entry.what.to_string(),
    }
}
