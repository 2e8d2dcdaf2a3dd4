//! Compiles a draft, under clippy where there is one, and blames each complaint on its cases.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;

use super::verdict::{Verdict, Warning};
use crate::error::Advice;
use crate::files::layout::{Draft, Layout};
use crate::project::{self, BuildVariant, Diagnostic, Invocation, Project, Rejected, Tests};

pub struct Compiler<'a> {
    layout: &'a Layout<'a>,
    invocation: Invocation,
}

/// The tests need a symbol that nothing defines on this machine.
#[derive(Debug, thiserror::Error)]
#[error("it needs `{0}`, which nothing defines on this machine")]
pub struct Undefined(String);

pub struct Compiled {
    /// The program, unless there was an error.
    pub program: Option<PathBuf>,
    /// What to do about each case that rustc complains of, by its index.
    pub verdicts: BTreeMap<usize, Verdict>,
    pub warnings: Vec<(usize, Warning)>,
}

impl<'a> Compiler<'a> {
    pub fn new(project: &Project, layout: &'a Layout<'a>, is_public: bool) -> Result<Self> {
        let mut invocation = if is_public {
            project::api_tests(layout.unit)?
        } else {
            project.test(layout.unit, Tests::Inside)?
        };
        if let Some(clippy) = project.toolchain.clippy() {
            invocation.rustc = clippy;
        }
        Ok(Self { layout, invocation })
    }

    /// The compiler of the same tests against a variant of the crate. Lints have no say there.
    fn of_variant(&self, variant: &BuildVariant) -> Result<Self> {
        let mut invocation = variant.apply(self.layout.unit, &self.invocation)?;
        invocation.rustc.clone_from(&self.layout.unit.invocation.rustc);
        invocation.flags.add("-A", "warnings".into());
        Ok(Self { layout: self.layout, invocation })
    }

    /// Gives nothing if the user's own tests do not compile there, as the new ones then cannot fail there.
    pub fn compile_on(&self, variant: &BuildVariant, draft: &Draft) -> Result<Option<Compiled>> {
        match self.of_variant(variant).and_then(|it| it.compile(draft)) {
            Err(error) if error.is::<Advice>() || error.is::<Rejected>() => Ok(None),
            compiled => compiled.map(Some),
        }
    }

    /// The program of a draft, with the line tables that a backtrace needs.
    pub fn with_lines(&self, draft: &Draft) -> Result<Option<PathBuf>> {
        let Some(variant) = BuildVariant::with_lines(self.layout.unit)? else { return Ok(None) };
        let (program, said) = self.of_variant(&variant)?.run(draft, &project::LINE_TABLES)?;
        Ok(said.iter().all(|said| !said.is_error).then_some(program))
    }

    fn run(&self, draft: &Draft, flags: &[&str]) -> Result<(PathBuf, Vec<Diagnostic>)> {
        let mut revisions = self.layout.generated.revisions.clone();
        revisions.extend(draft.alone());
        project::compile_tests(self.layout.unit, &self.invocation, &revisions, |rustc| {
            rustc.args(flags);
        })
    }

    pub fn compile(&self, draft: &Draft) -> Result<Compiled> {
        let (program, diagnostics) = self.run(draft, &[])?;
        if let Some(symbol) = diagnostics.iter().flat_map(Diagnostic::undefined_symbols).next() {
            return Err(Undefined(symbol.into()).into());
        }
        let mut verdicts = BTreeMap::new();
        let mut warnings = Vec::new();
        for said in &diagnostics {
            log::debug!("rustc says: {}", said.message);
            let (cases, is_in_a_test) = cases_at_fault(said, draft);
            for at in cases {
                match said.code.as_str() {
                    "deprecated" => warnings.push((at, Warning::Deprecated { is_in_a_test })),
                    lint if lint.starts_with("clippy::") => {
                        warnings.extend(is_in_a_test.then(|| (at, Warning::Lint(lint.into()))))
                    }
                    _ => {
                        let retry = || Verdict::Retry(format!("rustc says: {}", said.message));
                        verdicts.entry(at).or_insert_with(retry);
                    }
                }
            }
        }
        match diagnostics.iter().find(|said| said.is_error) {
            Some(error) if verdicts.is_empty() => Err(project::broken_tests(error)),
            error => {
                Ok(Compiled { program: error.is_none().then_some(program), verdicts, warnings })
            }
        }
    }
}

/// The cases that need the code that a diagnostic points at, and whether that code is their test.
fn cases_at_fault(said: &Diagnostic, draft: &Draft) -> (Vec<usize>, bool) {
    let mut first = 0;
    for file in &draft.files {
        if let Some(place) = said.places.iter().find(|place| place.file == file.path) {
            let (cases, is_in_a_test) = file.cases_at(place.bytes.start);
            return (cases.into_iter().map(|at| first + at).collect(), is_in_a_test);
        }
        first += file.test_paths.len();
    }
    (Vec::new(), false)
}
