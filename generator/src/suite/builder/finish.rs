//! From the candidates to the suite: chooses cases, shrinks them, and chooses their assertions.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use sbst_search::{BranchId, Choice, Goal, Validator, Value};

use super::streams::DEPENDS_ON_A_STREAM;
use super::{Candidates, SuiteBuilder};
use crate::execute::{Examination, Keeps, Shrinking};
use crate::model::{LeftOut, Suite, TestCase, Witnesses};
use crate::schedule::Stage;
use crate::suite::promotion::Promoter;
use crate::suite::usefulness::keep_most_useful;
use crate::suite::{most_useful_first, parts, wishes};

/// The least that it takes to make a test of a chosen input.
const TIME_OF_A_CASE: Duration = Duration::from_millis(25);

impl SuiteBuilder<'_, '_> {
    /// The cases to write, in the order of their targets. The `replays` are ready as they are.
    pub fn finish(
        self,
        mut candidates: Candidates,
        mut replays: Vec<TestCase>,
        most_tests: Option<usize>,
    ) -> Result<Suite> {
        let mut suite = Suite::default();
        self.progress.stage("choosing tests");
        self.examine(&mut candidates, Stage::Choosing, |_| vec![Vec::new()])?;
        let mut found = std::mem::take(&mut candidates.cases);
        self.triage(&mut found);
        self.dismiss(&mut found, &mut suite);
        found.extend(self.promote_killers(&found, &mut candidates)?);
        let chosen = self.choose(&found, most_tests, &mut suite);

        self.progress.stage("shrinking");
        let mut shrunk = self.shrink(chosen, &mut candidates, &mut suite)?;
        if most_tests.is_none() {
            shrunk.extend(self.ordinary_cases(&shrunk, &mut candidates)?);
        }
        self.triage_closely(&mut shrunk)?;
        self.dismiss(&mut shrunk, &mut suite);

        self.progress.stage("rerunning, to find flaky tests");
        candidates.cases = self.stabilise(shrunk, &found, &mut suite)?;
        candidates.cases.sort_by_key(|case| case.target);

        self.progress.stage("choosing assertions");
        self.choose_assertions(candidates, &mut suite)?;
        let mut shown = BTreeSet::new();
        replays.retain(|case| shown.insert(case.finding()));
        replays.into_iter().for_each(|case| self.add(case, &mut suite));
        // Each target's ordinary cases come first, then its errors, and then its failures. Among
        // those, they go in the order of the branches that they take.
        suite.cases.sort_by_cached_key(|case| {
            let path: Vec<_> =
                case.covered.iter().map(|branch| (branch.site(), !branch.side())).collect();
            let is_refused = case.is_refused(&self.targets[case.target.0]);
            let rarity =
                (case.is_ignored(), case.failure().is_some(), is_refused, case.is_unusual());
            (case.target, !case.is_ordinary, rarity, path)
        });
        let Self { faults, only_preparing, .. } = self;
        Ok(Suite { internal_errors: faults.into_errors(), only_preparing, ..suite })
    }

    /// New cases whose call under test is what prepares a case that is needed for a mutant in there.
    fn promote_killers(
        &self,
        found: &[TestCase],
        candidates: &mut Candidates,
    ) -> Result<Vec<TestCase>> {
        let (needs, problem) = (self.needs(), self.pool.problem());
        let promoter = Promoter::new(self.targets);
        let mut inputs = BTreeMap::new();
        for Choice { candidate, goals } in needs.choose(found) {
            let case = &found[candidate];
            if goals.iter().filter_map(|it| it.mutant()).any(|it| !needs.is_in_call(case, it)) {
                let each = promoter.inputs(case.target, &case.input).into_iter();
                let valid = each.filter(|&(target, ref it)| {
                    Validator { problem, target, last_mutant: 0 }.value(it)
                });
                inputs.extend(
                    valid.map(|(id, input)| ((id, problem.encode(id, &input)), (id, input))),
                );
            }
        }
        candidates.cases = self.observe(inputs.into_values().collect())?.0;
        candidates.cases.retain(TestCase::asserts_anything);
        self.examine(candidates, Stage::Enriching, |_| vec![Vec::new()])?;
        Ok(std::mem::take(&mut candidates.cases))
    }

    /// The inputs that there is time to make tests of, the most useful first.
    fn choose(&self, found: &[TestCase], most: Option<usize>, suite: &mut Suite) -> Vec<Shrinking> {
        let mut choices = self.needs().choose(found);
        let surplus = most.map(|most| keep_most_useful(&mut choices, found, most));
        surplus.iter().flatten().for_each(|it| suite.surplus.add(&found[it.candidate]));
        log::info!("{} inputs are chosen, of {}", choices.len(), found.len());
        let ranks = most_useful_first(choices.iter().map(|choice| &found[choice.candidate]));
        let count = self.schedule.affordable(ranks.len(), TIME_OF_A_CASE * ranks.len() as u32);
        ranks[count..].iter().for_each(|&at| suite.postponed.add(&found[choices[at].candidate]));
        let to_shrink = |Choice { candidate, goals }: &Choice| {
            let TestCase { target, input, failure_id, covered_by_call, .. } = &found[*candidate];
            let has_set_up = self.targets[target.0].has_set_up(input);
            let is_goal = |branch: &BranchId| has_set_up && goals.contains(&Goal::Cover(*branch));
            let in_call = covered_by_call.iter().copied().filter(is_goal).collect();
            let keeps = Keeps { goals: goals.clone(), in_call, failure: *failure_id };
            Shrinking { target: *target, input: input.clone(), keeps }
        };
        ranks[..count].iter().map(|&at| to_shrink(&choices[at])).collect()
    }

    /// The cases of the inputs once they are shrunk, in the same order.
    fn shrink(
        &self,
        mut inputs: Vec<Shrinking>,
        candidates: &mut Candidates,
        suite: &mut Suite,
    ) -> Result<Vec<TestCase>> {
        // One small input for each kind of refusal is enough for the report.
        let mut kinds = BTreeSet::new();
        for (LeftOut { target, input, .. }, failure) in candidates.refused.drain(..) {
            if kinds.insert((target, failure)) {
                let keeps = Keeps { failure, ..Keeps::default() };
                inputs.push(Shrinking { target, input, keeps });
            }
        }
        let originals: Vec<_> = inputs.iter().map(|one| one.input.clone()).collect();
        let end = self.schedule.end_of(Stage::Shrinking, inputs.len());
        suite.unshrunk = candidates.mutant_workers.shrink(&mut inputs, end)?;
        self.enrich(&mut inputs, candidates)?;

        let (mut cases, refused) =
            self.observe(inputs.iter().map(|one| (one.target, one.input.clone())).collect())?;
        suite.left_out.extend(refused.into_iter().map(|(left_out, _)| left_out));
        let key = |target, input: &Value| (target, self.pool.problem().encode(target, input));
        // A shrunk input may have lost what made it harmless, such as its temporary folder.
        let kept: BTreeSet<_> = cases.iter().map(|case| key(case.target, &case.input)).collect();
        let mut restored = Vec::new();
        for (one, original) in inputs.iter_mut().zip(originals) {
            if !one.keeps.goals.is_empty() && !kept.contains(&key(one.target, &one.input)) {
                one.input = original;
                restored.push((one.target, one.input.clone()));
            }
        }
        cases.extend(self.observe(restored)?.0);
        let mut goals = BTreeMap::<_, Vec<_>>::new();
        for one in inputs {
            goals.entry(key(one.target, &one.input)).or_default().extend(one.keeps.goals);
        }
        for case in &mut cases {
            case.goals.clone_from(&goals[&key(case.target, &case.input)]);
        }
        Ok(cases)
    }

    /// A failure shows best with the smallest input, so only the others get more in them.
    fn enrich(&self, inputs: &mut [Shrinking], candidates: &mut Candidates) -> Result<()> {
        let catalogue = self.probed.planner.catalogue;
        let wishes = |Shrinking { target, input, .. }: &Shrinking| {
            let each = [wishes::texts, wishes::items, wishes::plain_collections];
            each.map(|of| of(&self.targets[target.0], input, catalogue)).concat()
        };
        let returns =
            |one: &&mut Shrinking| one.keeps.failure.is_none() && !one.keeps.goals.is_empty();
        let returning = Vec::from_iter(inputs.iter_mut().filter(returns));
        let end = self.schedule.end_of(Stage::Enriching, returning.len());
        candidates.mutant_workers.enrich(returning, wishes, end)
    }

    /// Adds the cases that are still needed to the suite, each with the assertions that it needs.
    fn choose_assertions(&self, mut candidates: Candidates, suite: &mut Suite) -> Result<()> {
        let target = |case: &TestCase| &self.targets[case.target.0];
        let paths = |case: &TestCase| parts::paths(target(case), case);
        let unexamined = self.examine(&mut candidates, Stage::Asserting, paths)?;
        // A shrunk input takes another path, and may make a whole test needless.
        let choices = self.needs().choose(&candidates.cases).into_iter();
        let mut goals: BTreeMap<_, _> = choices.map(|one| (one.candidate, one.goals)).collect();
        let mut counts = BTreeMap::<_, usize>::new();
        candidates.cases.iter().for_each(|it| *counts.entry(it.target).or_default() += 1);
        suite.mutants = candidates.mutants;
        for (at, mut case) in candidates.cases.into_iter().enumerate() {
            let Some(goals) = goals.remove(&at).or(case.is_ordinary.then(Vec::new)) else {
                continue;
            };
            case.goals = goals;
            let is_examined = candidates.has_mutants && !unexamined.contains(&at);
            if !is_examined {
                // Nothing shows that its assertions are the ones that notice those mutants.
                case.kills.clear();
            }
            let siblings = counts[&case.target];
            parts::prune(target(&case), &mut case, is_examined, siblings);
            suite.mutants.extend(case.goals.iter().filter_map(|goal| goal.mutant()));
            self.add(case, suite);
        }
        Ok(())
    }

    /// Adds a case, unless all that it shows is a failure that another test shows.
    fn add(&self, case: TestCase, suite: &mut Suite) {
        let message = |it: &TestCase| it.failure().filter(|_| !it.is_ignored())?.message.clone();
        let is_a_repeat = |it: &TestCase| it.target == case.target && message(it) == message(&case);
        // Each expected panic takes a test of its own, which a further mutant is not worth.
        if message(&case).is_some()
            && case.goals.iter().all(|goal| goal.mutant().is_some())
            && suite.cases.iter().any(is_a_repeat)
        {
            return;
        }
        match self.needs().shown_by(&case).filter(|_| case.goals.is_empty()) {
            Some(known) => {
                let is_excused = known.is_a_reproduction() && !case.is_reproduction();
                suite.excused.extend(is_excused.then(|| known.test.clone()));
                suite.repeats.push((case, known.test.clone()))
            }
            None => suite.cases.push(case),
        }
    }

    /// Finds the kills of each case, if it asserts the parts of its results at these paths. Returns
    /// the indices of the cases that there was no time for, which are taken to kill their goals.
    fn examine(
        &self,
        Candidates { cases, mutant_workers, has_mutants, .. }: &mut Candidates,
        stage: Stage,
        paths: impl Fn(&TestCase) -> Vec<Vec<usize>>,
    ) -> Result<BTreeSet<usize>> {
        let wanted: Vec<_> =
            (0..cases.len()).filter(|&at| *has_mutants && !cases[at].is_ignored()).collect();
        let claims =
            |case: &TestCase| Vec::from_iter(case.goals.iter().filter_map(|it| it.mutant()));
        let examinations = wanted.iter().map(|&at| &cases[at]).map(|case| {
            let input = self.pool.problem().encode(case.target, &case.input);
            (case.target, Examination { input, parts: paths(case), first: claims(case) })
        });
        let end = self.schedule.end_of(stage, wanted.len());
        let kills = mutant_workers.examine(examinations.collect(), end)?;
        let mut unexamined = BTreeSet::new();
        for (at, kills) in wanted.into_iter().zip(kills) {
            cases[at].kills = kills.unwrap_or_else(|| {
                unexamined.insert(at);
                claims(&cases[at]).into_iter().map(|mutant| (mutant, Witnesses::ANY)).collect()
            });
            if cases[at].remark == Some(DEPENDS_ON_A_STREAM) {
                cases[at].kills.clear();
            }
            // A worker sees a mutant that only changes the order, and the test would not.
            if self.targets[cases[at].target.0].function.promises_no_order() {
                cases[at].kills.retain(|(_, witnesses)| *witnesses == Witnesses::ANY);
            }
        }
        Ok(unexamined)
    }
}
