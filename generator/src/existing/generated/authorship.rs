//! Tells what sbst wrote in a generated file from what a person did.
//!
//! The header lists a fingerprint for each test, helper, attribute and imported name that sbst
//! wrote. Whatever has none may be the user's. Older releases take the list for a comment.

use std::ops::Range;

use super::fingerprint::{Fingerprint, Fingerprints, NAME_LETTERS, OPENING, letters, on_line};
use super::header;
use crate::analysis::{Import, Leaf, Outline, TestItem, extent, start_with_comments};
use crate::util;

const PER_LINE: usize = 5;

/// The fingerprints of everything in a file, whoever wrote it.
fn of_parts(text: &str) -> Fingerprints {
    let outline = Outline::of(text).unwrap_or_default();
    let leaves = outline.imports.iter().flat_map(|import| &import.leaves);
    let others = outline.attributes.iter().chain(&outline.other_items);
    let tests = outline.tests.iter().map(|test| Fingerprint::of_test(text, test));
    tests
        .chain(leaves.map(|leaf| Fingerprint::of(&leaf.path)))
        .chain(others.map(|item| Fingerprint::of(&text[item.clone()])))
        .collect()
}

/// Lists what `new` has and `old` had not as sbst's. No line that is there changes.
pub fn with_additions(old: &str, new: &str) -> String {
    let listed = Authorship::of(new).listed;
    with_lines(new, &(&(&of_parts(new) - &of_parts(old)) - &listed))
}

/// Lists the `added` fingerprints too, and no longer those of code that is gone.
pub fn relisted(text: &str, added: Fingerprints) -> String {
    let Some(outline) = Outline::of(text) else { return text.into() };
    let statements = outline.tests.iter().flat_map(|test| &test.function.block.stmts);
    let mut present = of_parts(text);
    present.extend(statements.map(|statement| Fingerprint::of(&text[extent(statement)])));
    let listed = Authorship::of(text).listed;
    let mut wanted = &listed | &added;
    let has_its_own = |part: &Fingerprint| listed.contains(part) || added.contains(part);
    wanted.retain(|one| {
        let is_edited_into = |part: &Fingerprint| {
            !has_its_own(part) && (part.code == one.code || part.name == one.name)
        };
        present.contains(one) || present.iter().any(is_edited_into)
    });
    if wanted == listed {
        return text.into();
    }
    let rest: String = text.split_inclusive('\n').filter(|line| on_line(line).is_none()).collect();
    with_lines(&rest, &wanted)
}

fn with_lines(text: &str, fingerprints: &Fingerprints) -> String {
    let words: Vec<_> = fingerprints.iter().map(|one| one.code.clone() + &one.name).collect();
    let line =
        |words: &[String]| format!("{OPENING}{}{}", words.join(" "), util::line_ending(text));
    let (head, rest) = text.split_at(header::end(text));
    format!("{head}{}{rest}", words.chunks(PER_LINE).map(line).collect::<String>())
}

/// Says which parts of a file are still as sbst wrote them.
pub struct Authorship<'a> {
    text: &'a str,
    listed: Fingerprints,
}

impl<'a> Authorship<'a> {
    pub fn of(text: &'a str) -> Self {
        Self { text, listed: text.lines().filter_map(on_line).flatten().collect() }
    }

    pub fn wrote_test(&self, test: &TestItem) -> bool {
        self.listed.contains(&Fingerprint::of_test(self.text, test))
            && !self.has_comment(&test.extent)
    }

    pub fn wrote_name(&self, test: &TestItem) -> bool {
        let name = letters(&test.name, NAME_LETTERS);
        self.listed.iter().any(|one| one.name == name)
    }

    pub fn wrote_statement(&self, test: &TestItem, statement: &Range<usize>) -> bool {
        self.with_code_of(test).is_some()
            || self.listed.contains(&Fingerprint::of(&self.text[statement.clone()]))
    }

    /// Whether sbst wrote a helper or an attribute.
    pub fn wrote_item(&self, item: &Range<usize>) -> bool {
        self.listed.contains(&Fingerprint::of(&self.text[item.clone()])) && !self.has_comment(item)
    }

    pub fn wrote_import(&self, import: &Import, leaf: &Leaf) -> bool {
        let code = &self.text[import.extent.clone()];
        self.listed.contains(&Fingerprint::of(&leaf.path))
            && code.starts_with("use")
            && !code.contains('/')
    }

    /// The fingerprint for a test that sbst has edited into `code`. What was a person's stays so.
    pub fn inherited(&self, test: &TestItem, code: &str) -> Option<Fingerprint> {
        let new = Fingerprint::of_test(code, Outline::of(code)?.tests.first()?);
        let own = Fingerprint::of_test(self.text, test);
        match self.with_code_of(test) {
            _ if self.listed.contains(&own) => Some(new),
            Some(old) => Some(Fingerprint { name: old.name.clone(), ..new }),
            None => {
                let old = self.listed.iter().find(|one| one.name == own.name)?;
                Some(Fingerprint { code: old.code.clone(), ..new })
            }
        }
    }

    fn with_code_of(&self, test: &TestItem) -> Option<&Fingerprint> {
        let code = Fingerprint::of_test(self.text, test).code;
        self.listed.iter().find(|one| one.code == code)
    }

    /// A comment right above or beside an item would mean nothing without it.
    fn has_comment(&self, item: &Range<usize>) -> bool {
        let above = &self.text[start_with_comments(self.text, item.start)..item.start];
        let beside = self.text[item.end..].lines().next().unwrap_or_default();
        !above.lines().all(header::is_own_line) || !beside.trim().is_empty()
    }
}

#[test]
fn a_new_layout_keeps_a_fingerprint_and_any_edit_changes_it() {
    let code = "use a::{b, c};\n\n#[test]\nfn t() {\n    run(|| b(1, 23, \"x y\"));\n}\n";
    let file = with_additions("", &header::with_header("b", code));
    let is_generated = |old: &str, new: &str| {
        let text = file.replace(old, new);
        Authorship::of(&text).wrote_test(&Outline::of(&text).unwrap().tests[0])
    };
    assert!(is_generated("\n", "\r\n"));
    assert!(is_generated("b(1, 23, \"x y\")", "{\n\tb(\n1,\n23,\n\"x y\",\n)\n}"));
    for (old, new) in [
        ("1, 23", "12, 3"),
        ("x y", "x  y"),
        ("fn t", "fn u"),
        ("));", ")); /* why */"),
        ("#[test]", "// Why.\n#[test]"),
        ("#[test]", "/// Why é\n#[test]"),
        ("\n}", "\n} // why"),
    ] {
        assert!(!is_generated(old, new), "{new}");
    }
}
