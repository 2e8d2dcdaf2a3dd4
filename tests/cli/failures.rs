//! Code that panics, hangs or crashes loses only that input, and is reported once.

use crate::project::Project;

#[test]
fn each_failure_is_survived_confirmed_and_reported() {
    let project = Project::library(include_str!("subjects/failing.rs"));
    let run = project.generate("--all --max-memory 400 --all-findings");
    let expected = [
        "spins hang bug",
        "deadlocks hang bug",
        "recurses stack-overflow bug",
        "exits exit bug",
        "aborts abort bug",
        "segfaults crash bug",
        "allocates out-of-memory bug",
        "sum panic bug",
        "insists panic deliberate",
        "documented panic deliberate",
        "documented panic bug",
        "poisons panic deliberate",
    ];
    assert_eq!(run.findings(), expected, "{}", run.stdout);

    // Only the branch that leads to each failure stays uncovered, as no passing test can take it.
    let failing =
        ["spins", "deadlocks", "recurses", "exits", "aborts", "segfaults", "allocates", "poisons"];
    assert_eq!(run.incomplete(), failing, "{}", run.stdout);
    assert!(
        failing.iter().all(|name| run.target(name)["uncovered"].as_array().unwrap().len() == 1),
        "{}",
        run.stdout
    );

    let inputs: Vec<_> = run.report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|finding| &finding["input"])
        .collect();
    assert_eq!([inputs[3], inputs[4]], ["exits(\"bye\")", "aborts(-1)"]);
    assert_eq!(run.report["findings"][7]["place"], "src/lib.rs:51:5");
    assert_eq!(run.report["findings"][7]["message"], "attempt to add with overflow");
    assert!(run.stdout.contains(r#""500" is\u{1b}[31m */ reserved"#), "{}", run.stdout);
    assert!(
        project
            .generated()
            .contains(r#"#[should_panic(expected = "\"500\" is\u{1b}[31m */ reserved")]"#)
    );

    project.cargo_test("");
    for finding in run.report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|finding| finding["deliberate"] == false)
    {
        let Some(test) = finding["test"].as_str() else {
            assert_eq!(finding["confidence"], "low", "{finding:#}");
            continue;
        };
        let ran = project.cargo(&format!("test --test sbst_generated -- --ignored --exact {test}"));
        assert!(
            ran.status != Some(0) && ran.stdout.contains("running 1 test"),
            "{test} does not fail"
        );
    }
}

#[test]
fn a_reproduction_passes_once_the_bug_is_fixed() {
    let source = |fix: &str| {
        format!(
            "pub fn quits(n: u8) {{ if n == 1 && {fix} {{ std::process::exit(0) }} }}
             pub fn spins(n: u8) {{ while std::hint::black_box(n) == 1 && {fix} {{}} }}"
        )
    };
    let project = Project::library(&source("true"));
    project.generate("--all");
    project
        .cargo("test --test sbst_generated -- --ignored")
        .exits_with(101)
        .says("0 passed; 2 failed");
    project.write("src/lib.rs", &source("false"));
    project
        .cargo("test --test sbst_generated -- --ignored")
        .exits_with(0)
        .says("2 passed; 0 failed");
}

#[test]
fn a_function_that_nearly_always_hangs_is_given_up_and_the_others_are_covered() {
    let project = Project::library(
        "pub fn blocks(n: u64) -> bool {
             if n != 0 { std::iter::repeat(1).map(std::hint::black_box).filter(u8::is_ascii_digit).count(); }
             n > 5
         }
         pub fn calm(a: i32, b: i32) -> bool { a > 1000 && b == a - 123 }",
    );
    let run = project.generate("--all --timeout 0.3").says("its search ended early");
    assert_eq!(
        (run.incomplete(), run.findings()),
        (vec!["blocks"], vec!["blocks hang bug".to_owned()])
    );
}

#[test]
fn findings_and_low_coverage_have_exit_statuses_of_their_own() {
    let project = Project::library(
        "pub fn buggy(n: u8) -> u8 { 100 / n }
         pub fn strict(n: u8) { assert!(n != 1) }
         pub fn half(n: u8) -> bool { u32::from(n) > 999 }",
    );
    project
        .sbst("generate --target buggy --deny-findings")
        .exits_with(5)
        .says("found 1 likely bug");
    assert!(project.generated().contains("#[ignore = \"likely bug: attempt to divide by zero\"]"));
    project.generate("--target strict --deny-findings --min-coverage 100");
    project.generate("--target half --min-coverage 50");
    project
        .sbst("generate --target half --min-coverage 51")
        .exits_with(6)
        .says("50.0% of the branches");
}

#[test]
fn inputs_stay_within_the_limit_on_length() {
    let project = Project::library("pub fn long(text: &str) -> bool { text.chars().count() > 6 }");
    let run = project.generate("--all --max-length 6 --evaluations 5000");
    assert_eq!(run.target("long")["uncovered"][0]["closest"]["distance"], "1");
    project.sbst("generate --all --max-length 70000").exits_with(2).says("1..=65536");
}

#[test]
fn a_panic_under_track_caller_has_its_own_place_and_intent() {
    let project = Project::library(
        "#[track_caller]
        pub fn strict(n: u8) -> u8 { if n == 7 { panic!(\"seven\") } else { n } }
        #[cfg_attr(not(miri), track_caller)]
        pub fn first(items: &[u8]) -> u8 { *items.first().unwrap() }",
    );
    let run = project.generate("--all --evaluations 5000");
    assert_eq!(run.findings(), ["strict panic deliberate", "first panic bug"]);
    let places =
        run.report["findings"].as_array().unwrap().iter().map(|one| one["place"].as_str().unwrap());
    let lines: Vec<_> = places.map(|place| place.rsplit_once(':').unwrap().0).collect();
    assert_eq!(lines, ["src/lib.rs:2", "src/lib.rs:4"]);
    assert!(
        project.generated().contains("#[should_panic(expected = \"seven\")]"),
        "{}",
        project.generated()
    );
}

#[test]
fn an_index_out_of_bounds_is_deliberate_and_is_not_placed_in_the_harness() {
    let project = Project::library(
        "pub struct Pair(pub [u8; 2]);
        impl std::ops::Index<usize> for Pair {
            type Output = u8;
            fn index(&self, at: usize) -> &u8 { &self.0[at] }
        }",
    );
    let run = project.generate("--all --evaluations 2000");
    assert_eq!(run.findings(), ["Pair::index panic deliberate"]);
    assert_eq!(run.report["findings"][0]["place"], "src/lib.rs:4");
    assert!(project.generated().contains("#[should_panic"), "{}", project.generated());
    project.cargo_test("");
}

#[test]
fn unfinished_or_unreachable_code_in_an_index_is_a_likely_bug() {
    let project = Project::library(
        "pub struct Flags;
        impl std::ops::Index<usize> for Flags {
            type Output = bool;
            fn index(&self, at: usize) -> &bool {
                match at { 7 => todo!(), 9 => unreachable!(), _ => &[true; 20][at] }
            }
        }",
    );
    let run = project.generate("--all --evaluations 2000");
    let mut findings = run.findings();
    findings.sort();
    assert_eq!(findings, ["bug", "bug", "deliberate"].map(|it| format!("Flags::index panic {it}")));
}

#[test]
fn an_order_that_disagrees_with_its_partial_order_is_a_likely_bug() {
    let source = "use std::cmp::Ordering;
        #[derive(PartialEq, Eq, PartialOrd)] pub struct Urgency(pub u8);
        impl Ord for Urgency { fn cmp(&self, other: &Self) -> Ordering { other.0.cmp(&self.0) } }";
    let project = Project::library(source);
    let run = project.generate("--all --evaluations 2000").says("must agree with `partial_cmp`");
    assert_eq!(run.findings(), ["Urgency::cmp law bug"]);
    assert_eq!(run.report["findings"][0]["place"], "src/lib.rs:3");
    project.cargo("test -- --ignored").exits_with(101).says("must agree with `partial_cmp`");

    project.write("src/lib.rs", &source.replace("other.0.cmp(&self.0)", "self.0.cmp(&other.0)"));
    project.cargo("test -- --ignored").exits_with(0).says("1 passed");
    assert_eq!(project.generate("--all --evaluations 2000 --fresh").findings(), [""; 0]);
}

#[test]
fn a_destructor_that_loops_while_its_call_unwinds_is_a_hang_that_needs_no_timeout() {
    let project = Project::library(
        "struct Pending(u8);
        impl Pending { fn flush(&self) { while std::hint::black_box(self.0) == 17 {} } }
        impl Drop for Pending { fn drop(&mut self) { self.flush() } }
        pub fn sends(n: u8) -> u8 { Pending(n).flush(); n / 2 }",
    );
    let run = project.generate("--all -vv");
    assert_eq!(run.findings(), ["sends hang bug"], "{}", run.stdout);
    assert_eq!(run.report["findings"][0]["input"], "sends(17)");
    assert!(run.stderr.contains("loops in a destructor"), "{}", run.stderr);
}

#[test]
fn hangs_that_a_stalled_search_meets_each_count_for_their_own_branch() {
    // No distance leads to either hang, and neither passes a probe.
    let project = Project::library(
        "fn most() -> Option<u64> { (0..u64::MAX).map(std::hint::black_box).max() }
        fn least() -> Option<u64> { (0..u64::MAX).map(std::hint::black_box).min() }
        pub fn stalls(n: u64) -> Option<u64> {
            let mix = |x: u64| (x ^ x >> 31 ^ 0x5bd1_e995).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            match mix(mix(mix(n))) >> 47 { 7 => most(), 20_011 => least(), _ => None }
        }",
    );
    let run = project.generate("--target stalls --no-mutants --evaluations 2000000 --timeout 0.2");
    assert!(!run.stdout.contains("ended early"), "{}", run.stdout);
    run.says("`7` never matches in a test").says("`20_011` never matches in a test");
}
