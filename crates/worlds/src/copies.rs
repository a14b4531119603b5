//! Backs a world up, and restores it to a tick. Both write a new store, and leave the old one as it
//! is.

use orrery_cluster::RunError;
use orrery_galaxy::Registry;
use orrery_kernel::Tick;
use orrery_model::Input;
use orrery_scenario::BadInput;
use orrery_store::{
    CommandNumber, Error as StoreError, Location, Packed, RestorePoint, Store, StoreHistory,
};

use crate::{MAX_STALL, StoredWorld, WorldError, build_of, replay_to};

impl StoredWorld {
    /// Copies the world into a new store, and returns the tick up to which the copy holds it.
    pub fn back_up(&mut self, target: &Location) -> Result<Tick, WorldError> {
        copy(self, target, |history, target| {
            history.back_up(target)?;
            Ok(history.view()?.event_range.until)
        })
    }

    /// Writes the world as it was at `tick` into a new store.
    pub fn restore(
        &mut self,
        target: &Location,
        tick: Tick,
        registry: Registry,
    ) -> Result<Tick, WorldError> {
        let build = build_of(&registry);
        let galaxy = self.content.galaxy(&self.location, registry)?;
        let whole =
            self.with(|store| Ok(replay_to(tick, &galaxy, &build, &mut store.history()?)?.save()))?;
        let (manifest, parts) = orrery_engine::pack_checkpoint(&whole);
        let outage_until = Some(whole.shared.chart.downtime.latest_end()).filter(|&end| end > tick);
        let point = RestorePoint {
            build: &build,
            manifest: &manifest,
            parts: &parts,
            outage_until,
            command_of,
        };
        copy(self, target, |history, target| {
            history.restore(target, &point)?;
            Ok(tick)
        })
    }
}

/// Returns the client and the sequence number of a journalled input, if the input is a command.
fn command_of(input: &Packed) -> Result<Option<CommandNumber>, StoreError> {
    let command_id = match orrery_engine::open_input(input)? {
        Input::Act(act) => act.0,
        Input::PlayerCommand(command) => command.0,
        Input::AdminEnvelope(envelope) => envelope.command_id,
        Input::Pin(_)
        | Input::Steer(_)
        | Input::Dilate { .. }
        | Input::Sessions(_)
        | Input::Controls(_) => {
            return Ok(None);
        }
    };
    Ok(Some(CommandNumber { client: command_id.client, sequence: command_id.sequence }))
}

/// Opens the new store at `target`, and has `fill` write it. If that fails, the new file is
/// removed.
fn copy(
    stored: &mut StoredWorld,
    target: &Location,
    fill: impl FnOnce(&mut StoreHistory<'_>, &mut Store) -> Result<Tick, RunError>,
) -> Result<Tick, WorldError> {
    if target.file().is_some_and(|file| file.exists()) {
        return Err(BadInput::new(target, "the file exists already", "name a new one").into());
    }
    let _ownership = target.own().map_err(|error| WorldError::of_store(target, error))?;
    let filled = (|| fill(&mut stored.store.history()?, &mut target.connect(MAX_STALL)?))();
    if let (Err(_), Some(file)) = (&filled, target.file()) {
        // A partial copy is marked as unfinished, so failing to remove it does no harm.
        let _ = std::fs::remove_file(file);
    }
    filled.map_err(|failure| {
        WorldError::of_store(format!("{} to {target}", stored.location), failure)
    })
}
