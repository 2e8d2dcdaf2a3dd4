//! Each report of one small outcome.

#![cfg(test)]

use sbst_search::SiteId;

use crate::model::{
    Branch, ClosestInput, CoveredBranch, CrateOutcome, FailureKind, Finding, LeftOutInput,
    ListedFunction, Preparation, RunOutcome, Sandbox, TargetOutcome, UncoveredBranch,
};

/// A function with one of two branches covered, and a bug whose message could steer a terminal.
fn outcome() -> RunOutcome {
    let branch = |side: bool| Branch {
        file: "src/lib.rs".into(),
        line: 2,
        condition: "n < 9".into(),
        outcome: if side { "true" } else { "false" },
        id: SiteId(1).branch(side),
    };
    let closest = ClosestInput {
        input: "digit(8)".into(),
        approach_level: 0,
        distance: "1".into(),
        fitness: 0.5,
        obstacle: "",
    };
    let target = TargetOutcome {
        function: ListedFunction {
            name: "digit".into(),
            r#trait: None,
            file: "src/lib.rs".into(),
            line: 1,
            branches: 2,
            skipped: None,
            wanted: None,
        },
        covered: 1,
        tests: 1,
        new_tests: 1,
        test_file: Some("tests/sbst_generated/digit.rs".into()),
        taken: vec![CoveredBranch {
            branch: branch(true),
            test: "digit::digit_returns_0".into(),
            is_new: true,
            input: Some("digit(0)".into()),
        }],
        uncovered: vec![UncoveredBranch { branch: branch(false), closest: Some(closest) }],
        left_out: Vec::new(),
        notes: Vec::new(),
    };
    let finding = Finding {
        message: Some("\u{1b}[2J<script>".into()),
        place: Some("src/lib.rs:3:5".into()),
        input: "digit(7)".into(),
        calls: vec!["digit(7);".into()],
        test: Some("digit::digit_panics".into()),
        ..Finding::new("digit".into(), FailureKind::Panic, "nothing forbids <this>")
    };
    let tested = CrateOutcome {
        evaluations: 48,
        targets: vec![target],
        findings: vec![finding],
        ..CrateOutcome::default()
    };
    RunOutcome::new(1, "auto", Sandbox::Seccomp, Preparation::default(), vec![tested])
}

fn shown(show: fn(&mut dyn std::io::Write, &RunOutcome) -> std::io::Result<()>) -> String {
    let mut text = Vec::new();
    show(&mut text, &outcome()).unwrap();
    anstream::adapter::strip_str(&String::from_utf8(text).unwrap()).to_string()
}

#[test]
fn generate_shows_the_table_the_closest_input_and_the_findings() {
    insta::assert_snapshot!(shown(|out, outcome| super::show_report(out, outcome, false)), @r#"
    digit   1/2 branches   1 test    tests/sbst_generated/digit.rs

    Not covered:
      src/lib.rs:2: `n < 9` is never false
        closest: digit(8)

    Findings:
      likely bug: panic at src/lib.rs:3:5: \u{1b}[2J<script>
        digit(7)
        why: nothing forbids <this>

    To search for a patch, give the name of a finding's test to `sbst repair`

    1 of 2 branches covered by 1 test, after 48 evaluations in 0.0 s (seed 1)
    "#);
}

#[test]
fn check_shows_what_only_a_new_test_would_cover() {
    insta::assert_snapshot!(shown(|out, outcome| super::show_check(out, outcome, false)), @r#"
    Not tested:
      src/lib.rs:2: no test has `n < 9` true
        digit(0) does

    Findings:
      likely bug: panic at src/lib.rs:3:5: \u{1b}[2J<script>
        digit(7)
        why: nothing forbids <this>

    The tests cover 0 of 2 branches, and sbst can cover 1 more (seed 1)
    "#);
}

#[test]
fn the_inputs_that_are_left_out_for_one_reason_take_one_line() {
    let mut outcome = outcome();
    let left =
        |input: &str, reason: &str| LeftOutInput { input: input.into(), reason: reason.into() };
    outcome.targets[0].left_out = vec![left("a", "slow"), left("b", "flaky"), left("c", "slow")];
    let notes = Vec::from_iter(super::terminal::notes(&outcome.targets[0]));
    assert_eq!(notes, ["a and 1 more are left out: slow", "b is left out: flaky"]);
}

#[test]
fn the_tracefile_has_a_line_for_each_branch() {
    insta::assert_snapshot!(super::lcov(&outcome()), @r#"
    SF:src/lib.rs
    FN:1,digit
    FNDA:1,digit
    FNF:1
    FNH:1
    BRDA:2,0,0,0
    BRDA:2,0,1,1
    BRF:2
    BRH:1
    DA:1,1
    DA:2,1
    LF:2
    LH:2
    end_of_record
    "#);
}

#[test]
fn the_page_keeps_the_users_text_as_text() {
    let page = super::html(&outcome(), "a<b");
    assert!(page.contains("&lt;script&gt;") && page.contains("a&lt;b"), "{page}");
    assert!(!page.contains("<script>") && !page.contains('\u{1b}'), "{page}");
}

#[test]
fn a_later_run_recognises_each_report() {
    let outcome = outcome();
    for text in [
        super::json(&outcome).unwrap(),
        super::html(&outcome, "demo"),
        super::lcov(&outcome),
        super::markdown(&outcome),
    ] {
        assert!(super::is_report(&text), "{text}");
    }
}

#[test]
fn a_long_report_is_cut_to_one_screen_that_leads_with_its_findings() {
    let mut long = outcome();
    for _ in 0..60 {
        let more = outcome();
        long.targets.extend(more.targets);
        long.findings.extend(more.findings);
    }
    let mut text = Vec::new();
    super::show_summary(&mut text, &long).unwrap();
    let text = anstream::adapter::strip_str(&String::from_utf8(text).unwrap()).to_string();
    let start =
        "61 functions, with tests in 1 file in tests/sbst_generated\n\nFindings (3 of 61):\n";
    assert!(text.starts_with(start) && text.lines().count() <= 40, "{text}");
    assert!(text.contains("Not covered (3 of 61):") && text.contains("--details"), "{text}");
}

#[test]
fn the_markdown_has_the_users_text_only_as_code() {
    insta::assert_snapshot!(super::markdown(&outcome()), @r#"
    <!-- sbst report -->
    ## sbst

    1 of 2 branches covered by 1 test.

    ### Likely bugs

    - `\u{1b}[2J<script>` at `src/lib.rs:3:5`, from `digit(7)`

    ### Not covered

    - `src/lib.rs:2`: `n < 9` is never false

    <!-- end of sbst report -->
    "#);
}
