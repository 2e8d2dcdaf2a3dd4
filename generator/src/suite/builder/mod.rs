//! From the archives of a search to the cases that are worth writing.

mod archived;
mod findings;
mod finish;
mod laws;
mod observe;
mod ordinary;
mod rerun;
mod streams;

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use sbst_search::{
    Archive, BranchId, FailureId, FunctionId, Goal, Input, MutantId, Run, TargetId, Validator,
    Value,
};

use super::needs::{self, Needs};
use super::promotion::Promoter;
use crate::error::Faults;
use crate::execute::{MutantWorkers, Pool, Searched};
use crate::instrument::ProbedCrate;
use crate::model::{ExistingCoverage, LeftOut, SearchSettings, Suite, Target, TestCase};
use crate::progress::Progress;
use crate::schedule::Schedule;
use archived::{archived_inputs, spellings};

/// A case gives an input for each of its statements, so only those of a few cases are kept at once.
const PROMOTED_AT_ONCE: usize = 64;

pub struct SuiteBuilder<'a, 'p> {
    pool: &'a Pool<'p>,
    targets: &'a [Target<'a>],
    known: &'a ExistingCoverage,
    probed: &'a ProbedCrate<'a>,
    progress: &'a Progress,
    schedule: Schedule<'a>,
    faults: Faults,
    /// The conventions that hold for nearly all ordinary inputs, by their targets and variations.
    usual_laws: BTreeSet<(TargetId, usize)>,
    only_preparing: BTreeSet<FunctionId>,
}

/// The inputs that could be tests, before any choice among them.
pub struct Candidates<'a, 'p> {
    cases: Vec<TestCase>,
    refused: Vec<Refused>,
    mutant_workers: MutantWorkers<'a, 'p>,
    mutants: BTreeSet<MutantId>,
    has_mutants: bool,
}

impl Candidates<'_, '_> {
    /// Leaves only the inputs that show a likely bug.
    pub fn keep_reproductions(&mut self) {
        self.cases.retain(TestCase::is_reproduction);
        self.refused.clear();
    }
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
        schedule: Schedule<'a>,
    ) -> Self {
        Self {
            pool,
            targets,
            known,
            probed,
            progress,
            schedule,
            faults: Faults::default(),
            usual_laws: BTreeSet::new(),
            only_preparing: BTreeSet::new(),
        }
    }

    fn needs(&self) -> Needs<'_> {
        let Self { pool, targets, known, only_preparing, .. } = self;
        Needs { problem: pool.problem(), targets, known, only_preparing }
    }

    /// Leaves out of the goals the functions that only prepare the candidates' calls.
    pub fn focus_on_calls(&mut self, probed: &ProbedCrate, candidates: &Candidates) {
        self.only_preparing = needs::only_preparing(probed, &candidates.cases);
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
            self.probed.build.has_unsafe_code,
        );
        Ok(Candidates {
            cases,
            refused,
            mutant_workers,
            mutants: BTreeSet::new(),
            has_mutants: false,
        })
    }

    /// What each input does, unless it can never be a test.
    pub fn cases_of(&self, inputs: Vec<(TargetId, Value)>) -> Result<Vec<TestCase>> {
        Ok(self.observe(inputs)?.0)
    }

    /// The cases that do the same in each run, with just the parts that do.
    pub fn stable(&self, cases: Vec<TestCase>) -> Result<Vec<TestCase>> {
        self.stabilise(cases, &[], &mut Suite::default())
    }

    /// New cases whose call under test takes a branch that these take only to prepare theirs.
    fn promote(&self, cases: &[TestCase]) -> Result<Vec<TestCase>> {
        let mut asserted = needs::asserted_branches(cases);
        let mut tried = asserted.clone();
        let promoter = Promoter::new(self.targets);
        let mut passing: Vec<_> = cases.iter().filter(|case| case.failure().is_none()).collect();
        passing
            .retain(|case| case.covered.iter().filter(|&&branch| tried.insert(branch)).count() > 0);
        let mut useful = Vec::new();
        for cases in passing.chunks(PROMOTED_AT_ONCE) {
            let inputs = cases.iter().flat_map(|case| promoter.inputs(case.target, &case.input));
            useful.extend(self.asserting_more(inputs.collect(), &mut asserted)?);
        }
        Ok(self.observe(useful)?.0)
    }

    /// The inputs whose call under test takes a branch that is not yet `asserted`, and then is.
    fn asserting_more(
        &self,
        mut inputs: Vec<(TargetId, Value)>,
        asserted: &mut BTreeSet<BranchId>,
    ) -> Result<Vec<(TargetId, Value)>> {
        let problem = self.pool.problem();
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
        Ok(useful.map(|(input, _)| input).collect())
    }

    /// Adds the inputs that kill mutants.
    pub fn search_mutants(
        &self,
        candidates: &mut Candidates,
        searched: &Searched,
        settings: SearchSettings,
    ) -> Result<()> {
        let problem = self.pool.problem();
        let unwanted = self.needs().unwanted_mutants(&candidates.cases);
        let (kills, alive) = candidates.mutant_workers.search(searched, settings, unwanted)?;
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
}
