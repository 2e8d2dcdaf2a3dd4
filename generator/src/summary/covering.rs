//! Which tests take each branch. A test that `cargo test` does not run takes none.

use std::collections::{BTreeMap, BTreeSet};

use sbst_search::BranchId;

use super::Results;
use crate::analysis;
use crate::files::TestFile;
use crate::model::TestCase;
use crate::util::shown_path;

/// For each branch, the tests that take it: first the existing ones, and then the new ones with their cases.
pub type CoveringTests<'a> = BTreeMap<BranchId, Vec<(&'a str, Option<&'a TestCase>)>>;

pub struct Coverage<'a> {
    pub tests: CoveringTests<'a>,
    /// The branches that are taken only by tests that do not run.
    pub not_run: BTreeSet<BranchId>,
    /// Why those tests do not run.
    pub notes: Vec<String>,
}

impl Results<'_> {
    pub(super) fn coverage(&self) -> Coverage<'_> {
        let mut covering = CoveringTests::new();
        let mut not_run = BTreeMap::<_, BTreeSet<_>>::new();
        let of_targets = [false, true].map(|inside| self.of.unit.why_not_run(inside));
        let of_file = |file: &TestFile| {
            let obstacle = of_targets[usize::from(file.home.is_some())].clone();
            obstacle.or_else(|| self.why_not_compiled(file))
        };
        let obstacles: Vec<_> = self.files.iter().map(of_file).collect();
        let of_files = self.files.iter().zip(&obstacles).flat_map(|(file, obstacle)| {
            file.functions.iter().map(move |(target, _)| (*target, obstacle))
        });
        let of_files: BTreeMap<_, _> = of_files.collect();
        let kept = self.existing.traced.iter().map(|test| {
            let obstacle = of_targets[usize::from(test.is_inside)].as_ref();
            (
                &test.covered,
                &*test.path,
                None,
                obstacle.filter(|_| test.is_inside || test.file.is_some()),
            )
        });
        let new = self.new_cases().filter(|(case, _)| !case.is_ignored());
        let new = new.map(|(case, path)| {
            (&case.covered, &**path, Some(case), of_files[&case.target].as_ref())
        });
        for (covered, path, case, obstacle) in kept.chain(new) {
            if let Some(reason) = obstacle {
                not_run.entry(reason).or_default().extend(covered);
                continue;
            }
            covered
                .iter()
                .for_each(|&branch| covering.entry(branch).or_default().push((path, case)));
        }
        let notes = Vec::from_iter(not_run.keys().map(|reason| {
            format!("{reason}, so `cargo test` does not run its tests, and they cover nothing")
        }));
        let not_run = not_run
            .into_values()
            .flatten()
            .filter(|branch| !covering.contains_key(branch))
            .collect();
        Coverage { tests: covering, not_run, notes }
    }

    /// New tests are verified with an index of their own, and the real one may have a `cfg`.
    fn why_not_compiled(&self, file: &TestFile) -> Option<String> {
        let index =
            file.path.with_file_name(if file.home.is_some() { "mod.rs" } else { "main.rs" });
        let module = file.path.file_stem()?.to_str()?;
        let text = self.existing.generated.text(&index)?;
        let condition = analysis::module_condition(&text, module, &self.of.unit.invocation)?;
        Some(format!("`{module}` is under `cfg({condition})` in {}", shown_path(&index).display()))
    }
}
