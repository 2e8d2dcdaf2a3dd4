//! The files that declare the generated ones, and the names of those.

use heck::ToSnakeCase;

use crate::model::ItemPath;
use crate::util::line_ending;

fn declared(line: &str) -> Option<&str> {
    let code = line.split("//").next()?.trim_end();
    let (before, name) = code.strip_suffix(';')?.rsplit_once("mod ")?;
    (before.is_empty() || before.starts_with("pub") || before.starts_with("#[")).then_some(name)
}

/// Whether a line is a declaration as sbst writes them.
fn is_bare(line: &str) -> bool {
    declared(line).is_some_and(|name| line == format!("mod {name};"))
}

/// Whether an index has no code but such declarations, so that nothing depends on a module's name.
pub fn is_plain(index: &str) -> bool {
    let is_inert =
        |line: &str| line.is_empty() || line.starts_with("//") || line.starts_with("extern crate");
    index.lines().all(|line| is_bare(line) || is_inert(line))
}

/// The first line of the attributes and the doc comments of the declaration on line `at`.
fn first_line(lines: &[String], at: usize) -> usize {
    let belongs = |start: &usize| {
        let item = syn::parse_str::<syn::ItemMod>(&lines[*start..=at].join("\n"));
        ["#[", "///"].iter().any(|opening| lines[*start].starts_with(opening)) && item.is_ok()
    };
    let above = (0..at).rev().take_while(|&line| declared(&lines[line]).is_none());
    above.filter(belongs).last().unwrap_or(at)
}

pub fn modules(index: &str) -> impl Iterator<Item = &str> {
    index.lines().filter_map(declared)
}

/// An index with a `mod` line for each of `modules`. Lines that are there stay, unless `is_gone`;
/// one of those that someone has added to is commented out.
pub fn with_modules(old: &str, modules: &[&str], is_gone: impl Fn(&str) -> bool) -> String {
    let mut lines: Vec<String> = old.lines().map(String::from).collect();
    for at in (0..lines.len()).rev() {
        if declared(&lines[at]).is_some_and(|name| !modules.contains(&name) && is_gone(name)) {
            match first_line(&lines, at) {
                first if first == at && is_bare(&lines[at]) => drop(lines.remove(at)),
                first => lines[first..=at].iter_mut().for_each(|line| line.insert_str(0, "// ")),
            }
        }
    }
    for module in modules {
        if !lines.iter().any(|line| declared(line) == Some(module)) {
            let later =
                lines.iter().position(|line| declared(line).is_some_and(|name| name > *module));
            let at = later.map_or(lines.len(), |at| first_line(&lines, at));
            lines.insert(at, format!("mod {module};"));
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
    let old = "#[cfg(unix)]\npub mod b;\n#[cfg(\n    unix\n)]\nmod gone; // why\nmod z;\n";
    assert_eq!(
        with_modules(old, &["a", "b"], |name| name == "gone"),
        "mod a;\n#[cfg(unix)]\npub mod b;\n// #[cfg(\n//     unix\n// )]\n// mod gone; // why\nmod z;\n"
    );
}
