//! A whole run on this machine, from a store that holds a world to an outcome.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use orrery_cluster::{Failure, Notice, Settings, pack_checkpoint};
use orrery_kernel::{Protocol, Snapshot, Tick, World};
use orrery_store::{Build, Ending, Error, Founding, Location, Packed, Store};
use serde::Serialize;

use crate::chronology::{EventSink, Scribe};
use crate::credentials::Credentials;
use crate::host::Network;
use crate::keeper::{Keeper, News};
use crate::{Front, Launch, cannot, signals};

pub struct Plan {
    /// It holds a world: see [`found`].
    pub location: Location,
    pub settings: Settings,
    pub build: Build,
    /// One shard runs in this process; more run as its children.
    pub shards: usize,
    /// For each shard.
    pub threads: usize,
    pub launch: Launch,
    pub lease: Duration,
    pub watchdog: Duration,
    pub listen: SocketAddr,
    /// The host, or `host:port`, that other shards dial.
    pub advertise: String,
    /// In place of the credentials that the store keeps.
    pub peer_secret: Option<String>,
}

/// May refuse to let a shard begin an epoch.
pub type Vet = Arc<dyn Fn(&mut Store) -> Result<(), Error> + Send + Sync>;

pub struct Hooks<'a, P: Protocol> {
    pub events: Option<EventSink<P>>,
    pub notices: Option<&'a dyn Fn(&Notice)>,
    /// For a shard in this process. If there is one, each child process makes its own.
    pub front: Option<Front>,
    /// Drains the shards when its sender is dropped, in place of a signal.
    pub stop: Option<Receiver<()>>,
    pub vet: Option<Vet>,
}

impl<P: Protocol> Default for Hooks<'_, P> {
    fn default() -> Self {
        Hooks { events: None, notices: None, front: None, stop: None, vet: None }
    }
}

#[derive(Default)]
pub struct Outcome {
    /// `None` if the shards were drained first.
    pub ending: Option<Ending>,
    /// If they were, the tick at which they sealed the store.
    pub sealed: Option<Tick>,
    /// The epochs that these shards began, each with its first tick.
    pub epochs: BTreeMap<u64, Tick>,
}

/// Puts a world at tick 0 into an empty store. False if it is not empty.
pub fn found<W: World>(
    store: &mut Store,
    start: &Snapshot<W>,
    content: Packed,
    build: &Build,
) -> Result<bool, Error> {
    let (manifest, parts) = pack_checkpoint(0, start);
    store.found(&Founding { content, build: build.clone(), manifest, parts })
}

/// `rules` is what a child process needs to build `world` for itself.
pub fn run<W: World, Rules: Serialize + Clone + Send + 'static>(
    world: &W,
    rules: &Rules,
    plan: &Plan,
    hooks: Hooks<'_, W::Protocol>,
) -> Result<Outcome, Failure> {
    let (sender, news) = channel();
    let (is_durable, mut store) =
        (plan.settings.replay_budget.is_some(), plan.location.connect(plan.lease)?);
    let stopper = sender.clone();
    let drain = move || drop(stopper.send(News::Stop));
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
    let scribe = hooks.events.map(|sink| Scribe::start::<W::Protocol>(sink, followed, &sender));
    let network = network(plan, &mut store)?;
    let notices = hooks.notices.unwrap_or(&|_| {});
    let (shards, bypass) = (BTreeMap::new(), scribe.as_ref().filter(|_| !is_durable));
    let (front, vet) = (hooks.front, hooks.vet);
    let mut keeper =
        Keeper { world, rules, plan, store, network, front, vet, bypass, sender, notices, shards };
    (0..plan.shards).try_for_each(|_| keeper.start_shard(plan.shards))?;
    let outcome = keeper.watch(&news)?;
    drop(keeper);
    scribe.map_or(Ok(()), Scribe::finish).map(|()| outcome)
}

fn network(plan: &Plan, store: &mut Store) -> Result<Option<Network>, Failure> {
    if plan.shards == 1 && !plan.location.is_shared() {
        return Ok(None);
    }
    let made = plan.peer_secret.as_deref().map_or_else(Credentials::generate, Credentials::derive);
    let mut credentials = made.map_err(cannot("make certificates"))?;
    if plan.location.is_shared() && plan.peer_secret.is_none() {
        credentials = store.credentials(Packed::of(&credentials))?.open()?;
    }
    Ok(Some(Network { credentials, listen: plan.listen, advertise: plan.advertise.clone() }))
}
