//! What a first run has to build, and what a later one may keep.

use crate::project::{CLASSIFY, Project, Run};

const GENERATE: &str = "generate --all --verbose";

fn ran(run: &Run, words: &str) -> bool {
    run.stderr.lines().any(|line| line.contains("running ") && line.contains(words))
}

#[test]
fn only_another_toolchain_needs_crates_to_build_the_probes() {
    let project = Project::library(CLASSIFY);
    project
        .write_script("other-rustc", "rustc \"$@\" && { [ \"$1\" != -vV ] || echo other: yes; }");
    let first_run = |rustc: Option<&str>| {
        let mut sbst = project.sbst_command("list --offline");
        sbst.env("SBST_CACHE_DIR", project.path("target/cache"))
            .env("CARGO_HOME", project.path("target/home"))
            .envs(rustc.map(|name| ("RUSTC", project.path(name))));
        project.finished(sbst.output().unwrap())
    };
    first_run(Some("other-rustc"))
        .exits_with(1)
        .says("the first run needs the crates syn, quote and proc-macro2");
    first_run(None).exits_with(0).says("classify");
}

#[test]
fn a_save_compiles_nothing_and_an_edit_of_a_body_needs_no_rustdoc() {
    let source = format!("pub fn double(n: u8) -> u16 {{\n    u16::from(n) * 2\n}}\n{CLASSIFY}");
    let project = Project::library(&source);
    project.sbst(GENERATE).exits_with(0);
    project.sbst(GENERATE).exits_with(0);

    project.write("src/lib.rs", &source);
    let saved = project.sbst(GENERATE).exits_with(0);
    assert!(!ran(&saved, "--error-format=json"), "{}", saved.stderr);

    // The tests that were compiled before must not stand for the changed code.
    project.edit("src/lib.rs", "u16::from(n) * 2", "let n = u16::from(n);\n\n    n * 3");
    project.sbst(GENERATE).exits_with(7).says("double");
    let edited = project.sbst(&format!("{GENERATE} --fresh")).exits_with(0).covers_everything();
    assert!(!ran(&edited, "--output-format=json"), "{}", edited.stderr);
    assert_eq!(edited.target("classify")["line"], 6);

    project.edit("src/lib.rs", "pub fn classify", "pub fn none() -> u8 { 0 }\npub fn classify");
    assert_eq!(project.sbst(GENERATE).exits_with(0).target("none")["line"], 6);
}

#[test]
fn a_file_that_only_a_macro_reads_is_read_again_after_a_save() {
    let source = "pub fn limit() -> u8 { limits::limit!() }";
    let project = Project::library(source);
    let read = format!("std::fs::read_to_string({:?}).unwrap()", project.path("limit.txt"));
    let tokens = "proc_macro::TokenStream";
    project.add_macros(
        "limits",
        &format!(
            "#[proc_macro] pub fn limit(_: {tokens}) -> {tokens} {{ {read}.parse().unwrap() }}"
        ),
    );
    project.write("limit.txt", "17");
    project.sbst(GENERATE).exits_with(0);
    project.sbst(GENERATE).exits_with(0);

    project.write("limit.txt", "23");
    project.write("src/lib.rs", source);
    project.sbst(GENERATE).exits_with(7).says("23");
    project.sbst(&format!("{GENERATE} --fresh")).exits_with(0);
    assert!(project.generated().contains("23"));
}

#[test]
fn a_resumed_search_has_what_the_last_one_found_and_its_bounds_still_allow() {
    let project = Project::library(
        "pub fn opens(a: u32, b: u32) -> bool {
            if a > 5000 { if b ^ 91 == a.wrapping_mul(77) { return true; } }
            false
        }",
    );
    let covered = |flags: &str| {
        let run = project.generate(&format!("--all --dry-run --no-mutants {flags}"));
        run.target("opens")["covered"].as_u64().unwrap()
    };
    const FEW: &str = "--evaluations 40 --algorithm random";
    assert_eq!([FEW, "", &format!("{FEW} --resume")].map(covered), [3, 4, 4]);

    project.write("sbst.toml", "[functions.opens]\nbounds = { a = \"0..=9\" }\n");
    assert_eq!(covered(&format!("{FEW} --resume")), 1);
}
