//! Runs the tests that pass here on the crate as others will build it.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Verifier;
use super::compile::{Compiled, Compiler};
use super::verdict::{Verdict, blame, tests_of};
use crate::error::Advice;
use crate::execute::{Ran, TestProgram};
use crate::files::layout::Draft;
use crate::model::TestCase;
use crate::project::{BuildVariant, Rejected, Variants};
use crate::util;

const DEPENDS_ON_THE_BUILD: &str =
    "it depends on the package's version, or on a variable that is compiled in";
const NOT_CHECKED: &str =
    "The result depends on the version or on a variable of the build, so it is not checked.";
const NEEDS_DEBUG_CODE: &str = "it does not compile with --release";

/// How a test fares on a variant.
enum Trouble {
    DoesNotCompile,
    Fails,
}

impl Verifier<'_> {
    pub(super) fn run_variants(
        &self,
        compiler: &Compiler,
        draft: &Draft,
        cases: &[TestCase],
    ) -> Result<BTreeMap<usize, Verdict>> {
        let Variants { elsewhere, release } = self.variants;
        let mut verdicts = BTreeMap::new();
        let holds_in_release =
            |at: usize| !cases[at].is_ignored() && !cases[at].needs_debug_assertions();
        for (members, trouble) in self.troubles(release, compiler, draft, holds_in_release)? {
            let verdict = match trouble {
                Trouble::DoesNotCompile => Verdict::Drop(NEEDS_DEBUG_CODE.into()),
                Trouble::Fails => Verdict::DebugOnly,
            };
            blame(&members, verdict, &mut verdicts);
        }
        for (members, _) in
            self.troubles(elsewhere, compiler, draft, |at| !cases[at].is_ignored())?
        {
            let verdict = match cases[members[0]].is_checked() {
                true => Verdict::Uncheck(NOT_CHECKED),
                false => Verdict::Drop(DEPENDS_ON_THE_BUILD.into()),
            };
            blame(&members, verdict, &mut verdicts);
        }
        Ok(verdicts)
    }

    /// The cases of each test that does not hold on a variant, though its first case `should_pass`.
    fn troubles(
        &self,
        variant: &Option<BuildVariant>,
        compiler: &Compiler,
        draft: &Draft,
        should_pass: impl Fn(usize) -> bool,
    ) -> Result<Vec<(Vec<usize>, Trouble)>> {
        let Some(variant) = variant else { return Ok(Vec::new()) };
        let program = match compiler.of_variant(variant).and_then(|it| it.compile(draft)) {
            Ok(Compiled { program: Some(program), .. }) => TestProgram::new(program, self.setup)?,
            Ok(Compiled { verdicts, .. }) => {
                return Ok(verdicts
                    .into_keys()
                    .map(|at| (vec![at], Trouble::DoesNotCompile))
                    .collect());
            }
            // The user's own tests do not compile there, so the new ones cannot fail there.
            Err(error) if error.is::<Advice>() || error.is::<Rejected>() => return Ok(Vec::new()),
            Err(error) => return Err(error),
        };
        let mut tests = tests_of(draft);
        tests.retain(|_, members| should_pass(members[0]));
        if tests.is_empty() || program.pass(&Vec::from_iter(tests.keys().copied()), |_| ())? {
            return Ok(Vec::new());
        }
        let run = |(): &mut (), (path, members)| {
            let passes = matches!(program.alone(path, 1)?.0, Ran::Passed);
            Ok((!passes).then_some((members, Trouble::Fails)))
        };
        let ran = util::in_parallel(&mut vec![(); self.jobs], Vec::from_iter(tests), run);
        ran.into_iter().filter_map(Result::transpose).collect()
    }
}
