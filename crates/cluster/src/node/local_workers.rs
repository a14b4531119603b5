//! Passes directives from the leader to this shard's workers, and their reports back.

use std::collections::BTreeSet;

use orrery_store::{
    CheckpointId, Error, SHARED_PART, ShardId, StoreProgress, StoreReply, StoreRequest,
};

use super::Node;
use crate::effects::StoreOp;
use crate::message::{Directive, InputKind, OutputKind, PeerMessage, Report};
use crate::topology::{self, Topology};
use crate::{NodeAction, StoreTag, WorkerInput, WorkerOutput};

/// This shard's part in the current epoch.
pub(super) struct LocalWorkers {
    /// The shard that sent the last directive.
    leader: ShardId,
    /// The shards that the local workers may be waiting for.
    peers: BTreeSet<ShardId>,
    /// The moves that some local worker has yet to make, oldest first.
    moves: Vec<PendingMove>,
}

struct PendingMove {
    /// The number of the move's directive.
    number: u64,
    /// How many local workers have yet to make the move.
    awaited: usize,
    /// The shards of the topology after the move.
    peers: BTreeSet<ShardId>,
}

impl Node {
    fn tell_workers(&mut self, kind: impl Fn() -> InputKind) {
        for thread in 0..self.me.threads {
            self.effects.0.push(NodeAction::Work { thread, input: WorkerInput(kind()) });
        }
    }

    pub(super) fn stand_down(&mut self) {
        if self.local_workers.take().is_some() {
            self.tell_workers(|| InputKind::Rest);
        }
    }

    /// Moves on to `epoch` if it is a later one, and drops whatever the shard was doing in the
    /// earlier one.
    pub(super) fn enter_epoch(&mut self, epoch: u64) {
        if epoch > self.epoch {
            self.epoch = epoch;
            self.leader = None;
            self.stand_down();
        }
    }

    /// Puts the local workers into a topology, and loads their parts of the checkpoint if there is
    /// one.
    pub(super) fn start(
        &mut self,
        leader: ShardId,
        topology: Topology,
        checkpoint: Option<CheckpointId>,
    ) {
        let epoch = topology.version.epoch;
        if epoch < self.epoch || epoch <= self.me.broken_epoch {
            return;
        }
        self.enter_epoch(epoch);
        self.election.note_running(epoch);
        self.heartbeat_state.note_durable(StoreProgress { epoch, ..StoreProgress::default() });
        self.local_workers =
            Some(LocalWorkers { leader, peers: topology.shards(), moves: Vec::new() });
        self.tell_workers(|| InputKind::Enter(topology.clone()));
        if let Some(checkpoint) = checkpoint {
            for worker_id in topology::worker_ids(self.me.id, self.me.threads) {
                let parts = topology.partitions_at(worker_id).chain([SHARED_PART]).collect();
                self.effects.store(
                    epoch,
                    StoreOp::Load { thread: worker_id.thread },
                    StoreRequest::Load { checkpoint, parts },
                );
            }
        }
        self.check_links();
    }

    pub(super) fn loaded(&mut self, epoch: u64, thread: usize, result: Result<StoreReply, Error>) {
        match result {
            _ if epoch != self.epoch || self.local_workers.is_none() => {}
            Ok(StoreReply::Parts(parts)) => self
                .effects
                .0
                .push(NodeAction::Work { thread, input: WorkerInput(InputKind::Restore(parts)) }),
            Ok(_) => unreachable!("a load gives parts"),
            Err(error) => self.report(epoch, Report::Unreadable(error)),
        }
    }

    pub(super) fn pass_on_directive(
        &mut self,
        from: ShardId,
        epoch: u64,
        number: u64,
        directive: Directive,
    ) {
        let Some(local_workers) = self.local_workers.as_mut().filter(|_| epoch == self.epoch)
        else {
            return;
        };
        local_workers.leader = from;
        if let Directive::Move(topology) = &directive {
            local_workers.moves.push(PendingMove {
                number,
                awaited: self.me.threads,
                peers: topology.shards(),
            });
        }
        self.tell_workers(|| InputKind::Obey(number, directive.clone()));
        self.check_links();
    }

    pub(super) fn handle_worker_output(&mut self, WorkerOutput { epoch, kind }: WorkerOutput) {
        let Some(local_workers) = self.local_workers.as_mut().filter(|_| epoch == self.epoch)
        else {
            return;
        };
        match kind {
            OutputKind::Report(report) => {
                if let (Report::Done(number, _), Some(next)) =
                    (&report, local_workers.moves.first_mut())
                {
                    next.awaited -= usize::from(*number == next.number);
                    if next.awaited == 0 {
                        local_workers.peers = local_workers.moves.remove(0).peers;
                        // A shard that has left the topology needs only the leader from now on.
                        if !local_workers.peers.contains(&self.me.id) {
                            local_workers.peers = BTreeSet::from([local_workers.leader]);
                        }
                    }
                }
                self.report(epoch, report);
            }
            OutputKind::Saved { checkpoint, weights, pack } => {
                let request =
                    Box::new(move || StoreRequest::SaveParts { epoch, checkpoint, parts: pack() });
                self.effects.0.push(NodeAction::Store(
                    StoreTag { epoch, op: StoreOp::Save { weights } },
                    request,
                ));
            }
            OutputKind::Broken(why) => self.give_up(why),
        }
    }

    pub(super) fn saved(&mut self, epoch: u64, weights: Vec<(usize, u64)>) {
        self.report(epoch, Report::Saved(weights));
    }

    fn report(&mut self, epoch: u64, report: Report) {
        if let Some(local_workers) = self.local_workers.as_ref().filter(|_| epoch == self.epoch) {
            self.effects.send(local_workers.leader, PeerMessage::Report { epoch, report });
        }
    }

    /// Gives up the epoch if a shard that is needed has no link, since anything sent to that shard
    /// is lost.
    pub(super) fn check_links(&mut self) {
        let mut needed = self.leader.as_ref().map_or(BTreeSet::new(), |it| it.needed_shards());
        if let Some(local_workers) = &self.local_workers {
            needed.extend(
                local_workers
                    .peers
                    .iter()
                    .chain(local_workers.moves.iter().flat_map(|next| &next.peers)),
            );
        }
        if let Some(lost) =
            needed.iter().find(|&&peer| peer != self.me.id && !self.me.linked.contains(&peer))
        {
            self.give_up(format!("it has lost its link to shard {lost}"));
        }
    }
}
