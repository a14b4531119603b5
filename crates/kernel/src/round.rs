//! The exchange at a round's end, as a state machine without I/O.

use serde::{Deserialize, Serialize};

use crate::pending::{Announcement, Pending};
use crate::{Protocol, Tick};

/// All that one worker has for another after one round. Sent even when empty.
#[derive(Clone, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Batch<P: Protocol> {
    pub round: u64,
    pub from: usize,
    /// The least of the sender's next due tick and of all mail that it just sent.
    pub earliest: Tick,
    pub(crate) mail: Vec<(Tick, Pending<P>)>,
    pub(crate) announcements: Vec<Announcement<P>>,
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
    /// By worker. A peer can be one round ahead, and no more: it needs our batch.
    this_round: Vec<Option<Batch<P>>>,
    next_round: Vec<Option<Batch<P>>>,
}

impl<P: Protocol> Exchange<P> {
    pub fn new(me: usize, workers: usize) -> Self {
        Exchange { me, round: 0, this_round: vec![None; workers], next_round: vec![None; workers] }
    }

    pub fn accept(&mut self, batch: Batch<P>) -> Result<(), OutOfTurn> {
        let slot = match batch.round.checked_sub(self.round) {
            Some(0) => self.this_round.get_mut(batch.from),
            Some(1) => self.next_round.get_mut(batch.from),
            _ => None,
        };
        match slot {
            Some(slot @ None) if batch.from != self.me => *slot = Some(batch),
            _ => return Err(OutOfTurn { from: batch.from, round: batch.round }),
        }
        Ok(())
    }

    /// The first worker whose batch for this round is still missing.
    pub fn awaited(&self) -> Option<usize> {
        (0..self.this_round.len()).find(|&w| w != self.me && self.this_round[w].is_none())
    }

    /// Hands over this round's batches, which must be complete, and starts the next.
    pub fn finish_round(&mut self) -> impl Iterator<Item = Batch<P>> {
        assert_eq!(self.awaited(), None, "the round is not complete");
        self.round += 1;
        std::mem::swap(&mut self.this_round, &mut self.next_round);
        self.next_round.iter_mut().filter_map(Option::take)
    }
}
