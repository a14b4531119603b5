//! A shard's workers, each on an actix arbiter of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use actix::{Arbiter, System, SystemRunner};
use orrery_cluster::{Event, Failure, Letter, Moment, Output, Post, Seat, Shift, Sign, Task};
use orrery_kernel::{Protocol, World, codec};
use orrery_store::ShardId;
use tokio::sync::mpsc::UnboundedSender;

use crate::gauge::{Dial, Gauge};
use crate::host::{Inbound, Inbox};
use crate::lookout::Lookout;
use crate::mailboxes::Mailboxes;
use crate::mesh::Outlets;
use crate::relay::{Change, Relayed};
use crate::stopwatch::Stopwatch;
use crate::timing::Timing;
use crate::{Bulletin, Tidings};

/// About the cost of sleeping and being woken, several times over.
const SPIN_FOR: Duration = Duration::from_micros(200);

pub(crate) enum Delivery<P: Protocol> {
    Task(Box<Task>),
    Local(Letter<P>),
    /// Decoded by its worker, to keep the network thread free.
    Remote(ShardId, Vec<u8>),
    /// What a shard's port watches.
    Watches(ShardId, Change),
    Stop,
}

/// The way in to each worker. Rounds and orders bound what a queue can hold.
pub(crate) type Doors<P> = Vec<Sender<Delivery<P>>>;

/// Stops its workers when dropped. It does not wait for them, since one may hang.
pub(crate) struct Crew<P: Protocol> {
    pub doors: Doors<P>,
    pub dials: Vec<Arc<Dial>>,
    _system: SystemRunner,
}

impl<P: Protocol> Crew<P> {
    pub fn start<W: World<Protocol = P>>(
        world: &W,
        shard: ShardId,
        (threads, spins): (usize, bool),
        (outlets, inbox, port): (&Outlets, &Inbox, &UnboundedSender<Tidings>),
        timing: Option<&Timing>,
    ) -> Self {
        let (doors, receivers): (Doors<P>, Vec<_>) = (0..threads).map(|_| channel()).unzip();
        let mut crew = Crew { doors, dials: Vec::new(), _system: System::new() };
        for (thread, deliveries) in receivers.into_iter().enumerate() {
            let (world, dial, arbiter) = (world.clone(), Arc::<Dial>::default(), Arbiter::new());
            let (doors, outlets, inbox, port) =
                (crew.doors.clone(), outlets.clone(), inbox.clone(), port.clone());
            let stopwatch = timing.map(|it| Stopwatch::new(it.clone(), thread));
            crew.dials.push(dial.clone());
            arbiter.spawn_fn(move || {
                let (gauge, started) = (Rc::new(Gauge::new(dial)), Instant::now());
                let mut office =
                    Office { shard, doors, outlets, inbox, port, gauge, stopwatch, started };
                let shift = Shift::new(world, Seat { shard, thread });
                if catch_unwind(AssertUnwindSafe(|| work(shift, &mut office, &deliveries, spins)))
                    .is_err()
                {
                    let failure = Failure::Host(format!("a worker of shard {shard} panicked"));
                    let _ = office.inbox.send(Inbound::Abort(failure));
                }
                Arbiter::current().stop();
            });
        }
        crew
    }
}

impl<P: Protocol> Drop for Crew<P> {
    fn drop(&mut self) {
        self.doors.iter().for_each(|door| drop(door.send(Delivery::Stop)));
    }
}

fn work<W: World>(
    mut shift: Shift<W, Mailboxes<W>>,
    office: &mut Office<W::Protocol>,
    deliveries: &Receiver<Delivery<W::Protocol>>,
    spins: bool,
) {
    let mut lookout = Lookout::default();
    loop {
        let delivery = match deliveries.try_recv() {
            Ok(delivery) => delivery,
            Err(_) => {
                let has_worked = shift.step(office);
                let shown = if lookout.is_idle() { None } else { shift.on_show() };
                let alarm = shown.and_then(|it| {
                    lookout.look(office.shard, it, |to, news| office.publish(to, news))
                });
                if has_worked {
                    continue;
                }
                // Spinning for another shard would take the core that the network thread needs.
                let spun = if spins && shift.awaits_neighbours() { spin(deliveries) } else { None };
                let patience = || {
                    alarm.map_or(Duration::MAX, |it| it.saturating_duration_since(Instant::now()))
                };
                match spun.map_or_else(|| deliveries.recv_timeout(patience()), Ok) {
                    Ok(delivery) => delivery,
                    Err(RecvTimeoutError::Timeout) => continue,
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        };
        match delivery {
            Delivery::Task(task) => shift.take_task(*task),
            Delivery::Local(letter) => shift.take_letter(letter),
            Delivery::Remote(from, bytes) => match codec::from_frame(&bytes) {
                Ok(letter) => shift.take_letter(letter),
                Err(_) => shift.take_garbage(from),
            },
            Delivery::Watches(port, change) => lookout.change(port, change),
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

/// One worker's ways out. A receiver that has gone is one that is ending.
struct Office<P: Protocol> {
    shard: ShardId,
    doors: Doors<P>,
    outlets: Outlets,
    inbox: Inbox,
    port: UnboundedSender<Tidings>,
    gauge: Rc<Gauge>,
    /// `None` if nobody could see what it measures.
    stopwatch: Option<Stopwatch>,
    started: Instant,
}

impl<P: Protocol> Office<P> {
    fn publish(&self, to: ShardId, bulletin: Bulletin) {
        if to == self.shard {
            let _ = self.port.send(Tidings::Bulletin(bulletin));
        } else {
            self.outlets.relay(to, &Relayed::Bulletin(bulletin));
        }
    }
}

impl<W: World> Post<W> for Office<W::Protocol> {
    type Residence = Mailboxes<W>;

    fn new_residence(&mut self) -> Mailboxes<W> {
        Mailboxes::new(self.gauge.clone())
    }

    fn now(&self) -> Moment {
        self.started.elapsed()
    }

    fn take_loads(&mut self) -> Vec<(u16, f32)> {
        if let Some(turns) = self.gauge.take_long_turns() {
            let _ = self.port.send(Tidings::LongTurns(turns));
        }
        self.gauge.take_loads()
    }

    fn send(&mut self, to: Seat, letter: Letter<W::Protocol>) {
        if to.shard == self.shard {
            let _ = self.doors[to.thread].send(Delivery::Local(letter));
        } else {
            let bytes = self.outlets.send(to.shard, Some(to.thread), &letter);
            self.stopwatch.iter().for_each(|it| it.count_letter(bytes));
        }
    }

    fn tell_node(&mut self, output: Output) {
        let _ = self.inbox.send(Inbound::Event(Event::Worked(output)));
    }

    #[inline]
    fn sign(&mut self, sign: Sign<'_>) {
        if let Some(stopwatch) = &mut self.stopwatch {
            stopwatch.read::<W>(sign, &self.gauge);
        }
    }
}
