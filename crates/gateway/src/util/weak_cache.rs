//! A cache for what many clients follow, so that it is made only once.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use crate::util::lock;

/// Keeps one value for each key, for as long as anyone else holds that value.
pub(crate) struct WeakCache<K, T>(Mutex<HashMap<K, Weak<T>>>);

impl<K, T> Default for WeakCache<K, T> {
    fn default() -> Self {
        WeakCache(Default::default())
    }
}

impl<K: std::hash::Hash + Eq, T> WeakCache<K, T> {
    pub fn get_or(&self, key: K, make: impl FnOnce() -> T) -> Arc<T> {
        let mut all = lock(&self.0);
        if let Some(existing) = all.get(&key).and_then(Weak::upgrade) {
            return existing;
        }
        if all.len() == all.capacity() {
            all.retain(|_, value| value.strong_count() > 0);
        }
        let made = Arc::new(make());
        all.insert(key, Arc::downgrade(&made));
        made
    }

    /// Forgets every value. Whoever asks next gets a new one, even while the old one is still held.
    pub fn clear(&self) {
        lock(&self.0).clear();
    }
}
