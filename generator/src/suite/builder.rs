//! From the archives of a search to the cases that are worth writing.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use sbst_search::{
    Archive, BranchId, FailureId, Goal, Hit, Input, MutantId, Problem, Run, SiteId, TargetId,
    Validator, Value,
};

use super::needs::{self, Needs};
use super::promotion::Promoter;
use super::{intent, parts, stability};
use crate::codegen::{Dialect, call_text, render};
use crate::error::Faults;
use crate::execute::{Examination, MutantWorkers, Observation, Pool, Shrinking};
use crate::instrument::{Build, ProbedCrate};
use crate::model::{ExistingCoverage, LeftOut, Outcome, SearchSettings, Suite, Target, TestCase};
use crate::progress::Progress;
use crate::project::Invocation;

/// For a branch of a callee, the inputs of this many targets are looked at.
const MOST_OFFERS: usize = 4;

pub struct SuiteBuilder<'a, 'p> {
    pool: &'a Pool<'p>,
    targets: &'a [Target<'a>],
    known: &'a ExistingCoverage,
    build: &'a Build,
    invocation: &'a Invocation,
    progress: &'a Progress,
    faults: Faults,
}

/// The inputs that could be tests, before any choice among them.
pub struct Candidates<'a, 'p> {
    cases: Vec<TestCase>,
    refused: Vec<Refused>,
    mutant_workers: MutantWorkers<'a, 'p>,
    mutants: BTreeSet<MutantId>,
    has_mutants: bool,
}

/// An input that the sandbox refused, and the failure that the search saw.
type Refused = (LeftOut, Option<FailureId>);

impl<'a, 'p> SuiteBuilder<'a, 'p> {
    pub fn new(
        probed: &'a ProbedCrate,
        pool: &'a Pool<'p>,
        targets: &'a [Target<'a>],
        known: &'a ExistingCoverage,
        progress: &'a Progress,
    ) -> Self {
        let invocation = &probed.unit.invocation;
        Self {
            pool,
            targets,
            known,
            build: &probed.build,
            invocation,
            progress,
            faults: Faults::default(),
        }
    }

    fn needs(&self) -> Needs<'_> {
        Needs { problem: self.pool.problem(), targets: self.targets, known: self.known }
    }

    /// The candidates that the searches found.
    pub fn gather(&self, archives: &[Archive]) -> Result<Candidates<'a, 'p>> {
        let (mut cases, refused) = self.observe(archived_inputs(self.pool.problem(), archives))?;
        cases.extend(self.promote(&cases)?);
        cases.sort_by_key(|case| case.target);
        let deliberate: BTreeSet<_> = cases
            .iter()
            .filter(|case| !case.is_ignored())
            .filter_map(|case| case.failure_id)
            .collect();
        let mutant_workers = MutantWorkers::new(
            self.pool,
            deliberate.into_iter().collect(),
            self.build.has_unsafe_code,
        );
        Ok(Candidates {
            cases,
            refused,
            mutant_workers,
            mutants: BTreeSet::new(),
            has_mutants: false,
        })
    }

    /// New cases whose call under test takes a branch that these take only to prepare theirs.
    fn promote(&self, cases: &[TestCase]) -> Result<Vec<TestCase>> {
        let mut asserted = needs::asserted_branches(cases);
        let mut tried = asserted.clone();
        let promoter = Promoter::new(self.targets);
        let problem = self.pool.problem();
        let mut inputs = Vec::new();
        for case in cases.iter().filter(|case| case.failure().is_none()) {
            if case.covered.iter().filter(|&&branch| tried.insert(branch)).count() > 0 {
                inputs.extend(promoter.inputs(case.target, &case.input));
            }
        }
        inputs.retain(|&(target, ref input)| {
            Validator { problem, target, last_mutant: 0 }.value(input)
        });
        inputs.sort_by_cached_key(|(target, input)| (*target, input.size()));
        let traces = self
            .pool
            .trace_last_calls(&Vec::from_iter(inputs.iter().map(|(id, input)| (*id, input))))?;
        let adds = |run: &Run| {
            let branches =
                run.covered(&problem.graph).into_iter().filter(|_| run.failure.is_none());
            branches.filter(|&branch| asserted.insert(branch)).count() > 0
        };
        let useful = inputs.into_iter().zip(traces.iter().map(adds)).filter(|(_, adds)| *adds);
        Ok(self.observe(useful.map(|(input, _)| input).collect())?.0)
    }

    /// Adds the inputs that kill mutants.
    pub fn search_mutants(
        &self,
        candidates: &mut Candidates,
        archives: &[Archive],
        settings: SearchSettings,
    ) -> Result<()> {
        let problem = self.pool.problem();
        let unwanted = self.needs().unwanted_mutants(&candidates.cases);
        let (kills, alive) = candidates.mutant_workers.search(archives, settings, unwanted)?;
        candidates.has_mutants = true;
        candidates.mutants = kills.iter().map(|kill| kill.mutant).chain(alive).collect();
        let mut claims: BTreeMap<(TargetId, Input), Vec<Goal>> = BTreeMap::new();
        for kill in kills {
            claims.entry((kill.target, kill.input)).or_default().push(Goal::Kill(kill.mutant));
        }
        let key = |case: &TestCase| (case.target, problem.encode(case.target, &case.input));
        let archived: BTreeSet<_> = candidates.cases.iter().map(key).collect();
        let killers = claims.keys().filter(|key| !archived.contains(key));
        let killers = killers.flat_map(|(target, words)| spellings(problem, *target, words));
        candidates.cases.extend(self.observe(killers.collect())?.0);
        candidates.cases.sort_by_key(|case| case.target);
        for case in &mut candidates.cases {
            case.goals = claims.remove(&key(case)).unwrap_or_default();
        }
        Ok(())
    }

    /// The cases to write, in the order of their targets. The `replays` are ready as they are.
    pub fn finish(self, mut candidates: Candidates, mut replays: Vec<TestCase>) -> Result<Suite> {
        self.progress.stage("choosing tests");
        self.examine(&mut candidates, |_| vec![Vec::new()])?;
        let found = std::mem::take(&mut candidates.cases);
        let needs = self.needs();
        let chosen = needs.choose(&found).into_iter().map(|choice| {
            let TestCase { target, input, failure_id, covered_by_call, .. } =
                &found[choice.candidate];
            let has_set_up = self.targets[target.0].has_set_up(input);
            let is_goal =
                |branch: &BranchId| has_set_up && choice.goals.contains(&Goal::Cover(*branch));
            Shrinking {
                in_call: covered_by_call.iter().copied().filter(is_goal).collect(),
                target: *target,
                input: input.clone(),
                goals: choice.goals,
                failure: *failure_id,
            }
        });
        // One small input for each kind of refusal is enough for the report.
        let mut kinds = BTreeSet::new();
        let refused = candidates
            .refused
            .drain(..)
            .filter(|(left_out, failure)| kinds.insert((left_out.target, *failure)));
        let refused = refused.map(|(LeftOut { target, input, .. }, failure)| Shrinking {
            target,
            input,
            goals: Vec::new(),
            in_call: Vec::new(),
            failure,
        });
        let mut shrunk: Vec<_> = chosen.chain(refused).collect();
        self.progress.stage("shrinking");
        log::info!("{} inputs are chosen, of {}", shrunk.len(), found.len());
        candidates.mutant_workers.shrink(&mut shrunk)?;

        let (mut cases, refused) =
            self.observe(shrunk.iter().map(|one| (one.target, one.input.clone())).collect())?;
        let key = |target, input: &Value| (target, self.pool.problem().encode(target, input));
        let mut goals = BTreeMap::<_, Vec<_>>::new();
        for one in shrunk {
            goals.entry(key(one.target, &one.input)).or_default().extend(one.goals);
        }
        for case in &mut cases {
            case.goals.clone_from(&goals[&key(case.target, &case.input)]);
        }
        let mut left_out: Vec<_> = refused.into_iter().map(|(left_out, _)| left_out).collect();
        self.progress.stage("rerunning, to find flaky tests");
        candidates.cases = self.stabilise(cases, &found, &mut left_out)?;
        candidates.cases.sort_by_key(|case| case.target);
        self.progress.stage("choosing assertions");
        let target = |case: &TestCase| &self.targets[case.target.0];
        self.examine(&mut candidates, |case| parts::paths(target(case), case))?;

        // A shrunk input takes another path, and may make a whole test needless.
        let mut goals: BTreeMap<_, _> =
            needs.choose(&candidates.cases).into_iter().map(|c| (c.candidate, c.goals)).collect();
        let mut suite = Suite {
            cases: Vec::new(),
            repeats: Vec::new(),
            left_out,
            mutants: candidates.mutants,
            internal_errors: Vec::new(),
        };
        for (at, mut case) in candidates.cases.into_iter().enumerate() {
            let Some(goals) = goals.remove(&at) else { continue };
            case.goals = goals;
            parts::prune(target(&case), &mut case, candidates.has_mutants);
            suite.mutants.extend(case.goals.iter().filter_map(|goal| goal.mutant()));
            match needs.shown_by(&case).filter(|_| case.goals.is_empty()) {
                Some(test) => suite.repeats.push((case, test.into())),
                None => suite.cases.push(case),
            }
        }
        let mut shown = BTreeSet::new();
        replays.retain(|case| shown.insert(case.finding()));
        for case in replays {
            match needs.shown_by(&case) {
                Some(test) => suite.repeats.push((case, test.into())),
                None => suite.cases.push(case),
            }
        }
        // Each target's tests go in the order of the branches that they take, failures last.
        suite.cases.sort_by_cached_key(|case| {
            let path: Vec<_> =
                case.covered.iter().map(|branch| (branch.site(), !branch.side())).collect();
            (case.target, case.is_ignored(), case.failure().is_some(), case.is_unusual(), path)
        });
        Ok(Suite { internal_errors: self.faults.into_errors(), ..suite })
    }

    /// Finds the kills of each case, if it asserts the parts of its results at these paths.
    fn examine(
        &self,
        candidates: &mut Candidates,
        paths: impl Fn(&TestCase) -> Vec<Vec<usize>>,
    ) -> Result<()> {
        let has_mutants = candidates.has_mutants;
        let cases: Vec<_> =
            candidates.cases.iter_mut().filter(|case| has_mutants && !case.is_ignored()).collect();
        let examinations = cases.iter().map(|case| {
            let first = case.goals.iter().filter_map(|goal| goal.mutant()).collect();
            let input = self.pool.problem().encode(case.target, &case.input);
            (case.target, Examination { input, parts: paths(case), first })
        });
        let kills = candidates.mutant_workers.examine(examinations.collect())?;
        cases.into_iter().zip(kills).for_each(|(case, kills)| case.kills = kills);
        Ok(())
    }

    /// The inputs that could be tests, and those that never can.
    fn observe(&self, inputs: Vec<(TargetId, Value)>) -> Result<(Vec<TestCase>, Vec<Refused>)> {
        let mut cases = Vec::new();
        let mut refused = Vec::new();
        let observations = self.pool.observe(&inputs)?;
        for ((id, input), observation) in inputs.into_iter().zip(observations) {
            let Some(Observation { run, outcome }) = observation else { continue };
            let target = &self.targets[id.0];
            let spell = || (call_text(target, &input), target.observed_shapes(&input));
            let Some((_, shapes)) = self.faults.contain("spelling", || target.entry.label(), spell)
            else {
                continue;
            };
            let outcome = match outcome {
                Ok(outcome) => outcome.typed(&shapes),
                Err(effect) => {
                    refused.push((
                        LeftOut { target: id, input, reason: stability::refusal(effect).into() },
                        run.failure,
                    ));
                    continue;
                }
            };
            let intent = match &outcome {
                Outcome::Failed(failure) => {
                    Some(intent::of(failure, target.function, self.build, self.invocation))
                }
                Outcome::Returned(_) => None,
            };
            cases.push(TestCase {
                intent,
                covered: run.covered(&self.pool.problem().graph),
                set_up: self.set_up(id, &run.hits),
                failure_id: run.failure,
                cost: run.cost,
                ..TestCase::new(id, input, outcome)
            });
        }
        self.trace_last_calls(&mut cases)?;
        Ok((cases, refused))
    }

    fn trace_last_calls(&self, cases: &mut [TestCase]) -> Result<()> {
        cases.iter_mut().for_each(|case| case.covered_by_call.clone_from(&case.covered));
        let is_prepared = |case: &&mut TestCase| {
            case.failure().is_none() && self.targets[case.target.0].has_set_up(&case.input)
        };
        let prepared: Vec<_> = cases.iter_mut().filter(is_prepared).collect();
        let inputs: Vec<_> = prepared.iter().map(|case| (case.target, &case.input)).collect();
        let runs = self.pool.trace_last_calls(&inputs)?;
        for (case, run) in prepared.into_iter().zip(runs) {
            let covered = run.covered(&self.pool.problem().graph);
            case.covered_by_call.retain(|branch| covered.binary_search(branch).is_ok());
        }
        Ok(())
    }

    /// The sites that come before the target's own.
    fn set_up(&self, target: TargetId, hits: &[Hit]) -> Vec<SiteId> {
        let Problem { graph, targets, .. } = self.pool.problem();
        let sites = hits.iter().map(|hit| hit.site);
        sites
            .take_while(|&site| !targets[target.0].functions.contains(&graph.function(site)))
            .collect()
    }

    /// `others` are further inputs, whose effects the cases must not depend on.
    fn stabilise(
        &self,
        cases: Vec<TestCase>,
        others: &[TestCase],
        left_out: &mut Vec<LeftOut>,
    ) -> Result<Vec<TestCase>> {
        let mut reruns = self.pool.rerun(&cases)?;
        // Each passing case also runs after all the others, in both directions.
        let passing: Vec<_> =
            (0..cases.len()).filter(|&at| cases[at].failure().is_none()).collect();
        let order: Vec<_> = passing.iter().chain(passing.iter().rev()).copied().collect();
        let others = others.iter().filter(|other| other.failure().is_none() && !order.is_empty());
        let sequence = others.chain(order.iter().map(|&at| &cases[at]));
        let observed =
            self.pool.observe_in_sequence(sequence.map(|case| (case.target, &case.input)))?;
        for (&at, observation) in order.iter().rev().zip(observed.into_iter().rev()) {
            reruns[at].observations.extend(observation);
        }
        let checkout = self.invocation.folder.to_string_lossy();
        let mut stable = Vec::new();
        for (mut case, reruns) in cases.into_iter().zip(reruns) {
            // A test runs in a fresh process, where what is done only once has not yet been done.
            if let Some(first) = reruns.observations.first() {
                case.covered = first.run.covered(&self.pool.problem().graph);
                case.covered_by_call.retain(|branch| case.covered.binary_search(branch).is_ok());
            }
            let target = &self.targets[case.target.0];
            let stabilise = || {
                stability::stabilise(&mut case, target, &reruns, &checkout)?;
                // Later stages write all the cases at once, where a fault would cost them all.
                parts::paths(target, &case);
                render::render(target, std::slice::from_ref(&case), &Dialect::default());
                Ok(())
            };
            match self.faults.contain("writing", || target.entry.label(), stabilise) {
                Some(Ok(())) => stable.push(case),
                Some(Err(reason)) => left_out.push(case.left_out(str::to_owned(reason))),
                None => {}
            }
        }
        Ok(stable)
    }
}

/// An input, after the same arguments for the plainest variation of the call, which may do as well.
fn spellings(
    problem: &Problem,
    target: TargetId,
    words: &[u128],
) -> impl Iterator<Item = (TargetId, Value)> + use<> {
    let input = problem.decode(target, words);
    let shape = problem.targets[target.0].input;
    let plain = matches!(input, Value::Variant(1.., _))
        .then(|| problem.grammar.as_variant(shape, words, 0));
    plain.into_iter().chain([input]).map(move |input| (target, input))
}

/// Each distinct input that covered or failed, smallest first within its target.
fn archived_inputs(problem: &Problem, archives: &[Archive]) -> Vec<(TargetId, Value)> {
    let mut inputs = Vec::new();
    // Every method of a type passes through its constructor, and a few inputs for that are enough.
    let mut offers: BTreeMap<BranchId, Vec<(usize, usize)>> = BTreeMap::new();
    for (at, archive) in archives.iter().enumerate() {
        archive
            .covered()
            .for_each(|(branch, input)| offers.entry(branch).or_default().push((input.len(), at)));
    }
    for offers in offers.values_mut() {
        offers.sort_unstable();
        offers.truncate(MOST_OFFERS);
    }
    for (at, (archive, target)) in archives.iter().zip(&problem.targets).enumerate() {
        let is_wanted = |branch: BranchId| {
            problem.graph.is_goal(branch)
                && (offers
                    .get(&branch)
                    .is_none_or(|offers| offers.iter().any(|offer| offer.1 == at))
                    || target.functions.contains(&problem.graph.function(branch.site())))
        };
        let covering = archive
            .covered()
            .chain(archive.covered_by_failures())
            .filter(|(branch, _)| is_wanted(*branch));
        let mut distinct: Vec<_> = covering
            .map(|(_, input)| input)
            .chain(archive.failures().map(|(_, input)| input))
            .collect();
        distinct.sort_by_key(|input| (input.len(), *input));
        distinct.dedup();
        inputs
            .extend(distinct.into_iter().flat_map(|words| spellings(problem, TargetId(at), words)));
    }
    inputs
}
