//! A whole run on this machine, from a store that holds a world to an outcome.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use orrery_cluster::{ClusterSettings, RunError, ShardNotice, pack_checkpoint};
use orrery_kernel::{Protocol, Snapshot, Tick, World};
use orrery_store::{Build, Error, Location, NewWorld, Packed, RunEnding, Store};
use serde::Serialize;

use crate::credentials::Credentials;
use crate::event_export::{EventExporter, EventSink};
use crate::log::LogWriter;
use crate::shard_loop::PeerNetwork;
use crate::supervisor::{Supervisor, SupervisorEvent};
use crate::{ChildCommand, GatewayFactory, cannot, signals};

/// How to run a world on this machine.
pub struct RunPlan {
    /// The store, which must hold a world already: see [`create_world`].
    pub location: Location,
    pub settings: ClusterSettings,
    pub build: Build,
    /// The number of shards. A single shard runs in this process, and several run as its children.
    pub shards: usize,
    /// The number of workers in each shard.
    pub threads: usize,
    pub launch: ChildCommand,
    pub lease: Duration,
    pub watchdog: Duration,
    pub listen: SocketAddr,
    /// The host, or `host:port`, that other shards dial.
    pub advertise: String,
    /// If this is set, the shards derive their credentials from it, in place of those that the
    /// store keeps.
    pub peer_secret: Option<String>,
}

/// A check that runs before a shard begins an epoch, and whose error prevents the epoch.
pub type EpochCheck = Arc<dyn Fn(&mut Store) -> Result<(), Error> + Send + Sync>;

/// The ways in which the caller of [`run`] can follow and steer it.
pub struct RunHooks<'a, P: Protocol> {
    pub events: Option<EventSink<P>>,
    /// Is shown every notice. Log records are emitted as `tracing` events whether or not this is
    /// set, on the thread that calls [`run`], so the hook need not print them.
    pub notices: Option<&'a dyn Fn(&ShardNotice)>,
    /// Starts the gateway of a shard in this process. If this is set, each child process makes its
    /// own gateway.
    pub gateway_factory: Option<GatewayFactory>,
    /// If this is set, the shards drain when its sender is dropped, and not at a signal.
    pub stop: Option<Receiver<()>>,
    pub epoch_check: Option<EpochCheck>,
}

impl<P: Protocol> Default for RunHooks<'_, P> {
    fn default() -> Self {
        RunHooks {
            events: None,
            notices: None,
            gateway_factory: None,
            stop: None,
            epoch_check: None,
        }
    }
}

#[derive(Default)]
pub struct RunOutcome {
    /// How the run ended, or `None` if the shards were drained before its last tick.
    pub ending: Option<RunEnding>,
    /// The tick at which the shards sealed the store, if they were drained.
    pub sealed: Option<Tick>,
    /// The epochs that these shards began, each with its first tick.
    pub epochs: BTreeMap<u64, Tick>,
}

/// Puts a world at tick 0 into an empty store. Returns false if the store is not empty.
pub fn create_world<W: World>(
    store: &mut Store,
    start: &Snapshot<W>,
    content: Packed,
    build: &Build,
) -> Result<bool, Error> {
    let (manifest, parts) = pack_checkpoint(0, start);
    store.create_world(&NewWorld { content, build: build.clone(), manifest, parts })
}

/// Runs the shards until they finish or drain. `rules` is what a child process needs to build
/// `world` for itself.
pub fn run<W: World, Rules: Serialize + Clone + Send + 'static>(
    world: &W,
    rules: &Rules,
    plan: &RunPlan,
    hooks: RunHooks<'_, W::Protocol>,
) -> Result<RunOutcome, RunError> {
    let (sender, supervisor_events) = channel();
    let is_durable = plan.settings.replay_budget.is_some();
    let mut store = plan.location.connect(plan.lease)?;
    let stopper = sender.clone();
    let drain = move || drop(stopper.send(SupervisorEvent::Stop));
    match hooks.stop {
        Some(stop) => drop(std::thread::spawn(move || {
            let _ = stop.recv();
            drain()
        })),
        None if is_durable => signals::on_stop(drain)?,
        None => {}
    }
    let followed = (is_durable && hooks.events.is_some())
        .then(|| plan.location.connect(plan.lease))
        .transpose()?;
    let exporter =
        hooks.events.map(|sink| EventExporter::start::<W::Protocol>(sink, followed, &sender));
    let network = network(plan, &mut store)?;
    let notices = hooks.notices.unwrap_or(&|_| {});
    let shards = BTreeMap::new();
    let bypass = exporter.as_ref().filter(|_| !is_durable);
    let gateway_factory = hooks.gateway_factory;
    let epoch_check = hooks.epoch_check;
    let mut supervisor = Supervisor {
        world,
        rules,
        plan,
        store,
        network,
        gateway_factory,
        epoch_check,
        bypass,
        sender,
        notices,
        log_writer: LogWriter::default(),
        shards,
    };
    for _ in 0..plan.shards {
        supervisor.start_shard(plan.shards)?;
    }
    let outcome = supervisor.watch(&supervisor_events)?;
    drop(supervisor);
    if let Some(exporter) = exporter {
        exporter.finish()?;
    }
    Ok(outcome)
}

/// Returns how the shards reach each other, or `None` for a lone shard that no other can join.
fn network(plan: &RunPlan, store: &mut Store) -> Result<Option<PeerNetwork>, RunError> {
    if plan.shards == 1 && !plan.location.is_shared() {
        return Ok(None);
    }
    let made = plan.peer_secret.as_deref().map_or_else(Credentials::generate, Credentials::derive);
    let mut credentials = made.map_err(cannot("make certificates"))?;
    if plan.location.is_shared() && plan.peer_secret.is_none() {
        credentials = store.credentials(Packed::of(&credentials))?.open()?;
    }
    Ok(Some(PeerNetwork { credentials, listen: plan.listen, advertise: plan.advertise.clone() }))
}
