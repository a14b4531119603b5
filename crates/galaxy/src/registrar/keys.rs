//! The idempotency keys whose commands are settled. There is no limit to their number.
//!
//! The keys are sealed in batches that never change, so that a checkpoint shares the batches
//! instead of copying them.

use std::collections::BTreeMap;
use std::sync::Arc;

use orrery_kernel::Tick;
use orrery_model::{CommandResult, Turn};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

const KEYS_LAST_S: u64 = 86_400;
const BATCH_KEYS: usize = 32_768;

/// A key is kept as its hash, which takes the same room for any length.
type KeyHash = [u64; 2];

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct UsedKeys {
    #[serde(serialize_with = "orrery_kernel::codec::pairs_in_json")]
    newest: BTreeMap<KeyHash, KeyUse>,
    /// The sealed batches, oldest first.
    batches: Vec<Arc<KeyBatch>>,
}

#[derive(Serialize, Deserialize)]
struct KeyBatch {
    /// When all of the batch's keys have lapsed.
    lapses: KeyTime,
    /// The keys' uses, sorted by hash.
    uses: Vec<(KeyHash, KeyUse)>,
}

/// What an idempotency key was used for, and the result that a repeat gets.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct KeyUse {
    pub fingerprint: u64,
    #[serde(rename = "verdict")]
    pub command_result: CommandResult,
    pub lapses: KeyTime,
}

/// A point in time by two clocks. A key lapses only when both say so: the galaxy's clock runs fast
/// at a high speed, and the wall clock runs on in a pause or an outage, or is stepped.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct KeyTime {
    served: Tick,
    unix_s: u64,
}

impl KeyTime {
    pub fn now(unix_ms: u64, turn: &Turn) -> KeyTime {
        KeyTime { served: turn.chart().downtime.served_ticks(turn.now()), unix_s: unix_ms / 1000 }
    }

    /// When a key lapses that is used at this time.
    pub fn lapse(self, turn: &Turn) -> KeyTime {
        let served = turn.tick_rate().later(self.served, KEYS_LAST_S as f64);
        KeyTime { served, unix_s: self.unix_s + KEYS_LAST_S }
    }

    fn has_come(self, now: KeyTime) -> bool {
        self.served <= now.served && self.unix_s <= now.unix_s
    }

    fn max(self, other: KeyTime) -> KeyTime {
        KeyTime { served: self.served.max(other.served), unix_s: self.unix_s.max(other.unix_s) }
    }
}

fn hash(key: &str) -> KeyHash {
    let hash = xxh3_128(key.as_bytes());
    [(hash >> 64) as u64, hash as u64]
}

impl UsedKeys {
    pub fn get(&self, key: &str, now: KeyTime) -> Option<KeyUse> {
        let hash = hash(key);
        let in_batch = |batch: &Arc<KeyBatch>| {
            let place = batch.uses.binary_search_by_key(&hash, |(hash, _)| *hash).ok()?;
            Some(batch.uses[place].1.clone())
        };
        let latest = self.newest.get(&hash).cloned();
        let latest = latest.or_else(|| self.batches.iter().rev().find_map(in_batch));
        latest.filter(|used| !used.lapses.has_come(now))
    }

    pub fn insert(&mut self, key: &str, used: KeyUse, now: KeyTime) {
        self.batches.retain(|batch| !batch.lapses.has_come(now));
        self.newest.insert(hash(key), used);
        if self.newest.len() == BATCH_KEYS {
            let mut uses = Vec::from_iter(std::mem::take(&mut self.newest));
            uses.retain(|(_, used)| !used.lapses.has_come(now));
            let lapses = uses.iter().map(|(_, used)| used.lapses).fold(now, KeyTime::max);
            self.batches.push(Arc::new(KeyBatch { lapses, uses }));
        }
    }
}

#[cfg(test)]
mod tests {
    use orrery_model::CommandOutput;

    use super::*;

    fn at(served: u64, unix_s: u64) -> KeyTime {
        KeyTime { served: Tick(served), unix_s }
    }

    #[test]
    fn keys_do_not_run_out_and_lapse_only_when_both_clocks_say_so() {
        let mut keys = UsedKeys::default();
        let used = |fingerprint, lapses| KeyUse {
            fingerprint,
            command_result: Ok(CommandOutput::Done),
            lapses,
        };
        for number in 0..110_000 {
            keys.insert(&number.to_string(), used(number, at(100, 100)), at(0, 0));
        }
        for number in [0, 50_000, 109_999] {
            let fingerprint = |now| keys.get(&number.to_string(), now).map(|it| it.fingerprint);
            assert_eq!(fingerprint(at(99, 9999)), Some(number), "in an outage, or after a step");
            assert_eq!(fingerprint(at(9999, 99)), Some(number), "at a high speed");
            assert_eq!(fingerprint(at(100, 100)), None);
        }
        keys.insert("0", used(7, at(200, 200)), at(100, 100));
        assert_eq!(keys.get("0", at(100, 100)).unwrap().fingerprint, 7);
        assert!(keys.batches.is_empty(), "lapsed keys take no room");
    }
}
