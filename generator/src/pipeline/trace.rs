//! Runs the existing tests with probes, to learn what needs no new test.

use anyhow::Result;

use super::Pipeline;
use super::audit::AuditedTests;
use crate::existing::{self, ExistingTests, GeneratedFiles, Tracer};
use crate::instrument::ProbedCrate;
use crate::model::Target;
use crate::project::Tests;
use crate::util::counted;

impl Pipeline<'_> {
    pub fn trace<'t>(
        &self,
        probed: &ProbedCrate,
        targets: &[Target],
        tests: &'t AuditedTests,
    ) -> Result<ExistingTests<'t>> {
        self.progress.stage("measuring the tests that are there");
        let AuditedTests { generated, programs } = tests;
        let tracer = self.tracer(probed, generated);
        let counts_all = self.scope.policy.counts_all_tests;
        let mut traced = Vec::new();
        for program in programs {
            traced.extend(tracer.trace(program, counts_all)?);
        }
        let mut own =
            if counts_all { self.project.tests(probed.unit, Tests::All)? } else { Vec::new() };
        own.retain(|one| {
            programs.iter().all(|other| other.resolve(&other.root) != one.resolve(&one.root))
        });
        let mut notes = Vec::new();
        if counts_all {
            let (tests, broken) =
                tracer.trace_doctests(&probed.planner.catalogue.examples, own.first())?;
            traced.extend(tests);
            let broken = (broken > 0).then(|| counted(broken, "doctest"));
            notes.extend(
                broken.map(|it| {
                    format!("{it} did not compile with probes, and so counted for nothing")
                }),
            );
        }
        for program in own {
            match tracer.trace(&program, true) {
                Ok(tests) => traced.extend(tests),
                Err(error) => notes.push(format!("{error:#}; they are not counted")),
            }
        }
        let coverage = existing::existing_coverage(probed, targets, &traced, counts_all);
        Ok(ExistingTests { generated, traced, coverage, notes })
    }

    pub(super) fn tracer<'t>(
        &'t self,
        probed: &'t ProbedCrate,
        generated: &'t GeneratedFiles,
    ) -> Tracer<'t> {
        let ProbedCrate { build, inventory, .. } = probed;
        Tracer {
            check: self.regression_check(probed),
            generated,
            build,
            texts: &build.texts,
            inventory,
        }
    }
}
