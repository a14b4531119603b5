//! Runs a world on one thread, for tests and tools.

use crate::{
    Id, InlineHost, Logged, Panicked, Protocol, Snapshot, Sum, Summary, Tick, Worker, World,
};

type Event<W> = Logged<<<W as World>::Protocol as Protocol>::Event>;

/// Runs any number of workers in turn on the calling thread, with no runtime.
/// It is the reference that the threaded and networked hosts must agree with.
pub struct Lockstep<W: World> {
    workers: Vec<Worker<W, InlineHost<W>>>,
    inputs: u64,
    rounds: u64,
}

impl<W: World> Lockstep<W> {
    pub fn new(world: &W, snapshot: Snapshot<W>, workers: usize) -> Self {
        let placement = snapshot.place(workers);
        let shares = snapshot.split(workers, |partition| placement.owner(partition));
        let restore = |(me, share)| {
            let mut worker =
                Worker::restore(world.clone(), me, placement.clone(), share, InlineHost::default());
            worker.keep_events(true);
            worker
        };
        let workers = shares.into_iter().enumerate().map(restore).collect();
        Lockstep { workers, inputs: 0, rounds: 0 }
    }

    pub fn submit(&mut self, at: Tick, to: Id, input: <W::Protocol as Protocol>::Input) {
        self.inputs += 1;
        for worker in &mut self.workers {
            worker.submit(at, self.inputs, to, input.clone());
        }
    }

    pub fn note_outage(&mut self, outage: crate::Outage) {
        for worker in &mut self.workers {
            worker.note_outage(outage);
        }
    }

    /// Runs the ticks before `end`, and returns their events in event log order.
    pub fn run_until(&mut self, end: Tick) -> Result<Vec<Event<W>>, Panicked> {
        let mut batches = Vec::new();
        while self.workers[0].reached() < end {
            for worker in &mut self.workers {
                worker.run_round(end)?;
                worker.batches(|to, batch| batches.push((to, batch)));
            }
            for (to, batch) in batches.drain(..) {
                self.workers[to].absorb(batch);
            }
            self.rounds += 1;
        }
        let mut events: Vec<_> = self.workers.iter_mut().flat_map(Worker::drain_events).collect();
        events.sort_by_key(|logged| (logged.tick, logged.actor));
        Ok(events)
    }

    /// Gives access to an actor between two ticks, for tools that record what it does or act in its
    /// place.
    pub fn actor(&mut self, id: Id) -> Option<&mut W::Actor> {
        self.workers.iter_mut().find_map(|worker| worker.actor(id))
    }

    /// The only worker. Panics if there are several.
    pub fn sole_worker(&mut self) -> &mut Worker<W, InlineHost<W>> {
        let [worker] = &mut self.workers[..] else { panic!("there are several") };
        worker
    }

    pub fn rounds(&self) -> u64 {
        self.rounds
    }

    pub fn save(&mut self) -> Snapshot<W> {
        Snapshot::join(self.workers.iter_mut().map(Worker::save)).expect("there is a worker")
    }

    pub fn summarise(&mut self) -> Summary<W> {
        let mut whole = Summary::default();
        for worker in &mut self.workers {
            whole.add(&worker.summarise());
        }
        whole
    }
}
