//! Measures what the new tests inside a crate really cover.
//!
//! They run with `cfg(test)`, and the search runs without it. So an input may take other branches
//! as a test than it did in the search, and still give the same value.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::layout::{Layout, TestFile};
use crate::existing::generated::{Header, header};
use crate::existing::{GeneratedFile, TracedTest, Tracer};
use crate::model::{ExistingCoverage, Suite, TestCase};
use crate::project::Tests;

/// Gives each case the branches that its test takes. Then leaves out the cases of a function
/// that add nothing after all, and returns whether there were any.
pub fn correct_coverage(
    tracer: &Tracer,
    suite: &mut Suite,
    files: &[TestFile],
    layout: &Layout,
    known: &ExistingCoverage,
) -> Result<bool> {
    let traced = trace_new(tracer, files, layout)?;
    let traced = traced.iter().filter(|test| test.reason.is_none());
    let traced: BTreeMap<_, _> = traced.map(|test| (&test.path, test)).collect();
    let mut adds = BTreeMap::new();
    let mut strays = BTreeSet::new();
    for (case, path) in suite.cases.iter_mut().zip(files.iter().flat_map(|file| &file.test_paths)) {
        let Some(real) = traced.get(path) else { continue };
        if case.covered.iter().any(|branch| !real.covered.contains(branch)) {
            case.covered.clone_from(&real.covered);
            strays.insert(case.target);
        }
        let is_new =
            |&branch| !known.covered.contains(branch) && !known.out_of_scope.contains(branch);
        *adds.entry(case.target).or_insert(!known.served.contains(&case.target)) |=
            real.covered.iter().any(is_new);
    }
    let is_idle = |case: &TestCase| {
        strays.contains(&case.target) && !adds[&case.target] && !case.is_ignored()
    };
    let (idle, useful): (Vec<_>, _) =
        std::mem::take(&mut suite.cases).into_iter().partition(is_idle);
    suite.cases = useful;
    let is_changed = !idle.is_empty();
    let reason = "under `cfg(test)` it takes no branch that the other tests do not";
    suite.left_out.extend(idle.into_iter().map(|case| case.left_out(reason.into())));
    Ok(is_changed)
}

fn trace_new(tracer: &Tracer, files: &[TestFile], layout: &Layout) -> Result<Vec<TracedTest>> {
    let inside: Vec<_> = files.iter().filter(|file| file.home.is_some()).cloned().collect();
    if inside.is_empty() {
        return Ok(Vec::new());
    }
    let mut generated = tracer.generated.clone();
    let mut texts = tracer.texts.clone();
    generated.revisions.extend(layout.probed(&inside, &mut texts));
    let new = |file: &TestFile| {
        let index = file.path.with_file_name("mod.rs");
        let header = Header { label: String::new(), format: header::FORMAT };
        (file.path.clone(), GeneratedFile { header, index, original: String::new() })
    };
    generated.files = inside.iter().map(new).collect();
    let program = tracer.check.project.test(tracer.check.unit, Tests::Inside)?;
    Tracer { generated: &generated, texts: &texts, ..*tracer }.trace(&program, false)
}
