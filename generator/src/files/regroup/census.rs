//! Compiles and runs the generated tests, and counts what each file has.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::execute::TestProgram;
use crate::existing::{GeneratedFiles, Locator, RegressionCheck};
use crate::project::{self, Invocation};

#[derive(Default)]
pub struct Census {
    pub counts: BTreeMap<PathBuf, Counts>,
    /// The first error or failing test of each file that has one.
    pub failures: BTreeMap<PathBuf, String>,
}

#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub passing: usize,
    pub ignored: usize,
    pub warnings: usize,
}

impl Sum for Counts {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, one| Self {
            passing: sum.passing + one.passing,
            ignored: sum.ignored + one.ignored,
            warnings: sum.warnings + one.warnings,
        })
    }
}

impl Census {
    pub fn take(
        check: &RegressionCheck,
        generated: &GeneratedFiles,
        programs: &[Invocation],
    ) -> Result<Self> {
        let mut census = Self::default();
        programs.iter().try_for_each(|program| census.add(check, generated, program))?;
        Ok(census)
    }

    pub fn of(&self, file: &Path) -> Counts {
        self.counts.get(file).copied().unwrap_or_default()
    }

    fn add(
        &mut self,
        check: &RegressionCheck,
        generated: &GeneratedFiles,
        program: &Invocation,
    ) -> Result<()> {
        let revisions = crate::existing::revisions(check.unit, generated, program);
        let (built, said) = project::compile_tests(check.unit, program, &revisions, |_| ())?;
        for one in &said {
            let mut files = one.places.iter().map(|place| &place.file);
            match files.find(|file| generated.files.contains_key(*file)) {
                Some(file) if one.is_error => {
                    self.fail(file, format!("rustc says: {}", one.message))
                }
                Some(file) => self.counts.entry(file.clone()).or_default().warnings += 1,
                None if one.is_error && self.failures.is_empty() => {
                    return Err(project::broken_tests(one));
                }
                None => {}
            }
        }
        if said.iter().any(|one| one.is_error) {
            return Ok(());
        }
        let built = TestProgram::new(built, check.setup)?;
        let locator = Locator::new(generated, program);
        let mut files = BTreeMap::new();
        for (test, is_ignored) in built.tests()? {
            let Some((file, _)) = locator.locate(test) else { continue };
            let counts = self.counts.entry(file.into()).or_default();
            *if is_ignored { &mut counts.ignored } else { &mut counts.passing } += 1;
            files.extend((!is_ignored).then(|| (test, file.to_owned())));
        }
        for (test, _) in check.failures(&built, files.keys().copied().collect())? {
            self.fail(&files[test], format!("{test} fails"));
        }
        Ok(())
    }

    fn fail(&mut self, file: &Path, reason: String) {
        self.failures.entry(file.into()).or_insert(reason);
    }
}
