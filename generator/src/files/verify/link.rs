//! Finds the tests that cannot be linked, because their code names a function that only a device has.
//!
//! The linker keeps just the code that some test may call, and does not say which test that is.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;

use super::Verifier;
use super::compile::{Compiler, Undefined};
use super::pending::Pending;
use super::verdict::Verdict;

impl Verifier<'_> {
    /// Halves some cases that fail to link until those of one function are left, and drops these.
    pub(super) fn blame_link(
        &self,
        compiler: &Compiler,
        pending: &Pending,
        (cases, error): (Range<usize>, Undefined),
        verdicts: &mut BTreeMap<usize, Verdict>,
    ) -> Result<()> {
        let starts_a_function =
            |&at: &usize| pending.cases[at].target != pending.cases[at - 1].target;
        let starts: Vec<_> = (cases.start + 1..cases.end).filter(starts_a_function).collect();
        let Some(&middle) = starts.get(starts.len() / 2) else {
            verdicts.extend(cases.map(|at| (at, Verdict::Drop(error.to_string()))));
            return Ok(());
        };
        for half in [cases.start..middle, middle..cases.end] {
            let draft = self.layout.draft(&pending.cases[half.clone()], &pending.deprecated)?;
            if let Err(error) = compiler.compile(&draft) {
                self.blame_link(compiler, pending, (half, error.downcast()?), verdicts)?;
            }
        }
        Ok(())
    }
}
