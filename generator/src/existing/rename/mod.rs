//! Follows a function, a method or a type to its new name or module, so that its tests still
//! compare the old values with the new ones.
//!
//! Each successor is tried in the tests that miss the old name. One is taken only if no other fits.

mod missing;
mod successors;
mod trial;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;

pub use successors::Successors;

use super::check::RegressionCheck;
use super::edit;
use super::generated::{self, Fingerprints, GeneratedFiles, header};
use crate::project::{Diagnostic, Invocation, TEST_TARGET, rustfmt};
use crate::util;
use missing::{Missing, last_name};
use trial::{Trial, replaced};

/// For each file, the places in it that use a missing name.
type Uses = BTreeMap<PathBuf, Vec<Range<usize>>>;

/// A name that was replaced in a file.
pub struct Followed {
    pub file: PathBuf,
    pub old: String,
    pub new: String,
}

pub struct Follower<'a> {
    check: &'a RegressionCheck<'a>,
    successors: &'a Successors,
    /// The missing names that no successor fits, as the files are now.
    lost: BTreeSet<Missing>,
    /// The new last name for each old one.
    names: BTreeMap<String, String>,
    followed: BTreeSet<PathBuf>,
}

impl<'a> Follower<'a> {
    pub fn new(check: &'a RegressionCheck<'a>, successors: &'a Successors) -> Self {
        let (lost, names, followed) = Default::default();
        Self { check, successors, lost, names, followed }
    }

    /// Revises the generated files for each missing name that has a clear successor.
    pub fn follow(
        &mut self,
        generated: &mut GeneratedFiles,
        program: &Invocation,
        said: &[Diagnostic],
    ) -> Result<Vec<Followed>> {
        let is_public = program.crate_name() == TEST_TARGET;
        let root = if is_public { self.check.unit.crate_name() } else { "crate".into() };
        let (missed, broken) = self.missed(generated, said, &root);
        let before = generated.clone();
        let mut followed = Vec::new();
        for (missing, uses) in &missed {
            // The places of a member hold only until its file is edited.
            let is_stale = matches!(missing, Missing::Member { .. })
                && uses.keys().any(|file| generated.text(file) != before.text(file));
            if is_stale || self.lost.contains(missing) {
                continue;
            }
            // Where another name is missing too, no successor compiles.
            let others =
                |file: &&PathBuf| missed.values().filter(|uses| uses.contains_key(*file)).count();
            let is_tested_elsewhere =
                |file: &PathBuf| !self.successors.is_gone(&generated.files[file].label);
            let Some(file) =
                uses.keys().min_by_key(|file| (others(file), is_tested_elsewhere(file)))
            else {
                continue;
            };
            let trial = Trial {
                check: self.check,
                successors: self.successors,
                generated,
                program,
                file,
                broken: &broken,
            };
            let Some(new) = trial.choose(missing, uses, self.candidates(missing, &root))? else {
                self.lost.insert(missing.clone());
                continue;
            };
            let (Missing::Item(old) | Missing::Member { name: old, .. }) = missing;
            self.names.insert(last_name(old).into(), last_name(&new).into());
            for (file, places) in uses {
                let text =
                    replaced(&generated.text(file).unwrap_or_default(), missing, places, &new);
                generated.revisions.insert(file.clone(), Some(text));
                followed.push(Followed { file: file.clone(), old: old.clone(), new: new.clone() });
            }
        }
        let files: BTreeSet<_> = followed.iter().map(|one| one.file.clone()).collect();
        let texts = files
            .iter()
            .map(|file| [&before, &*generated].map(|one| one.text(file).unwrap_or_default()));
        let texts = rustfmt::format_edits(texts.collect(), self.check.unit)?;
        generated.revisions.extend(files.iter().cloned().zip(texts.into_iter().map(Some)));
        self.lost.retain(|_| files.is_empty());
        self.followed.extend(files);
        Ok(followed)
    }

    /// The missing names, and the files that have any error.
    fn missed(
        &self,
        generated: &GeneratedFiles,
        said: &[Diagnostic],
        root: &str,
    ) -> (BTreeMap<Missing, Uses>, BTreeSet<PathBuf>) {
        let mut missed = BTreeMap::<_, Uses>::new();
        let mut broken = BTreeSet::new();
        for error in said.iter().filter(|said| said.is_error) {
            let places = error.places.iter().filter(|place| place.is_primary);
            for place in places.filter(|place| generated.files.contains_key(&place.file)) {
                broken.insert(place.file.clone());
                let text = generated.text(&place.file).unwrap_or_default();
                // With other features, a name may be missing only from this build.
                if generated::has_gate_of(&text, self.check.unit) {
                    for name in missing::missing(&text, error, &place.bytes, root) {
                        let uses = missed.entry(name).or_default();
                        uses.entry(place.file.clone()).or_default().push(place.bytes.clone());
                    }
                }
            }
        }
        (missed, broken)
    }

    /// The paths or names that may stand for a missing one, from the most alike.
    fn candidates(&self, missing: &Missing, root: &str) -> Vec<String> {
        let Successors { items, members, known_words, .. } = self.successors;
        let (old, mut all): (_, Vec<String>) = match missing {
            Missing::Item(old) => {
                let paths = items.iter().filter_map(|item| match root {
                    "crate" => Some(&item.path),
                    _ => item.public_path.as_ref(),
                });
                (old, paths.map(|path| path.spelled(root)).collect())
            }
            Missing::Member { name, message } => {
                let own = members.iter().filter(|(owner, _)| message.contains(owner.as_str()));
                (name, own.map(|(_, name)| name.clone()).collect())
            }
        };
        let is_type = |path: &str| last_name(path).starts_with(char::is_uppercase);
        let is_moved = |new: &String| last_name(new) == last_name(old);
        all.retain(|new| new != old && is_type(new) == is_type(old));
        match all.iter().any(is_moved) {
            true => all.retain(is_moved),
            // A type or a variant that a test has used before is no new one.
            false => all.retain(|new| !is_type(new) || !known_words.contains(last_name(new))),
        }
        let nearest = util::nearest_first(last_name(old), all.iter().map(String::as_str));
        nearest.into_iter().map(String::from).collect()
    }

    /// Whether the tests in a file now call what their function has become.
    pub fn has_found(&self, file: &Path, label: &str) -> bool {
        let is_unreachable = |one: &Missing| matches!(one, Missing::Item(path) if self.names.values().any(|name| name == last_name(path)));
        self.followed.contains(file)
            && self.successors.of(label, &self.names).is_some()
            && !self.lost.iter().any(is_unreachable)
    }

    /// Makes the files that were followed those of their new functions. Returns each one's new path.
    pub fn hand_over(&self, generated: &mut GeneratedFiles) -> BTreeMap<PathBuf, PathBuf> {
        let mut moved = BTreeMap::new();
        for path in &self.followed {
            let old = generated.files[path].label.clone();
            let Some(new) = self.successors.of(&old, &self.names) else { continue };
            generated
                .files
                .entry(path.clone())
                .and_modify(|file| file.label.clone_from(&new.label));
            let Some(text) = generated.text(path) else { continue };
            let [old_name, new_name] = [&old, &new.label]
                .map(|label| last_name(label.split(" (").next().unwrap_or(label)));
            let text = edit::revise(
                &text,
                missing::test_names(&text, old_name, new_name),
                Fingerprints::new(),
            );
            let text = header::with_label(&text, &new.label);
            // Other files may name a module that has something of the user's.
            let module = new.module.as_deref().filter(|name| {
                edit::is_all_generated(&text) && *name != self.check.unit.crate_name()
            });
            moved.insert(path.clone(), generated.relocate(path, text, module));
        }
        moved
    }
}
