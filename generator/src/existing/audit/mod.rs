//! Runs the generated tests on the real crate, and works out what `--accept` would make of each
//! one that fails or no longer compiles.

mod withdraw;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::check::{RegressionCheck, locate};
use super::edit::{self, Edit};
use super::generated::{self, Fingerprints, GeneratedFile, GeneratedFiles};
use super::rename::{Followed, Follower, Successors};
use super::update;
use crate::analysis::{Outline, TestItem};
use crate::execute::{Ran, TestProgram};
use crate::model::{Failure, FailureKind, Regression, Remedy};
use crate::project::{self, Invocation};
use crate::util;

/// A pass updates one assertion of each test. A test that fails after this many is made anew.
const MOST_UPDATES: usize = 8;
const MOST_PASSES: usize = 4 * MOST_UPDATES;
/// A test that is merely slow must not be taken for a regression.
const PATIENCE: u32 = 3;

struct Audit<'a> {
    check: &'a RegressionCheck<'a>,
    generated: &'a mut GeneratedFiles,
    accepts: &'a dyn Fn(&GeneratedFile) -> bool,
    successors: &'a Successors,
    follower: Follower<'a>,
    /// The regressions so far, each with the whole path of its file.
    regressions: Vec<(PathBuf, Regression)>,
    /// The edits of this pass.
    edits: BTreeMap<PathBuf, Vec<Edit>>,
    /// The fingerprints of the assertions that they update.
    fingerprints: BTreeMap<PathBuf, Fingerprints>,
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
        accepts: &dyn Fn(&GeneratedFile) -> bool,
        successors: &Successors,
    ) -> Result<Vec<Regression>> {
        let mut audit = Audit {
            check: self,
            edited: generated.restarted.iter().cloned().collect(),
            generated,
            successors,
            follower: Follower::new(self, successors),
            fingerprints: BTreeMap::new(),
            accepts,
            regressions: Vec::new(),
            edits: BTreeMap::new(),
            updated: BTreeMap::new(),
        };
        programs.iter().try_for_each(|program| audit.settle(program))?;
        let Audit { generated, follower, mut regressions, .. } = audit;
        let moved = follower.hand_over(generated);
        for (path, one) in &mut regressions {
            let file = &generated.files[moved.get(path).unwrap_or(path)];
            one.is_accepted =
                one.remedy != Remedy::Stop && (accepts(file) || generated.restarted.contains(path));
            if one.remedy != Remedy::Stop {
                one.function.clone_from(&file.label);
            }
        }
        regressions.sort_by_key(|(path, one)| (path.clone(), one.line));
        Ok(regressions.into_iter().map(|(_, one)| one).collect())
    }
}

impl Audit<'_> {
    fn settle(&mut self, program: &Invocation) -> Result<()> {
        let mut runs = 0;
        for _ in 0..MOST_PASSES {
            let (built, said) = project::compile_tests(
                self.check.unit,
                program,
                &self.check.revisions(self.generated, program),
                |_| (),
            )?;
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

    fn open(&self, path: &Path) -> Option<(String, Outline)> {
        let text = self.generated.files.get(path).and_then(|_| self.generated.text(path))?;
        Outline::of(&text).map(|outline| (text, outline))
    }

    fn note_rename(&mut self, Followed { file, old, new }: &Followed) {
        let Some((text, outline)) = self.open(file) else { return };
        let name = new.rsplit("::").next().unwrap_or(new);
        let user = outline.tests.iter().find(|test| text[test.extent.clone()].contains(name));
        if let Some(test) = user.or(outline.tests.first()) {
            let names = [format!("it uses `{old}`"), format!("that is `{new}` now")];
            self.note(file, test, first_line(test), None, names).remedy = Remedy::Rename;
        }
    }

    fn run(&mut self, built: &TestProgram, program: &Invocation, may_update: bool) -> Result<()> {
        let mut paths = built.tests()?;
        paths.retain(|(path, is_ignored)| {
            !is_ignored && locate(self.generated, path, program).is_some()
        });
        let paths: Vec<_> = paths.into_iter().map(|(path, _)| path).collect();
        if paths.is_empty() || built.pass(&paths, |_| ())? {
            return Ok(());
        }
        let mut failures = Vec::new();
        for (path, ran) in util::in_parallel(&mut vec![(); self.check.jobs], paths, |(), path| {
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
            failures.push((path, failure));
        }
        self.check.withhold_secrets(&mut failures, self.generated, program)?;
        for (path, failure) in failures {
            if let Some((file, name)) =
                locate(self.generated, path, program).map(|(file, name)| (file.to_owned(), name))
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
        // `--fresh` alone is no consent to new values in the user's own tests.
        let may_update = may_update
            && !self.has_other_features(&text)
            && (!self.generated.restarted.iter().any(|one| one == file)
                || (self.accepts)(&self.generated.files[file]));
        let mut edits = Vec::new();
        let mut new_name = None;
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
                if may_update {
                    (edits, new_name) = (difference.edits, difference.name);
                    self.fingerprints
                        .entry(file.into())
                        .or_default()
                        .extend(difference.fingerprints);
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
            true => self.give_up(file, &text, test, Remedy::Ignore),
            false => self.edits.entry(file.into()).or_default().extend(edits),
        }
        Some(())
    }

    fn has_other_features(&self, text: &str) -> bool {
        generated::features(self.check.unit).is_some()
            && !generated::has_gate_of(text, self.check.unit)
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
        let on_disk = Outline::of(&self.generated.files[file].original)
            .and_then(|outline| outline.tests.iter().find(|one| one.name == name).map(first_line));
        let line = (line + on_disk.unwrap_or(first_line(test))).saturating_sub(first_line(test));
        let regression = self.push(file, name, line, values);
        regression.expression = expression;
        regression
    }

    fn push(
        &mut self,
        file: &Path,
        test: String,
        line: usize,
        [old, new]: [String; 2],
    ) -> &mut Regression {
        let regression = Regression {
            test,
            file: util::shown_path(file),
            line,
            function: self.generated.files[file].label.clone(),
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
            let old = self.generated.text(&path).unwrap_or_default();
            let new =
                edit::revise(&old, edits, self.fingerprints.remove(&path).unwrap_or_default());
            texts.insert(path, [old, new]);
        }
        self.edited.extend(texts.keys().cloned());
        self.check.replace(self.generated, texts)
    }
}

fn first_line(test: &TestItem) -> usize {
    test.function.sig.ident.span().start().line
}
