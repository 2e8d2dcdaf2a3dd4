//! Runs the tests that pass here on the crate as others will build it.

use std::collections::BTreeMap;

use anyhow::Result;

use super::Verifier;
use super::compile::{Compiled, Compiler};
use super::pending::Pending;
use super::verdict::{Verdict, blame, tests_of};
use crate::execute::{Ran, TestProgram};
use crate::files::layout::Draft;
use crate::project::Variants;
use crate::util;

const DEPENDS_ON_THE_BUILD: &str =
    "it depends on the package's version, or on a variable that is compiled in";
const NOT_CHECKED: &str =
    "The result depends on the version or on a variable of the build, so it is not checked.";
const NEEDS_DEBUG_CODE: &str = "it does not compile with --release";

/// How a test fares on a variant.
pub enum Trouble {
    DoesNotCompile,
    Fails,
}

/// A draft as it compiled on each variant on which its tests have to be tried.
pub struct OnVariants {
    release: Option<Compiled>,
    elsewhere: Option<Compiled>,
}

impl Verifier<'_> {
    /// Compiles a draft against the crate, and beside that against the variants, unless every case
    /// has been tried on those.
    pub(super) fn compile(
        &self,
        compiler: &Compiler,
        draft: &Draft,
        pending: &Pending,
    ) -> Result<(Compiled, OnVariants)> {
        let Variants { elsewhere, release, .. } = self.variants;
        let has_news = pending.checks.iter().any(|checks| !checks.has_run_on_variants);
        let on = |variant: &Option<_>| {
            let Some(variant) = variant.as_ref().filter(|_| has_news) else { return Ok(None) };
            compiler.compile_on(variant, draft)
        };
        let on_variants =
            || anyhow::Ok(OnVariants { release: on(release)?, elsewhere: on(elsewhere)? });
        let (on_variants, compiled) = match self.jobs {
            1 => (on_variants(), compiler.compile(draft)),
            _ => util::both(on_variants, || compiler.compile(draft)),
        };
        Ok((compiled?, on_variants?))
    }

    /// Adds to the `verdicts`. A test that those will rewrite is not run.
    pub(super) fn run_variants(
        &self,
        OnVariants { release, elsewhere }: OnVariants,
        draft: &Draft,
        Pending { cases, checks, .. }: &mut Pending,
        verdicts: &mut BTreeMap<usize, Verdict>,
    ) -> Result<()> {
        let mut tests = tests_of(draft);
        tests.retain(|_, members| {
            members.iter().any(|&at| !checks[at].has_run_on_variants)
                && !members.iter().any(|at| verdicts.contains_key(at))
        });
        if [&release, &elsewhere].into_iter().flatten().all(|one| one.program.is_some()) {
            tests.values().flatten().for_each(|&at| checks[at].has_run_on_variants = true);
        }
        tests.retain(|_, members| !cases[members[0]].is_ignored());
        let mut in_release = tests.clone();
        in_release.retain(|_, members| !cases[members[0]].needs_debug_assertions());
        for (members, trouble) in self.troubles(release, in_release)? {
            let verdict = match trouble {
                Trouble::DoesNotCompile => Verdict::Drop(NEEDS_DEBUG_CODE.into()),
                Trouble::Fails => Verdict::DebugOnly,
            };
            blame(&members, verdict, verdicts);
        }
        for (members, _) in self.troubles(elsewhere, tests)? {
            let verdict = match cases[members[0]].is_checked() {
                true => Verdict::Uncheck(NOT_CHECKED),
                false => Verdict::Drop(DEPENDS_ON_THE_BUILD.into()),
            };
            blame(&members, verdict, verdicts);
        }
        Ok(())
    }

    /// The cases that do not compile on a variant, or else those of each of the `tests` that fails.
    pub(super) fn troubles(
        &self,
        compiled: Option<Compiled>,
        tests: BTreeMap<&str, Vec<usize>>,
    ) -> Result<Vec<(Vec<usize>, Trouble)>> {
        let Some(Compiled { program, verdicts, .. }) = compiled else { return Ok(Vec::new()) };
        let Some(program) = program else {
            return Ok(verdicts
                .into_keys()
                .map(|at| (vec![at], Trouble::DoesNotCompile))
                .collect());
        };
        let program = TestProgram::new(program, self.setup)?;
        if program.pass(&Vec::from_iter(tests.keys().copied()), |_| ())? {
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
