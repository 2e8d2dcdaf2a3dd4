//! Inputs: the grammar that they follow, and the ways to draw and mutate them.
//!
//! An input has two forms. The search works on flat words, an [`Input`]. Shrinking and the writing
//! of tests work on a tree, a [`Value`]. A [`Grammar`] converts between them.

mod check;
mod constants;
mod fragment_pool;
mod grammar;
mod integer;
mod lists;
mod mutate;
mod number;
mod parsed;
mod pump;
mod sampler;
#[cfg(test)]
mod tests;
mod value;
mod vary;

pub(crate) use check::{is_drawable, is_whole};
pub use constants::{Constant, Constants};
pub(crate) use fragment_pool::FragmentPool;
pub(crate) use grammar::Node;
pub use grammar::{Grammar, Input, Shape, ShapeId};
pub use integer::{IntKind, IntRange, Integer};
pub use number::FloatRange;
pub(crate) use number::{Domain, Variable, float_of};
pub(crate) use parsed::{NumberList, ParsedInput, replace};
pub(crate) use sampler::{Sampler, Scratch};
pub use value::Value;
