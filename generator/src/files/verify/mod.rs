//! Compiles the new tests against the real, uninstrumented crate, and runs them.
//!
//! Only what passes is written. A case that does not is left out, and the rest are compiled and
//! run again, so the tests that are written are exactly the ones that passed.

mod callers;
mod compile;
mod contrary;
mod features;
mod link;
mod pending;
mod run;
mod systems;
mod unwanted;
mod variants;
mod verdict;

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::layout::{Layout, TestFile};
use crate::codegen;
use crate::execute::TestProgram;
use crate::model::{Apart, ExistingCoverage, Failure, FailureKind, RunSetup, Suite, TestCase};
use crate::project::{Project, Variants};
use crate::schedule::Schedule;
use compile::{Compiled, Compiler};
use pending::Pending;

/// Each pass that is not the last changes or removes a case, and few passes find anything new.
const MOST_PASSES: usize = 24;
/// About what all the passes take: once, and for each case.
const USUAL_TIME: (Duration, Duration) = (Duration::from_millis(1500), Duration::from_millis(15));
/// After one pass, the rest take about as long as so many compilations.
const FURTHER_COMPILATIONS: u32 = 4;
const NEEDS_THE_DEVICE: &str =
    "it fails here as a use of the device's registers or instructions does";
const FAILS_WITH_A_DOUBLE: &str = "it fails, but with answers that no real implementation may give";
const WAITS: &str =
    "its future does not end in time; with tokio's feature `test-util`, timers take no time";
const PANICS_WITH_A_STATIC: &str = "it panics, and uses a static that other tests share";

pub struct Verifier<'a> {
    pub project: &'a Project,
    pub layout: &'a Layout<'a>,
    pub setup: &'a RunSetup,
    pub variants: &'a Variants,
    pub known: &'a ExistingCoverage,
    pub schedule: Schedule<'a>,
    pub jobs: usize,
}

impl Verifier<'_> {
    /// Leaves the cases that pass in the suite, in the order of the files that it returns.
    pub fn verify(&self, suite: &mut Suite) -> Result<Vec<TestFile>> {
        let is_public = |case: &TestCase| self.layout.targets[case.target.0].module.is_none();
        let mut cases = Vec::new();
        for mut case in std::mem::take(&mut suite.cases) {
            // Only the new tests are run together below, so a test that shares state must not meet
            // any others.
            let has_neighbours = !is_public(&case)
                || self.layout.is_shared
                || !self.layout.generated.files.is_empty();
            let inventory = self.layout.targets[case.target.0].inventory;
            if has_neighbours && !case.is_ignored() && inventory.shares_state(&case.covered) {
                case.apart.get_or_insert(Apart::Statics);
            }
            let target = &self.layout.targets[case.target.0];
            case.gates.extend(systems::gates(self.layout.planner.sources, target, &case));
            match case.failure() {
                _ if !case.is_reproduction() && self.is_declined(&case) => {
                    suite.declined.add(&case)
                }
                Some(failure) if self.needs_the_device(failure) => {
                    suite.left_out.push(case.left_out(NEEDS_THE_DEVICE.into()))
                }
                Some(_) if case.is_reproduction() && self.has_doubles(&case) => {
                    suite.left_out.push(case.left_out(FAILS_WITH_A_DOUBLE.into()))
                }
                Some(failure) if failure.kind == FailureKind::Hang && self.is_awaited(&case) => {
                    suite.left_out.push(case.left_out(WAITS.into()))
                }
                Some(_) if case.apart.is_some() => {
                    suite.left_out.push(case.left_out(PANICS_WITH_A_STATIC.into()))
                }
                _ => cases.push(case),
            }
        }
        let count = cases.len().max(1);
        let (public, private): (Vec<_>, Vec<_>) = cases.into_iter().partition(is_public);
        let schedule = self.schedule.part(public.len() as f64 / count as f64);
        Ok([
            Self { schedule, ..*self }.verify_together(public, true, suite)?,
            self.verify_together(private, false, suite)?,
        ]
        .concat())
    }

    /// A future may well wait for long, or for something that no test supplies.
    fn is_awaited(&self, case: &TestCase) -> bool {
        let function = self.layout.targets[case.target.0].function;
        function.is_async || function.output.future().is_some()
    }

    fn has_doubles(&self, case: &TestCase) -> bool {
        case.replay.is_none()
            && codegen::has_doubles(&self.layout.targets[case.target.0], &case.input)
    }

    /// Off the device, a register is a wild address, and a dependency leaves an instruction
    /// `unimplemented!()`.
    fn needs_the_device(&self, Failure { kind, message, place }: &Failure) -> bool {
        let Layout { unit, planner, .. } = self.layout;
        let file = place.as_ref().map(|place| unit.invocation.resolve(&place.file));
        let is_a_stub = message.as_ref().is_some_and(|said| said.starts_with("not implemented"))
            && file.is_some_and(|file| !planner.sources.files.contains_key(&file));
        unit.is_firmware && (*kind == FailureKind::Crash || is_a_stub)
    }

    /// Verifies cases that are compiled into one program.
    fn verify_together(
        &self,
        cases: Vec<TestCase>,
        is_public: bool,
        suite: &mut Suite,
    ) -> Result<Vec<TestFile>> {
        if cases.is_empty() {
            return Ok(Vec::new());
        }
        let compiler = Compiler::new(self.project, self.layout, is_public)?;
        let mut time_needed = USUAL_TIME.0 + USUAL_TIME.1 * cases.len() as u32;
        let mut pending = Pending::new(cases);
        let mut is_gated = false;
        for _ in 0..MOST_PASSES {
            pending.keep_most_useful(
                self.schedule.affordable(pending.cases.len(), time_needed),
                suite,
            );
            if pending.cases.is_empty() {
                return Ok(Vec::new());
            }
            let started = Instant::now();
            let draft = self.layout.draft(&pending.cases, &pending.deprecated)?;
            let (Compiled { program, mut verdicts, warnings }, on_variants) =
                match self.compile(&compiler, &draft, &pending) {
                    Ok(compiled) => compiled,
                    Err(error) => {
                        let all = (0..pending.cases.len(), error.downcast()?);
                        let mut verdicts = BTreeMap::new();
                        self.blame_link(&compiler, &pending, all, &mut verdicts)?;
                        pending.apply(verdicts, suite);
                        continue;
                    }
                };
            time_needed = started.elapsed() * FURTHER_COMPILATIONS;
            self.drop_deprecated(&pending, &warnings, &mut verdicts);
            if let Some(program) = program {
                let program = TestProgram::new(program, self.setup)?;
                self.run(&program, &draft, &mut pending, &mut verdicts)?;
                self.run_variants(on_variants, &draft, &mut pending, &mut verdicts)?;
            }
            // The cases are as they will be written, so what is left to decide is decided once.
            if verdicts.is_empty() {
                verdicts = pending.cleared();
            }
            if verdicts.is_empty() && !std::mem::replace(&mut is_gated, true) {
                self.gate_on_features(&compiler, &pending, &mut verdicts)?;
            }
            self.withhold(&pending, &mut verdicts);
            log::info!(
                "of {} cases, {} must change, and there are {} warnings",
                pending.cases.len(),
                verdicts.len(),
                warnings.len()
            );
            if verdicts.is_empty() && warnings.is_empty() {
                self.find_callers(&compiler, &draft, &mut pending.cases)?;
                suite.cases.extend(pending.cases);
                return Ok(draft.files);
            }
            pending.allow(warnings, &verdicts);
            pending.apply(verdicts, suite);
        }
        bail!("the generated tests keep failing in new ways, so nothing was written")
    }
}
