//! Moves a copy of a network forward and back through the network's journal.

use std::collections::VecDeque;

use crate::journal::{Journal, JournalEntry};
use crate::{Network, Stage, Traced};

/// The most entries that can be undone. Older ones are forgotten.
const MAX_UNDONE: usize = 500_000;

pub struct Stepper {
    /// It is only read, and never run.
    copy: Network,
    done: VecDeque<JournalEntry>,
    to_do: VecDeque<JournalEntry>,
}

/// An entry of the journal that has been done or undone.
pub struct Stepped {
    /// The device tick that it belongs to.
    pub tick: u64,
    pub stage: Stage,
}

impl Stepper {
    /// Turns the network's journal on. The stepper starts at the network's present state.
    pub fn attach(network: &mut Network) -> Stepper {
        let copy = network.clone();
        network.trace();
        network.state.journal =
            Some(Box::new(Journal { shadow: copy.state.clone(), entries: Vec::new() }));
        Stepper { copy, done: VecDeque::new(), to_do: VecDeque::new() }
    }

    /// Takes the entries that the network has recorded since the last call.
    pub fn collect(&mut self, network: &mut Network) {
        self.to_do
            .extend(network.state.journal.iter_mut().flat_map(|journal| journal.entries.drain(..)));
    }

    /// The network as it was at the stepper's place in the journal.
    pub fn network(&self) -> &Network {
        &self.copy
    }

    /// The last entry that has been done.
    pub fn latest(&self) -> Option<Stepped> {
        self.done.back().map(|entry| Stepped { tick: entry.tick, stage: entry.stage })
    }

    /// The writes and moves of the last entry that has been done.
    pub fn latest_trace(&self) -> impl Iterator<Item = Traced> {
        self.done
            .back()
            .into_iter()
            .flat_map(|entry| &entry.trace)
            .map(|&it| self.copy.plan.describe_entry(it))
    }

    /// Does the next entry. Returns `None` if no more have been collected.
    pub fn forward(&mut self) -> Option<Stepped> {
        let mut entry = self.to_do.pop_front()?;
        entry.toggle(&mut self.copy.state);
        if self.done.len() == MAX_UNDONE {
            self.done.pop_front();
        }
        self.done.push_back(entry);
        self.latest()
    }

    /// Undoes the last entry. Returns `None` at the start of the journal.
    pub fn back(&mut self) -> Option<Stepped> {
        let undone = self.latest()?;
        let mut entry = self.done.pop_back()?;
        entry.toggle(&mut self.copy.state);
        self.to_do.push_front(entry);
        Some(undone)
    }
}
