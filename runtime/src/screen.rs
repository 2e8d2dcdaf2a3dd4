//! The data of a screen, which crosses between the library and the generator as [`abi`](crate::abi)
//! does.
//!
//! Nearly every input of a long search adds nothing. A *screen* runs a batch of inputs with no trace,
//! and ends at the first one that does better at some site than the search has done so far.

use std::sync::atomic::{AtomicBool, AtomicU64};

use crate::abi::Reply;

/// The best that the search has done at one site.
#[repr(C)]
pub struct Best {
    /// The site's number within the library.
    pub site: u32,
    /// A run does better if the site comes out false, or true, more often than this.
    pub counts: [u32; 2],
    /// A run does better if it measures a lower distance. This is the whole part of that.
    pub whole: u128,
    /// The bits of the rest of that distance, as an `f64`.
    pub rest: u64,
}

/// The inputs of a screen. Their words are the input of its [`Call`](crate::abi::Call).
#[repr(C)]
pub struct Batch<'a> {
    /// How many words each input has.
    pub lens: *const u32,
    /// How many inputs there are.
    pub len: usize,
    /// Ends the screen before the next input.
    pub stop: &'a AtomicBool,
    /// Counts the inputs as they start.
    pub calls: &'a AtomicU64,
    /// Says where the running input is among the words, as [`span`] does.
    pub running: &'a AtomicU64,
}

/// How a screen ended.
#[repr(C)]
pub struct Screened {
    /// How many of the first inputs did no better than the search has, and had no trouble.
    pub len: usize,
    /// The steps of those inputs.
    pub steps: u64,
    /// How the last input that ran has ended.
    pub last: Reply,
}

/// A range of words, packed so that it can be stored at once.
#[inline]
pub fn span(start: usize, len: usize) -> u64 {
    (start as u64) << 32 | len as u64
}

/// The range that a [`span`] stands for.
pub fn range(span: u64) -> std::ops::Range<usize> {
    let start = (span >> 32) as usize;
    start..start + span as u32 as usize
}
