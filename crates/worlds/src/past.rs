//! Reads a stored world as it was at some tick.

use orrery_cluster::RunError;
use orrery_engine::GalaxyReplay;
use orrery_galaxy::Galaxy;
use orrery_kernel::{SharedState, Tick};
use orrery_model::{GalaxyProtocol, Seconds};
use orrery_store::{Build, Error as StoreError, SHARED_PART, StoreHistory};

/// The chart, from the newest checkpoint that has it whole.
pub fn newest_shared_state(
    history: &mut StoreHistory<'_>,
) -> Result<SharedState<GalaxyProtocol>, StoreError> {
    let checkpoints = history.checkpoints()?;
    let read = checkpoints.iter().rev().find_map(|it| {
        orrery_engine::open_shared_state(&history.parts(it.id, &[SHARED_PART]).ok()?[0]).ok()
    });
    read.ok_or_else(|| StoreError::Damaged("no checkpoint can be read".into()))
}

/// The world as it was before `tick` ran.
pub fn replay_to(
    tick: Tick,
    galaxy: &Galaxy,
    build: &Build,
    history: &mut StoreHistory<'_>,
) -> Result<GalaxyReplay, RunError> {
    let mut replay = restore_before(tick, false, galaxy, build, history)?;
    replay.run_until(tick, false)?;
    Ok(replay)
}

/// Restores the newest checkpoint from which `tick` can be reached, or with `is_oldest` the oldest.
pub fn restore_before(
    tick: Tick,
    is_oldest: bool,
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
    let [asked, from, to] =
        [tick, first, last].map(|it| format!("tick {it} ({})", Seconds(tick_rate.seconds(it))));
    let problem = format!("{asked} is not in the store, which reaches from {from} to {to}");
    let hint = match tick {
        _ if tick < upgraded => ", or use a backup from before the last upgrade",
        _ if tick < first => "; --retain keeps more of the past",
        _ => "",
    };
    let mut result = Err(StoreError::refused(problem, format!("choose one of those{hint}")));
    let mut usable =
        Vec::from_iter(checkpoints.iter().rev().filter(|it| it.tick <= tick && tick <= last));
    if is_oldest {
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
