//! Adds tests to a file that has some, and changes no line that is there.

use crate::analysis::Outline;
use crate::util::line_ending;

pub const ALLOW_DEPRECATED: &str = "#![allow(deprecated)]\n";

pub fn appended(old: &str, imports: &str, items: &str, is_deprecated: bool) -> String {
    let outline = Outline::of(old).unwrap_or_default();
    let own = |text: &str| text.replace('\n', line_ending(old));
    let mut text = old.to_owned()
        + &own(&format!("{}\n{}\n", if old.ends_with('\n') { "" } else { "\n" }, items.trim()));
    let after_imports = outline
        .imports
        .last()
        .and_then(|last| Some(last.extent.end + old[last.extent.end..].find('\n')? + 1));
    match after_imports {
        _ if imports.trim().is_empty() => {}
        Some(at) => text.insert_str(at, &own(imports)),
        None if outline.start == old.len() => {
            text.insert_str(old.len(), &own(&format!("\n{imports}")))
        }
        None => text.insert_str(outline.start, &own(&format!("{imports}\n"))),
    }
    if is_deprecated && !old.contains(ALLOW_DEPRECATED.trim()) {
        text.insert_str(outline.start, &own(&format!("{ALLOW_DEPRECATED}\n")));
    }
    text
}

#[test]
fn the_file_keeps_its_line_endings_and_every_line() {
    let old = "// Mine.\r\n\r\nuse a::B; // why\r\n\r\nfn t() {}";
    assert_eq!(
        appended(old, "use a::C;\n", "\nfn u() {}\n", false),
        "// Mine.\r\n\r\nuse a::B; // why\r\nuse a::C;\r\n\r\nfn t() {}\r\n\r\nfn u() {}\r\n"
    );
}
