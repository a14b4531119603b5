//! Checks whether a stored world's state can take new content, and stages the content if so.

mod changes;
mod dry_run;
mod founding_defaults;
mod usage;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

pub use changes::ContentChange;
use changes::Impact;
pub use dry_run::DryRun;
pub(crate) use founding_defaults::keep_founding_defaults;
use orrery_engine::GalaxyReplay;
use orrery_galaxy::{Actor, Galaxy, audit};
use orrery_kernel::{Snapshot, Tick};
use orrery_model::Seconds;
use orrery_scenario::Scenario;
use orrery_shard::EpochCheck;
use orrery_store::{Build, Error as StoreError, Location, Store, StoreHistory};
use usage::Usage;

use crate::Content;

/// How many simulated seconds a copy of the world is run for, to try out new content.
const TRIAL_SECONDS: f64 = 2.0;
/// The most objections that an error lists.
const MAX_LISTED: usize = 6;

/// A change that has been checked against the stored state.
pub struct ReviewedChange {
    pub change: ContentChange,
    /// Why the world cannot take the change, or `None` if it can.
    pub objection: Option<String>,
}

/// All the changes that new content would make to a stored world.
struct Review {
    changes: Vec<ReviewedChange>,
}

impl Review {
    fn of(stored: &Content, given: &Content, store: &mut Store) -> Result<Review, StoreError> {
        let changes = changes::between(stored, given);
        // Finding what is in use reads a whole checkpoint, so it is done only when it matters.
        let needs_usage = changes.iter().any(|it| matches!(it.impact, Impact::Reshapes(_)));
        let usage = if needs_usage { Usage::read(stored, store)? } else { Usage::default() };
        let mut lost_from_map = None;
        if let Some(map) = given.upgrade.as_ref().and_then(|it| it.map.as_ref()) {
            let shared = crate::newest_shared_state(&mut store.history()?)?;
            lost_from_map = shared.chart.atlas.first_missing_from(map);
        }
        let review = |change: ContentChange| {
            let objection = match &change.impact {
                Impact::Free => None,
                Impact::FixedAtCreation if change.key == "galaxy.zones" => Some(
                    "it is fixed when a world is founded; raise `galaxy.added_zones` instead"
                        .to_owned(),
                ),
                Impact::FixedAtCreation => Some("it is fixed when a world is founded".to_owned()),
                Impact::Reshapes(entry) => usage.describe(entry),
                Impact::ChangesMap => lost_from_map
                    .as_ref()
                    .map(|what| format!("it lacks {what}, and a map can only grow")),
            };
            ReviewedChange { change, objection }
        };
        Ok(Review { changes: changes.into_iter().map(review).collect() })
    }

    /// Refuses the content if there is an objection to any of its changes.
    fn check(&self) -> Result<(), StoreError> {
        let mut lines = Vec::new();
        for ReviewedChange { change, objection } in &self.changes {
            if let Some(why) = objection {
                lines.push(format!("\n  {change}: {why}"));
            }
        }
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

/// Refuses a `build` that could not take the world over. Returns true if shards are running the
/// world, in which case a different build must wait for them to stop.
pub fn check_takeover(
    build: &Build,
    location: &Location,
    history: &mut StoreHistory<'_>,
    open_unsealed: bool,
) -> Result<bool, StoreError> {
    let view = history.view()?;
    // Running shards of another build may yet seal the store. The shards that an SQLite file lists
    // do not count, since they may be long dead.
    let has_running_shards = location.is_shared() && view.live_members().next().is_some();
    if !has_running_shards && !open_unsealed {
        view.check_takeover(build, &history.newest_checkpoint()?)?;
    }
    Ok(has_running_shards)
}

/// Refuses a hop that is too short for the beat that the world was founded with.
fn check_beat(galaxy: &Galaxy, history: &mut StoreHistory<'_>) -> Result<(), StoreError> {
    let shared = crate::newest_shared_state(history)?;
    let beat = shared.beat_ticks().map(|ticks| Seconds(shared.tick_rate.seconds(Tick(ticks))));
    let Some(beat) = beat.filter(|&beat| !galaxy.settings().allows_beat(beat)) else {
        return Ok(());
    };
    Err(StoreError::refused(
        format!("the stored world's mail has a beat of {beat}, which is fixed"),
        "make `galaxy.hop` at least four times as long as that",
    ))
}

/// Finds a service's stored state that its new code cannot read or upgrade.
fn first_unreadable_state(galaxy: &Galaxy, replay: &mut GalaxyReplay) -> Option<String> {
    galaxy.services().iter().next()?;
    let Snapshot { shared, partitions } = replay.save();
    let hosts = partitions.iter().flat_map(|it| &it.slots).filter_map(|slot| match &slot.actor {
        Actor::Service(host) => Some(host),
        _ => None,
    });
    hosts.flat_map(|host| host.keys()).find_map(|key| {
        let cause = key.check_state(galaxy, &shared.chart, shared.tick).err()?;
        Some(format!("the state of the service `{}` cannot be upgraded: {cause}", key.address))
    })
}

/// Runs a copy of the world for a moment, in case a change that looks harmless is not.
fn try_out(given: &Content, scenario: &Scenario, store: &mut Store) -> Result<(), StoreError> {
    let galaxy = scenario.galaxy.with_settings(given.settings.clone()).map_err(|error| {
        StoreError::refused(
            format!("`{}` does not suit the stored world: {}", error.key, error.problem),
            error.fix,
        )
    })?;
    let galaxy = &galaxy.upgraded(given.upgrade.clone());
    let mut history = store.history()?;
    check_beat(galaxy, &mut history)?;
    let checkpoint = history.newest_checkpoint()?;
    let until = galaxy.settings().tick_rate().later(checkpoint.tick, TRIAL_SECONDS);
    let trial = AssertUnwindSafe(move || {
        let mut replay = GalaxyReplay::from_checkpoint(galaxy, &mut history, &checkpoint)?;
        drop(history);
        if let Some(fault) = first_unreadable_state(galaxy, &mut replay) {
            return Ok(Some(fault));
        }
        if let Err(failure) = replay.run_until(until, false) {
            return Ok(Some(failure.to_string()));
        }
        let summary = replay.summarise();
        Ok::<_, StoreError>(audit(&summary.census, &summary.totals.ledger).into_iter().next())
    });
    let fault = catch_unwind(trial).unwrap_or(Ok(Some("restoring it panicked".into())))?;
    let Some(fault) = fault else { return Ok(()) };
    let problem = format!("a copy of the stored world fails on this content: {fault}");
    Err(StoreError::refused(problem, "make the changes one at a time, to find the cause"))
}

/// If `given` is new content, checks it and leaves it in the store, to take over at the next seal.
/// Returns the content as it was left there, or `None` if the world has that content already.
pub fn stage(
    stored: &Content,
    given: &Content,
    scenario: &Scenario,
    may_upgrade: bool,
    store: &mut Store,
) -> Result<Option<Content>, StoreError> {
    let Some(difference) = stored.difference_from(given) else { return Ok(None) };
    if !may_upgrade {
        return Err(StoreError::refused(
            format!("the store belongs to another world, of `{}`: {difference}", stored.scenario),
            "give the scenario and options that it began with, or name another store; to \
             change this world, see what --dry-run says, and pass --upgrade",
        ));
    }
    let given = given.succeeding(stored, scenario);
    Review::of(stored, &given, store)?.check()?;
    try_out(&given, scenario, store)?;
    store.stage(given.edition, given.pack())?;
    Ok(Some(given))
}

/// Makes the check that a shard runs just before it begins an epoch. The shard's `own` content is
/// reviewed again then, because the world goes on while the shard waits.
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
        Review::of(&Content::read(store)?, &own, store)?.check()
    })
}
