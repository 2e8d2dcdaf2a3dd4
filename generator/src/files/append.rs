//! Adds tests to a generated file, each function's in its own section. No test that is there changes.

use std::collections::{BTreeMap, BTreeSet};

use crate::existing::generated::{Contents, Fingerprints, fingerprint, header};
use crate::util::{Edit, apply_edits, line_ending};

/// The code that a file is to get.
#[derive(Default)]
pub struct Addition {
    /// The lines that go above the imports, such as inner attributes.
    pub attributes: String,
    /// The paths to import.
    pub imports: BTreeSet<String>,
    /// Whole `use` items, which go below the other imports.
    pub import_lines: String,
    pub helpers: String,
    /// The fingerprints of those of these parts that are sbst's.
    pub listed: Fingerprints,
    /// The new tests, in the order of the source.
    sections: Vec<NewSection>,
}

struct NewSection {
    function: String,
    code: String,
    listed: Fingerprints,
}

impl Addition {
    /// Adds the tests of the next function in the source, or more of the last one.
    pub fn push(&mut self, function: &str, code: &str, listed: Fingerprints) {
        let code = code.trim();
        match self.sections.last_mut().filter(|last| last.function == function) {
            Some(last) => {
                last.code += &format!("\n\n{code}");
                last.listed.extend(listed);
            }
            None if code.is_empty() => {}
            None => self.sections.push(NewSection {
                function: function.into(),
                code: code.into(),
                listed,
            }),
        }
    }

    /// The file with this code. `rank` gives a function's place in the order of the source.
    pub fn appended_to(&self, old: &Contents, rank: impl Fn(&str) -> Option<usize>) -> String {
        let ending = line_ending(&old.text);
        let mut edits = self.top_edits(old);
        edits.extend(self.section_edits(old, rank));
        edits
            .iter_mut()
            .for_each(|(_, new)| *new = new.replace("\r\n", "\n").replace('\n', ending));
        let mut text = apply_edits(&old.text, edits);
        if !text.ends_with('\n') {
            text += ending;
        }
        let lists_nothing =
            self.listed.is_empty() && self.sections.iter().all(|new| new.listed.is_empty());
        if lists_nothing { text } else { self.with_fingerprints(&Contents::of(text)) }
    }

    fn top_edits(&self, old: &Contents) -> Vec<Edit> {
        let Contents { text, outline, .. } = old;
        let top = old.top();
        let first_item = outline.start.clamp(top.heading.end, top.extent.end);
        let mut edits = Vec::from_iter(paragraph_before(text, first_item, &self.attributes));
        let (joined, lines) = old.join_imports(&self.imports);
        edits.extend(joined);
        let lines = lines + &self.import_lines;
        match outline.imports.iter().rfind(|import| import.extent.end <= top.extent.end) {
            _ if lines.is_empty() => {}
            Some(last) => {
                let end = last.extent.end;
                let end = end + text[end..].lines().next().unwrap_or_default().len();
                edits.push((end..end, format!("\n{}", lines.trim_end())));
            }
            None => edits.extend(paragraph_before(text, first_item, &lines)),
        }
        edits.extend(paragraph_before(text, top.extent.end, &self.helpers));
        edits
    }

    fn section_edits(&self, old: &Contents, rank: impl Fn(&str) -> Option<usize>) -> Vec<Edit> {
        let positions = positions(old);
        let (known, new): (Vec<_>, Vec<_>) =
            self.sections.iter().partition(|new| positions.contains_key(new.function.as_str()));
        let mut edits = Vec::new();
        for NewSection { function, code, .. } in known {
            let end = old.sections[positions[function.as_str()]].extent.end;
            edits.extend(paragraph_before(&old.text, end, code));
        }
        let mut later = old.sections[1..].iter().peekable();
        for NewSection { function, code, .. } in new {
            let own = rank(function).unwrap_or(usize::MAX);
            while later.next_if(|it| it.function.as_deref().and_then(&rank) <= Some(own)).is_some()
            {
            }
            let next = later.peek().map_or(old.text.len(), |section| section.extent.start);
            let section = format!("{}\n\n{code}", header::marker(function));
            edits.extend(paragraph_before(&old.text, next, &section));
        }
        edits
    }

    /// A function's new fingerprints get lines of their own, so that its section only grows.
    fn with_fingerprints(&self, new: &Contents) -> String {
        let ending = line_ending(&new.text);
        let mut edits = new.list(new.top(), &(&new.top().listed | &self.listed), ending);
        let positions = positions(new);
        for NewSection { function, listed, .. } in &self.sections {
            let Some(&at) = positions.get(function.as_str()) else { continue };
            let section = &new.sections[at];
            let end = section.heading.end;
            edits.push((end..end, fingerprint::lines(&(listed - &section.listed), ending)));
        }
        apply_edits(&new.text, edits)
    }
}

/// The index of each function's last section.
fn positions(contents: &Contents) -> BTreeMap<&str, usize> {
    let sections = contents.sections.iter().enumerate();
    sections.filter_map(|(at, section)| Some((section.function.as_deref()?, at))).collect()
}

/// Puts a blank line and some code after whatever comes before an offset.
fn paragraph_before(text: &str, offset: usize, code: &str) -> Option<Edit> {
    let end = text[..offset].trim_end().len();
    (!code.trim().is_empty()).then(|| (end..end, format!("\n\n{}", code.trim())))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Adds a test and an import for each function. Their names are their ranks, after an `f`.
    fn with_tests(old: &str, functions: impl IntoIterator<Item = usize>, name: &str) -> String {
        let mut addition = Addition::default();
        for at in functions {
            let code = format!("#[test]\nfn f{at}_{name}() {{}}");
            addition.push(&format!("f{at}"), &code, Contents::of(&code).parts(0));
            addition.imports.insert(format!("a::f{at}"));
            addition.listed.insert(fingerprint::Fingerprint::of(&format!("a::f{at}")));
        }
        addition.appended_to(&Contents::of(old), |function| function[1..].parse().ok())
    }

    #[test]
    fn the_order_of_the_runs_does_not_show() {
        let empty = header::with_header("crate", "");
        let in_turns = [2, 3, 1].iter().fold(empty.clone(), |old, &at| with_tests(&old, [at], "a"));
        assert_eq!(in_turns, with_tests(&empty, 1..=3, "a"));
        assert!(in_turns.contains("\n\nuse a::{f1, f2, f3};\n\n// Tests of `f1`:\n"), "{in_turns}");
    }

    #[test]
    fn the_file_keeps_its_line_endings_and_every_line_of_the_users() {
        let old =
            "use a::f1; // why\n\n// Tests of `f1`:\n\nfn mine() {}\n\n// Slow.\n// Tests of `f3`:";
        let new = with_tests(&header::with_header("crate", old).replace('\n', "\r\n"), [2], "a");
        assert_eq!(new.matches('\n').count(), new.matches("\r\n").count());
        let lines = new.lines().skip(2).filter(|line| !line.starts_with("// Fingerprints"));
        assert_eq!(
            lines.collect::<Vec<_>>().join("\n"),
            "\nuse a::f1; // why\nuse a::f2;\n\n// Tests of `f1`:\n\nfn mine() {}\n\n\
             // Tests of `f2`:\n\n#[test]\nfn f2_a() {}\n\n// Slow.\n// Tests of `f3`:"
        );
    }

    #[test]
    fn thousands_of_functions_go_between_thousands_of_others() {
        let even = with_tests(&header::with_header("crate", ""), (0..5000).step_by(2), "a");
        let all = Contents::of(with_tests(&even, 0..5000, "b"));
        assert!(all.functions().eq((0..5000).map(|at| format!("f{at}"))));
        assert_eq!(all.outline.tests.iter().filter(|test| all.wrote_test(test)).count(), 7500);
    }
}
