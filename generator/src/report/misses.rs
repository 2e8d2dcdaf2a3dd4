//! The branches that no test takes, in the user's words.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::style::{FAINT, shortened};
use crate::model::{Branch, RunOutcome, TargetOutcome, UncoveredBranch};
use crate::util::{counted, printable};

/// A missed branch, and how many of its function's can be reached only through such a one.
pub struct Miss<'a> {
    pub uncovered: &'a UncoveredBranch,
    pub behind: usize,
}

/// What a branch would do, after its code: "is never true".
pub fn never(Branch { condition, outcome, .. }: &Branch) -> String {
    let is_attempt = condition.ends_with('?') || condition.starts_with("try!");
    match *outcome {
        "true" if is_attempt => "never succeeds".into(),
        "false" if is_attempt => "never fails".into(),
        "true" if condition.starts_with("for ") => "never has an item".into(),
        "false" if condition.starts_with("for ") => "never runs to its end".into(),
        "true" if condition.starts_with("let ") => "never matches".into(),
        "false" if condition.starts_with("let ") => "always matches".into(),
        "taken" => "never matches".into(),
        other => format!("is never {other}"),
    }
}

/// The missed branches of a function that some input reached, without those that lie behind them.
pub fn blockers(target: &TargetOutcome) -> Vec<Miss<'_>> {
    let level = |it: &UncoveredBranch| it.closest.as_ref().map(|closest| closest.approach_level);
    let mut misses = Vec::<Miss>::new();
    for uncovered in target.uncovered.iter().filter(|it| it.closest.is_some()) {
        let blocker = misses.iter_mut().rfind(|it| level(it.uncovered) < level(uncovered));
        match blocker {
            Some(blocker) => blocker.behind += 1,
            None => misses.push(Miss { uncovered, behind: 0 }),
        }
    }
    misses
}

/// The blockers of all functions, those that keep the most branches uncovered first.
pub fn main_blockers(outcome: &RunOutcome) -> Vec<Miss<'_>> {
    let mut all = Vec::from_iter(outcome.targets.iter().flat_map(blockers));
    all.sort_by_key(|it| Reverse(it.behind));
    all
}

/// Each reason for which functions are skipped, with their number, the commonest first.
pub fn skipped(outcome: &RunOutcome) -> Vec<(usize, &str)> {
    let mut counts = BTreeMap::<&str, usize>::new();
    let untested = outcome.targets.iter().filter(|it| it.covered == 0);
    for reason in untested.filter_map(|it| it.function.skipped.as_deref()) {
        *counts.entry(reason).or_default() += 1;
    }
    let mut reasons = Vec::from_iter(counts.into_iter().map(|(reason, count)| (count, reason)));
    reasons.sort_by_key(|(count, _)| Reverse(*count));
    reasons
}

impl Miss<'_> {
    /// The words after the branch's code.
    pub fn predicate(&self) -> String {
        let UncoveredBranch { branch, closest } = self.uncovered;
        let place =
            if closest.as_ref().is_some_and(|it| it.gets_there()) { " in a test" } else { "" };
        let behind =
            (self.behind > 0).then(|| format!(", which blocks {}", counted(self.behind, "branch")));
        format!("{}{place}{}", never(branch), behind.unwrap_or_default())
    }

    /// The miss and its nearest input, as a terminal shows them.
    pub fn describe(&self) -> String {
        let UncoveredBranch { branch, closest } = self.uncovered;
        let head =
            printable(&format!("{}: `{}` {}", branch.place(), branch.condition, self.predicate()));
        let Some(closest) = closest else { return head };
        let input = shortened(&closest.input);
        match closest.gets_there() {
            true => {
                format!("{head}\n    {FAINT}{input} gets there, but {}{FAINT:#}", closest.obstacle)
            }
            false => format!("{head}\n    {FAINT}closest: {input}{FAINT:#}"),
        }
    }
}
