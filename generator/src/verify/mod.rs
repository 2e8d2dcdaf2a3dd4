//! Stage 7: compiles the tests against the real, uninstrumented crate, and runs them.
//!
//! Only what passes is written. A test that does not is left out, and the rest are compiled and
//! run again, so the files that are written are exactly the ones that passed.

mod compile;
mod run;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};
use sbst_search::{TargetId, Value};

use crate::execute::{Failure, FailureKind, Outcome, Setting};
use crate::output::{Change, Draft, Layout, TestFile};
use crate::project::Project;
use crate::suite::{LeftOut, Suite, Test};
use run::{Ran, TestBinary};

/// Each pass that is not the last changes or removes a test, and few passes find anything new.
const MOST_PASSES: usize = 12;

#[derive(Default)]
pub struct Verified {
    pub tests: Vec<Test>,
    pub files: Vec<TestFile>,
    pub changes: Vec<Change>,
    pub left_out: Vec<LeftOut>,
}

/// What must happen to a test that is not yet right.
enum Verdict {
    Drop(String),
    /// On the real build it fails in another way than it did with probes.
    Correct(Failure),
    AllowDeprecated,
}

pub struct Verifier<'a> {
    pub project: &'a Project,
    pub layout: &'a Layout<'a>,
    pub setting: &'a Setting,
    pub jobs: usize,
}

impl Verifier<'_> {
    pub fn verify(&self, Suite { tests, left_out }: Suite) -> Result<Verified> {
        let is_public = |test: &Test| self.layout.subjects[test.target.0].call.home.is_none();
        let (public, private) = tests.into_iter().partition(is_public);
        let mut verified = Verified { left_out, ..Verified::default() };
        self.verify_together(public, &mut verified)?;
        self.verify_together(private, &mut verified)?;
        verified.changes = self.layout.changes(&verified.files)?;
        Ok(verified)
    }

    /// Verifies tests that are compiled into one program.
    fn verify_together(&self, mut tests: Vec<Test>, verified: &mut Verified) -> Result<()> {
        let mut deprecated = BTreeSet::new();
        // Confirming a hang takes seconds, so it is done once.
        let mut confirmed: Vec<(TargetId, Value)> = Vec::new();
        let mut compiler = compile::Compiler::new(self.project, self.layout.unit);
        for _ in 0..MOST_PASSES {
            if tests.is_empty() {
                return Ok(());
            }
            let draft = self.layout.draft(&tests, &deprecated)?;
            let verdicts = match compiler.compile(&draft)? {
                Ok(program) => self.run(
                    &TestBinary::new(program, self.setting)?,
                    &draft,
                    &tests,
                    &mut confirmed,
                )?,
                Err(verdicts) => verdicts,
            };
            if verdicts.is_empty() {
                verified.files.extend(draft.files);
                verified.tests.extend(tests);
                return Ok(());
            }
            for (at, verdict) in verdicts.into_iter().rev() {
                match verdict {
                    Verdict::Correct(failure) => tests[at].outcome = Outcome::Failed(failure),
                    Verdict::AllowDeprecated => drop(deprecated.insert(tests[at].target)),
                    Verdict::Drop(reason) => {
                        verified.left_out.push(tests.remove(at).left_out(reason))
                    }
                }
            }
        }
        bail!("the generated tests keep failing in new ways, so nothing was written")
    }

    /// Runs each test in a process of its own, and then the ones that pass in one process.
    fn run(
        &self,
        binary: &TestBinary,
        draft: &Draft,
        tests: &[Test],
        confirmed: &mut Vec<(TargetId, Value)>,
    ) -> Result<BTreeMap<usize, Verdict>> {
        let paths: Vec<&str> =
            draft.files.iter().flat_map(|file| &file.test_paths).map(String::as_str).collect();
        let is_confirmed = |test: &Test| {
            confirmed.iter().any(|(t, input)| *t == test.target && *input == test.input)
        };
        let pending: Vec<_> = (0..tests.len()).filter(|&at| !is_confirmed(&tests[at])).collect();
        let ran = crate::util::in_parallel(&mut vec![(); self.jobs], pending, |(), at| {
            Ok((at, binary.alone(paths[at])?))
        });
        let mut verdicts = BTreeMap::new();
        for (at, ran) in ran.into_iter().collect::<Result<Vec<_>>>()? {
            match judge(&tests[at], ran) {
                Some(verdict) => drop(verdicts.insert(at, verdict)),
                None if tests[at].is_reproduction() => {
                    confirmed.push((tests[at].target, tests[at].input.clone()))
                }
                None => {}
            }
        }
        let passing: Vec<_> = (0..tests.len())
            .filter(|at| !verdicts.contains_key(at) && !tests[*at].is_ignored())
            .collect();
        for failed in binary.together(&passing.iter().map(|&at| paths[at]).collect::<Vec<_>>())? {
            verdicts.insert(
                passing[failed],
                Verdict::Drop("it depends on which tests ran before it".into()),
            );
        }
        Ok(verdicts)
    }
}

/// A reproduction must fail as it was found to, and any other test must pass.
fn judge(test: &Test, ran: Ran) -> Option<Verdict> {
    let drop = |reason: &str| Some(Verdict::Drop(reason.into()));
    match (test.failure(), ran) {
        (_, Ran::Refused) => drop("as a test, it tries something that the sandbox forbids"),
        (_, Ran::Passed) if !test.is_reproduction() => None,
        (Some(Failure { kind: FailureKind::Hang, .. }), Ran::Passed) => {
            drop("it returns, but needs more than --max-steps or --timeout allow")
        }
        (_, Ran::Passed) => drop("it fails only with probes"),
        (Some(expected), Ran::Failed(real)) if test.is_reproduction() => match real.kind {
            kind if kind == expected.kind => None,
            FailureKind::Panic => drop("it fails in another way without probes"),
            _ => Some(Verdict::Correct(real)),
        },
        (Some(expected), Ran::Failed(real))
            if expected.message.is_some() && real.kind == FailureKind::Panic =>
        {
            Some(Verdict::Correct(Failure { message: None, ..expected.clone() }))
        }
        (_, Ran::Failed(real)) if real.kind == FailureKind::Panic => {
            drop("its result is different in a real test")
        }
        (_, Ran::Failed(real)) => drop(&format!("as a test, {}", real.message.unwrap_or_default())),
    }
}
