//! Parses the arguments of `#[sbst::instrument(…)]`. Depend on the `sbst` crate, not on this one.
//!
//! The macro parses them to report mistakes as the user's crate compiles, and the generator to act
//! on them. This crate knows the grammar only, and nothing about the item under the attribute.

mod argument;
mod range;
mod size;

pub use argument::{Argument, parse};
pub use range::{End, Range, Value, not_a_range};
pub use size::check_size;

/// This crate's `src` folder, which the generator builds with the macro for each toolchain.
#[cfg(feature = "__embed")]
pub static SOURCES: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");
