//! Answers, on one worker, the watches that the cluster's gateways have on that worker's actors.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use orrery_cluster::TopologyVersion;
use orrery_kernel::{ActorHost, Id, Query, Tick, Worker, World};
use orrery_store::ShardId;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::instrument::turn_meter::TurnMeter;
use crate::watch::relay::WatchChange;
use crate::{Watch, WatchBatch, WatchUpdate};

/// The least time between two passes over the watches. At a high speed, ticks come faster than
/// anyone can look.
const MIN_PAUSE: Duration = Duration::from_millis(12);
/// After an answer, its watch rests so many times as long as the answer took. So no watch takes
/// more than a fifth of a worker, however large its actor is and however often that changes.
const REST_FACTOR: u32 = 4;
/// The longest rest. An answer that would earn a longer one was most likely kept off its core.
const MAX_REST: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct WatchServer {
    /// The gateways that have watches, by their shard.
    gateways: BTreeMap<ShardId, Watcher>,
    /// The topology version at the last pass over the watches. `tick` and `looked_at` are of that
    /// pass too.
    version: TopologyVersion,
    tick: Tick,
    looked_at: Option<Instant>,
    /// When the first answer that was put off is due.
    alarm: Option<Instant>,
    has_new_watches: bool,
}

/// One gateway's watches.
struct Watcher {
    /// The watches, by their key.
    states: BTreeMap<u64, WatchState>,
    /// Each batch that the gateway has yet to read holds one of these.
    permits: Arc<Semaphore>,
}

impl Default for Watcher {
    fn default() -> Watcher {
        let permits = Arc::new(Semaphore::new(WatchBatch::MAX_UNREAD));
        Watcher { states: BTreeMap::new(), permits }
    }
}

struct WatchState {
    watch: Watch,
    /// The actor's own note of what it has told this watch so far.
    cursor: u64,
    /// The tick and the time at which the watch was last answered.
    last: Option<(Tick, Instant)>,
    rest: Duration,
}

/// The watches of one gateway that are due. They are answered apart from the [`WatchServer`], so that
/// it can pass to another thread if an answer never comes.
pub(crate) struct DueBatch {
    gateway: ShardId,
    permit: OwnedSemaphorePermit,
    inquiries: Vec<Inquiry>,
}

struct Inquiry {
    key: u64,
    actor: Id,
    query: Query,
    /// It stays `None` if the actor has nothing new to say.
    answer: Option<Vec<u8>>,
    took: Duration,
}

impl WatchServer {
    pub fn change(&mut self, gateway: ShardId, change: WatchChange) {
        let states = &mut self.gateways.entry(gateway).or_default().states;
        match change {
            WatchChange::Put(watches) => {
                states.extend(watches.into_iter().map(|watch| {
                    (watch.key, WatchState { watch, cursor: 0, last: None, rest: Duration::ZERO })
                }));
                self.has_new_watches = true;
            }
            WatchChange::Remove(key) => drop(states.remove(&key)),
            WatchChange::RemoveAll => states.clear(),
        }
        self.gateways.retain(|_, watcher| !watcher.states.is_empty());
    }

    #[inline]
    pub fn is_idle(&self) -> bool {
        self.gateways.is_empty()
    }

    /// When to look for due watches again, even if no tick has run.
    pub fn alarm(&self) -> Option<Instant> {
        self.alarm
    }

    /// Returns the watches that are due. Answer them, and give them to [`Self::file`].
    pub fn take_due<W: World, R: ActorHost<W>>(
        &mut self,
        version: TopologyVersion,
        worker: &Worker<W, R>,
    ) -> Vec<DueBatch> {
        let mut batches = Vec::new();
        let now = Instant::now();
        let tick = worker.reached();
        if version != self.version {
            // Answers that another worker gave meanwhile may have been lost with that worker, so
            // every watch starts afresh.
            for state in self.gateways.values_mut().flat_map(|it| it.states.values_mut()) {
                state.cursor = 0;
                state.last = None;
            }
            self.version = version;
            self.has_new_watches = true;
        }
        if tick == self.tick && !self.has_new_watches && self.alarm.is_none_or(|it| now < it) {
            return batches;
        }
        if let Some(rested) = self.looked_at.map(|it| it + MIN_PAUSE).filter(|&it| now < it) {
            self.alarm = Some(rested);
            return batches;
        }
        self.tick = tick;
        self.looked_at = Some(now);
        self.alarm = None;
        self.has_new_watches = false;
        for (&gateway, Watcher { states, permits }) in &mut self.gateways {
            let Ok(permit) = permits.clone().try_acquire_owned() else {
                self.alarm = Some(now + MIN_PAUSE);
                continue;
            };
            let due = |state: &mut WatchState| state.inquiry_if_due(worker, now, &mut self.alarm);
            let inquiries = Vec::from_iter(states.values_mut().filter_map(due));
            if !inquiries.is_empty() {
                batches.push(DueBatch { gateway, permit, inquiries });
            }
        }
        batches
    }

    /// Notes a batch's answers. Returns what to send to which gateway, unless nothing is new.
    pub fn file(&mut self, shard: ShardId, batch: DueBatch) -> Option<(ShardId, WatchBatch)> {
        let states = &mut self.gateways.get_mut(&batch.gateway)?.states;
        let mut updates = Vec::new();
        for Inquiry { key, query, answer, took, .. } in batch.inquiries {
            let Some(state) = states.get_mut(&key) else { continue };
            state.rest = MAX_REST.min(took * REST_FACTOR);
            if let Some(answer) = answer {
                state.cursor = query.cursor;
                updates.push(WatchUpdate { key, edition: state.watch.edition, answer });
            }
        }
        if updates.is_empty() {
            return None;
        }
        let epoch = self.version.epoch;
        let _permit = Some(batch.permit);
        Some((batch.gateway, WatchBatch { shard, epoch, tick: self.tick, updates, _permit }))
    }
}

impl DueBatch {
    pub fn answer<W: World, R: ActorHost<W>>(
        &mut self,
        worker: &mut Worker<W, R>,
        meter: &TurnMeter,
    ) {
        for inquiry in &mut self.inquiries {
            let began = Instant::now();
            let ask = || worker.inquire(inquiry.actor, inquiry.query.clone());
            if let Some((query, answer)) = meter.watch_answer(inquiry.actor, ask) {
                inquiry.query = query;
                inquiry.answer = Some(answer);
            }
            inquiry.took = began.elapsed();
        }
    }
}

impl WatchState {
    fn inquiry_if_due<W: World, R: ActorHost<W>>(
        &mut self,
        worker: &Worker<W, R>,
        now: Instant,
        alarm: &mut Option<Instant>,
    ) -> Option<Inquiry> {
        let Watch { key, actor, pause, is_polled, .. } = self.watch;
        if !worker.is_home_of(actor) {
            return None;
        }
        let pause = pause.max(self.rest);
        if let Some((tick, at)) = self.last {
            if tick == worker.reached() || !(is_polled || worker.has_stirred_since(actor, tick)) {
                return None;
            }
            if now < at + pause {
                *alarm = Some(alarm.map_or(at + pause, |it| it.min(at + pause)));
                return None;
            }
        }
        self.last = Some((worker.reached(), now));
        let query = Query { question: self.watch.question.clone(), cursor: self.cursor };
        Some(Inquiry { key, actor, query, answer: None, took: Duration::ZERO })
    }
}
