//! Starts this machine's shards, replaces those that die, and waits for the end.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use orrery_cluster::{End, Event, Failure, Notice, Settings, pack_checkpoint};
use orrery_kernel::{Snapshot, Tick, World};
use orrery_store::{
    Block, Build, Ending, Error, Founding, Location, Member, Packed, Request, ShardId, Store,
};
use serde::Serialize;

use crate::chronology::Scribe;
use crate::credentials::Credentials;
use crate::host::{Brief, Inbound, Inbox, Network, Tell, host};
use crate::lanes::{RETRY_AFTER, Service};
use crate::parent::Process;
use crate::{Launch, cannot, signals};

/// Deaths in a row, without a new tick, after which replacing shards is pointless.
const MOST_DEATHS: usize = 20;
/// How long the other shards get to leave, once one has finished.
const STRAGGLERS: Duration = Duration::from_secs(1);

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
}

#[derive(Default)]
pub struct Watch<'a> {
    /// Gets JSON Lines, in chronology order, from tick 0.
    pub events: Option<Box<dyn Write + Send>>,
    pub notices: Option<&'a dyn Fn(&Notice)>,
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

pub(crate) enum News {
    Notice(Notice),
    Ended { shard: ShardId, end: End },
    Gone { shard: ShardId, how: String },
    Failed(Failure),
    Stop,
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
    watch: Watch<'_>,
) -> Result<Outcome, Failure> {
    let (sender, news) = channel();
    let (is_durable, mut store) =
        (plan.settings.replay_budget.is_some(), plan.location.connect(plan.lease)?);
    if is_durable {
        let sender = sender.clone();
        signals::on_stop(move || drop(sender.send(News::Stop)))?;
    }
    let followed = (is_durable && watch.events.is_some())
        .then(|| plan.location.connect(plan.lease))
        .transpose()?;
    let scribe = watch.events.map(|out| Scribe::start::<W::Protocol>(out, followed, &sender));
    let network = network(plan, &mut store)?;
    let notices = watch.notices.unwrap_or(&|_| {});
    let (shards, bypass) = (BTreeMap::new(), scribe.as_ref().filter(|_| !is_durable));
    let mut keeper = Keeper { world, rules, plan, store, network, bypass, sender, notices, shards };
    (0..plan.shards).try_for_each(|_| keeper.start_shard(plan.shards))?;
    let outcome = keeper.watch(&news)?;
    drop(keeper);
    scribe.map_or(Ok(()), Scribe::finish).map(|()| outcome)
}

fn network(plan: &Plan, store: &mut Store) -> Result<Option<Network>, Failure> {
    if plan.shards == 1 && !plan.location.is_shared() {
        return Ok(None);
    }
    let mut credentials = Credentials::generate().map_err(cannot("make certificates"))?;
    if plan.location.is_shared() {
        credentials = store.credentials(Packed::of(&credentials))?.open()?;
    }
    Ok(Some(Network { credentials, listen: plan.listen, advertise: plan.advertise.clone() }))
}

enum Shard {
    Thread(Thread),
    Process(Process),
}

/// Stops the shard when dropped.
struct Thread(Inbox);

impl Drop for Thread {
    fn drop(&mut self) {
        let _ = self.0.send(Inbound::Abort(Failure::Host("the run has ended".into())));
    }
}

struct Keeper<'a, W, Rules> {
    world: &'a W,
    rules: &'a Rules,
    plan: &'a Plan,
    store: Store,
    network: Option<Network>,
    /// Where events go when there is no store to keep them.
    bypass: Option<&'a Scribe>,
    sender: Sender<News>,
    notices: &'a dyn Fn(&Notice),
    shards: BTreeMap<ShardId, Shard>,
}

impl<W: World, Rules: Serialize + Clone + Send + 'static> Keeper<'_, W, Rules> {
    fn start_shard(&mut self, expected_shards: usize) -> Result<(), Failure> {
        let (plan, id) = (self.plan, self.enrol()?);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let (threads, build, lease_ms) =
            (plan.threads, plan.build.clone(), plan.lease.as_millis() as u64);
        let brief = Brief {
            me: Member {
                id,
                pid: std::process::id(),
                threads,
                build,
                lease_ms,
                ..Member::default()
            },
            settings: Settings { expected_shards, ..plan.settings.clone() },
            network: self.network.clone(),
            watchdog: plan.watchdog,
            // Spinning would take the core that the network thread or another worker needs.
            spins: self.network.is_none() && threads <= cores,
        };
        let (services, news) =
            ([self.service()?, self.service()?, self.service()?], self.sender.clone());
        let shard = if plan.shards > 1 {
            let process = Process::start(&plan.launch, self.rules.clone(), brief, services, news);
            Shard::Process(process.map_err(cannot("start a shard"))?)
        } else {
            let (world, (inbox, inbound)) =
                (self.world.clone(), tokio::sync::mpsc::unbounded_channel());
            let (thread, teller) = (Thread(inbox.clone()), news.clone());
            let tell: Tell = Arc::new(move |notice| drop(teller.send(News::Notice(notice))));
            std::thread::spawn(move || {
                let work = std::panic::AssertUnwindSafe(|| {
                    host(&world, brief, services, (inbox, inbound), &tell)
                });
                let end = std::panic::catch_unwind(work)
                    .unwrap_or(End::Failed(Failure::Host("the shard panicked".into())));
                let _ = news.send(News::Ended { shard: id, end });
                let _ = news.send(News::Gone { shard: id, how: String::new() });
            });
            Shard::Thread(thread)
        };
        self.shards.insert(id, shard);
        Ok(())
    }

    fn enrol(&mut self) -> Result<ShardId, Error> {
        let mut result = self.store.enrol();
        if let Some(error) = result.as_ref().err().filter(|error| error.may_pass()) {
            (self.notices)(&Notice::Warning(format!("{error}; a shard waits to start")));
        }
        while result.as_ref().is_err_and(Error::may_pass) {
            std::thread::sleep(RETRY_AFTER);
            result = self.store.enrol();
        }
        result
    }

    fn service(&self) -> Result<Service, Error> {
        let mut store = self.plan.location.connect(self.plan.lease)?;
        let bypass = self.bypass.map(|scribe| scribe.blocks.clone());
        Ok(Box::new(move |request| match (request, &bypass) {
            (&Request::Chronicle { epoch, ref block }, Some(blocks)) => {
                // A scribe that has gone has said why.
                let _ = blocks.send(Some(block.clone()));
                store.execute(&Request::Chronicle {
                    epoch,
                    block: Block { runs: Vec::new(), ..*block },
                })
            }
            _ => store.execute(request),
        }))
    }

    fn watch(&mut self, news: &Receiver<News>) -> Result<Outcome, Failure> {
        let is_replaceable = self.plan.settings.replay_budget.is_some() && self.plan.shards > 1;
        let (mut outcome, mut ended, mut is_stopping) =
            (Outcome::default(), BTreeSet::new(), false);
        let (mut furthest, mut deaths) = (Tick(0), 0);
        while !self.shards.is_empty() {
            let patience = if outcome.ending.is_some() { STRAGGLERS } else { Duration::MAX };
            let Ok(news) = news.recv_timeout(patience) else { break };
            match news {
                News::Notice(notice) => {
                    match notice {
                        Notice::Began { epoch, tick } => drop(outcome.epochs.insert(epoch, tick)),
                        Notice::FalseStart { epoch } => drop(outcome.epochs.remove(&epoch)),
                        Notice::Reached(tick) if tick > furthest => (furthest, deaths) = (tick, 0),
                        _ => {}
                    }
                    (self.notices)(&notice);
                }
                News::Ended { end: End::Failed(_), .. } if outcome.ending.is_some() => {}
                News::Ended { end: End::Failed(Failure::Host(why)), .. } if is_replaceable => {
                    (self.notices)(&Notice::Warning(why));
                }
                News::Ended { end: End::Failed(failure), .. } | News::Failed(failure) => {
                    return Err(failure);
                }
                News::Ended { end: End::Finished(ending), .. } => outcome.ending = Some(ending),
                News::Ended { shard, end: End::Drained { sealed } } => {
                    outcome.sealed = outcome.sealed.or(sealed);
                    ended.insert(shard);
                }
                News::Gone { shard, how } => {
                    self.shards.remove(&shard);
                    if !(ended.contains(&shard) || is_stopping || outcome.ending.is_some()) {
                        deaths += 1;
                        if !is_replaceable || deaths > MOST_DEATHS {
                            return Err(Failure::Host(how));
                        }
                        (self.notices)(&Notice::Warning(format!("{how}; another takes its place")));
                        self.start_shard(self.shards.len() + 1)?;
                    }
                }
                News::Stop => {
                    is_stopping = true;
                    self.shards.values().for_each(|shard| match shard {
                        Shard::Process(process) => process.drain(),
                        Shard::Thread(thread) => drop(thread.0.send(Inbound::Event(Event::Drain))),
                    });
                }
            }
        }
        Ok(outcome)
    }
}
