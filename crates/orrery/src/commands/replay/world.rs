//! Runs a stored world again from its oldest checkpoint, and compares the result with the store.

use orrery_cluster::RunError;
use orrery_engine::GalaxyReplay;
use orrery_galaxy::Registry;
use orrery_store::Error as StoreError;
use orrery_worlds::StoredWorld;
use serde_json::json;
use tempfile::TempDir;

use crate::error::CliError;
use crate::output::{self, counted};

/// A replay reads one snapshot, for as long as it takes. Meanwhile a database can reuse no row,
/// which slows every write of a world that is running. So that world is replayed from a copy.
fn replace_by_copy_if_running(stored: &mut StoredWorld) -> Result<Option<TempDir>, CliError> {
    if stored.with(|store| Ok(store.view()?))?.live_members().next().is_none() {
        return Ok(None);
    }
    let folder = tempfile::tempdir().map_err(|error| {
        CliError::Environment(format!("cannot make a folder for a copy of the store: {error}"))
    })?;
    let location = orrery_worlds::locate(&folder.path().join("copy.db").to_string_lossy())?;
    stored.store = stored.with(|store| {
        let _ownership = location.own()?;
        let mut copy = location.connect(orrery_worlds::MAX_STALL)?;
        store.history()?.back_up(&mut copy)?;
        Ok(copy)
    })?;
    Ok(Some(folder))
}

pub(super) fn replay(name: &str, as_json: bool, registry: Registry) -> Result<(), CliError> {
    let mut stored = StoredWorld::open(name)?;
    let build = orrery_worlds::build_of(&registry);
    let galaxy = stored.content.galaxy(&stored.location, registry)?;
    let _copy = replace_by_copy_if_running(&mut stored)?;
    let verify = |store: &mut orrery_store::Store| {
        let mut history = store.history()?;
        let view = history.view()?;
        let mut checkpoints = history.checkpoints()?;
        view.check_rules(&build, &history.newest_checkpoint()?)?;
        checkpoints.retain(|checkpoint| view.check_rules(&build, checkpoint).is_ok());
        let mut replay = GalaxyReplay::from_checkpoint(&galaxy, &mut history, &checkpoints[0])?;
        let difference = replay.verify(&mut history, &checkpoints[1..])?;
        Ok((
            checkpoints[0].tick,
            view.event_range.until,
            checkpoints.len() - 1,
            difference,
            replay.summarise(),
        ))
    };
    let verified = stored.with(|store| match verify(store) {
        // For this command, damage is an answer.
        Err(RunError::Store(error @ StoreError::Damaged(_))) => {
            Ok(Err(CliError::Negative(error.to_string())))
        }
        other => other.map(Ok),
    });
    let (from, until, compared, difference, summary) = verified??;
    if let Some(difference) = difference {
        return Err(CliError::Negative(format!("the replay differs at {difference}")));
    }
    let digest = summary.digest.to_string();
    if as_json {
        return output::result(
            json!({"from_tick": from, "tick": until, "checkpoints": compared, "digest": digest}),
        );
    }
    let compared = counted(compared, "checkpoint");
    output::result(format_args!(
        "ticks {from} to {until} replay the same: all events and {compared}\ndigest {digest}"
    ))
}
