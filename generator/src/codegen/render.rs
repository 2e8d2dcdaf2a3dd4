//! Writes the cases of one function as tests.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::names::{Dialect, Names, Needs, use_lines};
use super::statements::{body, table};
use super::{apart, grouping, literal, naming};
use crate::model::{Intent, LIKELY_BUG, POISONS_A_LOCK, RecordedTest, Target, TestCase};

const LONGEST_EXPECTED_MESSAGE: usize = 80;

#[derive(Clone)]
pub struct Rendered {
    /// The tests, each after a blank line.
    pub code: String,
    pub needs: Needs,
    /// The name of each case's test.
    pub test_names: Vec<String>,
    /// Each test, as yet without its file.
    pub tests: Vec<RecordedTest>,
}

pub fn render(target: &Target, cases: &[TestCase], dialect: &Dialect) -> Rendered {
    let mut names = Names::new(dialect);
    let write = |case: &TestCase| {
        // What only a gated test uses would be missing or idle in other builds, so it goes inside.
        let mut own = names.for_one_test();
        let used = if case.gates.is_empty() { &mut names } else { &mut own };
        let (body, imports) = (body::write(target, case, used), used.take_local_imports());
        (body, (imports, own.into_needs()))
    };
    let (bodies, local): (Vec<_>, Vec<_>) = cases.iter().map(write).unzip();
    let mut code = String::new();
    let mut tests = Vec::new();
    let mut test_names = vec![String::new(); cases.len()];
    for (name, members) in grouping::tests(target, cases, &bodies, &names) {
        let first = &cases[members[0]];
        let own = Vec::from_iter(members.iter().map(|&at| &bodies[at]));
        let paragraphs = table::laid_out(&own, &naming::function(target), &names);
        let indented = |all: &Vec<String>| all.iter().map(|it| format!("    {it}\n")).collect();
        let statements = paragraphs.iter().map(indented).collect::<Vec<String>>().join("\n");
        let mut gated = names.for_one_test();
        let used = if first.gates.is_empty() { &mut names } else { &mut gated };
        let apart = first.apart.map(|reason| apart::opening(reason, used)).unwrap_or_default();
        let mut needs = gated.into_needs();
        members.iter().for_each(|&at| needs.extend(&local[at].1));
        needs.keep_to(&(statements.clone() + &apart));
        let (imports, helpers) = names.items_of(needs);
        let imports = members.iter().flat_map(|&at| &local[at].0).chain(&imports);
        let imports = use_lines(BTreeSet::from_iter(imports.map(String::as_str)));
        let imports: String = imports.lines().map(|it| format!("    {it}\n")).collect();
        let body = imports + &helpers + &apart + &statements;
        let lints = BTreeSet::from_iter(members.iter().flat_map(|&at| &cases[at].lints));
        let allow = attribute("allow", lints.into_iter().map(String::as_str));
        let is_for_unix = body.contains("os::unix::") || body.contains("unix_link");
        let is_for_unix = is_for_unix && !first.gates.contains("unix");
        let gates = first.gates.iter().map(String::as_str).chain(is_for_unix.then_some("unix"));
        let gates: String = gates.map(|it| attribute("cfg", [it])).collect();
        let attributes = attributes(first);
        code += &format!("\n#[test]\n{gates}{attributes}{allow}fn {name}() {{\n{body}}}\n");
        members.iter().for_each(|&at| test_names[at].clone_from(&name));
        let statements =
            paragraphs.into_iter().flatten().filter(|it| !it.starts_with("//")).collect();
        tests.push(RecordedTest { test: name, file: PathBuf::new(), statements, attributes });
    }
    let mut needs = names.into_needs();
    needs.keep_to(&code);
    Rendered { code, needs, test_names, tests }
}

/// The line of an attribute, unless it has no arguments.
fn attribute<'a>(name: &str, arguments: impl IntoIterator<Item = &'a str>) -> String {
    let arguments = Vec::from_iter(arguments).join(", ");
    if arguments.is_empty() { arguments } else { format!("#[{name}({arguments})]\n") }
}

fn first_line(case: &TestCase) -> String {
    let message = case.failure().and_then(|failure| failure.message.as_deref()?.lines().next());
    message.unwrap_or_default().chars().take(LONGEST_EXPECTED_MESSAGE).collect()
}

pub fn reason_to_ignore(case: &TestCase) -> Option<String> {
    match case.intent? {
        Intent::Accident => Some(reason_for_a_bug(&first_line(case))),
        Intent::Poisons => Some(POISONS_A_LOCK.into()),
        _ => None,
    }
}

/// The reason to ignore the reproduction of a failure whose message starts with this line.
pub fn reason_for_a_bug(line: &str) -> String {
    let line = if line.is_empty() { "it panics" } else { line };
    LIKELY_BUG.chars().chain(line.chars().take(LONGEST_EXPECTED_MESSAGE)).collect()
}

pub fn ignore_attribute(reason: &str) -> String {
    format!("#[ignore = {}]\n", literal::string(reason))
}

fn attributes(case: &TestCase) -> String {
    let profile = (case.needs_debug_assertions() && !case.is_ignored()).then(|| {
        "#[cfg_attr(not(debug_assertions), ignore = \"it needs debug assertions\")]\n".to_owned()
    });
    let ignore = reason_to_ignore(case).map(|reason| ignore_attribute(&reason));
    let panic = case.failure().filter(|_| !case.is_reproduction()).map(|_| {
        match first_line(case).as_str() {
            "" => "#[should_panic]\n".to_owned(),
            line => format!("#[should_panic(expected = {})]\n", literal::string(line)),
        }
    });
    [profile, ignore, panic].into_iter().flatten().collect()
}

#[cfg(test)]
mod tests {
    use sbst_search::{IntRange, Value};

    use super::*;
    use crate::model::fixtures::{
        Fixture, U8, case, int, list, option_shape, returning, struct_shape, vector_shape,
    };
    use crate::model::{Failure, FailureKind, Observed, Outcome, Recipe, Referent, ResultShape};

    fn file(fixture: &Fixture, cases: &[TestCase]) -> String {
        let dialect = Dialect { root: "demo".into(), ..Dialect::default() };
        let Rendered { code, needs, .. } = render(&fixture.target(), cases, &dialect);
        use_lines(needs.imports.values().map(String::as_str)) + &code
    }

    fn panicking(intent: Intent, message: &str) -> TestCase {
        let failure = Failure { message: Some(message.into()), ..Failure::of(FailureKind::Panic) };
        TestCase { intent: Some(intent), ..case(0, Outcome::Failed(failure)) }
    }

    #[test]
    fn each_behaviour_gets_a_test_that_is_named_after_its_condition() {
        let fixture = Fixture::new("digit", option_shape(ResultShape::Int(U8)));
        let some = Observed::Variant { index: 1, fields: vec![int(3)] };
        let none = Observed::Variant { index: 0, fields: Vec::new() };
        insta::assert_snapshot!(file(&fixture, &[returning(3, some), returning(10, none)]), @r#"
        use demo::digit;

        #[test]
        fn digit_when_n_is_at_most_9_returns_3() {
            assert_eq!(digit(3), Some(3));
        }

        #[test]
        fn digit_when_n_is_above_9_returns_none() {
            assert_eq!(digit(10), None);
        }
        "#);
    }

    #[test]
    fn a_value_without_a_literal_is_asserted_in_parts() {
        let fixture = Fixture::new("point", struct_shape(&["x", "y", "type"]));
        let point = Observed::Fields(vec![int(1), Observed::Unknown, int(3)]);
        insta::assert_snapshot!(file(&fixture, &[returning(1, point)]), @r#"
        use demo::point;

        #[test]
        fn point_for_1() {
            let result = point(1);
            assert_eq!(result.x, 1);
            assert_eq!(result.r#type, 3);
        }
        "#);
    }

    #[test]
    fn a_list_in_any_order_is_sorted_and_a_rounded_float_has_a_tolerance() {
        let fixture = Fixture::new(
            "spread",
            ResultShape::Tuple(vec![vector_shape(), ResultShape::Float { single: false }]),
        );
        let sorted = Observed::List { len: 2, items: vec![int(1), int(2)], is_sorted: true };
        let rounded = Observed::Approximate { value: -0.5, tolerance: 1e-9 };
        insta::assert_snapshot!(file(&fixture, &[returning(1, Observed::Fields(vec![sorted, rounded]))]), @r#"
        use demo::spread;

        #[test]
        fn spread_for_1() {
            let result = spread(1);
            let mut sorted = result.0.to_vec();
            sorted.sort();
            assert_eq!(sorted, [1, 2]);
            assert!((result.1 + 0.5).abs() <= 1e-9);
        }
        "#);
    }

    #[test]
    fn a_changed_argument_is_asserted_after_the_call() {
        let owner = Recipe::Vec(Box::new(Recipe::Int(U8, IntRange::of(false, 8))), 4);
        let referent = Referent {
            owner,
            is_unsized: false,
            mutable: true,
            is_static: false,
            after: Some(vector_shape()),
            owner_type: None,
        };
        let fixture = Fixture::with_argument(
            "grow",
            Recipe::Reference(Box::new(referent)),
            ResultShape::Tuple(Vec::new()),
        );
        let input = Value::List(vec![Value::List(vec![Value::Int(4)])]);
        let outcome = Outcome::Returned(vec![Observed::Fields(Vec::new()), list(&[4, 0])]);
        insta::assert_snapshot!(file(&fixture, &[TestCase { input, ..case(0, outcome) }]), @r#"
        use demo::grow;

        #[test]
        fn grow_for_4() {
            let mut n = vec![4];
            grow(&mut n);
            assert_eq!(n, [4, 0]);
        }
        "#);
    }

    #[test]
    fn a_deliberate_panic_is_expected_and_a_likely_bug_is_ignored() {
        let fixture = Fixture::new("invert", ResultShape::Int(U8));
        let cases = [
            panicking(Intent::Deliberate, "zero has no \"inverse\""),
            panicking(Intent::Accident, "attempt to divide by zero"),
        ];
        insta::assert_snapshot!(file(&fixture, &cases), @r##"
        use demo::invert;

        #[test]
        #[should_panic(expected = r#"zero has no "inverse""#)]
        fn invert_panics_on_zero_has_no() {
            let _ = invert(0);
        }

        #[test]
        #[ignore = "likely bug: attempt to divide by zero"]
        fn invert_panics_on_divide_by_zero() {
            let _ = invert(0);
        }
        "##);
    }

    #[test]
    fn a_name_that_the_file_has_is_not_imported_again() {
        let fixture = Fixture::new("is_big", ResultShape::Bool);
        let mut dialect = Dialect { root: "demo".into(), ..Dialect::default() };
        dialect.namespace.items.insert("is_big".into());
        let rendered = render(&fixture.target(), &[returning(10, Observed::Bool(true))], &dialect);
        assert!(rendered.needs.imports.is_empty());
        assert!(rendered.code.contains("assert!(demo::is_big(10));"), "{}", rendered.code);
    }
}
