//! The signal that ends a search.

/// The search must end: it is done, out of budget or interrupted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stop;
