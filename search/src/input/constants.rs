//! Values worth trying: the literals in the source, and the operands seen at run time.

use serde::{Deserialize, Serialize};

use super::integer::Integer;

/// How many constants of each kind are kept. A further one pushes out the oldest.
const CAPACITY: usize = 256;

/// A literal or an operand.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    /// An integer, a byte or a character.
    Integer(Integer),
    /// A float.
    Float(f64),
    /// The characters of a string, or the elements of a slice.
    Sequence(Vec<Integer>),
}

impl From<&str> for Constant {
    fn from(text: &str) -> Self {
        Self::Sequence(text.chars().map(|c| u128::from(c).into()).collect())
    }
}

/// A bounded set of constants, oldest first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Constants {
    pub(crate) integers: Vec<Integer>,
    pub(crate) floats: Vec<f64>,
    pub(crate) sequences: Vec<Vec<Integer>>,
}

impl Constants {
    pub(crate) fn absorb(&mut self, other: Self) {
        let numbers = other
            .integers
            .into_iter()
            .map(Constant::Integer)
            .chain(other.floats.into_iter().map(Constant::Float));
        numbers
            .chain(other.sequences.into_iter().map(Constant::Sequence))
            .for_each(|constant| self.insert(constant));
    }

    pub(crate) fn insert(&mut self, constant: Constant) {
        fn keep<T: PartialEq>(list: &mut Vec<T>, item: T) {
            if !list.contains(&item) {
                list.drain(..(list.len() + 1).saturating_sub(CAPACITY));
                list.push(item);
            }
        }
        match constant {
            Constant::Integer(n) => keep(&mut self.integers, n),
            Constant::Float(x) if !x.is_nan() => keep(&mut self.floats, x),
            Constant::Sequence(items) if !items.is_empty() => keep(&mut self.sequences, items),
            _ => {}
        }
    }
}

impl FromIterator<Constant> for Constants {
    fn from_iter<I: IntoIterator<Item = Constant>>(constants: I) -> Self {
        let mut set = Self::default();
        constants.into_iter().for_each(|constant| set.insert(constant));
        set
    }
}
