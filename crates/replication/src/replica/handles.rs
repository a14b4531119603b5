//! The entities that a client has, each under a small number.

use orrery_protocol::binary::Baseline;

use crate::frame::{Parts, Serial, Slot};
use crate::sight::Seen;

pub(super) type Handle = u32;

const NO_HANDLE: Handle = Handle::MAX;

/// What a client has been sent of one entity.
pub(super) struct Known {
    pub slot: Slot,
    /// The frame from which the entity was last sent.
    pub sent: Serial,
    pub seen: Seen,
    pub parts: Parts,
    pub baseline: Baseline,
}

#[derive(Default)]
pub(super) struct Handles {
    /// The entities, by handle. Those of free handles mean nothing.
    known: Vec<Known>,
    /// The handle for each slot of the frame.
    by_slot: Vec<Handle>,
    free: Vec<Handle>,
}

impl Handles {
    #[inline]
    pub fn of(&self, slot: Slot) -> Option<Handle> {
        self.by_slot.get(slot as usize).copied().filter(|&handle| handle != NO_HANDLE)
    }

    #[inline]
    pub fn known(&mut self, handle: Handle) -> &mut Known {
        &mut self.known[handle as usize]
    }

    pub fn baseline(&self, handle: Handle) -> &Baseline {
        &self.known[handle as usize].baseline
    }

    pub fn all(&self) -> impl Iterator<Item = Handle> {
        self.by_slot.iter().copied().filter(|&handle| handle != NO_HANDLE)
    }

    pub fn add(&mut self, known: Known) -> Handle {
        let handle = self.free.pop().unwrap_or(self.known.len() as Handle);
        let slot = known.slot as usize;
        if slot >= self.by_slot.len() {
            self.by_slot.resize(slot + 1, NO_HANDLE);
        }
        self.by_slot[slot] = handle;
        match self.known.get_mut(handle as usize) {
            Some(old) => *old = known,
            None => self.known.push(known),
        }
        handle
    }

    pub fn release(&mut self, handle: Handle) {
        self.by_slot[self.known[handle as usize].slot as usize] = NO_HANDLE;
        self.free.push(handle);
    }
}

/// A set of handles, with one bit for each. It lists them in order, which keeps binary views short.
#[derive(Default)]
pub(super) struct HandleSet(Vec<u64>);

impl HandleSet {
    #[inline]
    pub fn insert(&mut self, handle: Handle) {
        let word = handle as usize / 64;
        if word >= self.0.len() {
            self.0.resize(word + 1, 0);
        }
        self.0[word] |= 1 << (handle % 64);
    }

    #[inline]
    pub fn contains(&self, handle: Handle) -> bool {
        self.0.get(handle as usize / 64).is_some_and(|word| word >> (handle % 64) & 1 == 1)
    }

    pub fn add_all(&mut self, other: &HandleSet) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        for (word, other) in self.0.iter_mut().zip(&other.0) {
            *word |= other;
        }
    }

    pub fn remove(&mut self, handle: Handle) {
        if let Some(word) = self.0.get_mut(handle as usize / 64) {
            *word &= !(1 << (handle % 64));
        }
    }

    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(Handle)) {
        for (first, &word) in (0..).step_by(64).zip(&self.0) {
            let mut bits = word;
            while bits != 0 {
                visit(first + bits.trailing_zeros());
                bits &= bits - 1;
            }
        }
    }
}
