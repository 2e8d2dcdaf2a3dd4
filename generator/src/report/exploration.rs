//! What an exploration shows. It claims something of all states only if it is complete.

use sbst::abi::{Contact, Contacts};
use serde::Serialize;

use super::{Branch, Finding};
use crate::execute::explore::{Explored, Flaw, Journey, LONGEST_SEQUENCE, Limit, Move};
use crate::execute::{Failure, FailureKind};
use crate::instrument::Entry;
use crate::os::interrupt;
use crate::pipeline::Instrumented;
use crate::plan::Application;
use crate::plan::explore::{Machine, Moves, Role, Set, Source};
use crate::suite;
use crate::util::counted;

/// Past this share of the calls, panics take most of the time.
const SLOW_SHARE_OF_PANICS: f64 = 0.02;
const SLOW_COUNT_OF_PANICS: u64 = 250_000;
/// Of a set with a longer text, only the JSON report has every value.
const LONGEST_SET: usize = 120;

#[derive(Serialize)]
pub struct Exploration {
    pub(super) explored: String,
    pub(super) complete: bool,
    /// Why it is not.
    pub(super) incomplete: Vec<String>,
    pub(super) states: Option<u64>,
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
    /// The same branches of an exploration that is not complete.
    #[serde(skip)]
    pub(super) unreached: Vec<Branch>,
    #[serde(skip)]
    pub(super) notes: Vec<String>,
    /// Each is a finding, whether or not a test shows it.
    #[serde(skip)]
    failures: Vec<Failure>,
}

#[derive(Serialize)]
pub(super) struct Calls {
    pub name: String,
    pub arguments: Vec<Argument>,
}

#[derive(Serialize)]
pub(super) struct Argument {
    name: String,
    source: Source,
    values: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Invariant {
    pub name: String,
    /// The states that break it.
    pub violations: Option<u64>,
}

impl Exploration {
    pub fn new(of: &Instrumented, machine: &Machine, moves: &Moves, journey: &Journey) -> Self {
        let (explored, dish) = (&journey.explored, &of.agenda.cookbook[machine.dish]);
        let name = |way: &Application| match way.function() {
            Some(function) => of.planner.catalogue.function(function.0).name.clone(),
            None => suite::way_text(way),
        };
        let name_of = |call: Move| match call {
            Move::Make(label) => moves.last_call(dish, &[label]).map(|(way, _)| name(way)),
            Move::Step(label) => moves.last_call(dish, &[0, label]).map(|(way, _)| name(way)),
            Move::Ask(query) => Some(machine.queries[query as usize].name.clone()),
        };
        let flaws = explored.flaws.iter().map(|(&call, &flaw)| {
            format!("a call of `{}` {}", name_of(call).unwrap_or_default(), describe(flaw))
        });
        let mut incomplete: Vec<_> = explored.limit.map(explain).into_iter().chain(flaws).collect();
        incomplete.extend(
            (explored.visits == 0 && incomplete.is_empty())
                .then(|| "no constructor gave a state with these arguments".into()),
        );
        incomplete.dedup();

        let complete = incomplete.is_empty();
        let counted = |count: u64| explored.states.filter(|_| complete).map(|_| count);
        let argument = |way: &Application, (at, Set { values, source }): (usize, &Set)| Argument {
            name: way.arguments[at].name.clone(),
            source: *source,
            values: values
                .iter()
                .map(|value| {
                    suite::value_text(&of.agenda.cookbook, &way.arguments[at].recipe, value)
                })
                .collect(),
        };
        let calls = moves.ways.iter().map(|(way, sets)| Calls {
            name: name(way),
            arguments: sets.iter().enumerate().map(|set| argument(way, set)).collect(),
        });
        let invariants = machine
            .queries
            .iter()
            .zip(&explored.violations)
            .filter(|(query, _)| query.role == Role::Invariant);
        let broken = invariants
            .clone()
            .filter(|(_, tally)| tally.is_met())
            .map(|(query, _)| Failure::of_invariant(&query.name));
        let distant = Failure {
            message: Some(format!("a call fails after more than {LONGEST_SEQUENCE} others")),
            ..Failure::of(FailureKind::Panic)
        };
        let others = [
            explored.dead_ends.is_met().then(|| Failure::of(FailureKind::DeadEnd)),
            journey.has_distant_failures.then_some(distant),
        ];
        let missed = missed(of, moves, explored);
        let notes = notes(machine, moves, journey, complete, complete && !missed.is_empty());
        let (unreachable, unreached) =
            if complete { (missed, Vec::new()) } else { (Vec::new(), missed) };
        Self {
            explored: machine.name.clone(),
            complete,
            states: explored.states.and_then(counted),
            visits: explored.visits,
            peak_stored: explored.peak_stored,
            sweeps: explored.sweeps,
            measure: measure(machine, explored),
            sweep_seconds: explored.seconds,
            peak_memory_bytes: journey.peak_memory,
            calls: calls.collect(),
            dead_ends: counted(explored.dead_ends.count),
            invariants: invariants
                .map(|(query, tally)| Invariant {
                    name: query.name.clone(),
                    violations: counted(tally.count),
                })
                .collect(),
            unreachable,
            unreached,
            notes,
            failures: broken.chain(others.into_iter().flatten()).collect(),
            not_called: of
                .agenda
                .skipped
                .keys()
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
        match (self.complete, self.states) {
            (true, Some(states)) => format!("complete, with {}", counted(states as usize, "state")),
            (true, None) => "complete".into(),
            (false, _) => format!("incomplete: {}", self.incomplete.join("; ")),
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
        rows.extend(self.dead_ends.map(|count| ("dead ends", count.to_string())));
        rows.extend(self.invariants.iter().filter_map(|Invariant { name, violations }| {
            match (*violations)? {
                0 => Some(("invariant", format!("`{name}` holds in every state"))),
                count => Some(("invariant", format!("`{name}` is broken in {}", states(count)))),
            }
        }));
        rows
    }

    /// The title for the branches that no call took, and those.
    pub(super) fn missed(&self) -> (&'static str, &[Branch]) {
        match self.complete {
            true => ("Unreachable with these calls and arguments", &self.unreachable),
            false => ("Not reached in the states that were visited", &self.unreached),
        }
    }
}

impl Argument {
    /// Its name and its set, with each run of integers as a range.
    pub fn describe(&self) -> String {
        let runs = self.values.chunk_by(|a, b| suite::are_successive(a, b)).map(|run| match run {
            [first, _, .., last] => format!("{first}..={last}"),
            few => few.join(", "),
        });
        let guess = if self.source == Source::Constants { " from the constants" } else { "" };
        match (runs.collect::<Vec<_>>().join(", "), &self.values[..]) {
            (all, [first, .., last]) if all.len() > LONGEST_SET => {
                format!("{} in {} values{guess}: {first}, …, {last}", self.name, self.values.len())
            }
            (all, _) => format!("{} in {{{all}}}{guess}", self.name),
        }
    }
}

/// The branches that no call took, in the functions that were called and those that these entered.
fn missed(of: &Instrumented, moves: &Moves, explored: &Explored) -> Vec<Branch> {
    let inventory = &of.inventory;
    let is_in_scope = |entry: &&Entry| {
        let is_called = entry.function.is_some()
            && moves.ways.iter().any(|(way, _)| way.function() == entry.function);
        let is_entered = entry
            .probes
            .first()
            .is_some_and(|&own| explored.reached.contains(inventory.graph.entry(own)));
        (is_called || is_entered)
            && entry.function.is_none_or(|at| !of.agenda.excluded.contains(&at))
    };
    let branches =
        inventory.entries.iter().filter(is_in_scope).flat_map(|entry| {
            inventory.branches(entry).into_iter().map(move |branch| (entry, branch))
        });
    let missed = branches.filter(|(_, branch)| !explored.reached.contains(*branch));
    missed.map(|(entry, branch)| Branch::new(inventory, entry, branch)).collect()
}

fn measure(machine: &Machine, Explored { widths, weights, .. }: &Explored) -> String {
    if let Some(query) = machine.queries.iter().find(|query| query.role == Role::Progress) {
        return format!("{}()", query.name);
    }
    let names = machine
        .fields
        .iter()
        .zip(widths)
        .flat_map(|(field, &width)| (0..width).map(|nth| field.name(nth)));
    let terms = names.zip(weights).filter(|(_, weight)| **weight != 0).map(|(name, weight)| {
        let factor = if weight.unsigned_abs() == 1 {
            String::new()
        } else {
            format!("{} * ", weight.unsigned_abs())
        };
        format!("{} {factor}{name}", if *weight < 0 { " -" } else { " +" })
    });
    let sum: String = terms.collect();
    match sum.split_at_checked(3) {
        Some((" - ", rest)) => format!("-{rest}"),
        Some((_, rest)) => rest.into(),
        None => "0".into(),
    }
}

fn explain(limit: Limit) -> String {
    match limit {
        Limit::States => "it reached --max-states",
        Limit::Memory => "it reached --max-memory",
        Limit::Told if interrupt::is_requested() => "it was interrupted",
        Limit::Told => "it reached --time",
        Limit::Deaths => "its process died, as it does when `==`, `hash` or `drop` panics",
    }
    .into()
}

fn describe(flaw: Flaw) -> String {
    match flaw {
        Flaw::Cut => "ran into a limit of one call, and was not made again".into(),
        Flaw::Fatal => "blocked or ended its process, so it was not called again".into(),
        Flaw::Unsteady => "depends on more than its arguments and what `==` compares".into(),
        Flaw::Contacts(bits) => {
            let varying =
                if Contacts(bits).has(Contact::Clock) { Contact::Clock } else { Contact::Random };
            suite::refusal(Contacts(bits).refused().unwrap_or(varying))
                .trim_start_matches("it ")
                .into()
        }
    }
}

fn notes(
    machine: &Machine,
    moves: &Moves,
    journey: &Journey,
    is_complete: bool,
    has_unreachable: bool,
) -> Vec<String> {
    let Journey { explored, has_longer_paths, .. } = journey;
    let has_guesses =
        moves.ways.iter().flat_map(|(_, sets)| sets).any(|set| set.source == Source::Constants);
    let failed = explored
        .failed_queries
        .iter()
        .map(|&query| &machine.queries[query as usize])
        .filter_map(|query| match query.role {
            Role::Invariant => None,
            Role::Done => {
                Some(format!("`{}` panics in some states, where it counts as false", query.name))
            }
            Role::Progress => {
                Some(format!("`{}` panics in some states, where it counts as 0", query.name))
            }
        });
    let has = |role| machine.queries.iter().any(|query| query.role == role);
    let is_slow = explored.panics > SLOW_COUNT_OF_PANICS
        && explored.panics as f64 > SLOW_SHARE_OF_PANICS * explored.calls as f64;
    let notes = [
        (has_unreachable && has_guesses, "a set from the constants is a guess; `bounds` in sbst.toml give it other values".into()),
        (moves.makers.len() > 1 && moves.ways[0].0.is_literal(), "it has no constructor, so each literal is a first state; give it `new` or `Default` to start from one".into()),
        (
            explored.dead_ends.is_met() && !has(Role::Done),
            "if it is meant to end in some states, name a method that tells them with --done"
                .into(),
        ),
        (
            explored.limit == Some(Limit::Memory) && !has(Role::Progress),
            "a --progress method that few calls lower lets more states be forgotten".into(),
        ),
        (
            is_complete && explored.states.is_none(),
            "every state was visited, but the time or the memory ran out while they were counted"
                .into(),
        ),
        (
            is_slow,
            format!(
                "{} calls panicked, which is slow; `bounds` in sbst.toml can rule them out",
                explored.panics
            ),
        ),
        (
            *has_longer_paths,
            format!("what takes more than {LONGEST_SEQUENCE} calls to reach has no test"),
        ),
    ];
    notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).chain(failed).collect()
}
