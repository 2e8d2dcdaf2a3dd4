//! From the inputs that seem to differ to the differences that are shown: stable, confirmed, and one for each cause.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use sbst_search::{Input, TargetId, Value};

use super::Versions;
use super::search::Version;
use crate::instrument::Changes;
use crate::model::{ChangeId, ExistingCoverage, LeftOut, PrivateNames, Side, Sides, TestCase};
use crate::suite::{self, Contraster, Divergent, SuiteBuilder};

/// Each takes a compilation of tests against both versions, and is needed only if the last one has dropped an input.
const MOST_CONFIRMATIONS: usize = 4;

/// The differences of one crate.
#[derive(Default)]
pub struct Differences {
    /// Each with the other functions in which its cause shows.
    pub confirmed: Vec<(Divergent, BTreeSet<TargetId>)>,
    /// The inputs that differ with probes, and that no test could confirm.
    pub unconfirmed: Vec<LeftOut>,
}

/// A target, and the words of its input.
type Key = (TargetId, Input);

/// Runs inputs on both versions.
pub(super) struct Finder<'a, 'p> {
    versions: &'a Sides<Version<'a>>,
    pub builders: Sides<SuiteBuilder<'a, 'p>>,
    private_names: &'a PrivateNames,
}

impl Versions<'_> {
    pub(super) fn with_finder<T>(
        &self,
        versions: &Sides<Version>,
        private_names: &PrivateNames,
        work: impl FnOnce(&Finder) -> Result<T>,
    ) -> Result<T> {
        let pipeline = self.pipelines.current;
        let pools = Sides::each(|side| {
            let Version { probed, targets, problem, .. } = &versions[side];
            pipeline.workers(probed, targets, problem)
        })
        .transpose()?;
        let known = ExistingCoverage::default();
        let builders = Sides::each(|side| {
            let Version { probed, targets, .. } = &versions[side];
            SuiteBuilder::new(
                probed,
                &pools[side],
                targets,
                &known,
                pipeline.progress,
                pipeline.schedule,
            )
        });
        work(&Finder { versions, builders, private_names })
    }

    pub fn differences(
        &self,
        versions: &Sides<Version>,
        private_names: &PrivateNames,
        inputs: Vec<(TargetId, Value)>,
    ) -> Result<Differences> {
        self.pipelines.current.progress.stage("confirming the differences");
        self.with_finder(versions, private_names, |finder| self.confirmed(finder, inputs))
    }

    fn confirmed(&self, finder: &Finder, inputs: Vec<(TargetId, Value)>) -> Result<Differences> {
        let versions = finder.versions;
        let key = |it: &Divergent| finder.key(&it.cases.current);
        let seen = finder.cases(inputs)?;
        let mut all =
            Vec::from_iter(seen.values().filter_map(|cases| finder.divergent(cases.clone(), true)));
        let mut differences = Differences::default();
        let (mut stable, mut confirmed) = (BTreeSet::new(), BTreeSet::new());
        let shown = |all: &[Divergent]| suite::one_for_each_cause(all, &versions.current.targets);
        let lacking = |all: &[Divergent], done: &BTreeSet<Key>| {
            BTreeSet::from_iter(
                shown(all).into_iter().map(|(at, _)| key(&all[at])).filter(|it| !done.contains(it)),
            )
        };
        for _ in 0..MOST_CONFIRMATIONS {
            // If one that was to be shown varies, then so may all that would take its place.
            for is_first in [true, false] {
                let mut wanted = lacking(&all, &stable);
                if !is_first && !wanted.is_empty() {
                    wanted = all.iter().map(key).filter(|it| !stable.contains(it)).collect();
                }
                all.retain(|it| !wanted.contains(&key(it)));
                all.extend(finder.stable(wanted.iter().map(|it| &seen[it]).collect())?);
                stable.extend(wanted);
            }
            let wanted = lacking(&all, &confirmed);
            if wanted.is_empty() {
                break;
            }
            let tried = Vec::from_iter(all.extract_if(.., |it| wanted.contains(&key(it))));
            all.extend(self.confirm(versions, tried, &mut differences.unconfirmed)?);
            confirmed.extend(wanted);
        }
        let is_confirmed = |(at, _): &(usize, _)| confirmed.contains(&key(&all[*at]));
        differences.confirmed = shown(&all)
            .into_iter()
            .filter(is_confirmed)
            .map(|(at, others)| (all[at].clone(), others))
            .collect();
        Ok(differences)
    }
}

impl Finder<'_, '_> {
    fn key(&self, case: &TestCase) -> Key {
        (case.target, self.versions.current.problem.encode(case.target, &case.input))
    }

    /// What each version does with the inputs that both can be given.
    pub fn cases(&self, inputs: Vec<(TargetId, Value)>) -> Result<BTreeMap<Key, Sides<TestCase>>> {
        let problem = &self.versions.current.problem;
        let inputs = BTreeMap::from_iter(
            inputs.into_iter().map(|(id, it)| ((id, problem.encode(id, &it)), (id, it))),
        );
        let cases =
            Sides::each(|side| self.builders[side].cases_of(inputs.values().cloned().collect()));
        Ok(self.by_key(cases.transpose()?))
    }

    /// The cases of each input that has one in both versions.
    fn by_key(&self, cases: Sides<Vec<TestCase>>) -> BTreeMap<Key, Sides<TestCase>> {
        let mut old = BTreeMap::from_iter(cases.baseline.into_iter().map(|it| (self.key(&it), it)));
        let pairs = cases.current.into_iter().filter_map(|current| {
            let (key, baseline) = old.remove_entry(&self.key(&current))?;
            Some((key, Sides { baseline, current }))
        });
        pairs.collect()
    }

    /// Those of the inputs that still differ in what each version does the same in every run.
    pub fn stable(&self, seen: Vec<&Sides<TestCase>>) -> Result<Vec<Divergent>> {
        let rerun = |side: Side| {
            self.builders[side].stable(seen.iter().map(|it| it[side].clone()).collect())
        };
        let mut stable = self.by_key(Sides::each(rerun).transpose()?);
        let still = seen.iter().filter_map(|first| {
            let cases = stable.remove(&self.key(&first.current))?;
            let is_steady = cases.baseline.outcome == first.baseline.outcome
                && cases.current.outcome == first.current.outcome;
            self.divergent(cases, is_steady)
        });
        Ok(still.collect())
    }

    pub fn divergent(&self, mut cases: Sides<TestCase>, is_steady: bool) -> Option<Divergent> {
        let Version { probed, targets, .. } = &self.versions.current;
        let target = &targets[cases.current.target.0];
        let owner =
            target.function.self_type().and_then(|it| probed.planner.catalogue.definition(it));
        let gives_a_message =
            target.function.name == "fmt" && owner.is_some_and(|it| it.implements("Error"));
        let contraster =
            Contraster { target, private_names: self.private_names, gives_a_message, is_steady };
        let kind = contraster.contrast(&mut cases)?;
        let met = |side: Side| {
            let Changes { marks, unmarked, .. } = &self.versions[side].changes;
            let marked = marks.met_by(cases[side].covered.iter().copied()).into_iter();
            marked.chain(unmarked.get(&target.call.function).copied()).map(move |it| (side, it))
        };
        let changes = BTreeSet::from_iter(met(Side::Baseline).chain(met(Side::Current)));
        let is_own = |&&(side, id): &&(Side, ChangeId)| {
            self.versions[side].changes.all[id.0].function == Some(target.call.function)
        };
        let own_changes = changes.iter().filter(is_own).copied().collect();
        Some(Divergent { kind, cases, changes, own_changes })
    }
}
