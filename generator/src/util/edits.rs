//! Replaces several parts of a text at once.

use std::ops::Range;

/// Replaces a range of the text.
pub type Edit = (Range<usize>, String);

/// An edit inside an earlier or a wider one is dropped.
pub fn apply_edits(text: &str, mut edits: Vec<Edit>) -> String {
    edits.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    let mut edited = String::new();
    let mut copied = 0;
    for (range, new) in edits {
        if range.start >= copied {
            edited += &text[copied..range.start];
            edited += &new;
            copied = range.end;
        }
    }
    edited + &text[copied..]
}
