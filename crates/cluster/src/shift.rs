//! One worker: obeys orders in sequence, and trades mail with the others.

use std::collections::VecDeque;

use orrery_kernel::{
    Batch, Common, Exchange, Partition, Protocol, Residence, Snapshot, Tick, Worker, World,
};
use orrery_store::{Deed, EventRun, Packed};
use serde::{Deserialize, Serialize};

use crate::message::{Chore, Done, Order, Report, Yield};
use crate::saved;
use crate::team::{Stage, Team};
use crate::{Moment, Output, Phase, Seat, Sign, Task, Work};

/// What a worker needs of its host.
pub trait Post<W: World> {
    type Residence: Residence<W>;

    fn new_residence(&mut self) -> Self::Residence;
    fn now(&self) -> Moment;
    /// Seconds spent in turns since the last call, by partition.
    fn take_loads(&mut self) -> Vec<(u16, f32)>;
    /// May lose the letter, if the node is told that the link is down.
    fn send(&mut self, to: Seat, letter: Letter<W::Protocol>);
    fn tell_node(&mut self, output: Output);

    fn sign(&mut self, _sign: Sign<'_>) {}
}

/// From one worker to another.
#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Letter<P: Protocol> {
    stage: Stage,
    content: Content<P>,
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
enum Content<P: Protocol> {
    Batch(Batch<P>),
    /// At a move, one comes from every old worker. It holds a [`Handover`].
    Handover(Packed),
}

/// The common part goes to newcomers only.
type Handover<W> = (Option<Common<<W as World>::Protocol>>, Vec<Partition<W>>);

pub struct Shift<W: World, R> {
    world: W,
    seat: Seat,
    duty: Option<Duty<W, R>>,
    /// For stages that this worker has yet to reach.
    early: Vec<Letter<W::Protocol>>,
    parts: Option<Vec<Packed>>,
}

struct Duty<W: World, R> {
    team: Team,
    /// `None` until it is restored, or has its first handover.
    worker: Option<Worker<W, R>>,
    exchange: Exchange<W::Protocol>,
    orders: VecDeque<(u64, Order)>,
    /// When the first order was begun.
    begun: Option<Moment>,
    /// At a move, how many it waits for.
    awaited_handovers: Option<usize>,
    handovers: Vec<Packed>,
    events: EventRun,
    fault: Option<String>,
}

impl<W: World, R: Residence<W>> Shift<W, R> {
    pub fn new(world: W, seat: Seat) -> Self {
        Shift { world, seat, duty: None, early: Vec::new(), parts: None }
    }

    pub fn take_task(&mut self, Task(chore): Task) {
        match chore {
            Chore::Enter(team) => {
                let exchange = exchange_for(self.seat, &team);
                let (orders, begun, handovers, events, fault) = Default::default();
                let (worker, awaited_handovers) = (None, None);
                self.duty = Some(Duty {
                    team,
                    worker,
                    exchange,
                    orders,
                    begun,
                    awaited_handovers,
                    handovers,
                    events,
                    fault,
                });
                self.parts = None;
                self.reread_letters();
            }
            Chore::Restore(parts) => self.parts = Some(parts),
            Chore::Obey(number, order) => {
                if let Some(duty) = &mut self.duty {
                    duty.orders.push_back((number, order));
                }
            }
            Chore::Rest => (self.duty, self.parts) = (None, None),
        }
    }

    #[inline]
    pub fn take_letter(&mut self, letter: Letter<W::Protocol>) {
        let Some(duty) = self.duty.as_mut().filter(|duty| letter.stage <= duty.team.stage) else {
            return self.early.push(letter);
        };
        match letter.content {
            _ if letter.stage < duty.team.stage => {}
            Content::Batch(batch) => {
                if let Err(error) = duty.exchange.accept(batch) {
                    duty.fault = Some(error.to_string());
                }
            }
            Content::Handover(handover) => duty.handovers.push(handover),
        }
    }

    /// For when a letter from a shard could not be read. A stranger's does not matter.
    pub fn take_garbage(&mut self, from: orrery_store::ShardId) {
        if let Some(duty) = self.duty.as_mut().filter(|duty| duty.team.shards().contains(&from)) {
            duty.fault = Some(format!("mail from shard {from} cannot be read"));
        }
    }

    fn reread_letters(&mut self) {
        std::mem::take(&mut self.early).into_iter().for_each(|letter| self.take_letter(letter));
    }

    /// Whether it waits only for this shard's other workers to end a round.
    pub fn awaits_neighbours(&self) -> bool {
        self.duty.as_ref().is_some_and(|duty| {
            !duty.orders.is_empty()
                && duty.worker.as_ref().is_some_and(Worker::has_open_round)
                && duty.team.seats.iter().all(|seat| seat.shard == self.seat.shard)
        })
    }

    /// Its worker, unless that is replaying the past or is half moved. All that it has run is
    /// durable, and so will never be contradicted.
    pub fn on_show(&mut self) -> Option<(Stage, &mut Worker<W, R>)> {
        let duty = self.duty.as_mut().filter(|duty| duty.awaited_handovers.is_none())?;
        Some((
            duty.team.stage,
            duty.worker.as_mut().filter(|it| it.reached() >= duty.team.present)?,
        ))
    }

    /// Does one piece of work, such as a round. False if it must wait for a task or a letter.
    pub fn step(&mut self, post: &mut impl Post<W, Residence = R>) -> bool {
        let Some(Stage { epoch, moves }) = self.duty.as_ref().map(|duty| duty.team.stage) else {
            return false;
        };
        let worked = self.try_step(post).unwrap_or_else(|what| {
            self.duty = None;
            post.tell_node(Output { epoch, what });
            true
        });
        if self.duty.as_ref().is_some_and(|duty| duty.team.stage.moves != moves) {
            self.reread_letters();
        }
        worked
    }

    fn try_step(&mut self, post: &mut impl Post<W, Residence = R>) -> Result<bool, Yield> {
        let duty = self.duty.as_mut().expect("the caller checked");
        if let Some(fault) = duty.fault.take() {
            return Err(Yield::Broken(fault));
        }
        if let Some(parts) = self.parts.take() {
            let Team { stage: Stage { epoch, .. }, present, .. } = duty.team;
            post.sign(Sign::Restores { epoch, present });
            let share = saved::open_parts::<W>(duty.team.partitions_at(self.seat), &parts);
            let share = share.map_err(|error| Yield::Report(Report::Unreadable(error)))?;
            let tick = share.common.tick;
            duty.restore(&self.world, self.seat, share, post);
            post.sign(Sign::Restored(tick));
        }
        match duty.awaited_handovers {
            Some(count) if duty.handovers.len() < count => return Ok(false),
            Some(_) => return duty.take_over(&self.world, self.seat, post).map(|()| true),
            None => {}
        }
        while let Some(worker) = duty.worker.as_mut().filter(|it| it.has_open_round())
            && duty.exchange.awaited().is_none()
        {
            post.sign(Sign::Enters(Phase::Mail));
            duty.exchange.finish_round().for_each(|batch| worker.absorb(batch));
        }
        duty.obey(self.seat, post)
    }
}

fn exchange_for<P: Protocol>(seat: Seat, team: &Team) -> Exchange<P> {
    Exchange::new(team.worker_at(seat).unwrap_or(usize::MAX), team.seats.len())
}

fn work_of(order: &Order, reached: Tick) -> Work {
    match *order {
        Order::Run { until, .. } => Work::Ticks { from: reached, until },
        Order::Checkpoint(id) => Work::Checkpoint(id),
        Order::Move(_) => Work::Move,
        Order::Chronicle | Order::Summarise => Work::Other,
    }
}

fn broken(error: impl ToString) -> Yield {
    Yield::Broken(error.to_string())
}

impl<W: World, R: Residence<W>> Duty<W, R> {
    fn restore(
        &mut self,
        world: &W,
        seat: Seat,
        share: Snapshot<W>,
        post: &mut impl Post<W, Residence = R>,
    ) {
        let (me, placement) =
            (self.team.worker_at(seat).expect("it is seated"), self.team.placement.clone());
        self.worker =
            Some(Worker::restore(world.clone(), me, placement, share, post.new_residence()));
    }

    fn obey(&mut self, seat: Seat, post: &mut impl Post<W>) -> Result<bool, Yield> {
        let Some((number, order)) = self.orders.front_mut() else { return Ok(false) };
        if self.worker.is_none() && self.team.worker_at(seat).is_some() {
            return Ok(false);
        }
        let (Stage { epoch, .. }, mut payload) = (self.team.stage, None);
        if self.begun.is_none() {
            self.begun = Some(post.now());
            let work = work_of(order, self.worker.as_ref().map_or(Tick(0), Worker::reached));
            post.sign(Sign::Begins { epoch, number: *number, work });
        }
        let is_barrier = matches!(order, Order::Checkpoint(_) | Order::Move(_) | Order::Summarise);
        if is_barrier && self.worker.as_ref().is_some_and(Worker::has_open_round) {
            return Ok(self.wait(post));
        }
        match (order, &mut self.worker) {
            (Order::Move(team), _) => {
                let team = (**team).clone();
                self.hand_over(seat, team, post);
                return Ok(true);
            }
            (_, None) => return Err(broken("a newcomer's first order is a move")),
            (Order::Run { until, entries, keep_events }, Some(worker))
                if worker.reached() < *until =>
            {
                let due = entries.partition_point(|entry| entry.tick <= worker.reached());
                for entry in entries.drain(..due) {
                    post.sign(Sign::Enters(Phase::Inputs));
                    if let Deed::Input { target, ref input } = entry.deed
                        && worker.is_home_of(target)
                        && entry.tick >= self.team.present
                    {
                        post.sign(Sign::Applies { input, target, tick: entry.tick });
                    }
                    saved::apply(worker, entry).map_err(broken)?;
                }
                worker.keep_events(*keep_events);
                let limit = entries.first().map_or(*until, |entry| entry.tick);
                if !worker.may_run(limit) {
                    return Ok(self.wait(post));
                }
                post.sign(Sign::Enters(Phase::Turns));
                worker.run_round(limit).map_err(|case| {
                    Yield::Report(Report::Panicked { is_vital: W::is_vital(case.actor), case })
                })?;
                let Team { stage, seats, .. } = &self.team;
                worker.batches(|to, batch| {
                    post.sign(Sign::Enters(Phase::Mail));
                    post.send(seats[to], Letter { stage: *stage, content: Content::Batch(batch) })
                });
                // While the batches travel.
                for logged in worker.drain_events() {
                    if let Some(milestone) = W::milestone(&logged.event) {
                        post.sign(Sign::Passes { milestone, tick: logged.tick });
                    }
                    self.events.push(&logged);
                }
                return Ok(true);
            }
            (Order::Run { .. }, _) => {}
            (Order::Chronicle, _) => payload = self.events.take(),
            (Order::Summarise, Some(worker)) => payload = Some(Packed::of(&worker.summarise())),
            (&mut Order::Checkpoint(checkpoint), Some(worker)) => {
                let (share, is_first) = (worker.save(), self.team.seats[0] == seat);
                let weights = share.partitions.iter().map(|it| (it.index, it.weight())).collect();
                let pack = Box::new(move || saved::pack_parts(&share, is_first));
                post.tell_node(Output { epoch, what: Yield::Saved { checkpoint, weights, pack } });
            }
        }
        self.finish_order(payload, post);
        Ok(true)
    }

    /// False, as no work was done.
    fn wait(&self, post: &mut impl Post<W>) -> bool {
        if let Some(worker) = self.exchange.awaited() {
            post.sign(Sign::Enters(Phase::Waiting(self.team.seats[worker].shard)));
        }
        false
    }

    fn finish_order(&mut self, payload: Option<Packed>, post: &mut impl Post<W>) {
        let (number, _) = self.orders.pop_front().expect("an order was begun");
        let took = self.begun.take().map_or(Moment::ZERO, |begun| post.now() - begun);
        post.sign(Sign::Ends { reached: self.worker.as_ref().map_or(Tick(0), Worker::reached) });
        let quarantined = self.worker.as_ref().map_or(Vec::new(), Worker::quarantined);
        let done = Done { took, loads: post.take_loads(), quarantined, payload };
        post.tell_node(Output {
            epoch: self.team.stage.epoch,
            what: Yield::Report(Report::Done(number, done)),
        });
    }

    fn hand_over(&mut self, seat: Seat, new: Team, post: &mut impl Post<W>) {
        let (old, me) = (std::mem::replace(&mut self.team, new), self.team.worker_at(seat));
        if let Some(worker) = &mut self.worker {
            let mut leaving = worker.hand_over(me, self.team.placement.clone());
            for &to in self.team.seats.iter().filter(|&&to| to != seat) {
                let common =
                    (old.seats[0] == seat && old.worker_at(to).is_none()).then(|| worker.common());
                let theirs =
                    leaving.extract_if(.., |partition| self.team.seat_of(partition.index) == to);
                let handover: Handover<W> = (common, theirs.collect());
                post.send(
                    to,
                    Letter {
                        stage: self.team.stage,
                        content: Content::Handover(Packed::of(&handover)),
                    },
                );
            }
        }
        self.exchange = exchange_for(seat, &self.team);
        let senders = old.seats.iter().filter(|&&from| from != seat && me.is_some());
        self.awaited_handovers = Some(senders.count());
    }

    fn take_over(
        &mut self,
        world: &W,
        seat: Seat,
        post: &mut impl Post<W, Residence = R>,
    ) -> Result<(), Yield> {
        let mut arriving = Vec::new();
        for handover in std::mem::take(&mut self.handovers) {
            let (common, partitions): Handover<W> = handover.open().map_err(broken)?;
            if let Some(common) = common {
                self.restore(world, seat, Snapshot { common, partitions: Vec::new() }, post);
            }
            arriving.extend(partitions);
        }
        self.worker.as_mut().ok_or_else(|| broken("no handover had the chart"))?.take_in(arriving);
        self.awaited_handovers = None;
        self.finish_order(None, post);
        Ok(())
    }
}
