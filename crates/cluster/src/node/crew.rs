//! Stands between the lease holder and this shard's workers.

use std::collections::BTreeSet;

use orrery_store::{COMMON_PART, CheckpointId, Error, Progress, Reply, Request, ShardId};

use super::Node;
use crate::effects::Errand;
use crate::message::{Chore, Order, Report, Said, Yield};
use crate::team::{self, Team};
use crate::{Action, Output, Purpose, Task};

pub(super) struct Crew {
    /// Who sent the last order.
    conductor: ShardId,
    /// The shards that its workers may be waiting for.
    peers: BTreeSet<ShardId>,
    /// Moves that some of its workers have yet to make, oldest first.
    moves: Vec<Move>,
}

struct Move {
    number: u64,
    awaited: usize,
    peers: BTreeSet<ShardId>,
}

impl Node {
    fn tell_workers(&mut self, chore: impl Fn() -> Chore) {
        let tasks = (0..self.me.threads).map(|thread| Action::Work { thread, task: Task(chore()) });
        self.effects.0.extend(tasks);
    }

    pub(super) fn stand_down(&mut self) {
        if self.crew.take().is_some() {
            self.tell_workers(|| Chore::Rest);
        }
    }

    /// Whatever it was doing in an earlier epoch is over.
    pub(super) fn enter_epoch(&mut self, epoch: u64) {
        if epoch > self.epoch {
            (self.epoch, self.conductor) = (epoch, None);
            self.stand_down();
        }
    }

    pub(super) fn start(
        &mut self,
        conductor: ShardId,
        team: Team,
        checkpoint: Option<CheckpointId>,
    ) {
        let epoch = team.stage.epoch;
        if epoch < self.epoch || epoch <= self.me.broken_epoch {
            return;
        }
        self.enter_epoch(epoch);
        self.election.note_running(epoch);
        self.pulse.note_durable(Progress { epoch, ..Progress::default() });
        self.crew = Some(Crew { conductor, peers: team.shards(), moves: Vec::new() });
        self.tell_workers(|| Chore::Enter(team.clone()));
        if let Some(checkpoint) = checkpoint {
            for seat in team::seats(self.me.id, self.me.threads) {
                let parts = team.partitions_at(seat).chain([COMMON_PART]).collect();
                self.effects.store(
                    epoch,
                    Errand::Load { thread: seat.thread },
                    Request::Load { checkpoint, parts },
                );
            }
        }
        self.check_links();
    }

    pub(super) fn loaded(&mut self, epoch: u64, thread: usize, result: Result<Reply, Error>) {
        match result {
            _ if epoch != self.epoch || self.crew.is_none() => {}
            Ok(Reply::Parts(parts)) => {
                self.effects.0.push(Action::Work { thread, task: Task(Chore::Restore(parts)) })
            }
            Ok(_) => unreachable!("a load gives parts"),
            Err(error) => self.report(epoch, Report::Unreadable(error)),
        }
    }

    pub(super) fn pass_on(&mut self, from: ShardId, epoch: u64, number: u64, order: Order) {
        let Some(crew) = self.crew.as_mut().filter(|_| epoch == self.epoch) else { return };
        crew.conductor = from;
        if let Order::Move(team) = &order {
            crew.moves.push(Move { number, awaited: self.me.threads, peers: team.shards() });
        }
        self.tell_workers(|| Chore::Obey(number, order.clone()));
        self.check_links();
    }

    pub(super) fn worked(&mut self, Output { epoch, what }: Output) {
        let Some(crew) = self.crew.as_mut().filter(|_| epoch == self.epoch) else { return };
        match what {
            Yield::Report(report) => {
                if let (Report::Done(number, _), Some(next)) = (&report, crew.moves.first_mut()) {
                    next.awaited -= usize::from(*number == next.number);
                    if next.awaited == 0 {
                        crew.peers = crew.moves.remove(0).peers;
                        // One that has left the team needs nothing more of it.
                        if !crew.peers.contains(&self.me.id) {
                            crew.peers = BTreeSet::from([crew.conductor]);
                        }
                    }
                }
                self.report(epoch, report);
            }
            Yield::Saved { checkpoint, weights, pack } => {
                let request =
                    Box::new(move || Request::SaveParts { epoch, checkpoint, parts: pack() });
                self.effects.0.push(Action::Store(
                    Purpose { epoch, errand: Errand::Save { weights } },
                    request,
                ));
            }
            Yield::Broken(why) => self.give_up(why),
        }
    }

    pub(super) fn saved(&mut self, epoch: u64, weights: Vec<(usize, u64)>) {
        self.report(epoch, Report::Saved(weights));
    }

    fn report(&mut self, epoch: u64, report: Report) {
        if let Some(crew) = self.crew.as_ref().filter(|_| epoch == self.epoch) {
            self.effects.send(crew.conductor, Said::Report { epoch, report });
        }
    }

    /// Anything sent to a shard without a link is lost, and then the epoch cannot go on.
    pub(super) fn check_links(&mut self) {
        let mut needed = self.conductor.as_ref().map_or(BTreeSet::new(), |it| it.needed_shards());
        if let Some(crew) = &self.crew {
            needed.extend(crew.peers.iter().chain(crew.moves.iter().flat_map(|next| &next.peers)));
        }
        if let Some(lost) =
            needed.iter().find(|&&peer| peer != self.me.id && !self.me.linked.contains(&peer))
        {
            self.give_up(format!("it has lost its link to shard {lost}"));
        }
    }
}
