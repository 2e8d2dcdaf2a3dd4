//! Puts the cases of one behaviour in one test, and gives each test a name that says it.

use sbst_search::Goal;

use super::names::{Names, numbered};
use super::naming::{self, Condition, Effect, words};
use super::statements::{Borrowed, arguments, body, width};
use crate::model::{CHANGES, LOGGED, Owner, Target, TestCase};
use crate::util;

/// Cases share a test only while its body stays this short.
const MOST_LINES: usize = 7;
/// A test's name that would be longer than this leaves out the returned value.
const LONGEST_NAME: usize = 72;

struct Group {
    members: Vec<usize>,
    effect: Effect,
    /// The conditions that hold of every member.
    conditions: Vec<Condition>,
    lines: usize,
}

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
            condition.branch.is_some_and(|branch| case.covered.contains(&branch))
        };
        let hosts = groups.iter_mut().filter(|group| {
            // A case that takes a new branch is a behaviour of its own, unless it ends as another does.
            let is_alike = effect.is_telling
                || (!covers(case)
                    && (group.conditions.is_empty() || group.conditions.iter().take(2).any(holds)));
            is_alike
                && group.effect.kind == effect.kind
                && group.lines + lines <= MOST_LINES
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
            None => groups.push(Group {
                members: vec![at],
                effect,
                conditions: naming::conditions(target, case, cases),
                lines,
            }),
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

/// Names for a group, the best first.
fn proposals(
    target: &Target,
    first: &TestCase,
    group: &Group,
    is_alone: bool,
    names: &Names,
) -> Vec<String> {
    let function = naming::function(target);
    let Effect { kind, exactly, is_telling } = &group.effect;
    let join = |parts: &[&str]| {
        parts.iter().filter(|part| !part.is_empty()).copied().collect::<Vec<_>>().join("_")
    };
    let with = |circumstance: String| match *is_telling {
        true => join(&[&function, kind, &circumstance]),
        _ if ["fails", "succeeds", "panics"].contains(&exactly.as_str()) => {
            join(&[&function, kind, &circumstance])
        }
        _ => Some(join(&[&function, &circumstance, exactly]))
            .filter(|name| name.len() <= LONGEST_NAME)
            .unwrap_or_else(|| join(&[&function, &circumstance, kind])),
    };
    let conditions = || group.conditions.iter().map(|condition| condition.words.as_str());
    let written =
        arguments::write(target, &first.input, Borrowed::Inline.into(), &mut names.clone());
    let values = words::of_value(&written.expressions.join(" "))
        .filter(|_| group.members.len() == 1 && written.expressions.concat().len() < 24)
        .filter(|_| written.expressions.iter().all(|text| !text.contains(['(', '|'])));
    // With nothing to tell of the result, a name says what is checked.
    let changed = written.lent.iter().find(|(_, shape)| !shape.is_of_lines(&[CHANGES, LOGGED]));
    let result = match (exactly.as_str(), changed) {
        ("", Some((variable, _))) => format!("updates_{}", variable.trim_start_matches("r#")),
        ("", None) if target.function.name == "fmt" => "writes_its_text".into(),
        ("", None) => naming::product(&target.function.output),
        (said, _) => said.into(),
    };
    let plain = join(&[&function, &result]);

    let mut proposals = Vec::from_iter((*is_telling && is_alone).then(|| plain.clone()));
    let fitting = conditions()
        .filter(|words| !words.ends_with("_succeeds"))
        .take(4)
        .map(|words| with(format!("when_{words}")));
    proposals.extend(fitting.filter(|name| name.len() <= LONGEST_NAME));
    proposals.extend(values.filter(|_| !is_alone).map(|values| with(format!("for_{values}"))));
    proposals.push(plain.clone());

    // Another `impl` may have a method of this name, whose tests are in the same file.
    proposals.extend(implementation(target).map(|it| join(&[&function, &it, &result])));
    proposals.extend(conditions().map(|words| with(format!("when_{words}"))));
    proposals.extend(steps(&written.statements).map(|step| with(format!("after_{step}"))));
    let digest = util::stable_hash(body::call_text(target, &first.input));
    proposals.extend([
        format!("{plain}_for_input_{:04x}", digest as u16),
        format!("{plain}_for_input_{digest:x}"),
    ]);
    proposals
}

/// The words that tell a trait's method from those of its other `impl`s: `u8` for `From<u8>`, or
/// else the type and the trait.
fn implementation(target: &Target) -> Option<String> {
    let Owner::TraitImpl { on, of } = &target.function.owner else { return None };
    match of.arguments.first() {
        Some(argument) => words::of_text(&argument.to_string()),
        None => words::of_text(&format!("of {on} as {}", of.short())),
    }
}

/// The methods and the constructors that prepare a call, from the last.
fn steps(statements: &[String]) -> impl Iterator<Item = String> {
    let called = statements
        .iter()
        .rev()
        .filter_map(|statement| statement.split_once('(')?.0.rsplit(['.', ':', ' ']).next());
    called.filter_map(words::of_text)
}
