//! Inputs: the grammar that they follow, and the ways to draw and vary them.

mod constants;
mod grammar;
mod integer;
mod lists;
mod mutate;
mod number;
mod sample;
mod specimen;
mod value;

pub use constants::{Constant, Constants};
pub(crate) use grammar::Node;
pub use grammar::{Grammar, Shape, ShapeId};
pub use integer::{IntKind, IntRange, Integer};
pub use number::FloatRange;
pub(crate) use number::{Domain, Variable, float_of};
pub(crate) use sample::{Sampler, Scratch};
pub(crate) use specimen::{Part, Row, Specimen, replace};
pub use value::Value;

/// An input as [flat words](Grammar::encode). The search works on these, so that a copy is one
/// `memcpy` and the harness reads them as they are.
pub type Input = Vec<u128>;
