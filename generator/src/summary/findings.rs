//! The distinct failures that the tests show.

use std::collections::BTreeSet;

use super::Results;
use super::functions::qualified;
use crate::codegen::{call_lines, call_text};
use crate::model::Finding;

impl Results<'_> {
    pub(super) fn findings(&self) -> Vec<Finding> {
        let mut tests: Vec<_> = self
            .suite
            .repeats
            .iter()
            .map(|(case, test)| (case, test))
            .chain(self.new_cases())
            .collect();
        tests.sort_by_key(|(test, _)| test.remoteness(self.targets));
        let mut seen = BTreeSet::new();
        tests.retain(|(test, _)| test.finding().is_some_and(|finding| seen.insert(finding)));
        tests.sort_by_key(|(test, _)| test.target);
        let findings = tests.into_iter().filter_map(|(test, path)| {
            let failure = test.failure()?;
            let target = &self.targets[test.target.0];
            let calls = call_lines(target, test);
            Some(Finding {
                target: qualified(target.entry, self.of),
                kind: failure.kind,
                deliberate: !test.is_reproduction(),
                message: failure.message.clone(),
                place: failure
                    .place
                    .as_ref()
                    .map(|at| format!("{}:{}:{}", at.file, at.line, at.column)),
                input: if failure.kind.is_of_a_state() {
                    format!("{{ {} }}", calls.join(" "))
                } else {
                    call_text(target, &test.input)
                },
                calls,
                test: Some(path.clone()),
            })
        });
        findings.collect()
    }
}
