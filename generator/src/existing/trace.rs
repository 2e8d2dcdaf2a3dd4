//! Runs the tests that a project has on the crate with probes, to learn what each one reaches.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, anyhow};
use sbst::abi::{Datum, TRACE_MARK};
use sbst_search::{BranchId, MutantId, SiteId};

use super::check::RegressionCheck;
use super::doctests::Doctests;
use super::generated::{Contents, GeneratedFiles};
use super::locate::Locator;
use crate::analysis::Example;
use crate::execute::{self, Ran, TestProgram};
use crate::instrument::Build;
use crate::model::{Failure, Inventory, LIKELY_BUG, OUTDATED, POISONS_A_LOCK, Place};
use crate::project::{self, BuildVariant, Diagnostic, Invocation};
use crate::util;

/// With probes and a survey of mutants, a test takes many times as long.
const PATIENCE: u32 = 8;
const WATCH: &str = "\nextern crate sbst_probes as __sbst_watch; __sbst_watch::at_load!(crate::__sbst_watch::harness::watch_the_program());\n";

/// A test that was run with probes, and what it did.
pub struct TracedTest {
    pub path: String,
    /// The test's file, if sbst generated that.
    pub file: Option<PathBuf>,
    /// The label of the function that the file has the test for.
    pub function: Option<String>,
    /// Whether the test is one of the crate's unit tests.
    pub is_inside: bool,
    /// The reason in the test's `#[ignore]`, if it has one.
    pub reason: Option<String>,
    pub passes: bool,
    /// Whether it is a reproduction that the user has taken the `#[ignore]` off, and still fails.
    pub is_still_failing: bool,
    /// The branches and the mutants are empty unless a plain `cargo test` runs the test and it
    /// passes.
    pub covered: Vec<BranchId>,
    pub infected: Vec<MutantId>,
    pub panic: Option<Failure>,
}

impl TracedTest {
    /// Whether the user has ignored it.
    pub fn is_declined(&self) -> bool {
        let is_own =
            |it: &str| it.starts_with(LIKELY_BUG) || [OUTDATED, POISONS_A_LOCK].contains(&it);
        self.reason.as_deref().is_some_and(|reason| !is_own(reason))
    }

    /// Whether the test reproduces a panic, and now has another one.
    pub fn fails_differently(&self) -> bool {
        let said = self
            .reason
            .as_deref()
            .and_then(|reason| reason.strip_prefix(LIKELY_BUG))
            .filter(|said| !said.starts_with("it "));
        said.zip(self.panic.as_ref().and_then(|panic| panic.message.as_deref()))
            .is_some_and(|(old, new)| !new.contains(old))
    }
}

pub struct Tracer<'a> {
    pub check: RegressionCheck<'a>,
    pub generated: &'a GeneratedFiles,
    pub build: &'a Build,
    /// The crate's files with probes.
    pub texts: &'a BTreeMap<PathBuf, String>,

    pub inventory: &'a Inventory,
}

impl Tracer<'_> {
    /// The generated tests in a program, or `all` of them.
    pub fn trace(&self, program: &Invocation, all: bool) -> Result<Vec<TracedTest>> {
        let built = self.compile(program, None)?.map_err(|said| {
            let context =
                format!("the tests in {} do not compile with probes", program.root.display());
            anyhow!("{}", said[0].message).context(context)
        })?;
        self.trace_built(&built, program, all)
    }

    /// The examples that `cargo test` runs, and how many of them do not compile here.
    pub fn trace_doctests(
        &self,
        examples: &[Example],
        like: Option<&Invocation>,
    ) -> Result<(Vec<TracedTest>, usize)> {
        let compile = |program: &_, text| self.compile(program, Some(text));
        let doctests = Doctests::compile(self.check.unit, examples, like, compile)?;
        let Some((_, built)) = &doctests.built else { return Ok((Vec::new(), doctests.broken)) };
        let mut tests = self.trace_built(built, &doctests.program, true)?;
        tests.iter_mut().for_each(|test| test.path = doctests.name_of(&test.path));
        Ok((tests, doctests.broken))
    }

    fn trace_built(
        &self,
        built: &TestProgram,
        program: &Invocation,
        all: bool,
    ) -> Result<Vec<TracedTest>> {
        let files: Vec<_> =
            self.generated.remaining().map(|(path, _, text)| (path, Contents::of(text))).collect();
        let mut items = BTreeMap::new();
        for (path, contents) in &files {
            for test in &contents.outline.tests {
                items.insert((*path, test.name.as_str()), (test, contents));
            }
        }
        let locator = Locator::new(self.generated, program);
        let is_inside = self.is_inside(program);
        let mut tests = Vec::new();
        for (path, is_ignored) in built.tests()? {
            let place = locator.locate(path);
            let item = place.and_then(|place| items.get(&place));
            if item.is_some() || (all && !is_ignored) {
                let reason = item.and_then(|(item, _)| item.reason.clone());
                tests.push(TracedTest {
                    path: path.into(),
                    file: place.map(|(file, _)| file.into()),
                    function: item
                        .and_then(|(test, file)| file.function_of(test).map(String::from)),
                    is_inside,
                    reason,
                    passes: false,
                    is_still_failing: false,
                    covered: Vec::new(),
                    infected: Vec::new(),
                    panic: None,
                });
            }
        }
        let run = |(): &mut (), test| self.run(built, program, test);
        let ran = util::in_parallel(&mut vec![(); self.check.jobs], tests, run).into_iter();
        let with_its_reason = |(mut test, failure): (TracedTest, Option<Failure>)| {
            let item = locator.locate(&test.path).and_then(|place| items.get(&place));
            let each = item.zip(failure.filter(|_| test.reason.is_none()));
            if let Some(reason) =
                each.and_then(|((item, file), it)| file.reason_that_was_removed(item, &it))
            {
                (test.reason, test.is_still_failing) = (Some(reason), true);
            }
            test
        };
        ran.map(|it| it.map(with_its_reason)).collect()
    }

    fn is_inside(&self, program: &Invocation) -> bool {
        let own = &self.check.unit.invocation;
        program.resolve(&program.root) == own.resolve(&own.root)
    }

    /// The program, or else rustc's errors. Its root has this `text`, if it is no file of the project.
    fn compile(
        &self,
        program: &Invocation,
        text: Option<String>,
    ) -> Result<Result<TestProgram<'_>, Vec<Diagnostic>>> {
        let unit = self.check.unit;
        let mut program = BuildVariant::apply_any(self.check.masked, unit, program)?;
        let root = program.resolve(&program.root);
        let mut revisions = super::revisions(unit, self.generated, &program);
        if self.is_inside(&program) {
            revisions
                .extend(self.texts.iter().map(|(path, text)| (path.clone(), Some(text.clone()))));
        } else {
            program.link(&unit.crate_name(), &self.build.rlib);
        }
        let text = text.or(revisions.remove(&root).flatten());
        let text = text.map_or_else(|| util::read_text(&root), Ok)?;
        revisions.insert(root, Some(text + WATCH));
        // Probes keep every function alive, also one that needs what only a device has.
        let mut undefined = BTreeSet::new();
        let (built, said) = loop {
            let link = |rustc: &mut _| self.build.runtime.link(rustc, &undefined);
            let (built, said) =
                project::compile_existing_tests(unit, "probed", &program, &revisions, link)?;
            if !project::add_undefined(&said, &mut undefined) {
                break (built, said);
            }
        };
        let errors = Vec::from_iter(said.into_iter().filter(|said| said.is_error));
        Ok(if errors.is_empty() {
            Ok(TestProgram::new(built, self.check.setup)?)
        } else {
            Err(errors)
        })
    }

    fn run(
        &self,
        built: &TestProgram,
        program: &Invocation,
        mut test: TracedTest,
    ) -> Result<(TracedTest, Option<Failure>)> {
        // Whoever ignored a test did not want it run.
        if test.reason.as_ref().is_some_and(|reason| !reason.starts_with(LIKELY_BUG)) {
            return Ok((test, None));
        }
        let (ran, output) = built.alone(&test.path, PATIENCE)?;
        let mark = output.windows(TRACE_MARK.len()).position(|bytes| bytes == TRACE_MARK);
        let (said, trace) = output.split_at(mark.unwrap_or(output.len()));
        test.passes = matches!(ran, Ran::Passed);
        test.panic = execute::panic_in(&String::from_utf8_lossy(said));
        if test.passes && test.reason.is_none() {
            let trace =
                trace.strip_prefix(TRACE_MARK).and_then(|mut bytes| Datum::decode(&mut bytes));
            (test.covered, test.infected) =
                trace.and_then(|trace| self.read(&trace, program)).unwrap_or_default();
        }
        Ok((test, if let Ran::Failed(failure) = ran { Some(failure) } else { None }))
    }

    fn read(&self, trace: &Datum, program: &Invocation) -> Option<(Vec<BranchId>, Vec<MutantId>)> {
        let Datum::List(parts) = trace else { return None };
        let [Datum::List(functions), Datum::List(outcomes), Datum::List(mutants)] = &parts[..]
        else {
            return None;
        };
        let sites = self.renumber(functions, program)?;
        let site = |number: u32| *sites.get(number as usize)?;
        let number =
            |datum: &Datum| if let Datum::Unsigned(n) = datum { Some(*n as u32) } else { None };
        let branches = outcomes
            .iter()
            .filter_map(number)
            .filter_map(|n| Some(SiteId(site(n / 2)?).branch(n % 2 == 1)));
        let mutants = mutants.iter().filter_map(number).map(sbst::mutant::parts);
        let mutants = mutants
            .filter_map(|(at, change)| Some(MutantId(sbst::mutant::number(site(at)?, change))));
        Some((
            branches.filter(|&branch| self.inventory.graph.is_goal(branch)).collect(),
            mutants.collect(),
        ))
    }

    /// For each site of a test program, its number in the library that is searched.
    fn renumber(&self, functions: &[Datum], program: &Invocation) -> Option<Vec<Option<u32>>> {
        use Datum::{List, Text, Unsigned};
        let mut rows = Vec::new();
        let mut total = 0;
        for function in functions {
            let List(fields) = function else { return None };
            let [Text(name), Text(file), Unsigned(line), Unsigned(serial), Unsigned(count)] =
                &fields[..]
            else {
                return None;
            };
            let key = (name.clone(), Place { file: program.resolve(file), line: *line as usize });
            rows.push((key, serial, total..total + *count as usize));
            total += *count as usize;
        }
        rows.sort_by(|a, b| (&a.0, a.1).cmp(&(&b.0, b.1)));
        let mut sites = vec![None; total];
        for (nth, (key, _, own)) in
            rows.chunk_by(|a, b| a.0 == b.0).flat_map(|alike| alike.iter().enumerate())
        {
            let theirs =
                self.inventory.sites_of(key, nth).filter(|theirs| theirs.len() == own.len());
            own.clone()
                .zip(theirs.unwrap_or_default())
                .for_each(|(own, theirs)| sites[own] = Some(theirs));
        }
        Some(sites)
    }
}
