//! Runs a stored world again from its oldest checkpoint, and compares the result with the store.

use orrery_cluster::{Difference, RunError};
use orrery_engine::GalaxyReplay;
use orrery_galaxy::{Galaxy, Registry};
use orrery_kernel::{Digest, Tick};
use orrery_store::{Build, Error as StoreError, Store};
use orrery_worlds::StoredWorld;
use serde_json::json;
use tempfile::TempDir;

use crate::error::CliError;
use crate::output::{self, counted};

/// What a replay of a stored world found.
struct Verification {
    from: Tick,
    until: Tick,
    checkpoints_compared: usize,
    /// The first place at which the replay differs from the store, if there is one.
    difference: Option<Difference>,
    digest: Digest,
}

/// Points `stored` at a temporary copy of the store if shards are running the world, and returns
/// the copy's folder.
///
/// A replay reads one snapshot of the database for as long as it takes. Meanwhile the database can
/// reuse no row, which would slow every write of the running world.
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
    let verified = stored.with(|store| match verify(store, &galaxy, &build) {
        // This command exists to check the store, so damage is a negative answer and not a failure.
        Err(RunError::Store(error @ StoreError::Damaged(_))) => {
            Ok(Err(CliError::Negative(error.to_string())))
        }
        other => other.map(Ok),
    })?;
    let Verification { from, until, checkpoints_compared, difference, digest } = verified?;
    if let Some(difference) = difference {
        return Err(CliError::Negative(format!("the replay differs at {difference}")));
    }
    let digest = digest.to_string();
    if as_json {
        return output::result(
            json!({"from_tick": from, "tick": until, "checkpoints": checkpoints_compared, "digest": digest}),
        );
    }
    let compared = counted(checkpoints_compared, "checkpoint");
    output::result(format_args!(
        "ticks {from} to {until} replay the same: all events and {compared}\ndigest {digest}"
    ))
}

/// Replays from the oldest checkpoint that this build's rules can go on from, and compares every
/// event and every later checkpoint with the store.
fn verify(store: &mut Store, galaxy: &Galaxy, build: &Build) -> Result<Verification, RunError> {
    let mut history = store.history()?;
    let view = history.view()?;
    let mut checkpoints = history.checkpoints()?;
    view.check_rules(build, &history.newest_checkpoint()?)?;
    checkpoints.retain(|checkpoint| view.check_rules(build, checkpoint).is_ok());
    let oldest = &checkpoints[0];
    let later = &checkpoints[1..];
    let mut replay = GalaxyReplay::from_checkpoint(galaxy, &mut history, oldest)?;
    let difference = replay.verify(&mut history, later)?;
    Ok(Verification {
        from: oldest.tick,
        until: view.event_range.until,
        checkpoints_compared: later.len(),
        difference,
        digest: replay.summarise().digest,
    })
}
