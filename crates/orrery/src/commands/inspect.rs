//! `inspect`: runs a scenario, or a stored world from a checkpoint, up to a tick. Nothing is written.

use std::io::Read;
use std::path::Path;

use orrery_cluster::RunError;
use orrery_engine::GalaxyReplay;
use orrery_galaxy::{Galaxy, Registry};
use orrery_kernel::Tick;
use orrery_lab::inspection::{Field, HistoryEntry, Inspection, Inspector};
use orrery_scenario::BadInput;
use orrery_worlds::StoredWorld;
use serde_json::{Value, json};

use crate::arguments::InspectArgs;
use crate::error::CliError;
use crate::{built_in, output};

/// Of a list, in text.
const MAX_LISTED: usize = 30;

pub(crate) fn inspect(options: &InspectArgs, registry: Registry) -> Result<(), CliError> {
    let (galaxy, mut replay, end) = if is_store(&options.world.scenario) {
        from_store(options, registry)
    } else {
        from_scenario(options, registry)
    }?;
    let asked = options.thing.as_deref().unwrap_or_default().trim();
    let refuse = |error: orrery_model::ConfigError| BadInput::new(asked, error.problem, error.fix);
    let mut inspector =
        Inspector::new(&galaxy, replay.worker(), asked, options.history).map_err(refuse)?;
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

fn is_store(path: &Path) -> bool {
    let mut start = [0; 15];
    let is_read = path.is_file()
        && std::fs::File::open(path).and_then(|mut it| it.read_exact(&mut start)).is_ok();
    is_read && start == *b"SQLite format 3"
        || orrery_store::Location::names_a_server(&path.to_string_lossy())
}

/// The first tick that is not to run, if the options give a time.
fn end_asked(options: &InspectArgs, galaxy: &Galaxy) -> Option<Tick> {
    let at = options.at.map(|it| galaxy.settings().tick_rate().ticks(it.as_secs_f64()));
    options.tick.or(at).map(|tick| Tick(tick + 1))
}

type World = (Galaxy, GalaxyReplay, Tick);

fn from_scenario(options: &InspectArgs, registry: Registry) -> Result<World, CliError> {
    let scenario = built_in::load(&options.world, registry)?;
    let galaxy = scenario.galaxy.clone();
    let settings = scenario.galaxy.settings();
    let end = end_asked(options, &galaxy)
        .unwrap_or(Tick(settings.tick_rate().ticks(settings.length.0) + 1));
    Ok((galaxy, GalaxyReplay::from_snapshot(&scenario.galaxy, scenario.start), end))
}

fn from_store(options: &InspectArgs, registry: Registry) -> Result<World, CliError> {
    let set = options.world.overrides().into_iter().map(|it| it.option).next();
    if let Some(option) = set.or(options.world.map.as_ref().map(|_| "--map".into())) {
        return Err(BadInput::new(
            option,
            "a stored world cannot be changed",
            "leave the option out",
        )
        .into());
    }
    let mut stored = StoredWorld::open(&options.world.scenario.to_string_lossy())?;
    let build = orrery_worlds::build_of(&registry);
    let galaxy = stored.content.galaxy(&stored.location, registry)?;
    let (replay, end) = stored.with(|store| {
        let mut history = store.history()?;
        let last = history.view()?.event_range.until;
        // The tick that a run stops at has not run, and stands for the one before.
        let end = end_asked(options, &galaxy).filter(|it| *it != last.after(1)).unwrap_or(last);
        let has_history = options.thing.is_some();
        Ok::<_, RunError>((
            orrery_worlds::restore_before(end, has_history, &galaxy, &build, &mut history)?,
            end,
        ))
    })?;
    Ok((galaxy, replay, end))
}

fn spell(value: &Value) -> String {
    match value {
        Value::Null => "none".into(),
        Value::String(text) => text.clone(),
        Value::Array(all) => {
            let more =
                (all.len() > MAX_LISTED).then(|| format!("and {} more", all.len() - MAX_LISTED));
            Vec::from_iter(all.iter().take(MAX_LISTED).map(spell).chain(more)).join(", ")
        }
        other => format!("{other:#}"),
    }
}

fn describe(it: &Inspection) -> String {
    let when = |entry: &HistoryEntry| format!("tick {} ({})", entry.tick, entry.time);
    let by = |entry: &HistoryEntry| {
        entry.cause.as_ref().map_or(String::new(), |it| format!(", by {it}"))
    };
    let about = it.about.iter().map(|(key, value)| vec![format!("  {key}"), spell(value)]);
    let about = Vec::from_iter(about.filter(|row| !["", "none"].contains(&&*row[1])));
    let row = |field: &Field| {
        let why = field.last_change.iter().map(|it| format!("{}: {}{}", when(it), it.what, by(it)));
        [format!("  {}", field.name), spell(&field.value)].into_iter().chain(why).collect()
    };
    // Most goods are in neither a hold nor a store.
    let is_telling = |field: &&Field| {
        it.fields.len() == 1
            || field.value != 0
            || !["cargo.", "stock."].iter().any(|it| field.name.starts_with(it))
    };
    let fields = Vec::from_iter(it.fields.iter().filter(is_telling).map(row));
    let history = Vec::from_iter(
        it.history
            .iter()
            .map(|it| vec![format!("  {}", when(it)), format!("{}{}", it.what, by(it))]),
    );
    let mut text =
        format!("{} at tick {} ({})", format!("{} {}", it.kind, it.name).trim(), it.tick, it.time);
    for (title, rows) in
        [("", about), ("\n", fields), ("\n\nLatest:", history)].iter().filter(|it| !it.1.is_empty())
    {
        text += &format!("{title}\n{}", output::columns(rows));
    }
    if it.history_from_tick > 0 && it.kind != "galaxy" {
        text +=
            &format!("\n\nThe store knows nothing of the ticks before {}.", it.history_from_tick);
    }
    text
}
