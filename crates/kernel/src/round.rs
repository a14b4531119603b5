//! The exchange at a round's end, as a state machine without I/O.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::pending::{Pending, PendingUpdate};
use crate::{Protocol, Tick};

/// All that one worker has for another after one round. A batch is sent even when it is empty.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Batch<P: Protocol> {
    pub round: u64,
    pub from: usize,
    /// The earliest tick at which the sender knows anything to be due, counting the mail that it
    /// has just sent.
    pub earliest: Tick,
    pub(crate) mail: Vec<(Tick, Pending<P>)>,

    pub(crate) pending_updates: Vec<PendingUpdate<P>>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("worker {from} sent a batch for round {round} out of turn")]
pub struct OutOfTurn {
    pub from: usize,
    pub round: u64,
}

/// Gathers one batch from each other worker, for one round after another.
pub struct Exchange<P: Protocol> {
    me: usize,
    round: u64,
    /// The batches that have come from each worker, for this round and later ones. A peer is at
    /// most one delivery ahead, because it needs this worker's batches.
    arrived: Vec<VecDeque<Batch<P>>>,
}

impl<P: Protocol> Exchange<P> {
    pub fn new(me: usize, workers: usize) -> Self {
        Exchange { me, round: 0, arrived: vec![VecDeque::new(); workers] }
    }

    pub fn accept(&mut self, batch: Batch<P>) -> Result<(), OutOfTurn> {
        let Batch { from, round, .. } = batch;
        match self.arrived.get_mut(from) {
            Some(queue) if from != self.me && round == self.round + queue.len() as u64 => {
                queue.push_back(batch);
                Ok(())
            }
            _ => Err(OutOfTurn { from, round }),
        }
    }

    /// The first worker whose batch for this round is still missing.
    pub fn awaited(&self) -> Option<usize> {
        (0..self.arrived.len()).find(|&w| w != self.me && self.arrived[w].is_empty())
    }

    /// Hands over this round's batches, which must be complete, and starts the next.
    pub fn finish_round(&mut self) -> impl Iterator<Item = Batch<P>> {
        assert_eq!(self.awaited(), None, "the round is not complete");
        self.round += 1;
        self.arrived.iter_mut().filter_map(VecDeque::pop_front)
    }
}
