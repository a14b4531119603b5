//! `backup` and `restore`. Neither changes the store that it reads.

use orrery_cluster::{RunError, pack_checkpoint};
use orrery_galaxy::Registry;
use orrery_kernel::Tick;
use orrery_model::Input;
use orrery_scenario::BadInput;
use orrery_store::{CommandNumber, Error as StoreError, Packed, RestorePoint, Store, StoreHistory};

use crate::error::Error;
use crate::output;
use crate::stored::{self, PATIENCE, Stored};

pub(super) fn back_up(stored: &mut Stored, target: &str) -> Result<(), Error> {
    copy(stored, target, |history, target| {
        history.back_up(target)?;
        Ok(history.view()?.event_range.until)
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
    let outage_until = Some(whole.shared.chart.downtime.latest_end()).filter(|&end| end > tick);
    let point = RestorePoint {
        build: &build,
        manifest: &manifest,
        parts: &parts,
        outage_until,
        command_of,
    };
    copy(stored, target, |history, target| {
        history.restore(target, &point)?;
        Ok(tick)
    })
}

fn command_of(input: &Packed) -> Result<Option<CommandNumber>, StoreError> {
    let command_id = match input.open()? {
        Input::Act(act) => act.0,
        Input::PlayerCommand(command) => command.0,
        Input::AdminEnvelope(envelope) => envelope.command_id,
        Input::Pin(_) | Input::Steer(_) | Input::Dilate { .. } | Input::Sessions(_) => {
            return Ok(None);
        }
    };
    Ok(Some(CommandNumber { client: command_id.client, sequence: command_id.sequence }))
}

fn copy(
    stored: &mut Stored,
    target: &str,
    fill: impl FnOnce(&mut StoreHistory<'_>, &mut Store) -> Result<Tick, RunError>,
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
