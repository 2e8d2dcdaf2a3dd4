//! The files that declare the generated ones, and the names of those.

use heck::ToSnakeCase;

use crate::catalogue::ItemPath;
use crate::util::line_ending;

fn declared(line: &str) -> Option<&str> {
    line.strip_prefix("mod ")?.split("//").next()?.trim_end().strip_suffix(';')
}

pub fn modules(index: &str) -> impl Iterator<Item = &str> {
    index.lines().filter_map(declared)
}

/// An index with a `mod` line for each of `modules`. Lines that are there stay, unless `is_gone`.
pub fn with_modules(old: &str, modules: &[&str], is_gone: impl Fn(&str) -> bool) -> String {
    let mut lines: Vec<String> = old.lines().map(String::from).collect();
    lines
        .retain(|line| declared(line).is_none_or(|name| modules.contains(&name) || !is_gone(name)));
    for module in modules {
        if !lines.iter().any(|line| declared(line) == Some(module)) {
            let later =
                lines.iter().position(|line| declared(line).is_some_and(|name| name > *module));
            lines.insert(later.unwrap_or(lines.len()), format!("mod {module};"));
        }
    }
    lines.into_iter().map(|line| line + line_ending(old)).collect()
}

/// A name that suits a module and a file on any system. rustc finds only ASCII ones by itself.
pub fn file_name(label: &str) -> String {
    let ascii = |c: char| if c.is_ascii() { c.to_string() } else { format!("u{:x}", u32::from(c)) };
    let name: String = label
        .to_snake_case()
        .chars()
        .flat_map(|c| ascii(c).into_bytes())
        .take(80)
        .map(char::from)
        .collect();
    let name = name.trim_end_matches('_');
    let is_taken = ["main", "std", "core"].contains(&name) || ItemPath::identifier(name) != name;
    match name {
        _ if !name.starts_with(|first: char| first.is_ascii_alphabetic()) => format!("fn_{name}"),
        _ if is_taken => format!("{name}_fn"),
        _ => name.to_owned(),
    }
}

#[test]
fn an_index_keeps_what_the_user_added() {
    let old = "//! Tests.\n\nmod b;\nmod gone;\nfn helper() {}\n";
    assert_eq!(
        with_modules(old, &["a", "b"], |name| name == "gone"),
        "//! Tests.\n\nmod a;\nmod b;\nfn helper() {}\n"
    );
}
