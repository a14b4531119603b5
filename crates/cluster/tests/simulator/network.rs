//! Links that deliver in order until they break, and whose ends learn of that at different times.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use orrery_cluster::{Message, NodeEvent, WorkerId, WorkerMessage};
use orrery_kernel::codec;
use orrery_store::ShardId;

use crate::simulation::{LEASE, Simulation};
use crate::world::Gossip;

#[derive(Default)]
pub struct Network {
    /// The link that the first shard believes it has to the second, and its last arrival.
    ends: BTreeMap<(ShardId, ShardId), (u64, Duration)>,
    links: u64,
    broken: BTreeSet<u64>,
    /// The pairs of shards that cannot reach each other, with the lower number first.
    pub cuts: Vec<(ShardId, ShardId)>,
}

impl Simulation {
    pub fn dial(&mut self, a: ShardId, b: ShardId) {
        let delay = self.up_to(3 * self.plan.longest_latency);
        self.after(delay, move |it| {
            let is_up = |id| it.shards.get(&id).is_some_and(|shard| shard.frozen.is_none());
            if !is_up(a)
                || !is_up(b)
                || it.network.cuts.contains(&(a, b))
                || it.network.ends.contains_key(&(a, b))
            {
                return;
            }
            if let Some((old, _)) = it.network.ends.remove(&(b, a)) {
                it.network.broken.insert(old);
                it.tell(b, NodeEvent::Unlinked(a));
            }
            it.network.links += 1;
            it.network.ends.extend([(a, b), (b, a)].map(|pair| (pair, (it.network.links, it.now))));
            it.tell(a, NodeEvent::Linked(b));
            it.tell(b, NodeEvent::Linked(a));
        });
    }

    fn carry(
        &mut self,
        from: ShardId,
        to: ShardId,
        arrive: impl FnOnce(&mut Simulation) + 'static,
    ) {
        let soonest = self.now + self.up_to(self.plan.longest_latency);
        let Some((link, last)) = self.network.ends.get_mut(&(from, to)) else { return };
        *last = soonest.max(*last);
        let link = *link;
        let delay = *last - self.now;
        self.after(delay, move |it| {
            if !it.network.broken.contains(&link) {
                it.enter(to, Box::new(arrive));
            }
        });
    }

    pub fn send_message(&mut self, from: ShardId, to: ShardId, message: &Message) {
        let frame = codec::to_frame(message);
        self.carry(from, to, move |it| {
            it.tell(to, NodeEvent::Message(from, codec::from_frame(&frame).unwrap()))
        });
    }

    pub fn send_worker_message(
        &mut self,
        from: ShardId,
        to: WorkerId,
        worker_message: WorkerMessage<Gossip>,
    ) {
        if to.shard == from {
            return self.give(to, |driver| driver.take_message(worker_message));
        }
        let frame = codec::to_frame(&worker_message);
        self.carry(from, to.shard, move |it| {
            it.give(to, |driver| driver.take_message(codec::from_frame(&frame).unwrap()))
        });
    }

    fn unlink(&mut self, at: ShardId, peer: ShardId, link: u64) {
        if self.network.ends.get(&(at, peer)).is_some_and(|end| end.0 == link) {
            self.network.ends.remove(&(at, peer));
            self.tell(at, NodeEvent::Unlinked(peer));
        }
    }

    /// Breaks the links between some shards. What is in flight is lost, and each end notices within
    /// a lease.
    pub fn break_links(&mut self, between: impl Fn(ShardId, ShardId) -> bool) {
        for ((at, peer), (link, _)) in self.network.ends.clone() {
            if between(at, peer) || between(peer, at) {
                self.network.broken.insert(link);
                let delay = LEASE.mul_f64(self.rng.unit());
                self.in_shard(at, delay, move |it| it.unlink(at, peer, link));
            }
        }
    }

    /// Closes a shard's links in good order, so that what it has sent arrives first.
    pub fn close_links(&mut self, id: ShardId) {
        for ((_, peer), (link, _)) in
            self.network.ends.clone().into_iter().filter(|end| end.0.0 == id)
        {
            self.carry(id, peer, move |it| it.unlink(peer, id, link));
        }
    }
}
