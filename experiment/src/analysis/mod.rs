//! From runs to figures. Solvers and instances are indexed as in the manifest.

mod cell;
mod comparison;
mod curves;
#[cfg(test)]
mod tests;

pub use cell::Cell;
pub use comparison::{Analysis, Pair};
pub use curves::Curve;
