//! Each mistake gets its cause, a next step and its own exit status, and nothing is written.

use crate::project::{CLASSIFY, Project};

#[test]
fn an_unknown_or_ambiguous_target_lists_the_nearest_names() {
    let project = Project::library(&format!(
        "{CLASSIFY} pub mod a {{ pub fn go() {{}} }} pub mod b {{ pub fn go() {{}} }}"
    ));
    project
        .sbst("generate --target clasify")
        .exits_with(2)
        .says("the nearest names are: classify,");
    project.sbst("generate --target go").exits_with(2).says("is ambiguous").says("a::go, b::go");
    project.sbst("generate").exits_with(2).says("give --all or --target");
    project.sbst("generate --all -p subjct").exits_with(2).says("it has: subject");
    project.sbst("generate --all --time=-1").exits_with(2).says("expected a number of seconds");
    project.sbst("generate --all --bin nope").exits_with(2).says("no bin target named");
    project.sbst("generate --all -F nope").exits_with(2).says("correct the name of that feature");
    assert!(!project.path("tests").exists());
    project.sbst("list --target subject::b::go").exits_with(0).says("b::go");
}

#[test]
fn a_crate_that_does_not_compile_gets_the_compilers_own_error() {
    let project = Project::library("pub fn f() -> u8 { \"one\" }");
    let before = project.files();
    project
        .sbst("generate --all")
        .exits_with(3)
        .says("error[E0308]: mismatched types")
        .says("src/lib.rs:1:20");
    assert_eq!(project.files(), before);
}

#[test]
fn a_bad_bound_is_reported_even_where_the_macro_has_not_run() {
    let project = Project::library(
        "\n#[cfg_attr(test, sbst::instrument(n = 0..=300))]\npub fn f(n: u8) -> u8 { n }",
    );
    project
        .sbst("generate")
        .exits_with(3)
        .says("cannot bound `n`: the range does not fit its type")
        .says("lib.rs:3");
}

#[test]
fn a_run_that_gives_no_tests_does_not_succeed() {
    let project = Project::library("pub fn f(at: *const u8) -> bool { at.is_null() }");
    project.sbst("generate --target f").exits_with(4).says("cannot build a `*const u8` for `at`");
}

#[test]
fn an_old_toolchain_is_refused() {
    let project = Project::library(CLASSIFY);
    project.write_script("old-rustc", "echo 'host: any\nrelease: 1.85.0'");
    let output =
        project.sbst_command("generate --all").env("RUSTC", project.path("old-rustc")).output();
    project
        .finished(output.unwrap())
        .exits_with(1)
        .says("needs Rust 1.88 or later, but this project uses 1.85.0");
}

#[test]
fn outside_a_project_it_says_so() {
    let project = Project::library("");
    std::fs::remove_file(project.path("Cargo.toml")).unwrap();
    project.sbst("list").exits_with(1).says("could not find `Cargo.toml`").says("--manifest-path");
}

#[test]
fn a_mistake_that_needs_no_build_is_reported_before_it() {
    let project = Project::library("pub fn f(n: u8) -> u8 { does_not_compile }");
    project.sbst("generate").exits_with(2).says("no target was given");
    let nested = format!("{}n{} > 0", "(".repeat(5000), ")".repeat(5000));
    for (rule, words) in [
        (format!("requires = ['{nested}']"), "more than 64 levels of brackets"),
        (format!("requires = ['{}true']", "!".repeat(50_000)), "more than 2000 tokens"),
        ("bounds.n = '12'".into(), "expected a range"),
    ] {
        project.write("sbst.toml", &format!("[functions.f]\n{rule}"));
        project.sbst("generate --all").exits_with(2).says(words).says("sbst.toml:2");
    }
    assert!(!project.path("target/sbst/cargo").exists());
}

#[test]
fn a_function_whose_arguments_are_never_built_says_so() {
    let project = Project::library(
        "pub struct Key(()); impl Key { pub fn new(_: u8) -> Option<Self> { None } } pub fn open(_: Key) {}",
    );
    let run = project.sbst("generate --target open --evaluations 1000").exits_with(4);
    run.says("open: each way to build its arguments failed");
}
