//! Finds the user's own line on the way to a panic in a dependency or in the standard library.

use anyhow::Result;

use super::Verifier;
use super::compile::Compiler;
use super::verdict::tests_of;
use crate::execute::TestProgram;
use crate::files::layout::{Draft, Layout};
use crate::model::{Confidence, PanicPlace, TestCase};
use crate::util;

impl Verifier<'_> {
    /// That takes another build, so it is done only for the findings that lead the report.
    pub(super) fn find_callers(
        &self,
        compiler: &Compiler,
        draft: &Draft,
        cases: &mut [TestCase],
    ) -> Result<()> {
        let Layout { unit, planner, .. } = self.layout;
        let is_foreign = |at: &PanicPlace| {
            !planner.sources.files.contains_key(&unit.invocation.resolve(&at.file))
        };
        let mut tests = tests_of(draft);
        tests.retain(|_, members| {
            let case = &cases[members[0]];
            let place = case.failure().and_then(|failure| failure.place.as_ref());
            case.confidence() == Confidence::High && place.is_some_and(is_foreign)
        });
        if tests.is_empty() || self.schedule.affordable(1, super::USUAL_TIME.0 * 4) == 0 {
            return Ok(());
        }
        let Some(program) = compiler.with_lines(draft)? else { return Ok(()) };
        let program = TestProgram::new(program, self.setup)?;
        for (path, members) in tests {
            // A backtrace names files from the folder in which the test runs.
            let own = program.backtrace(path)?.into_iter().find_map(|frame| {
                let file = util::normalise(&unit.package_root().join(&frame.file));
                let name = file.strip_prefix(&unit.invocation.folder).unwrap_or(&file);
                Some(PanicPlace { file: name.to_string_lossy().into(), ..frame })
                    .filter(|place| !is_foreign(place))
            });
            cases[members[0]].triage.iter_mut().for_each(|triage| triage.caller = own.clone());
        }
        Ok(())
    }
}
