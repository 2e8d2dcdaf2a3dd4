//! What a run tells the user.

use serde_json::json;

use crate::project::{CLASSIFY, Project};

const MIXED: &str = "pub fn narrow(n: u8) -> u8 {
    if u32::from(n) > 300 {
        return if n == 5 { 1 } else { helper(n) };
    }
    0
}
fn helper(n: u8) -> u8 { n }
/// # Safety
pub unsafe fn risky(n: u8) -> bool { n > 1 }
pub fn pointer(at: *const u8) -> bool { at.is_null() }
";

#[test]
fn a_missed_branch_has_its_place_and_its_closest_input() {
    let run = Project::library(MIXED).generate("--all --seed 4");
    insta::assert_snapshot!(run.stdout.split(", after").next().unwrap());

    assert_eq!(
        (&run.report["schema"], &run.report["seed"], &run.report["findings"]),
        (&json!(1), &json!(4), &json!([]))
    );
    assert!(
        ["build", "search", "verify"].iter().all(|stage| run.report["seconds"][stage].is_f64())
    );
    let closest = json!({ "input": "narrow(255)", "approach_level": 1, "distance": "46", "fitness": 1.0 + 46.0 / 47.0 });
    let missed = json!({ "file": "src/lib.rs", "line": 3, "condition": "n == 5", "outcome": "true", "closest": closest });
    assert_eq!(run.target("narrow")["uncovered"][1], missed);
    assert!(
        run.target("narrow")["skipped"].is_null() && run.target("risky")["skipped"].is_string()
    );
}

#[test]
fn list_shows_branch_counts_and_reasons() {
    let project = Project::library(MIXED);
    insta::assert_snapshot!(project.sbst("list").exits_with(0).stdout);
    assert!(!project.path("tests").exists());
}

#[test]
fn a_dry_run_prints_the_files_and_writes_none() {
    let project = Project::library(CLASSIFY);
    let before = project.files();
    insta::assert_snapshot!(project.generate("--target class* --dry-run").stdout);
    assert_eq!(project.files(), before);
}

#[test]
fn lcov_lists_functions_branches_and_their_lines() {
    let project = Project::library(MIXED);
    project.generate("--all --lcov lcov.info");
    insta::assert_snapshot!(project.read("lcov.info"));
}

#[test]
fn colour_is_left_out_when_it_is_not_wanted() {
    let project = Project::library(MIXED);
    let is_coloured = |no_color: &str| {
        let mut command = project.sbst_command("list");
        let output = command.env("CLICOLOR_FORCE", "1").env("NO_COLOR", no_color).output();
        project.finished(output.unwrap()).exits_with(0).stdout.contains('\u{1b}')
    };
    assert_eq!([is_coloured(""), is_coloured("1")], [true, false]);
}

#[test]
fn bash_completes_a_flag() {
    let project = Project::library("");
    let script = project.sbst("completions bash").exits_with(0).stdout
        + "COMP_WORDS=(sbst generate --acc); COMP_CWORD=2; _sbst sbst --acc generate; echo $COMPREPLY";
    project.write("complete.sh", &script);
    let output = project.command("bash").arg("complete.sh").output().unwrap();
    assert_eq!(project.finished(output).stdout, "--accept\n");
}

#[test]
#[ignore = "needs genhtml"]
fn genhtml_reads_functions_that_have_one_name() {
    let project = Project::library(
        "pub struct Unit<T>(pub T);
         impl Unit<u8> { pub fn is_set(&self) -> bool { self.0 > 0 } }
         impl Unit<i8> { pub fn is_set(&self) -> bool { self.0 < 0 } }
         pub fn called() {} pub unsafe fn skipped(n: u8) -> bool { n > 1 }\n",
    );
    project.generate("--all --no-mutants --lcov lcov.info");
    assert!(project.read("lcov.info").contains("FN:3,Unit::is_set #2\n"));
    assert!(project.read("lcov.info").contains("BRDA:4,1,0,1\n"));
    let mut genhtml = project.command("genhtml");
    genhtml.args(["--branch-coverage", "--output-directory", "target/html", "lcov.info"]);
    project.finished(genhtml.output().unwrap()).exits_with(0).says("(3 of 4 functions)");
}
