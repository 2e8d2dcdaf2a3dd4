//! The mutants of a constant table, each with one wrong entry. Only the generator's copy has them.
//!
//! The table itself cannot change, so a mutant acts where the code reads it.

use super::by_type::erased_id;
use super::collection::Receiver;
use super::mutation::store_altered;
use super::{Operand, Site};
use crate::harness::switch;
use crate::mutant::{Change, MOST_ENTRIES};

/// An array or a slice.
pub trait Table {
    /// The type of its entries.
    type Entry;
    /// Its entries.
    fn entries(&self) -> &[Self::Entry];
}

impl<T> Table for [T] {
    type Entry = T;

    fn entries(&self) -> &[T] {
        self
    }
}

impl<T, const N: usize> Table for [T; N] {
    type Entry = T;

    fn entries(&self) -> &[T] {
        self
    }
}

impl<T: Table + ?Sized> Table for &T {
    type Entry = T::Entry;

    fn entries(&self) -> &[T::Entry] {
        T::entries(self)
    }
}

/// `(&Receiver(&constant)).sbst_entries()` finds this method for a [`Table`].
pub trait Known<'a, T> {
    /// The table's entries.
    fn sbst_entries(&self) -> &'a [T];
}

/// The fallback for any other type.
pub trait Unknown {
    /// No entries, and so no mutants.
    fn sbst_entries(&self) -> &'static [()] {
        &[]
    }
}

impl<'a, T: Table + ?Sized> Known<'a, T::Entry> for Receiver<'a, T> {
    fn sbst_entries(&self) -> &'a [T::Entry] {
        self.0.entries()
    }
}

impl<T: ?Sized> Unknown for &Receiver<'_, T> {}

/// An entry that a mutant replaces by another of the same table.
pub struct Replacement {
    wrong: usize,
    stand_in: usize,
}

impl Site {
    /// An index into a table, or that of the entry which a mutant has in that place.
    #[inline]
    pub fn index_into<T, I>(&'static self, entries: &[T], index: I) -> I {
        let is_a_position = erased_id::<I>() == erased_id::<usize>();
        if switch::is_set() && is_a_position && self.picks_an_index(entries, Operand::of(&index)) {
            return self.altered();
        }
        index
    }

    /// What a mutant replaces, in a table that is read from its start.
    #[inline]
    pub fn replacement<T>(&'static self, entries: &[T]) -> Option<Replacement> {
        switch::is_set().then(|| self.pick_entry(entries, |_| Some(0.0)))?
    }

    /// Whether a mutant's table has lost the entry that equals `key`.
    #[inline]
    pub fn lacks<T, K: ?Sized>(&'static self, entries: &[T], key: &K) -> bool {
        let gap =
            |at: usize| Some(Operand::of(&entries[at]).difference(Operand::of(key))?.to_f64());
        switch::is_set() && self.pick_entry(entries, gap).is_some()
    }

    #[cold]
    fn picks_an_index<T>(&self, entries: &[T], index: Operand) -> bool {
        let gap = |at: usize| Some(index.difference(Operand::Unsigned(at as u128))?.to_f64());
        self.pick_entry(entries, gap).map(|it| store_altered(it.stand_in as u128)).is_some()
    }

    /// `gap` says how far the code is from reading an entry.
    #[cold]
    fn pick_entry<T>(
        &self,
        entries: &[T],
        gap: impl Fn(usize) -> Option<f64>,
    ) -> Option<Replacement> {
        (entries.len() <= MOST_ENTRIES && self.is_concerned()).then_some(())?;
        (0..entries.len()).find_map(|wrong| {
            let differs = |at: &usize| {
                let gap = Operand::of(&entries[wrong]).difference(Operand::of(&entries[*at]));
                gap.is_none_or(|gap| gap.to_f64() != 0.0)
            };
            let stand_in = (wrong + 1..entries.len()).chain(0..wrong).find(differs)?;
            self.applies(Change::Entry(wrong as u8), gap(wrong)? as f32)
                .then_some(Replacement { wrong, stand_in })
        })
    }
}

/// The `items` of a table after a replacement, whose stand-in comes from the `same` items again.
pub fn replaced<I: IntoIterator>(
    replacement: Option<Replacement>,
    items: I,
    same: I,
) -> impl Iterator<Item = I::Item> {
    let mut pending =
        replacement.and_then(|it| Some((it.wrong, same.into_iter().nth(it.stand_in)?)));
    items.into_iter().enumerate().map(move |(at, item)| {
        pending.take_if(|(wrong, _)| *wrong == at).map_or(item, |(_, stand_in)| stand_in)
    })
}
