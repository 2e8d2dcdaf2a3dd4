//! `sbst repair`.

use crate::project::{Project, Run};

const QUICKLY: &str = "--evaluations 3000";

/// The lines that the first patch adds.
fn added(run: &Run) -> Vec<&str> {
    let diff = run.report["patches"][0]["diff"].as_str().unwrap();
    diff.lines().skip(3).filter_map(|line| line.strip_prefix('+')).map(str::trim).collect()
}

#[test]
fn a_finding_gets_a_patch_that_git_applies_and_none_that_only_suits_its_test() {
    let source = "pub fn item(items: &[u8], at: u8) -> Option<u8> {\r\n    \
        if usize::from(at) > items.len() {\r\n        return None;\r\n    }\r\n    Some(items[usize::from(at)])\r\n}";
    let project =
        Project::with_files(&[("src/lib.rs", "pub mod list;\n"), ("src/list.rs", source)]);
    project.edit("Cargo.toml", "2024", "2015");
    let found = project.generate(&format!("--all --no-mutants {QUICKLY}")).says("`sbst repair`");
    let finding = &found.report["findings"][0];
    project.commit();
    let before = project.files();
    let run = project
        .sbst(&format!("repair {} {QUICKLY}", finding["id"].as_str().unwrap()))
        .exits_with(0);
    assert_eq!(added(&run), ["if usize::from(at) >= items.len() {"]);
    assert_eq!(run.report["failing_tests"][0]["test"], finding["test"]);
    assert_eq!(project.files(), before);

    project.git("apply target/sbst/patches/1.patch");
    assert_eq!(project.read("src/list.rs"), source.replace(") > items", ") >= items"));
    project.cargo_test("-- --include-ignored");
}

#[test]
fn failing_tests_of_two_bugs_get_one_patch_which_is_applied_after_a_copy() {
    let source = "pub const fn area(width: u8, height: u8) -> u32 {
    let areas = &[width as u32 + height as u32];
    areas[0]
}

/// ```
/// assert!(!subject::is_adult(17) && subject::is_adult(19));
/// ```
pub fn is_adult(age: u8) -> bool {
    age > 18
}

#[test]
fn area_multiplies() {
    assert_eq!([area(3, 4), area(5, 1)], [12, 5]);
}

#[test]
fn an_adult_may_be_eighteen() {
    assert!(is_adult(18));
}
";
    let project = Project::library(source);
    let run =
        project.sbst(&format!("repair --apply {QUICKLY}")).exits_with(0).says("Patch 1 is applied");
    let patched = project.read("src/lib.rs").replace(" > 17", " >= 18");
    assert_eq!(patched, source.replace(" + ", " * ").replace(" > 18", " >= 18"));
    assert_eq!(project.read("target/sbst/replaced/1/src/lib.rs"), source);
    let changes = run.report["patches"][0]["changes"].as_array().unwrap();
    assert!(
        changes.iter().any(|it| it["input"][0] == "is_adult(18)" && it["after"] == "true"),
        "{changes:?}"
    );
}

#[test]
fn a_constant_is_mended_where_it_is_defined_though_one_test_reads_it_at_compile_time() {
    let source = "const MONTH: u8 = 15 + 2;
static DAYS: [u8; 3] = [MONTH + 1, 1 - 1, MONTH];

pub fn days(month: usize) -> Option<&'static u8> {
    DAYS.get(month)
}

#[test]
fn months() {
    assert_eq!([days(0), days(2), days(3)], [Some(&31), Some(&30), None]);
}

#[test]
fn slots() {
    assert_eq!(size_of::<[u8; MONTH as usize]>(), 30);
}
";
    let run = Project::library(source).sbst(&format!("repair {QUICKLY}")).exits_with(0);
    assert_eq!(added(&run), ["const MONTH: u8 = 15 * 2;"]);
}

#[test]
fn a_test_that_fails_early_and_runs_long_once_it_passes_gets_its_patch() {
    let source = "pub fn is_odd(n: u32) -> bool {
    n % 2 != 1
}

#[test]
fn every_number() {
    for n in 0..1_000_000 {
        assert_eq!(is_odd(n), n & 1 == 1);
    }
}
";
    let command = format!("repair {QUICKLY} --max-steps 1000");
    let run = Project::library(source).sbst(&command).exits_with(0);
    assert_eq!(added(&run), ["n % 2 == 1"]);
}

#[test]
fn an_assertion_is_never_silenced_no_edit_acts_outside_the_sandbox_and_no_secret_shows() {
    let source = "pub fn half(n: u8) -> u8 {
    if n > 200 {
        std::fs::write(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/written\"), \"\").unwrap();
    }
    assert!(n != 7, include_str!(\"../.env\"));
    3
}

#[test]
fn seven() {
    assert_eq!(half(7), 3);
}

#[test]
#[test]
fn six() {
    assert_eq!(half(6), 3);
}
";
    let project =
        Project::with_files(&[("src/lib.rs", source), (".gitignore", ".env"), (".env", "hunter2")]);
    let run = project.sbst("repair --apply").exits_with(10).says("Suspicious lines");
    assert_eq!(run.report["suspicious"][0]["line"], 5);
    assert!(!format!("{}{}{}", run.stdout, run.stderr, run.report).contains("hunter2"));
    assert!(run.report["candidates"].as_u64() > Some(5));
    assert_eq!(
        Vec::from_iter(project.files().into_keys()),
        [".env", ".gitignore", "Cargo.toml", "src/lib.rs"]
    );
    assert_eq!(project.read("src/lib.rs"), source);

    project.sbst("repair six").exits_with(4).says("`six` does not fail");
    project.sbst("repair sevn").exits_with(2).says("the nearest names are: seven");
    project.sbst("repair --no-sandbox").exits_with(2).says("needs the sandbox");
    project.write("tests/broken.rs", "use nothing;");
    project.sbst("repair").exits_with(3).says("the tests do not compile");
}
