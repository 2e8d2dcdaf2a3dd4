//! Writes the cases of one function as tests.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::names::{Dialect, Names, Needs, use_lines};
use super::statements::body;
use super::{apart, grouping, literal};
use crate::model::{Intent, LIKELY_BUG, RecordedTest, Target, TestCase};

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
    let write = |case| (body::statements(target, case, &mut names), names.take_local_imports());
    let (bodies, local_imports): (Vec<_>, Vec<_>) = cases.iter().map(write).unzip();
    let mut code = String::new();
    let mut tests = Vec::new();
    let mut test_names = vec![String::new(); cases.len()];
    for (name, members) in grouping::tests(target, cases, &bodies, &names) {
        let indented = |at: &usize| {
            bodies[*at].iter().map(|statement| format!("    {statement}\n")).collect::<String>()
        };
        let gap = if members.iter().all(|&at| bodies[at].len() == 1) { "" } else { "\n" };
        let apart = cases[members[0]].apart.map(|reason| apart::opening(reason, &mut names));
        let imports: BTreeSet<_> =
            members.iter().flat_map(|&at| &local_imports[at]).map(String::as_str).collect();
        let imports: String = use_lines(imports).lines().map(|it| format!("    {it}\n")).collect();
        let body = imports
            + &apart.unwrap_or_default()
            + &members.iter().map(indented).collect::<Vec<_>>().join(gap);
        let lints: BTreeSet<_> =
            members.iter().flat_map(|&at| &cases[at].lints).map(String::as_str).collect();
        let allow = if lints.is_empty() {
            String::new()
        } else {
            format!("#[allow({})]\n", Vec::from_iter(lints).join(", "))
        };
        let platform = if body.contains("os::unix::") || body.contains("unix_link") {
            "#[cfg(unix)]\n"
        } else {
            ""
        };
        let attributes = attributes(&cases[members[0]]);
        code += &format!("\n#[test]\n{platform}{attributes}{allow}fn {name}() {{\n{body}}}\n");
        members.iter().for_each(|&at| test_names[at].clone_from(&name));
        let statements = members.iter().flat_map(|&at| &bodies[at]);
        let statements = statements.filter(|it| !it.starts_with("//")).cloned().collect();
        tests.push(RecordedTest { test: name, file: PathBuf::new(), statements, attributes });
    }
    Rendered { code, needs: names.into_needs(), test_names, tests }
}

fn first_line(case: &TestCase) -> String {
    let message = case.failure().and_then(|failure| failure.message.as_deref()?.lines().next());
    message.unwrap_or_default().chars().take(LONGEST_EXPECTED_MESSAGE).collect()
}

pub fn reason_to_ignore(case: &TestCase) -> Option<String> {
    match (case.intent?, first_line(case)) {
        (Intent::Accident, line) if line.is_empty() => Some(format!("{LIKELY_BUG}it panics")),
        (Intent::Accident, line) => Some(format!("{LIKELY_BUG}{line}")),
        (Intent::Poisons, _) => Some("it poisons a lock that other tests may need".into()),
        _ => None,
    }
}

fn attributes(case: &TestCase) -> String {
    let profile = (case.needs_debug_assertions() && !case.is_ignored()).then(|| {
        "#[cfg_attr(not(debug_assertions), ignore = \"it needs debug assertions\")]\n".to_owned()
    });
    let ignore =
        reason_to_ignore(case).map(|reason| format!("#[ignore = {}]\n", literal::string(&reason)));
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
        fn point_returns_the_number() {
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
        fn spread_returns_the_number() {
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
        fn grow_returns_the_number() {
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
