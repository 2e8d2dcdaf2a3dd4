//! One edit, and the code around it that a schema repeats.

use std::ops::Range;

use super::LocationId;
use crate::model::{RustVersion, Stable};

/// An index into a list of edits that is sorted by their hosts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EditId(pub usize);

#[derive(Clone, Debug)]
pub struct Edit {
    pub location: LocationId,
    pub kind: Kind,
    pub(super) host: Host,
    pub(super) range: Range<usize>,
    pub(super) text: String,
    /// Whether it is in an `unsafe` block or function.
    pub is_unsafe: bool,
}

/// The code that a [`Schema`](super::Schema) repeats for each edit in it. That of an insertion is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Host {
    pub file: usize,
    pub start: usize,
    pub end: usize,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    Statement,
    /// The `if` after an `else`.
    Else,
    Expression,
    /// The value of a constant, which is repeated wherever that is used.
    Constant,
}

/// From the likeliest to mend a bug to the least likely.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Operator,
    Constant,
    Boundary,
    Call,
    Arithmetic,
    Variable,
    /// A `!` or a `-` before a value that is no condition.
    Negation,
    Deletion,
    Guard,
    Reuse,
}

impl Kind {
    /// What a location's suspiciousness is multiplied by, to decide which edits are tried first.
    pub fn weight(self) -> f64 {
        match self {
            Self::Operator => 3.0,
            Self::Negation | Self::Constant | Self::Boundary => 0.6,
            Self::Call | Self::Arithmetic => 0.5,
            Self::Variable | Self::Deletion => 0.4,
            Self::Guard => 0.3,
            Self::Reuse => 0.2,
        }
    }
}

impl Edit {
    /// Whether a schema cannot have both on at once.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        let (own, others) = (self.host, other.host);
        own == others
            || (own.file == others.file && own.start < others.end && others.start < own.end)
    }

    /// Whether it compiles with the oldest Rust that a package supports, and spells out nothing
    /// that this Rust has a method for.
    pub fn suits(&self, rust: RustVersion) -> bool {
        let recent = [
            (".abs_diff(", Stable::AbsDiff),
            (".div_ceil(", Stable::DivCeil),
            (".floor_char_boundary(", Stable::FloorCharBoundary),
        ];
        let is_spelled_out = self.text.ends_with(".is_char_boundary(at)).unwrap_or(0)");
        recent.into_iter().all(|(call, since)| rust.has(since) || !self.text.contains(call))
            && !(is_spelled_out && rust.has(Stable::FloorCharBoundary))
    }

    /// The bytes that each of its arms adds to a schema.
    pub fn bulk(&self) -> usize {
        self.host.end - self.host.start + self.text.len()
    }
}
