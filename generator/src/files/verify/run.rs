//! Runs the tests of a draft: each in a process of its own, and then those that pass in one process.

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::Result;

use super::Verifier;
use super::pending::Pending;
use super::verdict::{Verdict, blame, judge, tests_of};
use crate::execute::TestProgram;
use crate::files::layout::Draft;
use crate::model::TestCase;
use crate::schedule::Stage;
use crate::{progress, util};

/// Under a deadline, the share of what is left in which the tests must have run alone.
const SHARE: f64 = 0.4;

/// A test's path, and the indices of its cases.
type Test<'a> = (&'a str, &'a [usize]);

impl Verifier<'_> {
    /// Adds to the compiler's `verdicts`. A test that those will rewrite is not run.
    pub(super) fn run(
        &self,
        program: &TestProgram,
        draft: &Draft,
        Pending { cases, checks, .. }: &mut Pending,
        verdicts: &mut BTreeMap<usize, Verdict>,
    ) -> Result<()> {
        let mut tests = tests_of(draft);
        tests.retain(|_, members| !members.iter().any(|at| verdicts.contains_key(at)));
        let new =
            tests.iter().filter(|(_, members)| members.iter().any(|&at| !checks[at].has_run_alone));
        let (slow, quick): (Vec<Test>, Vec<Test>) = new
            .map(|(&path, members)| (path, &members[..]))
            .partition(|(_, members)| cases[members[0]].hangs_or_crashes());
        let end = self.schedule.left().map(|left| Instant::now() + left.mul_f64(SHARE));
        let mut judged = self.run_alone(program, quick, cases, end)?;
        let end = self.schedule.end_of(Stage::Confirming, slow.len());
        judged.extend(self.run_alone(program, slow, cases, end)?);
        for (members, verdict) in judged {
            match verdict {
                Some(verdict) => blame(members, verdict, verdicts),
                None => members.iter().for_each(|&at| checks[at].has_run_alone = true),
            }
        }
        tests.retain(|_, members| {
            let first = &cases[members[0]];
            members.iter().all(|&at| checks[at].has_run_alone)
                && !first.is_ignored()
                && first.apart.is_none()
        });
        let passing: Vec<_> = tests.keys().copied().collect();
        for failed in program.together(&passing, self.jobs)? {
            let verdict = Verdict::Drop("it depends on which tests ran before it".into());
            blame(&tests[passing[failed]], verdict, verdicts);
        }
        Ok(())
    }

    /// Each test's cases, with a verdict if it does not end as it should or by the `end`.
    fn run_alone<'t>(
        &self,
        program: &TestProgram,
        tests: Vec<Test<'t>>,
        cases: &[TestCase],
        end: Option<Instant>,
    ) -> Result<Vec<(&'t [usize], Option<Verdict>)>> {
        progress::expect_jobs(tests.len());
        let run = |(): &mut (), (path, members): Test<'t>| {
            let ran = program.alone_until(path, end)?;
            let verdict = ran.map_or(Some(Verdict::Postpone), |ran| judge(&cases[members[0]], ran));
            progress::finish_job();
            Ok((members, verdict))
        };
        util::in_parallel(&mut vec![(); self.jobs], tests, run).into_iter().collect()
    }
}
