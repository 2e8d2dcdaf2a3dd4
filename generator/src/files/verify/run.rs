//! Runs the tests of a draft: each in a process of its own, and then those that pass in one process.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;

use super::Verifier;
use super::pending::Pending;
use super::verdict::{Verdict, blame, judge, tests_of};
use crate::execute::TestProgram;
use crate::files::layout::Draft;
use crate::model::{HANG_SECONDS, TestCase};
use crate::schedule::Stage;
use crate::{progress, util};

/// A test's path, and the indices of its cases.
type Test<'a> = (&'a str, &'a [usize]);

impl Verifier<'_> {
    /// Adds to the compiler's `verdicts`. A test that those will rewrite is not run.
    pub(super) fn run(
        &self,
        program: &TestProgram,
        draft: &Draft,
        Pending { cases, has_run_alone, .. }: &mut Pending,
        verdicts: &mut BTreeMap<usize, Verdict>,
    ) -> Result<()> {
        let mut tests = tests_of(draft);
        let stays = |at: &usize| verdicts.get(at).is_none_or(Verdict::is_about_a_lint);
        tests.retain(|_, members| members.iter().all(stays));
        let new = tests.iter().filter(|(_, members)| members.iter().any(|&at| !has_run_alone[at]));
        let (hangs, others): (Vec<Test>, Vec<Test>) = new
            .map(|(&path, members)| (path, &members[..]))
            .partition(|(_, members)| cases[members[0]].hangs());
        let mut judged = self.run_alone(program, others, cases, None)?;
        let end = self.schedule.end_of(Stage::Confirming, hangs.len());
        let last_start = end.and_then(|end| end.checked_sub(Duration::from_secs(HANG_SECONDS)));
        judged.extend(self.run_alone(program, hangs, cases, last_start)?);
        for (members, verdict) in judged {
            match verdict {
                Some(verdict) => blame(members, verdict, verdicts),
                None => members.iter().for_each(|&at| has_run_alone[at] = true),
            }
        }
        tests.retain(|_, members| {
            let first = &cases[members[0]];
            members.iter().all(|&at| has_run_alone[at]) && !first.is_ignored() && !first.runs_apart
        });
        let passing: Vec<_> = tests.keys().copied().collect();
        for failed in program.together(&passing)? {
            let verdict = Verdict::Drop("it depends on which tests ran before it".into());
            blame(&tests[passing[failed]], verdict, verdicts);
        }
        Ok(())
    }

    /// Each test's cases, with a verdict if it does not end as it should or has no time to start.
    fn run_alone<'t>(
        &self,
        program: &TestProgram,
        tests: Vec<Test<'t>>,
        cases: &[TestCase],
        last_start: Option<Instant>,
    ) -> Result<Vec<(&'t [usize], Option<Verdict>)>> {
        progress::expect_jobs(tests.len());
        let run = |(): &mut (), (path, members): Test<'t>| {
            let verdict = match util::has_passed(last_start) {
                true => Some(Verdict::Postpone),
                false => judge(&cases[members[0]], program.alone(path, 1)?.0),
            };
            progress::finish_job();
            Ok((members, verdict))
        };
        util::in_parallel(&mut vec![(); self.jobs], tests, run).into_iter().collect()
    }
}
