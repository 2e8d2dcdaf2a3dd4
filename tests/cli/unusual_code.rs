//! Code that cargo builds, and that sbst could misread or trip over.

use crate::project::{CLASSIFY, Project};

#[test]
fn a_word_in_an_attribute_or_a_sentence_is_not_taken_for_another() {
    let project = Project::library(
        "#[allow(clippy::manual_non_exhaustive)] pub struct Open { pub n: u8 }
         pub mod aux {
             pub fn is_large(open: crate::Open) -> bool { open.n > 90 }
             /// # Panics\n/// If the workflow is empty.
             pub fn next(step: u8) -> u8 { step + 1 }
         }",
    );
    assert_eq!(project.generate("--all").covers_everything().findings(), ["aux::next panic bug"]);
    assert!(project.path("tests/sbst_generated/aux_tests.rs").exists());
}

#[test]
fn a_panic_hook_hides_no_panic() {
    let project = Project::library(
        "use std::panic::{set_hook, take_hook};
         pub fn a_quiet(n: u8) { set_hook(Box::new(|_| ())); assert!(n != 3, \"three\"); }
         pub fn b_keeps() { let old = take_hook(); set_hook(Box::new(move |_| { let _ = &old; })); }
         pub fn c_checks(n: u8) { assert!(n != 9, \"nine\"); }",
    );
    let run = project.generate("--all --jobs 1").covers_everything();
    assert_eq!(run.findings(), ["a_quiet panic deliberate", "c_checks panic deliberate"]);
}

#[test]
fn a_very_long_expression_gets_probes() {
    let terms = ["x"; 600].join(" ^ ");
    let project = Project::library(&format!("pub fn mix(x: u8) -> u8 {{ {terms} }}\n{CLASSIFY}"));
    project.generate("--all --no-mutants").covers_everything();
}

#[test]
fn a_panic_in_a_folder_called_library_is_one_finding() {
    let project = Project::with_files(&[
        (
            "src/lib.rs",
            "mod library;\npub fn a(n: u8) -> u8 { library::next(n) }\npub fn b(n: u8) -> u8 { library::next(n) }",
        ),
        ("src/library/mod.rs", "pub fn next(n: u8) -> u8 { n + 1 }"),
    ]);
    assert_eq!(project.generate("--all").findings(), ["a panic bug"]);
}

#[test]
fn an_error_called_timeout_is_no_hang() {
    let project = Project::library(
        "#[derive(Debug, PartialEq)] pub enum Fault { Timeout, Busy }
         pub fn send() -> Result<(), Fault> { Err(Fault::Busy) }",
    );
    project.generate("--all");
    project.edit("src/lib.rs", "Err(Fault::Busy)", "Err(Fault::Timeout)");
    project.sbst("generate --all").exits_with(7).says("new: Err(Timeout)");
}

#[test]
#[cfg(target_os = "linux")]
fn a_test_program_that_ends_before_it_lists_its_tests_is_an_error() {
    let source = "#[cfg(test)] #[used] #[unsafe(link_section = \".init_array\")]
        static START: extern \"C\" fn() = { extern \"C\" fn stop() { std::process::exit(3) } stop };
        #[allow(dead_code)] fn is_large(n: u8) -> bool { n > 90 }";
    let run = Project::library(source).sbst("generate --target is_large --no-mutants");
    run.exits_with(1).says("ends with exit status: 3 before it has listed its tests");
}
