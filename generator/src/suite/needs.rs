//! Which goals are worth a new test, given the tests that are already there.

use std::collections::{BTreeMap, BTreeSet};

use sbst_search::{
    BranchId, Candidate, Choice, FunctionId, Goal, MutantId, MutantSet, Problem, Rank, SiteId,
};

use crate::codegen::render;
use crate::codegen::statements::body;
use crate::instrument::ProbedCrate;
use crate::model::{
    Confidence, Entry, ExistingCoverage, ExistingFailure, FailureKind, Inventory, Target, TestCase,
};

/// A case weighs this many characters beside its text. The next constant converts its cost to
/// characters.
const WEIGHT_OF_A_CASE: usize = 40;
const COST_OF_A_CHARACTER: u64 = 20;
/// A macro may repeat a bug for each of many types, and a callee for each of many callers.
const MOST_TESTS_OF_A_CAUSE: usize = 3;

#[derive(Clone, Copy)]
pub struct Needs<'a> {
    pub problem: &'a Problem,
    pub targets: &'a [Target<'a>],
    pub known: &'a ExistingCoverage,
    pub only_preparing: &'a BTreeSet<FunctionId>,
}

impl Needs<'_> {
    fn is_own(&self, case: &TestCase, site: SiteId) -> bool {
        self.problem.targets[case.target.0].functions.contains(&self.problem.graph.function(site))
    }

    fn new_branches<'c>(&'c self, case: &'c TestCase) -> impl Iterator<Item = BranchId> + 'c {
        let is_new = |branch: &BranchId| {
            !self.known.covered.contains(*branch)
                || (!self.known.served.contains(&case.target)
                    && !case.only_runs()
                    && self.is_own(case, branch.site()))
        };
        case.covered
            .iter()
            .copied()
            .filter(|branch| !case.is_ignored() && !self.known.out_of_scope.contains(*branch))
            .filter(|it| !self.only_preparing.contains(&self.problem.graph.function(it.site())))
            .filter(is_new)
    }

    /// Mutants are worth a test only in a function that has a new branch. Otherwise each seed
    /// would find a few more, and the tests would never stay put.
    pub fn unwanted_mutants(&self, cases: &[TestCase]) -> MutantSet {
        let graph = &self.problem.graph;
        let branches = cases.iter().flat_map(|case| self.new_branches(case));
        let fresh: BTreeSet<FunctionId> =
            branches.map(|branch| graph.function(branch.site())).collect();
        let sites = (0..graph.site_count() as u32)
            .filter(|&site| !fresh.contains(&graph.function(SiteId(site))));
        let mut unwanted = self.known.infected.clone();
        unwanted.extend(sites.flat_map(sbst::mutant::numbers).map(MutantId));
        unwanted
    }

    /// Whether the call under test enters the function that has a mutant, and not only what prepares it.
    pub fn is_in_call(&self, case: &TestCase, mutant: MutantId) -> bool {
        let graph = &self.problem.graph;
        let entry = graph.entry(graph.function(site_of(Goal::Kill(mutant))));
        case.covered_by_call.binary_search(&entry).is_ok()
    }

    /// A cover of the goals, and one case for each distinct failure that the cover does not show.
    pub fn choose(&self, cases: &[TestCase]) -> Vec<Choice> {
        let unwanted = self.unwanted_mutants(cases);
        let asserted = asserted_branches(cases.iter().filter(|case| !case.only_runs()));
        let killed_in_a_call = BTreeSet::from_iter(cases.iter().flat_map(|case| {
            case.kills.iter().map(|(mutant, _)| *mutant).filter(|it| self.is_in_call(case, *it))
        }));
        let candidates = cases.iter().map(|case| {
            // A branch that prepares one test is better left to another that asserts its effect.
            let counts = |branch: &BranchId| {
                !asserted.contains(branch) || case.covered_by_call.binary_search(branch).is_ok()
            };
            let kills = case
                .kills
                .iter()
                .filter(|(mutant, _)| !unwanted.contains(*mutant) && !case.is_ignored())
                .filter(|(it, _)| !killed_in_a_call.contains(it) || self.is_in_call(case, *it));
            let goals = self
                .new_branches(case)
                .filter(counts)
                .map(Goal::Cover)
                .chain(kills.map(|(mutant, _)| Goal::Kill(*mutant)));
            // A function gets no test that asserts nothing, if the tests of others take its branches.
            let (own, others) =
                goals.partition(|&goal| !case.only_runs() && self.is_own(case, site_of(goal)));
            let rank = match case.failure() {
                Some(_) => Rank::Fails,
                None if case.is_unusual() || case.only_runs() => Rank::Unusual,
                None => Rank::Plain,
            };
            let text = body::call_text(&self.targets[case.target.0], &case.input);
            let weight = WEIGHT_OF_A_CASE + text.len() + (case.cost / COST_OF_A_CHARACTER) as usize;
            // An ordinary case is written in any event, and may make others needless.
            Candidate { own, others, rank, weight: if case.is_ordinary { 1 } else { weight } }
        });
        let mut choices = sbst_search::choose_tests(&candidates.collect::<Vec<_>>());
        let mut shown: BTreeSet<_> =
            choices.iter().filter_map(|choice| cases[choice.candidate].finding()).collect();
        let mut order: Vec<_> = (0..cases.len()).collect();
        order.retain(|&at| cases[at].failure().is_some());
        order.sort_by_cached_key(|&at| {
            let case = &cases[at];
            let is_new = self.shown_by(case).is_none();
            (
                case.confidence(),
                self.targets[case.target.0].is_law,
                is_new,
                case.remoteness(self.targets),
            )
        });
        order.retain(|&at| cases[at].finding().is_some_and(|finding| shown.insert(finding)));
        let mut counts = BTreeMap::<_, usize>::new();
        order.retain(|&at| {
            let Some(triage) = &cases[at].triage else { return true };
            let count = counts.entry(&triage.id).or_default();
            *count += 1;
            // A long repeat says nothing new of a failure that a plain call has.
            let is_repeat = self.targets[cases[at].target.0].is_law
                && cases[at].failure().is_some_and(|it| it.kind != FailureKind::Law);
            let is_doubted = triage.confidence == Confidence::Low;
            *count <= if is_repeat || is_doubted { 1 } else { MOST_TESTS_OF_A_CAUSE }
        });
        choices.extend(order.into_iter().map(|candidate| Choice { candidate, goals: Vec::new() }));
        choices
    }

    /// The existing test that shows the same failure.
    pub fn shown_by(&self, case: &TestCase) -> Option<&ExistingFailure> {
        let failure = case.failure()?;
        let is_same = |known: &&ExistingFailure| {
            // Another seed may find another method that breaks the same invariant.
            let is_same_target = known.target.is_some_and(|target| {
                self.targets[target.0].call.function == self.targets[case.target.0].call.function
                    || failure.kind == FailureKind::Invariant
            });
            match &failure.place {
                Some(_) if known.place.is_some() => {
                    known.place == failure.place && (failure.has_own_place() || is_same_target)
                }
                _ => {
                    is_same_target
                        && known.reason.is_some()
                        && known.reason == render::reason_to_ignore(case)
                }
            }
        };
        self.known.failures.iter().find(is_same)
    }
}

/// The branches that some case takes in its call under test, which then returns.
pub fn asserted_branches<'c>(cases: impl IntoIterator<Item = &'c TestCase>) -> BTreeSet<BranchId> {
    let passing = cases.into_iter().filter(|case| case.failure().is_none());
    passing.flat_map(|case| &case.covered_by_call).copied().collect()
}

/// The functions that nobody selected, and that the cases run only to build their arguments.
pub fn only_preparing(probed: &ProbedCrate, cases: &[TestCase]) -> BTreeSet<FunctionId> {
    let Inventory { graph, entries, .. } = &probed.inventory;
    let function = |branch: &BranchId| graph.function(branch.site());
    let passing = cases.iter().filter(|case| case.failure().is_none());
    let run: BTreeSet<_> = passing.flat_map(|case| &case.covered).map(function).collect();
    let called: BTreeSet<_> = asserted_branches(cases).iter().map(function).collect();
    let only_prepares = |entry: &&Entry| {
        let own = entry.probes.first();
        own.is_some_and(|own| run.contains(own) && !called.contains(own))
            && !probed.is_selected(entry)
    };
    entries.iter().filter(only_prepares).flat_map(|entry| entry.probes.clone()).collect()
}

pub fn site_of(goal: Goal) -> SiteId {
    match goal {
        Goal::Cover(branch) => branch.site(),
        Goal::Kill(mutant) => SiteId(sbst::mutant::parts(mutant.0).0),
    }
}
