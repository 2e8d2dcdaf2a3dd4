//! The example crate, and the promises that `classify` shows.

use crate::project::{CLASSIFY, Project, files_under, repository};

#[test]
fn the_committed_tests_are_current() {
    let committed = files_under(&repository().join("examples"));
    let project = Project::with_files(&[(
        "rustfmt.toml",
        &std::fs::read_to_string(repository().join("rustfmt.toml")).unwrap(),
    )]);
    for (name, text) in committed.iter().filter(|(name, _)| !name.starts_with("tests/")) {
        project.write(
            name,
            &text.replace("../runtime", repository().join("runtime").to_str().unwrap()),
        );
    }
    project.generate("--all --evaluations 100000").covers_everything();
    assert_eq!(
        files_under(&project.path("tests")),
        files_under(&repository().join("examples/tests"))
    );
}

#[test]
fn distances_alone_cover_classify_where_random_search_does_not() {
    let project = Project::library(CLASSIFY);
    for algorithm in ["hill-climb", "whole-suite"] {
        project
            .generate(&format!("--target classify --fresh --no-seeding --algorithm {algorithm}"))
            .covers_everything();
        assert_eq!(project.cargo_test(""), 2);
        assert!(project.generated().contains(r#"assert_eq!(classify(101, 51), "target");"#));
    }
    let run = project.generate("--target classify --fresh --no-seeding --algorithm random");
    assert_eq!(run.target("classify")["covered"], 3);
}

#[test]
fn a_seed_and_a_number_of_evaluations_fix_the_files_for_any_number_of_jobs() {
    let source = "
        fn digit(c: char) -> Option<u32> { c.to_digit(10) }
        pub fn sum(text: &str) -> Option<u32> { let mut sum = 0; for c in text.chars() { sum += digit(c)?; } Some(sum) }
        pub fn never(a: u8, b: Vec<f32>) -> bool { u32::from(a) > 300 || b.len() == 5 && b[4] > b[0] }";
    let [one, two] = ["--jobs 1", "--jobs 3"].map(|jobs| {
        let project = Project::library(source);
        let run = project.generate(&format!("--all --seed 9 --evaluations 5000 {jobs}"));
        assert_eq!(run.report["evaluations"], 5000);
        project.files()
    });
    assert_eq!(one, two);
}

#[test]
fn it_is_also_a_cargo_subcommand() {
    let project = Project::library(CLASSIFY);
    let folder = std::path::Path::new(env!("CARGO_BIN_EXE_cargo-sbst")).parent().unwrap();
    let mut cargo = project.command("cargo");
    cargo.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
    let output = cargo.args(["sbst", "generate", "--all"]).output().unwrap();
    project.finished(output).exits_with(0).says("4/4 branches");
}

#[test]
fn the_service_needs_no_factory_and_its_committed_tests_pass() {
    let committed = files_under(&repository().join("examples/tickets"));
    let project = Project::with_files(&Vec::from_iter(
        committed.iter().map(|(name, text)| (&**name, &**text)),
    ));
    project.sbst("check --all --evaluations 1000").exits_with(0);
    let run = project.generate("--all --fresh --evaluations 20000 --no-mutants");
    // Only the real clock, and TOML that cannot be written, are out of reach.
    assert_eq!(run.incomplete(), ["sales::SystemClock::now", "settings::Settings::save"]);
    assert!(project.generated().contains(r#""most_seats = {:?}\ndiscount = "#));
}
