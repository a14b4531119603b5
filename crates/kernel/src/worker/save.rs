//! Between rounds: restores, saves, moves and sums up a worker's partitions.

use std::collections::{BTreeMap, VecDeque};

use super::{Outgoing, Worker};
use crate::calendar::Calendar;
use crate::pending::{Payload, Pending, PendingUpdate};
use crate::turn_context::{EventLog, Outbox, PartitionTotals};
use crate::{
    ActorHost, Digest, Helpers, Id, PARTITIONS, Partition, Placement, Received, SharedState,
    Snapshot, Sum, Summary, Tick, TurnContext, World,
};

impl<W: World, R: ActorHost<W>> Worker<W, R> {
    /// Makes worker `me` from `share`, which holds the partitions that `placement` gives to that
    /// worker. `actor_host` must be empty.
    pub fn restore(
        world: W,
        me: usize,
        placement: Placement,
        share: Snapshot<W>,
        actor_host: R,
    ) -> Self {
        let SharedState { tick, seed, tick_rate, chart, pending_updates, beat } = share.shared;
        let totals_by_partition = vec![PartitionTotals::default(); PARTITIONS];
        let event_log = EventLog {
            totals_by_partition,
            kept: None,
            ordinal: 0,
            buffer: Vec::new(),
            marks: None,
        };
        let inbox = Vec::new();
        let outbox = Outbox::default();
        let context = TurnContext {
            world,
            now: tick,
            seed,
            tick_rate,
            delivery: beat.delivery(tick, tick_rate),
            beat,
            chart,
            helpers: Helpers::default(),
            inbox,
            outbox,
            event_log,
        };
        let mail = vec![Vec::new(); placement.workers()];
        let mut worker = Worker {
            me,
            placement,
            actor_host,
            context: Some(Box::new(context)),
            calendar: Calendar::starting_at(tick),
            due: Vec::new(),
            pending_updates: BTreeMap::new(),
            lost: Vec::new(),
            quarantines: BTreeMap::new(),
            outgoing: Outgoing { mail, pending_updates: Vec::new(), earliest: Tick::NEVER },
            round: 0,
            reached: tick,
            earliest: tick,
            open_rounds: VecDeque::new(),
            absorbed: 0,
            has_new_actors: false,
        };
        for pending_update in pending_updates {
            worker.schedule_update(pending_update);
        }
        worker.take_in(share.partitions);
        worker
    }

    /// Adds partitions that the placement gives to this worker.
    pub fn take_in(&mut self, partitions: Vec<Partition<W>>) {
        let mut slots = Vec::new();
        for partition in partitions {
            assert_eq!(
                self.placement.owner(partition.index),
                self.me,
                "the partition is another's"
            );
            self.context_mut().event_log.totals_by_partition[partition.index] =
                partition.partition_totals;
            slots.extend(partition.slots);
            self.lost.extend(partition.lost);
            self.quarantines
                .extend(partition.quarantines.into_iter().map(|it| (it.case.actor, it)));
            for (at, pending) in partition.pending {
                self.calendar.insert(at, pending);
            }
        }
        self.has_new_actors = true;
        // Turns go by id, so this order makes each tick one sweep through memory.
        slots.sort_unstable_by_key(|slot| slot.id);
        for slot in slots {
            self.actor_host.admit(slot);
        }
    }

    /// Adopts a new placement, in which this worker is number `me`, or has no part if `me` is
    /// `None`. Returns the partitions that the worker loses. Rounds are numbered from 0 again.
    pub fn hand_over(&mut self, me: Option<usize>, placement: Placement) -> Vec<Partition<W>> {
        let is_leaving =
            |index| self.placement.owner(index) == self.me && Some(placement.owner(index)) != me;
        let leaving: Vec<bool> = (0..PARTITIONS).map(is_leaving).collect();
        let mut partitions = Vec::new();
        if leaving.contains(&true) {
            partitions = self.copy(|index| leaving[index]);
            let stays = |id: Id| !leaving[id.partition()];
            for slot in partitions.iter().flat_map(|partition| &partition.slots) {
                self.actor_host.evict(slot.id);
            }
            self.calendar.retain(|pending| stays(pending.to));
            self.lost.retain(|pending| stays(pending.to));
            self.quarantines.retain(|&actor, _| stays(actor));
        }
        self.outgoing.mail = vec![Vec::new(); placement.workers()];
        self.me = me.unwrap_or(usize::MAX);
        self.placement = placement;
        // A worker that has just joined starts from these values, and all workers must agree.
        self.round = 0;
        self.earliest = self.reached;
        partitions
    }

    pub fn save(&mut self) -> Snapshot<W> {
        let placement = self.placement.clone();
        let me = self.me;
        let partitions = self.copy(|index| placement.owner(index) == me);
        Snapshot { shared: self.shared(), partitions }
    }

    fn copy(&mut self, wanted: impl Fn(usize) -> bool) -> Vec<Partition<W>> {
        let is_wanted = |id: Id| wanted(id.partition());
        let empty = Partition::<W>::all_empty();
        let mut partitions = self.actor_host.fold(is_wanted, empty, |partitions, slot| {
            partitions[slot.id.partition()].slots.push(slot.clone());
        });
        for (at, pending) in self.calendar.iter().filter(|(_, pending)| is_wanted(pending.to)) {
            partitions[pending.to.partition()].pending.push((at, pending.clone()));
        }
        for pending in &self.lost {
            partitions[pending.to.partition()].lost.push(pending.clone());
        }
        for (actor, quarantine) in &self.quarantines {
            partitions[actor.partition()].quarantines.push(quarantine.clone());
        }
        partitions.retain(|partition| wanted(partition.index));
        for partition in &mut partitions {
            partition.slots.sort_unstable_by_key(|slot| slot.id);
            partition.partition_totals =
                self.context_mut().event_log.totals_by_partition[partition.index].clone();
        }
        partitions
    }

    pub fn summarise(&mut self) -> Summary<W> {
        let first = (Summary::<W>::default(), Vec::new());
        let (mut summary, mut buffer) = self.actor_host.fold(
            |_| true,
            first,
            |(summary, buffer), slot| {
                summary.actors += 1;
                summary.digest.add(&Digest::reusing(buffer, slot));
                W::count_actor(&slot.actor, &mut summary.census);
            },
        );
        let context = self.context.as_ref().expect("a spoilt worker is not read");
        let lost = self.lost.iter().map(|pending| (Tick::NEVER, pending));
        for dated in self.calendar.iter().chain(lost) {
            summary.digest.add(&Digest::reusing(&mut buffer, &dated));
            count_carried(&context.world, dated.1, &mut summary.census);
        }
        for quarantine in self.quarantines.values() {
            summary.digest.add(&Digest::reusing(&mut buffer, quarantine));
            for received in &quarantine.held {
                if let Received::Mail { mail, .. } | Received::Returned { mail, .. } = received {
                    W::count_mail(mail, &mut summary.census);
                }
            }
        }
        summary.lost_mail = self.lost.len() as u64;
        let totals_by_partition = context.event_log.totals_by_partition.iter().enumerate();
        for (index, partition_totals) in
            totals_by_partition.filter(|(index, _)| self.placement.owner(*index) == self.me)
        {
            summary.digest.add(&Digest::reusing(&mut buffer, &(index, partition_totals)));
            summary.turns += partition_totals.turns;
            summary.events += partition_totals.events;
            summary.totals.add(&partition_totals.totals);
        }
        if self.me == 0 {
            summary.digest.add(&Digest::reusing(&mut buffer, &self.shared()));
            W::count_chart(&context.chart, &mut summary.census);
        }
        summary
    }

    pub fn shared(&self) -> SharedState<W::Protocol> {
        let context = self.context.as_ref().expect("a spoilt worker is not read");
        let pending_updates = self.pending_updates.iter().map(|(&(at, from, serial), update)| {
            PendingUpdate { at, from, serial, update: update.clone() }
        });
        SharedState {
            tick: self.reached,
            seed: context.seed,
            tick_rate: context.tick_rate,
            chart: context.chart.clone(),
            pending_updates: pending_updates.collect(),
            beat: context.beat.clone(),
        }
    }
}

fn count_carried<W: World>(world: &W, pending: &Pending<W::Protocol>, census: &mut W::Census) {
    match &pending.payload {
        Payload::Mail(mail) | Payload::Returned(mail) => W::count_mail(mail, census),
        Payload::Spawn(spawn) => W::count_actor(&world.spawn(spawn.spec.clone()), census),
        Payload::Start
        | Payload::Event(_)
        | Payload::Input(_)
        | Payload::Timer(_)
        | Payload::Resume => {}
    }
}
