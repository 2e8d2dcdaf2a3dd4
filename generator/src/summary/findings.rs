//! The distinct causes of the failures that the tests show.

use std::collections::{BTreeMap, BTreeSet};

use super::Results;
use super::functions::qualified;
use crate::analysis;
use crate::codegen::{call_lines, call_text};
use crate::model::{Finding, Occurrence, TestCase};
use crate::util::{shown_path, with_slashes};

pub const OF_A_STATE: &str = "the type's own calls lead to this state";

impl Results<'_> {
    pub(super) fn findings(&self) -> Vec<Finding> {
        let repeats = self.suite.repeats.iter().map(|(case, test)| (case, test));
        let written =
            repeats.chain(self.new_cases()).map(|(case, test)| (case, Some(test.as_str())));
        let mut tests: Vec<_> =
            written.chain(self.suite.unwritten.iter().map(|it| (it, None))).collect();
        tests.sort_by_key(|(test, _)| (test.confidence(), test.remoteness(self.targets)));
        let mut seen = BTreeSet::new();
        tests.retain(|(test, _)| test.finding().is_some_and(|finding| seen.insert(finding)));
        let mut findings: Vec<(_, Finding)> = Vec::new();
        let mut causes = BTreeMap::new();
        for (test, path) in tests {
            let Some(finding) = self.finding(test, path) else { continue };
            let first = finding.id.clone().map(|id| *causes.entry(id).or_insert(findings.len()));
            match first.and_then(|at| findings.get_mut(at)) {
                Some((_, first)) => {
                    let Finding { target, place, input, test, .. } = finding;
                    first.also.push(Occurrence { target, place, input, test });
                }
                None => findings.push((test.target, finding)),
            }
        }
        findings.sort_by_key(|(target, _)| self.targets[target.0].call.function);
        findings.into_iter().map(|(_, finding)| finding).collect()
    }

    fn finding(&self, test: &TestCase, path: Option<&str>) -> Option<Finding> {
        let failure = test.failure()?;
        let target = &self.targets[test.target.0];
        let mut calls = call_lines(target, test);
        if let Some(law) = target.variation(&test.input).0.law.as_ref().filter(|_| target.is_law) {
            // The heading of the finding has the law's words.
            let code = calls.pop().unwrap_or_default().replace(&format!(", {:?}", law.message), "");
            calls.extend(analysis::statements_in(&code));
        }
        let reason = match &test.triage {
            _ if !test.is_reproduction() => "the author means it",
            Some(triage) => &triage.reason,
            None => OF_A_STATE,
        };
        Some(Finding {
            id: test.triage.as_ref().map(|triage| triage.id.clone()),
            deliberate: !test.is_reproduction(),
            confidence: test.confidence(),
            message: failure.message.clone(),
            place: self.place(test),
            input: match test.replay {
                Some(_) if failure.kind.is_of_a_state() => format!("{{ {} }}", calls.join(" ")),
                _ => call_text(target, &test.input),
            },
            calls,
            test: path.map(String::from),
            command: path.and_then(|path| {
                self.of.unit.command_to_run(path, target.module.is_some(), test.is_ignored())
            }),
            ..Finding::new(qualified(target.entry, self.of), failure.kind, reason)
        })
    }

    /// The place of the panic, or of the user's call that leads to it, or else of the function.
    fn place(&self, test: &TestCase) -> Option<String> {
        let caller = test.triage.as_ref().and_then(|triage| triage.caller.as_ref());
        let own = caller.or(test.failure()?.place.as_ref()).filter(|at| self.of.has_file(&at.file));
        let function = &self.targets[test.target.0].entry.place;
        match own {
            Some(at) => {
                Some(format!("{}:{}:{}", with_slashes(at.file.as_ref()), at.line, at.column))
            }
            None if test.replay.is_some() => None,
            None => Some(format!("{}:{}", shown_path(&function.file).display(), function.line)),
        }
    }
}
