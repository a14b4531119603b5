//! Starts this machine's shards, replaces those that die, and waits for the end.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use orrery_cluster::{End, Event, Failure, Lane, Notice, Settings};
use orrery_kernel::{Tick, World};
use orrery_store::{Block, Error, Member, Request, ShardId, Store};
use serde::Serialize;

use crate::chronology::Scribe;
use crate::host::{Brief, Inbound, Inbox, Network, Tell, host};
use crate::lanes::{RETRY_AFTER, Service};
use crate::parent::Process;
use crate::{Front, Outcome, Plan, Vet, cannot};

/// Deaths in a row, without a new tick, after which replacing shards is pointless.
const MOST_DEATHS: usize = 20;
/// How long the other shards get to leave, once one has finished.
const STRAGGLERS: Duration = Duration::from_secs(1);

const LONG_LIFE: Duration = Duration::from_secs(60);
/// A little longer than a shard gives itself, for one that is frozen.
const DRAIN_PATIENCE: Duration =
    orrery_cluster::DRAIN_PATIENCE.saturating_add(Duration::from_secs(3));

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

impl Shard {
    fn drain(&self) {
        match self {
            Shard::Process(process) => process.drain(),
            Shard::Thread(thread) => drop(thread.0.send(Inbound::Event(Event::Drain))),
        }
    }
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
    pub front: Option<Front>,
    pub vet: Option<Vet>,
    /// Where events go when there is no store to keep them.
    pub bypass: Option<&'a Scribe>,
    pub sender: Sender<News>,
    pub notices: &'a dyn Fn(&Notice),
    /// With when each was started.
    pub shards: BTreeMap<ShardId, (Shard, Instant)>,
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
            spins: threads <= cores,
        };
        let lanes = 0..Lane::ALL.len() + usize::from(self.front.is_some());
        let (services, news) =
            (lanes.map(|_| self.service()).collect::<Result<_, _>>()?, self.sender.clone());
        let shard = if plan.shards > 1 {
            let process = Process::start(&plan.launch, self.rules.clone(), brief, services, news);
            Shard::Process(process.map_err(cannot("start a shard"))?)
        } else {
            let (world, (inbox, inbound)) =
                (self.world.clone(), tokio::sync::mpsc::unbounded_channel());
            let (thread, teller, front) = (Thread(inbox.clone()), news.clone(), self.front.clone());
            let tell: Tell = Arc::new(move |notice| drop(teller.send(News::Notice(notice))));
            std::thread::spawn(move || {
                let work = std::panic::AssertUnwindSafe(|| {
                    host((&world, front), brief, services, (inbox, inbound), &tell)
                });
                let end = std::panic::catch_unwind(work)
                    .unwrap_or(End::Failed(Failure::Host("the shard panicked".into())));
                let _ = news.send(News::Ended { shard: id, end });
                let _ = news.send(News::Gone { shard: id, how: String::new() });
            });
            Shard::Thread(thread)
        };
        self.shards.insert(id, (shard, Instant::now()));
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
        let (bypass, vet) = (self.bypass.map(|scribe| scribe.blocks.clone()), self.vet.clone());
        Ok(Box::new(move |request| match (request, &bypass) {
            (&Request::Chronicle { epoch, ref block }, Some(blocks)) => {
                // A scribe that has gone has said why.
                let _ = blocks.send(Some(block.clone()));
                store.execute(&Request::Chronicle {
                    epoch,
                    block: Block { runs: Vec::new(), ..*block },
                })
            }
            (Request::BeginEpoch(_), _) => {
                vet.iter().try_for_each(|vet| vet(&mut store))?;
                store.execute(request)
            }
            _ => store.execute(request),
        }))
    }

    pub fn watch(&mut self, news: &Receiver<News>) -> Result<Outcome, Failure> {
        let mut course = Course::default();
        while !self.shards.is_empty() {
            let patience = course
                .deadline
                .map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()));
            let Ok(news) = news.recv_timeout(patience) else {
                course
                    .complaint
                    .get_or_insert(Failure::Host("a shard did not drain, and was killed".into()));
                break;
            };
            match news {
                News::Notice(notice) => {
                    course.note(&notice);
                    (self.notices)(&notice);
                }
                News::Ended { shard, end } => self.ended(shard, end, &mut course)?,
                News::Gone { shard, how } => self.gone(shard, how, &mut course)?,
                News::Failed(failure) => return Err(failure),
                News::Stop => {
                    course.deadline.get_or_insert(Instant::now() + DRAIN_PATIENCE);
                    self.shards.values().for_each(|(shard, _)| shard.drain());
                }
            }
        }
        let Course { outcome, complaint, .. } = course;
        complaint
            .filter(|_| outcome.ending.is_none() && outcome.sealed.is_none())
            .map_or(Ok(outcome), Err)
    }

    fn can_replace(&self, course: &Course) -> bool {
        self.plan.settings.replay_budget.is_some()
            && self.plan.shards > 1
            && course.deadline.is_none()
    }

    fn ended(&mut self, shard: ShardId, end: End, course: &mut Course) -> Result<(), Failure> {
        match end {
            End::Failed(_) if course.outcome.ending.is_some() => {}
            End::Failed(Failure::Host(why)) if self.can_replace(course) => {
                (self.notices)(&Notice::Warning(why));
                return Ok(());
            }
            // It may only have lost a peer, whose own news says why.
            End::Failed(failure @ Failure::Host(_)) => {
                course.complaint.get_or_insert(failure);
                course.deadline.get_or_insert(Instant::now() + STRAGGLERS);
            }
            End::Failed(failure) => return Err(failure),
            End::Finished(ending) => {
                (course.outcome.ending, course.deadline) =
                    (Some(ending), Some(Instant::now() + STRAGGLERS));
            }
            End::Drained { sealed } => course.outcome.sealed = course.outcome.sealed.or(sealed),
        }
        course.ended.insert(shard);
        Ok(())
    }

    fn gone(&mut self, shard: ShardId, how: String, course: &mut Course) -> Result<(), Failure> {
        let (_, started) = self.shards.remove(&shard).expect("a shard goes once");
        // Only the lease holder's machine hears of new ticks.
        course.deaths = if started.elapsed() > LONG_LIFE { 1 } else { course.deaths + 1 };
        if course.ended.remove(&shard) {
            Ok(())
        } else if self.can_replace(course) && course.deaths <= MOST_DEATHS {
            (self.notices)(&Notice::Warning(format!("{how}; another takes its place")));
            self.start_shard(self.shards.len() + 1)
        } else {
            course.complaint = Some(Failure::Host(how));
            course.deadline.get_or_insert_with(Instant::now);
            Ok(())
        }
    }
}

/// How the run has gone so far.
#[derive(Default)]
struct Course {
    outcome: Outcome,
    /// Shards that have said why they go.
    ended: BTreeSet<ShardId>,
    /// What to fail with, unless the run comes to a good end all the same.
    complaint: Option<Failure>,
    /// Once it is coming to an end: when to kill the shards that are left.
    deadline: Option<Instant>,
    furthest: Tick,
    deaths: usize,
}

impl Course {
    fn note(&mut self, notice: &Notice) {
        match *notice {
            Notice::Began { epoch, tick } => drop(self.outcome.epochs.insert(epoch, tick)),
            Notice::FalseStart { epoch } => drop(self.outcome.epochs.remove(&epoch)),
            Notice::Reached(tick) if tick > self.furthest => {
                (self.furthest, self.deaths) = (tick, 0)
            }
            _ => {}
        }
    }
}
