//! Puts the cases of one behaviour in one test, and gives each test a name that says it.

use sbst_search::Goal;

use super::names::{Names, numbered};
use super::naming::{self, Condition};
use super::proposals::{Group, proposals};
use super::statements::width;
use crate::model::{Target, TestCase};

/// Cases share a test only while its body stays this short.
const MOST_LINES: usize = 9;
/// Cases of one statement each read as a table, which may be longer.
const MOST_LINES_OF_A_TABLE: usize = 24;

/// Each test's name and the indices of its cases, whose statements are `bodies`.
pub fn tests(
    target: &Target,
    cases: &[TestCase],
    bodies: &[Vec<String>],
    names: &Names,
) -> Vec<(String, Vec<usize>)> {
    let covers = |case: &TestCase| case.goals.iter().any(|goal| matches!(goal, Goal::Cover(_)));
    // A setting of the thread would still hold for the next case of the same test.
    let changes_its_thread = target.operations.on_own_thread.contains(&target.harness);
    let may_share = |case: &TestCase| {
        case.failure().is_none() && !case.is_cautious && case.apart.is_none() && !changes_its_thread
    };
    let mut order: Vec<_> = (0..cases.len()).collect();
    order.sort_by_key(|&at| !covers(&cases[at]));
    let mut groups: Vec<Group> = Vec::new();
    for at in order {
        let case = &cases[at];
        let lines = width::lines(&bodies[at]);
        let effect = naming::effect(target, case);
        let holds = |condition: &Condition| {
            condition.branch.is_some_and(|branch| case.covered_by_call.contains(&branch))
        };
        let conditions = naming::conditions(target, case, cases);
        let hosts = groups.iter_mut().filter(|group| {
            let is_a_table = group.members.iter().chain([&at]).all(|it| bodies[*it].len() == 1);
            let most_lines = if is_a_table { MOST_LINES_OF_A_TABLE } else { MOST_LINES };
            // A case that takes a new branch is a behaviour of its own, unless it ends as another does,
            // or no condition of the API tells the two apart.
            let is_alike = effect.is_telling
                || (conditions.is_empty() && group.conditions.is_empty())
                || (!covers(case)
                    && (group.conditions.is_empty() || group.conditions.iter().take(2).any(holds)));
            is_alike
                && group.effect.kind == effect.kind
                && group.lines + lines <= most_lines
                && may_share(case)
                && may_share(&cases[group.members[0]])
        });
        let shared = |group: &Group| {
            cases[group.members[0]]
                .covered
                .iter()
                .filter(|branch| case.covered.contains(branch))
                .count()
        };
        match hosts.min_by_key(|group| std::cmp::Reverse(shared(group))) {
            Some(group) => {
                group.members.push(at);
                group.conditions.retain(holds);
                group.lines += lines + usize::from(bodies[at].len() > 1);
                if group.effect != effect {
                    group.effect.exactly = effect.kind;
                }
            }
            None => groups.push(Group { members: vec![at], effect, conditions, lines }),
        }
    }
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
    tests.sort_by_key(|(_, members)| members[0]);
    tests
}
