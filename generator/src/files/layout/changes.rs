//! Turns verified tests into the changes that write them.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{Layout, TestFile, preamble};
use crate::existing::Contents;
use crate::existing::generated::{Fingerprint, index};
use crate::files::change::{self, FileChange};
use crate::files::declare;
use crate::project::{self, rustfmt};
use crate::util;

impl Layout<'_> {
    /// The changes to the project, each file before whatever declares it.
    pub fn changes(&self, files: &[TestFile]) -> Result<Vec<FileChange>> {
        let mut draft = self.assemble(files.to_vec());
        for path in draft.declarations.keys() {
            ensure!(
                util::read_text(path)? == self.planner.sources.files[path].text,
                "{} changed while sbst was running, so nothing was written",
                path.display()
            );
        }
        let (grown, new): (Vec<_>, Vec<_>) =
            files.iter().partition(|file| self.namespaces.contains_key(&file.path));
        let listed = |file: &TestFile| Contents::of(&file.alone).with_everything_listed();
        let mut texts: Vec<_> = new.iter().map(|file| (file.path.clone(), listed(file))).collect();
        texts.extend(self.with_earlier_tests(&grown)?);
        let mut revisions = self.generated.revisions.clone();
        if self.is_shared {
            texts.extend(self.share(&mut draft, &mut revisions)?);
        }
        texts.extend(draft.folders.values().map(|folder| {
            let text = self.generated.index_with(&folder.index, &folder.modules(), &folder.opening);
            (folder.index.clone(), text)
        }));
        texts.extend(draft.declarations);
        let api = project::api_index(self.unit);
        if self.unit.has_lint("unused_crate_dependencies") && self.unit.rlib().is_some() {
            let lints = ["clippy::allow_attributes_without_reason", "clippy::restriction"];
            let needs_a_reason = lints.iter().any(|lint| self.unit.has_lint(lint));
            let allowing = |text| index::allowing_unused_crates(text, needs_a_reason);
            match texts.iter_mut().find(|(path, _)| *path == api) {
                Some((_, text)) => *text = allowing(std::mem::take(text)),
                None => texts.extend(self.generated.text(&api).map(|old| (api, allowing(old)))),
            }
        }
        if draft.folders.contains_key(&None) {
            texts.extend(declare::test_target(self.unit)?);
        }
        change::in_order(texts, revisions, self.generated)
    }

    /// The text of each file, with the tests that it had. The new parts are formatted on their own,
    /// because a file that is not formatted keeps its layout.
    fn with_earlier_tests(&self, files: &[&TestFile]) -> Result<Vec<(PathBuf, String)>> {
        let mut additions = Vec::new();
        let mut pieces = Vec::new();
        for file in files {
            let old = Contents::of(self.generated.text(&file.path).unwrap_or_default());
            let addition = preamble(file, &old);
            pieces.push(addition.helpers.clone());
            pieces.extend(file.functions.iter().map(|(_, rendered)| rendered.code.clone()));
            additions.push((old, addition));
        }
        rustfmt::format(&mut pieces, self.unit)?;
        let mut pieces = pieces.into_iter();
        let mut edits = Vec::new();
        for (file, (old, mut addition)) in files.iter().zip(additions) {
            addition.helpers = pieces.next().unwrap_or_default();
            addition.listed =
                Contents::of(addition.attributes.clone() + &addition.helpers).parts(0);
            addition.listed.extend(addition.imports.iter().map(|path| Fingerprint::of(path)));
            for ((target, _), code) in file.functions.iter().zip(&mut pieces) {
                addition.push(&self.targets[target.0].label(), &code, Contents::of(&code).parts(0));
            }
            let new = addition.appended_to(&old, |function| self.subjects.rank(function));
            edits.push([old.text, new]);
        }
        let paths = files.iter().map(|file| file.path.clone());
        Ok(paths.zip(rustfmt::format_edits(edits, self.unit)?).collect())
    }
}
