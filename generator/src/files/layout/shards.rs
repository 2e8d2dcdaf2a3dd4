//! Keeps shards out of each other's files, and makes them all write the same index.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use sbst_search::TargetId;

use super::{Draft, Layout};
use crate::existing::Contents;
use crate::existing::generated::{Fingerprints, header};
use crate::model::Target;
use crate::project::{Revisions, rustfmt};
use crate::util;

impl Layout<'_> {
    /// Drops the revisions that are another shard's to make. Returns the files without tests that
    /// this one has to write, since no other shard can know that they are empty.
    pub(super) fn share(
        &self,
        draft: &mut Draft,
        revisions: &mut Revisions,
    ) -> Result<Vec<(PathBuf, String)>> {
        let [own, theirs] = [self.targets, self.others].map(|targets| self.headers(targets));
        revisions.retain(|path, _| {
            let file = self.generated.files.get(path);
            file.is_none_or(|file| !theirs.contains(&(&file.index, file.header.label.clone())))
        });
        let Some(mut folder) = self.folders.get(&None).cloned() else { return Ok(Vec::new()) };
        let mut empty = BTreeMap::new();
        for (path, file) in &self.generated.files {
            let label = header::read(&file.original).unwrap_or(file.header.clone()).label;
            let is_emptied = file.index == folder.index && revisions.get(path) == Some(&None);
            if is_emptied && own.contains(&(&file.index, label)) {
                empty.insert(path.clone(), only_the_header(&Contents::of(&file.original)));
                folder.files.push(path.clone());
            }
        }
        let drafted: BTreeSet<_> = draft.files.iter().map(|file| &file.path).collect();
        let mut unused = BTreeMap::new();
        for (at, path) in self.paths.iter().enumerate() {
            if self.targets[at].module.is_none() && !self.namespaces.contains_key(path) {
                unused.insert(path.clone(), TargetId(at));
            }
        }
        let mut texts: Vec<_> = unused.values().map(|&target| self.opening(target)).collect();
        rustfmt::format(&mut texts, self.unit)?;
        let texts = texts.into_iter().map(|text| Contents::of(text).with_everything_listed());
        empty.extend(unused.into_keys().zip(texts));
        empty.retain(|path, _| !drafted.contains(path));
        draft.folders.insert(None, folder);
        Ok(empty.into_iter().collect())
    }

    /// The index, and the label in the header, of any file that is for one of these targets.
    fn headers(&self, targets: &[Target]) -> BTreeSet<(&Path, String)> {
        let of_target = |target: &Target| {
            let index = self.folders[&target.module.cloned()].index.as_path();
            let subject = util::printable(&self.subjects.subject(&target.label()).label());
            [(index, subject), (index, target.label())]
        };
        targets.iter().flat_map(of_target).collect()
    }
}

fn only_the_header(contents: &Contents) -> String {
    let top = contents.top();
    let mut edits = contents.list(top, &Fingerprints::new(), "");
    edits.push((top.heading.end..contents.text.len(), String::new()));
    util::apply_edits(&contents.text, edits)
}
