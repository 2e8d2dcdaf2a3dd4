//! The insertions that make cargo and rustc find the generated files.

use std::path::PathBuf;

use anyhow::{Context, Result};
use toml_edit::{DocumentMut, Item};

use crate::analysis::ModuleEnd;
use crate::project::{TEST_MODULE, TEST_TARGET, Unit};
use crate::util::{self, line_ending};

/// The `[[test]]` table, if the manifest needs one. Published crates turn discovery off.
pub fn test_target(unit: &Unit) -> Result<Option<(PathBuf, String)>> {
    let path = unit.package.manifest_path.as_std_path();
    let old = util::read_text(path)?;
    let manifest: DocumentMut = old.parse().context("cannot parse the manifest")?;
    let stated = manifest
        .get("package")
        .and_then(|package| package.get("autotests"))
        .and_then(Item::as_bool);
    let is_discovered =
        stated.unwrap_or(unit.edition() != "2015" || !manifest.contains_key("test"));
    // Another shard may have added it since cargo was asked.
    let is_declared = old.contains(&format!("tests/{TEST_TARGET}/main.rs"))
        || unit.package.targets.iter().any(|target| target.name == TEST_TARGET);
    if is_discovered || is_declared {
        return Ok(None);
    }
    let table = [
        "[[test]]".into(),
        format!("name = \"{TEST_TARGET}\""),
        format!("path = \"tests/{TEST_TARGET}/main.rs\""),
    ];
    let text = appended(&old, &table);
    let advice =
        || format!("cannot add to the manifest's list of tests; add `{TEST_TARGET}` to it by hand");
    text.parse::<DocumentMut>().with_context(advice)?;
    Ok(Some((path.into(), text)))
}

/// The index that a module declares already. It keeps its folder when the module is renamed.
pub fn declared_index<'t>(text: &'t str, end: ModuleEnd) -> Option<&'t str> {
    let is_index = |path: &&str| path.starts_with(TEST_MODULE) && path.ends_with("/mod.rs");
    match end.is_inline {
        true => text[..end.offset]
            .trim_end()
            .strip_suffix('}')?
            .trim_end()
            .strip_suffix("\");")?
            .rsplit('"')
            .next()
            .filter(is_index),
        false => text
            .lines()
            .filter_map(|line| line.strip_prefix("#[path = \"")?.split('"').next())
            .find(is_index),
    }
}

/// Declares `mod sbst_tests` at the end of a module. `index` is relative to the module's file.
pub fn test_module(text: &mut String, end: ModuleEnd, index: &str) {
    if text.contains(index) {
        return;
    }
    if !end.is_inline {
        let lines =
            ["#[cfg(test)]".into(), format!("#[path = \"{index}\"]"), "mod sbst_tests;".into()];
        *text = appended(text, &lines);
        return;
    }
    // Inside an inline module, `#[path]` starts from a folder that need not exist.
    let ending = line_ending(text);
    let line_start = text[..end.offset].rfind('\n').map_or(0, |at| at + 1);
    let before = &text[line_start..end.offset];
    let (at, indent) =
        if before.trim().is_empty() { (line_start, before) } else { (end.offset, "") };
    let lines = ["#[cfg(test)]", "mod sbst_tests {", &format!("    include!(\"{index}\");"), "}"];
    let lines: String = lines.iter().map(|line| format!("{indent}    {line}{ending}")).collect();
    text.insert_str(at, &format!("{ending}{lines}"));
}

/// The text, a blank line, and the lines.
fn appended(text: &str, lines: &[String]) -> String {
    let ending = line_ending(text);
    let finish = if text.ends_with('\n') { "" } else { "\n" };
    format!("{text}{finish}{ending}{}{ending}", lines.join(ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    const INDEX: &str = "sbst_tests/a/mod.rs";

    fn end(text: &str, is_inline: bool) -> ModuleEnd<'static> {
        let offset = if is_inline { text.rfind('}').unwrap() } else { text.len() };
        ModuleEnd { file: "src/lib.rs".as_ref(), offset, is_inline }
    }

    fn declared(old: &str, is_inline: bool) -> String {
        let mut text = old.to_owned();
        test_module(&mut text, end(old, is_inline), INDEX);
        text
    }

    #[test]
    fn a_file_gets_a_declaration_once_and_in_its_own_line_endings() {
        let text = declared("fn f() {}\r\n", false);
        assert_eq!(
            text,
            "fn f() {}\r\n\r\n#[cfg(test)]\r\n#[path = \"sbst_tests/a/mod.rs\"]\r\nmod sbst_tests;\r\n"
        );
        assert_eq!(declared(&text, false), text);
        assert_eq!(declared_index(&text, end(&text, false)), Some(INDEX));
    }

    #[test]
    fn an_inline_module_includes_its_tests() {
        let text = declared("mod a {\n    fn f() {}\n}\n", true);
        assert_eq!(
            text,
            "mod a {\n    fn f() {}\n\n    #[cfg(test)]\n    mod sbst_tests {\n        include!(\"sbst_tests/a/mod.rs\");\n    }\n}\n"
        );
        assert_eq!(declared_index(&text, end(&text, true)), Some(INDEX));
    }
}
