//! A failing test, and how to know its failure again.

use super::build::Workspace;
use super::oracle::Tests;
use super::programs::Listed;
use crate::edits::LocationId;
use crate::execute::{Ran, Spectrum};
use crate::model::{Failure, FailureKind};
use crate::suite::{Origin, finding_id};

/// A test that a patch has to make pass.
pub struct Bug {
    pub name: String,
    /// How it fails in the real build.
    pub failure: Failure,
    /// What a report may say of that, as it comes from a build with no secrets.
    pub message: Option<String>,
    pub location: Option<LocationId>,
    /// If it reproduces a finding, what is said of the failure.
    pub finding: Option<String>,
    /// Whether it fails in the code under test, and not in an assertion of its own.
    pub is_a_crash: bool,
}

impl Bug {
    pub(super) fn new(
        workspace: &Workspace,
        tests: &Tests,
        test: &Listed,
        failure: &Failure,
        spectrum: &Spectrum,
    ) -> Self {
        let invocation = &tests.programs[test.program].invocation;
        let place = failure.place.as_ref().map(|it| (invocation.resolve(&it.file), it));
        let location = place
            .as_ref()
            .and_then(|(file, at)| workspace.code.location_at(file, at.line, at.column));
        let is_its_own = place.is_some_and(|(file, _)| invocation.reads(&file));
        Self {
            name: test.name.clone(),
            failure: failure.clone(),
            message: match &spectrum.ran {
                Ran::Failed(failure) => {
                    failure.message.clone().filter(|_| failure.kind != FailureKind::Hang)
                }
                _ => None,
            }
            .or_else(|| Failure::of(failure.kind).message),
            location,
            finding: test.finding.as_ref().map(|(_, said)| said.clone()),
            is_a_crash: location.is_some() || !is_its_own,
        }
    }

    /// Whether this is the finding with an id, as `generate` gives it.
    pub(super) fn has_id(&self, workspace: &Workspace, test: &Listed, id: &str) -> bool {
        let Some(((function, _), (label, _))) = id.rsplit_once('#').zip(test.finding.as_ref())
        else {
            return false;
        };
        let code = self.location.zip(self.failure.place.as_ref());
        let code = code.and_then(|(at, it)| {
            workspace.code.text_at(workspace.code.path_of(at), it.line, it.column)
        });
        let name = function.rsplit("::").next().unwrap_or(function);
        match code {
            Some(code) => {
                let is_there =
                    |it: LocationId| workspace.code.locations[it.0].function_name == name;
                // With probes, the place of a panic is inside any brackets around its expression.
                let mut codes = std::iter::successors(Some(code), |it| it.strip_prefix('('));
                self.location.is_some_and(is_there)
                    && codes.any(|code| finding_id(&self.failure, Origin { function, code }) == id)
            }
            None => label.contains(function),
        }
    }

    /// Whether a failure that a search has found is this one, perhaps on another input.
    pub fn is_like(&self, found: &Failure) -> bool {
        let (own, first_line) =
            (&self.failure, |it: &str| it.lines().next().unwrap_or_default().to_owned());
        match found.kind {
            FailureKind::Law | FailureKind::Invariant => {
                let said = self.finding.as_ref().zip(found.message.as_ref());
                said.is_some_and(|(own, found)| {
                    found.contains(own) || own.contains(&first_line(found))
                })
            }
            FailureKind::Panic if self.location.is_some() => {
                let line = |it: &Failure| it.place.as_ref().map(|it| (it.file.clone(), it.line));
                line(own) == line(found) && own.gist() == found.gist()
            }
            FailureKind::Panic => own.kind == found.kind && own.gist() == found.gist(),
            kind => own.kind == kind,
        }
    }
}
