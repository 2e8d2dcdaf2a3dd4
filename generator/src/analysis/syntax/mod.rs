//! Reads Rust text as tokens and as items.

mod cfg;
mod flat;
mod lexer;
mod outline;

pub use cfg::{Cfg, systems_that_agree};
pub use flat::{Token, tokens};
pub use lexer::{depends_on_test, has_word, is, is_any, lex};
pub use outline::{
    Import, Leaf, Namespace, Outline, TestItem, extent, start_with_comments, statements_in,
};
