//! Code in which probes are hard to place.

use crate::project::{CLASSIFY, Project};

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
    assert_eq!(project.cargo_test(""), 3);
}

#[test]
fn edition_2015_declares_the_dependencies_that_its_tests_name() {
    let source = "extern crate units;
        pub use units::Signed;
        pub struct Level(i8);
        impl Level { pub fn new(n: i8) -> Level { Level(n) } }
        impl Signed for Level { fn is_below(&self) -> bool { self.0 < 0 } }
        pub fn is_metric(unit: units::Unit) -> bool { match unit { units::Unit::Metre => true, _ => false } }
        #[allow(dead_code)]
        fn is_imperial(unit: units::Unit) -> bool { match unit { units::Unit::Foot => true, _ => false } }";
    let units = "pub enum Unit { Metre, Foot } pub trait Signed { fn is_below(&self) -> bool; }";
    let project = Project::with_files(&[
        ("src/lib.rs", source),
        (
            "Cargo.toml",
            "[package]\nname = \"old\"\nedition = \"2015\"\n[dependencies]\nunits.path = \"units\"\n",
        ),
        ("units/src/lib.rs", units),
        ("units/Cargo.toml", "[package]\nname = \"units\"\nedition = \"2021\"\n"),
    ]);
    let targets = "--target is_below --target is_metric --target is_imperial";
    project.generate(targets).covers_everything();
    let tests = project.generated();
    assert!(tests.contains("extern crate units;") && !tests.contains("units::Signed"), "{tests}");
    project.cargo_test("");
}

#[test]
fn distances_alone_lead_through_predicates_and_helpers() {
    let project = Project::library(include_str!("subjects/predicates.rs"));
    let run = project.generate("--all --no-seeding --evaluations 3000000").covers_everything();
    // The predicates are no branches of their own.
    assert_eq!(run.target("prefixed")["branches"], 2);
    project.cargo_test("");
}

#[test]
fn an_error_that_names_no_call_costs_only_the_calls_with_guessed_types() {
    // This stands in for an overflow in matching a bound, which rustc reports at no call.
    let objecting = r#"
        #[proc_macro]
        pub fn object(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
            let root = std::env::args().find(|word| word.ends_with("lib.rs")).unwrap();
            let is_called = std::fs::read_to_string(root).unwrap().contains("::guessed");
            if is_called { "compile_error!(\"too deep\");" } else { "" }.parse().unwrap()
        }"#;
    let generic = "pub fn guessed<T: Ord>(a: T, b: T) -> bool { a < b }";
    let project = Project::library(&format!("objecting::object!();\n{generic}\n{CLASSIFY}"));
    project.add_macros("objecting", objecting);
    let run = project.generate("--all").says("does not say which: too deep");
    assert_eq!(run.target("classify")["covered"], 4);
    assert!(!project.generated().contains("guessed"));
}
