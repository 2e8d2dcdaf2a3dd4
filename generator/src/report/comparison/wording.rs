//! The words that each form of a comparison's report has.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Branch, ComparedFunction, ComparisonOutcome, Difference, DifferenceKind};
use crate::util::counted;

/// A longer name of a baseline, such as a path, would push the values out of line.
const LONGEST_NAME: usize = 12;
const MOST_OTHERS: usize = 3;

/// The differences under their titles, the gravest first.
pub fn sections(
    outcome: &ComparisonOutcome,
) -> impl Iterator<Item = (&'static str, Vec<&Difference>)> {
    let titles = [
        (DifferenceKind::Value, "Differences"),
        (DifferenceKind::Message, "Only the message differs"),
        (DifferenceKind::Rounding, "Only the last digits differ"),
    ];
    let of_kind = |kind| outcome.differences.iter().filter(move |it| it.kind.heading() == kind);
    titles
        .into_iter()
        .map(move |(kind, title)| (title, Vec::from_iter(of_kind(kind))))
        .filter(|(_, all)| !all.is_empty())
}

pub fn baseline(outcome: &ComparisonOutcome) -> &str {
    if outcome.baseline.chars().count() <= LONGEST_NAME { &outcome.baseline } else { "before" }
}

/// The first few of some names, each as `spell` writes it, and how many more there are.
pub fn some_of(names: &[impl AsRef<str>], most: usize, spell: impl Fn(&str) -> String) -> String {
    let shown = Vec::from_iter(names.iter().take(most).map(|it| spell(it.as_ref()))).join(", ");
    if names.len() > most { format!("{shown} and {} more", names.len() - most) } else { shown }
}

pub fn also_in(difference: &Difference, spell: impl Fn(&str) -> String) -> Option<String> {
    (!difference.also_in.is_empty())
        .then(|| format!("it also shows in {}", some_of(&difference.also_in, MOST_OTHERS, spell)))
}

/// The names of what was not compared, for each reason.
pub fn not_compared(outcome: &ComparisonOutcome) -> Vec<(&str, Vec<&str>)> {
    let mut by_reason = BTreeMap::<_, (bool, Vec<_>)>::new();
    for one in &outcome.not_compared {
        let (has_changed, names) = by_reason.entry(one.reason.as_str()).or_default();
        *has_changed |= one.changed;
        names.push(one.name.as_str());
    }
    let mut all = Vec::from_iter(by_reason);
    all.sort_by_key(|(_, (has_changed, _))| !has_changed);
    all.into_iter().map(|(reason, (_, names))| (reason, names)).collect()
}

/// The functions that the verdict is about: those that have changed, or else all that were compared.
fn judged(outcome: &ComparisonOutcome) -> (Vec<&ComparedFunction>, &'static str) {
    let compared = || outcome.targets.iter().filter(|it| it.compared);
    match compared().any(|it| it.changed) {
        true => (compared().filter(|it| it.changed).collect(), "changed function"),
        false => (compared().collect(), "function"),
    }
}

pub fn never_reached(outcome: &ComparisonOutcome) -> Vec<&Branch> {
    // A macro repeats its branches.
    let mut seen = BTreeSet::new();
    // A call that reads the clock counts for no branch, though a part of its result may differ.
    let counted = judged(outcome).0.into_iter().filter(|it| !it.differs || it.covered > 0);
    let all = counted.flat_map(|it| &it.never_reached);
    all.filter(|it| seen.insert((it.place(), &it.condition, it.outcome))).collect()
}

/// What follows the condition of a branch that no call took.
pub fn predicate(branch: &Branch) -> String {
    match branch.outcome {
        "taken" => "never matches".into(),
        "called" => "is never called".into(),
        outcome => format!("is never {outcome}"),
    }
}

/// How much was tried in the functions that show no difference. It has no text of the user's.
pub fn verdict(outcome: &ComparisonOutcome) -> String {
    let (functions, noun) = judged(outcome);
    let same = Vec::from_iter(functions.iter().filter(|it| !it.differs));
    let calls = match outcome.evaluations {
        many @ 10_000_000.. => format!("{} million calls", many / 1_000_000),
        many @ 1_000_000.. => format!("{:.1} million calls", (many / 100_000) as f64 / 10.0),
        many @ 1_000.. => format!("{},{:03} calls", many / 1000, many % 1000),
        few => counted(few as usize, "call"),
    };
    let (covered, branches) =
        same.iter().fold((0, 0), |(a, b), it| (a + it.covered, b + it.branches));
    let whose = if same.len() == 1 { "its" } else { "their" };
    let noun = if outcome.differences.is_empty() { noun.into() } else { format!("other {noun}") };
    match same.len() {
        0 if !outcome.differences.is_empty() => {
            format!("{} in {calls}", counted(outcome.differences.len(), "difference"))
        }
        0 if outcome.not_compared.is_empty() && outcome.stopped_while.is_none() => {
            "No function has changed".into()
        }
        0 => "Nothing was compared".into(),
        count if branches == 0 => format!("{}: no difference in {calls}", counted(count, &noun)),
        count => format!(
            "{}: no difference in {calls}, which took {covered} of {whose} {}",
            counted(count, &noun),
            counted(branches, "branch")
        ),
    }
}

/// The notes, with those on what has cut the run short.
pub fn notes(outcome: &ComparisonOutcome) -> impl Iterator<Item = String> {
    let stopped = outcome
        .stopped_while
        .map(|stage| format!("the deadline came while {stage}, so not everything was compared"));
    let errors = outcome.internal_errors.iter().map(|it| format!("internal error: {}", it.message));
    stopped.into_iter().chain(errors).chain(outcome.notes.iter().cloned())
}
