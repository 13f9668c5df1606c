//! A map that stays within a number of bytes by dropping what was used longest ago.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// What an entry costs by itself, so that empty ones are bounded too.
const OVERHEAD: usize = 1024;

pub(super) struct Cache<K, V>(Mutex<Contents<K, V>>);

struct Contents<K, V> {
    entries: HashMap<K, Entry<V>>,
    by_use: BTreeMap<u64, K>,
    bytes: usize,
    capacity: usize,
}

struct Entry<V> {
    value: V,
    bytes: usize,
    used: u64,
}

impl<K: Clone + Eq + Hash, V: Clone> Cache<K, V> {
    pub(super) fn new(capacity: usize) -> Self {
        let (entries, by_use) = Default::default();
        Self(Mutex::new(Contents {
            entries,
            by_use,
            bytes: 0,
            capacity,
        }))
    }

    pub(super) fn get(&self, key: &K) -> Option<V> {
        self.contents().touch(key)
    }

    /// The value of `key`, which is made if there is none.
    pub(super) fn get_or_default(&self, key: &K) -> V
    where
        V: Default,
    {
        let mut contents = self.contents();
        contents.touch(key).unwrap_or_else(|| {
            let value = V::default();
            contents.insert(key.clone(), value.clone(), 0);
            value
        })
    }

    /// The newest entry stays however large it is, since its user has it in memory anyway.
    pub(super) fn insert(&self, key: K, value: V, bytes: usize) {
        self.contents().insert(key, value, bytes);
    }

    /// Notes that the value of `key`, if there still is one, now takes `bytes`.
    pub(super) fn resize(&self, key: &K, bytes: usize) {
        let mut contents = self.contents();
        if let Some(entry) = contents.remove(key) {
            contents.insert(key.clone(), entry.value, bytes);
        }
    }

    pub(super) fn remove_if(&self, is_unwanted: impl Fn(&K) -> bool) {
        let mut contents = self.contents();
        let unwanted = contents.entries.keys().filter(|key| is_unwanted(key));
        for key in Vec::from_iter(unwanted.cloned()) {
            contents.remove(&key);
        }
    }

    fn contents(&self) -> MutexGuard<'_, Contents<K, V>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Contents<K, V> {
    fn touch(&mut self, key: &K) -> Option<V> {
        let now = self.now();
        let entry = self.entries.get_mut(key)?;
        let key = self
            .by_use
            .remove(&std::mem::replace(&mut entry.used, now))?;
        self.by_use.insert(now, key);
        Some(entry.value.clone())
    }

    fn insert(&mut self, key: K, value: V, bytes: usize) {
        self.remove(&key);
        self.bytes += bytes + OVERHEAD;
        while self.bytes > self.capacity
            && let Some((_, oldest)) = self.by_use.pop_first()
        {
            self.remove(&oldest);
        }
        let used = self.now();
        self.by_use.insert(used, key.clone());
        self.entries.insert(key, Entry { value, bytes, used });
    }

    fn remove(&mut self, key: &K) -> Option<Entry<V>> {
        let entry = self.entries.remove(key)?;
        self.by_use.remove(&entry.used);
        self.bytes -= entry.bytes + OVERHEAD;
        Some(entry)
    }

    fn now(&self) -> u64 {
        self.by_use.last_key_value().map_or(0, |(used, _)| used + 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_was_used_longest_ago_goes_first() {
        let cache = Cache::new(3 * OVERHEAD + 10);
        "abc".chars().for_each(|key| cache.insert(key, (), 1));
        let kept =
            |keys: &str| String::from_iter(keys.chars().filter(|key| cache.get(key).is_some()));
        assert_eq!(kept("a"), "a");
        cache.insert('d', (), 1);
        assert_eq!(kept("abcd"), "acd");
        cache.resize(&'c', 10 * OVERHEAD);
        assert_eq!(kept("abcd"), "c");
    }
}
