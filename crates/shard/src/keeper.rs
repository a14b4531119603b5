//! Starts this machine's shards, replaces those that die, and waits for the end.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::Duration;

use orrery_cluster::{End, Event, Failure, Notice, Settings};
use orrery_kernel::{Tick, World};
use orrery_store::{Block, Error, Member, Request, ShardId, Store};
use serde::Serialize;

use crate::chronology::Scribe;
use crate::host::{Brief, Inbound, Inbox, Network, Tell, host};
use crate::lanes::{RETRY_AFTER, Service};
use crate::parent::Process;
use crate::{Outcome, Plan, cannot};

/// Deaths in a row, without a new tick, after which replacing shards is pointless.
const MOST_DEATHS: usize = 20;
/// How long the other shards get to leave, once one has finished.
const STRAGGLERS: Duration = Duration::from_secs(1);

pub(crate) enum News {
    Notice(Notice),
    Ended { shard: ShardId, end: End },
    Gone { shard: ShardId, how: String },
    Failed(Failure),
    Stop,
}

pub(crate) enum Shard {
    Thread(Thread),
    Process(Process),
}

/// Stops the shard when dropped.
pub(crate) struct Thread(Inbox);

impl Drop for Thread {
    fn drop(&mut self) {
        let _ = self.0.send(Inbound::Abort(Failure::Host("the run has ended".into())));
    }
}

pub(crate) struct Keeper<'a, W, Rules> {
    pub world: &'a W,
    pub rules: &'a Rules,
    pub plan: &'a Plan,
    pub store: Store,
    pub network: Option<Network>,
    /// Where events go when there is no store to keep them.
    pub bypass: Option<&'a Scribe>,
    pub sender: Sender<News>,
    pub notices: &'a dyn Fn(&Notice),
    pub shards: BTreeMap<ShardId, Shard>,
}

impl<W: World, Rules: Serialize + Clone + Send + 'static> Keeper<'_, W, Rules> {
    pub fn start_shard(&mut self, expected_shards: usize) -> Result<(), Failure> {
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

    pub fn watch(&mut self, news: &Receiver<News>) -> Result<Outcome, Failure> {
        let is_replaceable = self.plan.settings.replay_budget.is_some() && self.plan.shards > 1;
        let (mut outcome, mut ended, mut is_stopping) =
            (Outcome::default(), BTreeSet::new(), false);
        let (mut furthest, mut deaths) = (Tick(0), 0);
        let mut complaint = None;
        while !self.shards.is_empty() {
            let is_over = outcome.ending.is_some() || complaint.is_some();
            let patience = if is_over { STRAGGLERS } else { Duration::MAX };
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
                // It may only have lost a peer, whose own news says why.
                News::Ended { shard, end: End::Failed(failure @ Failure::Host(_)) } => {
                    complaint.get_or_insert(failure);
                    ended.insert(shard);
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
        complaint.filter(|_| outcome.ending.is_none()).map_or(Ok(outcome), Err)
    }
}
