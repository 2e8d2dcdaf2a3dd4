//! Shows an outcome as text, as a web page, as Markdown, as LCOV and as annotations. A report only reads the model.

mod annotations;
mod brief;
mod comparison;
mod exploration;
mod findings;
mod html;
mod json;
mod landscape;
mod lcov;
mod list;
mod markdown;
mod misses;
mod plot;
mod recognise;
mod repair;
mod style;
mod terminal;
mod tests;

pub use annotations::{Annotations, Folders, github_annotations, sarif};
pub use brief::show_summary;
pub use comparison::{comparison_html, comparison_markdown, show_comparison};
pub use html::html;
pub use json::json;
pub use landscape::{landscape_html, show_landscape};
pub use lcov::lcov;
pub use list::show_list;
pub use markdown::markdown;
pub use recognise::is_report;
pub use repair::show_repair;
pub use terminal::{show_check, show_out_of_scope, show_recorded, show_regressions, show_report};
