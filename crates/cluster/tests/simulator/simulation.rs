//! The clock, and the shards that live by it.

use std::collections::BTreeMap;
use std::time::Duration;

use orrery_cluster::*;
use orrery_kernel::{Id, InlineHost, Rng, Tick};
use orrery_store::{Build, Member, NewWorld, Packed, ShardId, Store};

use crate::checker::{Checker, Tally};
use crate::clocks::Clocks;
use crate::database::Database;
use crate::faults::Plan;
use crate::lanes::{Lanes, Sabotage};
use crate::network::Network;
use crate::world::{self, Gossip};

pub const LEASE: Duration = Duration::from_secs(2);
/// A world that has not ended by then is stuck.
const DEADLINE: Duration = Duration::from_secs(400);
const MAX_HAPPENINGS: u64 = 5_000_000;

/// Something that the simulation does at a scheduled time.
pub type Happening = Box<dyn FnOnce(&mut Simulation)>;

pub struct Shard {
    node: Node,
    /// The driver of each worker, and whether a step of it is scheduled.
    drivers: Vec<(WorkerDriver<Gossip, InlineHost<Gossip>>, bool)>,
    born: Duration,
    wakes_at: Option<Duration>,
    /// While the shard is frozen, this holds the happenings that it will find when it is thawed.
    pub frozen: Option<Vec<Happening>>,
    pub is_draining: bool,
}

pub struct Simulation {
    pub now: Duration,
    pub clocks: Clocks,
    agenda: BTreeMap<(Duration, u64), Happening>,
    scheduled: u64,
    pub rng: Rng,
    pub plan: Plan,
    pub shards: BTreeMap<ShardId, Shard>,
    pub network: Network,
    pub lanes: Lanes,
    pub database: Database,
    pub store: Store,
    pub checker: Checker,
    is_traced: bool,
}

/// Gathers what one step of a worker sends.
struct StepIo {
    now: Uptime,
    load: (u16, f32),
    worker_messages: Vec<(WorkerId, WorkerMessage<Gossip>)>,
    outputs: Vec<WorkerOutput>,
}

impl WorkerIo<Gossip> for StepIo {
    type ActorHost = InlineHost<Gossip>;

    fn new_actor_host(&mut self) -> InlineHost<Gossip> {
        InlineHost::default()
    }

    fn now(&self) -> Uptime {
        self.now
    }

    fn take_loads(&mut self) -> Vec<(u16, f32)> {
        vec![self.load]
    }

    fn send(&mut self, to: WorkerId, worker_message: WorkerMessage<Gossip>) {
        self.worker_messages.push((to, worker_message));
    }

    fn tell_node(&mut self, output: WorkerOutput) {
        self.outputs.push(output);
    }
}

impl Simulation {
    pub fn new(seed: u64, sabotage: Sabotage) -> Simulation {
        let mut rng = Rng::new(seed, Id::root(0), "faults", Tick(0));
        let database = Database::new(sabotage == Sabotage::NoWaitOnRepeat);
        let mut store = Store::new(Box::new(database.clone()));
        let (manifest, parts) = pack_checkpoint(0, &world::genesis(seed));
        store
            .create_world(&NewWorld {
                content: Packed::of(""),
                build: Build::default(),
                manifest,
                parts,
            })
            .unwrap();
        Simulation {
            now: Duration::ZERO,
            clocks: Clocks::default(),
            agenda: BTreeMap::new(),
            scheduled: 0,
            plan: Plan::roll(&mut rng),
            rng,
            shards: BTreeMap::new(),
            network: Network::default(),
            lanes: Lanes::new(sabotage),
            database,
            store,
            checker: Checker::new(seed),
            is_traced: std::env::var_os("TRACE").is_some(),
        }
    }

    pub fn run(mut self) -> Result<Tally, String> {
        self.begin();
        while !(self.shards.is_empty() && self.checker.is_closing) && self.checker.fault.is_none() {
            let ((at, _), happening) = self.agenda.pop_first().ok_or("nothing more happens")?;
            if at > DEADLINE || self.scheduled > MAX_HAPPENINGS {
                return Err(format!("stuck: {:?}", self.store.view()));
            }
            self.now = at;
            self.database.state().true_ms = at.as_millis() as i64;
            happening(&mut self);
        }
        self.checker.judge(&mut self.store, &self.plan)
    }

    pub fn trace(&self, what: std::fmt::Arguments<'_>) {
        if self.is_traced {
            println!("{:8.3} {what}", self.now.as_secs_f64());
        }
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.rng.unit() < probability
    }

    /// Returns a random time of at most `longest`, which is most often short.
    pub fn up_to(&mut self, longest: Duration) -> Duration {
        longest.mul_f64(self.rng.unit() * self.rng.unit())
    }

    pub fn after(&mut self, delay: Duration, happening: impl FnOnce(&mut Simulation) + 'static) {
        self.scheduled += 1;
        self.agenda.insert((self.now + delay, self.scheduled), Box::new(happening));
    }

    /// Schedules a happening in a shard. It is dropped if the shard is dead by then, and waits for
    /// the thaw if the shard is frozen.
    pub fn in_shard(
        &mut self,
        id: ShardId,
        delay: Duration,
        happening: impl FnOnce(&mut Simulation) + 'static,
    ) {
        self.after(delay, move |it| it.enter(id, Box::new(happening)));
    }

    pub fn enter(&mut self, id: ShardId, happening: Happening) {
        match self.shards.get_mut(&id).map(|shard| &mut shard.frozen) {
            Some(Some(backlog)) => backlog.push(happening),
            Some(None) => happening(self),
            None => {}
        }
    }

    pub fn start_shard(&mut self) {
        let Ok(id) = self.store.enrol() else { return };
        let threads = 1 + self.rng.below(2);
        self.trace(format_args!("start {id} with {threads} threads"));
        let me = Member { id, threads, lease_ms: LEASE.as_millis() as u64, ..Member::default() };
        let settings = ClusterSettings {
            tick_rate: world::TICK_RATE,
            until: self.plan.until,
            paced: self.plan.is_paced(),
            replay_budget: Some(self.plan.replay_budget),
            stores_events: true,
            expected_shards: 1,
            open_unsealed: false,
            outage: self
                .plan
                .is_paced()
                .then_some(OutageRule { after: 2 * LEASE, whole_world: true }),
            max_held: 8,
        };
        let driver = |thread| {
            (WorkerDriver::new(self.checker.watched.clone(), WorkerId { shard: id, thread }), false)
        };
        let node = Node::new(me, settings);
        let drivers = (0..threads).map(driver).collect();
        self.shards.insert(
            id,
            Shard {
                node,
                drivers,
                born: self.now,
                wakes_at: None,
                frozen: None,
                is_draining: false,
            },
        );
        self.tell(id, NodeEvent::Wake);
    }

    pub fn tell(&mut self, id: ShardId, event: NodeEvent) {
        let Some(shard) = self.shards.get_mut(&id) else { return };
        let actions = shard.node.handle(self.now - shard.born + self.clocks.leak, event);
        let wakes_at =
            (shard.born + shard.node.wake_at().saturating_sub(self.clocks.leak)).max(self.now);
        if shard.wakes_at.is_none_or(|sooner| wakes_at < sooner) {
            shard.wakes_at = Some(wakes_at);
            self.in_shard(id, wakes_at - self.now, move |it| {
                if it.shards.get_mut(&id).unwrap().wakes_at.take_if(|at| *at == wakes_at).is_some()
                {
                    it.tell(id, NodeEvent::Wake);
                }
            });
        }
        for action in actions {
            self.act(id, action);
        }
    }

    fn act(&mut self, id: ShardId, action: NodeAction) {
        match action {
            NodeAction::Dial { peer, .. } => self.dial(id, peer),
            NodeAction::Send(to, message) => self.send_message(id, to, &message),
            NodeAction::Store(tag, request) => self.ask_store(id, tag, request()),
            NodeAction::Work { thread, input } => {
                self.give(WorkerId { shard: id, thread }, |driver| driver.take_input(input))
            }
            NodeAction::Answer(answer) => self.answered(answer),
            NodeAction::Notice(ShardNotice::Reached(_)) | NodeAction::Timed(_) => {}
            NodeAction::WentBack { .. } => self.checker.note_halt(),
            NodeAction::Notice(notice) => {
                self.trace(format_args!("{id}: {notice:?}"));
                self.checker.count_notice(&notice);
            }
            NodeAction::End(end) => {
                self.trace(format_args!(
                    "{id} ends: {}",
                    format!("{end:?}").split("summaries").next().unwrap()
                ));
                self.checker.note_end(end);
                self.shards.remove(&id);
                self.close_links(id);
            }
        }
    }

    pub fn give(
        &mut self,
        worker_id: WorkerId,
        something: impl FnOnce(&mut WorkerDriver<Gossip, InlineHost<Gossip>>),
    ) {
        let Some(shard) = self.shards.get_mut(&worker_id.shard) else { return };
        let (driver, is_busy) = &mut shard.drivers[worker_id.thread];
        something(driver);
        if !std::mem::replace(is_busy, true) {
            self.step_soon(worker_id);
        }
    }

    fn step_soon(&mut self, worker_id: WorkerId) {
        let cost = self.up_to(self.plan.longest_step);
        self.in_shard(worker_id.shard, cost, move |it| it.step(worker_id));
    }

    fn step(&mut self, worker_id: WorkerId) {
        // The loads are made up, to keep the balancer moving partitions.
        let load = (self.rng.below(world::ACTORS as usize) as u16, 0.02 * self.rng.unit() as f32);
        let shard = self.shards.get_mut(&worker_id.shard).unwrap();
        let mut io =
            StepIo { now: self.now - shard.born, load, worker_messages: vec![], outputs: vec![] };
        let (driver, is_busy) = &mut shard.drivers[worker_id.thread];
        *is_busy = driver.step(&mut io);
        if *is_busy {
            self.step_soon(worker_id);
        }
        for (to, worker_message) in io.worker_messages {
            self.send_worker_message(worker_id.shard, to, worker_message);
        }
        for output in io.outputs {
            self.tell(worker_id.shard, NodeEvent::Worked(output));
        }
    }
}
