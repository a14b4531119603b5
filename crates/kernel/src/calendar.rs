//! A timing wheel for the near future, and a sorted map for the rest.

use std::collections::BTreeMap;

use crate::Tick;

/// The number of ticks on the wheel. That is nine minutes at 30 Hz, which covers a typical hop.
const SLOTS: u64 = 1 << 14;
const WORDS: usize = SLOTS as usize / 64;

/// Holds items until the tick at which each is due.
pub(crate) struct Calendar<T> {
    /// The wheel holds ticks in `base..base + SLOTS`.
    base: Tick,
    /// For each occupied slot, the index of its list in `lists`. Most slots are empty, so holding
    /// an index instead of a list keeps the wheel small.
    wheel: Vec<u16>,
    occupied: [u64; WORDS],
    lists: Vec<Vec<T>>,
    /// The indices of the empty lists. The last was used most recently, and so is still in the
    /// cache.
    spare: Vec<u16>,
    far: BTreeMap<Tick, Vec<T>>,
    next: Tick,
}

impl<T> Calendar<T> {
    pub fn starting_at(base: Tick) -> Self {
        let wheel = vec![0; SLOTS as usize];
        Calendar {
            base,
            wheel,
            occupied: [0; WORDS],
            lists: Vec::new(),
            spare: Vec::new(),
            far: BTreeMap::new(),
            next: Tick::NEVER,
        }
    }

    #[inline]
    pub fn insert(&mut self, at: Tick, item: T) {
        assert!(at >= self.base, "something is due at tick {at}, which has passed");
        self.next = self.next.min(at);
        if at.0 - self.base.0 >= SLOTS {
            return self.far.entry(at).or_default().push(item);
        }
        let slot = (at.0 % SLOTS) as usize;
        if !self.is_occupied(slot) {
            self.occupied[slot / 64] |= 1 << (slot % 64);
            self.wheel[slot] = self.spare.pop().unwrap_or_else(|| {
                self.lists.push(Vec::new());
                self.lists.len() as u16 - 1
            });
        }
        self.lists[usize::from(self.wheel[slot])].push(item);
    }

    #[inline]
    fn is_occupied(&self, slot: usize) -> bool {
        self.occupied[slot / 64] >> (slot % 64) & 1 == 1
    }

    fn vacate(&mut self, slot: usize) {
        self.occupied[slot / 64] &= !(1 << (slot % 64));
        self.spare.push(self.wheel[slot]);
    }

    /// The earliest tick at which anything is due, or [`Tick::NEVER`] if the calendar is empty.
    pub fn next_due(&self) -> Tick {
        self.next
    }

    /// Moves all that is due at [`Self::next_due`] into the empty `due`, in no particular order.
    pub fn take_next(&mut self, due: &mut Vec<T>) {
        self.base = self.next;
        let slot = (self.base.0 % SLOTS) as usize;
        if self.is_occupied(slot) {
            // The swap gives `due`'s allocation to a later tick, and most ticks would waste a large
            // one.
            if due.capacity() > 16 {
                *due = Vec::new();
            }
            std::mem::swap(due, &mut self.lists[usize::from(self.wheel[slot])]);
            self.vacate(slot);
        }
        if let Some(entry) = self.far.first_entry().filter(|entry| *entry.key() == self.base) {
            due.append(&mut entry.remove());
        }
        self.find_next();
    }

    fn find_next(&mut self) {
        let far = self.far.first_key_value().map_or(Tick::NEVER, |(at, _)| *at);
        self.next = self.next_on_wheel((self.base.0 % SLOTS) as usize).min(far);
    }

    fn next_on_wheel(&self, from: usize) -> Tick {
        // The first word is visited twice: its high bits first, its low bits last.
        let mut mask = u64::MAX << (from % 64);
        for step in 0..=WORDS {
            let word = (from / 64 + step) % WORDS;
            let bits = self.occupied[word] & mask;
            if bits != 0 {
                return self.tick_of(word * 64 + bits.trailing_zeros() as usize);
            }
            mask = u64::MAX;
        }
        Tick::NEVER
    }

    fn tick_of(&self, slot: usize) -> Tick {
        self.base.after((slot as u64).wrapping_sub(self.base.0) % SLOTS)
    }

    /// Moves the `chosen` items that are due at `from` to the earlier tick `to`.
    pub fn bring_forward(&mut self, from: Tick, to: Tick, chosen: impl Fn(&T) -> bool) {
        let slot = (from.0 % SLOTS) as usize;
        let mut items = self.far.remove(&from).unwrap_or_default();
        if self.is_occupied(slot) && self.tick_of(slot) == from {
            items.append(&mut self.lists[usize::from(self.wheel[slot])]);
            self.vacate(slot);
        }
        for item in items {
            self.insert(if chosen(&item) { to } else { from }, item);
        }
    }

    pub fn retain(&mut self, keep: impl Fn(&T) -> bool + Copy) {
        for items in &mut self.lists {
            items.retain(keep);
        }
        for slot in 0..SLOTS as usize {
            if self.is_occupied(slot) && self.lists[usize::from(self.wheel[slot])].is_empty() {
                self.vacate(slot);
            }
        }
        for items in self.far.values_mut() {
            items.retain(keep);
        }
        self.far.retain(|_, items| !items.is_empty());
        self.find_next();
    }

    pub fn iter(&self) -> impl Iterator<Item = (Tick, &T)> {
        let slots = (0..SLOTS as usize).filter(|&slot| self.is_occupied(slot));
        let near =
            slots.map(|slot| (self.tick_of(slot), &self.lists[usize::from(self.wheel[slot])]));
        near.chain(self.far.iter().map(|(at, items)| (*at, items)))
            .flat_map(|(at, items)| items.iter().map(move |item| (at, item)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Id, Rng};

    #[test]
    fn agrees_with_a_sorted_map() {
        let mut rng = Rng::new(1, Id::root(0), "test", Tick(0));
        let mut calendar = Calendar::starting_at(Tick(5));
        let mut model: BTreeMap<Tick, Vec<u32>> = BTreeMap::new();
        let mut now = Tick(5);
        for item in 0..20_000 {
            let delay = match rng.below(3) {
                0 => SLOTS - 2 + rng.below(4) as u64,
                1 => 1 + rng.below(70) as u64,
                _ => 1 + rng.below(100_000) as u64,
            };
            calendar.insert(now.after(delay), item);
            model.entry(now.after(delay)).or_default().push(item);
            while rng.below(2) == 0
                && let Some((at, expected)) = model.pop_first()
            {
                assert_eq!(calendar.next_due(), at);
                let mut due = Vec::new();
                calendar.take_next(&mut due);
                due.sort_unstable();
                assert_eq!(due, expected);
                now = at;
            }
        }
        assert!(calendar.iter().all(|(at, item)| model[&at].contains(item)));
        assert_eq!(calendar.iter().count(), model.values().map(Vec::len).sum::<usize>());
    }
}
