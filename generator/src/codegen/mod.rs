//! Writes the model as Rust: the harness that the search calls, and the tests that people read.

mod apart;
mod grouping;
pub mod harness;
mod literal;
mod names;
pub mod naming;
mod proposals;
pub mod render;
pub mod statements;

pub use names::{Dialect, Names, Needs, essence, numbered, use_lines};
pub use proposals::answers_to;
pub use render::render;
pub use statements::{
    Demands, behaviours, call_lines, call_text, demands, has_doubles, value_text, way_text,
};
