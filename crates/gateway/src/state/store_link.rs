//! The gateway's own connection to the store, and what it last read there.

use std::collections::{HashSet, VecDeque};
use std::sync::{Arc, Mutex, mpsc};
use std::time::{Duration, Instant};

use orrery_kernel::Tick;
use orrery_protocol::wire::{Code, Problem};
use orrery_shard::StoreClient;
use orrery_store::{ClusterState, Monitor, Revocation, StoreReply, StoreRequest};
use tokio::sync::{oneshot, watch};
use tokio::time::{sleep, timeout};

use crate::problem::{Result, problem};
use crate::state::revoked::RevokedTokens;
use crate::state::shard_client::ANSWER_TIMEOUT;
use crate::util::lock;

const POLL: Duration = Duration::from_millis(100);
/// A store that has given no view for this long is in trouble, even if no request has failed.
const MAX_SILENCE: Duration = Duration::from_secs(3);
const MEASURE_EVERY: Duration = Duration::from_secs(60);
/// The events that were stored during the last this many polls count as recent.
const RECENT_POLLS: usize = 50;
const NO_ANSWER: &str = "the store does not answer";

type StoreJob = Box<dyn FnOnce(&mut StoreClient) + Send>;

/// Runs requests to the store on a thread of its own, and polls the cluster's state.
pub(crate) struct StoreLink {
    jobs: mpsc::Sender<StoreJob>,
    /// The last view that was read. There is none until the revocations have been read too.
    pub view: watch::Sender<Option<Arc<ClusterState>>>,
    pub revoked: watch::Sender<RevokedTokens>,
    state: Mutex<LinkState>,
}

#[derive(Default)]
struct LinkState {
    /// The time of the last read, or `None` if that read failed.
    read_at: Option<Instant>,
    shard_trouble: Option<String>,
    event_log_bytes: Option<u64>,
    /// Where the event log ended at the last few polls, oldest first.
    recent_ends: VecDeque<Tick>,
}

/// How far the store's revocations have been read.
#[derive(Default)]
struct RevocationsRead {
    timeline: u64,
    count: u64,
    stored: HashSet<Revocation>,
    /// The revocations that the store had before it went back, and that it is not known to have
    /// again.
    lost: HashSet<Revocation>,
}

pub(crate) fn store_away() -> Problem {
    problem(Code::Unavailable, NO_ANSWER)
}

impl StoreLink {
    pub fn start(mut store: StoreClient) -> StoreLink {
        let (jobs, queue) = mpsc::channel::<StoreJob>();
        std::thread::spawn(move || {
            for job in queue {
                job(&mut store);
            }
        });
        StoreLink {
            jobs,
            view: Default::default(),
            revoked: Default::default(),
            state: Default::default(),
        }
    }

    pub async fn ask(&self, request: StoreRequest) -> Result<StoreReply> {
        let (sender, answer) = oneshot::channel();
        let job = move |store: &mut StoreClient| {
            if !sender.is_closed() {
                let _ = sender.send(store(&request));
            }
        };
        let _ = self.jobs.send(Box::new(job));
        match timeout(ANSWER_TIMEOUT, answer).await {
            Ok(Ok(Ok(reply))) => Ok(reply),
            _ => Err(store_away()),
        }
    }

    /// Polls the store for ever, to keep the view and the revocations up to date.
    pub async fn follow(&self) {
        let started = Instant::now();
        let mut monitor = Monitor::default();
        let mut revocations = RevocationsRead::default();
        let mut measure_at = started;
        loop {
            let asked = started.elapsed();
            match self.read_view(&mut revocations).await {
                Ok(mut view) => {
                    monitor.observe(&mut view, asked..started.elapsed());
                    self.publish(view);
                }
                Err(_) => lock(&self.state).read_at = None,
            }
            if Instant::now() >= measure_at
                && let Ok(StoreReply::Bytes(bytes)) = self.ask(StoreRequest::EventLogSize).await
            {
                lock(&self.state).event_log_bytes = Some(bytes);
                measure_at = Instant::now() + MEASURE_EVERY;
            }
            sleep(POLL).await;
        }
    }

    /// Reads the cluster's state, and any new revocations.
    async fn read_view(&self, read: &mut RevocationsRead) -> Result<ClusterState> {
        let StoreReply::Events(view, _) = self.ask(StoreRequest::Events(Tick::NEVER)).await? else {
            return Err(store_away());
        };
        // A store that has gone back gives out its numbers again.
        if view.lease.timeline.id != read.timeline || view.revocations < read.count {
            read.timeline = view.lease.timeline.id;
            read.count = 0;
            read.lost.extend(read.stored.drain());
        }
        while read.count < view.revocations {
            match self.ask(StoreRequest::Revocations(read.count)).await? {
                StoreReply::Revocations(page) if !page.is_empty() => {
                    read.count += page.len() as u64;
                    read.stored.extend(page.iter().cloned());
                    self.revoked.send_modify(|all| {
                        for revocation in page {
                            all.add(revocation);
                        }
                    });
                }
                _ => return Err(store_away()),
            }
        }
        // Lost revocations are stored again, or else a shard that starts later would accept those
        // tokens.
        for revocation in read.lost.difference(&read.stored) {
            self.ask(StoreRequest::Revoke(revocation.clone())).await?;
        }
        read.lost.clear();
        Ok(*view)
    }

    fn publish(&self, view: ClusterState) {
        let mut state = lock(&self.state);
        state.read_at = Some(Instant::now());
        if state.recent_ends.len() == RECENT_POLLS {
            state.recent_ends.pop_front();
        }
        state.recent_ends.push_back(view.event_range.until);
        drop(state);
        self.view.send_replace(Some(view.into()));
    }

    /// Returns the last view that the store gave, even while the store is away.
    pub fn latest(&self) -> Result<Arc<ClusterState>> {
        self.view.borrow().clone().ok_or_else(store_away)
    }

    /// Waits for a view of which `is_wanted` is true.
    pub async fn wait_for(&self, mut is_wanted: impl FnMut(&ClusterState) -> bool) {
        let mut views = self.view.subscribe();
        let _ = views.wait_for(|view| view.as_deref().is_some_and(&mut is_wanted)).await;
    }

    /// Stores a revocation. It holds on this shard at once, and on other shards after their next
    /// poll.
    pub async fn revoke(&self, revocation: Revocation) -> Result<()> {
        self.ask(StoreRequest::Revoke(revocation.clone())).await?;
        self.revoked.send_modify(|all| all.add(revocation));
        Ok(())
    }

    /// Takes the reason why the shard's own requests fail, or `None` once they no longer do.
    pub fn note_shard_trouble(&self, trouble: Option<String>) {
        lock(&self.state).shard_trouble = trouble;
    }

    /// Why this shard cannot read the store or write to it, if it cannot.
    pub fn trouble(&self) -> Option<String> {
        let state = lock(&self.state);
        let is_silent = state.read_at.is_none_or(|at| at.elapsed() > MAX_SILENCE);
        state.shard_trouble.clone().or_else(|| is_silent.then(|| NO_ANSWER.to_owned()))
    }

    pub fn event_log_bytes(&self) -> Option<u64> {
        lock(&self.state).event_log_bytes
    }

    /// Whether the tick's events were stored in the last few seconds, or are yet to be.
    pub fn is_recent(&self, tick: Tick) -> bool {
        lock(&self.state).recent_ends.front().is_some_and(|&end| tick >= end)
    }
}
