//! A timing wheel for the near future, and a sorted map for the rest.

use std::collections::BTreeMap;

use crate::Tick;

/// Nine minutes at 30 Hz, which covers a typical hop.
const SLOTS: u64 = 1 << 14;
const WORDS: usize = SLOTS as usize / 64;

pub(crate) struct Calendar<T> {
    /// The wheel holds ticks in `base..base + SLOTS`.
    base: Tick,
    wheel: Vec<Vec<T>>,
    occupied: [u64; WORDS],
    far: BTreeMap<Tick, Vec<T>>,
    next: Tick,
}

impl<T> Calendar<T> {
    pub fn starting_at(base: Tick) -> Self {
        let wheel = (0..SLOTS).map(|_| Vec::new()).collect();
        Calendar { base, wheel, occupied: [0; WORDS], far: BTreeMap::new(), next: Tick::NEVER }
    }

    #[inline]
    pub fn insert(&mut self, at: Tick, item: T) {
        assert!(at >= self.base, "something is due at tick {at}, which has passed");
        self.next = self.next.min(at);
        if at.0 - self.base.0 < SLOTS {
            let slot = (at.0 % SLOTS) as usize;
            self.occupied[slot / 64] |= 1 << (slot % 64);
            self.wheel[slot].push(item);
        } else {
            self.far.entry(at).or_default().push(item);
        }
    }

    /// [`Tick::NEVER`] when empty.
    pub fn next_due(&self) -> Tick {
        self.next
    }

    /// Removes all that is due at [`Self::next_due`], in no particular order.
    pub fn take_next(&mut self) -> Vec<T> {
        self.base = self.next;
        let slot = (self.base.0 % SLOTS) as usize;
        self.occupied[slot / 64] &= !(1 << (slot % 64));
        let mut due = std::mem::take(&mut self.wheel[slot]);
        if let Some(entry) = self.far.first_entry().filter(|entry| *entry.key() == self.base) {
            due.append(&mut entry.remove());
        }
        self.find_next();
        due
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

    pub fn retain(&mut self, keep: impl Fn(&T) -> bool + Copy) {
        for (slot, items) in self.wheel.iter_mut().enumerate() {
            items.retain(keep);
            self.occupied[slot / 64] &= !(u64::from(items.is_empty()) << (slot % 64));
        }
        self.far.values_mut().for_each(|items| items.retain(keep));
        self.far.retain(|_, items| !items.is_empty());
        self.find_next();
    }

    pub fn iter(&self) -> impl Iterator<Item = (Tick, &T)> {
        let near = self.wheel.iter().enumerate().map(|(slot, items)| (self.tick_of(slot), items));
        near.chain(self.far.iter().map(|(at, items)| (*at, items)))
            .flat_map(|(at, items)| items.iter().map(move |item| (at, item)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Dice, Id};

    #[test]
    fn agrees_with_a_sorted_map() {
        let mut dice = Dice::new(1, Id::root(0), "test", Tick(0));
        let mut calendar = Calendar::starting_at(Tick(5));
        let mut model: BTreeMap<Tick, Vec<u32>> = BTreeMap::new();
        let mut now = Tick(5);
        for item in 0..20_000 {
            let delay = match dice.below(3) {
                0 => SLOTS - 2 + dice.below(4) as u64,
                1 => 1 + dice.below(70) as u64,
                _ => 1 + dice.below(100_000) as u64,
            };
            calendar.insert(now.after(delay), item);
            model.entry(now.after(delay)).or_default().push(item);
            while dice.below(2) == 0
                && let Some((at, expected)) = model.pop_first()
            {
                assert_eq!(calendar.next_due(), at);
                let mut due = calendar.take_next();
                due.sort_unstable();
                assert_eq!(due, expected);
                now = at;
            }
        }
        assert!(calendar.iter().all(|(at, item)| model[&at].contains(item)));
        assert_eq!(calendar.iter().count(), model.values().map(Vec::len).sum::<usize>());
    }
}
