//! The order in which far ships take turns to be sent.
//!
//! A waiting ship gathers priority at a rate that halves each time that its distance doubles, and
//! the ship with the most goes next. There are only a few rates, each with a queue of its own. So
//! the next ship is always at the front of some queue, and the others need not be looked at.

use std::collections::VecDeque;

use crate::frame::{Serial, Slot};

const TIERS: usize = 4;

#[derive(Default)]
pub(super) struct Turns {
    tiers: [VecDeque<Waiting>; TIERS],
    /// The `due` of the last ship whose turn it was.
    now: u64,
    /// The tier of that ship.
    tier: usize,
}

/// A ship in a queue. Its slot may have gone to another entity since, which `born` tells.
#[derive(Clone, Copy)]
pub(super) struct Waiting {
    pub slot: Slot,
    pub born: Serial,
    due: u64,
}

impl Turns {
    /// `remoteness` is the ship's distance, over that within which ships come at every step.
    #[inline]
    pub fn push(&mut self, slot: Slot, born: Serial, remoteness: f64) {
        let tier = (remoteness as u32).max(1).ilog2().min(TIERS as u32 - 1);
        self.tiers[tier as usize].push_back(Waiting { slot, born, due: self.now + (1 << tier) });
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Waiting> {
        // Ships come in long runs from one tier, and a branch that can be predicted lets the
        // processor fetch several of them at once.
        if self.tiers[self.tier].front().is_none_or(|next| next.due != self.now) {
            let fronts = self
                .tiers
                .iter()
                .enumerate()
                .filter_map(|(tier, it)| Some((it.front()?.due, tier)));
            self.tier = fronts.min()?.1;
        }
        let next = self.tiers[self.tier].pop_front()?;
        self.now = next.due;
        Some(next)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn twice_the_distance_gives_half_the_turns_and_the_farthest_are_not_starved() {
        let remoteness = [1.5, 3.0, 6.0, 1e9];
        let mut turns = Turns::default();
        for (slot, remoteness) in (0..).zip(remoteness) {
            turns.push(slot, 0, remoteness);
        }
        let mut counts = [0; 4];
        for _ in 0..150 {
            let slot = turns.pop().unwrap().slot;
            counts[slot as usize] += 1;
            turns.push(slot, 0, remoteness[slot as usize]);
        }
        assert_eq!(counts, [80, 40, 20, 10]);
    }
}
