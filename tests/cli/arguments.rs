//! Each kind of argument and result, as it is written in a test.

use crate::project::{MANIFEST, Project, repository};

#[test]
fn every_kind_of_argument_and_result() {
    let project = Project::library(include_str!("subjects/values.rs"));
    project.generate("--all --evaluations 200000").covers_everything();
    insta::assert_snapshot!(project.generated());
    assert!(project.cargo_test("") > 30);
    let files = project.files().into_keys().filter(|name| name.starts_with("tests/"));
    let rustfmt =
        project.command("rustfmt").args(["--check", "--edition=2024"]).args(files).output();
    project.finished(rustfmt.unwrap()).exits_with(0);
}

#[test]
fn annotations_choose_the_targets_and_bound_their_inputs() {
    let source = "#![no_std]\n#![deny(warnings)]
        #[sbst::instrument(month = 1..=12, ratio = 0.0..1.0, grades = 'a'..='f')]
        pub fn bounded(month: u8, ratio: f32, grades: &[char]) -> u8 {
            if month == 0 || month > 12 || !(0.0..1.0).contains(&ratio) || grades.iter().any(|&g| g > 'f') { 1 } else { 0 }
        }
        #[sbst::instrument(n = -5..0)]
        pub mod all {
            pub fn first(n: i64) -> i64 { n }
            pub fn second(other: bool) -> bool { !other }
        }
        #[cfg_attr(test, sbst::instrument)]
        fn private(n: u8) -> bool { n == 7 }
        pub fn plain() -> bool { private(1) }";
    let project = Project::library(source);
    project.write(
        "Cargo.toml",
        &format!(
            "{MANIFEST}[dependencies]\nsbst = {{ path = {:?} }}\n",
            repository().join("runtime")
        ),
    );
    let run = project.generate("--evaluations 20000");

    let names: Vec<_> =
        run.report["targets"].as_array().unwrap().iter().map(|target| &target["name"]).collect();
    assert_eq!(names, ["bounded", "all::first", "all::second", "private"]);
    let missed: Vec<_> = run.target("bounded")["uncovered"]
        .as_array()
        .unwrap()
        .iter()
        .map(|b| &b["outcome"])
        .collect();
    assert_eq!(missed, ["true"; 5]);
    assert!(project.generated().contains("assert_eq!(first(-1), -1);"));
    assert!(project.read("src/sbst_tests/lib_rs/crate_root.rs").contains("assert!(private(7));"));
}
