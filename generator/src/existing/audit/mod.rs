//! Runs the generated tests on the real crate, and works out what `--accept` would make of each
//! one that fails or no longer compiles.

mod fixed;
mod withdraw;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, bail};

use super::check::RegressionCheck;
use super::edit;
use super::generated::{self, Contents, GeneratedFiles, Listings};
use super::locate::Locator;
use super::programs::compile_as_it_is;
use super::rename::{Followed, Follower, Successors};
use super::update;
use crate::analysis::TestItem;
use crate::execute::TestProgram;
use crate::model::{Failure, FailureKind, Regression, Remedy};
use crate::project::{self, Invocation};
use crate::util::{self, Edit};

/// A pass updates one assertion of each test. A test that fails after this many is made anew.
const MOST_UPDATES: usize = 8;
const MOST_PASSES: usize = 4 * MOST_UPDATES;

struct Audit<'a> {
    check: &'a RegressionCheck<'a>,
    generated: &'a mut GeneratedFiles,
    /// Whether the tests of the function with a label may change.
    accepts: &'a dyn Fn(&str) -> bool,
    successors: &'a Successors<'a>,
    follower: Follower<'a>,
    /// The regressions so far, each with the whole path of its file.
    regressions: Vec<(PathBuf, Regression)>,
    /// The files that this pass has read.
    opened: BTreeMap<PathBuf, Rc<Contents>>,
    /// For each file with a regression, the line of each test on the disk.
    lines_on_disk: BTreeMap<PathBuf, BTreeMap<String, usize>>,
    /// The edits of this pass.
    edits: BTreeMap<PathBuf, Vec<Edit>>,
    /// The fingerprints of the assertions that they update.
    fingerprints: BTreeMap<PathBuf, Listings>,
    /// The tests that were updated, by their files and present names, each with its first name.
    updated: BTreeMap<(PathBuf, String), String>,
    edited: BTreeSet<PathBuf>,
}

impl RegressionCheck<'_> {
    /// Revises the generated files until its tests pass. Returns what had to change.
    pub fn audit(
        &self,
        generated: &mut GeneratedFiles,
        programs: &[Invocation],
        accepts: &dyn Fn(&str) -> bool,
        successors: &Successors,
    ) -> Result<Vec<Regression>> {
        let mut audit = Audit {
            check: self,
            edited: generated.restarted.keys().cloned().collect(),
            generated,
            successors,
            follower: Follower::new(self, successors),
            fingerprints: BTreeMap::new(),
            accepts,
            regressions: Vec::new(),
            opened: BTreeMap::new(),
            lines_on_disk: BTreeMap::new(),
            edits: BTreeMap::new(),
            updated: BTreeMap::new(),
        };
        programs.iter().try_for_each(|program| audit.settle(program))?;
        let Audit { generated, follower, mut regressions, .. } = audit;
        let new_labels = follower.hand_over(generated);
        for (path, one) in regressions.iter_mut().filter(|(_, one)| one.remedy != Remedy::Stop) {
            let is_restarted = generated.is_restarted(path, &one.function);
            if let Some(new) = new_labels.get(&(path.clone(), one.function.clone())) {
                one.function.clone_from(new);
            }
            one.is_accepted = is_restarted || accepts(&one.function);
        }
        regressions.sort_by_key(|(path, one)| (path.clone(), one.line));
        Ok(regressions.into_iter().map(|(_, one)| one).collect())
    }
}

impl Audit<'_> {
    fn settle(&mut self, program: &Invocation) -> Result<()> {
        let mut runs = 0;
        for _ in 0..MOST_PASSES {
            self.opened.clear();
            let (built, said) = compile_as_it_is(self.check.unit, self.generated, program)?;
            match said.iter().find(|said| said.is_error) {
                Some(error) => {
                    let followed = self.follower.follow(self.generated, program, &said)?;
                    if !followed.is_empty() {
                        followed.iter().for_each(|one| self.note_rename(one));
                        continue;
                    }
                    self.remove_broken(&said);
                    if self.edits.is_empty() {
                        return Err(project::broken_tests(error));
                    }
                }
                None => {
                    self.remove_imports(
                        said.iter().filter(|said| said.code == "unused_imports"),
                        true,
                    );
                    self.run(
                        &TestProgram::new(built, self.check.setup)?,
                        program,
                        runs < MOST_UPDATES,
                    )?;
                    runs += 1;
                }
            }
            if self.edits.is_empty() {
                return Ok(());
            }
            self.apply_edits()?;
        }
        bail!("the generated tests keep failing in new ways; --fresh starts again")
    }

    fn open(&mut self, path: &Path) -> Option<Rc<Contents>> {
        if !self.opened.contains_key(path) {
            self.opened.insert(path.into(), Rc::new(self.generated.contents(path)?));
        }
        self.opened.get(path).filter(|contents| contents.is_valid).cloned()
    }

    fn note_rename(&mut self, Followed { file, section, old, new }: &Followed) {
        let Some(contents) = self.open(file) else { return };
        let name = new.rsplit("::").next().unwrap_or(new);
        let tests = contents.sections.get(*section).map_or(&[][..], |it| contents.tests_in(it));
        let user = tests.iter().find(|test| contents.text[test.extent.clone()].contains(name));
        // A helper at the top of the file may be all that has the name.
        if let Some(test) = user.or(tests.first()).or(contents.outline.tests.first()) {
            let names = [format!("it uses `{old}`"), format!("that is `{new}` now")];
            self.note(file, test, first_line(test), None, names).remedy = Remedy::Rename;
        }
    }

    fn run(&mut self, built: &TestProgram, program: &Invocation, may_update: bool) -> Result<()> {
        let locator = Locator::new(self.generated, program);
        let (mut places, mut ignored) = (BTreeMap::new(), Vec::new());
        for (path, is_ignored) in built.tests()? {
            match locator.locate(path).map(|(file, name)| (file.to_owned(), name)) {
                Some(place) if is_ignored => ignored.push((path, place)),
                place => places.extend(place.map(|place| (path, place))),
            }
        }
        let mut failures = self.check.failures(built, places.keys().copied().collect())?;
        failures.retain(|(path, failure)| !self.is_a_known_bug(&places[path], failure));
        if failures.is_empty() {
            let mut ignored = ignored.iter();
            return ignored.try_for_each(|(path, (file, name))| {
                self.enable_if_fixed(built, path, (file, name))
            });
        }
        self.check.withhold_secrets(&mut failures, self.generated, program)?;
        for (path, failure) in failures {
            let (file, name) = &places[path];
            self.revise(file, name, &failure, program, may_update);
        }
        Ok(())
    }

    /// A reproduction that the user has taken the `#[ignore]` off has never passed.
    fn is_a_known_bug(&mut self, (file, name): &(PathBuf, &str), failure: &Failure) -> bool {
        self.open(file).is_some_and(|contents| {
            let test = contents.outline.tests.iter().find(|test| test.name == *name);
            test.and_then(|test| contents.reason_that_was_removed(test, failure)).is_some()
        })
    }

    fn revise(
        &mut self,
        file: &Path,
        name: &str,
        failure: &Failure,
        program: &Invocation,
        may_update: bool,
    ) -> Option<()> {
        let contents = self.open(file)?;
        let outline = &contents.outline;
        let test = outline.tests.iter().find(|test| test.name == name)?;
        let function = self.function_at(file, test.extent.start);
        let line = failure
            .place
            .as_ref()
            .filter(|place| program.resolve(&place.file) == file)
            .map(|place| place.line);
        let message = failure.message.as_deref().unwrap_or_default();
        // `--fresh` alone is no consent to new values in the user's own tests.
        let may_update = may_update
            && !self.has_other_features(&contents)
            && (!self.generated.is_restarted(file, &function) || (self.accepts)(&function));
        // Two tests must not be given one name.
        let is_taken = |name: &str| {
            outline.namespace.items.contains(name)
                || self.updated.contains_key(&(file.into(), name.into()))
        };
        let mut edits = Vec::new();
        let mut new_name = None;
        match line.and_then(|line| {
            Some((line, update::difference(&contents, test, is_taken, line, message)?))
        }) {
            Some((line, difference)) => {
                self.note(
                    file,
                    test,
                    line,
                    Some(difference.expression),
                    [difference.old, difference.new],
                );
                if may_update {
                    (edits, new_name) = (difference.edits, difference.name);
                    let listings = self.fingerprints.entry(file.into()).or_default();
                    let section = contents.position(test.extent.start);
                    listings.entry(section).or_default().extend(difference.fingerprints);
                }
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
                self.note(file, test, line.unwrap_or(first_line(test)), None, [old.into(), new]);
            }
        }
        let first_name = self.first_name(file, test);
        self.updated.insert((file.into(), new_name.unwrap_or(name.into())), first_name);
        match edits.is_empty() {
            true => self.give_up(file, &contents, test, Remedy::Ignore),
            false => self.edits.entry(file.into()).or_default().extend(edits),
        }
        Some(())
    }

    fn has_other_features(&self, contents: &Contents) -> bool {
        generated::features(self.check.unit).is_some() && !contents.has_gate_of(self.check.unit)
    }

    /// The function whose section has this offset of an open file, or else what its header names.
    fn function_at(&self, file: &Path, offset: usize) -> String {
        let function = self.opened[file].section_at(offset).function.as_ref();
        function.unwrap_or(&self.generated.files[file].header.label).clone()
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
        values: [String; 2],
    ) -> &mut Regression {
        let name = self.first_name(file, test);
        let lines = self.lines_on_disk.entry(file.into()).or_insert_with(|| {
            let tests = Contents::of(&self.generated.files[file].original).outline.tests;
            tests.iter().map(|test| (test.name.clone(), first_line(test))).collect()
        });
        let on_disk = lines.get(&name).copied();
        let line = (line + on_disk.unwrap_or(first_line(test))).saturating_sub(first_line(test));
        let regression = self.push(file, test.extent.start, name, line, values);
        regression.expression = expression;
        regression
    }

    fn push(
        &mut self,
        file: &Path,
        offset: usize,
        test: String,
        line: usize,
        [old, new]: [String; 2],
    ) -> &mut Regression {
        let regression = Regression {
            test,
            file: util::shown_path(file),
            line,
            function: self.function_at(file, offset),
            expression: None,
            old,
            new,
            remedy: Remedy::Update,
            uncompared: Vec::new(),
            is_accepted: false,
        };
        let at = self.regressions.len();
        self.regressions.push((file.into(), regression));
        &mut self.regressions[at].1
    }

    fn apply_edits(&mut self) -> Result<()> {
        let mut texts = BTreeMap::new();
        for (path, edits) in std::mem::take(&mut self.edits) {
            let old = &self.opened[&path];
            let new = edit::revise(old, edits, self.fingerprints.remove(&path).unwrap_or_default());
            texts.insert(path, [old.text.clone(), new]);
        }
        self.edited.extend(texts.keys().cloned());
        self.check.replace(self.generated, texts)
    }
}

fn first_line(test: &TestItem) -> usize {
    test.function.sig.ident.span().start().line
}
