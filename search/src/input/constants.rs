//! Values worth trying: the literals in the source, and the operands seen at run time.

use serde::{Deserialize, Serialize};

use super::Integer;
use crate::comparison::{Log, Operands};

/// Of each kind. A new one then pushes out the oldest.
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
    /// Adds both operands of a comparison.
    pub(crate) fn harvest(&mut self, log: &Log, operands: &Operands) {
        let sequence = |range| {
            Constant::Sequence(log.items(range).iter().map(|&word| (word as i128).into()).collect())
        };
        let constants = match *operands {
            Operands::Integers(left, right) => {
                vec![Constant::Integer(left.into()), Constant::Integer(right.into())]
            }
            Operands::Floats(left, right) => vec![Constant::Float(left), Constant::Float(right)],
            // The left one is mostly the input itself.
            Operands::Sequences(_, ref right) => vec![sequence(right)],
        };
        constants.into_iter().for_each(|constant| self.insert(constant));
    }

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
