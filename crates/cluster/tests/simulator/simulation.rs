//! The clock, and the shards that live by it.

use std::collections::BTreeMap;
use std::time::Duration;

use orrery_cluster::*;
use orrery_kernel::{Dice, Id, Plain, Tick};
use orrery_store::{Build, Founding, Member, Packed, ShardId, Store};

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
const MOST_HAPPENINGS: u64 = 5_000_000;

pub type Happening = Box<dyn FnOnce(&mut Simulation)>;

pub struct Shard {
    node: Node,
    shifts: Vec<(Shift<Gossip, Plain<Gossip>>, bool)>,
    born: Duration,
    wakes_at: Option<Duration>,
    /// What it will find when it is thawed.
    pub frozen: Option<Vec<Happening>>,
    pub is_draining: bool,
}

pub struct Simulation {
    pub now: Duration,
    pub clocks: Clocks,
    agenda: BTreeMap<(Duration, u64), Happening>,
    scheduled: u64,
    pub dice: Dice,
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
struct Tray {
    now: Moment,
    load: (u16, f32),
    letters: Vec<(Seat, Letter<Gossip>)>,
    outputs: Vec<Output>,
}

impl Post<Gossip> for Tray {
    type Residence = Plain<Gossip>;

    fn new_residence(&mut self) -> Plain<Gossip> {
        Plain::default()
    }

    fn now(&self) -> Moment {
        self.now
    }

    fn take_loads(&mut self) -> Vec<(u16, f32)> {
        vec![self.load]
    }

    fn send(&mut self, to: Seat, letter: Letter<Gossip>) {
        self.letters.push((to, letter));
    }

    fn tell_node(&mut self, output: Output) {
        self.outputs.push(output);
    }
}

impl Simulation {
    pub fn new(seed: u64, sabotage: Sabotage) -> Simulation {
        let mut dice = Dice::new(seed, Id::root(0), "faults", Tick(0));
        let database = Database::new(sabotage == Sabotage::NoWaitOnRepeat);
        let mut store = Store::new(Box::new(database.clone()));
        let (manifest, parts) = pack_checkpoint(0, &world::genesis(seed));
        store
            .found(&Founding { content: Packed::of(""), build: Build::default(), manifest, parts })
            .unwrap();
        Simulation {
            now: Duration::ZERO,
            clocks: Clocks::default(),
            agenda: BTreeMap::new(),
            scheduled: 0,
            plan: Plan::roll(&mut dice),
            dice,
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
            if at > DEADLINE || self.scheduled > MOST_HAPPENINGS {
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
        self.dice.unit() < probability
    }

    /// Most often short.
    pub fn up_to(&mut self, longest: Duration) -> Duration {
        longest.mul_f64(self.dice.unit() * self.dice.unit())
    }

    pub fn after(&mut self, delay: Duration, happening: impl FnOnce(&mut Simulation) + 'static) {
        self.scheduled += 1;
        self.agenda.insert((self.now + delay, self.scheduled), Box::new(happening));
    }

    /// Never, if the shard is dead by then, and only once it thaws, if it is frozen.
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
        let threads = 1 + self.dice.below(2);
        self.trace(format_args!("start {id} with {threads} threads"));
        let me = Member { id, threads, lease_ms: LEASE.as_millis() as u64, ..Member::default() };
        let settings = Settings {
            tempo: world::TEMPO,
            until: self.plan.until,
            paced: self.plan.is_paced(),
            replay_budget: Some(self.plan.replay_budget),
            chronicles: true,
            expected_shards: 1,
            open_unsealed: false,
            outage: self
                .plan
                .is_paced()
                .then_some(OutageRule { after: 2 * LEASE, whole_world: true }),
            most_held: 8,
        };
        let shift =
            |thread| (Shift::new(self.checker.watched.clone(), Seat { shard: id, thread }), false);
        let (node, shifts) = (Node::new(me, settings), (0..threads).map(shift).collect());
        self.shards.insert(
            id,
            Shard {
                node,
                shifts,
                born: self.now,
                wakes_at: None,
                frozen: None,
                is_draining: false,
            },
        );
        self.tell(id, Event::Wake);
    }

    pub fn tell(&mut self, id: ShardId, event: Event) {
        let Some(shard) = self.shards.get_mut(&id) else { return };
        let actions = shard.node.handle(self.now - shard.born + self.clocks.leak, event);
        let wakes_at =
            (shard.born + shard.node.wake_at().saturating_sub(self.clocks.leak)).max(self.now);
        if shard.wakes_at.is_none_or(|sooner| wakes_at < sooner) {
            shard.wakes_at = Some(wakes_at);
            self.in_shard(id, wakes_at - self.now, move |it| {
                if it.shards.get_mut(&id).unwrap().wakes_at.take_if(|at| *at == wakes_at).is_some()
                {
                    it.tell(id, Event::Wake);
                }
            });
        }
        actions.into_iter().for_each(|action| self.act(id, action));
    }

    fn act(&mut self, id: ShardId, action: Action) {
        match action {
            Action::Dial { peer, .. } => self.dial(id, peer),
            Action::Send(to, message) => self.send_message(id, to, &message),
            Action::Store(purpose, request) => self.ask_store(id, purpose, request()),
            Action::Work { thread, task } => {
                self.give(Seat { shard: id, thread }, |shift| shift.take_task(task))
            }
            Action::Answer(answer) => self.answered(answer),
            Action::Notice(Notice::Reached(_)) | Action::Timed(_) => {}
            Action::WentBack { .. } => self.checker.note_halt(),
            Action::Notice(notice) => {
                self.trace(format_args!("{id}: {notice:?}"));
                self.checker.count_notice(&notice);
            }
            Action::End(end) => {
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

    pub fn give(&mut self, seat: Seat, something: impl FnOnce(&mut Shift<Gossip, Plain<Gossip>>)) {
        let Some(shard) = self.shards.get_mut(&seat.shard) else { return };
        let (shift, is_busy) = &mut shard.shifts[seat.thread];
        something(shift);
        if !std::mem::replace(is_busy, true) {
            self.step_soon(seat);
        }
    }

    fn step_soon(&mut self, seat: Seat) {
        let cost = self.up_to(self.plan.longest_step);
        self.in_shard(seat.shard, cost, move |it| it.step(seat));
    }

    fn step(&mut self, seat: Seat) {
        // Made-up loads, which keep the balancer moving things.
        let load = (self.dice.below(world::ACTORS as usize) as u16, 0.02 * self.dice.unit() as f32);
        let shard = self.shards.get_mut(&seat.shard).unwrap();
        let mut tray = Tray { now: self.now - shard.born, load, letters: vec![], outputs: vec![] };
        let (shift, is_busy) = &mut shard.shifts[seat.thread];
        *is_busy = shift.step(&mut tray);
        if *is_busy {
            self.step_soon(seat);
        }
        for (to, letter) in tray.letters {
            self.send_letter(seat.shard, to, letter);
        }
        tray.outputs.into_iter().for_each(|output| self.tell(seat.shard, Event::Worked(output)));
    }
}
