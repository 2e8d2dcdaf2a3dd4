//! The colours and the layout that all of the terminal's reports share.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::util::printable;

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const PARTIAL: Style = AnsiColor::Yellow.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const FAINT: Style = Style::new().dimmed();
/// The JSON report has the whole of a longer input.
const LONGEST_INPUT: usize = 160;

pub fn section(
    out: &mut dyn Write,
    title: &str,
    items: impl Iterator<Item = String>,
) -> io::Result<()> {
    let mut items = items.peekable();
    if items.peek().is_some() {
        writeln!(out, "\n{title}:")?;
    }
    items.try_for_each(|item| writeln!(out, "  {item}"))
}

pub fn shortened(text: &str) -> String {
    let start: String = text.chars().take(LONGEST_INPUT).collect();
    printable(&start) + if start.len() < text.len() { "…" } else { "" }
}
