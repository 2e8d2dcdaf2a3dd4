//! Searches for what a patch changes, and for the failures that it leaves. The baseline is the patched copy.

use anyhow::Result;
use sbst_search::{TargetId, Value};

use super::Versions;
use super::confirm::{can_be_stated, without_branches};
use super::differences::Finder;
use super::search::Version;
use crate::execute::Compared;
use crate::existing::GeneratedFiles;
use crate::model::{
    Branch, Confidence, Effect, ExistingCoverage, Outcome, SearchSettings, Side, Sides, TestCase,
};
use crate::project::{self, Variants};
use crate::repair::{Attack, Evidence, Meaning};
use crate::suite::SuiteBuilder;
use crate::summary::describe_branch;
use crate::{codegen, execute, util};

/// The most inputs of each sort that become tests.
const MOST_CHANGES: usize = 12;
const MOST_FAILURES: usize = 6;
/// The share of the budget for differences. The rest is for failures.
const FOR_DIFFERENCES: f64 = 0.6;

/// An input, with the version whose case its test states.
struct Found {
    meaning: Meaning,
    cases: Sides<TestCase>,
    stated: Option<Side>,
}

impl Versions<'_> {
    pub fn attack(&self, versions: &Sides<Version>, settings: SearchSettings) -> Result<Attack> {
        let names = &versions.private_names();
        let suspicions = self.search(versions, names, settings.part(FOR_DIFFERENCES), true)?;
        let compared = suspicions.compared.baseline.iter().chain(&suspicions.compared.current);
        let calls = compared
            .filter(|_| has_reached_a_change(versions, &suspicions.compared))
            .map(|it| it.calls)
            .sum();
        let unreached = newly_unreached(versions, &suspicions.compared);
        let failures = self.failures(
            &versions.baseline,
            &suspicions.inputs,
            settings.part(1.0 - FOR_DIFFERENCES),
        )?;
        let mut found = self.with_finder(versions, names, |finder| {
            let mut found = changes(finder, versions, suspicions.inputs)?;
            found.extend(remaining(finder, versions, failures)?);
            Ok(found)
        })?;
        found.iter_mut().for_each(|it| {
            it.cases = it.cases.clone().map(|it| TestCase { is_isolated: true, ..it })
        });

        self.pipelines.current.progress.stage("verifying");
        let surroundings = (&GeneratedFiles::default(), &Variants::default());
        let verified = Sides::at_once(|side| {
            let stated = found.iter().filter(|it| it.stated == Some(side));
            let cases = stated.map(|it| without_branches(&it.cases[side])).collect();
            self.run_tests(&versions[side], side, surroundings, cases, |it, suite| it.verify(suite))
        });
        let verified = verified.transpose()?;
        let mut attack = Attack { calls, unreached, ..Attack::default() };
        let unit = versions.current.probed.unit;
        let mut text = format!("extern crate {};\n", unit.crate_name());
        for side in [Side::Current, Side::Baseline] {
            text += &format!("mod {side:?} {{\n");
            for file in verified[side].1.iter().filter(|it| it.home.is_none()) {
                let module =
                    file.test_paths.first().and_then(|it| it.split("::").next()).unwrap_or("empty");
                text +=
                    &format!("mod r#{} {{\n{}\n}}\n", module.trim_start_matches("r#"), file.alone);
            }
            text += "}\n";
        }
        for Found { meaning, cases, stated } in found {
            let target = &versions.current.targets[cases.current.target.0];
            let is_its = |it: &&TestCase| {
                it.target == cases.current.target && it.input == cases.current.input
            };
            let mut test = None;
            if let Some(side) = stated {
                let (suite, files, _) = &verified[side];
                let mut written =
                    suite.cases.iter().zip(files.iter().flat_map(|it| &it.test_paths));
                test =
                    written.find(|(it, _)| is_its(it)).map(|(_, path)| format!("{side:?}::{path}"));
                if test.is_none() && !suite.unwritten.iter().any(|it| is_its(&it)) {
                    continue;
                }
            }
            let (input, Sides { baseline: after, current: before }) =
                codegen::behaviours(target, &cases);
            let effect = Effect { target: target.label(), input, before, after };
            attack.evidence.push(Evidence {
                meaning,
                effect,
                test: test.filter(|_| target.module.is_none()),
            });
        }
        if attack.evidence.iter().any(|it| it.test.is_some()) {
            attack.program = Some((project::api_tests(unit)?, text));
        }
        Ok(attack)
    }

    /// The likely bugs of the patched code. The search starts where the patch has changed something.
    fn failures(
        &self,
        Version { probed, targets, problem, .. }: &Version,
        near: &[(TargetId, Value)],
        settings: SearchSettings,
    ) -> Result<Vec<TestCase>> {
        let pipeline = self.pipelines.baseline;
        pipeline.progress.stage("searching for failures");
        let mut starts = self.starting_points(targets);
        near.iter().for_each(|(id, input)| starts[id.0].push(problem.encode(*id, input)));
        let pool = pipeline.workers(probed, targets, problem)?;
        let searched =
            execute::run_campaign(&pool, starts, settings, pipeline.schedule, false, |_, _| ())?;
        let known = ExistingCoverage::default();
        let mut builder =
            SuiteBuilder::new(probed, &pool, targets, &known, pipeline.progress, pipeline.schedule);
        let mut candidates = builder.gather(&searched.archives)?;
        builder.add_broken_laws(&mut candidates, &searched.archives_of_laws)?;
        candidates.keep_reproductions();
        let mut cases = builder.finish(candidates, Vec::new(), Some(usize::MAX))?.cases;
        cases.retain(TestCase::is_reproduction);
        Ok(cases)
    }
}

/// Calls that never ran the edited code say nothing of it.
fn has_reached_a_change(versions: &Sides<Version>, compared: &Sides<Vec<Compared>>) -> bool {
    [Side::Baseline, Side::Current].into_iter().any(|side| {
        let Version { probed, changes, .. } = &versions[side];
        let branches = probed
            .inventory
            .entries
            .iter()
            .flat_map(|it| &it.probes)
            .flat_map(|&it| probed.inventory.graph.goals(it));
        let taken =
            branches.filter(|&branch| compared[side].iter().any(|it| it.taken.contains(branch)));
        !changes.marks.met_by(taken).is_empty()
            || compared[side].iter().any(|it| !it.suspects.is_empty())
    })
}

/// A patch that passes its tests by cutting some code off leaves more branches that nothing takes.
fn newly_unreached(versions: &Sides<Version>, compared: &Sides<Vec<Compared>>) -> Vec<Branch> {
    let Sides { baseline: mut patched, current } = Sides::each(|side| {
        let (probed, compared) = (versions[side].probed, &compared[side]);
        let is_taken = |branch| compared.iter().any(|it| it.taken.contains(branch));
        let edited = probed.inventory.entries.iter().filter(|it| probed.is_in_focus(it));
        let branches = edited.flat_map(|entry| {
            probed.inventory.branches(entry).into_iter().map(move |it| (entry, it))
        });
        Vec::from_iter(
            branches
                .filter(|(_, it)| !is_taken(*it))
                .map(|(entry, it)| describe_branch(&probed.inventory, entry, it)),
        )
    });
    let are_more = patched.len() > current.len();
    patched.retain(|new| {
        are_more
            && current
                .iter()
                .all(|old| (&old.condition, old.outcome) != (&new.condition, new.outcome))
    });
    patched
}

/// The inputs on which the versions differ, the shortest first, and those of each function in turn.
fn changes(
    finder: &Finder,
    versions: &Sides<Version>,
    inputs: Vec<(TargetId, Value)>,
) -> Result<Vec<Found>> {
    let seen = finder.cases(inputs)?;
    let mut differing =
        Vec::from_iter(seen.values().filter(|&it| finder.divergent(it.clone(), true).is_some()));
    let target = |case: &TestCase| &versions.current.targets[case.target.0];
    differing
        .sort_by_cached_key(|it| codegen::call_text(target(&it.current), &it.current.input).len());
    let sort = |it: &&Sides<TestCase>| {
        (it.current.target, it.current.failure().is_some(), it.baseline.failure().is_some())
    };
    let (mended, changed) = util::in_turns(differing, sort)
        .into_iter()
        .partition::<Vec<_>, _>(|it| it.current.is_reproduction());
    let wanted = changed.into_iter().take(MOST_CHANGES).map(|it| (it, false));
    let mut found = Vec::new();
    let wanted = Vec::from_iter(
        wanted.chain(
            mended
                .into_iter()
                .filter(|it| it.baseline.failure().is_none())
                .take(1)
                .map(|it| (it, true)),
        ),
    );
    for one in finder.stable(wanted.iter().map(|it| it.0).collect())? {
        let is_its = |it: &&(&Sides<TestCase>, bool)| {
            it.0.current.target == one.target() && it.0.current.input == *one.input()
        };
        let Some(&(seen, is_mended)) = wanted.iter().find(is_its) else { continue };
        let meaning = match is_mended {
            true => Meaning::Mended,
            false if seen.baseline.is_reproduction() => Meaning::NewFailure(Confidence::Low),
            false => Meaning::Changed,
        };
        let stated = (!is_mended && can_be_stated(&one, Side::Current)).then_some(Side::Current);
        found.push(Found { meaning, cases: one.cases, stated });
    }
    Ok(found)
}

/// The failures of the patched code, each with what the code does there now.
fn remaining(
    finder: &Finder,
    versions: &Sides<Version>,
    failures: Vec<TestCase>,
) -> Result<Vec<Found>> {
    let mut found = Vec::new();
    for patched in failures {
        let now =
            finder.builders.current.cases_of(vec![(patched.target, patched.input.clone())])?.pop();
        // A law has no case where it holds.
        let holds =
            || TestCase::new(patched.target, patched.input.clone(), Outcome::Returned(Vec::new()));
        let Some(current) =
            now.or_else(|| versions.current.targets[patched.target.0].is_law.then(holds))
        else {
            continue;
        };
        let meaning = match current.failure() {
            Some(failure) => Meaning::Remains(failure.clone(), patched.confidence()),
            None => Meaning::NewFailure(patched.confidence()),
        };
        found.push(Found {
            meaning,
            cases: Sides { baseline: patched, current },
            stated: Some(Side::Baseline),
        });
    }
    found.sort_by_key(|it| it.cases.baseline.confidence());
    found.iter_mut().skip(MOST_FAILURES).for_each(|it| it.stated = None);
    Ok(found)
}
