//! Bit strings, whose neighbours differ in one bit.

use std::ops::{Deref, DerefMut, Range};

use super::problem::Problem;
use super::random::Random;
use crate::stop::Stop;

/// A string of bits, which reads and changes as a slice of `bool`.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct BitString(Vec<bool>);

/// How some bits stand for a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coding {
    /// Binary, with the highest bit first. From 7 to 8 is then four flips.
    Plain,
    /// Reflected Gray code, in which the next number is always one flip away.
    Gray,
}

impl BitString {
    /// A string in which each bit is as likely to be set as not.
    pub fn random(len: usize, random: &mut Random) -> Self {
        (0..len).map(|_| random.below(2) == 1).collect()
    }

    /// The lowest `len` bits of a number's code. Panics if `len` is above 64.
    pub fn of_number(number: u64, len: usize, coding: Coding) -> Self {
        assert!(len <= 64, "a number has 64 bits at most");
        let code = if coding == Coding::Gray { number ^ number >> 1 } else { number };
        (0..len).rev().map(|bit| code >> bit & 1 == 1).collect()
    }

    /// Decodes a range of the bits as a number. Panics if the range is longer than 64, or past the
    /// end.
    pub fn number(&self, bits: Range<usize>, coding: Coding) -> u64 {
        assert!(bits.len() <= 64, "a number has 64 bits at most");
        let carried = u64::from(coding == Coding::Gray);
        self[bits].iter().fold(0, |number, &bit| number << 1 | u64::from(bit) ^ number & carried)
    }

    /// The indices of the bits that are set.
    pub fn ones(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter(|&at| self[at])
    }

    /// Uniform crossover: each bit comes from the donor half of the time.
    pub fn cross(&mut self, donor: &Self, random: &mut Random) {
        for (own, &other) in self.iter_mut().zip(donor.iter()) {
            *own = if random.below(2) == 1 { other } else { *own };
        }
    }
}

impl Clone for BitString {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    // The derived `clone_from` would allocate for each neighbour.
    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl Deref for BitString {
    type Target = [bool];

    fn deref(&self) -> &[bool] {
        &self.0
    }
}

impl DerefMut for BitString {
    fn deref_mut(&mut self) -> &mut [bool] {
        &mut self.0
    }
}

impl FromIterator<bool> for BitString {
    fn from_iter<I: IntoIterator<Item = bool>>(bits: I) -> Self {
        Self(bits.into_iter().collect())
    }
}

/// The problem of finding the bit string for which a function is least.
pub struct Bits<F> {
    len: usize,
    fitness: F,
}

impl<F: FnMut(&BitString) -> f64> Bits<F> {
    /// The problem over strings of `len` bits.
    pub fn new(len: usize, fitness: F) -> Self {
        Self { len, fitness }
    }
}

/// Implements the moves of a `Problem` over bit strings whose length is `self.len`.
macro_rules! bit_moves {
    () => {
        fn random_solution(&mut self, random: &mut Random) -> BitString {
            BitString::random(self.len, random)
        }

        fn neighbours(&mut self, _: &BitString) -> usize {
            self.len
        }

        fn step(&mut self, bits: &mut BitString, index: usize, _: &mut Random) {
            bits[index] ^= true;
        }

        fn crossover(&mut self, child: &mut BitString, donor: &BitString, random: &mut Random) {
            child.cross(donor, random);
        }

        fn coordinates(&mut self, bits: &BitString) -> Vec<f64> {
            bits.iter().map(|&bit| f64::from(bit)).collect()
        }

        fn place(&mut self, bits: &mut BitString, coordinates: &[f64], _: &mut Random) {
            bits.iter_mut().zip(coordinates).for_each(|(bit, x)| *bit = *x > 0.5);
        }
    };
}
pub(super) use bit_moves;

impl<F: FnMut(&BitString) -> f64> Problem for Bits<F> {
    type Solution = BitString;
    type Fitness = f64;

    bit_moves!();

    fn fitness(&mut self, bits: &BitString) -> Result<f64, Stop> {
        Ok((self.fitness)(bits))
    }
}
