//! Ways to make one comparison come out differently, by looking at its operands.
//!
//! A distance only says how far an input is. The operands also say in which direction, and often
//! what the input should have held.

mod bits;
mod copy;
mod lattice;
mod linear;
mod repair;
mod secant;
mod solve;
mod solver;
#[cfg(test)]
mod tests;

pub(crate) use solve::solve;
