//! Gets the store ready for shards to run its world.

use std::time::Duration;

use orrery_cluster::ClusterSettings;
use orrery_galaxy::{Galaxy, Registry};
use orrery_kernel::{Tick, TickRate};
use orrery_model::Seconds;
use orrery_scenario::Scenario;
use orrery_shard::RunPlan;
use orrery_store::{AdminOp, Error as StoreError, Retention, Store};
use orrery_worlds::{Content, StoredWorld};

use crate::arguments::{HostingArgs, ServeArgs};
use crate::built_in;
use crate::error::CliError;

/// The content that the shards will run on, and the rules that were made from it.
pub(super) struct OpenWorld {
    pub content: Content,
    pub galaxy: Galaxy,
}

/// Loads the scenario. If the stored world is older than the limits on scenarios, the scenario may
/// exceed those limits.
pub(super) fn load_scenario(
    options: &HostingArgs,
    store: Option<&str>,
    registry: &Registry,
) -> Result<Scenario, CliError> {
    let is_exempt =
        |store: &str| StoredWorld::open(store).is_ok_and(|stored| !stored.content.is_within_limits);
    match built_in::load(&options.scenario, registry.clone()) {
        Err(refusal) if refusal.is_past_limit() && store.is_some_and(is_exempt) => {
            tracing::warn!("a new world would be refused: {refusal}");
            Ok(built_in::load_for_stored_world(&options.scenario, registry.clone())?)
        }
        result => Ok(result?),
    }
}

/// Chooses the content to run on. That is the `given` content if it creates the world or upgrades
/// it, and otherwise the stored content.
pub(super) fn create_or_open(
    given: Content,
    scenario: &Scenario,
    store: &mut Store,
    plan: &RunPlan,
    may_upgrade: bool,
    registry: Registry,
) -> Result<OpenWorld, CliError> {
    let of_store = |error| CliError::of_store(&plan.location, error);
    let Some(stored) = given.create_world(store, scenario, &plan.build).map_err(of_store)? else {
        return Ok(OpenWorld { content: given, galaxy: scenario.galaxy.clone() });
    };
    let staged = orrery_worlds::upgrade::stage(&stored, &given, scenario, may_upgrade, store);
    let content = staged.map_err(of_store)?.unwrap_or(stored);
    Ok(OpenWorld { galaxy: content.galaxy(&plan.location, registry)?, content })
}

/// Refuses a plan that the shards could not carry out on this store, before any shard starts.
pub(super) fn check_resumable(
    store: &mut Store,
    plan: &RunPlan,
    wants_events: bool,
) -> Result<(), StoreError> {
    let mut history = store.history()?;
    let view = history.view()?;
    let ClusterSettings { until, tick_rate, .. } = &plan.settings;
    if view.settled() > *until {
        let reached = time_of(view.settled(), *tick_rate);
        let fix = format!("pass --for {reached} or more, or go back with `orrery ctl restore`");
        return Err(StoreError::refused(
            format!("the world is at {reached} already, or may have been seen there"),
            fix,
        ));
    }
    if wants_events && view.event_range.from > Tick(0) {
        let problem = format!("the store keeps events only from tick {} on", view.event_range.from);
        return Err(StoreError::refused(
            problem,
            "leave out --events, --report and --tables, which need them from tick 0",
        ));
    }
    let open_unsealed = plan.settings.open_unsealed;
    orrery_worlds::upgrade::check_takeover(&plan.build, &plan.location, &mut history, open_unsealed)
        .map(drop)
}

/// Forgets the earlier shards of a store that is not shared, and stores the options that outlast
/// this command: the retention and the speed.
pub(super) fn prepare_store(
    store: &mut Store,
    plan: &RunPlan,
    options: &HostingArgs,
    serving: Option<&ServeArgs>,
) -> Result<(), StoreError> {
    if !plan.location.is_shared() {
        store.forget_members()?;
    }
    let view = store.view()?;
    if view.lease.build.content != plan.build.content {
        tracing::info!("the world can take the new content, which takes over at a seal");
    }
    let stored = view.retention;
    let ticks = |time: Duration| plan.settings.tick_rate.ticks(time.as_secs_f64());
    let retention = Retention {
        history: options.retain.map_or(stored.history, ticks),
        events: options.retain_events.map_or(stored.events, |kept| kept.0.map(ticks)),
    };
    if retention != stored {
        store.set_retention(retention)?;
    }
    if let Some(speed) = serving.and_then(|serve| serve.speed) {
        store.admin_request(AdminOp::Speed(speed))?;
    }
    Ok(())
}

/// Returns the simulated time at `tick`, rounded up to a whole second.
fn time_of(tick: Tick, tick_rate: TickRate) -> Seconds {
    Seconds(tick_rate.seconds(tick).ceil())
}
