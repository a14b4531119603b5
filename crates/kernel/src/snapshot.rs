//! A world at rest between two ticks: all that is needed to go on elsewhere.

use serde::{Deserialize, Serialize};

use crate::beat::Beat;
use crate::pending::{Payload, Pending, PendingUpdate};
use crate::turn_context::PartitionTotals;
use crate::{
    ActorSlot, Digest, Id, PARTITIONS, Placement, Protocol, Quarantine, Sum, Tick, TickRate, World,
};

/// The part of a world's state of which every worker holds a copy.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct SharedState<P: Protocol> {
    /// The first tick that has not run.
    pub tick: Tick,
    pub seed: u64,
    #[serde(rename = "tempo")]
    pub tick_rate: TickRate,
    pub chart: P::Chart,
    /// Updates that have yet to take effect, in the order that they will.
    #[serde(rename = "announcements")]
    pub(crate) pending_updates: Vec<PendingUpdate<P>>,
    #[serde(default)]
    pub(crate) beat: Beat,
}

impl<P: Protocol> SharedState<P> {
    /// The ticks from one beat of the mail to the next, if the world has a beat.
    pub fn beat_ticks(&self) -> Option<u64> {
        self.beat.ticks()
    }
}

/// The unit that is saved and moved: some actors, with all that is due to them.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Partition<W: World> {
    pub index: usize,
    #[serde(rename = "cells")]
    pub slots: Vec<ActorSlot<W::Actor>>,
    pub(crate) pending: Vec<(Tick, Pending<W::Protocol>)>,
    /// Lost property: mail that could be neither delivered nor returned, or that its addressee does
    /// not take. The census still counts what such mail carries.
    pub(crate) lost: Vec<Pending<W::Protocol>>,
    pub quarantines: Vec<Quarantine<W::Protocol>>,
    #[serde(rename = "book")]
    pub(crate) partition_totals: PartitionTotals<W::Protocol>,
}

impl<W: World> Partition<W> {
    /// One empty partition for each index.
    pub(crate) fn all_empty() -> Vec<Self> {
        let empty = |index| Partition {
            index,
            slots: Vec::new(),
            pending: Vec::new(),
            lost: Vec::new(),
            quarantines: Vec::new(),
            partition_totals: PartitionTotals::default(),
        };
        (0..PARTITIONS).map(empty).collect()
    }

    /// The expected cost of running the partition's actors.
    pub fn weight(&self) -> u64 {
        self.slots.iter().map(|slot| W::weight(&slot.actor)).sum()
    }

    /// Puts what is due in an order that does not depend on how it arrived.
    pub fn sort(&mut self) {
        let seed = 0;
        self.pending.sort_by_key(|(at, pending)| (*at, pending.to, pending.precedence(seed, *at)));
        self.lost.sort_by_key(|pending| (pending.to, pending.from, pending.serial));
    }
}

/// The whole world, or the share of it that a shard or a worker holds.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Snapshot<W: World> {
    #[serde(rename = "common")]
    pub shared: SharedState<W::Protocol>,
    pub partitions: Vec<Partition<W>>,
}

impl<W: World> Snapshot<W> {
    /// A placement on `workers` that evens out the actors' weights.
    pub fn place(&self, workers: usize) -> Placement {
        let mut weights = vec![0; PARTITIONS];
        for partition in &self.partitions {
            weights[partition.index] = partition.weight();
        }
        Placement::balanced(&weights, workers)
    }

    /// Moves each of an actor's timers to the ticks that `move_to` gives: none, one or several.
    /// Tests use this to show that a world survives a timer that is lost, late or repeated.
    pub fn disturb_timers(&mut self, actor: Id, move_to: impl Fn(Tick) -> Vec<Tick>) {
        let pending = &mut self.partitions[actor.partition()].pending;
        let timers =
            Vec::from_iter(pending.extract_if(.., |(_, it)| {
                it.to == actor && matches!(it.payload, Payload::Timer(_))
            }));
        for (at, timer) in timers {
            pending.extend(move_to(at).into_iter().map(|at| (at, timer.clone())));
        }
    }

    /// Deals the partitions out to `shares` snapshots, by their index.
    pub fn split(self, shares: usize, share_of: impl Fn(usize) -> usize) -> Vec<Self> {
        let mut parts = vec![Snapshot { shared: self.shared, partitions: Vec::new() }; shares];
        for partition in self.partitions {
            parts[share_of(partition.index)].partitions.push(partition);
        }
        parts
    }

    /// Undoes [`Self::split`]. Returns `None` if there are no parts.
    pub fn join(parts: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut whole = parts.into_iter().reduce(|mut whole, mut part| {
            assert_eq!(whole.shared.tick, part.shared.tick, "parts are saved at one tick");
            whole.partitions.append(&mut part.partitions);
            whole
        })?;
        whole.partitions.sort_by_key(|partition| partition.index);
        Some(whole)
    }
}

/// One worker's share of the world's figures. The shares add up to the whole.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Summary<W: World> {
    pub digest: Digest,
    pub actors: u64,
    pub turns: u64,
    pub events: u64,
    /// The number of items in lost property. The census counts what they carry.
    pub lost_mail: u64,
    pub totals: <W::Protocol as Protocol>::Totals,
    pub census: W::Census,
}

impl<W: World> Default for Summary<W> {
    fn default() -> Self {
        Summary {
            digest: Digest::default(),
            actors: 0,
            turns: 0,
            events: 0,
            lost_mail: 0,
            totals: Default::default(),
            census: W::Census::default(),
        }
    }
}

impl<W: World> Sum for Summary<W> {
    fn add(&mut self, other: &Self) {
        self.digest.add(&other.digest);
        self.actors += other.actors;
        self.turns += other.turns;
        self.events += other.events;
        self.lost_mail += other.lost_mail;
        self.totals.add(&other.totals);
        self.census.add(&other.census);
    }
}
