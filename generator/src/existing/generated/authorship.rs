//! Tells what sbst wrote in a generated file from what a person did.
//!
//! Each section lists a fingerprint for each test that sbst wrote in it. The header lists those of
//! the helpers, the attributes and the imported names. Whatever has none may be the user's.

use std::ops::Range;

use super::contents::Contents;
use super::fingerprint::{Fingerprint, Fingerprints, NAME_LETTERS, letters};
use super::header;
use crate::analysis::{Import, Leaf, Outline, TestItem, extent, start_with_comments};
use crate::codegen::render;
use crate::model::Failure;

impl Contents {
    pub fn wrote_test(&self, test: &TestItem) -> bool {
        self.listed_for(test).contains(&Fingerprint::of_test(&self.text, test))
            && !self.has_comment(&test.extent)
    }

    pub fn wrote_name(&self, test: &TestItem) -> bool {
        let name = letters(&test.name, NAME_LETTERS);
        self.listed_for(test).iter().any(|one| one.name == name)
    }

    pub fn wrote_statement(&self, test: &TestItem, statement: &Range<usize>) -> bool {
        self.with_code_of(test).is_some()
            || self.listed_for(test).contains(&Fingerprint::of(&self.text[statement.clone()]))
    }

    /// The reason that sbst gave to ignore a test, if that is all which the test has lost, and it still
    /// has the failure that the reason names.
    pub fn reason_that_was_removed(&self, test: &TestItem, failure: &Failure) -> Option<String> {
        let said = failure.message.as_deref().and_then(|it| it.lines().next()).unwrap_or_default();
        // The message of a law comes after that of its assertion.
        let ends = said.match_indices(": ").map(|(at, _)| &said[at + 2..]);
        let mut reasons = [said].into_iter().chain(ends).map(render::reason_for_a_bug);
        let code = &self.text[test.extent.clone()];
        reasons.find(|reason| {
            let attribute = render::ignore_attribute(reason);
            let last =
                test.function.attrs.iter().take_while(|it| !it.path().is_ident("allow")).last();
            let at = last.map_or(0, |it| extent(it).end - test.extent.start);
            let ignored = format!("{}\n{attribute}{}", &code[..at], &code[at..]);
            let old = Outline::of(&ignored)
                .and_then(|it| Some(Fingerprint::of_test(&ignored, it.tests.first()?)));
            old.is_some_and(|old| self.listed_for(test).iter().any(|it| it.code == old.code))
        })
    }

    /// Whether sbst wrote a helper or an attribute.
    pub fn wrote_item(&self, item: &Range<usize>) -> bool {
        self.top().listed.contains(&Fingerprint::of(&self.text[item.clone()]))
            && !self.has_comment(item)
    }

    /// Whether sbst wrote these names of a `use`.
    pub fn wrote_import<'l>(
        &self,
        import: &Import,
        leaves: impl IntoIterator<Item = &'l Leaf>,
    ) -> bool {
        self.is_bare(import) && leaves.into_iter().all(|leaf| self.lists_import(leaf))
    }

    pub fn lists_import(&self, leaf: &Leaf) -> bool {
        self.top().listed.contains(&Fingerprint::of(&leaf.path))
    }

    /// Whether a `use` has no attribute, no visibility and no comment inside it.
    pub fn is_bare(&self, import: &Import) -> bool {
        let code = &self.text[import.extent.clone()];
        code.starts_with("use") && !code.contains('/')
    }

    /// The fingerprint for a test that sbst has edited into `code`. What was a person's stays so.
    pub fn inherited(&self, test: &TestItem, code: &str) -> Option<Fingerprint> {
        let new = Fingerprint::of_test(code, Outline::of(code)?.tests.first()?);
        let own = Fingerprint::of_test(&self.text, test);
        let listed = self.listed_for(test);
        match self.with_code_of(test) {
            _ if listed.contains(&own) => Some(new),
            Some(old) => Some(Fingerprint { name: old.name.clone(), ..new }),
            None => {
                let old = listed.iter().find(|one| one.name == own.name)?;
                Some(Fingerprint { code: old.code.clone(), ..new })
            }
        }
    }

    fn listed_for(&self, test: &TestItem) -> &Fingerprints {
        &self.section_at(test.extent.start).listed
    }

    fn with_code_of(&self, test: &TestItem) -> Option<&Fingerprint> {
        let code = Fingerprint::of_test(&self.text, test).code;
        self.listed_for(test).iter().find(|one| one.code == code)
    }

    /// A comment right above or beside an item would mean nothing without it.
    pub fn has_comment(&self, item: &Range<usize>) -> bool {
        let above = &self.text[start_with_comments(&self.text, item.start)..item.start];
        let beside = self.text[item.end..].lines().next().unwrap_or_default();
        !above.lines().all(header::is_own_line) || !beside.trim().is_empty()
    }
}

#[test]
fn a_new_layout_keeps_a_fingerprint_and_any_edit_changes_it() {
    let code = "use a::{b, c};\n\n// Tests of `b`:\n\n#[test]\nfn t() {\n    run(|| b(1, 23, \"x y\"));\n}\n";
    let file = Contents::of(header::with_header("crate", code)).with_everything_listed();
    let is_generated = |old: &str, new: &str| {
        let contents = Contents::of(file.replace(old, new));
        contents.wrote_test(&contents.outline.tests[0])
    };
    assert!(is_generated("\n", "\r\n"));
    assert!(is_generated("\n\n", "\n"));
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
