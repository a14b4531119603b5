//! `run` and `serve`: one engine, with or without a clock.

mod child;
mod dry_run;
mod machine;
mod records;
mod world;

use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

pub(crate) use child::shard;
use dry_run::dry_run;
use indicatif::ProgressBar;
use orrery_cluster::{ClusterSettings, OutageRule, ShardNotice};
use orrery_galaxy::Galaxy;
use orrery_galaxy::Registry;
use orrery_gateway::GatewaySettings as Gateway;
use orrery_kernel::{Tick, TickRate};
use orrery_model::Seconds;
use orrery_scenario::BadInput;
use orrery_shard::{RunHooks, RunOutcome};
use orrery_store::{Error as StoreError, Location};
use orrery_worlds::Content;
use records::Records;

use crate::arguments::{HostingArgs, OutageScope, RunArgs, ServeArgs};
use crate::error::CliError;
use crate::listen::{self, ListenConfig};
use crate::output;
use crate::summary::RunSummary;

/// Without a store a lapsed lease ends the run, so only a real hang should lapse it.
const LEASE_WITHOUT_STORE: Duration = Duration::from_secs(20);
const MAX_HELD: usize = 100_000;

pub(crate) fn run(options: &RunArgs, registry: Registry) -> Result<(), CliError> {
    let HostingArgs { replay_budget, retain, retain_events, open_unsealed, .. } = options.hosting;
    if options.hosting.dry_run {
        let no_store = || {
            BadInput::new("--dry-run", "there is no store to compare with", "name one with --store")
        };
        return dry_run(&options.hosting, options.store.as_deref().ok_or_else(no_store)?, registry);
    }
    if options.store.is_none()
        && (replay_budget.or(retain).is_some()
            || retain_events.is_some()
            || open_unsealed
            || options.hosting.upgrade)
    {
        tracing::warn!("nothing is stored without --store, so the options for a store do nothing",);
    }
    host(&options.hosting, options.store.as_deref(), options.report.as_deref(), None, registry)
}

/// How a program that embeds the server starts and stops it.
pub(crate) struct Embedding {
    /// Told once clients can connect.
    pub opened: Sender<Gateway>,
    /// Dropping its sender drains the server.
    pub stop: Receiver<()>,
}

pub(crate) fn serve(
    options: &ServeArgs,
    registry: Registry,
    embedding: Option<Embedding>,
) -> Result<(), CliError> {
    if options.hosting.dry_run {
        return dry_run(&options.hosting, &options.store, registry);
    }
    host(
        &options.hosting,
        Some(&options.store),
        None,
        Some((options, ListenConfig::prepare(options)?, embedding)),
        registry,
    )
}

fn host(
    options: &HostingArgs,
    store: Option<&str>,
    report: Option<&Path>,
    serving: Option<(&ServeArgs, ListenConfig, Option<Embedding>)>,
    registry: Registry,
) -> Result<(), CliError> {
    let (serving, listen_config, embedding) =
        serving.map_or((None, None, None), |it| (Some(it.0), Some(it.1), it.2));
    let scenario = world::load(options, store, &registry)?;
    output::warn_of(&scenario.warnings);
    let name = options.scenario.scenario.display().to_string();
    let chart = scenario.start.shared.chart.clone();
    let location = store.map_or(Ok(Location::in_memory()), orrery_worlds::locate)?;
    let length = scenario.galaxy.settings().length;
    let wants_events = options.events.is_some() || report.is_some();
    let settings_for = |galaxy: &Galaxy| {
        let settings =
            settings(options, store.is_some(), serving, galaxy.settings().tick_rate(), length);
        ClusterSettings { stores_events: settings.stores_events || wants_events, ..settings }
    };
    let lease = if store.is_some() { options.lease } else { LEASE_WITHOUT_STORE };
    let given = settings_for(&scenario.galaxy);
    let is_light =
        serving.is_none() && options.threads.is_none() && machine::is_light(&scenario.start);
    let client_ip = serving.and_then(|it| it.clients.listen).map(|address| address.ip());
    let mut plan =
        machine::plan(options, location.clone(), given, &registry, lease, is_light, client_ip)?;
    let of_store = |error: StoreError| CliError::of_store(&location, error);

    let started = Instant::now();
    let _ownership = location.own().map_err(of_store)?;
    let mut connection = location.connect(lease).map_err(of_store)?;
    let (content, galaxy) = world::settle(
        Content::of(name.clone(), &scenario),
        &scenario,
        &mut connection,
        &plan,
        options.upgrade,
        registry,
    )?;
    plan.build.content = content.edition;
    // A stored world keeps its own tick rate, whatever the defaults have since become.
    plan.settings = settings_for(&galaxy);
    world::check_resumable(&mut connection, &plan, wants_events).map_err(of_store)?;
    let (records, events) =
        Records::open(options, report, &location, &scenario, plan.settings.until)?;
    // Freeing a large galaxy takes a while.
    std::thread::spawn(move || drop(scenario));
    world::prepare(&mut connection, &plan, options, serving).map_err(of_store)?;

    let ClusterSettings { until, tick_rate, .. } = plan.settings;
    let bar = match serving {
        Some(_) => {
            tracing::info!("serving {name} from {location}; SIGTERM or Ctrl-C drains");
            ProgressBar::hidden()
        }
        None => output::progress_bar(until, tick_rate),
    };
    let open = |(serve, listen_config): (_, &ListenConfig)| {
        let stored = listen::stored_secrets(&mut connection, &location)?;
        let settings = listen_config.settings(serve, stored, plan.threads);
        let certificate = &settings.secrets.identity.certificates;
        connection.set_served_certificate(certificate).map_err(of_store)?;
        Ok::<_, CliError>(settings)
    };
    let gateway = serving.zip(listen_config.as_ref()).map(open).transpose()?;
    drop(connection);
    let (opened, stop) = embedding.map(|it| (it.opened, it.stop)).unzip();
    let _announcing = listen_config
        .as_ref()
        .zip(gateway.clone())
        .map(|(listen_config, gateway)| announce(listen_config.link(&gateway), gateway, opened));
    let gateway_factory =
        gateway.clone().map(|it| orrery_gateway::gateway_factory(galaxy.clone(), it));
    let child_setup = child::pack_setup(&content, gateway);
    let hooks = RunHooks {
        events,
        notices: Some(&|notice| show(notice, &bar, options.trace_ticks)),
        gateway_factory,
        stop,
        epoch_check: Some(orrery_worlds::upgrade::epoch_check(content, options.upgrade)),
    };
    let outcome = orrery_engine::run(&galaxy, &child_setup, &plan, hooks);
    bar.finish_and_clear();
    let outcome = outcome.map_err(|failure| CliError::of_store(&location, failure))?;
    let Some(ending) = &outcome.ending else { return stopped(&outcome, serving.is_some()) };
    let summary = RunSummary {
        scenario: name,
        seed: galaxy.settings().seed,
        chart,
        tick_rate,
        tick: ending.tick,
        wall_seconds: started.elapsed().as_secs_f64(),
        shards: plan.shards,
        threads: plan.threads,
        summary: orrery_engine::sum_up(ending).map_err(of_store)?,
        recoveries: outcome.epochs.len().saturating_sub(1),
        resumed_from: outcome.epochs.values().next().copied().unwrap_or_default(),
        quarantined: ending.quarantined.clone(),
    };
    if options.json { output::result(summary.to_json()) } else { output::result(&summary) }?;
    records.write_report(&summary)?;
    match &summary.audit_faults()[..] {
        [] => match Vec::from_iter(summary.summary.census.device_faults.iter().cloned()) {
            halted if halted.is_empty() => Ok(()),
            halted => Err(CliError::Negative(halted.join("\n"))),
        },
        faults => Err(CliError::Negative(format!("the audit failed\n{}", faults.join("\n")))),
    }
}

/// Prints the link, or tells the embedding program, once a shard listens for clients.
/// Dropping the result gives up the wait.
fn announce(link: String, gateway: Gateway, opened: Option<Sender<Gateway>>) -> Sender<()> {
    let (running, ended) = channel();
    std::thread::spawn(move || {
        while ended.recv_timeout(Duration::from_millis(10)) == Err(RecvTimeoutError::Timeout) {
            if listen::is_open(gateway.listen) {
                return opened.map_or_else(|| output::remark(link), |it| drop(it.send(gateway)));
            }
        }
    });
    running
}

fn settings(
    options: &HostingArgs,
    is_durable: bool,
    serving: Option<&ServeArgs>,
    tick_rate: TickRate,
    length: Seconds,
) -> ClusterSettings {
    let is_endless = serving.is_some() && !options.scenario.has_length();
    let usual_budget = Duration::from_secs(if serving.is_some() { 1 } else { 30 });
    let outage = |it: &ServeArgs| OutageRule {
        after: it.outage_after,
        whole_world: it.outage == OutageScope::World,
    };
    ClusterSettings {
        tick_rate,
        until: if is_endless { Tick::NEVER } else { Tick(tick_rate.ticks(length.0)) },
        paced: serving.is_some(),
        replay_budget: is_durable.then(|| options.replay_budget.unwrap_or(usual_budget)),
        stores_events: is_durable,
        expected_shards: options.shards,
        open_unsealed: options.open_unsealed,
        outage: serving.filter(|it| it.outage != OutageScope::Off).map(outage),
        most_held: MAX_HELD,
    }
}

fn show(notice: &ShardNotice, bar: &ProgressBar, traces_ticks: bool) {
    match notice {
        ShardNotice::Reached(tick) if traces_ticks => output::remark(format_args!("tick {tick}")),
        ShardNotice::Reached(tick) => bar.set_position(tick.0),
        // The supervisor has logged it.
        ShardNotice::Info(_) | ShardNotice::Warning(_) | ShardNotice::Traced { .. } => {}
        ShardNotice::Began { .. } | ShardNotice::FalseStart { .. } => {}
    }
}

fn stopped(outcome: &RunOutcome, is_serving: bool) -> Result<(), CliError> {
    let sealed = outcome
        .sealed
        .map_or(String::new(), |tick| format!("; the store is sealed at tick {tick}"));
    if !is_serving {
        return Err(CliError::Environment(format!(
            "the run was stopped{sealed}\nfix: the same command resumes it"
        )));
    }
    tracing::info!("drained{sealed}");
    Ok(())
}
