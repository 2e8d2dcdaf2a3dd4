//! Follows a function, a method or a type to its new name or module, so that its tests still
//! compare the old values with the new ones.
//!
//! Each successor is tried in the tests that miss the old name. One is taken only if no other fits.

mod hand_over;
mod missing;
mod replace;
mod successors;
mod trial;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::Result;

pub use successors::Successors;

use super::check::RegressionCheck;
use super::generated::GeneratedFiles;
use crate::project::{Diagnostic, Invocation, TEST_TARGET, rustfmt};
use crate::util;
use missing::{BrokenFile, Missing, last_name};
use replace::{Replacement, replaced};
use trial::Trial;

/// For each file, the places in it that use a missing name.
type Uses = BTreeMap<PathBuf, Vec<Range<usize>>>;

/// A name that was replaced in a section of a file.
pub struct Followed {
    pub file: PathBuf,
    pub section: usize,
    pub old: String,
    pub new: String,
}

pub struct Follower<'a> {
    check: &'a RegressionCheck<'a>,
    successors: &'a Successors<'a>,
    /// The missing names that no successor fits, as the files are now.
    lost: BTreeSet<Missing>,
    /// The new last name for each old one.
    names: BTreeMap<String, String>,
    /// For each file, the functions whose tests have had a name replaced.
    followed: BTreeMap<PathBuf, BTreeSet<String>>,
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
        let (missed, broken) = &self.missed(generated, said, &root);
        let users = |missing, uses: &'_ Uses| -> Vec<(PathBuf, usize)> {
            let each =
                uses.iter().map(|(file, places)| (file, broken[file].users(missing, places)));
            each.flat_map(|(file, sections)| sections.into_iter().map(|at| (file.clone(), at)))
                .collect()
        };
        let mut needs = BTreeMap::<_, usize>::new();
        for user in missed.iter().flat_map(|(missing, uses)| users(missing, uses)) {
            *needs.entry(user).or_default() += 1;
        }
        let function =
            |(file, at): &(PathBuf, usize)| &broken[file].contents.sections[*at].function;
        let mut found = BTreeMap::new();
        let mut followed = Vec::new();
        for (missing, uses) in missed {
            let users = users(missing, uses);
            // Where another name is missing too, no successor compiles.
            let best = users.iter().min_by_key(|user| {
                let is_gone = function(user).as_ref().map(|it| self.successors.is_gone(it));
                (is_gone.is_none(), needs[user], is_gone == Some(false))
            });
            let Some((file, section)) = best.filter(|_| !self.lost.contains(missing)) else {
                continue;
            };
            let (check, successors, section) = (self.check, self.successors, *section);
            let trial =
                Trial { check, successors, generated, program, file, section, broken, missed };
            let Some(new) = trial.choose(missing, &uses[file], self.candidates(missing, &root))?
            else {
                self.lost.insert(missing.clone());
                continue;
            };
            let old = missing.name();
            self.names.insert(last_name(old).into(), last_name(&new).into());
            for user in users {
                self.followed.entry(user.0.clone()).or_default().extend(function(&user).clone());
                let (file, section) = user;
                followed.push(Followed { file, section, old: old.into(), new: new.clone() });
            }
            found.insert(missing, new);
        }
        let mut replacements = BTreeMap::<_, Vec<_>>::new();
        for (missing, new) in &found {
            for (file, places) in &missed[*missing] {
                replacements.entry(file).or_default().push(Replacement { missing, places, new });
            }
        }
        let texts = replacements.iter().map(|(&file, replacements)| {
            [broken[file].contents.text.clone(), replaced(&broken[file], replacements)]
        });
        let texts = rustfmt::format_edits(texts.collect(), self.check.unit)?;
        let files = replacements.into_keys().cloned();
        generated.revisions.extend(files.zip(texts.into_iter().map(Some)));
        self.lost.retain(|_| found.is_empty());
        Ok(followed)
    }

    /// The missing names, and the files that have any error.
    fn missed(
        &self,
        generated: &GeneratedFiles,
        said: &[Diagnostic],
        root: &str,
    ) -> (BTreeMap<Missing, Uses>, BTreeMap<PathBuf, BrokenFile>) {
        let mut missed = BTreeMap::<_, Uses>::new();
        let mut broken = BTreeMap::new();
        for error in said.iter().filter(|said| said.is_error) {
            for place in error.places.iter().filter(|place| place.is_primary) {
                if !broken.contains_key(&place.file) {
                    let Some(contents) = generated.contents(&place.file) else { continue };
                    broken.insert(place.file.clone(), BrokenFile::of(contents));
                }
                let file = &broken[&place.file];
                // With other features, a name may be missing only from this build.
                if file.contents.has_gate_of(self.check.unit) {
                    for name in file.missing(error, &place.bytes, root) {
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
                // Spelling every path for each function of a renamed module would be slow.
                let name = last_name(old).trim_start_matches("r#");
                let namesakes = paths.clone().filter(|path| path.name() == name);
                let moved: Vec<_> =
                    namesakes.map(|path| path.spelled(root)).filter(|new| new != old).collect();
                let all = || paths.map(|path| path.spelled(root)).collect();
                (old, if moved.is_empty() { all() } else { moved })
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

    /// Whether a function's tests in a file now call what it has become.
    pub fn has_found(&self, file: &Path, label: &str) -> bool {
        let is_unreachable = |one: &Missing| matches!(one, Missing::Item(path) if self.names.values().any(|name| name == last_name(path)));
        self.followed.get(file).is_some_and(|functions| functions.contains(label))
            && self.successors.of(label, &self.names).is_some()
            && !self.lost.iter().any(is_unreachable)
    }
}
