//! `backup` and `restore`. Neither changes the store that it reads.

use orrery_cluster::{Failure, events_of, pack_checkpoint, pack_events};
use orrery_galaxy::Registry;
use orrery_kernel::Tick;
use orrery_model::Space;
use orrery_scenario::BadInput;
use orrery_store::{History, Store};

use crate::error::Error;
use crate::output;
use crate::stored::{self, PATIENCE, Stored};

pub(super) fn back_up(stored: &mut Stored, target: &str) -> Result<(), Error> {
    copy(stored, target, |history, target| {
        history.back_up(target)?;
        Ok(history.view()?.chronicled.until)
    })
}

pub(super) fn restore(
    stored: &mut Stored,
    target: &str,
    tick: Tick,
    registry: Registry,
) -> Result<(), Error> {
    let build = stored::build(&registry);
    let galaxy = stored.content.galaxy(&stored.location, registry)?;
    let whole = stored.with(|store| {
        Ok(stored::replay_to(tick, &galaxy, &build, &mut store.history()?)?.save())
    })?;
    let (manifest, parts) = pack_checkpoint(0, &whole);
    copy(stored, target, |history, target| {
        let mut last_block = None;
        if let Some(block) = history.blocks(tick)?.first().filter(|block| block.from < tick) {
            let mut events = events_of::<Space>(block)?;
            events.retain(|logged| logged.tick < tick);
            last_block = Some(pack_events(block.from, tick, &events));
        }
        history.restore(target, &build, &manifest, &parts, last_block.as_ref())?;
        Ok(tick)
    })
}

fn copy(
    stored: &mut Stored,
    target: &str,
    fill: impl FnOnce(&mut History<'_>, &mut Store) -> Result<Tick, Failure>,
) -> Result<(), Error> {
    let target = stored::locate(target)?;
    if target.file().is_some_and(|file| file.exists()) {
        return Err(BadInput::new(target, "the file exists already", "name a new one").into());
    }
    let _ownership = target.own().map_err(|error| Error::of_store(&target, error))?;
    let filled = (|| fill(&mut stored.store.history()?, &mut target.connect(PATIENCE)?))();
    if let (Err(_), Some(file)) = (&filled, target.file()) {
        // What is left is marked unfinished, so failing to remove it does no harm.
        let _ = std::fs::remove_file(file);
    }
    let tick = filled
        .map_err(|failure| Error::of_store(format!("{} to {target}", stored.location), failure))?;
    output::result(format_args!("{target} holds the world up to tick {tick}"))
}
