//! Builds and reads the crates, and selects the functions to work on.

use anyhow::Result;

use super::{Instrumented, Scope};
use crate::catalogue::Catalogue;
use crate::config::Config;
use crate::instrument::Entry;
use crate::plan::explore as machines;
use crate::plan::{self, Candidate, FunctionIndex, Reason, UserRules};
use crate::project::{Crates, Project, Unit};
use crate::report::Progress;
use crate::secrets::Secrets;
use crate::shelf::GeneratedFiles;
use crate::source::{Base, Diff, OutOfScope, Sources};
use crate::util;

/// One crate, read but not yet instrumented.
pub(super) struct Parsed {
    pub unit: Unit,
    pub sources: Sources,
    pub secrets: Secrets,
    pub catalogue: Catalogue,
    pub config: Config,
    pub generated: GeneratedFiles,
    pub diff: Option<Diff>,
}

/// A parsed crate and the functions selected in it.
pub(super) struct Selected {
    pub parsed: Parsed,
    pub functions: Vec<(FunctionIndex, Reason)>,
    pub user_rules: UserRules,
    /// The catalogue's name for the type that is explored.
    pub explored: Option<String>,
}

impl Parsed {
    fn candidate(&self) -> Candidate<'_> {
        let Self { unit, sources, catalogue, config, .. } = self;
        Candidate { name: unit.crate_name(), catalogue, sources, config }
    }

    /// Lists those of the functions that have changed as out of scope.
    fn leave_out(&mut self, functions: impl IntoIterator<Item = FunctionIndex>, reason: &str) {
        let Some(diff) = &mut self.diff else { return };
        for function in functions.into_iter().filter_map(|at| self.catalogue.functions.get(at.0)) {
            if diff.touches(&function.place, &function.name) {
                diff.out_of_scope.push(OutOfScope {
                    file: util::shown_path(&function.place.file),
                    line: Some(function.place.line),
                    name: Some(self.catalogue.name_of(function)),
                    reason: reason.into(),
                });
            }
        }
    }
}

pub(super) fn parse(
    project: &Project,
    scope: &Scope,
    crates: Crates,
    progress: &Progress,
) -> Result<Vec<Selected>> {
    let base =
        scope.since.as_ref().map(|revision| Base::find(&project.root, revision)).transpose()?;
    progress.stage("building");
    let crates = match crates {
        _ if !scope.cargo.bin.is_empty() => Crates::Binaries(&scope.cargo.bin),
        // A change may be in a binary beside the library.
        _ if base.is_some() => Crates::Every,
        crates => crates,
    };
    let read = |unit: Unit| {
        let (config, catalogue) =
            (project.config(Some(&unit.package))?, Catalogue::read(&unit, &project.toolchain)?);
        let secrets = Secrets::find(&unit, &project.root);
        let mut sources = Sources::read(&unit.invocation)?;
        secrets.mask(&mut sources);
        Ok(Parsed {
            generated: GeneratedFiles::read(&unit, &sources)?,
            sources,
            secrets,
            catalogue,
            config,
            unit,
            diff: None,
        })
    };
    let mut parsed = project.build(&crates)?.into_iter().map(read).collect::<Result<Vec<_>>>()?;
    let candidates: Vec<_> = parsed.iter().map(Parsed::candidate).collect();
    let (explored, mut selected) = match &scope.question {
        Some(question) => machines::select_type(&question.target, &candidates)
            .map(|(name, functions)| (Some(name), functions))?,
        None => (None, plan::select(&scope.selection, &candidates)?),
    };
    if let Some(base) = &base {
        let units: Vec<_> = parsed.iter().map(|one| &one.unit).collect();
        let mut diff = Diff::since(base, project, &units)?;
        for (one, functions) in parsed.iter_mut().zip(&mut selected) {
            // The first crate takes what belongs to none of them, so that it is listed once.
            let out_of_scope = std::mem::take(&mut diff.out_of_scope);
            let unreached =
                plan::narrow(functions, &one.candidate(), &diff, one.unit.rlib.is_none());
            one.diff = Some(diff.clone());
            one.diff.iter_mut().for_each(|diff| diff.out_of_scope.clone_from(&out_of_scope));
            one.leave_out(unreached, "no target calls it");
        }
    }
    let complete = |(mut parsed, functions): (Parsed, Vec<(FunctionIndex, Reason)>)| {
        let (called, named) = (
            functions.iter().map(|(at, _)| at.0),
            plan::factory_roots(&parsed.sources, &parsed.config),
        );
        parsed.catalogue.add_dependencies(called, &named, &parsed.unit, &project.toolchain);
        let user_rules = UserRules::new(&parsed.candidate())?;
        let is_named = |at: &FunctionIndex| functions.contains(&(*at, Reason::Named));
        parsed.leave_out(
            user_rules.excluded.iter().copied().filter(|at| !is_named(at)),
            "sbst.toml excludes it",
        );
        Ok(Selected { parsed, functions, user_rules, explored: explored.clone() })
    };
    // A change outside any function, or the removal of the last one, can break a test too.
    let has_tests = |one: &Parsed| scope.selection.all && !one.generated.files.is_empty();
    let has_news =
        |one: &Parsed| one.diff.as_ref().is_some_and(|diff| !diff.out_of_scope.is_empty());
    parsed
        .into_iter()
        .zip(selected)
        .filter(|(one, functions)| !functions.is_empty() || has_tests(one) || has_news(one))
        .map(complete)
        .collect()
}

impl Instrumented<'_> {
    /// With `--in-diff`, a function that has not changed is only a way to one that has.
    pub fn is_in_focus(&self, entry: &Entry) -> bool {
        let name = entry.name.rsplit("::").next().unwrap_or_default();
        self.diff.is_none_or(|diff| diff.touches(&entry.place, name))
    }
}
