//! Functions whose branches are all reachable, but not by chance. None panics or loops for ever.

pub mod bytes;
pub mod flags;
pub mod numbers;
pub mod states;
pub mod text;
