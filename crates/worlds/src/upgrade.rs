//! New content for a stored world: whether its state can take it.

mod changes;
mod dry_run;
mod usage;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

pub use changes::Change;
use changes::Impact;
pub use dry_run::DryRun;
use orrery_engine::GalaxyReplay;
use orrery_galaxy::{Galaxy, audit};
use orrery_shard::EpochCheck;
use orrery_store::{Build, Error as StoreError, Location, Store, StoreHistory};
use usage::Usage;

use crate::Content;

/// Of simulated time, for which new content is tried on a copy of the world.
const TRIAL_SECONDS: f64 = 2.0;
const MAX_LISTED: usize = 6;

/// What new content would change.
struct Review {
    /// Each with why the world cannot take it, if it cannot.
    changes: Vec<(Change, Option<String>)>,
}

impl Review {
    fn of(stored: &Content, given: &Content, store: &mut Store) -> Result<Review, StoreError> {
        let changes = changes::between(stored, given);
        let at_stake = changes.iter().any(|it| matches!(it.impact, Impact::Reshapes(_)));
        let usage = at_stake.then(|| Usage::read(stored, store)).transpose()?.unwrap_or_default();
        let judge = |change: Change| {
            let objection = match &change.impact {
                Impact::Free => None,
                Impact::Founding => Some("it is fixed when a world is founded".to_owned()),
                Impact::Reshapes(entry) => usage.of(entry),
            };
            (change, objection)
        };
        Ok(Review { changes: changes.into_iter().map(judge).collect() })
    }

    fn verdict(&self) -> Result<(), StoreError> {
        let line = |(change, why): &(Change, Option<String>)| {
            why.as_ref().map(|why| format!("\n  {change}: {why}"))
        };
        let mut lines = Vec::from_iter(self.changes.iter().filter_map(line));
        if lines.len() > MAX_LISTED {
            let more = lines.drain(MAX_LISTED..).count();
            lines.push(format!("\n  and {more} more, which --dry-run lists"));
        }
        if lines.is_empty() {
            return Ok(());
        }
        Err(StoreError::refused(
            format!("the stored world cannot take this content:{}", lines.concat()),
            "undo those changes. What is in use can have other numbers; for another shape, \
             add an entry under a new name",
        ))
    }
}

/// Refuses a `build` that could not take the world over. True if it must wait for running shards.
pub fn check_takeover(
    build: &Build,
    location: &Location,
    history: &mut StoreHistory<'_>,
    open_unsealed: bool,
) -> Result<bool, StoreError> {
    let view = history.view()?;
    // Shards of another build may yet seal it. Those that a file lists may be long dead.
    let is_attended = location.is_shared() && view.live_members().next().is_some();
    if !is_attended && !open_unsealed {
        view.check_takeover(build, &history.newest_checkpoint()?)?;
    }
    Ok(is_attended)
}

/// Runs a copy of the world for a moment, in case a change that looks harmless is not.
fn try_out(galaxy: &Galaxy, store: &mut Store) -> Result<(), StoreError> {
    let mut history = store.history()?;
    let checkpoint = history.newest_checkpoint()?;
    let until = galaxy.settings().tick_rate().later(checkpoint.tick, TRIAL_SECONDS);
    let trial = AssertUnwindSafe(move || {
        let mut replay = GalaxyReplay::from_checkpoint(galaxy, &mut history, &checkpoint)?;
        drop(history);
        if let Err(failure) = replay.run_until(until, false) {
            return Ok(Some(failure.to_string()));
        }
        let summary = replay.summarise();
        Ok::<_, StoreError>(audit(&summary.census, &summary.totals.ledger).into_iter().next())
    });
    let fault = catch_unwind(trial).unwrap_or(Ok(Some("restoring it panicked".into())))?;
    fault.map_or(Ok(()), |fault| {
        let problem = format!("a copy of the stored world fails on this content: {fault}");
        Err(StoreError::refused(problem, "make the changes one at a time, to find the cause"))
    })
}

/// Whether `given` is new content, which is then left in the store to take over at the next seal.
pub fn stage(
    stored: &Content,
    given: &Content,
    galaxy: &Galaxy,
    may_upgrade: bool,
    store: &mut Store,
) -> Result<bool, StoreError> {
    let Some(difference) = stored.difference_from(given) else { return Ok(false) };
    if !may_upgrade {
        return Err(StoreError::refused(
            format!("the store belongs to another world, of `{}`: {difference}", stored.scenario),
            "give the scenario and options that it began with, or name another store; to \
             change this world, see what --dry-run says, and pass --upgrade",
        ));
    }
    Review::of(stored, given, store)?.verdict()?;
    try_out(galaxy, store)?;
    store.stage(given.edition, given.pack()).map(|()| true)
}

/// Looks again just before an epoch begins, since the world goes on while a shard waits.
pub fn epoch_check(own: Content, may_upgrade: bool) -> EpochCheck {
    Arc::new(move |store| {
        if store.view()?.lease.build.content == own.edition {
            return Ok(());
        }
        if !may_upgrade {
            return Err(StoreError::refused(
                "the world's content has changed since this shard started",
                "start it with the new content, or with --upgrade to bring back its own",
            ));
        }
        Review::of(&Content::read(store)?, &own, store)?.verdict()
    })
}
