//! Shows how two versions differ: on the terminal, as a web page and as Markdown.

mod html;
mod markdown;
mod terminal;
mod wording;

pub use html::comparison_html;
pub use markdown::comparison_markdown;
pub use terminal::show_comparison;
