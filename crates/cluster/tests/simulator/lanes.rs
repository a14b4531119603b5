//! The way to the store: slow, lossy, and apt to deliver a request again much later.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use orrery_cluster::{NodeEvent, StoreTag};
use orrery_store::{Error, ShardId, StoreReply, StoreRequest};

use crate::simulation::{LEASE, Simulation};

/// Takes away a safeguard, to show that the checker would notice.
#[derive(Clone, Copy, PartialEq)]
pub enum Sabotage {
    None,
    /// Every write passes for one of the current epoch.
    NoFencing,
    /// A node hears that an append is durable before it has left.
    NoOutputCommit,
    /// A request that finds its work done already does not wait for the standby.
    NoWaitOnRepeat,
    /// A restore leaves the cursors of the commands that it undoes.
    NoCursorRewind,
    /// A step of a wall clock is a step of the nodes' own clocks too.
    TrustsWallClock,
}

type LaneId = (ShardId, u8);

pub struct Lanes {
    pub sabotage: Sabotage,
    /// The requests of each lane. A request's tag is `None` once the node has been answered.
    queues: BTreeMap<LaneId, VecDeque<(Option<StoreTag>, StoreRequest)>>,
    /// The last append that each shard was told of early.
    promised: BTreeMap<ShardId, u64>,
    /// Shards that cannot reach the store. `None` stands for all.
    pub cuts: Vec<Option<ShardId>>,
    /// Rises when the world moves to another store.
    pub store_generation: u64,
}

impl Lanes {
    pub fn new(sabotage: Sabotage) -> Lanes {
        Lanes {
            sabotage,
            queues: BTreeMap::new(),
            promised: BTreeMap::new(),
            cuts: Vec::new(),
            store_generation: 0,
        }
    }
}

impl Simulation {
    pub fn ask_store(&mut self, id: ShardId, tag: StoreTag, request: StoreRequest) {
        let lane = (id, tag.lane() as u8);
        let mut tag = Some(tag);
        if let (Sabotage::NoOutputCommit, StoreRequest::Append(append)) =
            (self.lanes.sabotage, &request)
        {
            self.lanes.promised.insert(id, append.head.appends);
            let event = NodeEvent::Stored(tag.take().unwrap(), Ok(StoreReply::Done));
            self.in_shard(id, Duration::from_millis(1), move |it| it.tell(id, event));
        }
        let queue = self.lanes.queues.entry(lane).or_default();
        queue.push_back((tag, request));
        if queue.len() == 1 {
            self.attempt(lane);
        }
    }

    fn attempt(&mut self, lane: LaneId) {
        let Some((_, request)) = self.lanes.queues[&lane].front() else { return };
        let request = request.clone();
        let id = lane.0;
        let [there, back] = [(); 2].map(|()| self.up_to(self.plan.longest_latency));
        let generation = self.lanes.store_generation;
        if self.plan.is_rough && self.chance(0.02) {
            let copy = request.clone();
            let delay = self.up_to(5 * LEASE);
            self.after(delay, move |it| {
                if it.lanes.store_generation == generation {
                    let _ = it.execute(id, copy);
                }
            });
        }
        // The request lands even if its sender has died meanwhile.
        self.after(there, move |it| {
            let is_cut = it.lanes.store_generation != generation
                || it.lanes.cuts.iter().any(|cut| cut.is_none_or(|cut| cut == id));
            let result = (!is_cut).then(|| it.execute(id, request));
            let is_lost = it.plan.is_rough && it.chance(0.02);
            match result.filter(|result| !is_lost && !result.as_ref().is_err_and(Error::may_pass)) {
                None => it.in_shard(id, Duration::from_millis(250), move |it| it.attempt(lane)),
                Some(result) => it.in_shard(id, back, move |it| {
                    let (tag, _) = it.lanes.queues.get_mut(&lane).unwrap().pop_front().unwrap();
                    it.attempt(lane);
                    if let Some(tag) = tag {
                        it.tell(id, NodeEvent::Stored(tag, result.clone()));
                    }
                }),
            }
        });
    }

    fn execute(&mut self, id: ShardId, mut request: StoreRequest) -> Result<StoreReply, Error> {
        use StoreRequest::{Append, Commit, SaveParts, StoreEvents};
        if let Append(orrery_store::Append { epoch, .. })
        | StoreEvents { epoch, .. }
        | SaveParts { epoch, .. }
        | Commit { epoch, .. } = &mut request
            && self.lanes.sabotage == Sabotage::NoFencing
        {
            *epoch = self.store.view().unwrap().lease.epoch;
        }
        let head = matches!(request, Append(_)).then(|| self.store.view().unwrap().head);
        let mut result = self.store.execute(&request);
        if let (Append(append), Some(before)) = (&request, head)
            && self.store.view().unwrap().head.appends > before.appends
        {
            self.check_downtime(append, &before);
            if self.database.has_standby() {
                self.checker.read_journal(&mut self.store);
            }
        }
        if let (Ok(StoreReply::ClusterState(view)), Some(&promised)) =
            (&mut result, self.lanes.promised.get(&id))
        {
            view.head.appends = view.head.appends.max(promised);
        }
        result
    }
}
