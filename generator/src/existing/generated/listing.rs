//! Keeps the `// Fingerprints:` lines of a file in step with its code.

use std::collections::{BTreeMap, BTreeSet};

use super::contents::{Contents, Section};
use super::fingerprint::{self, Fingerprint, Fingerprints};
use crate::analysis::extent;
use crate::util::{self, Edit};

/// Fingerprints by the index of the section that is to list them.
pub type Listings = BTreeMap<usize, Fingerprints>;

impl Contents {
    /// The text of a file that is all sbst's, with its fingerprints.
    pub fn with_everything_listed(&self) -> String {
        let ending = util::line_ending(&self.text);
        let list = |(at, section)| self.list(section, &self.parts(at), ending);
        util::apply_edits(&self.text, self.sections.iter().enumerate().flat_map(list).collect())
    }

    /// Makes these sections list their `added` fingerprints too, and no longer those of code that
    /// is gone.
    pub fn relist(&self, added: &Listings) -> Vec<Edit> {
        let ending = util::line_ending(&self.text);
        let mut edits = Vec::new();
        for (at, section) in self.sections.iter().enumerate().filter(|_| self.is_valid) {
            let Some(added) = added.get(&at) else { continue };
            let mut present = self.parts(at);
            let tests = self.tests_in(section).iter();
            let statements = tests.flat_map(|test| &test.function.block.stmts);
            present.extend(statements.map(|one| Fingerprint::of(&self.text[extent(one)])));
            let mut wanted = &section.listed | added;
            // A test with a new name or a new body is still known by the other half.
            let edited = &present - &wanted;
            let codes: BTreeSet<_> = edited.iter().map(|part| &part.code).collect();
            let names: BTreeSet<_> = edited.iter().map(|part| &part.name).collect();
            wanted.retain(|one| {
                present.contains(one) || codes.contains(&one.code) || names.contains(&one.name)
            });
            edits.extend(self.list(section, &wanted, ending));
        }
        edits
    }

    /// Makes a section list just the `wanted` fingerprints, below its header or its marker.
    pub fn list(&self, section: &Section, wanted: &Fingerprints, ending: &str) -> Vec<Edit> {
        if *wanted == section.listed {
            return Vec::new();
        }
        let lines = self.lines(&section.extent);
        let old = lines.filter(|(_, line)| fingerprint::on_line(line).is_some());
        let mut edits: Vec<_> = old.map(|(at, _)| (at, String::new())).collect();
        let end = section.heading.end;
        edits.push((end..end, fingerprint::lines(wanted, ending)));
        edits
    }

    /// The fingerprints of all that a section could list, whoever wrote it.
    pub fn parts(&self, section: usize) -> Fingerprints {
        let Self { text, outline, .. } = self;
        let tests = self.tests_in(&self.sections[section]).iter();
        let mut parts: Fingerprints = tests.map(|test| Fingerprint::of_test(text, test)).collect();
        if section == 0 {
            let leaves = outline.imports.iter().flat_map(|import| &import.leaves);
            parts.extend(leaves.map(|leaf| Fingerprint::of(&leaf.path)));
            let others = outline.attributes.iter().chain(&outline.other_items);
            parts.extend(others.map(|item| Fingerprint::of(&text[item.clone()])));
        }
        parts
    }
}
