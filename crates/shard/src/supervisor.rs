//! Starts this machine's shards, replaces those that die, and waits for the end.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use orrery_cluster::{
    ClusterSettings, Lane, LogLevel, LogRecord, NodeEvent, RunError, ShardEnd, ShardNotice,
};
use orrery_kernel::{Tick, World};
use orrery_store::{Block, Error, Member, ShardId, Store, StoreRequest};
use serde::Serialize;

use crate::event_export::EventExporter;
use crate::log::LogWriter;
use crate::process::parent::Process;
use crate::shard_loop::{Inbound, Inbox, NoticeSink, PeerNetwork, ShardConfig, run_shard};
use crate::store_client::{RETRY_AFTER, StoreClient};
use crate::worker_pool::Spins;
use crate::{EpochCheck, GatewayFactory, RunOutcome, RunPlan, cannot};

/// After this many shards have died in a row without a new tick, replacing them is pointless.
const MAX_DEATHS: usize = 20;
/// How long the other shards get to leave, once one has finished.
const STRAGGLER_PATIENCE: Duration = Duration::from_secs(1);

/// The death of a shard that has lived this long starts the count of deaths afresh.
const LONG_LIFE: Duration = Duration::from_secs(60);
/// The supervisor waits a little longer for a drain than a shard gives itself, and then kills any
/// shard that is frozen.
const DRAIN_PATIENCE: Duration =
    orrery_cluster::DRAIN_PATIENCE.saturating_add(Duration::from_secs(3));

pub(crate) enum SupervisorEvent {
    Notice(ShardNotice),
    /// A shard has said how it ends.
    Ended {
        shard: ShardId,
        end: ShardEnd,
    },
    /// A shard's thread or process is gone, whether or not it has said why.
    Gone {
        shard: ShardId,
        how: String,
    },
    Failed(RunError),
    Stop,
}

pub(crate) enum Shard {
    Thread(ShardThread),
    Process(Process),
}

impl Shard {
    fn drain(&self) {
        match self {
            Shard::Process(process) => process.drain(),
            Shard::Thread(thread) => drop(thread.0.send(Inbound::Event(NodeEvent::Drain))),
        }
    }
}

/// A shard that runs in this process. It is stopped when this value is dropped.
pub(crate) struct ShardThread(Inbox);

impl Drop for ShardThread {
    fn drop(&mut self) {
        let _ = self.0.send(Inbound::Abort(RunError::Host("the run has ended".into())));
    }
}

pub(crate) struct Supervisor<'a, W, Rules> {
    pub world: &'a W,
    pub rules: &'a Rules,
    pub plan: &'a RunPlan,
    pub store: Store,
    pub network: Option<PeerNetwork>,
    pub gateway_factory: Option<GatewayFactory>,
    pub epoch_check: Option<EpochCheck>,
    /// Where events go when there is no store to keep them.
    pub bypass: Option<&'a EventExporter>,
    pub sender: Sender<SupervisorEvent>,
    pub notices: &'a dyn Fn(&ShardNotice),
    pub log_writer: LogWriter,
    /// The running shards, each with the time at which it was started.
    pub shards: BTreeMap<ShardId, (Shard, Instant)>,
}

impl<W: World, Rules: Serialize + Clone + Send + 'static> Supervisor<'_, W, Rules> {
    pub fn start_shard(&mut self, expected_shards: usize) -> Result<(), RunError> {
        let plan = self.plan;
        let id = self.enrol()?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let threads = plan.threads;
        let build = plan.build.clone();
        let lease_ms = plan.lease.as_millis() as u64;
        let spins = if threads > cores {
            Spins::Never
        } else if plan.settings.paced || threads * plan.shards > cores {
            Spins::ForOwnShard
        } else {
            Spins::ForAnyShard
        };
        let config = ShardConfig {
            me: Member {
                id,
                pid: std::process::id(),
                threads,
                build,
                lease_ms,
                ..Member::default()
            },
            settings: ClusterSettings { expected_shards, ..plan.settings.clone() },
            network: self.network.clone(),
            watchdog: plan.watchdog,
            spins,
        };
        let lanes = 0..Lane::ALL.len() + usize::from(self.gateway_factory.is_some());
        let store_clients = lanes.map(|_| self.store_client()).collect::<Result<_, _>>()?;
        let sender = self.sender.clone();
        let shard = if plan.shards > 1 {
            let process =
                Process::start(&plan.launch, self.rules.clone(), config, store_clients, sender);
            Shard::Process(process.map_err(cannot("start a shard"))?)
        } else {
            let world = self.world.clone();
            let (inbox, inbound) = tokio::sync::mpsc::unbounded_channel();
            let thread = ShardThread(inbox.clone());
            let notice_sender = sender.clone();
            let gateway_factory = self.gateway_factory.clone();
            let notify: NoticeSink =
                Arc::new(move |notice| drop(notice_sender.send(SupervisorEvent::Notice(notice))));
            std::thread::spawn(move || {
                let work = std::panic::AssertUnwindSafe(|| {
                    run_shard(
                        &world,
                        gateway_factory,
                        config,
                        store_clients,
                        inbox,
                        inbound,
                        &notify,
                    )
                });
                let end = std::panic::catch_unwind(work)
                    .unwrap_or(ShardEnd::Failed(RunError::Host("the shard panicked".into())));
                let _ = sender.send(SupervisorEvent::Ended { shard: id, end });
                let _ = sender.send(SupervisorEvent::Gone { shard: id, how: String::new() });
            });
            Shard::Thread(thread)
        };
        self.shards.insert(id, (shard, Instant::now()));
        Ok(())
    }

    /// Writes a notice to the log if it is a log record, and shows it to the caller's hook.
    fn publish(&mut self, notice: &ShardNotice) {
        if let ShardNotice::Log(record) = notice {
            self.log_writer.write(record);
        }
        (self.notices)(notice);
    }

    fn warn(&mut self, shard: Option<ShardId>, message: String) {
        let record = LogRecord { shard, ..LogRecord::new(LogLevel::Warn, message) };
        self.publish(&ShardNotice::Log(record));
    }

    fn enrol(&mut self) -> Result<ShardId, Error> {
        let mut result = self.store.enrol();
        if let Some(error) = result.as_ref().err().filter(|error| error.may_pass()) {
            self.warn(None, format!("{error}; a shard waits to start"));
        }
        while result.as_ref().is_err_and(Error::may_pass) {
            std::thread::sleep(RETRY_AFTER);
            result = self.store.enrol();
        }
        result
    }

    /// Opens a connection to the store for one lane of a shard.
    fn store_client(&self) -> Result<StoreClient, Error> {
        let mut store = self.plan.location.connect(self.plan.lease)?;
        let bypass = self.bypass.map(|exporter| exporter.blocks.clone());
        let epoch_check = self.epoch_check.clone();
        Ok(Box::new(move |request| match (request, &bypass) {
            (&StoreRequest::StoreEvents { epoch, ref block }, Some(blocks)) => {
                // If the exporter has gone, it has already reported why.
                let _ = blocks.send(Some(block.clone()));
                store.execute(&StoreRequest::StoreEvents {
                    epoch,
                    block: Block { runs: Vec::new(), ..*block },
                })
            }
            (StoreRequest::BeginEpoch(_), _) => {
                if let Some(epoch_check) = &epoch_check {
                    epoch_check(&mut store)?;
                }
                store.execute(request)
            }
            _ => store.execute(request),
        }))
    }

    /// Handles the shards' events until all shards are gone, or the deadline for that has passed.
    pub fn watch(&mut self, events: &Receiver<SupervisorEvent>) -> Result<RunOutcome, RunError> {
        let mut state = RunState::default();
        while !self.shards.is_empty() {
            let patience = state
                .deadline
                .map_or(Duration::MAX, |at| at.saturating_duration_since(Instant::now()));
            let Ok(event) = events.recv_timeout(patience) else {
                state
                    .failure_to_report
                    .get_or_insert(RunError::Host("a shard did not drain, and was killed".into()));
                break;
            };
            match event {
                SupervisorEvent::Notice(notice) => {
                    state.note(&notice);
                    self.publish(&notice);
                }
                SupervisorEvent::Ended { shard, end } => self.ended(shard, end, &mut state)?,
                SupervisorEvent::Gone { shard, how } => self.gone(shard, how, &mut state)?,
                SupervisorEvent::Failed(failure) => return Err(failure),
                SupervisorEvent::Stop => {
                    state.deadline.get_or_insert(Instant::now() + DRAIN_PATIENCE);
                    for (shard, _) in self.shards.values() {
                        shard.drain();
                    }
                }
            }
        }
        let RunState { outcome, failure_to_report, .. } = state;
        match failure_to_report {
            Some(failure) if outcome.ending.is_none() && outcome.sealed.is_none() => Err(failure),
            _ => Ok(outcome),
        }
    }

    fn can_replace(&self, state: &RunState) -> bool {
        self.plan.settings.replay_budget.is_some()
            && self.plan.shards > 1
            && state.deadline.is_none()
    }

    fn ended(
        &mut self,
        shard: ShardId,
        end: ShardEnd,
        state: &mut RunState,
    ) -> Result<(), RunError> {
        match end {
            ShardEnd::Failed(_) if state.outcome.ending.is_some() => {}
            ShardEnd::Failed(RunError::Host(why)) if self.can_replace(state) => {
                self.warn(Some(shard), why);
                return Ok(());
            }
            // The shard may only have lost a peer, and then that peer's own end gives the better
            // reason.
            ShardEnd::Failed(failure @ RunError::Host(_)) => {
                state.failure_to_report.get_or_insert(failure);
                state.deadline.get_or_insert(Instant::now() + STRAGGLER_PATIENCE);
            }
            ShardEnd::Failed(failure) => return Err(failure),
            ShardEnd::Finished(ending) => {
                state.outcome.ending = Some(ending);
                state.deadline = Some(Instant::now() + STRAGGLER_PATIENCE);
            }
            ShardEnd::Drained { sealed } => state.outcome.sealed = state.outcome.sealed.or(sealed),
        }
        state.ended.insert(shard);
        Ok(())
    }

    fn gone(&mut self, shard: ShardId, how: String, state: &mut RunState) -> Result<(), RunError> {
        let (_, started) = self.shards.remove(&shard).expect("a shard goes once");
        // Only the leader's machine hears of new ticks, so a long life also counts as progress.
        state.deaths = if started.elapsed() > LONG_LIFE { 1 } else { state.deaths + 1 };
        if state.ended.remove(&shard) {
            Ok(())
        } else if self.can_replace(state) && state.deaths <= MAX_DEATHS {
            self.warn(Some(shard), format!("{how}; another takes its place"));
            self.start_shard(self.shards.len() + 1)
        } else {
            state.failure_to_report = Some(RunError::Host(how));
            state.deadline.get_or_insert_with(Instant::now);
            Ok(())
        }
    }
}

/// How the run has gone so far.
#[derive(Default)]
struct RunState {
    outcome: RunOutcome,
    /// The shards that have said how they end, and are not yet gone.
    ended: BTreeSet<ShardId>,
    /// What to fail with, unless the run comes to a good end all the same.
    failure_to_report: Option<RunError>,
    /// When to kill the shards that are left, once the run is coming to an end.
    deadline: Option<Instant>,
    /// The furthest tick that the workers have reached.
    furthest: Tick,
    /// How many shards have died since the last sign of progress.
    deaths: usize,
}

impl RunState {
    fn note(&mut self, notice: &ShardNotice) {
        match *notice {
            ShardNotice::Began { epoch, tick } => drop(self.outcome.epochs.insert(epoch, tick)),
            ShardNotice::FalseStart { epoch } => drop(self.outcome.epochs.remove(&epoch)),
            ShardNotice::Reached(tick) if tick > self.furthest => {
                self.furthest = tick;
                self.deaths = 0;
            }
            _ => {}
        }
    }
}
