//! The conditions of a function that decide what a case gives.

use std::cmp::Reverse;

use sbst::mutant::Change;
use sbst_search::{BranchId, SiteId, SiteKind};

use super::{audience, phrase};
use crate::model::{Target, TestCase};

/// A longer condition is passed over for the next best.
const LONGEST: usize = 32;
const BLAND: [&str; 2] = ["_has_items", "_is_some"];
/// These speak of a step that the function takes, and not of its input.
const OF_A_STEP: [&str; 11] = [
    "succeeds", "runs_out", "is_other", "next", "peek", "strip", "split", "checked", "map_or",
    "qualif", "_or_",
];

/// Something that holds of a case, and the branch that shows it, if one does.
pub struct Condition {
    pub words: String,
    pub branch: Option<BranchId>,
}

impl Condition {
    pub fn holds_of(&self, case: &TestCase) -> bool {
        self.branch.is_some_and(|branch| case.covered_by_call.binary_search(&branch).is_ok())
    }
}

/// The conditions that set a case apart from its `siblings`, the most telling first. Those of other
/// functions and of the calls that prepare it are none.
pub fn conditions(target: &Target, case: &TestCase, siblings: &[TestCase]) -> Vec<Condition> {
    let inventory = target.inventory;
    let takes = |case: &TestCase, branch| case.covered_by_call.binary_search(&branch).is_ok();
    let is_told = |id: SiteId| {
        let site = inventory.site(id);
        // The pattern of an arm binds names of its own.
        let code = site.head.map_or(&site.text, |head| &inventory.site(head).text);
        let binding = [("let ", " = "), ("for ", " in ")].iter().find(|it| code.starts_with(it.0));
        let code = binding.and_then(|it| code.split_once(it.1)).map_or(&**code, |it| it.1);
        target.entry.probes.contains(&inventory.graph.function(id))
            && !matches!(inventory.graph.kind(id), SiteKind::Entry | SiteKind::Region)
            && audience::knows(target, code)
    };
    let mut ranked = Vec::new();
    for &branch in case.covered_by_call.iter().filter(|it| is_told(it.site())) {
        let site = inventory.site(branch.site());
        let others = siblings.iter().filter(|other| takes(other, branch)).count();
        // A branch that every sibling takes, or that a loop takes both ways, decides nothing.
        if (others > 0 && others == siblings.len())
            || takes(case, branch.site().branch(!branch.side()))
        {
            continue;
        }
        let words = match site.head {
            Some(head) => phrase::of_arm(&inventory.site(head).text, &site.text),
            None => phrase::of_condition(&site.text, branch.side()),
        };
        ranked.extend(words.map(|words| {
            let is_bland = BLAND.iter().any(|end| words.ends_with(end));
            let rank = (others + 3 * usize::from(is_bland), !branch.side(), Reverse(branch.site()));
            (rank, Condition { words, branch: Some(branch) })
        }));
    }
    let mutants = case.goals.iter().filter_map(|goal| goal.mutant());
    for (site, change) in mutants.map(|mutant| sbst::mutant::parts(mutant.0)) {
        let site = SiteId(site);
        let just_past = change == Change::OffByOne;
        let is_in_the_call = [true, false].iter().any(|&side| takes(case, site.branch(side)));
        if (just_past || change == Change::AtEquality) && is_in_the_call && is_told(site) {
            let words = phrase::of_boundary(&inventory.site(site).text, just_past);
            ranked.extend(
                words.map(|words| ((2, false, Reverse(site)), Condition { words, branch: None })),
            );
        }
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked
        .into_iter()
        .map(|(_, condition)| condition)
        .filter(|it| {
            it.words.len() <= LONGEST && OF_A_STEP.iter().all(|step| !it.words.contains(step))
        })
        .collect()
}
