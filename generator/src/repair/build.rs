//! Builds the crates and their test programs with some files edited.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::analysis::Example;
use crate::edits::{Code, Edit, EditId, Schema};
use crate::execute::TestProgram;
use crate::existing::GeneratedFiles;
use crate::model::RunSetup;
use crate::project::{
    self, BuildVariant, Changes, Diagnostic, Invocation, Project, Rejected, Substitutes, Unit,
};
use crate::util;

/// Errors of names hide those of types, which hide those of borrows. After so many rounds, whole functions are given up.
const MOST_ROUNDS: usize = 24;

pub struct Crate<'a> {
    pub unit: &'a Unit,
    pub setup: RunSetup,
    pub generated: &'a GeneratedFiles,
    pub examples: &'a [Example],
    /// The placeholders for its secrets.
    pub masks: Substitutes,
}

pub struct Workspace<'a> {
    pub project: &'a Project,
    pub crates: Vec<Crate<'a>>,
    pub code: Code,
    pub runtime: PathBuf,
    pub jobs: usize,
}

/// How to compile a program of tests.
pub struct Program {
    /// The index of the crate that it tests.
    pub of: usize,
    pub invocation: Invocation,
    /// The text of its root, if that is no file of the project.
    pub text: Option<String>,
}

/// One version of the code. Each program is compiled when it is first needed.
pub struct Build<'a> {
    workspace: &'a Workspace<'a>,
    variants: Vec<BuildVariant>,
    /// A program that does not compile has its errors.
    built: BTreeMap<usize, Result<TestProgram<'a>, Vec<Diagnostic>>>,
}

impl<'a> Workspace<'a> {
    /// The code as `cargo test` builds it, with these texts for some files.
    pub fn real(&'a self, edited: BTreeMap<PathBuf, String>) -> Result<Build<'a>> {
        self.build(|_| Changes {
            substitutes: Substitutes { name: "-patched", ..Substitutes::default() },
            edited: edited.clone(),
            ..Changes::default()
        })
    }

    /// The code with marks, and with those of the `chosen` edits that compile. The others are taken out.
    pub fn switched(&'a self, edits: &[Edit], chosen: &mut BTreeSet<EditId>) -> Result<Build<'a>> {
        let mut unmarked = BTreeSet::new();
        for round in 1.. {
            let schema = Schema::new(&self.code, edits, chosen, &unmarked);
            let changes = Changes {
                edited: schema.texts.clone(),
                runtime: Some(self.runtime.clone()),
                ..Changes::default()
            };
            let errors = self.check(&changes, false)?;
            let errors = Vec::from_iter(errors.iter().filter(|it| it.is_error));
            log::info!("{} edits have {} errors", chosen.len(), errors.len());
            errors.iter().take(1).for_each(|it| log::debug!("the first is: {}", it.message));
            if errors.is_empty() {
                return self.build(|Crate { masks, .. }| Changes {
                    substitutes: Substitutes { name: "-edits", ..masks.clone() },
                    ..changes.clone()
                });
            }
            let before = (chosen.len(), unmarked.len());
            let culprits = schema.blame(&self.code, edits, &errors, round >= MOST_ROUNDS);
            chosen.retain(|id| !culprits.edits.contains(id));
            unmarked.extend(culprits.marks);
            match before == (chosen.len(), unmarked.len()) {
                true if chosen.is_empty() => {
                    bail!("the code does not compile with sbst's marks: {}", errors[0].message)
                }
                true => chosen.clear(),
                false => {}
            }
        }
        unreachable!("each round takes something out")
    }

    /// What rustc says of the crates that have an edited file.
    pub fn check(&self, changes: &Changes, has_lints: bool) -> Result<Vec<Diagnostic>> {
        let check = |(): &mut (), one: &Crate| changes.check(one.unit, has_lints);
        let said = util::in_parallel(&mut vec![(); self.jobs], self.crates.iter().collect(), check);
        Ok(said.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn build(&'a self, changes: impl Fn(&Crate) -> Changes) -> Result<Build<'a>> {
        let variants = self.crates.iter().map(|one| BuildVariant::unbuilt(changes(one), one.unit));
        Ok(Build {
            workspace: self,
            variants: variants.collect::<Result<_>>()?,
            built: BTreeMap::new(),
        })
    }
}

impl<'a> Build<'a> {
    /// Compiles those of the programs with these indices that it does not have yet.
    pub fn compile(
        &mut self,
        programs: &[Program],
        wanted: impl Iterator<Item = usize>,
    ) -> Result<()> {
        let wanted = BTreeSet::from_iter(wanted.filter(|at| !self.built.contains_key(at)));
        let compile = |(): &mut (), at: usize| Ok((at, self.compile_one(at, &programs[at])?));
        let built = util::in_parallel(
            &mut vec![(); self.workspace.jobs],
            wanted.into_iter().collect(),
            compile,
        );
        self.built.extend(built.into_iter().collect::<Result<Vec<_>>>()?);
        Ok(())
    }

    /// The program with this index, or else rustc's errors.
    pub fn compile_one(
        &self,
        at: usize,
        program: &Program,
    ) -> Result<Result<TestProgram<'a>, Vec<Diagnostic>>> {
        let Program { of, invocation, text } = program;
        let Crate { unit, setup, .. } = &self.workspace.crates[*of];
        let invocation = match self.variants[*of].apply(unit, invocation) {
            Err(error) if error.is::<Rejected>() => {
                log::info!("a library does not compile: {error}");
                return Ok(Err(Vec::new()));
            }
            applied => applied?,
        };
        let root =
            text.iter().map(|text| (invocation.resolve(&invocation.root), Some(text.clone())));
        let (built, mut said) =
            project::compile_numbered_tests(unit, at, &invocation, &root.collect())?;
        said.retain(|it| it.is_error);
        said.iter()
            .take(1)
            .for_each(|it| log::info!("a test program does not compile: {}", it.message));
        Ok(if said.is_empty() { Ok(TestProgram::new(built, setup)?) } else { Err(said) })
    }

    pub fn add(&mut self, at: usize, program: TestProgram<'a>) {
        self.built.insert(at, Ok(program));
    }

    pub fn program(&self, at: usize) -> Option<&TestProgram<'a>> {
        self.built.get(&at)?.as_ref().ok()
    }
}
