//! Answers, on one worker, the watches that the cluster's gateways have on that worker's actors.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use orrery_cluster::TopologyVersion;
use orrery_kernel::{ActorHost, Query, Tick, Worker, World};
use orrery_store::ShardId;
use tokio::sync::Semaphore;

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

    /// Sends the answers that are due. Returns when to call again even if no tick has run.
    pub fn look<W: World, R: ActorHost<W>>(
        &mut self,
        shard: ShardId,
        version: TopologyVersion,
        worker: &mut Worker<W, R>,
        mut send: impl FnMut(ShardId, WatchBatch),
    ) -> Option<Instant> {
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
            return self.alarm;
        }
        if let Some(rested) = self.looked_at.map(|it| it + MIN_PAUSE).filter(|&it| now < it) {
            return Some(rested);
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
            let answer = |state: &mut WatchState| state.answer(worker, now, &mut self.alarm);
            let updates = Vec::from_iter(states.values_mut().filter_map(answer));
            if !updates.is_empty() {
                let epoch = version.epoch;
                send(gateway, WatchBatch { shard, epoch, tick, updates, _permit: Some(permit) });
            }
        }
        self.alarm
    }
}

impl WatchState {
    fn answer<W: World, R: ActorHost<W>>(
        &mut self,
        worker: &mut Worker<W, R>,
        now: Instant,
        alarm: &mut Option<Instant>,
    ) -> Option<WatchUpdate> {
        let Watch { key, edition, actor, pause, is_polled, .. } = self.watch;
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
        let began = Instant::now();
        let query = Query { question: self.watch.question.clone(), cursor: self.cursor };
        let answered = worker.inquire(actor, query);
        self.rest = MAX_REST.min(began.elapsed() * REST_FACTOR);
        let (query, answer) = answered?;
        self.cursor = query.cursor;
        Some(WatchUpdate { key, edition, answer })
    }
}
