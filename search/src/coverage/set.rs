//! Sets of dense ids, as a bit for each.

use std::marker::PhantomData;

use serde::{Deserialize, Serialize};

/// An id that is counted from zero.
pub trait Dense: Copy {
    /// The id as a number.
    fn index(self) -> usize;
}

/// A set of ids.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Set<T>(Vec<u64>, PhantomData<T>);

impl<T: Dense> Set<T> {
    /// Whether the id is in the set.
    #[inline]
    pub fn contains(&self, id: T) -> bool {
        self.0.get(id.index() / 64).is_some_and(|word| word >> (id.index() % 64) & 1 == 1)
    }

    /// Adds an id.
    pub fn insert(&mut self, id: T) {
        self.0.resize(self.0.len().max(id.index() / 64 + 1), 0);
        self.0[id.index() / 64] |= 1 << (id.index() % 64);
    }

    /// Adds each id of another set.
    pub fn absorb(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own |= other);
    }

    pub(crate) fn remove(&mut self, id: T) {
        if let Some(word) = self.0.get_mut(id.index() / 64) {
            *word &= !(1 << (id.index() % 64));
        }
    }
}

impl<T> Default for Set<T> {
    fn default() -> Self {
        Self(Vec::new(), PhantomData)
    }
}

impl<T: Dense> Extend<T> for Set<T> {
    fn extend<I: IntoIterator<Item = T>>(&mut self, ids: I) {
        ids.into_iter().for_each(|id| self.insert(id));
    }
}

impl<T: Dense> FromIterator<T> for Set<T> {
    fn from_iter<I: IntoIterator<Item = T>>(ids: I) -> Self {
        let mut set = Self::default();
        set.extend(ids);
        set
    }
}
