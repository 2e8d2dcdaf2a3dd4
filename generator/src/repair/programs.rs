//! Finds the project's test programs, and lists their tests.

use anyhow::Result;

use super::build::{Build, Program, Workspace};
use crate::error::Exit;
use crate::existing::{Contents, Doctests, Locator};
use crate::model::{HOW_TO_REPORT, LIKELY_BUG};
use crate::project::{self, Tests};

/// A test as its program lists it.
pub struct Listed {
    pub program: usize,
    pub path: String,
    pub name: String,
    pub is_ignored: bool,
    /// Whether sbst has written it, and nobody has edited it since.
    pub is_generated: bool,
    /// If it reproduces a finding, its function and what is said of the failure.
    pub finding: Option<(String, String)>,
}

/// Every program that `cargo test` runs, compiled in the `build`, and their tests.
pub fn list<'a>(
    workspace: &Workspace,
    build: &mut Build<'a>,
) -> Result<(Vec<Program>, Vec<Listed>)> {
    let mut programs = Vec::<Program>::new();
    for (of, one) in workspace.crates.iter().enumerate() {
        for invocation in workspace.project.tests(one.unit, Tests::All)? {
            if programs.iter().all(|it| it.invocation.outputs != invocation.outputs) {
                programs.push(Program { of, invocation, text: None });
            }
        }
    }
    build.compile(&programs, 0..programs.len())?;
    let mut listed = Vec::new();
    for (at, program) in programs.iter().enumerate() {
        listed.extend(tests_of(workspace, build, at, program)?);
    }
    for (of, one) in workspace.crates.iter().enumerate() {
        let (at, like) = (programs.len(), programs.iter().find(|it| it.of == of));
        let compile = |invocation: &_, text| {
            build.compile_one(
                at,
                &Program { of, invocation: Clone::clone(invocation), text: Some(text) },
            )
        };
        let mut doctests =
            Doctests::compile(one.unit, one.examples, like.map(|it| &it.invocation), compile)?;
        let Some((text, built)) = doctests.built.take() else { continue };
        listed.extend(built.tests()?.into_iter().map(|(path, is_ignored)| Listed {
            name: doctests.name_of(path),
            ..Listed::new(at, path, is_ignored)
        }));
        build.add(at, built);
        programs.push(Program { of, invocation: doctests.program, text: Some(text) });
    }
    Ok((programs, listed))
}

impl Listed {
    pub fn new(program: usize, path: &str, is_ignored: bool) -> Self {
        Self {
            program,
            path: path.into(),
            name: path.into(),
            is_ignored,
            is_generated: false,
            finding: None,
        }
    }
}

fn tests_of(
    workspace: &Workspace,
    build: &Build,
    at: usize,
    program: &Program,
) -> Result<Vec<Listed>> {
    let Some(built) = build.program(at) else { return Err(why_not_built(workspace, at, program)?) };
    let generated = workspace.crates[program.of].generated;
    let files =
        Vec::from_iter(generated.remaining().map(|(path, _, text)| (path, Contents::of(text))));
    let locator = Locator::new(generated, &program.invocation);
    let describe = |(path, is_ignored): (&str, bool)| {
        let item = locator.locate(path).and_then(|(file, name)| {
            let (_, contents) = files.iter().find(|(it, _)| *it == file)?;
            Some((contents.outline.tests.iter().find(|it| it.name == name)?, contents))
        });
        let finding = item.and_then(|(test, contents)| {
            let said = test.reason.as_ref()?.strip_prefix(LIKELY_BUG)?;
            Some((contents.function_of(test).unwrap_or_default().into(), said.into()))
        });
        let is_generated = item.is_some_and(|(test, contents)| contents.wrote_test(test));
        Listed { is_generated, finding, ..Listed::new(at, path, is_ignored) }
    };
    Ok(built.tests()?.into_iter().map(describe).collect())
}

fn why_not_built<'a>(
    workspace: &'a Workspace<'a>,
    at: usize,
    program: &Program,
) -> Result<anyhow::Error> {
    let errors =
        workspace.real(Default::default())?.compile_one(at, program)?.err().unwrap_or_default();
    let message = format!(
        "the tests in {} do not compile with sbst's marks",
        program.invocation.root.display()
    );
    Ok(errors
        .first()
        .map_or_else(|| Exit::Error.because(message, HOW_TO_REPORT), project::broken_tests))
}
