//! A shard's workers, each on an actix arbiter of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use actix::{Arbiter, System, SystemRunner};
use orrery_kernel::{Batch, Exchange, Protocol, Tick, Worker, World, codec};

use crate::Failure;
use crate::chronology::Lines;
use crate::control::{Assignment, Report};
use crate::mailboxes::Mailboxes;
use crate::mesh::{Frame, Outlet};

const REPORT_EVERY: Duration = Duration::from_millis(100);
const REPORT_BYTES: usize = 256 << 10;
/// About the cost of sleeping and being woken, several times over.
const SPIN_FOR: Duration = Duration::from_micros(200);

enum Inbound<P: Protocol> {
    Local(Batch<P>),
    /// Decoded by its worker, to keep the network thread free.
    Remote(Vec<u8>),
    Stop,
}

/// The way in to each of a shard's workers. A queue never holds more than two
/// rounds of batches, since no peer can get further ahead.
#[derive(Clone)]
pub(crate) struct Doors<P: Protocol> {
    first_worker: usize,
    senders: Vec<Sender<Inbound<P>>>,
}

impl<P: Protocol> Doors<P> {
    fn of(&self, worker: usize) -> Option<&Sender<Inbound<P>>> {
        self.senders.get(worker.checked_sub(self.first_worker)?)
    }

    /// False if the frame is for a worker of another shard.
    pub fn deliver(&self, frame: Frame) -> bool {
        // A worker that has stopped has reported why.
        self.of(frame.worker).map(|door| door.send(Inbound::Remote(frame.bytes))).is_some()
    }
}

/// Stops and joins its workers when dropped.
pub(crate) struct Crew<P: Protocol> {
    pub doors: Doors<P>,
    stopping: Arc<AtomicBool>,
    arbiters: Vec<Arbiter>,
    _system: SystemRunner,
}

impl<P: Protocol> Crew<P> {
    /// `outlets` lead to the other shards, by number. `report` may block, which
    /// holds back the next round.
    pub fn start<W: World<Protocol = P>>(
        world: &W,
        assignment: Assignment<W>,
        outlets: Vec<Option<Outlet>>,
        report: impl Fn(Report<W>) + Clone + Send + 'static,
    ) -> Self {
        let Assignment { shard, threads, placement, share, until, .. } = assignment;
        let first_worker = shard * threads;
        let (senders, receivers): (Vec<_>, Vec<_>) = (0..threads).map(|_| channel()).unzip();
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        // Spinning would take the core that the network thread or another worker needs.
        let spins = placement.workers() == threads && threads <= cores;
        let mut crew = Crew {
            doors: Doors { first_worker, senders },
            stopping: Arc::default(),
            arbiters: Vec::new(),
            _system: System::new(),
        };
        let shares = share.split(threads, |partition| placement.owner(partition) - first_worker);
        for (me, (share, inbound)) in (first_worker..).zip(shares.into_iter().zip(receivers)) {
            let (world, placement, report) = (world.clone(), placement.clone(), report.clone());
            let (doors, stopping) = (crew.doors.clone(), crew.stopping.clone());
            let post = Post { doors, outlets: outlets.clone(), inbound, spins, stopping };
            let arbiter = Arbiter::new();
            arbiter.spawn_fn(move || {
                let work = AssertUnwindSafe(|| {
                    let exchange = Exchange::new(me, placement.workers());
                    let mut worker = Worker::restore(world, me, placement, share);
                    if assignment.wants_events {
                        worker.keep_events();
                    }
                    let mut shift = Shift { me, worker, exchange, post };
                    shift.run_until(until, &report)?;
                    let summary = Box::new(shift.worker.summarise());
                    let snapshot = assignment.wants_snapshot.then(|| Box::new(shift.worker.save()));
                    report(Report::Finished { summary, snapshot });
                    Ok(())
                });
                let crashed = |_| Err(Failure::to("go on")(format!("worker {me} panicked")));
                if let Err(failure) = catch_unwind(work).unwrap_or_else(crashed) {
                    report(Report::Failed(failure));
                }
            });
            crew.arbiters.push(arbiter);
        }
        crew
    }
}

impl<P: Protocol> Drop for Crew<P> {
    fn drop(&mut self) {
        self.stopping.store(true, Ordering::Relaxed);
        self.doors.senders.iter().for_each(|door| drop(door.send(Inbound::Stop)));
        for arbiter in self.arbiters.drain(..) {
            arbiter.stop();
            // A worker's panic has been caught and reported.
            let _ = arbiter.join();
        }
    }
}

/// One worker's ways to and from the others.
struct Post<P: Protocol> {
    doors: Doors<P>,
    outlets: Vec<Option<Outlet>>,
    inbound: Receiver<Inbound<P>>,
    spins: bool,
    stopping: Arc<AtomicBool>,
}

impl<P: Protocol> Post<P> {
    // A receiver that has gone has reported why, and the run is about to end.
    fn send(&self, worker: usize, batch: Batch<P>) {
        if let Some(door) = self.doors.of(worker) {
            let _ = door.send(Inbound::Local(batch));
        } else if let Some(outlet) = &self.outlets[worker / self.doors.senders.len()] {
            let _ = outlet.send(Frame { worker, bytes: codec::to_frame(&batch) });
        }
    }

    fn receive(&self) -> Result<Batch<P>, Failure> {
        match self.spin().or_else(|| self.inbound.recv().ok()) {
            Some(Inbound::Local(batch)) => Ok(batch),
            Some(Inbound::Remote(bytes)) => {
                codec::from_frame(&bytes).map_err(Failure::to("read another shard's mail"))
            }
            Some(Inbound::Stop) | None => Err(stopped()),
        }
    }

    fn spin(&self) -> Option<Inbound<P>> {
        let mut started = None;
        if !self.spins {
            return None;
        }
        loop {
            for _ in 0..32 {
                if let Ok(inbound) = self.inbound.try_recv() {
                    return Some(inbound);
                }
                std::hint::spin_loop();
            }
            if started.get_or_insert_with(Instant::now).elapsed() > SPIN_FOR {
                break;
            }
            // On a busy machine the worker awaited may be queued for this very core.
            std::thread::yield_now();
        }
        None
    }
}

fn stopped() -> Failure {
    Failure::to("go on")("the run was stopped")
}

struct Shift<W: World> {
    me: usize,
    worker: Worker<W, Mailboxes<W>>,
    exchange: Exchange<W::Protocol>,
    post: Post<W::Protocol>,
}

impl<W: World> Shift<W> {
    fn run_until(&mut self, until: Tick, report: &impl Fn(Report<W>)) -> Result<(), Failure> {
        let (mut lines, mut reported) = (Lines::default(), Instant::now());
        while self.worker.reached() < until {
            if self.post.stopping.load(Ordering::Relaxed) {
                return Err(stopped());
            }
            self.worker.run_round(until)?;
            self.worker.batches(|to, batch| self.post.send(to, batch));
            // While the batches travel.
            self.worker.drain_events().for_each(|logged| lines.push(&logged));
            let reached = self.worker.reached();
            if reached >= until || lines.bytes() > REPORT_BYTES || reported.elapsed() > REPORT_EVERY
            {
                let lines = std::mem::take(&mut lines);
                report(Report::Progress { worker: self.me, reached, lines });
                reported = Instant::now();
            }
            while self.exchange.awaited().is_some() {
                self.exchange.accept(self.post.receive()?).map_err(Failure::to("end a round"))?;
            }
            self.exchange.finish_round().for_each(|batch| self.worker.absorb(batch));
        }
        Ok(())
    }
}
