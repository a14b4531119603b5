//! A shard's workers, each on an actix arbiter of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use actix::{Arbiter, System, SystemRunner};
use orrery_cluster::{
    NodeEvent, RunError, TraceEvent, Uptime, WorkerDriver, WorkerId, WorkerInput, WorkerIo,
    WorkerMessage, WorkerOutput,
};
use orrery_kernel::{Helpers, Protocol, World, codec};
use orrery_store::ShardId;
use serde::{Deserialize, Serialize};
use tokio::sync::mpsc::UnboundedSender;

use crate::actix_host::ActixHost;
use crate::instrument::timing::Timing;
use crate::instrument::turn_meter::{CurrentTurn, TurnMeter};
use crate::instrument::worker_spans::WorkerSpans;
use crate::mesh::PeerQueues;
use crate::shard_loop::{Inbound, Inbox, ShardConfig};
use crate::watch::relay::WatchChange;
use crate::watch::server::WatchServer;
use crate::{ShardEvent, WatchBatch};

/// How long a waiting worker spins before it sleeps. This is a few times the cost of sleeping and
/// being woken.
const SPIN_FOR: Duration = Duration::from_micros(200);

/// When a worker that is waiting for the end of a round spins before it sleeps.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) enum Spins {
    Never,
    ForOwnShard,
    /// This makes the network thread share a worker's core, which spares both a slow wake-up. It
    /// suits a run, which has no time to spare, and not a served world, whose clients need the core.
    ForAnyShard,
}

/// What arrives in a worker's queue.
pub(crate) enum Delivery<P: Protocol> {
    Input(Box<WorkerInput>),
    Local(WorkerMessage<P>),
    /// A frame from another shard. The worker decodes it, to keep the network thread free.
    Remote(ShardId, Vec<u8>),
    /// A change to what this shard's gateway watches.
    Watches(ShardId, WatchChange),
    Stop,
}

/// The queue of each worker, by thread. Rounds and directives bound what a queue can hold.
pub(crate) type WorkerQueues<P> = Vec<Sender<Delivery<P>>>;

/// A shard's worker threads. Dropping the pool stops them, but does not wait for them, since one
/// may hang.
pub(crate) struct WorkerPool<P: Protocol> {
    pub queues: WorkerQueues<P>,
    pub current_turns: Vec<Arc<CurrentTurn>>,
    /// Starts a thread for the worker with this number, in place of any that it has.
    pub start_thread: Box<dyn Fn(usize) -> Arc<CurrentTurn>>,
    _system: SystemRunner,
}

/// What passes to a new thread when a worker's thread is stuck in a turn. A thread holds the lock
/// at all times except while it works on a directive or answers a watch.
struct Post<P: Protocol> {
    deliveries: Receiver<Delivery<P>>,
    watch_server: WatchServer,
    /// How many threads have had the post. Only the latest may use it.
    holders: u32,
}

impl<P: Protocol> WorkerPool<P> {
    pub fn start<W: World<Protocol = P>>(
        world: &W,
        config: &ShardConfig,
        peer_queues: &PeerQueues,
        inbox: &Inbox,
        gateway: &UnboundedSender<ShardEvent>,
        timing: Option<&Timing>,
    ) -> Self {
        let shard = config.me.id;
        let threads = config.me.threads;
        let spins = config.spins;
        let (queues, receivers): (WorkerQueues<P>, Vec<_>) =
            (0..threads).map(|_| channel()).unzip();
        let post =
            |deliveries| Post { deliveries, watch_server: WatchServer::default(), holders: 0 };
        let posts = Vec::from_iter(receivers.into_iter().map(|it| Arc::new(Mutex::new(post(it)))));
        let _system = System::new();
        // A worker that has nothing to do sleeps, which leaves its core to a helper.
        let helpers = Helpers::new(threads - 1);
        let shared = (
            world.clone(),
            helpers,
            queues.clone(),
            peer_queues.clone(),
            inbox.clone(),
            gateway.clone(),
        );
        let timing = timing.cloned();
        let start_thread = move |thread: usize| {
            let (world, helpers, queues, peer_queues, inbox, gateway) = shared.clone();
            let post = posts[thread].clone();
            let holder = {
                let holders = &mut lock(&post).holders;
                *holders += 1;
                *holders
            };
            let current_turn = Arc::<CurrentTurn>::default();
            let watched = current_turn.clone();
            let spans = timing.clone().map(|it| WorkerSpans::new(it, thread));
            Arbiter::new().spawn_fn(move || {
                let meter = Rc::new(TurnMeter::new(current_turn));
                let started = Instant::now();
                let mut links = WorkerLinks {
                    shard,
                    queues,
                    peer_queues,
                    inbox,
                    gateway,
                    helpers,
                    meter,
                    spans,
                    started,
                };
                let driver = WorkerDriver::new(world, WorkerId { shard, thread });
                if catch_unwind(AssertUnwindSafe(|| {
                    work(driver, &mut links, (&post, holder), spins)
                }))
                .is_err()
                {
                    let failure = RunError::Host(format!("a worker of shard {shard} panicked"));
                    let _ = links.inbox.send(Inbound::Abort(failure));
                }
                Arbiter::current().stop();
            });
            watched
        };
        let current_turns = (0..threads).map(&start_thread).collect();
        WorkerPool { queues, current_turns, start_thread: Box::new(start_thread), _system }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<P: Protocol> Drop for WorkerPool<P> {
    fn drop(&mut self) {
        for queue in &self.queues {
            let _ = queue.send(Delivery::Stop);
        }
    }
}

/// One worker's main loop. It empties its queue before each step, and sleeps when it has nothing to
/// do.
fn work<W: World>(
    mut driver: WorkerDriver<W, ActixHost<W>>,
    links: &mut WorkerLinks<W::Protocol>,
    (shared_post, holder): (&Mutex<Post<W::Protocol>>, u32),
    spins: Spins,
) {
    let take_post = || Some(lock(shared_post)).filter(|post| post.holders == holder);
    let mut post = lock(shared_post);
    let helpers = links.helpers.clone();
    let mut core = helpers.keep_core();
    loop {
        let delivery = match post.deliveries.try_recv() {
            Ok(delivery) => delivery,
            Err(_) => {
                drop(post);
                let has_worked = driver.step(links);
                let Some(held) = take_post() else { return };
                post = held;
                let mut alarm = None;
                if !post.watch_server.is_idle()
                    && let Some((version, worker)) = driver.watchable_worker()
                {
                    for mut batch in post.watch_server.take_due(version, worker) {
                        drop(post);
                        batch.answer(worker, &links.meter);
                        let Some(held) = take_post() else { return };
                        post = held;
                        if let Some((to, batch)) = post.watch_server.file(links.shard, batch) {
                            links.publish(to, batch);
                        }
                    }
                    alarm = post.watch_server.alarm();
                }
                let deliveries = &post.deliveries;
                if has_worked {
                    continue;
                }
                drop(core);
                let is_worth_spinning = match spins {
                    Spins::Never => false,
                    Spins::ForOwnShard => driver.awaits_batches() && driver.is_on_sole_shard(),
                    Spins::ForAnyShard => driver.awaits_batches(),
                };
                let spun = if is_worth_spinning { spin(deliveries) } else { None };
                let patience = || {
                    alarm.map_or(Duration::MAX, |it| it.saturating_duration_since(Instant::now()))
                };
                let received = spun.map_or_else(|| deliveries.recv_timeout(patience()), Ok);
                core = helpers.keep_core();
                match received {
                    Ok(delivery) => delivery,
                    Err(RecvTimeoutError::Timeout) => continue,
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        };
        match delivery {
            Delivery::Input(input) => driver.take_input(*input),
            Delivery::Local(worker_message) => driver.take_message(worker_message),
            Delivery::Remote(from, bytes) => match codec::from_frame(&bytes) {
                Ok(worker_message) => driver.take_message(worker_message),
                Err(_) => driver.take_undecodable_message(from),
            },
            Delivery::Watches(gateway, change) => post.watch_server.change(gateway, change),
            Delivery::Stop => return,
        }
    }
}

fn spin<T>(deliveries: &Receiver<T>) -> Option<T> {
    let mut started = None;
    loop {
        for _ in 0..32 {
            if let Ok(delivery) = deliveries.try_recv() {
                return Some(delivery);
            }
            std::hint::spin_loop();
        }
        if started.get_or_insert_with(Instant::now).elapsed() > SPIN_FOR {
            return None;
        }
        // On a busy machine the worker awaited may be queued for this very core.
        std::thread::yield_now();
    }
}

/// The channels on which one worker sends. A failed send is ignored, since its receiver has gone
/// only if the shard is ending.
struct WorkerLinks<P: Protocol> {
    shard: ShardId,
    queues: WorkerQueues<P>,
    peer_queues: PeerQueues,
    inbox: Inbox,
    gateway: UnboundedSender<ShardEvent>,
    helpers: Helpers,
    meter: Rc<TurnMeter>,
    /// This is `None` if no log, metric or trace could show what it measures.
    spans: Option<WorkerSpans>,
    started: Instant,
}

impl<P: Protocol> WorkerLinks<P> {
    fn publish(&self, to: ShardId, batch: WatchBatch) {
        if to == self.shard {
            let _ = self.gateway.send(ShardEvent::WatchBatch(batch));
        } else {
            self.peer_queues.answer(to, batch);
        }
    }
}

impl<W: World> WorkerIo<W> for WorkerLinks<W::Protocol> {
    type ActorHost = ActixHost<W>;

    fn new_actor_host(&mut self) -> ActixHost<W> {
        ActixHost::new(self.meter.clone())
    }

    fn helpers(&self) -> Helpers {
        self.helpers.clone()
    }

    fn now(&self) -> Uptime {
        self.started.elapsed()
    }

    fn take_loads(&mut self) -> Vec<(u16, f32)> {
        if let Some(turns) = self.meter.take_long_turns() {
            let _ = self.gateway.send(ShardEvent::LongTurns(turns));
        }
        self.meter.take_loads()
    }

    fn send(&mut self, to: WorkerId, worker_message: WorkerMessage<W::Protocol>) {
        if to.shard == self.shard {
            let _ = self.queues[to.thread].send(Delivery::Local(worker_message));
        } else {
            let bytes = self.peer_queues.send(to.shard, Some(to.thread), &worker_message);
            if let Some(spans) = &self.spans {
                spans.count_worker_message(bytes);
            }
        }
    }

    fn tell_node(&mut self, output: WorkerOutput) {
        let _ = self.inbox.send(Inbound::Event(NodeEvent::Worked(output)));
    }

    #[inline]
    fn trace(&mut self, trace: TraceEvent<'_>) {
        if let Some(spans) = &mut self.spans {
            spans.read::<W>(trace, &self.meter);
        }
    }
}
