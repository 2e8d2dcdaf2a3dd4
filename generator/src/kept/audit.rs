//! Runs the generated tests on the real crate, and works out what `--accept` would make of each
//! one that fails or no longer compiles.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::Serialize;

use super::edit::{self, Edit};
use super::remedy::{Remedy, is_handmade};
use super::{Keeper, locate, update};
use crate::execute::{Failure, FailureKind};
use crate::libtest::{self, Ran, TestProgram};
use crate::plan::Helper;
use crate::project::{Diagnostic, Invocation, rustfmt};
use crate::shelf::{self, KeptFile, Outline, Shelf, TestItem};
use crate::util;

/// A pass updates one assertion of each test. A test that fails after this many is made anew.
const MOST_UPDATES: usize = 8;
const MOST_PASSES: usize = 2 * MOST_UPDATES;
/// A test that is merely slow must not be taken for a regression.
const PATIENCE: u32 = 3;

/// A way in which a generated test no longer holds.
#[derive(Serialize)]
pub struct Regression {
    pub test: String,
    pub file: PathBuf,
    pub line: usize,
    /// What it checks, if one assertion is at fault.
    pub expression: Option<String>,
    pub old: String,
    pub new: String,
    /// What accepting it does.
    pub remedy: Remedy,
    pub is_accepted: bool,
}

struct Audit<'a> {
    keeper: &'a Keeper<'a>,
    shelf: &'a mut Shelf,
    accepts: &'a dyn Fn(&KeptFile) -> bool,
    regressions: Vec<Regression>,
    /// The edits of this pass.
    edits: BTreeMap<PathBuf, Vec<Edit>>,
    /// The tests that were updated, by their files and present names, each with its first name.
    updated: BTreeMap<(PathBuf, String), String>,
    edited: BTreeSet<PathBuf>,
}

impl Keeper<'_> {
    /// Revises the shelf until its tests pass. Returns what had to change.
    pub fn audit(
        &self,
        shelf: &mut Shelf,
        programs: &[Invocation],
        accepts: &dyn Fn(&KeptFile) -> bool,
    ) -> Result<Vec<Regression>> {
        let mut audit = Audit {
            keeper: self,
            shelf,
            accepts,
            regressions: Vec::new(),
            edits: BTreeMap::new(),
            updated: BTreeMap::new(),
            edited: BTreeSet::new(),
        };
        programs.iter().try_for_each(|program| audit.settle(program))?;
        audit.regressions.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        Ok(audit.regressions)
    }
}

impl Audit<'_> {
    fn settle(&mut self, program: &Invocation) -> Result<()> {
        for pass in 0..MOST_PASSES {
            let (built, said) = libtest::compile(
                self.keeper.unit,
                program,
                &self.keeper.revisions(self.shelf, program),
                |_| (),
            )?;
            match said.iter().find(|said| said.is_error) {
                Some(error) => {
                    self.remove_broken(&said);
                    if self.edits.is_empty() {
                        return Err(libtest::broken(error));
                    }
                }
                None => {
                    self.remove_imports(
                        said.iter().filter(|said| said.code == "unused_imports"),
                        true,
                    );
                    self.run(
                        &TestProgram::new(built, self.keeper.setting)?,
                        program,
                        pass < MOST_UPDATES,
                    )?;
                }
            }
            if self.edits.is_empty() {
                return Ok(());
            }
            self.apply_edits()?;
        }
        bail!("the generated tests keep failing in new ways; --fresh starts again")
    }

    fn open(&self, path: &Path) -> Option<(String, Outline)> {
        let text = self.shelf.files.get(path).and_then(|_| self.shelf.text(path))?;
        Outline::of(&text).map(|outline| (text, outline))
    }

    fn remove_broken(&mut self, said: &[Diagnostic]) {
        let mut seen = BTreeSet::new();
        for error in said.iter().filter(|said| said.is_error) {
            let Some(place) =
                error.places.iter().find(|place| self.shelf.files.contains_key(&place.file))
            else {
                continue;
            };
            let Some((text, outline)) = self.open(&place.file) else { continue };
            let Some(test) = outline
                .test_at(place.bytes.start)
                .filter(|test| seen.insert((&place.file, test.name.clone())))
            else {
                continue;
            };
            // An update that does not compile is no news to the user.
            if !self.updated.contains_key(&(place.file.clone(), test.name.clone())) {
                self.note(
                    &place.file,
                    test,
                    place.line,
                    None,
                    ["it compiled".into(), error.message.clone()],
                );
            }
            self.give_up(&place.file, (&text, &outline), test, Remedy::CommentOut);
        }
        self.remove_imports(said.iter().filter(|said| said.is_error), false);
    }

    fn remove_imports<'d>(
        &mut self,
        said: impl Iterator<Item = &'d Diagnostic>,
        only_if_edited: bool,
    ) {
        let mut places: BTreeMap<&Path, Vec<_>> = BTreeMap::new();
        for place in said.flat_map(|said| &said.places).filter(|place| place.is_primary) {
            places.entry(&place.file).or_default().push(place.bytes.clone());
        }
        places.retain(|path, _| !only_if_edited || self.edited.contains(*path));
        let features = shelf::features(self.keeper.unit).unwrap_or_default();
        for (path, places) in places {
            let edits =
                self.open(path).map(|(text, outline)| match self.has_other_features(&text) {
                    // Its tests still need them with their own features.
                    true if only_if_edited => {
                        edit::mark_imports(&text, &outline, &places, "allow(unused_imports)")
                    }
                    true => edit::mark_imports(
                        &text,
                        &outline,
                        &places,
                        &format!("cfg(not({features}))"),
                    ),
                    false => edit::remove_imports(&text, &outline, &places),
                });
            if let Some(edits) = edits.filter(|edits| !edits.is_empty()) {
                self.edits.entry(path.into()).or_default().extend(edits);
            }
        }
    }

    fn run(&mut self, built: &TestProgram, program: &Invocation, may_update: bool) -> Result<()> {
        let mut paths = built.tests()?;
        paths.retain(|(path, is_ignored)| {
            !is_ignored && locate(self.shelf, path, program).is_some()
        });
        let paths: Vec<_> = paths.into_iter().map(|(path, _)| path).collect();
        if paths.is_empty() || built.pass(&paths, |_| ())? {
            return Ok(());
        }
        for (path, ran) in util::in_parallel(&mut vec![(); self.keeper.jobs], paths, |(), path| {
            (path, built.alone(path, PATIENCE))
        }) {
            let failure = match ran?.0 {
                Ran::Passed => continue,
                Ran::Failed(failure) => failure,
                Ran::Refused => Failure {
                    message: Some("it tries something that the sandbox forbids".into()),
                    ..Failure::of(FailureKind::Crash)
                },
            };
            if let Some((file, name)) =
                locate(self.shelf, path, program).map(|(file, name)| (file.to_owned(), name))
            {
                self.revise(&file, name, &failure, program, may_update);
            }
        }
        Ok(())
    }

    fn revise(
        &mut self,
        file: &Path,
        name: &str,
        failure: &Failure,
        program: &Invocation,
        may_update: bool,
    ) -> Option<()> {
        let (text, outline) = self.open(file)?;
        // Two tests must not be given one name.
        let mut taken = outline.namespace.clone();
        taken.items.extend(self.updated.keys().map(|(_, name)| name.clone()));
        let test = outline.tests.iter().find(|test| test.name == name)?;
        let line = failure
            .place
            .as_ref()
            .filter(|place| program.resolve(&place.file) == file)
            .map(|place| place.line);
        let message = failure.message.as_deref().unwrap_or_default();
        let mut edits = Vec::new();
        match line
            .and_then(|line| Some((line, update::difference(&text, test, &taken, line, message)?)))
        {
            Some((line, difference)) => {
                self.note(
                    file,
                    test,
                    line,
                    Some(difference.expression),
                    [difference.old, difference.new],
                );
                edits.extend(
                    difference
                        .edits
                        .into_iter()
                        .filter(|_| may_update && !self.has_other_features(&text)),
                );
            }
            None => {
                let was_a_panic = test
                    .function
                    .attrs
                    .iter()
                    .any(|attribute| attribute.path().is_ident("should_panic"));
                let new = match (failure.kind, &failure.place) {
                    (FailureKind::Panic, Some(place)) => {
                        format!("it panics at {}:{}: {message}", place.file, place.line)
                    }
                    (FailureKind::Panic, None) => "it returns".into(),
                    _ => message.into(),
                };
                let old = if was_a_panic { "it panicked as expected" } else { "it passed" };
                self.note(
                    file,
                    test,
                    line.unwrap_or(test.function.sig.ident.span().start().line),
                    None,
                    [old.into(), new],
                );
            }
        }
        let first_name = self.first_name(file, test);
        self.updated.insert(
            (file.into(), edits.get(1).map_or(name.into(), |(_, renamed)| renamed.clone())),
            first_name,
        );
        match edits.is_empty() {
            true => self.give_up(file, (&text, &outline), test, Remedy::Ignore),
            false => self.edits.entry(file.into()).or_default().extend(edits),
        }
        Some(())
    }

    fn has_other_features(&self, text: &str) -> bool {
        shelf::features(self.keeper.unit).is_some() && !shelf::has_gate_of(text, self.keeper.unit)
    }

    /// Takes a test that cannot be updated out of the way.
    fn give_up(
        &mut self,
        file: &Path,
        (text, outline): (&str, &Outline),
        test: &TestItem,
        if_handmade: Remedy,
    ) {
        let remedy = match is_handmade(text, outline, test, &self.shelf.files[file].label) {
            _ if self.has_other_features(text) => Remedy::Gate,
            true => if_handmade,
            false => Remedy::Remove,
        };
        let (name, shown) = (self.first_name(file, test), util::shown_path(file));
        let own = self.regressions.iter_mut().filter(|one| one.test == name && one.file == shown);
        own.for_each(|one| one.remedy = remedy);
        let features = shelf::features(self.keeper.unit).unwrap_or_default();
        self.edits.entry(file.into()).or_default().push(remedy.edit(text, &test.extent, &features));
    }

    fn first_name(&self, file: &Path, test: &TestItem) -> String {
        self.updated.get(&(file.into(), test.name.clone())).unwrap_or(&test.name).clone()
    }

    /// `line` is in the file as it is by now, but the user needs the one on the disk.
    fn note(
        &mut self,
        file: &Path,
        test: &TestItem,
        line: usize,
        expression: Option<String>,
        [old, new]: [String; 2],
    ) {
        let (name, start) = (self.first_name(file, test), |test: &TestItem| {
            test.function.sig.ident.span().start().line
        });
        let on_disk = Outline::of(&self.shelf.files[file].original)
            .and_then(|outline| outline.tests.iter().find(|one| one.name == name).map(start));
        let line = (line + on_disk.unwrap_or(start(test))).saturating_sub(start(test));
        self.regressions.push(Regression {
            test: name,
            file: util::shown_path(file),
            line,
            expression,
            old,
            new,
            remedy: Remedy::Update,
            is_accepted: (self.accepts)(&self.shelf.files[file]),
        });
    }

    fn apply_edits(&mut self) -> Result<()> {
        let (mut paths, mut texts, mut emptied) = (Vec::new(), Vec::new(), Vec::new());
        for (path, edits) in std::mem::take(&mut self.edits) {
            let old = self.shelf.text(&path).unwrap_or_default();
            let new = edit::apply(&old, edits);
            let outline = Outline::of(&new);
            emptied.extend(
                outline
                    .as_ref()
                    .is_some_and(|outline| outline.tests.is_empty() && !has_remains(&new, outline))
                    .then(|| path.clone()),
            );
            let new = outline.map_or(new.clone(), |outline| {
                edit::apply(&new, edit::remove_idle_helpers(&new, &outline))
            });
            paths.push(path);
            texts.push([old, new]);
        }
        self.edited.extend(paths.iter().cloned());
        self.shelf.revisions.extend(
            paths
                .into_iter()
                .zip(rustfmt::format_edits(texts, self.keeper.unit)?.into_iter().map(Some)),
        );
        self.shelf.discard(|path, _| emptied.iter().any(|empty| empty == path));
        Ok(())
    }
}

/// Whether a file that has no tests left has anything else of the user's.
fn has_remains(text: &str, outline: &Outline) -> bool {
    let is_helper = |item: &Range<usize>| {
        Helper::ALL.iter().any(|helper| text[item.clone()].contains(helper.name()))
    };
    text.contains("// #[test]") || !outline.other_items.iter().all(is_helper)
}
