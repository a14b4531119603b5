//! On nexosim, wired in two ways. Start-up is not timed.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use nexosim::model::{Context, Model, schedulable};
use nexosim::ports::{EventSource, Output};
use nexosim::simulation::{EventId, Mailbox, Scheduler, SimInit};
use nexosim::time::MonotonicTime;
use orrery_benches::Random;
use serde::{Deserialize, Serialize};

use super::{first_rng, neighbour, roll};

#[derive(Clone, Copy, PartialEq)]
pub enum Wiring {
    /// As its manual shows: a model schedules itself, then sends through a port.
    Ports,
    /// One call for each event: a model schedules its neighbour directly.
    Scheduler,
}

#[derive(Default)]
struct Shared {
    direct: OnceLock<(Scheduler, Vec<EventId<u64>>)>,
    /// Added to as each node is dropped.
    handled: AtomicU64,
}

#[derive(Serialize, Deserialize)]
struct Node {
    ports: [Output<u64>; 4],
    neighbours: [u32; 4],
    handled: u64,
    #[serde(skip)]
    shared: Arc<Shared>,
}

#[Model]
impl Node {
    fn receive(&mut self, rng: u64, context: &Context<Self>) {
        self.handled += 1;
        let mut rng = Random(rng);
        let (side, delay) = roll(&mut rng);
        let delay = Duration::from_secs(delay);
        match self.shared.direct.get() {
            Some((scheduler, inputs)) => {
                scheduler.schedule_event(delay, &inputs[self.neighbours[side] as usize], rng.0)
            }
            None => context.schedule_event(delay, schedulable!(Self::send), (side, rng.0)),
        }
        .expect("the delay is not zero");
    }

    #[nexosim(schedulable)]
    async fn send(&mut self, (side, rng): (usize, u64)) {
        self.ports[side].send(rng).await;
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        self.shared.handled.fetch_add(self.handled, Ordering::Relaxed);
    }
}

pub fn run(actors: u32, ticks: u64, threads: usize, wiring: Wiring) -> (u64, f64) {
    let shared = Arc::<Shared>::default();
    let mut bench = SimInit::with_num_threads(threads);
    let mailboxes: Vec<Mailbox<Node>> = (0..actors).map(|_| Mailbox::with_capacity(4)).collect();
    let addresses: Vec<_> = mailboxes.iter().map(Mailbox::address).collect();
    let mut inputs = Vec::new();
    for (me, mailbox) in (0..).zip(mailboxes) {
        let neighbours = [0, 1, 2, 3].map(|side| neighbour(me, side, actors));
        let mut node =
            Node { ports: Default::default(), neighbours, handled: 0, shared: shared.clone() };
        for (port, to) in node.ports.iter_mut().zip(neighbours).filter(|_| wiring == Wiring::Ports)
        {
            port.connect(Node::receive, &addresses[to as usize]);
        }
        inputs.push(EventSource::new().connect(Node::receive, &mailbox).register(&mut bench));
        bench = bench.add_model(node, mailbox, &me.to_string());
    }
    let mut simulation = bench.init(MonotonicTime::EPOCH).expect("the bench is valid");
    // Its tick 0 is second 1, since nothing can be scheduled for now.
    let scheduler = simulation.scheduler();
    for (me, input) in (0..).zip(&inputs) {
        scheduler
            .schedule_event(Duration::from_secs(1), input, first_rng(me).0)
            .expect("it is later");
    }
    if wiring == Wiring::Scheduler {
        shared.direct.get_or_init(|| (scheduler, inputs));
    }
    let started = Instant::now();
    simulation.step_until(Duration::from_secs(ticks)).expect("PHOLD runs");
    let seconds = started.elapsed().as_secs_f64();
    drop(simulation);
    (shared.handled.load(Ordering::Relaxed), seconds)
}
