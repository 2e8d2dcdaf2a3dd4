//! Reads the baseline, pairs its crates and functions with the current ones, and selects those to compare.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::Versions;
use crate::analysis::{self, Diff, Mismatch, Secrets, Unmatched};
use crate::error::{Advice, Exit};
use crate::model::{FunctionIndex, NotCompared, Side, Sides};
use crate::pipeline::parse::ParsedCrate;
use crate::pipeline::select::SelectedCrate;
use crate::plan::{Callers, Reason, UserRules};
use crate::project::{Api, Baseline, Crates, Unit};

pub struct SelectedVersions {
    /// In each, one index means the same function in both versions.
    pub crates: Vec<Sides<SelectedCrate>>,
    pub not_compared: Vec<NotCompared>,
}

impl Versions<'_> {
    /// `current` has the crates of the current version, as they were read.
    pub fn select(&self, current: Vec<ParsedCrate>, crates: Crates) -> Result<SelectedVersions> {
        let mut not_compared = Vec::new();
        let baseline = self.parse_baseline(crates)?;
        let mut parsed = paired(Sides { baseline, current }, &mut not_compared);
        let Sides { baseline, current } = &parsed;
        let units = baseline
            .iter()
            .zip(current)
            .map(|(old, new)| Sides { baseline: &old.unit, current: &new.unit });
        let units = Vec::from_iter(units);
        let diffs = Sides::each(|side| Diff::between(&units, side, self.pipelines[side].project))
            .transpose()?;
        let align = |(old, new): (&mut ParsedCrate, &mut ParsedCrate)| {
            let catalogues = Sides { baseline: &mut old.catalogue, current: &mut new.catalogue };
            analysis::align(catalogues, |it| diffs.current.touches(&it.place, &it.name))
        };
        let unmatched =
            Vec::from_iter(parsed.baseline.iter_mut().zip(&mut parsed.current).map(align));
        let selections = self.pipelines.current.select_among(&parsed.current, crates)?;
        if self.pipelines.current.scope.selection.all {
            not_compared.extend(diffs.current.out_of_scope.iter().map(|it| NotCompared {
                name: it.name.clone().unwrap_or_else(|| it.file.display().to_string()),
                reason: it.reason.clone(),
                changed: true,
            }));
        }

        let mut selected = Vec::new();
        let pairs = parsed
            .baseline
            .into_iter()
            .zip(parsed.current)
            .map(|(baseline, current)| Sides { baseline, current });
        for ((pair, mut functions), unmatched) in pairs.zip(selections).zip(unmatched) {
            not_compared.extend(self.changed_constants(&pair.current, &diffs.current));
            not_compared.extend(take_unmatched(&mut functions, &unmatched, &pair.current.unit));
            let reaching = Sides::each(|side| {
                Callers::new(&pair[side].candidate(), &diffs[side]).reaching_a_change()
            });
            let reaching = &reaching.baseline | &reaching.current;
            functions.retain(|(at, _)| !self.follows_changes || reaching.contains(at));
            if !functions.is_empty()
                || (self.follows_changes && has_changed_code(&pair.current, &diffs.current))
            {
                selected.push(self.with_rules(pair, functions, &diffs)?);
            }
        }
        Ok(SelectedVersions { crates: selected, not_compared })
    }

    fn parse_baseline(&self, crates: Crates) -> Result<Vec<ParsedCrate>> {
        let Sides { baseline, current } = self.pipelines;
        if baseline.project.packages.is_empty() {
            return Ok(Vec::new());
        }
        let parse = || baseline.parse_for_calls(crates);
        current.project.clock.paused(parse).or_else(|error| {
            match error.downcast_ref::<Advice>().map(|it| it.exit) {
                Some(Exit::NoTests) => Ok(Vec::new()),
                Some(Exit::DoesNotCompile) => Err(Exit::DoesNotCompile.because(
                    format!(
                        "the baseline `{}` does not compile, so nothing was compared",
                        self.baseline
                    ),
                    "choose a baseline that builds with this toolchain and these features",
                )),
                _ => Err(error.context("cannot read the baseline")),
            }
        })
    }

    /// The public constants that have changed. A caller sees those without any call.
    fn changed_constants(
        &self,
        ParsedCrate { catalogue, .. }: &ParsedCrate,
        diff: &Diff,
    ) -> Vec<NotCompared> {
        let is_wanted = self.pipelines.current.scope.selection.all;
        let public =
            catalogue.constants.iter().filter(|it| is_wanted && catalogue.is_public_constant(it));
        let changed = public.filter(|it| diff.touches_a_value(&it.name));
        let reason = "it is a constant, which is seen only through the functions that use it";
        changed
            .map(|it| NotCompared { name: it.name.clone(), reason: reason.into(), changed: true })
            .collect()
    }

    /// Only the current version has rules, and a patched copy of it. An input that they reject is compared on neither.
    fn with_rules(
        &self,
        Sides { mut baseline, current }: Sides<ParsedCrate>,
        functions: Vec<(FunctionIndex, Reason)>,
        diffs: &Sides<Diff>,
    ) -> Result<Sides<SelectedCrate>> {
        let current =
            self.pipelines.current.with_rules(current, functions, Some(diffs.current.clone()))?;
        let ParsedCrate { unit, catalogue, secrets, .. } = &current.parsed;
        let project = self.pipelines.baseline.project;
        // Without them, rustc rejects just the calls that need them.
        if (unit.has_test_code || !catalogue.for_tests.is_empty())
            && project.extend_for_tests(&mut baseline.unit, unit.has_test_code).is_ok()
        {
            baseline.secrets = Secrets::find(&baseline.unit, &project.root);
        }
        baseline.catalogue.share_dependencies(catalogue);
        // The copy of the baseline is inside a folder that the current version must not read.
        let hidden = secrets.hidden.iter().filter(|it| !project.root.starts_with(it));
        baseline.secrets.hidden.extend(hidden.cloned());
        let is_a_copy = matches!(self.baseline, Baseline::Patched(_));
        let user_rules = if is_a_copy { current.user_rules.clone() } else { UserRules::default() };
        let baseline = SelectedCrate {
            parsed: baseline,
            functions: Vec::new(),
            user_rules,
            diff: Some(diffs.baseline.clone()),
        };
        Ok(Sides { baseline, current })
    }
}

fn has_changed_code(ParsedCrate { catalogue, .. }: &ParsedCrate, diff: &Diff) -> bool {
    catalogue.functions.iter().any(|it| diff.touches(&it.place, &it.name))
}

/// The crates that both versions have, in one order. The others are listed.
fn paired(
    mut all: Sides<Vec<ParsedCrate>>,
    not_compared: &mut Vec<NotCompared>,
) -> Sides<Vec<ParsedCrate>> {
    let names = BTreeSet::from_iter(
        all.baseline.iter().chain(&all.current).map(|it| it.unit.package.name.clone()),
    );
    let packages = Sides::each(|side| {
        BTreeSet::from_iter(all[side].iter().map(|it| &it.unit.package.name)).len()
    });
    let is_renamed = names.len() == 2 && packages == Sides { baseline: 1, current: 1 };
    let key = |Unit { package, target, .. }: &Unit| {
        ((!is_renamed).then(|| package.name.clone()), target.is_bin().then(|| target.name.clone()))
    };
    let keys = Sides::each(|side| BTreeSet::from_iter(all[side].iter().map(|it| key(&it.unit))));
    for (side, reason) in
        [(Side::Baseline, "the crate was removed"), (Side::Current, "the crate was added")]
    {
        let alone = all[side].extract_if(.., |it| !keys[side.other()].contains(&key(&it.unit)));
        not_compared.extend(alone.map(|it| NotCompared {
            name: it.unit.crate_name(),
            reason: reason.into(),
            changed: true,
        }));
        all[side].sort_by_cached_key(|it| key(&it.unit));
    }
    all
}

/// Takes the functions that only one version has out of the `selected`, and returns those that a user could have called.
fn take_unmatched(
    selected: &mut Vec<(FunctionIndex, Reason)>,
    unmatched: &BTreeMap<FunctionIndex, Unmatched>,
    unit: &Unit,
) -> Vec<NotCompared> {
    let taken = selected.extract_if(.., |(at, _)| unmatched.contains_key(at));
    let listed = taken.filter_map(|(at, reason)| {
        let Unmatched { mismatch, label, is_public } = &unmatched[&at];
        let why = match mismatch {
            Mismatch::Added => "it was added",
            Mismatch::Removed => "it was removed",
            Mismatch::OtherSignature => "it has another signature",
        };
        let is_listed = *is_public || reason == Reason::Named || unit.api == Api::None;
        is_listed.then(|| NotCompared { name: label.clone(), reason: why.into(), changed: true })
    });
    listed.collect()
}
