//! Functions to try sbst on. Everything in `tests/sbst_generated/` was written by
//! `sbst generate --all --evaluations 100000`.

pub mod calendar;
mod triangle;

pub use triangle::{Triangle, triangle};

/// Random testing finds the inner branch about once in eight billion tries.
#[cfg_attr(test, sbst::instrument)]
#[expect(clippy::collapsible_if, reason = "the nesting is what the example shows")]
pub fn classify(x: i32, y: i32) -> &'static str {
    if x > 100 {
        if y == x - 50 {
            return "target";
        }
    }
    "other"
}
