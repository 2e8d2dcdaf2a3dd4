//! What an exploration shows. It claims something of all states only if it is complete, which
//! takes every argument and every way to make or change a state.

mod calls;
mod wording;

use sbst_search::{BranchId, BranchSet};
use serde::Serialize;

use super::{Branch, Finding};
use crate::execute::explore::{Explored, LONGEST_SEQUENCE, Round, Rounds};
use crate::execute::{Failure, FailureKind};
use crate::instrument::Entry;
use crate::pipeline::Instrumented;
use crate::plan::explore::{Machine, Moves, Role, Source};
use crate::util::counted;
use calls::Calls;

/// The verdict gives this many reasons, and the notes the rest.
const MOST_REASONS: usize = 3;

#[derive(Serialize)]
pub struct Exploration {
    pub(super) explored: String,
    pub(super) complete: bool,
    /// Why it is not.
    pub(super) incomplete: Vec<String>,
    pub(super) states: Option<u64>,
    /// How many the calls that were made lead to, whether or not those are all the calls.
    states_reached: Option<u64>,
    /// Whether the user's bounds, factories or preconditions say which arguments there are.
    is_bounded: bool,
    pub(super) visits: u64,
    pub(super) peak_stored: u64,
    pub(super) sweeps: u64,
    pub(super) measure: String,
    sweep_seconds: f64,
    peak_memory_bytes: Option<u64>,
    pub(super) calls: Vec<Calls>,
    /// The functions that could make or change a state, but were skipped.
    not_called: Vec<String>,
    pub(super) dead_ends: Option<u64>,
    pub(super) invariants: Vec<Invariant>,
    pub(super) unreachable: Vec<Branch>,
    /// Every branch that no call took, whether or not it is unreachable.
    #[serde(skip)]
    pub(super) unreached: Vec<Branch>,
    #[serde(skip)]
    pub(super) notes: Vec<String>,
    /// Each is a finding, whether or not a test shows it.
    #[serde(skip)]
    failures: Vec<Failure>,
}

#[derive(Serialize)]
pub(super) struct Invariant {
    pub name: String,
    /// The states that break it.
    pub violations: Option<u64>,
    /// Whether any state that was visited does.
    #[serde(skip)]
    is_broken: bool,
}

impl Exploration {
    /// The `failing` branches are those that only calls which killed their worker took.
    pub fn new(of: &Instrumented, machine: &Machine, rounds: &Rounds, failing: &BranchSet) -> Self {
        let Round { moves, traversal } = rounds.widest();
        let (explored, incomplete) = (&traversal.explored, wording::reasons(machine, rounds));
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
            message: Some(format!("a call fails after more than {LONGEST_SEQUENCE} others")),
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
        let branch = |&(entry, branch): &(&Entry, _)| Branch::new(&of.inventory, entry, branch);
        let unreachable =
            missed.iter().filter(|(entry, _)| complete && !is_open(entry, of, machine));
        let mut notes = wording::notes(machine, rounds, complete);
        notes.extend(incomplete.iter().skip(MOST_REASONS).map(|reason| format!("also, {reason}")));
        let skipped = of.plan.skipped.keys();
        Self {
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
            calls: moves.ways.iter().map(|way| Calls::new(way, &of.plan.recipes)).collect(),
            dead_ends: counted(explored.dead_ends.count),
            invariants,
            unreachable: unreachable.map(branch).collect(),
            unreached: missed.iter().map(branch).collect(),
            notes,
            failures,
            not_called: skipped
                .map(|at| of.planner.catalogue.function(at.0).name.clone())
                .collect(),
            incomplete,
        }
    }

    /// What it found that none of the `findings` shows, because there can be no test of it.
    pub(super) fn untested(&self, findings: &[Finding]) -> Vec<Finding> {
        let is_shown = |failure: &&Failure| {
            findings.iter().any(|one| {
                one.kind == failure.kind
                    && (one.kind == FailureKind::DeadEnd || one.message == failure.message)
            })
        };
        let finding = |Failure { kind, message, .. }: &Failure| Finding {
            target: self.explored.clone(),
            kind: *kind,
            deliberate: false,
            message: message.clone(),
            place: None,
            input: String::new(),
            calls: Vec::new(),
            test: None,
        };
        self.failures.iter().filter(|failure| !is_shown(failure)).map(finding).collect()
    }

    /// Its first line.
    pub(super) fn verdict(&self) -> String {
        let within = if self.is_bounded { " within the stated bounds" } else { "" };
        let (first, rest) = self.incomplete.split_at(MOST_REASONS.min(self.incomplete.len()));
        match (self.complete, self.states) {
            (true, Some(states)) => {
                format!("complete, with {}{within}", counted(states as usize, "state"))
            }
            (true, None) => format!("complete{within}"),
            (false, _) if rest.is_empty() => format!("incomplete: {}", first.join("; ")),
            (false, _) => format!("incomplete: {}; and {} more", first.join("; "), rest.len()),
        }
    }

    /// A name and a text for each of its figures.
    pub(super) fn figures(&self) -> Vec<(&'static str, String)> {
        let states = |count: u64| counted(count as usize, "state");
        let sweeps = format!("{} in {}", self.visits, counted(self.sweeps as usize, "sweep"));
        let mut rows = vec![
            (
                "measure",
                if self.measure == "0" {
                    "none, so no state is forgotten".into()
                } else {
                    self.measure.clone()
                },
            ),
            ("visits", sweeps),
            ("peak stored", states(self.peak_stored)),
        ];
        rows.extend(
            (!self.not_called.is_empty()).then(|| ("not called", self.not_called.join(", "))),
        );
        let reached = self.states_reached.filter(|_| !self.complete);
        rows.extend(
            reached.map(|count| ("reached", format!("{} with these calls", states(count)))),
        );
        rows.extend(self.dead_ends.map(|count| ("dead ends", count.to_string())));
        rows.extend(self.invariants.iter().map(|Invariant { name, violations, is_broken }| {
            let fate = match (violations, is_broken) {
                (Some(count @ 1..), _) => format!("is broken in {}", states(*count)),
                (_, true) => "is broken".into(),
                (_, false) if self.complete => "holds in every state".into(),
                (_, false) => "is not proved, though no state that was visited breaks it".into(),
            };
            ("invariant", format!("`{name}` {fate}"))
        }));
        if self.unreachable.len() < self.unreached.len() {
            let line =
                |one: &Branch| format!("{}: `{}` {}", one.place(), one.condition, one.outcome);
            rows.extend(self.unreachable.iter().map(|one| ("unreachable", line(one))));
        }
        rows
    }

    /// The title for the branches that no call took, and those.
    pub(super) fn missed(&self) -> (&'static str, &[Branch]) {
        let title = match self.complete {
            true if self.unreachable.len() == self.unreached.len() => {
                "Unreachable with these calls and arguments"
            }
            true => "Not reached by these calls",
            false => "Not reached in the states that were visited",
        };
        (title, &self.unreached)
    }
}

/// The branches that no call took, in the functions that were called and those that these entered.
fn missed<'a>(
    of: &'a Instrumented,
    moves: &Moves,
    is_reached: &dyn Fn(BranchId) -> bool,
) -> Vec<(&'a Entry, BranchId)> {
    let inventory = &of.inventory;
    let is_in_scope = |entry: &&Entry| {
        let is_called = entry.function.is_some()
            && moves.ways.iter().any(|way| way.application.function() == entry.function);
        let is_entered =
            entry.probes.first().is_some_and(|&own| is_reached(inventory.graph.entry(own)));
        (is_called || is_entered) && entry.function.is_none_or(|at| !of.plan.excluded.contains(&at))
    };
    let branches =
        inventory.entries.iter().filter(is_in_scope).flat_map(|entry| {
            inventory.branches(entry).into_iter().map(move |branch| (entry, branch))
        });
    branches.filter(|(_, branch)| !is_reached(*branch)).collect()
}

/// Whether code that was not called may run a function, or the one that it is nested in.
fn is_open(entry: &Entry, of: &Instrumented, machine: &Machine) -> bool {
    let is_around = |outer: &&Entry| entry.name.starts_with(&format!("{}::", outer.name));
    let mut outer =
        of.inventory.entries.iter().filter(is_around).filter_map(|outer| outer.function);
    entry.function.or_else(|| outer.next()).is_none_or(|at| machine.open_functions.contains(&at))
}

fn is_bounded(of: &Instrumented, moves: &Moves) -> bool {
    let user_rules = of.planner.user_rules;
    let has_rules = |at| {
        let rules = user_rules.of(at);
        user_rules.is_factory(at)
            || rules
                .is_some_and(|rules| !rules.bounds.is_empty() || !rules.preconditions.is_empty())
    };
    moves.ways.iter().any(|way| {
        way.application.function().is_some_and(has_rules)
            || way.sets.iter().any(|set| set.source == Source::Bound)
    })
}
