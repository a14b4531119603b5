//! One worker: obeys orders in sequence, and trades mail with the others.

use std::collections::VecDeque;

use orrery_kernel::{
    ActorHost, Batch, Exchange, Partition, Protocol, SharedState, Snapshot, Tick, Worker, World,
};
use orrery_store::{EventRun, JournalOp, Packed};
use serde::{Deserialize, Serialize};

use crate::message::{Directive, Done, InputKind, OutputKind, Report};
use crate::packing;
use crate::topology::{Topology, TopologyVersion};
use crate::{TraceEvent, TracedWork, Uptime, WorkerId, WorkerInput, WorkerOutput, WorkerPhase};

/// What a worker needs of its host.
pub trait WorkerIo<W: World> {
    type ActorHost: ActorHost<W>;

    fn new_actor_host(&mut self) -> Self::ActorHost;
    fn now(&self) -> Uptime;
    /// Seconds spent in turns since the last call, by partition.
    fn take_loads(&mut self) -> Vec<(u16, f32)>;
    /// May lose the worker message, if the node is told that the link is down.
    fn send(&mut self, to: WorkerId, worker_message: WorkerMessage<W::Protocol>);
    fn tell_node(&mut self, output: WorkerOutput);

    fn trace(&mut self, _sign: TraceEvent<'_>) {}
}

/// From one worker to another.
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
    /// At a move, one comes from every old worker. It holds a [`Handover`].
    Handover(Packed),
}

/// The common part goes to newcomers only.
type Handover<W> = (Option<SharedState<<W as World>::Protocol>>, Vec<Partition<W>>);

pub struct WorkerDriver<W: World, R> {
    world: W,
    worker_id: WorkerId,
    epoch_state: Option<EpochState<W, R>>,
    /// For versions that this worker has yet to reach.
    early: Vec<WorkerMessage<W::Protocol>>,
    parts: Option<Vec<Packed>>,
}

struct EpochState<W: World, R> {
    topology: Topology,
    /// `None` until it is restored, or has its first handover.
    worker: Option<Worker<W, R>>,
    exchange: Exchange<W::Protocol>,
    directives: VecDeque<(u64, Directive)>,
    /// When the first order was begun.
    begun: Option<Uptime>,
    /// At a move, how many it waits for.
    awaited_handovers: Option<usize>,
    handovers: Vec<Packed>,
    events: EventRun,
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
                let (directives, begun, handovers, events, fault) = Default::default();
                let worker = None;
                let awaited_handovers = None;
                self.epoch_state = Some(EpochState {
                    topology,
                    worker,
                    exchange,
                    directives,
                    begun,
                    awaited_handovers,
                    handovers,
                    events,
                    fault,
                });
                self.parts = None;
                self.reread_worker_messages();
            }
            InputKind::Restore(parts) => self.parts = Some(parts),
            InputKind::Obey(number, directive) => {
                if let Some(epoch_state) = &mut self.epoch_state {
                    epoch_state.directives.push_back((number, directive));
                }
            }
            InputKind::Rest => (self.epoch_state, self.parts) = (None, None),
        }
    }

    #[inline]
    pub fn take_message(&mut self, worker_message: WorkerMessage<W::Protocol>) {
        let Some(epoch_state) = self
            .epoch_state
            .as_mut()
            .filter(|epoch_state| worker_message.version <= epoch_state.topology.version)
        else {
            return self.early.push(worker_message);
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

    /// For when a worker message from a shard could not be read. A stranger's does not matter.
    pub fn take_garbage(&mut self, from: orrery_store::ShardId) {
        if let Some(epoch_state) = self
            .epoch_state
            .as_mut()
            .filter(|epoch_state| epoch_state.topology.shards().contains(&from))
        {
            epoch_state.fault = Some(format!("mail from shard {from} cannot be read"));
        }
    }

    fn reread_worker_messages(&mut self) {
        for worker_message in std::mem::take(&mut self.early) {
            self.take_message(worker_message);
        }
    }

    /// Whether it waits only for this shard's other workers to end a round.
    pub fn awaits_neighbours(&self) -> bool {
        self.epoch_state.as_ref().is_some_and(|epoch_state| {
            !epoch_state.directives.is_empty()
                && epoch_state.worker.as_ref().is_some_and(Worker::has_open_round)
                && epoch_state
                    .topology
                    .worker_ids
                    .iter()
                    .all(|worker_id| worker_id.shard == self.worker_id.shard)
        })
    }

    /// Its worker, unless that is replaying the past or is half moved. All that it has run is
    /// durable, and so will never be contradicted.
    pub fn on_show(&mut self) -> Option<(TopologyVersion, &mut Worker<W, R>)> {
        let epoch_state = self
            .epoch_state
            .as_mut()
            .filter(|epoch_state| epoch_state.awaited_handovers.is_none())?;
        Some((
            epoch_state.topology.version,
            epoch_state
                .worker
                .as_mut()
                .filter(|it| it.reached() >= epoch_state.topology.present)?,
        ))
    }

    /// Does one piece of work, such as a round. False if it must wait for a task or a worker message.
    pub fn step(&mut self, io: &mut impl WorkerIo<W, ActorHost = R>) -> bool {
        let Some(TopologyVersion { epoch, moves }) =
            self.epoch_state.as_ref().map(|epoch_state| epoch_state.topology.version)
        else {
            return false;
        };
        let worked = self.try_step(io).unwrap_or_else(|what| {
            self.epoch_state = None;
            io.tell_node(WorkerOutput { epoch, what });
            true
        });
        if self
            .epoch_state
            .as_ref()
            .is_some_and(|epoch_state| epoch_state.topology.version.moves != moves)
        {
            self.reread_worker_messages();
        }
        worked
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
        epoch_state.obey(self.worker_id, io)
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
        let me = self.topology.worker_at(worker_id).expect("it is seated");
        let placement = self.topology.placement.clone();
        self.worker =
            Some(Worker::restore(world.clone(), me, placement, share, io.new_actor_host()));
    }

    fn obey(&mut self, worker_id: WorkerId, io: &mut impl WorkerIo<W>) -> Result<bool, OutputKind> {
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
                let due = entries.partition_point(|entry| entry.tick <= worker.reached());
                for entry in entries.drain(..due) {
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
                let limit = entries.first().map_or(*until, |entry| entry.tick);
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
                // While the batches travel.
                for logged in worker.drain_events() {
                    if let Some(milestone) = W::milestone(&logged.event) {
                        io.trace(TraceEvent::Passes { milestone, tick: logged.tick });
                    }
                    self.events.push(&logged);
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
                    what: OutputKind::Saved { checkpoint, weights, pack },
                });
            }
        }
        self.finish_order(payload, io);
        Ok(true)
    }

    /// False, as no work was done.
    fn wait(&self, io: &mut impl WorkerIo<W>) -> bool {
        if let Some(worker) = self.exchange.awaited() {
            io.trace(TraceEvent::Enters(WorkerPhase::Waiting(
                self.topology.worker_ids[worker].shard,
            )));
        }
        false
    }

    fn finish_order(&mut self, payload: Option<Packed>, io: &mut impl WorkerIo<W>) {
        let (number, _) = self.directives.pop_front().expect("an order was begun");
        let took = self.begun.take().map_or(Uptime::ZERO, |begun| io.now() - begun);
        io.trace(TraceEvent::Ends {
            reached: self.worker.as_ref().map_or(Tick(0), Worker::reached),
        });
        let quarantined = self.worker.as_ref().map_or(Vec::new(), Worker::quarantined);
        let done = Done { took, loads: io.take_loads(), quarantined, payload };
        io.tell_node(WorkerOutput {
            epoch: self.topology.version.epoch,
            what: OutputKind::Report(Report::Done(number, done)),
        });
    }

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
        self.finish_order(None, io);
        Ok(())
    }
}
