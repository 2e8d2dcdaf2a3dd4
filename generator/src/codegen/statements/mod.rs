//! Writes one test case as statements: its arguments, its call and its assertions.

pub mod arguments;
mod assertions;
mod behaviour;
pub mod body;
pub mod expected;
mod inference;
mod loops;
mod replay;
mod scenario;
pub mod table;
pub mod width;

pub use arguments::{Borrowed, value_text, way_text};
pub use assertions::COLLECT;
pub use behaviour::behaviours;
pub use body::{Demands, call_lines, call_text, demands, has_doubles};
