//! Drives one worker: carries out the leader's directives in sequence, and trades mail with the
//! other workers.

use std::collections::VecDeque;

use orrery_kernel::{
    ActorHost, Batch, Exchange, Helpers, Partition, Protocol, SharedState, Snapshot, Tick, Worker,
    World,
};
use orrery_store::{EventRun, JournalOp, Packed};
use serde::{Deserialize, Serialize};

use crate::message::{Directive, Done, InputKind, OutputKind, Report, RunEntry};
use crate::packing;
use crate::topology::{Topology, TopologyVersion};
use crate::{TraceEvent, TracedWork, Uptime, WorkerId, WorkerInput, WorkerOutput, WorkerPhase};

/// What a worker needs of its host.
pub trait WorkerIo<W: World> {
    type ActorHost: ActorHost<W>;

    fn new_actor_host(&mut self) -> Self::ActorHost;
    /// The threads that may take a share of the worker's long turns.
    fn helpers(&self) -> Helpers {
        Helpers::default()
    }
    fn now(&self) -> Uptime;
    /// Returns the seconds that each partition has spent in turns since the last call.
    fn take_loads(&mut self) -> Vec<(u16, f32)>;
    /// Sends a message to another worker. The host may lose it, if it also tells the node that the
    /// link is down.
    fn send(&mut self, to: WorkerId, worker_message: WorkerMessage<W::Protocol>);
    fn tell_node(&mut self, output: WorkerOutput);

    fn trace(&mut self, _event: TraceEvent<'_>) {}
}

/// A message from one worker to another.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct WorkerMessage<P: Protocol> {
    version: TopologyVersion,
    content: WorkerPayload<P>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
enum WorkerPayload<P: Protocol> {
    Batch(Batch<P>),
    /// A packed [`Handover`]. At a move, every old worker sends one to every other worker of the
    /// new topology.
    Handover(Packed),
}

/// The shared state, which only newcomers are sent, and the partitions that the receiver takes
/// over.
type Handover<W> = (Option<SharedState<<W as World>::Protocol>>, Vec<Partition<W>>);

/// One worker's state machine. Its host feeds it inputs and messages, and calls
/// [`step`](Self::step).
pub struct WorkerDriver<W: World, R> {
    world: W,
    worker_id: WorkerId,
    epoch_state: Option<EpochState<W, R>>,
    /// Messages for topology versions that this worker has yet to reach.
    early: Vec<WorkerMessage<W::Protocol>>,
    /// The parts of a checkpoint that have been loaded, and that the next step restores.
    parts: Option<Vec<Packed>>,
}

/// Everything that a worker forgets when its epoch ends.
struct EpochState<W: World, R> {
    topology: Topology,
    /// This is `None` until the worker has restored a checkpoint or received its first handover.
    worker: Option<Worker<W, R>>,
    exchange: Exchange<W::Protocol>,
    /// The directives still to carry out, each with its number.
    directives: VecDeque<(u64, Directive)>,
    /// When the worker began the first of those directives, if it has.
    begun: Option<Uptime>,
    /// During a move, the number of handovers that the worker needs.
    awaited_handovers: Option<usize>,
    handovers: Vec<Packed>,
    events: EventRun,
    /// Why the worker cannot go on, which its next step reports.
    fault: Option<String>,
}

impl<W: World, R: ActorHost<W>> WorkerDriver<W, R> {
    pub fn new(world: W, worker_id: WorkerId) -> Self {
        WorkerDriver { world, worker_id, epoch_state: None, early: Vec::new(), parts: None }
    }

    pub fn take_input(&mut self, WorkerInput(kind): WorkerInput) {
        match kind {
            InputKind::Enter(topology) => {
                let exchange = exchange_for(self.worker_id, &topology);
                self.epoch_state = Some(EpochState {
                    topology,
                    worker: None,
                    exchange,
                    directives: VecDeque::new(),
                    begun: None,
                    awaited_handovers: None,
                    handovers: Vec::new(),
                    events: EventRun::default(),
                    fault: None,
                });
                self.parts = None;
                self.retry_early_messages();
            }
            InputKind::Restore(parts) => self.parts = Some(parts),
            InputKind::Obey(number, directive) => {
                if let Some(epoch_state) = &mut self.epoch_state {
                    epoch_state.directives.push_back((number, directive));
                }
            }
            InputKind::Rest => {
                self.epoch_state = None;
                self.parts = None;
            }
        }
    }

    #[inline]
    pub fn take_message(&mut self, worker_message: WorkerMessage<W::Protocol>) {
        let epoch_state = match &mut self.epoch_state {
            Some(state) if worker_message.version <= state.topology.version => state,
            _ => return self.early.push(worker_message),
        };
        match worker_message.content {
            _ if worker_message.version < epoch_state.topology.version => {}
            WorkerPayload::Batch(batch) => {
                if let Err(error) = epoch_state.exchange.accept(batch) {
                    epoch_state.fault = Some(error.to_string());
                }
            }
            WorkerPayload::Handover(handover) => epoch_state.handovers.push(handover),
        }
    }

    /// Notes that a message from a shard could not be decoded. That breaks the epoch only if the
    /// shard is in the topology.
    pub fn take_undecodable_message(&mut self, from: orrery_store::ShardId) {
        if let Some(epoch_state) = &mut self.epoch_state
            && epoch_state.topology.shards().contains(&from)
        {
            epoch_state.fault = Some(format!("mail from shard {from} cannot be read"));
        }
    }

    fn retry_early_messages(&mut self) {
        for worker_message in std::mem::take(&mut self.early) {
            self.take_message(worker_message);
        }
    }

    /// Whether the worker has more to do as soon as other workers have ended a round.
    pub fn awaits_batches(&self) -> bool {
        let Some(state) = &self.epoch_state else { return false };
        !state.directives.is_empty() && state.worker.as_ref().is_some_and(Worker::has_open_round)
    }

    /// Whether all the workers of the epoch are this shard's.
    pub fn is_on_sole_shard(&self) -> bool {
        let mut workers = self.epoch_state.iter().flat_map(|state| &state.topology.worker_ids);
        workers.all(|other| other.shard == self.worker_id.shard)
    }

    /// Returns the worker for watches to read, unless it is replaying the past or is in the middle
    /// of a move. All that it has run is durable, and so will never be contradicted.
    pub fn watchable_worker(&mut self) -> Option<(TopologyVersion, &mut Worker<W, R>)> {
        let state = self.epoch_state.as_mut()?;
        let worker = state.worker.as_mut()?;
        if state.awaited_handovers.is_some() || worker.reached() < state.topology.present {
            return None;
        }
        Some((state.topology.version, worker))
    }

    /// Does one piece of work, such as a round. Returns false if the worker must wait for an input
    /// or a message.
    pub fn step(&mut self, io: &mut impl WorkerIo<W, ActorHost = R>) -> bool {
        let Some(state) = &self.epoch_state else { return false };
        let TopologyVersion { epoch, moves } = state.topology.version;
        let has_worked = match self.try_step(io) {
            Ok(has_worked) => has_worked,
            Err(kind) => {
                self.epoch_state = None;
                io.tell_node(WorkerOutput { epoch, kind });
                true
            }
        };
        if let Some(state) = &self.epoch_state
            && state.topology.version.moves != moves
        {
            self.retry_early_messages();
        }
        has_worked
    }

    fn try_step(&mut self, io: &mut impl WorkerIo<W, ActorHost = R>) -> Result<bool, OutputKind> {
        let epoch_state = self.epoch_state.as_mut().expect("the caller checked");
        if let Some(fault) = epoch_state.fault.take() {
            return Err(OutputKind::Broken(fault));
        }
        if let Some(parts) = self.parts.take() {
            let Topology { version: TopologyVersion { epoch, .. }, present, .. } =
                epoch_state.topology;
            io.trace(TraceEvent::Restores { epoch, present });
            let share = packing::open_parts::<W>(
                epoch_state.topology.partitions_at(self.worker_id),
                &parts,
            );
            let share = share.map_err(|error| OutputKind::Report(Report::Unreadable(error)))?;
            let tick = share.shared.tick;
            epoch_state.restore(&self.world, self.worker_id, share, io);
            io.trace(TraceEvent::Restored(tick));
        }
        match epoch_state.awaited_handovers {
            Some(count) if epoch_state.handovers.len() < count => return Ok(false),
            Some(_) => {
                return epoch_state.take_over(&self.world, self.worker_id, io).map(|()| true);
            }
            None => {}
        }
        while let Some(worker) = epoch_state.worker.as_mut().filter(|it| it.has_open_round())
            && epoch_state.exchange.awaited().is_none()
        {
            io.trace(TraceEvent::Enters(WorkerPhase::Mail));
            for batch in epoch_state.exchange.finish_round() {
                worker.absorb(batch);
            }
        }
        epoch_state.work_on_directive(self.worker_id, io)
    }
}

fn exchange_for<P: Protocol>(worker_id: WorkerId, topology: &Topology) -> Exchange<P> {
    Exchange::new(topology.worker_at(worker_id).unwrap_or(usize::MAX), topology.worker_ids.len())
}

fn work_of(directive: &Directive, reached: Tick) -> TracedWork {
    match *directive {
        Directive::Run { until, .. } => TracedWork::Ticks { from: reached, until },
        Directive::Checkpoint(id) => TracedWork::Checkpoint(id),
        Directive::Move(_) => TracedWork::Move,
        Directive::StoreEvents | Directive::Summarise => TracedWork::Other,
    }
}

fn broken(error: impl ToString) -> OutputKind {
    OutputKind::Broken(error.to_string())
}

impl<W: World, R: ActorHost<W>> EpochState<W, R> {
    fn restore(
        &mut self,
        world: &W,
        worker_id: WorkerId,
        share: Snapshot<W>,
        io: &mut impl WorkerIo<W, ActorHost = R>,
    ) {
        let me = self.topology.worker_at(worker_id).expect("the worker is in the topology");
        let placement = self.topology.placement.clone();
        let mut worker = Worker::restore(world.clone(), me, placement, share, io.new_actor_host());
        worker.set_helpers(io.helpers());
        self.worker = Some(worker);
    }

    /// Does the next piece of the oldest directive. Returns false if the worker must wait.
    fn work_on_directive(
        &mut self,
        worker_id: WorkerId,
        io: &mut impl WorkerIo<W>,
    ) -> Result<bool, OutputKind> {
        let Some((number, directive)) = self.directives.front_mut() else { return Ok(false) };
        if self.worker.is_none() && self.topology.worker_at(worker_id).is_some() {
            return Ok(false);
        }
        let TopologyVersion { epoch, .. } = self.topology.version;
        let mut payload = None;
        if self.begun.is_none() {
            self.begun = Some(io.now());
            let work = work_of(directive, self.worker.as_ref().map_or(Tick(0), Worker::reached));
            io.trace(TraceEvent::Begins { epoch, number: *number, work });
        }
        let is_barrier = matches!(
            directive,
            Directive::Checkpoint(_) | Directive::Move(_) | Directive::Summarise
        );
        if is_barrier && self.worker.as_ref().is_some_and(Worker::has_open_round) {
            return Ok(self.wait(io));
        }
        match (directive, &mut self.worker) {
            (Directive::Move(topology), _) => {
                let topology = (**topology).clone();
                self.hand_over(worker_id, topology, io);
                return Ok(true);
            }
            (_, None) => return Err(broken("a newcomer's first order is a move")),
            (Directive::Run { until, entries, keep_events }, Some(worker))
                if worker.reached() < *until =>
            {
                let due = entries.partition_point(|entry| entry.tick() <= worker.reached());
                for entry in entries.drain(..due) {
                    let RunEntry::Whole(entry) = entry else {
                        worker.expect_input(entry.tick());
                        continue;
                    };
                    io.trace(TraceEvent::Enters(WorkerPhase::Inputs));
                    if let JournalOp::Input { target, ref input } = entry.op
                        && worker.is_home_of(target)
                        && entry.tick >= self.topology.present
                    {
                        io.trace(TraceEvent::Applies { input, target, tick: entry.tick });
                    }
                    packing::apply(worker, entry).map_err(broken)?;
                }
                worker.keep_events(*keep_events);
                let limit = entries.first().map_or(*until, RunEntry::tick);
                if !worker.may_run(limit) {
                    return Ok(self.wait(io));
                }
                io.trace(TraceEvent::Enters(WorkerPhase::Turns));
                worker.run_round(limit).map_err(|case| {
                    OutputKind::Report(Report::Panicked { is_vital: W::is_vital(case.actor), case })
                })?;
                let Topology { version, worker_ids, .. } = &self.topology;
                worker.batches(|to, batch| {
                    io.trace(TraceEvent::Enters(WorkerPhase::Mail));
                    io.send(
                        worker_ids[to],
                        WorkerMessage { version: *version, content: WorkerPayload::Batch(batch) },
                    )
                });
                // The events are encoded now, while the batches travel to the other workers.
                for logged in worker.drain_events() {
                    if let Some(milestone) = W::milestone(&logged.event) {
                        io.trace(TraceEvent::Passes { milestone, tick: logged.tick });
                    }
                    self.events.push(&logged);
                }
                for mark in worker.drain_marks().filter(|mark| mark.tick >= self.topology.present) {
                    io.trace(TraceEvent::Marks(mark));
                }
                return Ok(true);
            }
            (Directive::Run { .. }, _) => {}
            (Directive::StoreEvents, _) => payload = self.events.take(),
            (Directive::Summarise, Some(worker)) => payload = Some(Packed::of(&worker.summarise())),
            (&mut Directive::Checkpoint(checkpoint), Some(worker)) => {
                let share = worker.save();
                let is_first = self.topology.worker_ids[0] == worker_id;
                let weights = share.partitions.iter().map(|it| (it.index, it.weight())).collect();
                let pack = Box::new(move || packing::pack_parts(&share, is_first));
                io.tell_node(WorkerOutput {
                    epoch,
                    kind: OutputKind::Saved { checkpoint, weights, pack },
                });
            }
        }
        self.finish_directive(payload, io);
        Ok(true)
    }

    /// Traces whom the worker is waiting for. Returns false, because no work was done.
    fn wait(&self, io: &mut impl WorkerIo<W>) -> bool {
        if let Some(worker) = self.exchange.awaited() {
            io.trace(TraceEvent::Enters(WorkerPhase::Waiting(
                self.topology.worker_ids[worker].shard,
            )));
        }
        false
    }

    fn finish_directive(&mut self, payload: Option<Packed>, io: &mut impl WorkerIo<W>) {
        let (number, _) = self.directives.pop_front().expect("a directive was begun");
        let took = self.begun.take().map_or(Uptime::ZERO, |begun| io.now() - begun);
        io.trace(TraceEvent::Ends {
            reached: self.worker.as_ref().map_or(Tick(0), Worker::reached),
        });
        let quarantined = self.worker.as_ref().map_or(Vec::new(), Worker::quarantined);
        let done = Done { took, loads: io.take_loads(), quarantined, payload };
        io.tell_node(WorkerOutput {
            epoch: self.topology.version.epoch,
            kind: OutputKind::Report(Report::Done(number, done)),
        });
    }

    /// Begins a move: switches to the new topology, and sends away the partitions that the worker
    /// loses.
    fn hand_over(&mut self, worker_id: WorkerId, new: Topology, io: &mut impl WorkerIo<W>) {
        let old = std::mem::replace(&mut self.topology, new);
        let me = self.topology.worker_at(worker_id);
        if let Some(worker) = &mut self.worker {
            let mut leaving = worker.hand_over(me, self.topology.placement.clone());
            for &to in self.topology.worker_ids.iter().filter(|&&to| to != worker_id) {
                let shared = (old.worker_ids[0] == worker_id && old.worker_at(to).is_none())
                    .then(|| worker.shared());
                let theirs = leaving
                    .extract_if(.., |partition| self.topology.worker_id_of(partition.index) == to);
                let handover: Handover<W> = (shared, theirs.collect());
                io.send(
                    to,
                    WorkerMessage {
                        version: self.topology.version,
                        content: WorkerPayload::Handover(Packed::of(&handover)),
                    },
                );
            }
        }
        self.exchange = exchange_for(worker_id, &self.topology);
        let senders = old.worker_ids.iter().filter(|&&from| from != worker_id && me.is_some());
        self.awaited_handovers = Some(senders.count());
    }

    /// Finishes a move, once every handover has arrived.
    fn take_over(
        &mut self,
        world: &W,
        worker_id: WorkerId,
        io: &mut impl WorkerIo<W, ActorHost = R>,
    ) -> Result<(), OutputKind> {
        let mut arriving = Vec::new();
        for handover in std::mem::take(&mut self.handovers) {
            let (shared, partitions): Handover<W> = handover.open().map_err(broken)?;
            if let Some(shared) = shared {
                self.restore(world, worker_id, Snapshot { shared, partitions: Vec::new() }, io);
            }
            arriving.extend(partitions);
        }
        self.worker.as_mut().ok_or_else(|| broken("no handover had the chart"))?.take_in(arriving);
        self.awaited_handovers = None;
        self.finish_directive(None, io);
        Ok(())
    }
}
