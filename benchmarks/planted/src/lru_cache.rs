//! A small cache that forgets the entry used least recently.

/// Maps keys to values, up to a fixed number of entries.
#[derive(Clone, Debug)]
pub struct LruCache {
    /// The entry used most recently comes last.
    entries: Vec<(u32, i64)>,
    capacity: usize,
}

impl LruCache {
    /// Creates a cache for `capacity` entries, and for at least one.
    pub fn new(capacity: usize) -> Self {
        Self { entries: Vec::new(), capacity: capacity.max(1) }
    }

    /// Returns the value under `key`.
    pub fn get(&mut self, key: u32) -> Option<i64> {
        let index = self.touch(key)?;
        Some(self.entries[index].1)
    }

    /// Stores a value, and returns the key that had to make room for it, if any.
    pub fn put(&mut self, key: u32, value: i64) -> Option<u32> {
        if let Some(index) = self.touch(key) {
            self.entries[index].1 = value;
            return None;
        }
        self.entries.push((key, value));
        (self.entries.len() > self.capacity).then(|| self.entries.remove(0).0)
    }

    fn position(&self, key: u32) -> Option<usize> {
        self.entries.iter().position(|entry| entry.0 == key)
    }

    fn touch(&mut self, key: u32) -> Option<usize> {
        let index = self.position(key)?;
        self.entries[index..].rotate_left(1);
        Some(self.entries.len() - 1)
    }
}
