//! Confirms differences on the real builds, with tests that pass on one version and fail on the other.

use anyhow::Result;

use super::Versions;
use super::search::Version;
use crate::codegen::{self, Dialect};
use crate::existing::GeneratedFiles;
use crate::files::{FileChange, Layout, TestFile, Verifier};
use crate::model::{ExistingCoverage, LeftOut, RecordedTest, Side, Sides, Suite, TestCase};
use crate::project::Variants;
use crate::suite::Divergent;
use crate::util;

/// The tests that state some differences.
#[derive(Default)]
pub struct WrittenTests {
    /// The path of each difference's test, unless it has none.
    pub paths: Vec<Option<String>>,
    pub tests: Vec<RecordedTest>,
    pub changes: Vec<FileChange>,
}

fn is_of(case: &TestCase, one: &Divergent) -> bool {
    case.target == one.target() && case.input == *one.input()
}

/// Whether a test can state the outcome, and not only reproduce a hang or a crash.
pub(super) fn can_be_stated(one: &Divergent, side: Side) -> bool {
    !one.cases[side].is_reproduction()
        && (!one.cases[side].only_runs() || one.cases[side.other()].failure().is_some())
}

impl Versions<'_> {
    /// The inputs that each version ends as it did with probes, and that a test tells the versions apart by.
    pub(super) fn confirm(
        &self,
        versions: &Sides<Version>,
        all: Vec<Divergent>,
        unconfirmed: &mut Vec<LeftOut>,
    ) -> Result<Vec<Divergent>> {
        let (none, variants) = (GeneratedFiles::default(), Variants::default());
        let own = Sides::at_once(|side| {
            let cases = all.iter().map(|it| it.cases[side].clone()).collect();
            self.run_tests(&versions[side], side, (&none, &variants), cases, |it, suite| {
                it.verify(suite)
            })
        });
        let own = own.transpose()?.map(|(suite, ..)| suite);
        let holds = |one: &Divergent, side: Side| {
            own[side].cases.iter().chain(&own[side].unwritten).find(|it| is_of(it, one))
        };
        let contrary = Sides::at_once(|side| {
            let stated = all
                .iter()
                .filter(|it| can_be_stated(it, side.other()) && holds(it, side).is_some());
            let cases =
                stated.filter_map(|it| holds(it, side.other())).map(without_branches).collect();
            self.run_tests(&versions[side], side, (&none, &variants), cases, |it, suite| {
                it.verify_failing(suite)
            })
        });
        let contrary = contrary.transpose()?.map(|(suite, ..)| suite);
        let mut confirmed = Vec::new();
        for mut one in all {
            let fails = contrary
                .baseline
                .cases
                .iter()
                .chain(&contrary.current.cases)
                .any(|it| is_of(it, &one));
            match (holds(&one, Side::Baseline), holds(&one, Side::Current)) {
                (Some(baseline), Some(current)) if fails => {
                    one.cases = Sides { baseline, current }.map(TestCase::clone);
                    confirmed.push(one);
                }
                _ => {
                    let suites =
                        [&own.baseline, &own.current, &contrary.baseline, &contrary.current];
                    let mut left_out = suites.into_iter().flat_map(|it| &it.left_out);
                    let why =
                        left_out.find(|it| it.target == one.target() && it.input == *one.input());
                    let reason =
                        why.map_or("there was no time to run it".into(), |it| it.reason.clone());
                    unconfirmed.push(one.cases.current.left_out(reason));
                }
            }
        }
        Ok(confirmed)
    }

    /// The tests that state what the chosen version does, laid out in the current one.
    pub fn write_tests(
        &self,
        versions: &Sides<Version>,
        generated: &GeneratedFiles,
        all: &[&Divergent],
    ) -> Result<WrittenTests> {
        let Some(side) = self.writes else { return Ok(WrittenTests::default()) };
        self.pipelines.current.progress.stage("verifying");
        let none = GeneratedFiles::default();
        let stated = all.iter().filter(|it| can_be_stated(it, side)).map(|it| &it.cases[side]);
        let cases = stated
            .filter(|it| !is_written(&versions.current, generated, it))
            .map(without_branches)
            .collect();
        let files = if side == Side::Current { generated } else { &none };
        let mut verified = self.run_tests(
            &versions[side],
            side,
            (files, &versions[side].probed.variants),
            cases,
            |it, suite| it.verify(suite),
        )?;
        if side == Side::Baseline {
            let surroundings = (generated, &versions.current.probed.variants);
            verified = self.run_tests(
                &versions.current,
                Side::Current,
                surroundings,
                verified.0.cases,
                |it, suite| it.verify_failing(suite),
            )?;
        }
        let (suite, files, changes) = verified;
        let tests =
            Vec::from_iter(suite.cases.iter().zip(files.iter().flat_map(|file| &file.test_paths)));
        let paths = all.iter().map(|one| {
            tests.iter().find(|(case, _)| is_of(case, one)).map(|(_, path)| path.to_string())
        });
        let recorded = files.iter().flat_map(|file| {
            let tests =
                file.functions.iter().flat_map(|(_, rendered)| rendered.tests.iter().cloned());
            tests.map(|test| RecordedTest { file: util::shown_path(&file.path), ..test })
        });
        Ok(WrittenTests { paths: paths.collect(), tests: recorded.collect(), changes })
    }

    /// Compiles and runs some cases on the real build of one version.
    pub(super) fn run_tests(
        &self,
        Version { probed, targets, .. }: &Version,
        side: Side,
        (generated, variants): (&GeneratedFiles, &Variants),
        cases: Vec<TestCase>,
        verify: impl Fn(&Verifier, &mut Suite) -> Result<Vec<TestFile>>,
    ) -> Result<(Suite, Vec<TestFile>, Vec<FileChange>)> {
        let pipeline = self.pipelines[side];
        let mut suite = Suite { cases, ..Suite::default() };
        let layout = Layout::new(probed.unit, probed.planner, targets, None, generated)?;
        layout.sort(&mut suite.cases);
        let verifier = Verifier {
            project: pipeline.project,
            layout: &layout,
            setup: &probed.setup,
            variants,
            known: &ExistingCoverage::default(),
            schedule: pipeline.schedule.part(0.5),
            jobs: pipeline.scope.jobs.get(),
        };
        let files = verify(&verifier, &mut suite)?;
        let is_written = self.writes.is_some() && side == Side::Current && !files.is_empty();
        let changes = if is_written { layout.changes(&files)? } else { Vec::new() };
        Ok((suite, files, changes))
    }
}

/// A branch means nothing in the other version, and no condition names a test that is about both.
pub(super) fn without_branches(case: &TestCase) -> TestCase {
    TestCase { covered: Vec::new(), covered_by_call: Vec::new(), ..case.clone() }
}

/// Whether an earlier run has written the same test.
fn is_written(
    Version { targets, .. }: &Version,
    generated: &GeneratedFiles,
    case: &TestCase,
) -> bool {
    let rendered =
        codegen::render(&targets[case.target.0], &[without_branches(case)], &Dialect::of_reports());
    let body = rendered
        .tests
        .iter()
        .flat_map(|it| &it.statements)
        .map(|it| codegen::essence(it))
        .collect::<String>();
    let attributes: String =
        rendered.tests.iter().map(|it| codegen::essence(&it.attributes)).collect();
    let texts = generated
        .files
        .values()
        .flat_map(|file| file.original.split("#[test]"))
        .map(codegen::essence);
    texts.into_iter().any(|test| test.contains(&body) && test.contains(&attributes))
}
