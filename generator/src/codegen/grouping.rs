//! Puts the cases of one behaviour in one test, and gives each test a name that says it.

use std::collections::BTreeSet;

use sbst_search::Goal;

use super::names::{Names, numbered};
use super::naming::{self, Effect};
use super::proposals::{Group, proposals};
use super::statements::table::Body;
use super::statements::{table, width};
use crate::model::{Spelling, Target, TestCase, Type};

/// With more conditions that lead to one kind of outcome, the cases read better together.
const MOST_CONDITIONS: usize = 4;
/// The same for the variants that a function returns.
const MOST_VARIANTS: usize = 5;
const MOST_CASES_OF_A_PREDICATE: usize = 10;
/// The most lines of a test with several cases, and the most of those that only prepare a call.
const MOST_LINES: usize = 72;
const MOST_LINES_OF_SET_UP: usize = 16;

/// Each test's name and the indices of its cases.
pub fn tests(
    target: &Target,
    cases: &[TestCase],
    bodies: &[Body],
    names: &Names,
) -> Vec<(String, Vec<usize>)> {
    let outcomes = outcomes(target, cases, |kind| Some(kind.into()));
    let behaviours = outcomes.into_iter().flat_map(|it| behaviours(target, cases, it));
    let behaviours = both_answers(target, cases, behaviours.collect());
    let members = behaviours.into_iter().flat_map(|members| short_enough(members, bodies, names));
    let groups = Vec::from_iter(members.map(|members| Group::of(target, cases, members)));
    let mut tests: Vec<(String, Vec<usize>)> = Vec::new();
    for group in &groups {
        let is_alone =
            groups.iter().filter(|other| other.effect.kind == group.effect.kind).count() == 1;
        let is_free =
            |name: &String| !names.is_taken(name) && tests.iter().all(|(given, _)| given != name);
        let proposals = proposals(target, &cases[group.members[0]], group, is_alone, names);
        let last = proposals.last().cloned().unwrap_or_default();
        let name = proposals.into_iter().chain(numbered(&last)).find(is_free);
        tests.push((name.unwrap_or_default(), group.members.clone()));
    }
    tests.sort_by_key(|(_, members)| members.iter().min().copied());
    tests
}

/// Joins what a predicate accepts and what it refuses, if those are a few cases and no condition names one side.
fn both_answers(target: &Target, cases: &[TestCase], groups: Vec<Vec<usize>>) -> Vec<Vec<usize>> {
    let is_unnamed =
        |members: &Vec<usize>| Group::of(target, cases, members.clone()).conditions.is_empty();
    let is_short = target.function.output == Type::Bool && cases.len() <= MOST_CASES_OF_A_PREDICATE;
    match is_short && groups.len() == 2 && groups.iter().any(is_unnamed) {
        true => outcomes(target, cases, |_| None),
        false => groups,
    }
}

/// The cases that could share a test, as the kinds of their effects are of one `class`.
fn outcomes(
    target: &Target,
    cases: &[TestCase],
    class: fn(&str) -> Option<String>,
) -> Vec<Vec<usize>> {
    // A setting of the thread would still hold for the next case of the same test.
    let changes_its_thread = target.operations.on_own_thread.contains(&target.harness);
    let kinds = Vec::from_iter(cases.iter().map(|case| naming::effect(target, case)));
    let is_a_variant = |it: &&Effect| it.is_telling && it.kind.starts_with("returns_");
    let variants = BTreeSet::from_iter(kinds.iter().filter(is_a_variant).map(|it| &it.kind));
    let key = |at: usize| {
        let case = &cases[at];
        let stands_alone = case.failure().is_some()
            || case.apart.is_some()
            || case.is_isolated
            || case.contrast.is_some()
            || case.spelling == Spelling::Cautious
            || changes_its_thread;
        let kind = Some(&kinds[at].kind)
            .filter(|it| variants.len() <= MOST_VARIANTS || !variants.contains(it))
            .and_then(|it| class(it));
        (stands_alone.then_some(at), kind, &case.gates, case.is_debug_only, case.only_runs())
    };
    table::classes(0..cases.len(), key)
}

/// Splits cases that end alike by the conditions that lead there, if a few tell them apart.
fn behaviours(target: &Target, cases: &[TestCase], members: Vec<usize>) -> Vec<Vec<usize>> {
    let covers = |at: usize| cases[at].goals.iter().any(|goal| matches!(goal, Goal::Cover(_)));
    if naming::effect(target, &cases[members[0]]).is_telling {
        return vec![members];
    }
    let mut order = members.clone();
    order.sort_by_key(|&at| !(covers(at) || cases[at].is_ordinary));
    let mut groups = Vec::<Group>::new();
    for at in order {
        let own = Group::of(target, cases, vec![at]);
        // A case that only kills a mutant goes with one that has its condition.
        let host = groups.iter_mut().find(|group| match &group.conditions[..] {
            [] => own.conditions.is_empty(),
            [first, ..] => (!covers(at) || own.conditions.is_empty()) && first.holds_of(&cases[at]),
        });
        match host {
            Some(group) => group.members.push(at),
            None => groups.push(own),
        }
    }
    match groups.len() {
        ..=MOST_CONDITIONS => groups.into_iter().map(|it| it.members).collect(),
        _ => vec![members],
    }
}

/// Splits some cases into tests that can be read at a glance. Those of one table stay together.
fn short_enough(members: Vec<usize>, bodies: &[Body], names: &Names) -> Vec<Vec<usize>> {
    let fits = |members: &[usize]| {
        let bodies = Vec::from_iter(members.iter().map(|&at| &bodies[at]));
        let statements = table::laid_out(&bodies, "", names).concat();
        let set_up = statements.iter().filter(|it| !it.starts_with("assert")).count();
        width::lines(&statements) <= MOST_LINES && set_up <= MOST_LINES_OF_SET_UP
    };
    let mut tests = Vec::<Vec<usize>>::new();
    for at in table::classes(members, |at| bodies[at].row.as_ref().map(|it| &it.frame)).concat() {
        match tests.last_mut().filter(|last| fits(&[&last[..], &[at]].concat())) {
            Some(last) => last.push(at),
            None => tests.push(vec![at]),
        }
    }
    tests
}
