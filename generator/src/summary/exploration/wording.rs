//! The words for an exploration's measure, for why it is incomplete, and for what to do next.

use sbst::abi::{SideEffect, SideEffects};

use crate::execute::{ExploreRound, ExploreRounds, Explored, Flaw, Limit, Move};
use crate::os::interrupt;
use crate::plan::{Machine, Role};
use crate::suite;

/// Past this share of the calls, panics take most of the time.
const SLOW_SHARE_OF_PANICS: f64 = 0.02;
const SLOW_COUNT_OF_PANICS: u64 = 250_000;

/// Why an exploration is not complete. There are no reasons if it is.
pub fn reasons(machine: &Machine, rounds: &ExploreRounds) -> Vec<String> {
    let ExploreRound { moves, traversal } = rounds.widest();
    let explored = &traversal.explored;
    let name = |is_step, label| {
        let (application, _) = moves.way(is_step, label)?;
        moves
            .ways
            .iter()
            .find(|way| std::ptr::eq(way.application, application))
            .map(|way| &way.name)
    };
    let flaws = explored.flaws.iter().map(|(&call, &flaw)| {
        let name = match call {
            Move::Make(label) => name(false, label),
            Move::Step(label) => name(true, label),
            Move::Ask(query) => Some(&machine.queries[query as usize].name),
        };
        format!("a call of `{}` {}", name.cloned().unwrap_or_default(), describe(flaw))
    });
    let is_empty = explored.visits == 0 && explored.limit.is_none();
    let empty = is_empty.then(|| "no constructor gave a state with these arguments".into());
    let gaps = moves.gaps.iter().chain(&rounds.gaps).map(|gap| gap.reason.clone());
    let mut reasons = Vec::new();
    for reason in explored.limit.map(explain).into_iter().chain(flaws).chain(empty).chain(gaps) {
        reasons.extend((!reasons.contains(&reason)).then_some(reason));
    }
    reasons
}

pub fn measure(machine: &Machine, Explored { widths, weights, .. }: &Explored) -> String {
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
        Limit::Budget => "it has more calls than --max-states allows",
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
        Flaw::SideEffects(bits) => {
            let effects = SideEffects(bits);
            let varying =
                [SideEffect::Variables, SideEffect::Clock].into_iter().find(|&it| effects.has(it));
            suite::refusal(effects.refused().or(varying).unwrap_or(SideEffect::Random))
                .trim_start_matches("it ")
                .into()
        }
    }
}

pub fn notes(machine: &Machine, rounds: &ExploreRounds, is_complete: bool) -> Vec<String> {
    let ExploreRound { moves, traversal } = rounds.widest();
    let explored = &traversal.explored;
    let has_longer_paths = rounds.all.iter().any(|round| round.traversal.has_longer_paths);
    let has_dead_ends = rounds.all.iter().any(|round| round.traversal.explored.dead_ends.is_met());
    let gave_up =
        rounds.all.iter().any(|round| round.traversal.explored.limit == Some(Limit::Budget));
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
    let is_broken = explored.violations.iter().any(|tally| tally.is_met());
    let notes = [
        (machine.has_statics && is_broken, "a static keeps what all the earlier calls left in it, so a short test may not break the invariant".into()),
        (moves.has_samples, "`bounds` or a factory in sbst.toml can say which values an argument has, and each is then tried".into()),
        (gave_up && !is_complete, "a wider round had too many calls and was given up; a higher --max-states allows more".into()),
        (
            moves.ways.iter().any(|way| way.application.is_literal()) && is_broken,
            "any code can write its public variants and fields, so those were tried too".into(),
        ),
        (
            has_dead_ends && !has(Role::Done),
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
            has_longer_paths,
            "what takes too many calls to reach has no test".into(),
        ),
    ];
    notes.into_iter().filter_map(|(applies, note)| applies.then_some(note)).chain(failed).collect()
}
