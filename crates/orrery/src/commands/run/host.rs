//! The steps that `run` and `serve` share, from loading the scenario to printing the summary.

use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use orrery_cluster::{ClusterSettings, OutageRule};
use orrery_galaxy::{Galaxy, Registry};
use orrery_gateway::GatewaySettings;
use orrery_kernel::{Tick, TickRate};
use orrery_model::{GalaxyProtocol, Seconds};
use orrery_scenario::Scenario;
use orrery_shard::{EventSink, RunHooks, RunOutcome, RunPlan};
use orrery_store::{Error as StoreError, Location, RunEnding, Store};
use orrery_worlds::Content;

use super::records::Records;
use super::world::{self, OpenWorld};
use super::{Embedding, child, machine, show};
use crate::arguments::{HostingArgs, OutageScope, ServeArgs};
use crate::error::CliError;
use crate::listen::{self, ListenConfig};
use crate::output;
use crate::summary::RunSummary;

/// Without a store, a lapsed lease ends the run, so the lease is long enough that only a real hang
/// outlasts it.
const LEASE_WITHOUT_STORE: Duration = Duration::from_secs(20);
/// The world pauses if more messages than this are held for one actor in quarantine.
const MAX_HELD: usize = 100_000;

/// What `run` or `serve` asks [`host`] to do.
pub(super) struct HostRequest<'a> {
    pub options: &'a HostingArgs,
    /// The store's path or URL. Without one, the world is kept in memory.
    pub store: Option<&'a str>,
    pub report: Option<&'a Path>,
    pub tables: Option<&'a Path>,
    pub serving: Option<Serving<'a>>,
}

/// The part of a request that only `serve` has.
pub(super) struct Serving<'a> {
    pub options: &'a ServeArgs,
    pub listen_config: ListenConfig,
}

impl HostRequest<'_> {
    fn scenario_name(&self) -> String {
        self.options.scenario.scenario.display().to_string()
    }

    fn serve_options(&self) -> Option<&ServeArgs> {
        self.serving.as_ref().map(|serving| serving.options)
    }

    fn wants_events(&self) -> bool {
        self.options.events.is_some() || self.report.is_some() || self.tables.is_some()
    }
}

/// Runs this machine's shards until the world reaches its end or the shards are drained.
pub(super) fn host(
    request: &HostRequest<'_>,
    embedding: Option<Embedding>,
    registry: Registry,
) -> Result<(), CliError> {
    let options = request.options;
    let scenario = world::load_scenario(options, request.store, &registry)?;
    output::warn_of(&scenario.warnings);

    let mut plan = plan_run(request, &scenario, &registry)?;
    let location = plan.location.clone();
    let of_store = |error: StoreError| CliError::of_store(&location, error);

    let started = Instant::now();
    // The ownership is declared first because it must outlive every connection to the store.
    let _ownership = location.own().map_err(of_store)?;
    let mut connection = location.connect(plan.lease).map_err(of_store)?;
    let world = open_world(request, &scenario, &mut connection, &mut plan, registry)?;
    let (records, events) = Records::open(request, &location, &scenario, plan.settings.until)?;
    let enrols_pilots = scenario.galaxy.settings().players.enrolment.is_some();
    // Freeing a large galaxy takes a while, so another thread does it.
    std::thread::spawn(move || drop(scenario));
    world::prepare_store(&mut connection, &plan, options, request.serve_options())
        .map_err(of_store)?;

    let bar = show_start(request, &plan);
    let gateway = configure_gateway(request, &mut connection, &plan)?;
    drop(connection);
    let (opened, stop) = embedding.map(|embedding| (embedding.opened, embedding.stop)).unzip();
    let _announcing = announce_when_listening(request, enrols_pilots, gateway.clone(), opened);
    let outcome = run_shards(options, &plan, &world, gateway, events, stop, &bar)?;

    let Some(ending) = &outcome.ending else {
        return report_drained(&outcome, request.serving.is_some());
    };
    let summary =
        summarise(request, &plan, &world.galaxy, &outcome, ending, started).map_err(of_store)?;
    print_summary(&summary, options.json)?;
    records.write_report(&summary)?;
    check_for_faults(&summary)
}

/// Decides how the shards will run, without touching the store.
fn plan_run(
    request: &HostRequest<'_>,
    scenario: &Scenario,
    registry: &Registry,
) -> Result<RunPlan, CliError> {
    let options = request.options;
    let serving = request.serve_options();
    let location = match request.store {
        Some(store) => orrery_worlds::locate(store)?,
        None => Location::in_memory(),
    };
    let lease = if request.store.is_some() { options.lease } else { LEASE_WITHOUT_STORE };
    let given = scenario.galaxy.settings();
    let settings = cluster_settings(request, given.tick_rate(), given.length);
    let is_chosen_by_load = serving.is_none() && options.threads.is_none();
    let useful_threads =
        if is_chosen_by_load { machine::useful_threads(&scenario.start) } else { usize::MAX };
    let client_ip = serving.and_then(|serve| serve.clients.listen).map(|address| address.ip());
    machine::plan(options, location, settings, registry, lease, useful_threads, client_ip)
}

fn cluster_settings(
    request: &HostRequest<'_>,
    tick_rate: TickRate,
    length: Seconds,
) -> ClusterSettings {
    let options = request.options;
    let serving = request.serve_options();
    let is_durable = request.store.is_some();
    let is_endless = serving.is_some() && !options.scenario.has_length();
    let default_budget = Duration::from_secs(if serving.is_some() { 1 } else { 30 });
    let outage = match serving {
        Some(serve) if serve.outage != OutageScope::Off => Some(OutageRule {
            after: serve.outage_after,
            whole_world: serve.outage == OutageScope::World,
        }),
        _ => None,
    };
    ClusterSettings {
        tick_rate,
        until: if is_endless { Tick::NEVER } else { Tick(tick_rate.ticks(length.0)) },
        paced: serving.is_some(),
        replay_budget: is_durable.then(|| options.replay_budget.unwrap_or(default_budget)),
        stores_events: is_durable || request.wants_events(),
        expected_shards: options.shards,
        open_unsealed: options.open_unsealed,
        outage,
        max_held: MAX_HELD,
    }
}

/// Creates or opens the world in the store, adjusts `plan` to that world, and checks that the
/// shards will be able to run it.
fn open_world(
    request: &HostRequest<'_>,
    scenario: &Scenario,
    store: &mut Store,
    plan: &mut RunPlan,
    registry: Registry,
) -> Result<OpenWorld, CliError> {
    let given = Content::of(request.scenario_name(), scenario);
    let may_upgrade = request.options.upgrade;
    let world = world::create_or_open(given, scenario, store, plan, may_upgrade, registry)?;
    plan.build.content = world.content.edition;
    // A stored world keeps its own tick rate, whatever the defaults have since become.
    let tick_rate = world.galaxy.settings().tick_rate();
    plan.settings = cluster_settings(request, tick_rate, scenario.galaxy.settings().length);
    world::check_resumable(store, plan, request.wants_events())
        .map_err(|error| CliError::of_store(&plan.location, error))?;
    Ok(world)
}

/// Shows a progress bar for `run`. For `serve`, it logs a line and returns a hidden bar.
fn show_start(request: &HostRequest<'_>, plan: &RunPlan) -> ProgressBar {
    if request.serving.is_none() {
        return output::progress_bar(plan.settings.until, plan.settings.tick_rate);
    }
    let name = request.scenario_name();
    let location = &plan.location;
    tracing::info!("serving {name} from {location}; SIGTERM or Ctrl-C drains");
    ProgressBar::hidden()
}

/// Works out the gateway's settings, and records in the store which certificate it will show.
/// Returns `None` for `run`, which has no gateway.
fn configure_gateway(
    request: &HostRequest<'_>,
    store: &mut Store,
    plan: &RunPlan,
) -> Result<Option<GatewaySettings>, CliError> {
    let Some(serving) = &request.serving else { return Ok(None) };
    let stored = listen::stored_secrets(store, &plan.location)?;
    let settings = serving.listen_config.gateway_settings(serving.options, stored, plan.threads);
    store
        .set_served_certificate(&settings.secrets.identity.certificates)
        .map_err(|error| CliError::of_store(&plan.location, error))?;
    Ok(Some(settings))
}

/// Starts a thread that waits until a shard listens for clients, and then prints the link or tells
/// the embedding program. Dropping the result ends the wait. For `run`, this does nothing.
fn announce_when_listening(
    request: &HostRequest<'_>,
    enrols_pilots: bool,
    gateway: Option<GatewaySettings>,
    opened: Option<Sender<GatewaySettings>>,
) -> Option<Sender<()>> {
    let serving = request.serving.as_ref()?;
    let gateway = gateway?;

    let announcement = serving.listen_config.announcement(&gateway, enrols_pilots);
    let (running, ended) = channel();
    std::thread::spawn(move || {
        while ended.recv_timeout(Duration::from_millis(10)) == Err(RecvTimeoutError::Timeout) {
            if listen::is_listening(gateway.listen) {
                match opened {
                    Some(opened) => drop(opened.send(gateway)),
                    None => output::remark(announcement),
                }
                return;
            }
        }
    });
    Some(running)
}

/// Runs the shards until they finish or drain, and then clears the progress bar.
fn run_shards(
    options: &HostingArgs,
    plan: &RunPlan,
    world: &OpenWorld,
    gateway: Option<GatewaySettings>,
    events: Option<EventSink<GalaxyProtocol>>,
    stop: Option<Receiver<()>>,
    bar: &ProgressBar,
) -> Result<RunOutcome, CliError> {
    let gateway_factory = gateway
        .clone()
        .map(|settings| orrery_gateway::gateway_factory(world.galaxy.clone(), settings));
    let child_config = child::pack_config(&world.content, gateway);
    let epoch_check = orrery_worlds::upgrade::epoch_check(world.content.clone(), options.upgrade);
    let hooks = RunHooks {
        events,
        notices: Some(&|notice| show(notice, bar, options.trace_ticks)),
        gateway_factory,
        stop,
        epoch_check: Some(epoch_check),
    };
    let outcome = orrery_engine::run(&world.galaxy, &child_config, plan, hooks);
    bar.finish_and_clear();
    outcome.map_err(|failure| CliError::of_store(&plan.location, failure))
}

/// Reports that the shards were drained before the world's end, which is an error only for `run`.
fn report_drained(outcome: &RunOutcome, is_serving: bool) -> Result<(), CliError> {
    let sealed = match outcome.sealed {
        Some(tick) => format!("; the store is sealed at tick {tick}"),
        None => String::new(),
    };
    if !is_serving {
        return Err(CliError::Environment(format!(
            "the run was stopped{sealed}\nfix: the same command resumes it"
        )));
    }
    tracing::info!("drained{sealed}");
    Ok(())
}

fn summarise(
    request: &HostRequest<'_>,
    plan: &RunPlan,
    galaxy: &Galaxy,

    outcome: &RunOutcome,
    ending: &RunEnding,
    started: Instant,
) -> Result<RunSummary, StoreError> {
    Ok(RunSummary {
        scenario: request.scenario_name(),
        seed: galaxy.settings().seed,

        tick_rate: plan.settings.tick_rate,
        tick: ending.tick,
        wall_seconds: started.elapsed().as_secs_f64(),
        shards: plan.shards,
        threads: plan.threads,
        summary: orrery_engine::sum_up(ending)?,
        recoveries: outcome.epochs.len().saturating_sub(1),
        resumed_from: outcome.epochs.values().next().copied().unwrap_or_default(),
        quarantined: ending.quarantined.clone(),
    })
}

fn print_summary(summary: &RunSummary, as_json: bool) -> Result<(), CliError> {
    if as_json { output::result(summary.to_json()) } else { output::result(summary) }
}

/// Fails if the audit found a fault, or if a fault halted a network of devices.
fn check_for_faults(run: &RunSummary) -> Result<(), CliError> {
    let audit_faults = run.audit_faults();
    if !audit_faults.is_empty() {
        return Err(CliError::Negative(format!("the audit failed\n{}", audit_faults.join("\n"))));
    }
    let device_faults = Vec::from_iter(run.summary.census.device_faults.iter().cloned());
    if !device_faults.is_empty() {
        return Err(CliError::Negative(device_faults.join("\n")));
    }
    Ok(())
}
