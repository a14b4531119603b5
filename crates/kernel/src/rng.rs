//! Random numbers that are a function of the seed, the actor, the purpose and the tick.

use rand_chacha::ChaCha8Rng;
use rand_chacha::rand_core::{Rng as _, SeedableRng};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Id, Tick};

/// A ChaCha stream keyed by seed, actor, purpose and tick.
///
/// With the tick in the key there is no position to save, and a new roll for
/// one purpose never shifts the rolls for another.
pub struct Rng(ChaCha8Rng);

impl Rng {
    pub fn new(seed: u64, actor: Id, purpose: &str, tick: Tick) -> Rng {
        let words = [seed, actor.0, xxh3_64(purpose.as_bytes()), tick.0];
        let mut key = [0; 32];
        for (bytes, word) in key.chunks_exact_mut(8).zip(words) {
            bytes.copy_from_slice(&word.to_le_bytes());
        }
        Rng(ChaCha8Rng::from_seed(key))
    }

    /// A uniform number in `0..bound`, with a bias of at most `bound / 2^64`.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.0.next_u64()) * bound as u128) >> 64) as usize
    }

    /// A uniform number in `[0, 1)`.
    pub fn unit(&mut self) -> f64 {
        (self.0.next_u64() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.unit()
    }

    /// Picks one of `choices` at random. Panics if there are none.
    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.below(choices.len())]
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_part_of_the_key_changes_the_stream() {
        let roll = |seed, actor, purpose, tick| {
            Rng::new(seed, Id::root(actor), purpose, Tick(tick)).unit()
        };
        let first = roll(1, 2, "aim", 3);
        assert_eq!(first, roll(1, 2, "aim", 3));
        for other in [roll(9, 2, "aim", 3), roll(1, 9, "aim", 3), roll(1, 2, "loot", 3)] {
            assert_ne!(first, other);
        }
        assert_ne!(first, roll(1, 2, "aim", 9));
    }
}
