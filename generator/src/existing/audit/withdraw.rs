//! Takes the tests, helpers and imports that cannot be updated out of the build.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::Path;

use super::Audit;
use crate::analysis::TestItem;
use crate::existing::edit;
use crate::existing::generated::{self, Contents};
use crate::model::Remedy;
use crate::project::Diagnostic;
use crate::util;

const MOST_SUGGESTIONS: usize = 3;

impl Audit<'_> {
    pub(super) fn remove_broken(&mut self, said: &[Diagnostic]) {
        let mut seen = BTreeSet::new();
        for error in said.iter().filter(|said| said.is_error) {
            let Some(place) =
                error.places.iter().find(|place| self.generated.files.contains_key(&place.file))
            else {
                continue;
            };
            let file = &place.file;
            let at = place.bytes.start;
            let Some(contents) = self.open(file) else { continue };
            let outline = &contents.outline;
            let values = ["it compiled".into(), error.message.clone()];
            if let Some(test) = outline.test_at(at) {
                if !seen.insert((file, test.extent.start)) {
                    continue;
                }
                // An update that does not compile is no news to the user.
                if !self.updated.contains_key(&(file.clone(), test.name.clone())) {
                    self.note(file, test, place.line, None, values);
                }
                self.give_up(file, &contents, test, Remedy::CommentOut);
            } else if let Some(item) = outline.other_items.iter().find(|item| item.contains(&at))
                && seen.insert((file, item.start))
            {
                self.give_up_helper(file, &contents, item, place.line, values);
            }
        }
        self.remove_imports(said.iter().filter(|said| said.is_error), false);
    }

    /// Takes out the imports that rustc has complained of, because they are `unused` or else do not
    /// compile.
    pub(super) fn remove_imports<'d>(
        &mut self,
        said: impl Iterator<Item = &'d Diagnostic>,
        unused: bool,
    ) {
        let mut places: BTreeMap<&Path, Vec<_>> = BTreeMap::new();
        for place in said.flat_map(|said| &said.places).filter(|place| place.is_primary) {
            places.entry(&place.file).or_default().push(place.bytes.clone());
        }
        places.retain(|path, _| !unused || self.edited.contains(*path));
        let features = generated::features(self.check.unit).unwrap_or_default();
        for (path, places) in places {
            let Some(contents) = self.open(path) else { continue };
            let Contents { text, outline, .. } = &*contents;
            // Tests with other features still need them with those.
            let is_needed = self.has_other_features(&contents);
            for import in outline.imports.iter().filter(|one| edit::touches(&places, &one.extent)) {
                let leaves = edit::touched_leaves(import, &places);
                let is_own = contents.wrote_import(import, leaves.iter().copied());
                self.edits.entry(path.into()).or_default().extend(match unused {
                    _ if is_own && !is_needed => edit::remove_leaves(text, import, &leaves),
                    true => vec![edit::mark(text, &import.extent, "allow(unused_imports)")],
                    false if is_needed => {
                        vec![edit::withdraw(Remedy::Gate, text, &import.extent, &features)]
                    }
                    false => vec![edit::comment_out_leaves(text, import, &leaves)],
                });
            }
        }
    }

    /// Takes a test that cannot be updated out of the way.
    pub(super) fn give_up(
        &mut self,
        file: &Path,
        contents: &Contents,
        test: &TestItem,
        if_edited: Remedy,
    ) {
        let text = &contents.text;
        let successors = self.successors;
        let gone = contents.function_of(test).filter(|label| {
            if_edited == Remedy::CommentOut
                && successors.is_gone(label)
                && !self.follower.has_found(file, label)
                && !successors.untested_targets.is_empty()
                && !self.generated.is_restarted(file, label)
        });
        let remedy = match contents.wrote_test(test) {
            _ if self.has_other_features(contents) => Remedy::Gate,
            _ if gone.is_some() => Remedy::Stop,
            true => Remedy::Remove,
            false => if_edited,
        };
        let name = self.first_name(file, test);
        for (_, one) in self
            .regressions
            .iter_mut()
            .filter(|(path, one)| one.test == name && path == file && one.remedy != Remedy::Rename)
        {
            one.remedy = remedy;
            if one.expression.is_none() && remedy != Remedy::Gate {
                one.uncompared = test.statements(text);
            }
            if let Some(label) = gone.filter(|_| remedy == Remedy::Stop) {
                let labels = successors.untested_targets.iter().map(String::as_str);
                let mut nearest = util::nearest_first(label, labels);
                nearest.truncate(MOST_SUGGESTIONS);
                one.new = format!("`{label}` is gone, and may be `{}` now", nearest.join("` or `"));
            }
        }
        self.take_out(file, text, &test.extent, remedy);
    }

    /// Takes an item that is no test, and does not compile, out of the way.
    fn give_up_helper(
        &mut self,
        file: &Path,
        contents: &Contents,
        item: &Range<usize>,
        line: usize,
        values: [String; 2],
    ) {
        let text = &contents.text;
        let remedy = match contents.wrote_item(item) {
            _ if self.has_other_features(contents) => Remedy::Gate,
            true => Remedy::Remove,
            false => Remedy::CommentOut,
        };
        let mut code = text[item.clone()].lines().skip_while(|line| line.starts_with(['#', '/']));
        let heading = code.next().unwrap_or_default().trim_end_matches([' ', '{']);
        self.push(file, item.start, heading.into(), line, values).remedy = remedy;
        self.take_out(file, text, item, remedy);
    }

    fn take_out(&mut self, file: &Path, text: &str, item: &Range<usize>, remedy: Remedy) {
        let features = generated::features(self.check.unit).unwrap_or_default();
        self.edits
            .entry(file.into())
            .or_default()
            .push(edit::withdraw(remedy, text, item, &features));
    }
}
