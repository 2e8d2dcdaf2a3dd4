//! An input as a tree, the form in which it is shrunk and written into a test.

use serde::{Deserialize, Serialize};

/// A tree that follows a [`Shape`](super::Shape). No two nodes alias, so whatever is built from the
/// tree passes the borrow checker.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Value {
    /// An integer, a `bool` or a `char`, as an ordinal of its [`IntRange`](super::IntRange).
    Int(u128),
    /// A float of either width.
    Float(f64),
    /// The items of a list, or the fields of a record.
    List(Vec<Value>),
    /// The index of a variant, and its contents.
    Variant(usize, Box<Value>),
}

impl Value {
    /// The items of a list, or the fields of a record. Empty for any other value.
    pub fn items(&self) -> &[Value] {
        match self {
            Self::List(items) => items,
            _ => &[],
        }
    }

    /// The ordinal of an integer. Zero for any other value.
    pub fn ordinal(&self) -> u128 {
        match self {
            Self::Int(ordinal) => *ordinal,
            _ => 0,
        }
    }

    /// The number of nodes in the tree.
    pub fn size(&self) -> usize {
        match self {
            Self::Variant(_, contents) => 1 + contents.size(),
            _ => 1 + self.items().iter().map(Self::size).sum::<usize>(),
        }
    }

    /// The way to a `part`, which is a reference into this very value.
    pub fn path_to(&self, part: &Self) -> Option<Vec<usize>> {
        let inside = match self {
            _ if std::ptr::eq(self, part) => return Some(Vec::new()),
            Self::Variant(_, contents) => std::slice::from_ref(&**contents),
            _ => self.items(),
        };
        let mut each = inside.iter().enumerate();
        each.find_map(|(at, inner)| Some([vec![at], inner.path_to(part)?].concat()))
    }

    /// A copy with something else at the end of a [path](Self::path_to).
    pub fn with(&self, path: &[usize], part: Self) -> Self {
        let mut changed = self.clone();
        *changed.at_mut(path) = part;
        changed
    }

    pub(crate) fn items_mut(&mut self) -> &mut Vec<Value> {
        let Self::List(items) = self else { unreachable!("a list or a record was expected") };
        items
    }

    pub(crate) fn at(&self, path: &[usize]) -> &Self {
        path.iter().fold(self, |value, &index| match value {
            Self::Variant(_, contents) => contents,
            _ => &value.items()[index],
        })
    }

    pub(crate) fn at_mut(&mut self, path: &[usize]) -> &mut Self {
        path.iter().fold(self, |value, &index| match value {
            Self::Variant(_, contents) => contents,
            _ => &mut value.items_mut()[index],
        })
    }
}

/// Floats are equal if their bits are, so NaN equals itself and `-0.0` is not `0.0`.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => a == b,
            (Self::Float(a), Self::Float(b)) => a.to_bits() == b.to_bits(),
            (Self::List(a), Self::List(b)) => a == b,
            (Self::Variant(i, a), Self::Variant(j, b)) => i == j && a == b,
            _ => false,
        }
    }
}
