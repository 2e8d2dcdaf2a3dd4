//! Finds the default feature that each test needs, so that `--no-default-features` still passes.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::Verifier;
use super::compile::Compiler;
use super::pending::Pending;
use super::variants::Trouble;
use super::verdict::{Verdict, tests_of};
use crate::project::{BuildVariant, ROUNDS_OF_ERRORS};

/// Each feature that is tried takes a build of the crate.
const MOST_FEATURES: usize = 6;

impl Verifier<'_> {
    /// Adds a verdict for each case that does not hold without the default features.
    pub(super) fn gate_on_features(
        &self,
        compiler: &Compiler,
        pending: &Pending,
        verdicts: &mut BTreeMap<usize, Verdict>,
    ) -> Result<()> {
        let unit = self.layout.unit;
        let Some(bare) = &self.variants.bare else { return Ok(()) };
        let all = (0..pending.cases.len()).collect();
        let mut needy = self.troubled_on(bare, compiler, pending, all)?.unwrap_or_default();
        let mut gate = |cases: &BTreeSet<usize>, feature: &str| {
            let predicate = format!("feature = {feature:?}");
            verdicts.extend(cases.iter().map(|&at| (at, Verdict::Gate(predicate.clone()))));
        };
        let features = unit.default_features();
        for (feature, without) in features.iter().take(MOST_FEATURES) {
            if needy.is_empty()
                || without.is_empty()
                || self.schedule.affordable(1, super::USUAL_TIME.0 * 8) == 0
            {
                break;
            }
            let Some(variant) = BuildVariant::without(unit, without.clone(), "-feature")? else {
                continue;
            };
            if let Some(rest) = self.troubled_on(&variant, compiler, pending, needy.clone())? {
                gate(&(&needy - &rest), feature);
                needy = rest;
            }
        }
        let whole = features.iter().find(|(_, without)| without.is_empty());
        gate(&needy, whole.map_or("default", |(feature, _)| feature));
        Ok(())
    }

    /// Those of some cases that do not compile or pass on a variant. There is no answer if the user's
    /// own tests do not compile there.
    fn troubled_on(
        &self,
        variant: &BuildVariant,
        compiler: &Compiler,
        pending: &Pending,
        mut left: BTreeSet<usize>,
    ) -> Result<Option<BTreeSet<usize>>> {
        let mut troubled = BTreeSet::new();
        for _ in 0..ROUNDS_OF_ERRORS {
            if left.is_empty() {
                break;
            }
            let indices = Vec::from_iter(left.iter().copied());
            let cases = Vec::from_iter(indices.iter().map(|&at| pending.cases[at].clone()));
            let draft = self.layout.draft(&cases, &pending.deprecated)?;
            let Some(compiled) = compiler.compile_on(variant, &draft)? else { return Ok(None) };
            let mut tests = tests_of(&draft);
            tests.retain(|_, members| !cases[members[0]].is_ignored());
            let troubles = self.troubles(Some(compiled), tests)?;
            troubled.extend(troubles.iter().flat_map(|it| &it.0).map(|&at| indices[at]));
            left = match troubles.iter().any(|it| matches!(it.1, Trouble::DoesNotCompile)) {
                true => &left - &troubled,
                false => BTreeSet::new(),
            };
        }
        Ok(Some(&troubled | &left))
    }
}
