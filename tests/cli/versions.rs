//! `sbst diff`: how two versions of a crate differ.

use crate::project::{CLASSIFY, MANIFEST, Project, Run};

const SUBJECT: &str = include_str!("subjects/changing.rs");

fn version(is_later: bool) -> String {
    let line = |line: &'static str| match line.split_once(" //") {
        Some((earlier, later)) if !later.starts_with('/') => {
            if is_later {
                later.trim()
            } else {
                earlier
            }
        }
        _ => line,
    };
    Vec::from_iter(SUBJECT.lines().map(line)).join("\n")
}

/// Each difference as its target and its kind.
fn differences(run: &Run) -> Vec<String> {
    let all = run.report["differences"].as_array().unwrap().iter();
    all.map(|it| format!("{} {}", it["target"].as_str().unwrap(), it["kind"].as_str().unwrap()))
        .collect()
}

#[test]
fn each_cause_is_shown_once_and_its_test_fails_only_on_the_new_code() {
    let project = Project::library(&version(false));
    project.commit();
    project.write("src/lib.rs", &version(true));
    let index = std::fs::read(project.path(".git/index")).unwrap();
    let run = project.sbst("diff --evaluations 200000 --write --details --markdown ../report.md --html ../report.html").exits_with(9);
    // The order of a hash table moves the count of calls, and which of `Undo`'s steps is the odd one.
    let varying = [" calls, which", "for step in", "Some(0)", "Some(1)"];
    assert!(varying[1..].iter().all(|part| run.stdout.contains(part)), "{}", run.stdout);
    let shown = Vec::from_iter(
        run.stdout.lines().filter(|it| !varying.iter().any(|part| it.contains(part))),
    );
    insta::assert_snapshot!(shown.join("\n"));
    assert_eq!(std::fs::read(project.path(".git/index")).unwrap(), index);
    assert!(!project.path("Cargo.lock").exists());
    assert!(project.read("../report.md").contains("  price(2001)\n- Some(450)\n+ None\n"));
    assert!(project.read("../report.html").contains("<code>Some(450)</code>"));

    let now = project.cargo("test --test sbst_generated").exits_with(101).stdout;
    let tests = Vec::from_iter(
        run.report["differences"].as_array().unwrap().iter().map(|it| it["test"].as_str().unwrap()),
    );
    assert!(tests.iter().all(|test| now.contains(&format!("test {test} ... FAILED"))), "{now}");
    project.write("src/lib.rs", &version(false));
    assert_eq!(project.cargo_test(""), tests.len());
}

#[test]
fn a_long_value_is_compared_to_its_end_and_a_static_is_not_said_to_be() {
    let source = r#"use std::collections::HashMap;
        use std::sync::atomic::{AtomicU8, Ordering};
        static LEVEL: AtomicU8 = AtomicU8::new(0);
        pub fn set_level(n: u8) { LEVEL.store(n / 5, Ordering::Relaxed) }
        pub fn row(n: u8) -> Vec<u8> { [vec![0; 99], vec![n / 5]].concat() }
        pub fn page(n: u8) -> String { format!("{:500}{}", "", n % 10 / 5) }
        pub fn table(n: u8) -> HashMap<u8, u8> { (0..9).zip([0; 9]).chain([(9, n / 5)]).collect() }"#;
    let project = Project::library(source);
    project.commit();
    project.write("src/lib.rs", &source.replace("/ 5", "/ 7"));
    let run = project.sbst("diff --evaluations 20000").exits_with(9);
    let run = run.says("result[99] is 1").says("set_level: it returns nothing");
    assert_eq!(differences(&run), ["row value", "page value", "table value"]);
}

#[test]
fn no_difference_comes_with_what_was_tried_and_no_comparison_is_an_error() {
    let project = Project::library(CLASSIFY);
    project.sbst("diff").exits_with(2).says("without git, give --baseline-version");
    project.commit();
    project.sbst("diff --baseline-rev nowhere").exits_with(2).says("has no revision `nowhere`");
    project.sbst("diff --baseline-root src").exits_with(2).says("cannot read the baseline in src");
    project.edit("src/lib.rs", "x > 100 {", "x > 100 { // Only large ones.");
    project.sbst("diff").exits_with(0).says("No function has changed");

    project.write("src/lib.rs", &format!("{CLASSIFY}pub fn unit() -> u8 {{ 1 }}"));
    project.sbst("diff").exits_with(4).says("unit: it was added");
    project.edit("src/lib.rs", "x > 100", "x >= 101 && x != 7");
    let run = project.sbst("diff --evaluations 20000").exits_with(0);
    run.says("1 changed function: no difference in ")
        .says("which took 7 of its 8 branches")
        .says("`x != 7` is never false");

    project.commit();
    project
        .git(&format!("clone --quiet --depth 1 file://{} ../shallow", project.path("").display()));
    let run = project.sbst("diff --baseline-rev HEAD~1 --manifest-path ../shallow/Cargo.toml");
    run.exits_with(2).says("this shallow clone has no revision").says("fetch-depth: 0");
}

#[test]
fn a_change_in_a_submodule_shows_through_a_workspace_a_feature_and_an_outer_dependency() {
    let package = |name: &str| format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n");
    let tables = "[features]\nfees = []\n[dependencies]\nrates.path = \"../rates\"\nouter.path = \"../../outer\"\n";
    let source = "const KEY: &str = include_str!(\"../.env\");
        #[cfg(feature = \"fees\")]
        pub fn fee(cents: u8) -> u8 { cents / rates::divisor() + outer::ONE }
        pub fn signed(n: u8) -> String { format!(\"{KEY}{}\", n / rates::divisor()) }";
    let project = Project::with_files(&[
        ("Cargo.toml", "[workspace]\nmembers = [\"shop\"]\nresolver = \"3\"\n"),
        ("shop/Cargo.toml", &(package("shop") + tables)),
        ("shop/src/lib.rs", source),
        ("shop/.env", "KEY=hunter2"),
        ("shop/.gitignore", ".env\n"),
        ("rates/Cargo.toml", &package("rates")),
        ("rates/src/lib.rs", "pub fn divisor() -> u8 { 10 }"),
        ("../outer/Cargo.toml", &package("outer")),
        ("../outer/src/lib.rs", "pub const ONE: u8 = 1;"),
    ]);
    for arguments in ["init", "add --all", "commit --message first"] {
        project.git(&format!("-C rates {arguments}"));
    }
    project.write(".gitmodules", "[submodule \"rates\"]\npath = rates\nurl = ./rates\n");
    project.commit();
    project.edit("rates/src/lib.rs", "10", "9");
    let run = project.sbst("diff -p shop --features fees --evaluations 5000").exits_with(9);
    let run = run.says("fee   differs   shop/Cargo.toml:").says("fee(9)");
    assert!(!run.stdout.contains("hunter2") && !run.report.to_string().contains("hunter2"));
}

#[test]
fn a_folder_can_be_the_baseline_of_a_binary_whose_new_behaviour_is_pinned() {
    let source = "fn level(n: u8) -> u8 { n.min(9) }\nfn main() { level(1); }\n";
    let project = Project::with_files(&[
        ("src/main.rs", &source.replace("min(9)", "min(8)")),
        ("../old/Cargo.toml", MANIFEST),
        ("../old/src/main.rs", source),
    ]);
    let flags = "diff --baseline-root ../old --write=current --evaluations 5000";
    assert_eq!(differences(&project.sbst(flags).exits_with(9)), ["level value"]);
    let files = project.files();
    assert!(files.values().any(|it| it.contains("assert_eq!(level(9), 8);")), "{files:#?}");
    assert_eq!(project.cargo_test(""), 1);
    project.sbst(flags).exits_with(9);
    assert_eq!(project.files(), files);
    assert_eq!(std::fs::read_dir(project.path("../old")).unwrap().count(), 2);
}

#[test]
#[ignore = "it downloads a crate"]
fn a_published_version_can_be_the_baseline() {
    let project = Project::with_files(&[
        ("Cargo.toml", &MANIFEST.replace("subject", "natord")),
        ("src/lib.rs", "pub fn compare(a: &str, b: &str) -> std::cmp::Ordering { a.cmp(b) }"),
    ]);
    project
        .sbst("diff --baseline-version 0.0.99")
        .exits_with(2)
        .says("cannot download natord 0.0.99");
    let run = project.sbst("diff --baseline-version 1.0.9 --evaluations 5000").exits_with(9);
    assert_eq!(
        differences(&run.says("compare_ignore_case, compare_iter: it was removed")),
        ["compare value"]
    );
}
