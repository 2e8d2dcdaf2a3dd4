//! Nothing that the user wrote is lost, or left only under `target`.

use crate::project::Project;

const FEE: &str = "pub fn fee(n: u8) -> u8 {\n    if n > 10 { 1 } else { 2 }\n}\n";
const FILE: &str = "tests/sbst_generated/crate_root.rs";
const INDEX: &str = "tests/sbst_generated/main.rs";

#[cfg(unix)]
#[test]
fn a_report_replaces_nothing_but_a_report() {
    use std::os::unix::fs::symlink;

    use crate::project::CLASSIFY;
    let project =
        Project::with_files(&[("src/lib.rs", CLASSIFY), ("mine.json", "{\"schema\": 1}")]);
    let before = project.files();
    symlink("src/lib.rs", project.path("source")).unwrap();
    symlink("report", project.path("link")).unwrap();
    for arguments in [
        "generate --all --dry-run --lcov src/lib.rs",
        "generate --all --html missing/../src/lib.rs",
        "check --all --html source",
        "explore --target T --lcov Cargo.toml",
        "landscape --target classify --json mine.json",
    ] {
        project.sbst(arguments).exits_with(2).says("is not a report");
    }
    for other in ["report", "./report", "src/../report", "link"] {
        project
            .sbst(&format!("check --all --html report --lcov {other}"))
            .exits_with(2)
            .says("both");
    }
    project.sbst("landscape --target classify --json a --html a").exits_with(2).says("both");
    project.sbst("generate --all --html src").exits_with(2).says("is a folder");
    assert!(!project.path("target/sbst/cargo").exists());
    std::fs::remove_file(project.path("source")).unwrap();
    assert_eq!(project.files(), before);

    project.write("empty", "");
    project.generate("--all --html empty --lcov link");
    project
        .sbst("landscape --target classify --steps 100 --json report --html empty")
        .exits_with(0);
    project.write("log", "earlier\n");
    let log = std::fs::File::options().append(true).open(project.path("log")).unwrap();
    let mut check = project.sbst_command("check --all --html report --lcov /dev/stdout");
    project.finished(check.stdout(log).output().unwrap()).exits_with(0);
    assert!(project.read("log").starts_with("earlier\nSF:src/lib.rs\n"));
    assert!(project.path("link").is_symlink() && project.read("link").ends_with("</html>"));
}

#[test]
fn an_experiment_does_not_write_its_reports_over_other_files() {
    let project = Project::with_files(&[
        ("results/runs.jsonl", include_str!("subjects/runs-1.jsonl")),
        ("results/report.html", "<p>Mine.</p>"),
    ]);
    let before = project.files();
    project.sbst("experiment results").exits_with(2).says("report.html is not a report");
    assert_eq!(project.files(), before);
    std::fs::remove_file(project.path("results/report.html")).unwrap();
    for _ in 0..2 {
        project.sbst("experiment results").exits_with(0);
    }
}

#[test]
fn a_changed_signature_keeps_an_added_assertion_and_shows_what_it_records() {
    let project = Project::library(FEE);
    project.generate("--all");
    project.edit(FILE, "(fee(11), 1);", "(fee(11), 1);\n    assert_eq!(fee(77), 1);");
    project.write("src/lib.rs", &FEE.replace("n: u8", "n: u8, _: bool").replace("{ 2 }", "{ 9 }"));
    let run = project.generate("--all --accept").says("could not be compared");
    run.says("assert_eq!(fee(10), 2);").says("assert_eq!(fee(10, false), 9);");
    let tests = project.read(FILE);
    assert!(
        tests.contains("//     assert_eq!(fee(77), 1);") && !tests.contains("fee(10)"),
        "{tests}"
    );
    assert_eq!(project.cargo_test(""), 2);
}

#[test]
fn fresh_discards_only_what_sbst_wrote_however_it_is_laid_out() {
    let project = Project::library(&format!("{FEE}pub mod gone {{\n    pub fn gone() {{}}\n}}\n"));
    project.generate("--all");
    let first = project.files();
    project
        .write("rustfmt.toml", "max_width = 24\nhard_tabs = true\nnewline_style = \"Windows\"\n");
    project.cargo("fmt").exits_with(0);
    std::fs::remove_file(project.path("rustfmt.toml")).unwrap();
    project.generate("--all --fresh");
    assert_eq!(project.read(FILE), first[FILE]);

    let own = [
        "use std::cmp::max;",
        "/* A remark. */",
        "fn twice(n: u8) -> u8 { 2 * subject::fee(n) }",
        "#[test]\nfn fee_returns_1() { assert_eq!(twice(99), 2); }",
    ];
    project.write(FILE, &format!("{}\n{}\n", first[FILE], own.join("\n\n")));
    project.edit(FILE, "(fee(10), 2)", "(fee(10), 44)");
    project.edit(INDEX, "mod gone;", "#[cfg(unix)]\nmod gone; // Not on Windows.");
    project.write("src/lib.rs", FEE);
    project.generate("--all --fresh").says("keeps 2 tests that you may have written");
    let tests = project.read(FILE);
    assert!(own.iter().chain(&["(fee(10), 44)"]).all(|code| tests.contains(code)), "{tests}");
    assert!(tests.find("fee(11)") > tests.find("twice(99)"), "it is written anew: {tests}");
    assert!(project.read(INDEX).contains("// mod gone; // Not on Windows."));
    assert_eq!(project.cargo_test(""), 3);
}

#[test]
fn whatever_has_no_fingerprint_may_be_the_users() {
    let old = "// Tests of `fee`, generated by sbst (format 2).
// You may rename and edit them. A later run only adds to them.

use subject::fee;

#[test]
fn fee_returns_1() {
    assert_eq!(fee(11), 1);
}
";
    let file = "tests/sbst_generated/fee.rs";
    let project = Project::with_files(&[("src/lib.rs", FEE), (file, old), (INDEX, "mod fee;\n")]);
    project.generate("--all --fresh").covers_everything();
    assert_eq!(project.read(file), old);
    for [old, new] in [["{ 1 } else { 2 }", "{ 5 } else { 6 }"], ["{ 5 }", "{ 7 }"]] {
        project.edit("src/lib.rs", old, new);
        project.generate("--all --accept");
    }
    insta::assert_snapshot!(project.read(file));
    project.cargo("fmt --check").exits_with(0);
}
