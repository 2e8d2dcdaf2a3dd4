//! Takes files of single functions apart, and adds all that they have to one file of format 3.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::analysis::{Import, Namespace, Outline, TestItem, extent, start_with_comments, tokens};
use crate::codegen::numbered;
use crate::existing::generated::{Fingerprint, Fingerprints, header, module_of};
use crate::existing::{Contents, Subjects, edit};
use crate::files::append::Addition;
use crate::util::{Edit, line_ending};

/// Why a file cannot be merged, in words for the user.
pub type Obstacle = String;

pub struct Merger<'a> {
    subjects: &'a Subjects,
    old: Contents,
    addition: Addition,
    /// What the files had above their headers, such as a licence.
    preface: String,
    /// The names that the merged file has so far.
    namespace: Namespace,
    /// The fingerprints of its attributes, its helpers and its whole `use` items.
    present: Fingerprints,
}

impl<'a> Merger<'a> {
    pub fn new(old: Contents, subjects: &'a Subjects) -> Self {
        let Outline { namespace, attributes, other_items, .. } = &old.outline;
        let items = attributes.iter().chain(other_items);
        let present = items.map(|item| Fingerprint::of(&old.text[item.clone()])).collect();
        let (addition, preface) = Default::default();
        Self { subjects, namespace: namespace.clone(), present, old, addition, preface }
    }

    /// Adds the file of the next function in the source. After an obstacle the merger is of no use.
    pub fn add(&mut self, function: &str, file: &Contents) -> Result<(), Obstacle> {
        let Contents { text, outline, .. } = file;
        let heading = &file.top().heading;
        let own_lines = file.lines(heading).filter(|(_, line)| header::is_own_line(line));
        let mut edits: Vec<Edit> = own_lines.map(|(at, _)| (at, String::new())).collect();
        let mut take_out = |part: &Range<usize>| {
            let (space, new) = edit::remove_item(text, part);
            let floor = if part.start >= heading.end { heading.end } else { 0 };
            edits.push((space.start.max(floor)..space.end, new));
        };
        let (docs, attributes): (Vec<_>, Vec<_>) =
            outline.attributes.iter().partition(|at| text[at.start..].starts_with('/'));
        for attribute in attributes {
            take_out(attribute);
            let code = &text[attribute.clone()];
            if self.present.insert(Fingerprint::of(code)) {
                self.addition.attributes += &format!("{code}\n");
            }
        }
        for item in &outline.other_items {
            if self.add_item(file, item)? {
                take_out(item);
            }
        }
        let mut local = Vec::new();
        for import in &outline.imports {
            take_out(&self.add_import(file, import, &mut local)?);
        }
        // The `!` of a doc comment would make it that of the whole merged file.
        edits.extend(docs.iter().map(|at| (at.start + 2..at.start + 3, String::new())));

        let tests = outline.tests.iter().map(|test| Fingerprint::of_test(text, test));
        let shared = &file.parts(0) - &tests.collect();
        self.addition.listed.extend(&file.top().listed & &shared);
        let mut listed = &file.top().listed - &shared;
        for test in &outline.tests {
            let own = self.test_edits(file, test, &local);
            if !own.is_empty() {
                listed.remove(&Fingerprint::of_test(text, test));
                listed.extend(file.inherited(test, &edit::apply_within(text, &test.extent, &own)));
            }
            edits.extend(own);
        }
        let code = edit::apply_within(text, &(heading.start..text.len()), &edits);
        self.addition.push(function, &code, listed);
        let preface = edit::apply_within(text, &(0..heading.start), &edits);
        let preface = preface.trim_start_matches('\u{feff}');
        if !self.preface.contains(preface.trim()) && !self.old.text.contains(preface.trim()) {
            self.preface += preface;
        }
        Ok(())
    }

    /// The text of the merged file.
    pub fn finish(mut self) -> String {
        // A fingerprint of an import that went into a test is of no use.
        let mut kept = self.present;
        kept.extend(self.namespace.imports.values().map(|path| Fingerprint::of(path)));
        self.addition.listed.retain(|one| kept.contains(one));
        let text = self.addition.appended_to(&self.old, |function| self.subjects.rank(function));
        match text.strip_prefix('\u{feff}') {
            Some(rest) => format!("\u{feff}{}{rest}", self.preface),
            None => self.preface + &text,
        }
    }

    /// Takes an item that is no test. Returns whether it leaves its place among the tests.
    fn add_item(&mut self, file: &Contents, item: &Range<usize>) -> Result<bool, Obstacle> {
        let code = &file.text[item.clone()];
        let is_crate = code.starts_with("extern crate ");
        let is_shared = is_crate || file.wrote_item(item) || is_helper(code);
        if !self.present.insert(Fingerprint::of(code)) {
            return Ok(true);
        }
        for name in Outline::of(code).unwrap_or_default().namespace.items {
            if self.is_taken(&name) {
                return Err(clash(&name));
            }
            self.namespace.items.insert(name);
        }
        let is_moved = is_shared && !file.has_comment(item);
        match is_crate {
            _ if !is_moved => {}
            true => self.addition.import_lines += &format!("{code}\n"),
            false => self.addition.helpers += &format!("{code}\n\n"),
        }
        Ok(is_moved)
    }

    /// Takes a `use`, and returns the text that has moved. A name that the merged file cannot import
    /// is added to `local`, with the words that show a need for it.
    fn add_import(
        &mut self,
        file: &Contents,
        import: &Import,
        local: &mut Vec<LocalImport>,
    ) -> Result<Range<usize>, Obstacle> {
        let code = &file.text[import.extent.clone()];
        let names = Outline::of(code).unwrap_or_default().namespace.imports;
        let is_plain = |path: &String| !module_of(path).is_empty() && !path.contains("::self");
        if !file.is_bare(import)
            || file.has_comment(&import.extent)
            || !names.values().all(is_plain)
        {
            return self.add_whole_import(file, import, names.into_iter().collect());
        }
        for (name, path) in names {
            let methods =
                self.subjects.ambiguous_methods(path.split(" as ").next().unwrap_or(&path));
            if methods.is_none() && self.namespace.imports.get(&name) == Some(&path) {
                continue;
            } else if methods.is_none() && !self.is_taken(&name) {
                self.addition.imports.insert(path.clone());
                self.namespace.imports.insert(name, path);
                continue;
            }
            let words = methods.into_iter().flatten().cloned().chain([name.clone()]).collect();
            let one = LocalImport { path, words };
            if file.outline.other_items.iter().any(|item| one.is_needed(&file.text[item.clone()])) {
                return Err(clash(&name));
            }
            local.push(one);
        }
        Ok(import.extent.clone())
    }

    /// Takes a `use` as it is written, with its attributes and its comments.
    fn add_whole_import(
        &mut self,
        file: &Contents,
        import: &Import,
        names: Vec<(String, String)>,
    ) -> Result<Range<usize>, Obstacle> {
        let Range { start, end } = import.extent;
        let start = start_with_comments(&file.text, start).max(file.top().heading.end.min(start));
        let beside = file.text[end..].lines().next().filter(|it| it.trim_start().starts_with("//"));
        let whole = start..end + beside.map_or(0, str::len);
        let code = &file.text[whole.clone()];
        if !self.present.insert(Fingerprint::of(code)) {
            return Ok(whole);
        }
        let is_conditional = code.contains("#[cfg");
        for (name, path) in names {
            let replaces_a_plain_one = !is_conditional && self.addition.imports.remove(&path);
            if !replaces_a_plain_one && name != "self" && self.is_taken(&name) {
                return Err(clash(&name));
            }
            // The tests of another file cannot rely on a name that only some builds have.
            match is_conditional {
                true => drop(self.namespace.items.insert(name)),
                false => drop(self.namespace.imports.insert(name, path)),
            }
        }
        self.addition.import_lines += &format!("{code}\n");
        Ok(whole)
    }

    /// Gives a test a name that is free, and the imports that have to be its own.
    fn test_edits(&mut self, file: &Contents, test: &TestItem, local: &[LocalImport]) -> Vec<Edit> {
        let is_free = |name: &String| {
            let is_anothers = *name != test.name && file.outline.namespace.items.contains(name);
            !is_anothers && !self.is_taken(name)
        };
        let name = numbered(&test.name).find(is_free).unwrap_or_default();
        self.namespace.items.insert(name.clone());
        let renaming = (name != test.name).then(|| (extent(&test.function.sig.ident), name));
        let body = extent(&test.function.block);
        let needed = local.iter().filter(|one| one.is_needed(&file.text[body.clone()]));
        let line = |one: &LocalImport| format!("{}    use {};", line_ending(&file.text), one.path);
        let imports = needed.map(|one| (body.start + 1..body.start + 1, line(one)));
        renaming.into_iter().chain(imports).collect()
    }

    fn is_taken(&self, name: &str) -> bool {
        self.namespace.items.contains(name) || self.namespace.imports.contains_key(name)
    }
}

/// An import that goes inside each test that needs it.
struct LocalImport {
    path: String,
    /// The imported name, and for a trait those of its methods.
    words: BTreeSet<String>,
}

impl LocalImport {
    fn is_needed(&self, code: &str) -> bool {
        tokens(code).unwrap_or_default().iter().any(|token| self.words.contains(&token.meaning))
    }
}

/// Whether an item is the struct or the `impl` of a type that sbst declared in formats 1 and 2.
fn is_helper(code: &str) -> bool {
    let declares =
        |name| code.contains(&format!("struct {name}")) || code.contains(&format!(" for {name}"));
    ["BrokenReader", "FullWriter"].into_iter().any(declares)
}

fn clash(name: &str) -> Obstacle {
    format!("another file has its own `{name}`; rename one of the two")
}
