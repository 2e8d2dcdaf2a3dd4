//! Builds and reads the crates, and selects the functions to work on.

use anyhow::Result;

use super::{Instrumented, Scope};
use crate::catalogue::Catalogue;
use crate::config::Config;
use crate::instrument::Entry;
use crate::plan::explore as machines;
use crate::plan::{self, Candidate, FunctionIndex, Reason, Rulebook};
use crate::project::{Crates, Project, Unit};
use crate::report::Progress;
use crate::secrets::Secrets;
use crate::shelf::Shelf;
use crate::source::{Diff, Sources};

/// One crate, read but not yet instrumented.
pub(super) struct Parsed {
    pub unit: Unit,
    pub sources: Sources,
    pub secrets: Secrets,
    pub catalogue: Catalogue,
    pub config: Config,
    pub shelf: Shelf,
    pub diff: Option<Diff>,
}

/// A parsed crate and the functions selected in it.
pub(super) struct Selected {
    pub parsed: Parsed,
    pub functions: Vec<(FunctionIndex, Reason)>,
    pub rulebook: Rulebook,
    /// The catalogue's name for the type that is explored.
    pub explored: Option<String>,
}

impl Parsed {
    fn candidate(&self) -> Candidate<'_> {
        let Self { unit, sources, catalogue, config, .. } = self;
        Candidate { name: unit.crate_name(), catalogue, sources, config }
    }
}

pub(super) fn parse(
    project: &Project,
    scope: &Scope,
    crates: Crates,
    progress: &Progress,
) -> Result<Vec<Selected>> {
    let base =
        scope.since.as_ref().map(|revision| Diff::base(&project.root, revision)).transpose()?;
    progress.stage("building");
    let crates =
        if scope.cargo.bin.is_empty() { crates } else { Crates::Binaries(&scope.cargo.bin) };
    let read = |unit: Unit| {
        let (config, catalogue) =
            (project.config(Some(&unit.package))?, Catalogue::read(&unit, &project.toolchain)?);
        let secrets = Secrets::find(&unit, &project.root);
        let mut sources = Sources::read(&unit.invocation)?;
        secrets.mask(&mut sources);
        let diff =
            base.as_ref().map(|base| Diff::since(base, &project.root, &sources)).transpose()?;
        Ok(Parsed {
            shelf: Shelf::read(&unit, &sources)?,
            sources,
            secrets,
            catalogue,
            config,
            unit,
            diff,
        })
    };
    let parsed = project.build(&crates)?.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    let candidates: Vec<_> = parsed.iter().map(Parsed::candidate).collect();
    let (explored, mut selected) = match &scope.question {
        Some(question) => machines::select_type(&question.target, &candidates)
            .map(|(name, functions)| (Some(name), functions))?,
        None => (None, plan::select(&scope.selection, &candidates)?),
    };
    for (one, functions) in parsed.iter().zip(&mut selected) {
        one.diff.iter().for_each(|diff| {
            plan::narrow(functions, &one.candidate(), diff, one.unit.rlib.is_none())
        });
    }
    let complete = |(mut parsed, functions): (Parsed, Vec<(FunctionIndex, Reason)>)| {
        let (called, named) = (
            functions.iter().map(|(at, _)| at.0),
            plan::factory_roots(&parsed.sources, &parsed.config),
        );
        parsed.catalogue.add_dependencies(called, &named, &parsed.unit, &project.toolchain);
        let rulebook = Rulebook::new(&parsed.candidate())?;
        Ok(Selected { parsed, functions, rulebook, explored: explored.clone() })
    };
    // A change outside any function, or the removal of the last one, can break a test too.
    let has_tests = |one: &Parsed| scope.selection.all && !one.shelf.files.is_empty();
    parsed
        .into_iter()
        .zip(selected)
        .filter(|(one, functions)| !functions.is_empty() || has_tests(one))
        .map(complete)
        .collect()
}

impl Instrumented<'_> {
    /// With `--in-diff`, a function that has not changed is only a way to one that has.
    pub fn is_in_focus(&self, entry: &Entry) -> bool {
        let name = entry.name.rsplit("::").next().unwrap_or_default();
        self.diff.is_none_or(|diff| diff.touches(&entry.place, name, self.planner.sources))
    }
}
