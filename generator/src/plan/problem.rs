//! States the planned calls as a problem for the search.

use std::collections::BTreeSet;

use sbst_search::{Constant, Constants, Problem};

use super::grammar::GrammarBuilder;
use crate::analysis::{Sources, TestLiteral};
use crate::model::{Entry, Inventory, Target};
use crate::util;

pub fn search_problem(
    targets: &[Target],
    mut grammar: GrammarBuilder,
    inventory: &Inventory,
    sources: &Sources,
    seeding: bool,
    from_tests: &[TestLiteral],
) -> Problem {
    let laws = targets.iter().filter(|target| target.is_law).count();
    let targets = targets.iter().map(|target| sbst_search::Target {
        salt: util::stable_hash(target.entry.label()),
        input: grammar.of_target(target),
        functions: target.entry.probes.clone(),
        literals: own_literals(target, sources, from_tests),
    });
    let targets = targets.collect();
    // A pool has room for only so many, and a table of numbers must not push out all the rest.
    let mut lines = BTreeSet::new();
    let all = sources
        .files
        .iter()
        .flat_map(|(path, file)| file.literals.iter().map(move |literal| (path, literal)));
    let (firsts, others): (Vec<_>, Vec<_>) =
        all.partition(|(path, (line, _))| lines.insert((*path, *line)));
    let literals = others
        .into_iter()
        .chain(firsts)
        .map(|(_, (_, constant))| constant)
        .chain(from_tests.iter().map(|literal| &literal.constant))
        .cloned()
        .collect();
    let mut local_literals = Vec::new();
    for (entry, probe) in inventory
        .entries
        .iter()
        .flat_map(|entry| entry.probes.iter().map(move |probe| (entry, probe.0 as usize)))
    {
        local_literals.resize(local_literals.len().max(probe + 1), Constants::default());
        local_literals[probe] = literals_in(entry, sources).cloned().collect();
    }
    Problem {
        laws,
        local_literals,
        graph: inventory.graph.clone(),
        grammar: grammar.grammar,
        targets,
        literals,
        seeding,
        ..Problem::default()
    }
}

fn own_literals(target: &Target, sources: &Sources, from_tests: &[TestLiteral]) -> Constants {
    let beside_a_call =
        from_tests.iter().filter(|literal| literal.line.contains(&target.function.name));
    literals_in(target.entry, sources)
        .chain(beside_a_call.map(|literal| &literal.constant))
        .cloned()
        .collect()
}

/// The literals in a function and in its documentation.
fn literals_in<'a>(
    Entry { place, name, .. }: &Entry,
    sources: &'a Sources,
) -> impl Iterator<Item = &'a Constant> + use<'a> {
    let spot = sources.function(place, name.rsplit("::").next().unwrap_or_default());
    let lines =
        spot.map_or(place.line..=place.line, |spot| spot.first_doc_line..=*spot.lines.end());
    let literals = sources.files.get(&place.file).into_iter().flat_map(|file| &file.literals);
    literals.filter(move |(line, _)| lines.contains(line)).map(|(_, constant)| constant)
}
