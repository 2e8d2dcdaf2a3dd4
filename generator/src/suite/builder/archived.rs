//! The inputs of a search that are worth a look.

use std::collections::BTreeMap;

use sbst_search::{Archive, BranchId, Problem, TargetId, Value};

use crate::execute::REJECTION;

/// For a branch of a callee, the inputs of this many targets are looked at.
const MOST_OFFERS: usize = 4;

/// An input, after the same arguments for the plainest variation of the call, which may do as well.
pub fn spellings(
    problem: &Problem,
    target: TargetId,
    words: &[u128],
) -> impl Iterator<Item = (TargetId, Value)> + use<> {
    let input = problem.decode(target, words);
    let shape = problem.targets[target.0].input;
    let plain = matches!(input, Value::Variant(1.., _))
        .then(|| problem.grammar.as_variant(shape, words, 0));
    plain.into_iter().chain([input]).map(move |input| (target, input))
}

/// Each distinct input that covered or failed, smallest first within its target.
pub fn archived_inputs(problem: &Problem, archives: &[Archive]) -> Vec<(TargetId, Value)> {
    let mut inputs = Vec::new();
    // Every method of a type passes through its constructor, and a few inputs for that are enough.
    let mut offers: BTreeMap<BranchId, Vec<(usize, usize)>> = BTreeMap::new();
    for (at, archive) in archives.iter().enumerate() {
        archive
            .covered()
            .for_each(|(branch, input)| offers.entry(branch).or_default().push((input.len(), at)));
    }
    for offers in offers.values_mut() {
        offers.sort_unstable();
        offers.truncate(MOST_OFFERS);
    }
    for (at, (archive, target)) in archives.iter().zip(&problem.targets).enumerate() {
        let is_wanted = |branch: BranchId| {
            problem.graph.is_goal(branch)
                && (offers
                    .get(&branch)
                    .is_none_or(|offers| offers.iter().any(|offer| offer.1 == at))
                    || target.functions.contains(&problem.graph.function(branch.site())))
        };
        let covering = archive
            .covered()
            .chain(archive.covered_by_failures())
            .filter(|(branch, _)| is_wanted(*branch));
        let failing = archive.failures().filter(|(id, _)| *id != REJECTION);
        let mut distinct: Vec<_> =
            covering.map(|(_, input)| input).chain(failing.map(|(_, input)| input)).collect();
        distinct.sort_by_key(|input| (input.len(), *input));
        distinct.dedup();
        inputs
            .extend(distinct.into_iter().flat_map(|words| spellings(problem, TargetId(at), words)));
    }
    inputs
}
