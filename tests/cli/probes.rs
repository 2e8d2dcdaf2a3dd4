//! Code in which probes are hard to place.

use crate::project::Project;

#[test]
fn constants_macros_and_rejected_probes() {
    let project = Project::library(include_str!("subjects/awkward.rs"));
    let run = project.generate("--all --evaluations 300000").covers_everything();
    let branches = |name| run.target(name)["branches"].as_u64().unwrap();
    let names = [
        "at_least_eight",
        "required",
        "made_by_macro",
        "rejected_probe",
        "stop",
        "outer",
        "outer::inner",
    ];
    assert_eq!(names.map(branches), [5, 2, 2, 4, 1, 2, 2]);

    let tests = project.generated();
    for expected in
        [r#"Err("n / 7 == 123_456")"#, "made_by_macro(1060)", r#""n > 1""#, r#"(73, "src/lib.rs")"#]
    {
        assert!(tests.contains(expected), "{expected} is not in:\n{tests}");
    }
    project.cargo_test("");
}

#[test]
fn edition_2015() {
    let source = "#![allow(warnings)]
        pub fn async(dyn: u8) -> u8 { let step: Box<Fn(u8) -> u8> = Box::new(|n| n / 2); match dyn { 40...49 => step(dyn), _ => 0 } }
        pub fn parsed(text: &str) -> Result<u8, ::std::num::ParseIntError> { Ok(try!(text.parse::<u8>())) }";
    let project = Project::with_files(&[
        ("src/lib.rs", source),
        ("Cargo.toml", "[package]\nname = \"old\"\nedition = \"2015\"\n[workspace]\n"),
    ]);
    let run = project.generate("--all").covers_everything();
    assert_eq!(run.target("async")["branches"], 2);
    assert_eq!(project.cargo_test(""), 4);
}

#[test]
fn distances_alone_lead_through_predicates_and_helpers() {
    let project = Project::library(include_str!("subjects/predicates.rs"));
    let run = project.generate("--all --no-seeding --evaluations 3000000").covers_everything();
    // The predicates are no branches of their own.
    assert_eq!(run.target("prefixed")["branches"], 2);
    project.cargo_test("");
}
