//! Sums up an exploration. It claims something of all states only if it is complete, which
//! takes every argument and every way to make or change a state.

mod calls;
mod wording;

use sbst_search::{Archive, BranchId, BranchSet};

use super::findings::OF_A_STATE;
use super::functions::describe_branch;
use crate::execute::{ExploreRound, ExploreRounds, Explored, Searched};
use crate::instrument::ProbedCrate;
use crate::model::{
    ArgumentSource, Entry, Exploration, Failure, FailureKind, Finding, Invariant, MOST_REASONS,
};
use crate::plan::{Machine, Moves, Role};

/// An exploration for the report, and what it adds to the outcome of its crate.
pub struct ExplorationSummary {
    pub exploration: Exploration,
    pub notes: Vec<String>,
    /// The failures that were found. Each is a finding, whether or not a test shows it.
    failures: Vec<Failure>,
}

impl ExplorationSummary {
    /// `searched` has the archives of the inputs that the exploration's paths give.
    pub fn new(
        of: &ProbedCrate,
        machine: &Machine,
        rounds: &ExploreRounds,
        searched: &Searched,
    ) -> Self {
        // A call that kills its worker leaves its trace only when it is run again.
        let failing = searched.archives.iter().flat_map(Archive::covered_by_failures);
        let failing: BranchSet = failing.map(|(branch, _)| branch).collect();
        let ExploreRound { moves, traversal } = rounds.widest();
        let explored = &traversal.explored;
        let incomplete = wording::reasons(machine, rounds);
        let in_any = |test: &dyn Fn(&Explored) -> bool| {
            rounds.all.iter().any(|round| test(&round.traversal.explored))
        };
        let complete = incomplete.is_empty();
        let counted = |count: u64| explored.states.filter(|_| complete).map(|_| count);
        let queries = machine.queries.iter().enumerate();
        let invariants = queries.filter(|(_, query)| query.role == Role::Invariant);
        let invariants: Vec<_> = invariants
            .map(|(at, query)| Invariant {
                name: query.name.clone(),
                violations: counted(explored.violations[at].count),
                is_broken: in_any(&|explored| explored.violations[at].is_met()),
            })
            .collect();
        let broken = invariants.iter().filter(|one| one.is_broken);
        let distant = Failure {
            message: Some("a call fails after too many others for a test".into()),
            ..Failure::of(FailureKind::Panic)
        };
        let others = [
            in_any(&|explored| explored.dead_ends.is_met())
                .then(|| Failure::of(FailureKind::DeadEnd)),
            rounds.all.iter().any(|round| round.traversal.has_distant_failures).then_some(distant),
        ];
        let failures = broken.map(|one| Failure::of_invariant(&one.name));
        let failures = failures.chain(others.into_iter().flatten()).collect();
        let is_reached = |branch| {
            failing.contains(branch) || in_any(&|explored| explored.reached.contains(branch))
        };
        let missed = missed(of, moves, &is_reached);
        let branch = |&(entry, branch): &(&Entry, _)| describe_branch(&of.inventory, entry, branch);
        let unreachable =
            missed.iter().filter(|(entry, _)| complete && !is_open(entry, of, machine));
        let mut notes = wording::notes(machine, rounds, complete);
        notes.extend(incomplete.iter().skip(MOST_REASONS).map(|reason| format!("also, {reason}")));
        let skipped = of.plan.skipped.keys();
        let exploration = Exploration {
            explored: machine.name.clone(),
            complete,
            states: explored.states.and_then(counted),
            states_reached: explored.states,
            is_bounded: is_bounded(of, moves),
            visits: explored.visits,
            peak_stored: explored.peak_stored,
            sweeps: explored.sweeps,
            measure: wording::measure(machine, explored),
            sweep_seconds: explored.seconds,
            peak_memory_bytes: traversal.peak_memory,
            calls: moves
                .ways
                .iter()
                .map(|way| calls::explored_call(way, &of.plan.recipes))
                .collect(),
            dead_ends: counted(explored.dead_ends.count),
            invariants,
            unreachable: unreachable.map(branch).collect(),
            unreached: missed.iter().map(branch).collect(),
            not_called: skipped
                .map(|at| of.planner.catalogue.function(at.0).name.clone())
                .collect(),
            incomplete,
        };
        Self { exploration, notes, failures }
    }

    /// The failures that none of the `findings` shows, because there can be no test of them.
    pub(super) fn untested(&self, findings: &[Finding]) -> Vec<Finding> {
        let is_shown = |failure: &&Failure| {
            findings.iter().any(|one| {
                one.kind == failure.kind
                    && (one.kind == FailureKind::DeadEnd || one.message == failure.message)
            })
        };
        let finding = |Failure { kind, message, .. }: &Failure| Finding {
            message: message.clone(),
            ..Finding::new(self.exploration.explored.clone(), *kind, OF_A_STATE)
        };
        self.failures.iter().filter(|failure| !is_shown(failure)).map(finding).collect()
    }
}

/// The branches that no call took, in the functions that were called and those that these entered.
fn missed<'a>(
    of: &'a ProbedCrate,
    moves: &Moves,
    is_reached: &dyn Fn(BranchId) -> bool,
) -> Vec<(&'a Entry, BranchId)> {
    let inventory = &of.inventory;
    let is_in_scope = |entry: &&Entry| {
        let is_called = entry.function.is_some()
            && moves.ways.iter().any(|way| way.application.function() == entry.function);
        let is_entered =
            entry.probes.first().is_some_and(|&own| is_reached(inventory.graph.entry(own)));
        (is_called || is_entered) && !of.is_excluded(entry)
    };
    let branches =
        inventory.entries.iter().filter(is_in_scope).flat_map(|entry| {
            inventory.branches(entry).into_iter().map(move |branch| (entry, branch))
        });
    branches.filter(|(_, branch)| !is_reached(*branch)).collect()
}

/// Whether code that was not called may run a function, or the one that it is nested in.
fn is_open(entry: &Entry, of: &ProbedCrate, machine: &Machine) -> bool {
    let is_around = |outer: &&Entry| entry.name.starts_with(&format!("{}::", outer.name));
    let mut outer =
        of.inventory.entries.iter().filter(is_around).filter_map(|outer| outer.function);
    entry.function.or_else(|| outer.next()).is_none_or(|at| machine.open_functions.contains(&at))
}

fn is_bounded(of: &ProbedCrate, moves: &Moves) -> bool {
    let user_rules = of.planner.user_rules;
    let has_rules = |at| {
        let rules = user_rules.of(at);
        user_rules.is_factory(at)
            || rules
                .is_some_and(|rules| !rules.bounds.is_empty() || !rules.preconditions.is_empty())
    };
    moves.ways.iter().any(|way| {
        way.application.function().is_some_and(has_rules)
            || way.sets.iter().any(|set| set.source == ArgumentSource::Bound)
    })
}
