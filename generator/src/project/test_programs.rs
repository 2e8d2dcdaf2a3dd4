//! Learns from cargo how the test programs of a crate are compiled.

use anyhow::{Context, Result};

use super::crates::UNWIND;
use super::{Invocation, Project, Unit};
use crate::error::Exit;

/// Which of the test programs of a crate.
#[derive(Clone, Copy)]
pub enum Tests {
    /// The crate itself, with its unit tests.
    Inside,
    Target(&'static str),
    /// Those that `cargo test` runs with libtest's harness.
    All,
}

impl Project {
    /// How `cargo test` compiles the tests that can call a crate, which may need dev-dependencies.
    pub fn tests(&self, unit: &Unit, which: Tests) -> Result<Vec<Invocation>> {
        let mut flags = match which {
            Tests::Target(name) => vec![format!("--test={name}")],
            Tests::Inside => vec![unit.selection()],
            Tests::All => {
                let inside = unit.why_not_run(true).is_none().then(|| unit.selection());
                let outside = unit.integration_tests().map(|name| format!("--test={name}"));
                inside.into_iter().chain(outside).collect()
            }
        };
        if flags.is_empty() {
            return Ok(Vec::new());
        }
        flags.push(UNWIND.into());
        let package = std::slice::from_ref(&unit.package);
        let built = self.compile(package, &["test", "--no-run"], &flags)?;
        if let Some(failure) = built.failure {
            return Err(self.explain(failure));
        }
        let tests = built.artifacts.iter().filter(|made| made.profile.test);
        let records =
            tests.filter_map(|made| self.records().maker_of(made.executable.as_ref()?.as_ref()));
        let mut invocations: Vec<_> = records.filter(Invocation::is_test).collect();
        invocations.sort_by(|a, b| a.root.cmp(&b.root));
        Ok(invocations)
    }

    /// How `cargo test` compiles one test program.
    pub fn test(&self, unit: &Unit, which: Tests) -> Result<Invocation> {
        if matches!(which, Tests::Inside) && !unit.has_harness(&unit.target) {
            return Err(Exit::NoTests.because(
                format!(
                    "`{}` has `harness = false`, so no test inside it can run",
                    unit.target.name
                ),
                "remove that from Cargo.toml, or test its functions through a library's public API",
            ));
        }
        self.tests(unit, which)?.pop().context("cargo built no tests")
    }
}
