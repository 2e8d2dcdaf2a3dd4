//! What a search of the patched code has found, and the tests that come of it.

use anyhow::Result;

use super::bug::Bug;
use super::build::{Build, Program, Workspace};
use super::failing::{self, Survey};
use super::oracle::{Role, Test, TestId};
use super::programs::Listed;
use crate::execute::Ran;
use crate::model::{Branch, Confidence, Effect, Failure};
use crate::project::Invocation;

/// The findings in one crate.
#[derive(Default)]
pub struct Attack {
    /// How many calls were made on both versions. It is zero if none has reached the patch.
    pub calls: u64,
    pub evidence: Vec<Evidence>,
    /// The branches of the edited functions that no call took, if the patch has made those more.
    pub unreached: Vec<Branch>,
    /// How to compile the evidence's tests, and their text.
    pub program: Option<(Invocation, String)>,
}

pub struct Evidence {
    pub meaning: Meaning,
    pub effect: Effect,
    /// The path of its test. Only an input of the public API has one.
    pub test: Option<String>,
}

pub enum Meaning {
    /// The input works now, and gives another result with the patch.
    Changed,
    /// It fails now, and works with the patch.
    Mended,
    /// It works now, and fails with the patch.
    NewFailure(Confidence),
    /// It fails with the patch, and now has this failure.
    Remains(Failure, Confidence),
}

/// Evidence, with what it says of the patch and with its test.
pub struct Judged {
    pub evidence: Evidence,
    pub role: Option<Role>,
    pub test: Option<TestId>,
}

impl Meaning {
    /// A test of the user's outranks sbst's guess that a failure is a bug. A finding does not.
    fn role(&self, bugs: &[Bug]) -> Option<Role> {
        let are_findings = bugs.iter().all(|it| it.finding.is_some());
        Some(match self {
            Self::Mended => return None,
            Self::NewFailure(_) if are_findings => Role::Required,
            Self::NewFailure(Confidence::High) => Role::Guarding,
            Self::Changed | Self::NewFailure(Confidence::Low) => Role::Recorded,
            Self::Remains(failure, _)
                if are_findings && bugs.iter().any(|it| it.is_like(failure)) =>
            {
                Role::Bug
            }
            Self::Remains(_, Confidence::High) => Role::Unrelated,
            Self::Remains(_, Confidence::Low) => return None,
        })
    }
}

impl Survey {
    /// Adds the tests of an attack on the crate with the index `of`.
    pub(super) fn add(
        &mut self,
        workspace: &Workspace,
        build: &mut Build,
        of: usize,
        attack: Attack,
    ) -> Result<Vec<Judged>> {
        let judge = |evidence: Evidence| Judged {
            role: evidence.meaning.role(&self.bugs),
            evidence,
            test: None,
        };
        let mut judged = Vec::from_iter(attack.evidence.into_iter().map(judge));
        let program = self.tests.programs.len();
        let wanted =
            judged.iter_mut().filter_map(|it| Some((it.role?, it.evidence.test.clone()?, it)));
        let (listed, wanted): (Vec<_>, Vec<_>) = wanted
            .map(|(role, path, it)| {
                let name = it.evidence.effect.target.clone();
                (
                    Listed { name, is_generated: true, ..Listed::new(program, &path, false) },
                    (role, it),
                )
            })
            .unzip();
        let Some((invocation, text)) = attack.program.filter(|_| !listed.is_empty()) else {
            return Ok(judged);
        };
        self.tests.programs.push(Program { of, invocation, text: Some(text) });
        build.compile(&self.tests.programs, [program].into_iter())?;
        let spectra = failing::spectra(workspace, build, &listed)?;
        for ((listed, spectrum), (role, judged)) in listed.into_iter().zip(spectra).zip(wanted) {
            if !matches!(spectrum.ran, Ran::Refused)
                && matches!(spectrum.ran, Ran::Passed) == role.passes_now()
            {
                judged.test = Some(TestId(self.tests.all.len()));
                self.tests
                    .all
                    .push(Test { is_added: true, ..Test::new(workspace, listed, role, &spectrum) });
            } else {
                judged.role = None;
            }
        }
        Ok(judged)
    }
}
