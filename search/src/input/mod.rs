//! Inputs: typed trees, the grammar that they follow, and the ways to draw and vary them.

mod constants;
mod grammar;
mod integer;
mod mutate;
mod sample;
mod value;

pub use constants::{Constant, Constants};
pub(crate) use grammar::Node;
pub use grammar::{Grammar, Shape, ShapeId};
pub use integer::{IntKind, IntRange, Integer};
pub(crate) use sample::Sampler;
pub use value::Value;
