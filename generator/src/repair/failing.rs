//! Runs the project's tests, and decides which of them show the bug that is to be repaired.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::bug::Bug;
use super::build::{Build, Workspace};
use super::oracle::{Role, Test, Tests};
use super::programs::{self, Listed};
use crate::edits::LocationId;
use crate::error::Exit;
use crate::execute::{Ran, Spectrum};
use crate::model::FailureKind;
use crate::util::{self, counted};

/// In multiples of the limit on one call's steps: what a test of the user's may take as it is, what one that
/// fails may take once it gets further, and what a generated one may take.
const STEPS: (u64, u64, u64) = (100, 20, 2);
/// With an edit on, a test may take so many times its own steps.
const GROWTH: u64 = 20;
/// A test that is merely slow must not be taken for a hang.
pub(super) const PATIENCE: u32 = 3;
/// Each takes seconds to confirm, and a few say enough of a bug.
const MOST_HANGS: usize = 2;
const MOST_LISTED: usize = 8;

/// The project's tests, as they are with no edit.
pub struct Survey {
    pub tests: Tests,
    pub bugs: Vec<Bug>,
    pub notes: Vec<String>,
}

impl Survey {
    /// The `names` are those of tests or findings. With none, every test that `cargo test` fails is meant.
    pub fn new<'a>(workspace: &'a Workspace<'a>, names: &[String]) -> Result<Self> {
        let mut build = workspace.switched(&[], &mut BTreeSet::new())?;
        let (programs, mut listed) = programs::list(workspace, &mut build)?;
        listed.retain(|it| !it.is_ignored || it.finding.is_some() || names.contains(&it.path));
        let tests = Tests { programs, all: Vec::new() };
        let spectra = spectra(workspace, &build, &listed)?;
        let real = &mut workspace.real(BTreeMap::new())?;
        let fails = |at: &usize| matches!(spectra[*at].ran, Ran::Failed(_));
        let is_asked_for =
            |at: &usize| names.is_empty() || names.iter().any(|it| listed[*at].may_be(it));
        let mut doubtful = Vec::from_iter((0..listed.len()).filter(fails).filter(is_asked_for));
        if names.is_empty() && doubtful.iter().any(|&at| listed[at].finding.is_none()) {
            doubtful.retain(|&at| listed[at].finding.is_none());
        }
        let hangs = Vec::from_iter(doubtful.extract_if(.., |at| is_a_hang(&spectra[*at])));
        let is_named = |test: &Listed| {
            let mut functions = names.iter().filter_map(|it| Some(it.rsplit_once('#')?.0));
            names.contains(&test.path)
                || functions
                    .any(|it| test.finding.as_ref().is_some_and(|(label, _)| label.contains(it)))
        };
        let (named, others): (Vec<_>, Vec<_>) =
            hangs.into_iter().partition(|&at| is_named(&listed[at]));
        let has_only_ids = !names.is_empty() && names.iter().all(|it| it.contains('#'));
        doubtful.extend(named.into_iter().chain(others.into_iter().take(if has_only_ids {
            0
        } else {
            MOST_HANGS
        })));
        real.compile(&tests.programs, doubtful.iter().map(|&at| listed[at].program))?;
        let run = |(): &mut (), at: usize| {
            let Listed { program, path, .. } = &listed[at];
            let ran = real.program(*program).map(|it| it.alone(path, PATIENCE)).transpose()?;
            Ok((at, ran.map_or(Ran::Refused, |it| it.0)))
        };
        let ran = util::in_parallel(&mut vec![(); workspace.jobs], doubtful, run);
        let ran: BTreeMap<usize, Ran> = ran.into_iter().collect::<Result<_>>()?;
        let bug = |(&at, ran): (&usize, &Ran)| match ran {
            Ran::Failed(failure) => {
                Some((at, Bug::new(workspace, &tests, &listed[at], failure, &spectra[at])))
            }
            _ => None,
        };
        let bugs = choose(workspace, names, &listed, ran.iter().filter_map(bug).collect())?;

        // A failure can be mended with no change to any result, but a wrong result cannot.
        let keeps_results = bugs.values().all(|it| it.finding.is_some() && it.is_a_crash);
        let refused = spectra.iter().filter(|it| matches!(it.ran, Ran::Refused)).count();
        let note = || {
            format!(
                "{} did something that the sandbox forbids, and so judged no patch",
                counted(refused, "test")
            )
        };
        let mut survey =
            Self { tests, bugs: Vec::new(), notes: Vec::from_iter((refused > 0).then(note)) };
        for (at, (one, spectrum)) in listed.into_iter().zip(spectra).enumerate() {
            let passing =
                if one.is_generated && !keeps_results { Role::Recorded } else { Role::Required };
            let (role, is_usable) = match (&spectrum.ran, ran.get(&at)) {
                _ if bugs.contains_key(&at) => (Role::Bug, true),
                (Ran::Refused, _) => continue,
                (Ran::Passed, _) => (passing, true),
                (_, Some(Ran::Passed)) => (passing, false),
                _ => (Role::Unrelated, !is_a_hang(&spectrum)),
            };
            let test = Test::new(workspace, one, role, &spectrum);
            survey
                .tests
                .all
                .push(Test { most_steps: test.most_steps.filter(|_| is_usable), ..test });
        }
        survey.bugs = bugs.into_values().collect();
        Ok(survey)
    }
}

impl Test {
    pub(super) fn new(
        workspace: &Workspace,
        listed: Listed,
        role: Role,
        spectrum: &Spectrum,
    ) -> Self {
        let of_a_call = workspace.crates[0].setup.limits.steps;
        let least = match role.passes_now() || listed.is_generated {
            true => of_a_call.saturating_mul(STEPS.2),
            false => of_a_call.saturating_mul(STEPS.1),
        };
        let own = if is_a_hang(spectrum) { 0 } else { spectrum.steps.saturating_mul(GROWTH) };
        Self {
            program: listed.program,
            path: listed.path,
            name: listed.name,
            role,
            is_added: false,
            reached: workspace
                .code
                .with_constants(spectrum.reached.iter().copied().map(LocationId)),
            most_steps: Some(least.max(own)),
            time: spectrum.time,
        }
    }
}

fn is_a_hang(spectrum: &Spectrum) -> bool {
    matches!(&spectrum.ran, Ran::Failed(failure) if failure.kind == FailureKind::Hang)
}

/// Runs each test by itself.
pub(super) fn spectra(
    workspace: &Workspace,
    build: &Build,
    listed: &[Listed],
) -> Result<Vec<Spectrum>> {
    let of_a_call = workspace.crates[0].setup.limits.steps;
    let run = |(): &mut (), test: &Listed| {
        let steps = of_a_call.saturating_mul(if test.is_generated { STEPS.1 } else { STEPS.0 });
        match build.program(test.program) {
            Some(program) => program.spectrum(&test.path, steps, PATIENCE),
            None => Ok(Spectrum {
                ran: Ran::Refused,
                reached: Vec::new(),
                steps: 0,
                time: Default::default(),
            }),
        }
    };
    util::in_parallel(&mut vec![(); workspace.jobs], listed.iter().collect(), run)
        .into_iter()
        .collect()
}

impl Listed {
    /// Whether a name may be meant for it. Only its failure can tell whether the id of a finding is.
    fn may_be(&self, name: &str) -> bool {
        if name.contains('#') { self.finding.is_some() } else { self.name.contains(name) }
    }
}

/// Those of the `failing` tests that the user means.
fn choose(
    workspace: &Workspace,
    names: &[String],
    listed: &[Listed],
    mut failing: BTreeMap<usize, Bug>,
) -> Result<BTreeMap<usize, Bug>> {
    let is_named = |name: &str, at: usize, bug: &Bug| match name.contains('#') {
        true => bug.has_id(workspace, &listed[at], name),
        false if listed.iter().any(|it| it.name == name) => bug.name == name,
        false => bug.name.contains(name),
    };
    if let Some(name) =
        names.iter().find(|name| !failing.iter().any(|(&at, it)| is_named(name, at, it)))
    {
        return Err(match listed.iter().any(|it| it.may_be(name)) {
            _ if name.contains('#') => Exit::Usage.because(
                format!("no failing test reproduces the finding `{name}`"),
                "run `sbst generate`, which writes that test and gives the finding's id",
            ),
            true => Exit::NoTests.because(
                format!("`{name}` does not fail in the sandbox, so there is nothing to repair"),
                "name a test that fails, and that needs no network, process or ignored file",
            ),
            false => {
                let nearest = util::nearest_first(name, listed.iter().map(|it| it.name.as_str()));
                let help = format!(
                    "the nearest names are: {}",
                    nearest[..nearest.len().min(3)].join(", ")
                );
                Exit::Usage.because(
                    format!("there is no test `{name}`"),
                    if nearest.is_empty() { "write one that fails".into() } else { help },
                )
            }
        });
    }
    failing.retain(|&at, bug| names.is_empty() || names.iter().any(|name| is_named(name, at, bug)));
    let Some(first) = failing.values().next() else {
        return Err(Exit::NoTests.because(
            "no test fails in the sandbox, so there is nothing to repair",
            "write a test that shows the bug and needs no network, process or ignored file, or let `sbst generate --all` look for one",
        ));
    };
    let is_another = |it: &Bug| (&it.finding, it.location) != (&first.finding, first.location);
    if names.is_empty() && first.finding.is_some() && failing.values().any(is_another) {
        let some = Vec::from_iter(failing.values().take(MOST_LISTED).map(|it| it.name.as_str()));
        return Err(Exit::Usage.because(
            format!("several findings have a failing test:\n  {}", some.join("\n  ")),
            "name one of those tests, or give the id of a finding",
        ));
    }
    Ok(failing)
}
