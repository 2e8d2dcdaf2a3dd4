//! Selects the functions to work on, and reads the user's rules for them.

use std::path::Path;

use anyhow::Result;

use super::Pipeline;
use super::parse::ParsedCrate;
use crate::analysis::{self, Catalogue, Diff, FileUse, MacroRule, Rustdoc, Users, VariableUse};
use crate::model::{FunctionIndex, InternalError, OutOfScope};
use crate::plan::{self, Reason, Selections, UserRules};
use crate::project::{Api, Base, BuildVariant, Crates};
use crate::{progress, util};

/// The crates that have work to do.
pub struct Selected {
    pub crates: Vec<SelectedCrate>,
    /// The items that could not be read, also in the crates that were left out.
    pub internal_errors: Vec<InternalError>,
}

/// A parsed crate and the functions selected in it.
pub struct SelectedCrate {
    pub parsed: ParsedCrate,
    pub functions: Vec<(FunctionIndex, Reason)>,
    pub user_rules: UserRules,
    /// What has changed, under `--in-diff`.
    pub diff: Option<Diff>,
}

impl Pipeline<'_> {
    /// Selects the functions that the scope names, among these crates of each package.
    pub fn select_functions(&self, crates: Crates) -> Result<Selected> {
        self.refuse_mistakes()?;
        let base = self
            .scope
            .since
            .as_ref()
            .map(|revision| Base::find(&self.project.root, revision))
            .transpose()?;
        // A change may be in a binary beside the library.
        let crates = if base.is_some() { Crates::Every } else { crates };
        let parsed = self.parse_for_calls(crates)?;
        let mut selections = self.select_among(&parsed, crates)?;
        let diffs = match &base {
            Some(base) => self.narrow_to_changes(base, &parsed, &mut selections)?,
            None => Vec::new(),
        };
        self.complete(parsed, selections, diffs)
    }

    /// Reads the crates, with all that it takes to plan calls of their functions.
    pub fn parse_for_calls(&self, crates: Crates) -> Result<Vec<ParsedCrate>> {
        // The first run builds the probes meanwhile.
        let (runtime, parsed) = util::both(|| self.runtime(), || self.parse(crates));
        let mut parsed = parsed?;
        runtime?;
        for ParsedCrate { catalogue, sources, has_scratch, .. } in &mut parsed {
            catalogue.files = has_scratch
                .then(|| FileUse::find(sources, !catalogue.libraries.is_empty()))
                .flatten();
            catalogue.on_a_runtime = Users::of_a_runtime(sources);
            catalogue.macro_rules = MacroRule::all_in(sources);
            catalogue.variables = VariableUse::find(sources);
        }
        Ok(parsed)
    }

    pub(super) fn select_among(
        &self,
        parsed: &[ParsedCrate],
        crates: Crates,
    ) -> Result<Selections> {
        let candidates: Vec<_> = parsed.iter().map(ParsedCrate::candidate).collect();
        plan::warn_of_unmatched_names(&candidates, |name| {
            let declares_it = |file: &Path, text: &str| {
                let mut names =
                    text.split("fn ").skip(1).filter_map(|it| it.split(['(', '<']).next());
                parsed.iter().all(|one| !one.sources.files.contains_key(file))
                    && names.any(|it| name.matches(it))
            };
            self.project.members.iter().any(|member| analysis::any_file(member, &declares_it))
        });
        plan::check_invariants(&self.scope.invariants, &candidates)?;
        let selections = plan::select(&self.scope.selection, &candidates);
        if selections.is_err() || self.scope.selection.all {
            let units: Vec<_> = parsed.iter().map(|one| &one.unit).collect();
            for reason in self.project.missing_binaries(crates, &units) {
                progress::note(&format!("note: {reason}"));
            }
        }
        selections
    }

    /// Selects the functions that make or change a type, all of which are in one crate. Also
    /// returns the catalogue's name for the type.
    pub fn select_type(&self, target: &str) -> Result<(Selected, String)> {
        self.check_configs()?;
        let parsed = self.parse(Crates::Every)?;
        let candidates: Vec<_> = parsed.iter().map(ParsedCrate::candidate).collect();
        let (name, selections) = plan::select_type(target, &candidates)?;
        Ok((self.complete(parsed, selections, Vec::new())?, name))
    }

    /// Keeps only the functions that a change concerns. Returns a diff for each crate.
    fn narrow_to_changes(
        &self,
        base: &Base,
        parsed: &[ParsedCrate],
        selections: &mut Selections,
    ) -> Result<Vec<Diff>> {
        let units: Vec<_> = parsed.iter().map(|one| &one.unit).collect();
        let mut whole = Diff::since(base, self.project, &units)?;
        let narrow = |(one, functions): (&ParsedCrate, &mut Vec<_>)| {
            let mut diff = whole.clone();
            // The first crate takes what belongs to none of them, so that it is listed once.
            whole.out_of_scope.clear();
            let unreached =
                plan::narrow(functions, &one.candidate(), &diff, one.unit.api == Api::None);
            leave_out(&mut diff, &one.catalogue, unreached, "no target calls it");
            diff
        };
        Ok(parsed.iter().zip(selections).map(narrow).collect())
    }

    /// Leaves out the crates with nothing to do. There are no `diffs` without `--in-diff`.
    fn complete(
        &self,
        parsed: Vec<ParsedCrate>,
        selections: Selections,
        diffs: Vec<Diff>,
    ) -> Result<Selected> {
        let mut selected = Selected { crates: Vec::new(), internal_errors: Vec::new() };
        let mut diffs = diffs.into_iter();
        for (parsed, functions) in parsed.into_iter().zip(selections) {
            let diff = diffs.next();
            // A change outside any function, or the removal of the last one, can break a test too.
            let has_tests = self.scope.selection.all && !parsed.generated.files.is_empty();
            let has_news = diff.as_ref().is_some_and(|diff| !diff.out_of_scope.is_empty());
            if functions.is_empty() && !has_tests && !has_news {
                selected.internal_errors.extend(parsed.catalogue.internal_errors);
            } else {
                let one = self.with_rules(parsed, functions, diff)?;
                selected.internal_errors.extend_from_slice(&one.parsed.catalogue.internal_errors);
                selected.crates.push(one);
            }
        }
        Ok(selected)
    }

    /// Reads the dependencies that the functions need, and then the rules, which may name those.
    pub(super) fn with_rules(
        &self,
        mut parsed: ParsedCrate,
        functions: Vec<(FunctionIndex, Reason)>,
        mut diff: Option<Diff>,
    ) -> Result<SelectedCrate> {
        self.read_further(&mut parsed, &Vec::from_iter(functions.iter().map(|(at, _)| *at)))?;
        let mut user_rules = UserRules::new(&parsed.candidate())?;
        let ParsedCrate { unit, secrets, catalogue, .. } = &parsed;
        user_rules.resolve_constants(catalogue, |questions| {
            // The ends of a range become inputs, so they must not come from a secret.
            let masked = secrets.masked(unit)?;
            let invocation = &BuildVariant::apply_any(masked.as_ref(), unit, &unit.invocation)?;
            let toolchain = &self.project.toolchain;
            analysis::evaluate(Rustdoc { unit, invocation, toolchain }, "bounds", questions)
        })?;
        if let Some(diff) = &mut diff {
            let excluded = user_rules.excluded.iter().copied();
            let excluded = excluded.filter(|at| !functions.contains(&(*at, Reason::Named)));
            leave_out(diff, &parsed.catalogue, excluded, "sbst.toml excludes it");
        }
        Ok(SelectedCrate { parsed, functions, user_rules, diff })
    }
}

/// Lists those of the functions that have changed as out of scope.
fn leave_out(
    diff: &mut Diff,
    catalogue: &Catalogue,
    functions: impl IntoIterator<Item = FunctionIndex>,
    reason: &str,
) {
    for function in functions.into_iter().filter_map(|at| catalogue.functions.get(at.0)) {
        if diff.touches(&function.place, &function.name) {
            diff.out_of_scope.push(OutOfScope {
                file: util::shown_path(&function.place.file),
                line: Some(function.place.line),
                name: Some(catalogue.name_of(function)),
                reason: reason.into(),
            });
        }
    }
}
