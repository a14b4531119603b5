//! Reads a stored world as it was at some tick.

use orrery_cluster::RunError;
use orrery_engine::GalaxyReplay;
use orrery_galaxy::Galaxy;
use orrery_kernel::{SharedState, Tick};
use orrery_model::{GalaxyProtocol, Seconds};
use orrery_store::{Build, Error as StoreError, SHARED_PART, StoreHistory};

/// Which checkpoint to restore, among those from which a tick can be reached.
#[derive(Clone, Copy, PartialEq)]
pub enum CheckpointChoice {
    /// The newest checkpoint leaves the fewest ticks to replay.
    Newest,
    /// The oldest checkpoint gives the longest history before the tick.
    Oldest,
}

/// Reads the shared state, which holds the chart, from the newest checkpoint in which it is intact.
pub fn newest_shared_state(
    history: &mut StoreHistory<'_>,
) -> Result<SharedState<GalaxyProtocol>, StoreError> {
    for checkpoint in history.checkpoints()?.iter().rev() {
        if let Ok(parts) = history.parts(checkpoint.id, &[SHARED_PART])
            && let Ok(shared) = orrery_engine::open_shared_state(&parts[0])
        {
            return Ok(shared);
        }
    }
    Err(StoreError::Damaged("no checkpoint can be read".into()))
}

/// Rebuilds the world as it was just before `tick` ran.
pub fn replay_to(
    tick: Tick,
    galaxy: &Galaxy,
    build: &Build,
    history: &mut StoreHistory<'_>,
) -> Result<GalaxyReplay, RunError> {
    let mut replay = restore_before(tick, CheckpointChoice::Newest, galaxy, build, history)?;
    replay.run_until(tick, false)?;
    Ok(replay)
}

/// Restores a checkpoint from which `tick` can be reached. Damaged checkpoints are skipped.
pub fn restore_before(
    tick: Tick,
    choice: CheckpointChoice,
    galaxy: &Galaxy,
    build: &Build,
    history: &mut StoreHistory<'_>,
) -> Result<GalaxyReplay, RunError> {
    let view = history.view()?;
    let mut checkpoints = history.checkpoints()?;
    let upgraded = view.lease.rules_since;
    if checkpoints.last().is_some_and(|newest| newest.tick >= upgraded) {
        checkpoints.retain(|it| it.tick >= upgraded);
    }
    let first = checkpoints.first().map_or(Tick(0), |it| it.tick);
    let last = view.event_range.until;
    let tick_rate = galaxy.settings().tick_rate();
    let describe = |tick: Tick| format!("tick {tick} ({})", Seconds(tick_rate.seconds(tick)));
    let asked = describe(tick);
    let from = describe(first);
    let to = describe(last);
    let problem = format!("{asked} is not in the store, which reaches from {from} to {to}");
    let hint = if tick < upgraded {
        ", or use a backup from before the last upgrade"
    } else if tick < first {
        "; --retain keeps more of the past"
    } else {
        ""
    };
    // This refusal is the result if no checkpoint is usable.
    let mut result = Err(StoreError::refused(problem, format!("choose one of those{hint}")));
    let mut usable =
        Vec::from_iter(checkpoints.iter().rev().filter(|it| it.tick <= tick && tick <= last));
    if choice == CheckpointChoice::Oldest {
        // A checkpoint from which this build's rules may not replay is tried last.
        usable.sort_by_key(|it| (view.check_rules(build, it).is_err() && it.tick < tick, it.tick));
    }
    for checkpoint in usable {
        if checkpoint.tick < tick {
            view.check_rules(build, checkpoint)?;
        }
        result = GalaxyReplay::from_checkpoint(galaxy, history, checkpoint);
        if !matches!(result, Err(StoreError::Damaged(_))) {
            break;
        }
    }
    Ok(result?)
}
